"""Lay out tables and progress bars. Users' names stay mere text in a terminal, CSV or Markdown."""

import csv
import io
import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TypeVar

Row = Sequence[object]
Item = TypeVar("Item")


def printable(text: object) -> str:
    """Spell out control characters and undecodable bytes, so that they cannot act."""
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char) in ("Cc", "Cs", "Cn") else char
        for char in str(text)
    )


def table(header: Row, rows: Iterable[Row], left: int = 1) -> str:
    """Align columns for a terminal: the first ``left`` to the left, the rest to the right."""
    cells = [[printable(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    lines = []
    for row in cells:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        padded = [cell + gaps[n] if n < left else gaps[n] + cell for n, cell in enumerate(row)]
        lines.append("  ".join(padded).rstrip())
    return "\n".join(lines)


def markdown_table(header: Row, rows: Iterable[Row], left: int = 1) -> str:
    """Return a Markdown table whose cells hold no markup."""
    rule = "|" + "---|" * left + "---:|" * (len(header) - left)
    first, *rest = ("| " + " | ".join(map(markdown_text, row)) + " |" for row in [header, *rows])
    return "\n".join([first, rule, *rest])


def markdown_text(text: object) -> str:
    """Escape whatever Markdown would take for markup."""
    return re.sub(r"[\\`*_\[\]<>|&~$#]", r"\\\g<0>", printable(text))


def csv_line(row: Row) -> str:
    """Return one line of CSV. Text that a spreadsheet would run gets an apostrophe in front."""
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(
        re.sub(r"^(?=\s*[=+\-@])", "'", printable(cell)) if isinstance(cell, str) else cell
        for cell in row
    )
    return line.getvalue()


def percent(share: float | None) -> str:
    """Write a share from 0 to 1 as a percentage."""
    return "-" if share is None else f"{100 * share:.1f}%"


def counted(number: int, noun: str) -> str:
    """Write "1 image" or "2 images"."""
    plural = noun + ("es" if noun.endswith("s") else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def some_of(things: Iterable[object], most: int = 5) -> str:
    """List the first few of some things, and count the rest."""
    names = [str(thing) for thing in things]
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


def with_bar(items: Iterable[Item], total: int, title: str, wanted: bool) -> Iterable[Item]:
    """Show a progress bar after half a second, if it is wanted and standard error is a terminal."""
    if not (wanted and sys.stderr.isatty()):
        return items
    from tqdm import tqdm

    return tqdm(items, desc=title, total=total, delay=0.5, leave=False)


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    return len(text) + wide - sum(bool(unicodedata.combining(char)) for char in text)
