"""Read the code in a folder, an archive or a notebook. Nothing is unpacked onto the disk."""

import io
import json
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from texref.data.folders import composed, is_hidden

MEGABYTE = 10**6
LARGEST_CODE = MEGABYTE // 2  # In one file or notebook.
LARGEST_NOTEBOOK = 50 * MEGABYTE  # With its pictures.
LARGEST_ARCHIVE = 500 * MEGABYTE  # What is read of one student's archive, those inside it included.
MOST_CODE = 200 * MEGABYTE  # In a whole download.
DEEPEST = 3  # Archives within archives.

ARCHIVE = re.compile(r"\.(zip|tar|tgz|tar\.(gz|bz2|xz))$", re.IGNORECASE)
CODE = re.compile(r"(\.py|\.ipynb)+(\.txt|\.json)?$", re.IGNORECASE)  # Editors add endings.
# Programs add these to a name that is taken. Canvas counts up to -7, and then adds a UUID.
COPY_MARK = re.compile(r"^Copy of |( ?\(\d+\)|( -)? [Cc]opy|-\d+|-[0-9a-f]{8}-[0-9a-f-]{27})+$")
INSTALLED = re.compile(r"venv|site-packages|node_modules|.*\.(dist|egg)-info")
Place = tuple[str, ...]
Opener = Callable[[], IO[bytes]]


@dataclass(frozen=True)
class File:
    """A file that was handed in. ``place`` is its path, in which archives count as folders.

    ``cells`` is its code: one cell for a .py file, and none for other kinds of file.
    ``problem`` says why a file that may hold work was not read.
    """

    place: Place
    cells: tuple[str, ...] = ()
    problem: str = ""

    def __str__(self) -> str:
        return "/".join(self.place)

    @property
    def stem(self) -> str:
        return stem_of(self.place[-1])

    @property
    def is_notebook(self) -> bool:
        return ".ipynb" in self.place[-1].lower() and not self.place[-1].lower().endswith(".py")


def stem_of(name: str) -> str:
    """Return a name without the ending of an archive, a script or a notebook."""
    return CODE.sub("", ARCHIVE.sub("", name))


def without_copy_mark(stem: str) -> str:
    """Return "helpers" for "helpers-1", "helpers (2)" or "Copy of helpers"."""
    return COPY_MARK.sub("", stem)


def read_upload(path: Path) -> list[File]:
    """List every file in a folder or an archive, or else the one file that is named."""
    path.stat()
    if path.is_dir():
        found = _in_folder(path, (), {path.resolve()})
    elif ARCHIVE.search(path.name):
        found = _in_archive(partial(io.FileIO, path), (), None)
    else:
        found = _in_file(partial(io.FileIO, path), (path.name,), _Allowance())
    files, size = [], 0
    for file in found:
        if not file.place:
            raise ValueError(f"{path}: {file.problem}")
        if (size := size + sum(map(len, file.cells))) > MOST_CODE:
            raise ValueError(f"{path} holds over {MOST_CODE // MEGABYTE} MB of code. Split it")
        files.append(file)
    return sorted(dict.fromkeys(files), key=str)


class _Allowance:
    """The bytes that may still be read from an archive and from those inside it."""

    def __init__(self) -> None:
        self.left = LARGEST_ARCHIVE

    def read(self, opener: Opener, most: int) -> bytes:
        with opener() as stream:
            data = stream.read(max(min(most, self.left), 0) + 1)
        self.spend(len(data))
        if len(data) > most:
            raise ValueError(f"it is larger than {most / MEGABYTE:g} MB")
        return data

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise ValueError(f"the archive unpacks to over {LARGEST_ARCHIVE // MEGABYTE} MB")


def _in_folder(folder: Path, place: Place, above: set[Path]) -> Iterator[File]:
    try:
        paths = list(folder.iterdir())
    except OSError as error:
        yield File(place, problem=f"it cannot be read: {error.strerror}")
        return
    if not paths and place:
        yield File((*place, ""))
    for path in paths:
        here = (*place, composed(path.name))
        if _is_clutter(path.name):
            yield File(here)
        elif path.is_symlink() and place:  # Only the instructor's own links are followed.
            yield File(here, problem="it is a link")
        elif path.is_file():
            yield from _in_file(partial(io.FileIO, path), here, None)
        elif path.is_dir() and path.resolve() not in above:
            yield from _in_folder(path, here, above)


