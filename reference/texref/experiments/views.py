"""The papers' protocols: other views of each texture for paper 1, other tiles for paper 2."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from texref.core.arrays import Bytes
from texref.core.checks import InputError
from texref.data.geometry import centre_crop, centred_tiles, cut, grid, rescale, turn, zoom
from texref.data.images import image_shape, read_image
from texref.data.labels import LabelledFile
from texref.experiments.datasets import outex_problems
from texref.experiments.design import APART, PAPER, Design, ImageGroup, ImageId, Trial, shuffled
from texref.experiments.synthetic import draw

Scan = Callable[[], Bytes]
SCAN = 640
TURNED_TILE, SCALED_TILE, DRAWN_TILE = 112, 160, 64
ROOM = 164  # Holds a turned tile at any angle.
ROOMS = [(row, col) for row in (0, 156, 320, 476) for col in (0, 158, 316, 474)]
TILES = 16
PAPER_2_TILE, PAPER_2_STRIDE = 128, 32
CORNERS = grid((SCAN, SCAN), PAPER_2_TILE, PAPER_2_STRIDE)


class Views(NamedTuple):
    """The angles and scales of an experiment. One that does not vary is left empty."""

    angles: Sequence[float] = ()
    scales: Sequence[float] = ()
    interpolation: str = "bicubic"
    unit: str = "×"  # What stands before a scale's number.

    @property
    def home(self) -> str:
        """The condition that is trained on."""
        return self.title(0, 2.0)

    def title(self, angle: float | None, scale: float | None) -> str:
        """Name a condition."""
        turned, scaled = f"{angle or 0:g}°", f"{self.unit}{scale or 1:g}"
        if self.angles and self.scales:
            return f"{turned} {scaled}"
        return turned if self.angles else scaled

    def scaled(self, tiles: list[Bytes]) -> list[Bytes]:
        """Return the tiles at each scale: whole, or cropped to size if angles vary too."""
        change = zoom if self.angles else rescale
        return [
            change(t, scale, self.interpolation) for scale in self.scales for t in tiles
        ] or tiles

    def pixels(self, side: int) -> int:
        """Estimate the size of an image made from a tile."""
        return side * side * (1 if self.angles else 4)


AS_IT_IS = Views()


class _ByCondition(defaultdict[str, list[ImageId]]):
    """A list of image ids for each condition, such as "30°"."""

    def __init__(self) -> None:
        super().__init__(list)

    def add(self, views: Views, angle: float | None, images: list[ImageId]) -> None:
        """Share out the images of a group that holds the same tiles at each scale."""
        scales = views.scales or [1.0]
        each = len(images) // len(scales)
        for n, scale in enumerate(scales):
            self[views.title(angle, scale)] += images[n * each : (n + 1) * each]


def digital(name: str, scans: dict[str, Scan], views: Views) -> Design:
    """Test on scans of 640 pixels that are turned and scaled by interpolation."""
    side = TURNED_TILE if views.angles else SCALED_TILE
    about = f"{len(scans)} scans, {TILES} tiles of {side}, {views.interpolation} interpolation"
    design = Design(name, about, [side], views.home)
    together, apart = _ByCondition(), _ByCondition()
    for label, scan in scans.items():
        for angle in views.angles or [0]:
            group = ImageGroup(label, partial(_whole_scan, scan, angle, views), views.pixels(side))
            count = TILES * max(len(views.scales), 1)
            together.add(views, angle, design.add(group, count))
            if views.angles:
                group = group._replace(make=partial(_tile_by_tile, scan, angle, views))
                apart.add(views, angle, design.add(group, count))
    design.train_at_home(together)
    design.train_on_halves(apart or together)
    return design


def drawn(patterns: Sequence[str], views: Views) -> Design:
    """Draw the synthetic patterns directly in each view."""
    about = f"{len(patterns)} drawn patterns, {TILES} tiles of {DRAWN_TILE}"
    design, images = Design("synthetic", about, [DRAWN_TILE], views.home), _ByCondition()
    for pattern in patterns:
        for angle in views.angles or [0]:
            group = ImageGroup(
                pattern, partial(_draw, pattern, angle, views), views.pixels(DRAWN_TILE)
            )
            images.add(views, angle, design.add(group, TILES * max(len(views.scales), 1)))
    design.train_at_home(images)
    design.train_on_halves(images)
    return design


def photographed(
    name: str, files: list[LabelledFile], reading: Mapping[str, Any], views: Views, tile: int | None
) -> Design:
    """Test on the angles and scales in the files' names. If they name no scale, interpolate."""
    angles = sorted({each.angle or 0 for each in files}, key=lambda angle: (abs(angle), angle))
    scales = sorted({each.scale for each in files if each.scale is not None})
    home_scale = 1.0 if not scales else scales[len(scales) // 2]
    if views.angles and len(angles) < 2:
        raise InputError(f"{name} has only one angle. Mark the angle in --pattern with {{angle}}")
    files = [
        each
        for each in sorted(files, key=lambda each: (each.angle or 0, each.scale or 0))
        if (views.angles or (each.angle or 0) == angles[0])
        and (views.scales or each.scale in (None, home_scale))
    ]
    interpolated = bool(views.scales and not scales)
    home = views.title(angles[0], 2.0 if interpolated else home_scale)
    about = f"{len(files)} images of {len({each.label for each in files})} classes"
    if tile:
        about += f", tiles of {tile}"
    if interpolated:
        about += f", {views.interpolation} scaling"
    design, images = Design(name, about, home=home), _ByCondition()
    for each in files:
        found = add_file(design, each, reading, tile, views if interpolated else AS_IT_IS)
        if interpolated:
            images.add(views, each.angle, found)
        else:
            images[views.title(each.angle, each.scale)] += found
    if home not in images:
        raise InputError(f"{name} has no image at {home} to train on")
    design.train_at_home(images)
    if interpolated:
        design.train_on_halves(images)
    else:  # Every view is a photograph of its own.
        others = {condition: found for condition, found in images.items() if condition != home}
        design.trials.append(Trial(APART, 0, images[home], others))
    return design


def outex(suite: Path) -> Design:
    """Follow a suite's own index files. Each of its problems is a condition."""
    problems = outex_problems(suite)
    design = Design(suite.resolve().name, "the suite's own lists, by problem")
    everything = dict.fromkeys(
        each for lists in problems.values() for part in lists for each in part
    )
    images = {each: add_file(design, each, {})[0] for each in everything}
    for problem, (train, test) in problems.items():
        tests = {problem: [images[each] for each in test]}
        design.trials.append(Trial(APART, 0, [images[each] for each in train], tests))
    return design


def overlapping(name: str, scans: dict[str, Scan], each: int, seeds: Sequence[int]) -> Design:
    """Draw ``each`` training and test tiles from every scan: anywhere, or from its two halves."""
    side = PAPER_2_TILE
    about = f"{len(scans)} scans, {each} + {each} tiles of {side} at stride {PAPER_2_STRIDE}"
    design = Design(name, about, [side])
    for label, scan in scans.items():
        design.add(ImageGroup(label, partial(_overlapping_tiles, scan), side * side), len(CORNERS))
    # The paper's 256 tiles are this grid without its last row and column.
    anywhere = [n for n, corner in enumerate(CORNERS) if max(corner) < SCAN - side]
    top = [n for n, (row, _) in enumerate(CORNERS) if row + side <= SCAN // 2]
    bottom = [n for n, (row, _) in enumerate(CORNERS) if row >= SCAN // 2]
    for repeat, seed in enumerate(seeds):
        mixed, apart = Trial(PAPER, repeat, [], {"all": []}), Trial(APART, repeat, [], {"all": []})
        for group, label in enumerate(scans):
            pool, above, below = (
                [(group, n) for n in shuffled(tiles, f"{seed} {label} {part}")]
                for part, tiles in enumerate((anywhere, top, bottom))
            )
            mixed.train.extend(pool[:each])
            mixed.tests["all"] += pool[each : 2 * each]
            apart.train.extend(above[:each])
            apart.tests["all"] += below[:each]
        design.trials += [mixed, apart]
    return design


def add_file(
    design: Design,
    file: LabelledFile,
    reading: Mapping[str, Any],
    tile: int | None = None,
    views: Views = AS_IT_IS,
) -> list[ImageId]:
    """Add a file as a group of images: whole or in tiles, and at each scale of ``views``."""
    rows, cols = image_shape(file.path, reading.get("page"))
    count = max(rows // tile, 1) * max(cols // tile, 1) if tile else 1
    design.sides.append(tile or min(rows, cols))
    make = partial(_file, file.path, reading, tile, views)
    group = ImageGroup(file.label, make, rows * cols // count, file.name)
    return design.add(group, count * max(len(views.scales), 1))


def _overlapping_tiles(scan: Scan) -> list[Bytes]:
    return cut(scan(), CORNERS, PAPER_2_TILE)


def _file(path: Path, reading: Mapping[str, Any], tile: int | None, views: Views) -> list[Bytes]:
    image = read_image(path, **reading)
    return views.scaled(centred_tiles(image, tile) if tile else [image])


def _whole_scan(scan: Scan, angle: float, views: Views) -> list[Bytes]:
    if not views.angles:
        return views.scaled(cut(scan(), grid((SCAN, SCAN), SCALED_TILE, SCALED_TILE), SCALED_TILE))
    return views.scaled(centred_tiles(turn(scan(), angle, views.interpolation), TURNED_TILE))


def _tile_by_tile(scan: Scan, angle: float, views: Views) -> list[Bytes]:
    """Turn each tile about its own centre, so that it stays in its half of the scan."""
    turned = [turn(room, angle, views.interpolation) for room in cut(scan(), ROOMS, ROOM)]
    return views.scaled([centre_crop(each, TURNED_TILE, TURNED_TILE) for each in turned])


def _draw(pattern: str, angle: float, views: Views) -> list[Bytes]:
    return [
        draw(
            pattern, DRAWN_TILE if views.angles else round(DRAWN_TILE * scale), angle, scale, place
        )
        for scale in views.scales or [1.0]
        for place in range(TILES)
    ]
