"""Cut scans into folders of tiles, one folder for each class."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any
from zlib import crc32

from PIL import Image, PngImagePlugin

from texref.core.arrays import Bytes
from texref.core.checks import InputError, as_integer
from texref.data.files import SIGNATURES, PathLike, check_target, real_path, replacing
from texref.data.folders import UNFINISHED, composed, image_names
from texref.data.geometry import Corner, cut, spread, starts
from texref.data.images import (
    ImageError,
    Reading,
    as_reading,
    pixel_digest,
    raise_together,
    read_image,
)
from texref.data.label_tables import Columns
from texref.data.labels import (
    LabelledFile,
    Labelling,
    check_class_folders,
    sample_paths,
    with_stated_labels,
)
from texref.text import with_bar

MOST_TILES = 1_000_000
TILE_NAME = re.compile(r"(.*)_r([0-9]+)_c([0-9]+)\.png", re.DOTALL)
PARTS = ("", "train", "test")
# What some system does not take as the name of a folder, or what would hide it.
BAD_FOLDER_NAME = re.compile(
    r'[<>:"/\\|?*\x00-\x1f]|^\.|[. ]$|^(CON|PRN|AUX|NUL|COM[0-9]|LPT[0-9])(\.|$)', re.IGNORECASE
)


@dataclass(frozen=True)
class Cutting:
    """Tiles of ``size``, ``stride`` apart, at most ``limit`` from each part of a scan.

    With ``split``, that share of each scan's height is for training and the rest for testing.
    """

    size: int = 128
    stride: int | None = None
    split: float | None = None
    limit: int | None = None

    def __post_init__(self) -> None:
        for name in ("size", "stride", "limit"):
            if name == "size" or getattr(self, name) is not None:
                as_integer(getattr(self, name), name, 1, MOST_TILES)
        if self.split is not None and not 0 < self.split < 1:
            raise InputError(f"split must lie between 0 and 1, such as 0.5, not {self.split}")

    def corners(self, shape: tuple[int, ...]) -> dict[str, list[Corner]]:
        """Return the tiles of each part: "train" and "test", or the one part ""."""
        (height, width), stride = shape, self.stride or self.size
        spans = {"": (0, height)}
        if self.split is not None:
            line = round(height * self.split)
            spans = {"train": (0, line), "test": (line, height)}
        cols, parts = starts(0, width, self.size, stride), {}
        for part, (top, bottom) in spans.items():
            rows = starts(top, bottom, self.size, stride)
            count = len(rows) * len(cols)
            count = min(count, self.limit or count)
            _check_count(count)
            parts[part] = spread(rows, cols, count)
        return parts


@dataclass(frozen=True)
class _Scan:
    """A file to cut, with the digest of its pixels and the corners of each part's tiles."""

    path: Path
    label: str
    sample: list[str]
    digest: str
    parts: dict[str, list[Corner]]

    def targets(self, folder: Path) -> dict[Path, Corner]:
        """Return the file that each tile is written to, with its corner in the scan."""
        return {
            folder / part / self.label / f"{self.path.stem}_r{row}_c{col}.png": (row, col)
            for part, corners in self.parts.items()
            for row, col in corners
        }


def write_tiles(
    images: Iterable[PathLike],
    folder: PathLike,
    cutting: Cutting | None = None,
    *,
    pattern: str | None = None,
    labels: PathLike | None = None,
    columns: Columns | None = None,
    force: bool = False,
    progress: bool = False,
    reading: Reading = None,
) -> dict[Path, int]:
    """Write FOLDER/[train|test/]<class>/<scan>_r<row>_c<col>.png, and count each folder's tiles.

    A file's class is its name up to the first dot. In a folder of class folders, it is that
    folder's name. ``pattern``, ``labels`` and ``columns`` say otherwise, as in ``train``.
    Tiles that an earlier run cut from the same scan are replaced.
    """
    folder, cutting, reading = Path(folder), cutting or Cutting(), as_reading(reading)
    if not isinstance(cutting, Cutting):
        raise TypeError(f"cutting must be a Cutting, such as Cutting(size=64), not {cutting!r}")
    given = [images] if isinstance(images, str | os.PathLike) else images
    files = _labelled_scans(given, folder, Labelling(pattern, labels, columns))
    scans = _survey(files, cutting, reading)
    earlier = _earlier_tiles(scans, folder, force)
    counts = Counter(target.parent for scan in scans for target in scan.targets(folder))
    emptied = {path.parent for path in earlier}
    with _marked_unfinished(folder, {path.parent for path in {*counts, *emptied}}, scans):
        for path in earlier:
            path.unlink()
        for scan in with_bar(scans, len(scans), "scans", progress):
            _write(scan, read_image(scan.path, **reading), folder, cutting.size)
    for path in [*emptied, *(folder / part for part in PARTS if part)]:
        with suppress(OSError):  # Only an empty folder can be removed.
            path.rmdir()
    return dict(counts)


def scan_of(path: Path) -> str | None:
    """Return the digest of the scan that ``write_tiles`` cut a file from, if it did."""
    with path.open("rb") as file:
        mark = re.match(SIGNATURES["tile"] + b"([0-9a-f]{32})", file.read(128), re.DOTALL)
    return mark[1].decode() if mark else None


def sample_of_tile(path: Path) -> list[str]:
    """Return the sample path and the name of the scan that a file was cut from, if it was."""
    if not (digest := scan_of(path)):
        return []
    with Image.open(path) as tile:
        source = tile.info.get("Source")
    return list(json.loads(source)) if source else [f"scan {digest[:8]}"]


