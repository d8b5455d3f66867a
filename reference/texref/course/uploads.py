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

from texref.core.checks import InputError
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
InnerPath = tuple[str, ...]  # The names on the way down from the upload. Archives count as folders.
Opener = Callable[[], IO[bytes]]


@dataclass(frozen=True)
class File:
    """A file that was handed in. ``path`` leads to it, and an empty last name means a folder.

    ``cells`` is its code: one cell for a .py file, and none for other kinds of file.
    ``problem`` says why a file that may hold work was not read.
    """

    path: InnerPath
    cells: tuple[str, ...] = ()
    problem: str = ""

    def __str__(self) -> str:
        return "/".join(self.path)

    @property
    def stem(self) -> str:
        return stem_of(self.path[-1])

    @property
    def is_notebook(self) -> bool:
        return ".ipynb" in self.path[-1].lower() and not self.path[-1].lower().endswith(".py")


def stem_of(name: str) -> str:
    """Return a name without the ending of an archive, a script or a notebook."""
    return CODE.sub("", ARCHIVE.sub("", name))


def without_copy_mark(stem: str) -> str:
    """Return "helpers" for "helpers-1", "helpers (2)" or "Copy of helpers"."""
    return COPY_MARK.sub("", stem)


def read_upload(upload: Path) -> list[File]:
    """List every file in a folder or an archive, or else the one file that is named."""
    upload.stat()
    if upload.is_dir():
        found = _in_folder(upload, ())
    elif ARCHIVE.search(upload.name):
        found = _in_archive(partial(io.FileIO, upload), (), None)
    else:
        found = _in_file(partial(io.FileIO, upload), (upload.name,), _Allowance())
    files, size = [], 0
    for file in found:
        if not file.path:
            raise InputError(f"{upload}: {file.problem}")
        if (size := size + sum(map(len, file.cells))) > MOST_CODE:
            raise InputError(f"{upload} holds over {MOST_CODE // MEGABYTE} MB of code. Split it")
        files.append(file)
    return sorted(dict.fromkeys(files), key=str)


class _Allowance:
    """Counts down the bytes that may be read from an archive and from those inside it."""

    def __init__(self) -> None:
        self.left = LARGEST_ARCHIVE

    def read(self, opener: Opener, most: int) -> bytes:
        with opener() as stream:
            data = stream.read(max(min(most, self.left), 0) + 1)
        self.spend(len(data))
        if len(data) > most:
            raise InputError(f"it is larger than {most / MEGABYTE:g} MB")
        return data

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise InputError(f"the archive unpacks to over {LARGEST_ARCHIVE // MEGABYTE} MB")


def _in_folder(folder: Path, path: InnerPath) -> Iterator[File]:
    """Yield the files below a folder on the disk."""
    try:
        children = list(folder.iterdir())
    except OSError as error:
        yield File(path, problem=f"it cannot be read: {error.strerror}")
        return
    if not children and path:
        yield File((*path, ""))
    for child in children:
        here = (*path, composed(child.name))
        if _is_clutter(child.name):
            yield File(here)
        elif child.is_symlink() and path:  # Only the instructor's own links are followed.
            yield File(here, problem="it is a link")
        elif child.is_file():
            yield from _in_file(partial(io.FileIO, child), here, None)
        elif child.is_dir() and child.resolve() != folder.resolve():
            yield from _in_folder(child, here)


def _in_file(opener: Opener, path: InnerPath, allowance: _Allowance | None) -> Iterator[File]:
    """Yield a file with its code or its problem, or if it is an archive, the files inside it."""
    allowance, file = allowance or _Allowance(), File(path)
    try:
        if ARCHIVE.search(path[-1]):
            if sum(bool(ARCHIVE.search(name)) for name in path) > DEEPEST:
                raise InputError(f"it lies within {DEEPEST} other archives")
            data = allowance.read(opener, LARGEST_ARCHIVE)
            yield from _in_archive(partial(io.BytesIO, data), path, allowance)
        elif path[-1].lower().endswith((".7z", ".rar", ".gz")):
            raise InputError("unpack it first, or hand in a zip file")
        elif CODE.search(path[-1]):
            most = LARGEST_NOTEBOOK if file.is_notebook else LARGEST_CODE
            # Another encoding spoils only the accents in comments, which cost no marks.
            text = allowance.read(opener, most).decode("utf-8-sig", "replace")
            yield File(path, _cells(text) if file.is_notebook else (text,))
        else:
            yield file
    except Exception as error:  # Each format has its own ways to be damaged.
        yield File(path, problem=f"it cannot be read: {_reason(error)}")


def _in_archive(opener: Opener, path: InnerPath, allowance: _Allowance | None) -> Iterator[File]:
    """Yield an archive's files. Without an ``allowance``, each gets its own, as in a download."""
    try:
        with opener() as stream:
            empty = True
            for name, member in _members(stream):
                names = [composed(each) for each in re.split(r"[/\\]", name) if each.strip(".")]
                clutter = [n for n, each in enumerate(names) if _is_clutter(each)]
                empty &= not (names and member)
                if clutter:
                    yield File((*path, *names[: clutter[0] + 1]))
                elif names and member is None:
                    yield File((*path, *names, ""))
                elif names and member:
                    yield from _in_file(member, (*path, *names), allowance)
        if empty and path:
            yield File(path, problem="it is empty")
    except Exception as error:
        yield File(path, problem=f"it cannot be unpacked: {_reason(error)}")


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
        raise InputError("it is not a whole notebook. Save it again as .ipynb") from None
    if sum(map(len, code)) > LARGEST_CODE:
        raise InputError(f"it holds over {LARGEST_CODE / MEGABYTE:g} MB of code")
    return code


def _reason(error: Exception) -> str:
    """Say in plain words why a file could not be read."""
    if isinstance(error, tarfile.ReadError):
        return "it is damaged, or it is not an archive"
    return "it needs a password" if "password required" in str(error) else str(error)


def _is_clutter(name: str) -> bool:
    """Tell whether a name is hidden, or that of a folder of installed packages."""
    return is_hidden(name) or bool(INSTALLED.fullmatch(name))