def _in_file(opener: Opener, place: Place, allowance: _Allowance | None) -> Iterator[File]:
    allowance, file = allowance or _Allowance(), File(place)
    try:
        if ARCHIVE.search(place[-1]):
            if sum(bool(ARCHIVE.search(name)) for name in place) > DEEPEST:
                raise ValueError(f"it lies within {DEEPEST} other archives")
            data = allowance.read(opener, LARGEST_ARCHIVE)
            yield from _in_archive(partial(io.BytesIO, data), place, allowance)
        elif place[-1].lower().endswith((".7z", ".rar", ".gz")):
            raise ValueError("unpack it first, or hand in a zip file")
        elif CODE.search(place[-1]):
            most = LARGEST_NOTEBOOK if file.is_notebook else LARGEST_CODE
            # Another encoding spoils only the accents in comments, which cost no marks.
            text = allowance.read(opener, most).decode("utf-8-sig", "replace")
            yield File(place, _cells(text) if file.is_notebook else (text,))
        else:
            yield file
    except Exception as error:  # Each format has its own ways to be damaged.
        yield File(place, problem=f"it cannot be read: {_reason(error)}")


def _in_archive(opener: Opener, place: Place, allowance: _Allowance | None) -> Iterator[File]:
    try:
        with opener() as stream:
            empty = True
            for name, member in _members(stream):
                names = [composed(each) for each in re.split(r"[/\\]", name) if each.strip(".")]
                clutter = [n for n, each in enumerate(names) if _is_clutter(each)]
                empty &= not (names and member)
                if clutter:
                    yield File((*place, *names[: clutter[0] + 1]))
                elif names and member is None:
                    yield File((*place, *names, ""))
                elif names and member:
                    yield from _in_file(member, (*place, *names), allowance)
        if empty and place:
            yield File(place, problem="it is empty")
    except Exception as error:
        yield File(place, problem=f"it cannot be unpacked: {_reason(error)}")


def _members(stream: IO[bytes]) -> Iterator[tuple[str, Opener | None]]:
    """Yield the names in an archive, each with a way to open it unless it is a folder."""
    if zipfile.is_zipfile(stream):
        with zipfile.ZipFile(stream) as zipped:
            for info in zipped.infolist():
                name = info.filename
                if not info.flag_bits & 0x800:  # macOS and Linux write UTF-8 without saying so.
                    with suppress(UnicodeError):
                        name = name.encode("cp437").decode()
                is_folder = name.endswith(("/", "\\"))
                yield name, None if is_folder else partial(zipped.open, info)
        return
    stream.seek(0)
    skipped = _Allowance()  # To pass over a file in a compressed tar is to unpack it.
    with tarfile.open(fileobj=stream) as tar:
        for entry in tar:
            skipped.spend(entry.size + tarfile.BLOCKSIZE)
            if entry.isdir():
                yield entry.name, None
            elif entry.isfile():
                yield entry.name, partial(tar.extractfile, entry)  # type: ignore[misc]


def _cells(text: str) -> tuple[str, ...]:
    """Return the code cells of a notebook."""
    try:
        cells = json.loads(text)["cells"]
        code = tuple("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    except (ValueError, LookupError, TypeError):
        raise ValueError("it is not a whole notebook. Save it again as .ipynb") from None
    if sum(map(len, code)) > LARGEST_CODE:
        raise ValueError(f"it holds over {LARGEST_CODE / MEGABYTE:g} MB of code")
    return code


def _reason(error: Exception) -> str:
    if isinstance(error, tarfile.ReadError):
        return "it is damaged, or it is not an archive"
    return "it needs a password" if "password required" in str(error) else str(error)


def _is_clutter(name: str) -> bool:
    return is_hidden(name) or bool(INSTALLED.fullmatch(name))
