"""A progress bar on long work, when a person is watching."""

import sys
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


def with_bar(items: Iterable[Item], total: int, title: str, wanted: bool) -> Iterable[Item]:
    """Show a bar after half a second, if it is wanted and standard error is a terminal."""
    if not (wanted and sys.stderr.isatty()):
        return items
    from tqdm import tqdm

    return tqdm(items, desc=title, total=total, delay=0.5, leave=False)
