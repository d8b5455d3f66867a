"""The options that several commands share, so that they agree."""

import json
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from texref.core.checks import InputError
from texref.data.images import check_reading
from texref.data.patterns import pattern_expression
from texref.engine.runner import ENGINES, Engine, all_cores
from texref.methods import METHODS, PARAMETERS, Recipe


class UsageError(Exception):
    """The command line itself is wrong, whatever the files hold."""


@contextmanager
def usage() -> Iterator[None]:
    """Blame the command line for a failed check."""
    try:
        yield
    except (InputError, TypeError) as error:
        raise UsageError(str(error)) from error


def positive(text: str) -> int:
    """Read an argument that counts something."""
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"give a whole number from 1 up, not {text!r}")
    return int(text)


def add_method(parser: ArgumentParser, methods: Collection[str] = METHODS) -> None:
    """Add --method and an option for every parameter of these methods."""
    group = parser.add_argument_group("method")
    group.add_argument(
        "--method", choices=list(methods), metavar="M", help="one of those below (default: gf)"
    )
    for name, parameter in PARAMETERS.items():
        users: dict[Any, list[str]] = {}
        for method in methods:
            if name in METHODS[method].defaults:
                users.setdefault(METHODS[method].defaults[name], []).append(method)
        if users:
            defaults = "; ".join(f"{value} for {', '.join(who)}" for value, who in users.items())
            kind = type(next(iter(users)))
            group.add_argument(f"--{name}", type=kind, help=f"{parameter.help} ({defaults})")
    lines = [f"  {name:14}{METHODS[name].summary}" for name in methods]
    parser.epilog = "\n".join(["methods:", *lines])


def given_parameters(options: Namespace) -> dict[str, Any]:
    """Return the method's parameters that the user set."""
    given = {name: getattr(options, name, None) for name in PARAMETERS}
    return {name: value for name, value in given.items() if value is not None}


def recipe(options: Namespace) -> Recipe:
    """Read the options of ``add_method``, with --tile and --rescaled where there are such."""
    tile, rescaled = getattr(options, "tile", None), getattr(options, "rescaled", False)
    with usage():
        return Recipe(options.method or "gf", given_parameters(options), tile, rescaled)


def add_labelling(parser: ArgumentParser) -> None:
    """Add the options that give images their classes where no class folders do."""
    group = parser.add_argument_group("classes, without class folders")
    either = group.add_mutually_exclusive_group()
    either.add_argument(
        "--pattern",
        type=_pattern,
        help='where the file names hold the class, such as "{class}_*.png"',
    )
    either.add_argument("--labels", metavar="FILE.csv", help="a table of file names and labels")
    group.add_argument(
        "--columns",
        nargs=2,
        type=lambda text: int(text) if text.isdecimal() else text,
        metavar=("FILES", "LABELS"),
        help="the table's two columns, each by its heading or its number from 1",
    )


def _pattern(text: str) -> str:
    """Read a file-name pattern. Windows' cmd leaves single quotes around it."""
    pattern = text[1:-1] if text.startswith("'") and text.endswith("'") else text
    try:
        pattern_expression(pattern)
    except InputError as error:
        raise ArgumentTypeError(str(error)) from None
    return pattern


def labelling(options: Namespace) -> dict[str, Any]:
    """Read the options of ``add_labelling``, as keywords for ``train`` and its like."""
    if options.columns and not options.labels:
        raise UsageError("--columns chooses the columns of a table: give that with --labels")
    return {"pattern": options.pattern, "labels": options.labels, "columns": options.columns}


def add_reading(parser: ArgumentParser) -> None:
    """Add the options that settle an ambiguous file."""
    group = parser.add_argument_group("ambiguous image files")
    group.add_argument(
        "--range",
        nargs=2,
        type=float,
        metavar=("LOW", "HIGH"),
        help="black and white in files of over 8 bits, such as 0 4095",
    )
    group.add_argument(
        "--background", type=int, metavar="GREY", help="grey level behind transparent pixels"
    )
    group.add_argument("--page", type=int, metavar="N", help="page of a stack, from 1")


def reading(options: Namespace) -> dict[str, Any]:
    """Read the options of ``add_reading``."""
    chosen = {"value_range": options.range, "background": options.background, "page": options.page}
    with usage():
        check_reading(**chosen)
    return chosen


def add_engine(parser: ArgumentParser) -> None:
    """Add --engine and --jobs."""
    group = parser.add_argument_group("speed (results are the same)")
    group.add_argument(
        "--engine",
        choices=ENGINES,
        default="auto",
        help="auto compiles the loops if numba is installed and the job is large (default)",
    )
    group.add_argument("--jobs", type=positive, metavar="N", help="workers (default: all cores)")


def engine(options: Namespace) -> Engine:
    """Read the options of ``add_engine``."""
    with usage():
        return Engine(options.engine, jobs(options), progress=True)


def jobs(options: Namespace) -> int:
    """Read --jobs. Windows allows a pool no more than 61 processes."""
    return options.jobs or min(all_cores(), 60)


def add_k(parser: ArgumentParser) -> None:
    """Add -k."""
    parser.add_argument("-k", type=positive, default=1, help="neighbours that vote (default: 1)")


def add_timeout(parser: ArgumentParser, default: float) -> None:
    """Add --timeout."""

    def seconds(text: str) -> float:
        if not 0 < float(text) <= 86400:
            raise ArgumentTypeError(f"give over 0 and at most 86400 seconds, not {text}")
        return float(text)

    meaning = f"time allowed for one call (default: {default})"
    parser.add_argument("--timeout", type=seconds, default=default, metavar="SECONDS", help=meaning)


def add_force(parser: ArgumentParser) -> None:
    """Add --force."""
    parser.add_argument(
        "--force", action="store_true", help="replace files that this command did not write"
    )


def add_json(parser: ArgumentParser) -> None:
    """Add --json."""
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def print_json(result: object) -> None:
    """Print JSON in ASCII, which any console can show."""
    print(json.dumps(result, indent=2))
