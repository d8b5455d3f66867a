"""Find the public data sets in a user's folder, in the layouts that they are distributed in."""

import re
from pathlib import Path
from typing import NamedTuple

from texref.core.checks import InputError
from texref.data.folders import find_images, natural_order
from texref.data.labels import LabelledFile, check_class_folders
from texref.text import some_of

PAPER_1_SCANS = (9, 12, 15, 16, 19, 24, 29, 38, 68, 84, 92, 94, 112)
OUR_40_SCANS = (
    3, 4, 5, 6, 9, 11, 16, 17, 20, 21, 24, 26, 29, 34, 36, 46, 47, 51, 52, 53,
    55, 56, 57, 64, 65, 66, 68, 74, 77, 78, 79, 82, 83, 84, 95, 101, 102, 103, 104, 105,
)  # fmt: skip


class MissingDataError(InputError):
    """An experiment's data sets are not in the folder given."""


class Layout(NamedTuple):
    """Where a data set comes from, how its files are named, and a wildcard that finds one."""

    home: str
    files: str
    probe: str


LAYOUTS = {
    "brodatz": Layout(
        "ux.uis.no/~tranden/brodatz.html", "brodatz/D<n>.gif or .tif", "[Dd][0-9]*.*"
    ),
    "rotate": Layout("sipi.usc.edu/database", "rotate/<name>.<angle>.tiff", "*.000.tif*"),
    "kth-tips": Layout(
        "csc.kth.se/cvap/databases/kth-tips",
        "KTH_TIPS/<class>/*-scale_<s>_im_*.png, or KTH-TIPS2's <class>/<sample>/*",
        "*/**/*-scale_*_im_*",
    ),
    "outex": Layout(
        "outex.oulu.fi",
        "Outex_TC_<n>/images/ and 000/train.txt, test.txt, classes.txt",
        "000/train.txt",
    ),
}
PATTERNS = {"rotate": "{class}.{angle}.*", "kth-tips": "{class}/**/*-scale_{scale}_im_*"}


def locate(data: Path, name: str) -> list[Path]:
    """Return the folders that hold a data set: ``data`` itself, or those directly in it."""
    if not data.is_dir():
        raise InputError(f"{data}: there is no such folder")
    if _holds(data, name):
        return [data]
    return [path for path in sorted(data.iterdir()) if path.is_dir() and _holds(path, name)]


def _holds(folder: Path, name: str) -> bool:
    """Tell whether a folder is the top of the named data set."""
    files = [
        path.relative_to(folder) for path in folder.glob(LAYOUTS[name].probe) if path.is_file()
    ]
    if name != "kth-tips":
        return bool(files)
    # The images lie at any depth, so the level above the classes and the one below match too.
    tops = {path.parts[0] for path in files}
    if len(tops) < 2 or any(re.search("kth|^sample", top, re.IGNORECASE) for top in tops):
        return False
    try:
        check_class_folders(folder, [path.as_posix() for path in files])
    except InputError:
        return False
    return True


def holds_public_sets(data: Path) -> bool:
    """Tell whether a folder holds a public set by name, since dots/d1.png is no Brodatz scan."""
    return any(name in folder.name.lower() for name in LAYOUTS for folder in locate(data, name))


def missing(data: Path | None, names: list[str]) -> str:
    """Say where to get some data sets, and how to lay them out."""
    lines = [f"  {name}: from {LAYOUTS[name].home}, as {LAYOUTS[name].files}" for name in names]
    return "\n".join([f"not found in {data or 'any --data FOLDER'}:", *lines])


def brodatz_scans(folder: Path) -> dict[int, Path]:
    """Return the album's scans by number."""
    found = ((re.fullmatch("[Dd]([0-9]+)", path.stem), path) for path in find_images(folder))
    return {int(match[1]): path for match, path in found if match}


def outex_problems(suite: Path) -> dict[str, tuple[list[LabelledFile], list[LabelledFile]]]:
    """Return the training and test images of each problem of an Outex suite."""
    problems, images = {}, suite / "images"
    for index in sorted(suite.glob("[0-9]*/train.txt"), key=lambda p: natural_order(p.parent.name)):
        names = {number: name for name, number in _outex_list(index.with_name("classes.txt"))}
        train, test = (
            [LabelledFile(images / file, file, names.get(n, n)) for file, n in _outex_list(path)]
            for path in (index, index.with_name("test.txt"))
        )
        if absent := [each.path.name for each in train + test if not each.path.exists()]:
            raise InputError(
                f"{images} lacks {some_of(absent, 3)}, which its index names. "
                f"Get the whole suite from {LAYOUTS['outex'].home}"
            )
        problems[index.parent.name] = train, test
    return problems


def _outex_list(path: Path) -> list[tuple[str, str]]:
    """Read the first two columns of a list whose first line is its length."""
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    count, *rows = [line.split() for line in text.splitlines() if line.strip()] or [[]]
    if count != [str(len(rows))] or not all(len(row) > 1 and row[1].isdecimal() for row in rows):
        raise InputError(
            f"{path} is not an Outex list: in plain text, a count, "
            "then that many lines of a name and a class number"
        )
    return [(row[0], str(int(row[1]))) for row in rows]
