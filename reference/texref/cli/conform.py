"""Check a port against the reference, and say why it is wrong.

texref conform --python port.py     functions under their public names
texref conform -- ./port            any program that speaks the JSON-lines protocol
texref conform --export vectors     write the cases as JSON files
"""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from texref.cli import options as shared
from texref.data.files import write_text
from texref.data.folders import expand_wildcards, find_images
from texref.data.own_files import check_target
from texref.oracle.diagnosis import Diagnosis
from texref.oracle.image_runs import run_images
from texref.oracle.ports import Port, python_port
from texref.oracle.ports.process import PortError
from texref.oracle.reports import junit
from texref.oracle.reports.data import as_data
from texref.oracle.reports.shell import command_line
from texref.oracle.reports.text import as_text
from texref.oracle.run import Run, cases, conform
from texref.oracle.suite import own_images
from texref.oracle.suite.reference import check_reference
from texref.oracle.suite.vectors import export_vectors
from texref.oracle.timing import race
from texref.text import printable

TIMEOUT = 10


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("command", nargs="*", metavar="COMMAND", help="a program, after --")
    parser.add_argument("--python", metavar="FILE", help="a Python file, or a module's name")
    parser.add_argument("--export", metavar="FOLDER", help="write the vectors and stop")
    parser.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="PATTERN",
        help="an operation or a case id, with * as a wildcard; may be repeated",
    )
    parser.add_argument(
        "--images",
        nargs="+",
        action="extend",
        metavar="PATH",
        help="also run the image operations on these files or folders",
    )
    parser.add_argument(
        "--bench", action="store_true", help="time each passing operation against the reference"
    )
    parser.add_argument("--strict", action="store_true", help="invalid input must be refused")
    parser.add_argument(
        "--fuzz", type=shared.positive, metavar="N", help="add N random inputs for each operation"
    )
    parser.add_argument("--seed", type=int, default=0, help="for --fuzz (default: 0)")
    shared.add_timeout(parser, TIMEOUT)
    parser.add_argument("--junit", metavar="FILE", help="also write a JUnit XML report")
    shared.add_force(parser)
    shared.add_json(parser)
    shared.add_reading(parser)


def run(options: Namespace) -> int:
    if sum(map(bool, (options.command, options.python, options.export))) != 1:
        raise shared.UsageError("give one of --python FILE, -- COMMAND... and --export FOLDER")
    if options.export:
        paths = [str(path) for path in export_vectors(options.export, options.force)]
        if options.json:
            shared.print_json(paths)
        else:
            print("\n".join(map(printable, paths)))
        return 0
    result = _reported(options) if options.junit else _check(options)
    if options.json:
        shared.print_json(as_data(result, partial(_replay, options)))
    else:
        print(as_text(result, partial(_replay, options)))
    return 0 if result.passed else 1


def _reported(options: Namespace) -> Run:
    """Replace the report first, so that an old pass survives no failure, not even a kill."""
    check_target(options.junit, "junit", options.force)
    write_text(options.junit, junit.unfinished("the run was stopped before its end"))
    try:
        result = _check(options)
    except Exception as error:
        write_text(options.junit, junit.unfinished(str(error)))
        raise
    write_text(options.junit, junit.as_junit(result))
    return result


def _check(options: Namespace) -> Run:
    with shared.usage():
        selected = cases(*options.only, invalid=True, large=True, layouts=True)
    operations = list(dict.fromkeys(case.operation for case in selected))
    files, reading = _files(options.images or []), shared.reading(options)
    if options.fuzz or options.bench:
        check_reference(*operations)
    try:
        with Port(options.command or python_port(options.python), options.timeout) as port:
            images = run_images(port, operations, files, reading, bar=True) if files else None
            result = conform(
                port,
                selected,
                images=images,
                strict=options.strict,
                fuzz=options.fuzz or 0,
                seed=options.seed,
                progress=True,
            )
            if options.bench:
                passing = [name for name in result.outcomes if name not in result.diagnoses]
                result.timings = race(port, [name for name in passing if name in port.operations])
    except PortError as error:
        raise PortError(f"{options.python or command_line(options.command)}: {error}") from None
    return result


def _files(paths: list[str]) -> list[Path]:
    given = expand_wildcards(paths)
    return [file for path in given for file in (find_images(path) if path.is_dir() else [path])]


def _replay(options: Namespace, diagnosis: Diagnosis) -> str:
    case = diagnosis.smallest.case
    which = ["--only", case.operation if diagnosis.stateful else case.id]
    which += ["--strict"] * case.invalid
    if case.source == own_images.SOURCE:
        files = options.images if diagnosis.stateful else [case.name]
        which = ["--only", case.operation, "--images", *files]
        for name in ("range", "background", "page"):
            if (value := getattr(options, name)) is not None:
                which += [f"--{name}", *map(str, value if name == "range" else [value])]
    elif case.name == "random":
        which = ["--only", case.operation, "--fuzz", str(options.fuzz), "--seed", str(options.seed)]
    if options.timeout != TIMEOUT:
        which += ["--timeout", f"{options.timeout:g}"]
    port = ["--python", options.python] if options.python else ["--", *options.command]
    return command_line(["texref", "conform", *which, *port])
