"""Run the command line as a process: ``texref`` or ``python -m texref``."""

import gc
import sys

from texref.cli.main import main


def run() -> None:
    """Run one command, and exit with its status."""
    # Loading numba makes many lasting objects. Searching them for garbage, at the start
    # and again at the exit, would take a tenth of a short run.
    gc.set_threshold(50_000)
    status = main()
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    run()
