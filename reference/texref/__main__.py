"""Run the command line as ``python -m texref``."""

import sys

from texref.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
