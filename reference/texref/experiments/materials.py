"""The protocol of ``reproduce materials``: random halves that keep each sample on one side."""

import logging
import posixpath
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from texref.core.arrays import Bytes
from texref.data.images import image_shape, pixel_digest
from texref.data.labels import LabelledFile
from texref.data.tiles import TILE_NAME, scan_of
from texref.engine.runner import Engine
from texref.experiments.design import APART, Design, ImageGroup, ImageId, Trial, shuffled
from texref.experiments.synthetic import draw
from texref.experiments.views import DRAWN_TILE, add_file
from texref.pipeline.images import gather
from texref.pipeline.training import without_contradictions
from texref.text import counted, some_of

POSES = 81

Samples = dict[str, list[list[LabelledFile]]]
"""The samples of each class. A sample is a list of files that must not straddle a split."""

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
    classes = [
        [[image for file in sample for image in add_file(design, file, reading)] for sample in each]
        for each in samples.values()
    ]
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
    """Group each class's files by sample, and say in a sentence what is kept together."""
    classes: dict[str, list[LabelledFile]] = defaultdict(list)
    for file in files:
        classes[file.label].append(file)
    named: dict[str, dict[str, list[LabelledFile]]] = {}
    for label, members in classes.items():
        shared = PurePosixPath(posixpath.commonpath([posixpath.dirname(f.name) for f in members]))
        for file in members:
            named.setdefault(label, {}).setdefault(_sample_name(file, shared), []).append(file)
    lone = [label for label, samples in named.items() if len(samples) == 1]
    if len(lone) == len(named):
        singles = {label: [[file] for file in members] for label, members in classes.items()}
        return singles, "Nothing is kept together, since no class has two samples"
    label = next(label for label in named if label not in lone)
    example = f"{label} has {some_of(named[label], 3)}"
    if lone:
        raise ValueError(
            f"these classes have only one sample, which cannot both train and test: "
            f"{some_of(lone)}. In contrast, {example}. Add samples, or leave those classes out. "
            'If each image is a sample of its own, say so: --pattern "{class}/**/{sample}"'
        )
    count = counted(sum(map(len, named.values())), "sample")
    samples = {label: list(each.values()) for label, each in named.items()}
    return samples, f"Each of {count} is kept together: {example}"


def _sample_name(file: LabelledFile, shared: PurePosixPath) -> str:
    """Name a file's sample: as stated, or by the first folder below its class, or by its scan.

    Where no folder has the class's name, the ``shared`` one of all its images stands for that.
    """
    if file.sample:
        return f"sample {file.sample.casefold()}"
    folders = file.name.split("/")[:-1]
    depth = folders.index(file.label) + 1 if file.label in folders else len(shared.parts)
    if folders[depth:]:
        return f"the folder {'/'.join(folders[: depth + 1])}"
    scan = scan_of(file.path)
    return f"the tiles of scan {scan[:8]}" if scan else "its loose images"


def _check_samples(samples: Samples) -> None:
    """Refuse samples that cannot be halved, or whose halves could share pixels."""
    if len(samples) < 2:
        raise ValueError(f"there is only the class {some_of(samples)}. A comparison needs two")
    if lone := [label for label, each in samples.items() if len(each) < 2]:
        raise ValueError(
            f"each class needs an image to train on and another to test, but these have only one: "
            f"{some_of(lone)}. Add images, or leave those classes out"
        )
    scans: dict[str | None, list[tuple[int, LabelledFile]]] = defaultdict(list)
    for number, sample in enumerate((s for each in samples.values() for s in each), 1):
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
            raise ValueError(
                f"{file.path} overlaps another tile of its scan, or was renamed, so a split could "
                "share pixels. Cut the scans again without --stride. Or cut them with --split, "
                "and use train and evaluate"
            )
        scan[square] = number
