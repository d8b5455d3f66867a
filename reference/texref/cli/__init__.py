"""Argument parsing and printing. Each command is a module with ``add_arguments`` and ``run``."""
