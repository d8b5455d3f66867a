"""Read classes from a table of file names and labels, as spreadsheets save it (chapter 7)."""

import csv
import io
import logging
import os
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from texref.core.checks import InputError
from texref.data.files import PathLike
from texref.data.folders import NameIndex, composed, has_image_ending
from texref.text import counted, some_of

LARGEST_TABLE = 100_000_000
# Headings are matched in lower case, without their spaces and punctuation.
FILE_HEADING = "(file|image|img|picture|photo|scan)+s?(names?|paths?)?|paths?|fname"
ID_HEADING = "(file|image|img|picture|photo|scan)?id|name"
LABEL_HEADING = "labels?|class(es)?|categor(y|ies)|targets?"
NO_LABEL = re.compile(r"|NA|<NA>|#?N/A|n/a|NaN|nan|NULL|null|\\N|[-–—?]|#NV|#[A-Z/0]+[!?]")
CHOOSE = "by heading or number with --columns FILES LABELS (columns= in Python)"

Columns = Sequence[str | int]
"""The column of files and the column of labels, each as a heading or as a number from 1."""
Rows = dict[int, list[str]]
"""The cells of a table by line number, with all rows equally long."""
Find = Callable[[str], list[Path]]
"""A function that returns the images that a cell could name."""

log = logging.getLogger(__name__)


class Entry(NamedTuple):
    """What one line of a table says about an image. ``sample`` may be empty."""

    line: int
    name: str
    label: str
    sample: str


def read_table(
    names: Mapping[Path, str], table: PathLike, columns: Columns | None
) -> dict[Path, dict[str, str]]:
    """Return the "class" and the "sample" of each image that a table lists, and log the others.

    ``names`` holds the path of each image within its folder, as ``image_names`` gives it.
    """
    table, find = Path(table), cache(NameIndex(names).find)
    try:
        rows = _read_rows(table, find)
        if not _naming_images(rows, find):
            raise InputError(
                "it needs a column of labels and a column that names the images, "
                f"such as {some_of(names.values(), 3)}"
            )
        folders = {path.parents[name.count("/")] for path, name in names.items()}
        entries = _by_image(_entries(rows, columns, find), find, folders, table)
    except InputError as error:
        raise InputError(f"{table}: {error}") from None
    if others := [name for path, name in names.items() if path not in entries]:
        log.warning(f"left out, as having no label in {table}: {some_of(others)}")
    listed = (path for path in names if path in entries)
    return {path: {"class": entries[path].label, "sample": entries[path].sample} for path in listed}


