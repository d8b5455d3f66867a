"""Find images by folder, wildcard or listed name, in one order on every system (chapter 7)."""

import glob
import logging
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from texref.core.checks import InputError
from texref.data.files import PathLike
from texref.data.images import is_image
from texref.text import some_of

# Files with these endings are images even if they cannot be read, so they are never passed over.
IMAGE_ENDING = re.compile(
    r".+\.(a?png|jpe?g|jpe|jfif|tiff?|bmp|gif|p[bgpnf]m|ras|sun|webp|avif|jp2|j2k|tga"
    r"|hei[cf]|jxl|psd|exr|dng|cr[23]|nef|arw|orf|raf|rw2|dcm)",
    re.IGNORECASE | re.DOTALL,
)
SYSTEM_CLUTTER = re.compile(
    r"\._.*|\.DS_Store|__MACOSX|Thumbs\.db|desktop\.ini|\.ipynb_checkpoints|\.git.*|@eaDir"
    r"|__pycache__|\.texref-.*\.part",
    re.IGNORECASE,
)
# `tiles` keeps files that start like this in each folder that it is changing.
UNFINISHED = ".texref-unfinished-"

Parts = tuple[str, ...]
"""The folders and the file's name that make up a path."""

log = logging.getLogger(__name__)


def find_images(folder: PathLike, *, unfinished: bool = False) -> list[Path]:
    """Return the images at any depth in a folder. Log what else might have been one.

    Half-written tiles are refused, unless ``unfinished`` allows them.
    """
    folder = Path(folder)
    if not folder.is_dir():
        problem = "it is a file, not a folder" if folder.exists() else "there is no such folder"
        raise InputError(f"{folder}: {problem}")
    images: list[Path] = []
    others: list[Path] = []
    for path in _walk(folder, ()):
        if not path.name.startswith(UNFINISHED):
            (images if _is_wanted(path) else others).append(path)
        elif not unfinished:
            raise InputError(
                f"{path.parent} is unfinished: a run of texref tiles stopped while writing it. "
                "Run that command again, or delete the folder"
            )
    if others := [path for path in others if path.suffix.lower() not in (".csv", ".tsv")]:
        log.warning(f"left out, as hidden or not images: {some_of(others)}")
    if not images:
        raise InputError(f"{folder} holds no images")
    return images


def image_names(folder: PathLike, *, unfinished: bool = False) -> dict[Path, str]:
    """Return the images of a folder, each with its path inside it, such as "cork/1.png"."""
    paths, depth = find_images(folder, unfinished=unfinished), len(Path(folder).parts)
    return {path: composed("/".join(path.parts[depth:])) for path in paths}


def expand_wildcards(paths: Iterable[PathLike]) -> list[Path]:
    """Expand *, ? and [ ], which Windows' shells leave to us. A name that exists is literal.

    A folder stands for its images, so a path inside a folder that is also given is dropped.
    """
    expanded = []
    for text in (os.fspath(path) for path in paths):
        if os.path.lexists(text) or not re.search(r"[*?[]", text):
            expanded.append(Path(text))
            continue
        # Brackets are more often part of a name, as in "scans [old]/*.png", than a set.
        for wildcard in (text.replace("[", "[[]"), text):
            found = map(Path, glob.glob(wildcard, recursive=True))  # noqa: PTH207 (absolute too)
            if matches := {path for path in found if not any(map(_is_clutter, path.parts[-2:]))}:
                break
        else:
            raise InputError(f"no file matches {text}")
        expanded += sorted(matches, key=lambda path: list(map(natural_order, path.parts)))
    folders = {_absolute(path) for path in expanded if path.is_dir()}
    return [path for path in expanded if folders.isdisjoint(_absolute(path).parents)]


class NameIndex:
    """Look up images by the ends of their paths, since a list may come from another computer.

    ``names`` holds the path of each image within its folder, as ``image_names`` gives it.
    """

    def __init__(self, names: Mapping[Path, str]) -> None:
        self.depths = {path: name.count("/") + 1 for path, name in names.items()}
        # There is one index for each of the ``_spellings``. The last two lack the file's ending.
        self.indexes: list[dict[Parts, list[Path]]] = [{}, {}, {}, {}]
        for path, depth in self.depths.items():
            parts = _parts(str(_absolute(path)))[-depth - 1 :]
            stem = (*parts[:-1], parts[-1].rpartition(".")[0] or parts[-1])
            keys = _spellings(parts)[:2] + _spellings(stem)[2:]
            for index, key in zip(self.indexes, keys, strict=True):
                for start in range(len(key)):
                    index.setdefault(key[start:], []).append(path)

    def find(self, name: str) -> list[Path]:
        """Return the images that fit a name best. A clear name gives exactly one."""
        parts = _parts(name)
        keys = _spellings(parts) if parts else []
        for length in range(len(parts), 0, -1):
            for index, key in zip(self.indexes, keys, strict=True):
                found = index.get(key[-length:], [])
                # Leading folders may be dropped only once an image's own folders all fit.
                whole = [path for path in found if self.depths[path] <= length]
                if whole or (found and length == len(parts)):
                    return whole or found
        return []


def _parts(name: str) -> Parts:
    return tuple(part for part in re.split(r"[/\\]", composed(name)) if part not in ("", ".", ".."))


def _spellings(parts: Parts) -> list[Parts]:
    """Return a path as written, twice in lower case, and without leading zeros."""
    folded = tuple(part.casefold() for part in parts)
    # A spreadsheet turns the name 007 into 7, and a data frame into 7.0.
    number = re.sub(r"^0*([0-9]+?)(\.0)?$", r"\1", folded[-1])
    return [parts, folded, folded, (*folded[:-1], number)]


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (Path.resolve would follow links)


def has_image_ending(name: str) -> bool:
    """Tell whether a name ends as an image file's does, such as in .png."""
    return bool(IMAGE_ENDING.fullmatch(name))


def without_ending(name: str) -> str:
    """Return a name without its image ending, if it has one."""
    return name.rpartition(".")[0] if has_image_ending(name) else name


def is_hidden(name: str) -> bool:
    """Tell whether a file manager would hide a file of this name."""
    return name.startswith(".") or _is_clutter(name)


def composed(name: str) -> str:
    """Return a name in Unicode form NFC, since macOS stores é as two characters, not one."""
    return unicodedata.normalize("NFC", name)


def natural_order(name: str) -> tuple[list[str | int], str]:
    """Return a key that sorts names with their numbers by value, so D2 comes before D10."""
    pieces = re.split(r"([0-9]+)", composed(name))
    return [int(piece) if n % 2 else piece for n, piece in enumerate(pieces)], composed(name)


def _is_wanted(path: Path) -> bool:
    # A broken link is wanted, so that it is reported when it is read.
    if path.name.startswith(".") or (not path.is_file() and path.exists()):
        return False
    return has_image_ending(path.name) or is_image(path)


def _is_clutter(name: str) -> bool:
    return bool(SYSTEM_CLUTTER.fullmatch(name))


def _walk(folder: Path, ancestors: tuple[Path, ...]) -> Iterator[Path]:
    """Yield files and hidden folders. Follow links, except those that lead in a circle."""
    ancestors = (*ancestors, folder.resolve())
    for path in sorted(folder.iterdir(), key=lambda path: natural_order(path.name)):
        if _is_clutter(path.name):
            continue
        if not path.is_dir() or path.name.startswith("."):
            yield path
        elif path.resolve() not in ancestors:
            yield from _walk(path, ancestors)
