"""Find the command, run it, and turn a refusal into a message and an exit status.

Any other exception is a bug of ours, and keeps its traceback.
"""

import argparse
import errno
import importlib
import io
import logging
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor

from texref import __version__
from texref.cli.options import UsageError
from texref.core.checks import InputError
from texref.text import printable

COMMANDS = {
    "demo": "run both papers' classifiers on the sample photographs",
    "tiles": "cut scans into class folders of tiles",
    "features": "write the features of images as CSV, JSON or .npy",
    "train": "build a feature database from FOLDER/<class>/<image>",
    "classify": "name the class of each image",
    "evaluate": "score a database on a labelled folder",
    "explain": "walk one image through every stage",
    "conform": "check a port against the reference",
    "reproduce": "rerun the papers' experiments",
    "course": "write and grade the lab",
}
INTERRUPTED, PIPE_CLOSED = 130, 141  # The statuses that a shell gives for SIGINT and SIGPIPE.


def main(arguments: Sequence[str] | None = None) -> int:
    """Return 0 for success, 1 if a check or an input failed, and 2 for wrong usage."""
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Being told to stop runs the same tidying up as Ctrl-C.
    terminate = signal.signal(signal.SIGTERM, signal.default_int_handler)
    log, notes = logging.getLogger("texref"), _Notes()
    log.addHandler(notes)
    level = log.level
    log.setLevel(logging.INFO)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module=r"PIL\.")  # We report on files ourselves.
            status = _run(arguments)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return _fail("interrupted", INTERRUPTED)
    except UsageError as error:
        return _fail(str(error), 2)
    except OSError as error:
        return _fail_on_file(error)
    except (MemoryError, BrokenExecutor):  # The system kills a worker that takes too much.
        return _fail("out of memory. Use fewer --jobs, or smaller images or tiles")
    except (InputError, ImportError) as error:  # An ImportError names the extra to install.
        return _fail(str(error))
    finally:
        log.removeHandler(notes)
        log.setLevel(level)
        signal.signal(signal.SIGTERM, terminate)


def _run(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="texref",
        description="A readable reference implementation of two texture classifiers.",
        epilog="Start with 'texref demo'. Each command has its own --help.",
    )
    parser.add_argument("--version", action="version", version=f"texref {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    if not arguments or arguments[0] not in COMMANDS:
        parser.parse_args(arguments[:1])  # This exits on --help, --version or an unknown command.
        parser.print_help(sys.stderr)
        return 2
    module = importlib.import_module(f"texref.cli.{arguments[0]}")  # The others are not loaded.
    command = argparse.ArgumentParser(
        prog=f"texref {arguments[0]}",
        description=module.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    module.add_arguments(command)
    # Intermixed parsing lets options stand between files, but knows no "--" or subcommands.
    in_order = arguments[0] in ("conform", "course") or "--" in arguments
    parse = command.parse_args if in_order else command.parse_intermixed_args
    return int(module.run(parse(arguments[1:])) or 0)


class _Notes(logging.Handler):
    """A log handler that prints each different message once, as a note."""

    def __init__(self) -> None:
        super().__init__()
        self.said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (text := record.getMessage()) not in self.said:
            self.said.add(text)
            print(f"note: {printable(text)}", file=sys.stderr)


def _fail_on_file(error: OSError) -> int:
    """Report a failure to read or write, and return the exit status."""
    if error.filename:
        return _fail(f"{error.filename}: {error.strerror}")
    try:
        sys.stdout.flush()
    except OSError:  # Python would flush once more at its exit, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    # The reader has seen enough, as with "| head". Windows calls that an invalid argument.
    if isinstance(error, BrokenPipeError) or (os.name == "nt" and error.errno == errno.EINVAL):
        return PIPE_CLOSED
    return _fail(error.strerror or str(error))


def _fail(message: str, status: int = 1) -> int:
    print("texref: " + "\n".join(map(printable, message.split("\n"))), file=sys.stderr)
    return status