def _read_rows(table: Path, find: Find) -> Rows:
    """Split the text at the separator under which the most rows name an image."""
    if table.stat().st_size > LARGEST_TABLE:
        raise InputError(f"it is over the limit of {LARGEST_TABLE:,} bytes")
    try:
        text = composed(table.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError('it is not text in UTF-8. Save it as "CSV UTF-8"') from None
    splits = [_split(text, separator) for separator in ",;\t| " if separator in text]
    return max(splits, key=lambda rows: len(_naming_images(rows, find)), default={})


def _split(text: str, separator: str) -> Rows:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error:
        return {}
    width = max(len(row) for _, row in rows)
    return {line: row + [""] * (width - len(row)) for line, row in rows if any(row)}


def _naming_images(rows: Rows, find: Find) -> Rows:
    """Return the rows that name an image and say something beside it."""
    return {line: row for line, row in rows.items() if _is_wide(row) and any(map(find, row))}


def _is_wide(row: list[str]) -> bool:
    return len(row) - row.count("") > 1


def _entries(rows: Rows, columns: Columns | None, find: Find) -> list[Entry]:
    """Return the rows that give a label, without titles, headings and totals."""
    heading_line = _heading_line(rows, columns, find)
    headings = rows.get(heading_line) or [""] * len(rows[min(rows)])
    rows = {line: row for line, row in rows.items() if line > heading_line and row != headings}
    if headings[0] and not headings[-1] and all(r[0].isdecimal() and r[-1] for r in rows.values()):
        headings = ["", *headings[:-1]]  # R writes no heading above its row numbers.
    if columns:
        file, label = (_chosen_column(headings, choice) for choice in columns)
        if file == label:
            raise InputError(f"the files and the labels need two columns. Choose them {CHOOSE}")
    else:
        file, label = _columns_by_rule(headings, _naming_images(rows, find), find)
    samples = [n for n in _headed(headings, "samples?(id|name|no|number)?") if n != label]
    endings = any(has_image_ending(row[file]) for row in rows.values())
    entries = []
    for line, row in rows.items():
        if "\n" in row[file] + row[label]:
            raise InputError(f"a name or label runs over several lines, to line {line}")
        is_total = endings and not has_image_ending(row[file]) and not find(row[file])
        if row[file] and not is_total and not NO_LABEL.fullmatch(row[label]):
            sample = row[samples[0]] if samples else ""
            entries.append(Entry(line, row[file], " ".join(row[label].split()), sample))
    # A data frame writes the class 3 as 3.0 when its column has a gap.
    if all(re.fullmatch(r"-?[0-9]+([.,]0)?", entry.label) for entry in entries):
        return [entry._replace(label=re.sub("[.,]0", "", entry.label)) for entry in entries]
    return entries


def _heading_line(rows: Rows, columns: Columns | None, find: Find) -> int:
    """Return the line of the headings, or 0 if there are none.

    It is the last line above the first image that has a known heading, or else that is
    unlike the rows below it.
    """
    listed = _naming_images(rows, find)
    first_image = min(listed)
    above = [
        line
        for line, row in rows.items()
        if line < first_image and _is_wide(row) and not any(map(has_image_ending, row))
    ]
    chosen = [_bare(choice) for choice in columns or () if isinstance(choice, str)]
    known = "|".join([FILE_HEADING, ID_HEADING, LABEL_HEADING, *chosen])
    cells = {cell for row in listed.values() for cell in row if cell}
    unlike = [line for line in above if cells.isdisjoint(rows[line])]
    return max([line for line in above if _headed(rows[line], known)] or unlike, default=0)


def _headed(headings: list[str], expression: str) -> list[int]:
    """Return the columns whose headings match a regular expression."""
    return [n for n, text in enumerate(headings) if text and re.fullmatch(expression, _bare(text))]


def _bare(heading: str) -> str:
    return re.sub(r"[\W_]", "", composed(heading).casefold())


def _chosen_column(headings: list[str], choice: str | int) -> int:
    """Return the index of the column that the user chose by its heading or its number."""
    if isinstance(choice, str):
        found = _headed(headings, _bare(choice))
    else:
        found = [n for n in range(len(headings)) if n + 1 == choice]
    if len(found) != 1:
        raise InputError(f"it has {counted(len(found), 'column')} {choice}. {_listing(headings)}")
    return found[0]


def _columns_by_rule(headings: list[str], rows: Rows, find: Find) -> tuple[int, int]:
    """Return the indices of the column of files and the column of labels (clause 7.6)."""
    cells = list(zip(*rows.values(), strict=True))
    images = [[find(cell) for cell in column] for column in cells]
    used = [n for n, column in enumerate(cells) if any(column)]
    if len(used) > 2 and any(headings) and not headings[0] and "".join(cells[0]).isdecimal():
        used.remove(0)  # This is a data frame's index.
    files, labels = _headed(headings, FILE_HEADING), _headed(headings, LABEL_HEADING)
    if not files:
        # Numbers can pass for the names of 1.png and 2.png, so weigh every column that might be.
        others, ids = [n for n in used if n not in labels], _headed(headings, ID_HEADING)
        with_endings = [n for n in others if any(map(has_image_ending, cells[n]))]
        naming = [n for n in others if any(images[n])]
        unrepeated = [n for n in naming if all(images[n]) and len(set(cells[n])) == len(rows)]
        if len(used) == 2:
            files = with_endings or unrepeated or naming
        elif ids:
            files = with_endings + [n for n in naming if n in ids or n in unrepeated]
    if len(used) == 2 and not labels:
        labels = [n for n in used if n not in files]
    # Several columns of files are no matter, so long as they all name the same images.
    if not files or len(labels) != 1 or any(images[n] != images[files[0]] for n in files):
        raise InputError(f"its headings do not say which columns to use. {_listing(headings)}")
    if headings[labels[0]] and not any(headings[labels[0] + 1 :]):
        for line, row in rows.items():
            if any(row[labels[0] + 1 :]):
                raise InputError(f"line {line} has more cells than headings. Quote or head them")
    return files[0], labels[0]


def _listing(headings: list[str]) -> str:
    numbered = [f"{n} ({text})" if text else n for n, text in enumerate(headings, 1)]
    return f"Its columns are {some_of(numbered, 30)}. Choose two {CHOOSE}"


def _by_image(
    entries: list[Entry], find: Find, folders: set[Path], table: Path
) -> dict[Path, Entry]:
    """Give each image its entry. An entry for a file outside ``folders`` is passed over."""
    found: dict[Path, Entry] = {}
    missing, elsewhere = [], []
    parents = {folder.resolve().parent for folder in folders}
    for entry in entries:
        paths = find(entry.name)
        name = Path(entry.name.replace("\\", "/"))
        places = [base / name for base in (*folders, table.parent)]
        if name.parent.name:  # A path from another computer may end in test/1.png.
            places += [parent / name.parent.name / name.name for parent in parents]
        real = [place for place in places if os.path.isfile(place)]  # noqa: PTH113 (any text)
        if real and not any(path.exists() and path.samefile(r) for path in paths for r in real):
            elsewhere.append(entry)
        elif not paths:
            missing.append(entry)
        elif len(paths) > 1:
            options = some_of(paths, 3)
            raise InputError(
                f"line {entry.line}: {entry.name} could be {options}. Write it in full"
            )
        elif (first := found.setdefault(paths[0], entry)).label != entry.label:
            raise InputError(
                f"lines {first.line} and {entry.line} give {paths[0]} two labels, "
                f"{first.label} and {entry.label}"
            )
    if found and missing:  # One table may serve train/ and test/.
        beside = NameIndex({path: path.name for each in parents for path in each.glob("*/*")})
        elsewhere += [entry for entry in missing if beside.find(entry.name)]
        missing = [entry for entry in missing if not beside.find(entry.name)]
    if missing:
        listing = some_of([f"{entry.name} (line {entry.line})" for entry in missing], 10)
        raise InputError(
            f"it lists {counted(len(missing), 'missing image')}: {listing}. Add the images, or "
            f"correct or delete their lines. If that is the wrong column, choose two {CHOOSE}"
        )
    if not found:
        raise InputError("it gives none of the images a label")
    if elsewhere:
        listing = some_of(entry.name for entry in elsewhere)
        log.warning(f"left out, as listed but not among the images given: {listing}")
    return found
