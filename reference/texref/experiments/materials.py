"""The protocol of ``reproduce materials``: random halves that keep each sample on one side."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from texref.core.arrays import Bytes
from texref.core.checks import InputError
from texref.data.folders import without_ending
from texref.data.images import image_shape, pixel_digest
from texref.data.labels import LabelledFile, sample_paths
from texref.data.tiles import TILE_NAME, sample_of_tile, scan_of
from texref.engine.runner import Engine
from texref.experiments.design import APART, Design, ImageGroup, ImageId, Trial, shuffled
from texref.experiments.synthetic import draw
from texref.experiments.views import DRAWN_TILE, add_file
from texref.pipeline.images import gather
from texref.pipeline.training import without_contradictions
from texref.text import some_of

POSES = 81
NO_SAMPLES = (
    "Nothing is kept together, since no class has two samples (subfolders, {sample} fields or a "
    "sample column), so pictures of one specimen can flatter the score"
)

Samples = dict[str, dict[str, list[LabelledFile]]]
"""The samples of each class, by name. A sample's files must not straddle a split."""

log = logging.getLogger(__name__)


def photographs(
    name: str,
    files: list[LabelledFile],
    reading: Mapping[str, Any],
    engine: Engine,
    seeds: Sequence[int],
) -> Design:
    """Train on a random half of each class's samples, and test on the rest (clause 7.7)."""
    files = _without_copies(files, reading, engine)
    samples, kept_together = _samples(files)
    _check_samples(samples)
    about = f"{len(files)} images of {len(samples)} classes, half of each class for training"
    design = Design(name, f"{about}. {kept_together}", names_errors=True)
    ids = {file: add_file(design, file, reading)[0] for file in files}
    classes = [[[ids[f] for f in sample] for sample in each.values()] for each in samples.values()]
    _halve(design, classes, seeds)
    return design


def poses(patterns: Sequence[str], seeds: Sequence[int]) -> Design:
    """Train on a random half of each synthetic pattern's 9 angles × 9 scales."""
    about = f"{len(patterns)} drawn patterns in {POSES} poses, half of each class for training"
    design, classes = Design("synthetic", about, [DRAWN_TILE]), []
    for pattern in patterns:
        group = ImageGroup(pattern, partial(_poses, pattern), DRAWN_TILE * DRAWN_TILE)
        classes.append([[image] for image in design.add(group, POSES)])
    _halve(design, classes, seeds)
    return design


def _poses(pattern: str) -> list[Bytes]:
    return [draw(pattern, DRAWN_TILE, 10 * (n // 9), 2 ** (n % 9 / 4), n) for n in range(POSES)]


def _halve(design: Design, classes: list[list[list[ImageId]]], seeds: Sequence[int]) -> None:
    """Add a trial for each seed. ``classes`` holds the images of each sample of each class."""
    for repeat, seed in enumerate(seeds):
        trial = Trial(APART, repeat, [], {"all": []})
        for n, samples in enumerate(classes):
            for place, sample in enumerate(shuffled(samples, f"{seed} {n}")):
                side = trial.train if place < len(samples) // 2 else trial.tests["all"]
                side.extend(sample)
        design.trials.append(trial)


def _without_copies(
    files: list[LabelledFile], reading: Mapping[str, Any], engine: Engine
) -> list[LabelledFile]:
    """Keep the first of the files that hold the same pixels, unless their labels differ."""
    inputs = gather([file.path for file in files], reading, engine)
    names, digests = [each.name for each in inputs], [pixel_digest(i.pixels()) for i in inputs]
    first: dict[str, int] = {}
    copies = []
    for n in without_contradictions(names, digests, [file.label for file in files]):
        if (original := first.setdefault(digests[n], n)) != n:
            copies.append(f"{names[n]} (= {files[original].name})")
    if copies:
        log.warning(f"left out, as copies: {some_of(copies)}")
    return [files[n] for n in first.values()]


def _samples(files: list[LabelledFile]) -> tuple[Samples, str]:
    """Group each class's files by sample, and say in a sentence what is kept together.

    A file's sample path leads from its sample's name or folders to the scan of a tile.
    The samples lie at the first step of those paths at which some class has two.
    """
    paths = {path: steps + sample_of_tile(path) for path, steps in sample_paths(files).items()}
    for depth in range(1, max(map(len, paths.values())) + 1):
        named = _grouped(files, ["/".join(paths[file.path][:depth]) for file in files])
        if several := [label for label in named if len(named[label]) > 1]:
            break
    else:  # x.jpg and x.png may be one picture.
        return _grouped(files, [without_ending(file.name) for file in files]), NO_SAMPLES
    listed = [name or "images with no sample" for name in named[several[0]]]
    example = f"{several[0]} has {some_of(listed, 3)}"
    if lone := [label for label in named if label not in several]:
        raise InputError(
            f"these classes have only one sample, which cannot both train and test: "
            f"{some_of(lone)}. In contrast, {example}. Add samples, or leave those classes out. "
            'If each image is a sample of its own, say so: --pattern "{class}/**/{sample}"'
        )
    return named, f"Each of {sum(map(len, named.values()))} samples is kept together: {example}"


def _grouped(files: list[LabelledFile], sample_names: list[str]) -> Samples:
    samples: Samples = {}
    for file, name in zip(files, sample_names, strict=True):
        samples.setdefault(file.label, {}).setdefault(name, []).append(file)
    return samples


def _check_samples(samples: Samples) -> None:
    """Refuse samples that cannot be halved, or whose halves could share pixels."""
    if len(samples) < 2:
        raise InputError(f"there is only the class {some_of(samples)}. A comparison needs two")
    if lone := [label for label, each in samples.items() if len(each) < 2]:
        raise InputError(
            f"each class needs an image to train on and another to test, but these have only one: "
            f"{some_of(lone)}. Add images, or leave those classes out"
        )
    scans: dict[str | None, list[tuple[int, LabelledFile]]] = defaultdict(list)
    for number, sample in enumerate((s for each in samples.values() for s in each.values()), 1):
        for file in sample:
            scans[scan_of(file.path)].append((number, file))
    for scan, tiles in scans.items():
        if scan:
            _check_no_overlap(tiles)


def _check_no_overlap(tiles: list[tuple[int, LabelledFile]]) -> None:
    """Paint each tile of one scan with its sample's number, and refuse to paint over another."""
    squares = []
    for _, file in tiles:
        place = TILE_NAME.fullmatch(file.path.name)
        row, col = (int(place[2]), int(place[3])) if place else (0, 0)
        side = max(image_shape(file.path))
        squares.append((slice(row, row + side), slice(col, col + side)))
    shape = [max(span.stop for span in spans) for spans in zip(*squares, strict=True)]
    scan = np.zeros(shape, np.int32)
    for (number, file), square in zip(tiles, squares, strict=True):
        if not np.isin(scan[square], (0, number)).all():
            raise InputError(
                f"{file.path} overlaps another tile of its scan, or was renamed, so a split could "
                "share pixels. Cut the scans again without --stride. Or cut them with --split, "
                "and use train and evaluate"
            )
        scan[square] = number
