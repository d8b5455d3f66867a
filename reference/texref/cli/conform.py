"""Check a port against the reference, and say why it is wrong.

texref conform --python port.py     functions under their public names
texref conform -- ./port            any program that speaks the JSON-lines protocol
texref conform --export vectors     write the cases as JSON files
"""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from texref.cli import options as shared
from texref.data.files import check_target, write_text
from texref.data.folders import expand_wildcards, find_images
from texref.oracle import cases, check_reference, export_vectors, image_case
from texref.oracle.diagnosis import Diagnosis
from texref.oracle.operations import DEFAULTS, Inputs
from texref.oracle.own_images import run_images
from texref.oracle.ports import Port, python_port
from texref.oracle.ports.process import PortError
from texref.oracle.reports import files
from texref.oracle.reports.text import as_text, command_line
from texref.oracle.run import Run, conform
from texref.oracle.timing import time_port
from texref.text import printable

TIMEOUT = 10
IMAGE_OPTIONS = DEFAULTS["wavedec2"] | DEFAULTS["pbe_features"]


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
        "--show-lenient", action="store_true", help="count the invalid inputs that are not refused"
    )
    parser.add_argument(
        "--fuzz", type=shared.positive, metavar="N", help="add N random inputs for each operation"
    )
    parser.add_argument("--seed", type=int, default=0, help="for --fuzz (default: 0)")
    shared.add_timeout(parser, TIMEOUT)
    parser.add_argument("--junit", metavar="FILE", help="also write a JUnit XML report")
    parser.add_argument(
        "--save", metavar="FOLDER", help="write each failing request, with both results"
    )
    shared.add_force(parser)
    shared.add_json(parser)
    group = parser.add_argument_group("options of wavedec2 and pbe_features, for --images")
    for name, default in IMAGE_OPTIONS.items():
        kind = str if isinstance(default, str) else shared.positive
        group.add_argument(f"--{name}", type=kind, help=f"(default: {default})")
    shared.add_reading(parser)


def run(options: Namespace) -> int:
    if sum(map(bool, (options.command, options.python, options.export))) != 1:
        raise shared.UsageError("give one of --python FILE, -- COMMAND... and --export FOLDER")
    if options.export:
        with shared.usage():
            cases(*options.only, invalid=True)
        paths = list(map(str, export_vectors(options.export, options.force, options.only)))
        if options.json:
            shared.print_json(paths)
        else:
            print("\n".join(map(printable, paths)))
        return 0
    result = _check_with_junit(options) if options.junit else _check(options)
    if options.json:
        shared.print_json(files.as_data(result, partial(_replay, options)))
    else:
        print(as_text(result, partial(_replay, options), options.show_lenient))
    return 0 if result.passed else 1


def _check_with_junit(options: Namespace) -> Run:
    """Replace the JUnit report before the check too, so that no old pass survives a kill."""
    check_target(options.junit, "junit", options.force)
    write_text(options.junit, files.unfinished_junit("the run was stopped before its end"))
    try:
        result = _check(options)
    except Exception as error:
        write_text(options.junit, files.unfinished_junit(str(error)))
        raise
    write_text(options.junit, files.as_junit(result))
    return result


def _check(options: Namespace) -> Run:
    """Start the port, run the selected cases and images, and time it if that is asked."""
    with shared.usage():
        selected = cases(*options.only, invalid=True, large=True, layouts=True)
    operations = list(dict.fromkeys(case.operation for case in selected))
    paths, read_options = _image_files(options.images or []), shared.reading(options)
    given = _image_options(options)
    for operation in operations if options.save else ():
        for path in files.failure_paths(options.save, operation):
            check_target(path, "protocol", options.force)
    if options.bench:
        check_reference(*operations)
    try:
        with Port(options.command or python_port(options.python), options.timeout) as port:
            images = run_images(port, operations, paths, read_options, given) if paths else None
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
                offered = [name for name in passing if name in port.operations]
                result.timings = time_port(port, offered, images.largest if images else {})
    except PortError as error:
        raise PortError(f"{options.python or command_line(options.command)}: {error}") from None
    if options.save:
        files.save_failures(result, options.save)
    return result


def _image_options(options: Namespace) -> Inputs:
    """Return the options that were given for the images, once the reference has accepted them."""
    given = {name: value for name in IMAGE_OPTIONS if (value := getattr(options, name)) is not None}
    if given and not options.images:
        raise shared.UsageError(f"--{next(iter(given))} applies to your own images: give --images")
    for operation in ("wavedec2", "pbe_features") if given else ():
        own = {name: value for name, value in given.items() if name in DEFAULTS[operation]}
        with shared.usage():
            image_case(operation, [[0, 0], [0, 0]], **own | {"level": 1})
    return given


def _image_files(paths: list[str]) -> list[Path]:
    given = expand_wildcards(paths)
    return [file for path in given for file in (find_images(path) if path.is_dir() else [path])]


def _replay(options: Namespace, diagnosis: Diagnosis) -> str:
    """Return the command that shows a failure again: the whole run, if it may need other calls."""
    case, only, images, fuzz = diagnosis.smallest.case, options.only, options.images, options.fuzz
    if diagnosis.steady and case.source == "image":
        only, images, fuzz = [case.operation], [case.name], None
    elif diagnosis.steady and case.name == "random":
        only, images = [case.operation], None
    elif diagnosis.steady:
        only, images, fuzz = [case.id], None, None
    words = [word for pattern in only for word in ("--only", pattern)]
    if case.invalid:
        words.append("--strict")
    if images:
        words += ["--images", *images]
        for name in (*IMAGE_OPTIONS, "range", "background", "page"):
            if (value := getattr(options, name)) is not None:
                words += [f"--{name}", *map(str, value if name == "range" else [value])]
    if fuzz:
        words += ["--fuzz", str(fuzz), "--seed", str(options.seed)]
    if options.timeout != TIMEOUT:
        words += ["--timeout", f"{options.timeout:g}"]
    port = ["--python", options.python] if options.python else ["--", *options.command]
    return command_line(["texref", "conform", *words, *port])