def _write(scan: _Scan, image: Bytes, folder: Path, size: int) -> None:
    """Write one scan's tiles, each marked with where it came from."""
    mark = PngImagePlugin.PngInfo()
    mark.add_text("Software", f"texref tile {scan.digest}")
    mark.add_text("Source", json.dumps([*scan.sample, scan.path.stem]))
    for target, corner in scan.targets(folder).items():
        with replacing(target) as file:
            (tile,) = cut(image, [corner], size)
            Image.fromarray(tile).save(file, "PNG", pnginfo=mark, compress_level=1)


@contextmanager
def _marked_unfinished(folder: Path, changing: set[Path], scans: list[_Scan]) -> Iterator[None]:
    """Keep a mark for each scan in each changing part, so that ``train`` refuses the part.

    A mark goes only when a run that cuts its scan finishes.
    """
    names = [f"{UNFINISHED}{crc32(os.fsencode(scan.path.stem)):x}-{scan.digest}" for scan in scans]
    for part in changing:
        part.mkdir(parents=True, exist_ok=True)
        if any((part / name).exists() for name in names):
            for draft in part.glob("*/.texref-*.part"):  # Left by a run that was killed.
                draft.unlink()
        for name in names:
            (part / name).touch()
    yield
    for part, name in product([folder / each for each in PARTS], names):
        if part.is_dir():
            (part / name).unlink(missing_ok=True)


def _survey(files: list[LabelledFile], cutting: Cutting, reading: dict[str, Any]) -> list[_Scan]:
    """Read every scan before anything is written."""
    scans: dict[tuple[str, str], _Scan] = {}
    errors, tiles, samples = [], 0, sample_paths(files)
    for path, label in ((file.path, file.label) for file in files):
        try:
            image = read_image(path, **reading)
        except ImageError as error:
            errors.append(error)
            continue
        scan = _Scan(path, label, samples[path], pixel_digest(image), cutting.corners(image.shape))
        tiles += sum(map(len, scan.parts.values()))
        _check_count(tiles)
        twin = scans.setdefault((label.casefold(), path.stem.casefold()), scan)
        if twin.digest != scan.digest:
            errors.append(
                ImageError(
                    f"{path}: {twin.path} has the same class and name. Rename one or, if their "
                    "folders are their classes, give the folder above those"
                )
            )
        if not all(scan.parts.values()):
            where = " on each side of the split" if cutting.split else ""
            errors.append(
                ImageError(
                    f"{path}: {image.shape[0]} rows and {image.shape[1]} columns hold no tile of "
                    f"{cutting.size}{where}. Choose a smaller --tile"
                )
            )
    raise_together(errors)
    return list(scans.values())


def _labelled_scans(
    images: Iterable[PathLike], out: Path, labelling: Labelling
) -> list[LabelledFile]:
    """Return the scans among some files and folders, with their classes."""
    names: dict[Path, str] = {}
    for given in map(Path, images):
        if given.is_dir():
            inside = _scans_in(given, out)
            if labelling.by_folders:
                check_class_folders(given, inside.values())
            names |= inside
        else:  # A file's name includes as many folders as the pattern speaks of.
            depth = len(re.findall(r"[/\\]", str(labelling.pattern or ""))) + 1
            names[given] = composed("/".join(given.absolute().parts[-depth:]))
    if not names:
        raise InputError("there are no images to cut")
    if labelling.by_folders:
        return [LabelledFile(path, name, _class_in(name)) for path, name in names.items()]
    files = with_stated_labels(names, labelling)
    for file in files:
        if BAD_FOLDER_NAME.search(file.label):
            raise InputError(
                f"{file.path}: its class, {file.label}, cannot name a folder. Rename it"
            )
    return files


def _class_in(name: str) -> str:
    """Return a scan's class: its first folder, or else its name up to the first dot."""
    return name.split("/")[0] if "/" in name else name.lstrip(".").split(".")[0]


def _scans_in(folder: Path, out: Path) -> dict[Path, str]:
    """Return a folder's images, without the tiles of an earlier run that wrote inside it."""
    written = real_path(out)
    scans = {
        path: name
        for path, name in image_names(folder, unfinished=True).items()
        if not (real_path(path).is_relative_to(written) and scan_of(path))
    }
    if not scans:
        raise InputError(f"{folder} holds only tiles, not scans. Name another output folder")
    return scans


def _earlier_tiles(scans: list[_Scan], folder: Path, force: bool) -> set[Path]:
    """Find older tiles of these scans. Left behind, they could put test pixels into training."""
    namesakes: dict[str, dict[str, str]] = {}
    for scan in scans:
        digests = namesakes.setdefault(composed(scan.path.stem), {})
        digests[scan.label] = scan.digest
        for target in scan.targets(folder):
            check_target(target, "tile", force)
    earlier = set()
    for path in (path for part in PARTS for path in (folder / part).glob("*/*.png")):
        match = TILE_NAME.fullmatch(composed(path.name))
        if not (match and match[1] in namesakes and (cut_from := scan_of(path))):
            continue
        digests = namesakes[match[1]]
        digest = digests.get(composed(path.parent.name))
        if digest and digest != cut_from and not force:
            raise InputError(
                f"{path} was cut from another scan of the same name. "
                "Choose another folder, or replace it with --force (force=True in Python)"
            )
        # In another class's folder, the same scan was cut under another label.
        if digest or cut_from in digests.values():
            earlier.add(path)
    return earlier


def _check_count(tiles: int) -> None:
    if tiles > MOST_TILES:
        raise InputError(
            f"that is over the limit of {MOST_TILES:,} tiles. Give a longer --stride or a --limit"
        )
