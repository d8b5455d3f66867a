"""The feature database: one NumPy archive that records how it was made (chapter 8)."""

import json
import math
import re
import zipfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from texref.core.arrays import Bytes, Floats, Integers
from texref.core.checks import InputError, as_reals
from texref.data.files import PathLike, check_target, replacing
from texref.data.images import ImageError, Reading, as_reading, pixel_digest, read_image
from texref.methods import METHODS, Recipe

VERSION = 2
MOST_BYTES = 8 * 2**30
MOST_HEADER_BYTES = 2**20


class DatabaseError(InputError):
    """A file is not a database that this version can open."""


@dataclass(frozen=True, eq=False)
class Database:
    """The features of some training images.

    ``labels``, ``sources`` and ``digests`` hold one entry for each image. An image may
    give several rows of ``features``, and ``owners`` holds the image of each row.
    ``reading`` holds the options that the files were read with, and ``folder`` is where
    the database was opened.
    """

    recipe: Recipe
    features: Floats
    owners: Integers
    labels: list[str]
    sources: list[str]
    digests: list[str]
    reading: dict[str, Any] = field(default_factory=dict)
    folder: Path = Path()

    def __repr__(self) -> str:
        return f"<Database: {self.recipe}; {len(self.labels)} images, {len(self.classes)} classes>"

    @property
    def classes(self) -> list[str]:
        """The class names, in training order."""
        return list(dict.fromkeys(self.labels))

    def query_reading(self, reading: Reading) -> dict[str, Any]:
        """Return the training images' reading options, except for those that are given anew."""
        return self.reading | as_reading(reading)

    def training_image(self, number: int, reading: Reading = None) -> Bytes | None:
        """Find an image again by the end of its path, from here or from the database's folder.

        The database may have been made on another system. Only the very same pixels count.
        """
        parts = re.split(r"[/\\]", self.sources[number])
        tails = ["/".join(parts[first:]) for first in range(len(parts))]
        for path in (base / tail for tail in tails for base in (Path(), self.folder)):
            with suppress(ImageError, OSError):
                if path.is_file():
                    pixels = read_image(path, **self.query_reading(reading))
                    if pixel_digest(pixels) == self.digests[number]:
                        return pixels
        return None

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write under exactly this name. Only ``force`` replaces another kind of file."""
        check_target(path, "database", force)
        header = {"version": VERSION, **vars(self.recipe), "reading": self.reading}
        arrays: dict[str, Any] = {
            "texref": np.array(json.dumps(header, default=lambda number: number.item())),
            "features": self.features,
            "owners": self.owners,
            "labels": np.array(self.labels),
            "sources": np.array(self.sources),
            "digests": np.array(self.digests),
        }
        check_database_size(sum(array.nbytes + 1024 for array in arrays.values()))
        # NumPy 1.26's own savez leaves its archive open if the disk is full.
        with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    npy.write_array(member, array)


def check_database_size(size: float) -> None:
    """Refuse a database of so many bytes, if that is past the limit."""
    if size > MOST_BYTES:
        raise DatabaseError(
            f"{size / 2**30:,.1f} GiB of features is over the limit of {MOST_BYTES >> 30} GiB. "
            "Use fewer or smaller images, or a method with shorter vectors"
        )


def load_database(path: PathLike) -> Database:
    """Open a database that ``Database.save`` or ``texref train`` wrote."""
    path = Path(path)
    with path.open("rb") as file:
        is_zip = file.read(2) == b"PK"
        try:
            if not is_zip:
                raise DatabaseError("it is not a texref database. Make one with 'texref train'")
            with zipfile.ZipFile(file) as archive:
                return _read(archive, path.parent)
        except DatabaseError as error:
            raise DatabaseError(f"{path}: {error}") from None
        except MemoryError:
            raise
        except Exception as error:  # Zip, zlib, JSON and NumPy each have errors of their own.
            raise DatabaseError(
                f"{path}: the database is truncated or damaged ({error}). Restore it or train again"
            ) from error


def _read(archive: zipfile.ZipFile, folder: Path) -> Database:
    """Check an archive's header and arrays, and bring an older format up to date."""
    if "texref.npy" not in archive.namelist():
        raise DatabaseError("it is an archive, but not a texref database")
    check_database_size(sum(member.file_size for member in archive.infolist()))
    if archive.getinfo("texref.npy").file_size > MOST_HEADER_BYTES:
        raise InputError("its header is too long")
    header = json.loads(_member(archive, "texref", "U", 0).item())
    version = header.pop("version")
    if version > VERSION:
        raise DatabaseError(f"it has format {version}, newer than {VERSION}. Upgrade texref")
    if header["method"] not in METHODS:
        raise DatabaseError(f"its method {header['method']!r} is unknown here. Upgrade texref")
    if version == 1:
        header["parameters"] |= METHODS[header["method"]].in_format_1
    reading = as_reading(header.pop("reading", {}))
    recipe = Recipe(**header)
    features = as_reals(_member(archive, "features", "f", 2), "features", 2)
    owners = _member(archive, "owners", "i", 1)
    labels, sources, digests = (
        _member(archive, name, "U", 1).tolist() for name in ("labels", "sources", "digests")
    )
    agree = len(owners) == len(features) and len(labels) == len(sources) == len(digests)
    if not agree or owners.min() < 0 or owners.max() >= len(labels):
        raise InputError("its arrays do not agree")
    return Database(recipe, features, owners, labels, sources, digests, reading, folder)


def _member(archive: zipfile.ZipFile, name: str, kind: str, dimensions: int) -> Any:
    """Read one array, after checking that it claims no more room than its member holds."""
    member = archive.getinfo(f"{name}.npy")
    with archive.open(member) as file:
        npy.read_magic(file)
        shape, _, dtype = npy.read_array_header_1_0(file)
        claimed = math.prod(shape) * max(dtype.itemsize, 1)
        if dtype.kind != kind or len(shape) != dimensions or claimed > member.file_size:
            raise InputError(f"'{name}' has the wrong type or shape")
        file.seek(0)
        return npy.read_array(file, allow_pickle=False)
