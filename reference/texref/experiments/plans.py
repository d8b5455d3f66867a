"""The experiments: which data, which protocol and which methods each one runs."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from texref.core.arrays import Bytes
from texref.core.checks import InputError, check_size
from texref.data.files import real_path
from texref.data.geometry import INTERPOLATIONS, centre_crop
from texref.data.images import read_image
from texref.data.labels import LabelledFile, Labelling, labelled_files
from texref.engine.runner import AUTO, Engine
from texref.experiments import datasets, materials, views
from texref.experiments.datasets import OUR_40_SCANS, PAPER_1_SCANS
from texref.experiments.design import Design, Part
from texref.experiments.synthetic import PATTERNS, draw
from texref.experiments.views import SCAN, Scan, Views
from texref.methods import METHODS, Recipe
from texref.text import some_of

SETS = (*datasets.LAYOUTS, "synthetic")
PAPER_1_METHODS = ("gf", "histogram", "lbp", "logpolar", "letrist")
PAPER_2_RIVALS = ("pswt", "gabor", "gabor-glcm", "wavelet-glcm", "tswt", "f16b", "regression")
WIDE_LBP = "lbp, 24 points", Recipe("lbp", {"points": 24, "radius": 3, "mapping": "riu2"})
QUICK_CLASSES = 5

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunOptions:
    """The choices of one run. With no ``data``, the synthetic set is used."""

    data: Path | None = None
    sets: Sequence[str] = ()
    methods: Sequence[str] = ()
    labelling: Labelling = field(default_factory=Labelling)
    tile: int | None = None
    interpolation: str = "bicubic"
    seed: int = 0
    repeats: int = 5
    quick: bool = False
    engine: Engine = AUTO
    reading: Mapping[str, Any] = field(default_factory=dict)

    def seeds(self, most: int | None = None) -> list[int]:
        """Return the seed of each random split, for at ``most`` so many."""
        repeats = min(self.repeats, 2 if self.quick else self.repeats, most or self.repeats)
        return list(range(self.seed, self.seed + repeats))

    def views(self, angles: bool, scales: bool) -> Views:
        """Return the paper's angles, its scales or both."""
        step = 5 if self.quick else 1
        return Views(
            list(range(0, 91, 45 if self.quick else 10)) if angles else [],
            [fifths / 5 for fifths in range(5, 16, step)] if scales else [],
            self.interpolation,
        )

    def few(self, classes: Sequence[Any]) -> list[Any]:
        """Keep a few evenly spread classes in a quick run."""
        step = max(len(classes) // QUICK_CLASSES, 1)
        return list(classes[::step][:QUICK_CLASSES] if self.quick else classes)


class DataSet(NamedTuple):
    """A data set, and its folder if it has one. The user's own images are named "own"."""

    name: str
    folder: Path | None = None
    alone: bool = True  # Whether no other copy of the set was found.


class Experiment(NamedTuple):
    """An experiment, the data sets that it can use, and the function that lists its parts."""

    summary: str
    sets: tuple[str, ...]
    parts: Callable[[DataSet, RunOptions], Iterator[Part]]


def data_sets(experiment: Experiment, settings: RunOptions) -> list[DataSet]:
    """Find the data sets that an experiment will use."""
    if not settings.labelling.by_folders:
        return [DataSet("own", settings.data)]
    default = experiment.sets if settings.data else ("synthetic",)
    wanted = [name for name in settings.sets or default if name in (*experiment.sets, "synthetic")]
    public = [name for name in wanted if name != "synthetic"]
    found = {name: datasets.locate(settings.data, name) if settings.data else [] for name in public}
    absent = [name for name in public if not found[name]]
    unknown = settings.data if absent and not settings.sets else None
    if experiment.parts is _materials and unknown and not datasets.holds_public_sets(unknown):
        return [DataSet("own", unknown)]
    if absent and (settings.sets or absent == public):
        raise datasets.MissingDataError(datasets.missing(settings.data, absent))
    itself = [DataSet(name, settings.data) for name in public if settings.data in found[name]]
    if itself and not settings.sets:
        return itself
    for name in absent:
        log.warning(" ".join(datasets.missing(settings.data, [name]).split()))
    result = [DataSet(name, each, len(found[name]) == 1) for name in public for each in found[name]]
    return [*result, DataSet("synthetic")] if "synthetic" in wanted else result


def _invariance(angles: bool, scales: bool, data: DataSet, settings: RunOptions) -> Iterator[Part]:
    """Yield the parts of a test of paper 1, in which ``angles``, ``scales`` or both vary."""
    chosen = settings.views(angles, scales)
    if data.name == "synthetic":
        design = views.drawn(settings.few(PATTERNS), chosen)
    elif data.name == "brodatz":
        design = views.digital("brodatz", _scans(data, settings, PAPER_1_SCANS), chosen)
    elif data.name == "outex" and data.folder:
        design = views.outex(data.folder)
    else:
        tile = 128 if data.name == "rotate" else settings.tile
        if data.name == "kth-tips":  # Its "scale" numbers the distances, from near to far.
            chosen = chosen._replace(unit="distance ")
        design = views.photographed(*_files(data, settings), settings.reading, chosen, tile)
    usual = (*PAPER_1_METHODS, "pbe") if data.name == "rotate" else PAPER_1_METHODS
    for method in settings.methods or usual:
        vote = not scales and not METHODS[method].rule
        yield Part(design, method, Recipe(method), (1, 3, 5) if vote else (1,))
    if not settings.methods:
        yield Part(design, *WIDE_LBP, (1,) if scales else (1, 3, 5))
    for method in (settings.methods or ("gf", "letrist")) if scales else ():
        yield Part(design, f"{method}, rescaled training", Recipe(method, rescaled=True))


def _interpolation(data: DataSet, settings: RunOptions) -> Iterator[Part]:
    """Yield the parts that turn, and that scale, the scans by each way of interpolating."""
    scans = _scans(data, settings, PAPER_1_SCANS)
    for change, kind in product(("turned", "scaled"), INTERPOLATIONS):
        chosen = settings.views(change == "turned", change == "scaled")
        name = f"{data.name}, {change}, {kind}"
        design = views.digital(name, scans, chosen._replace(interpolation=kind))
        for method in settings.methods or ("gf", "histogram", "lbp"):
            yield Part(design, method, Recipe(method))


def _materials(data: DataSet, settings: RunOptions) -> Iterator[Part]:
    """Yield a part for each method, all on the same random halves."""
    if data.name == "synthetic":
        design = materials.poses(settings.few(PATTERNS), settings.seeds())
    else:
        name, files = _files(data, settings)
        design = materials.photographs(
            name, files, settings.reading, settings.engine, settings.seeds()
        )
    if settings.tile:
        design.about += f". Tiles of {settings.tile} vote"
    for method in settings.methods or ("gf", "pbe", "histogram", "pswt", "lbp", "letrist"):
        yield Part(design, method, Recipe(method, tile=settings.tile))


def _grid(data: DataSet, settings: RunOptions) -> Iterator[Part]:
    """Yield the parts that try each of paper 2's levels, shares and patches."""
    yield Part(next(_paper_2(data, settings, [])), "pbe", Recipe("pbe"))
    design = next(_paper_2(data, settings, [], most_seeds=1))
    percents = (10, 30) if settings.quick else range(10, 61, 10)
    for level, percent, patch in product((1, 2, 3), percents, (3, 5, 7)):
        parameters = {"level": level, "percent": percent, "patch": patch}
        yield Part(design, f"level {level}, {percent}%, patch {patch}", Recipe("pbe", parameters))


def _variants(data: DataSet, settings: RunOptions) -> Iterator[Part]:
    """Yield the parts that change one of our choices for paper 2 at a time."""
    changes: list[tuple[str, Any]] = [("pooling", "ranked"), ("pooling", "mean")]
    changes += [("energy", "squared"), ("energy", "rms"), ("percent", 100)]
    changes += [("wavelet", name) for name in ("db2", "db4", "db8")]
    for design in _paper_2(data, settings, ["other"]):
        yield Part(design, "the defaults", Recipe("pbe"))
        for name, value in changes:
            title = "no selection" if name == "percent" else f"{name} {value}"
            yield Part(design, title, Recipe("pbe", {name: value}))


def _comparison(data: DataSet, settings: RunOptions) -> Iterator[Part]:
    """Yield a part for pbe and for each of its rivals."""
    for design in _paper_2(data, settings, ["D1 to D40"]):
        for method in settings.methods or ("pbe", *PAPER_2_RIVALS, "gf", "letrist"):
            yield Part(design, method, Recipe(method))
            # So that no rival loses by our reading of its rule, or by its largest feature alone.
            if METHODS[method].rule:
                yield Part(design, f"{method}, 1-NN", Recipe(method), scaled=False)
            if METHODS[method].rule or method == "pswt":
                yield Part(design, f"{method}, scaled 1-NN", Recipe(method), scaled=True)


def _paper_2(
    data: DataSet, settings: RunOptions, more: list[str], most_seeds: int | None = None
) -> Iterator[Design]:
    """Yield the design on our 40 textures, then on more groups of Brodatz scans."""
    each, seeds = 10 if settings.quick else 40, settings.seeds(most_seeds)
    if data.name != "brodatz":
        yield views.overlapping(data.name, _scans(data, settings, ()), each, seeds)
        return
    others = [number for number in range(1, 113) if number not in OUR_40_SCANS]
    groups = {"our 40": OUR_40_SCANS, "other": others, "D1 to D40": range(1, 41)}
    for group in ["our 40", *more]:
        scans = _scans(data, settings, groups[group])
        yield views.overlapping(f"brodatz, {group}", scans, each, seeds)


def _scans(data: DataSet, settings: RunOptions, numbers: Sequence[int]) -> dict[str, Scan]:
    """Return one scan of each class. ``numbers`` chooses among the Brodatz album."""
    if data.folder is None:
        return {name: partial(draw, name, SCAN) for name in settings.few(PATTERNS)}
    if data.name == "own":
        _, files = _files(data, settings)
        if len({file.label for file in files}) < len(files):
            raise InputError("this experiment takes one scan of each class: narrow the --pattern")
        return {file.label: partial(_read_scan, file.path, settings.reading) for file in files}
    album = datasets.brodatz_scans(data.folder)
    numbers = settings.few([n for n in numbers if n != 14 or n in album])  # Most copies lack D14.
    if absent := [f"D{number}" for number in numbers if number not in album]:
        home = datasets.LAYOUTS["brodatz"].home
        raise InputError(f"{data.folder} lacks {some_of(absent)}. Get the album from {home}")
    return {f"D{n}": partial(_read_scan, album[n], settings.reading) for n in numbers}


def _read_scan(path: Path, reading: Mapping[str, Any]) -> Bytes:
    image = read_image(path, **reading)
    check_size(image, SCAN, f" for this protocol: {path}")
    return centre_crop(image, SCAN, SCAN)


def _files(data: DataSet, settings: RunOptions) -> tuple[str, list[LabelledFile]]:
    """Return the name to show for a data set, and its files."""
    assert data.folder is not None
    own = data.name == "own"
    labelling = settings.labelling if own else Labelling(datasets.PATTERNS[data.name])
    files = labelled_files(data.folder, labelling)
    kept = set(settings.few(list(dict.fromkeys(file.label for file in files))))
    name = data.name if data.alone and not own else real_path(data.folder).name
    return name, [file for file in files if file.label in kept]


EXPERIMENTS = {
    "rotation": Experiment(
        "paper 1, tables 1 and 2: train upright, test at other angles",
        ("brodatz", "rotate", "outex", "synthetic"),
        partial(_invariance, True, False),
    ),
    "scale": Experiment(
        "paper 1, tables 3 and 4: train at one scale, test at the others",
        ("brodatz", "kth-tips", "synthetic"),
        partial(_invariance, False, True),
    ),
    "rotation-scale": Experiment(
        "paper 1, table 5: both at once", ("brodatz", "synthetic"), partial(_invariance, True, True)
    ),
    "interpolation": Experiment(
        "how much the way of turning and scaling matters", ("brodatz",), _interpolation
    ),
    "materials": Experiment(
        "compare methods on random halves of any folder of classes", ("kth-tips",), _materials
    ),
    "grid": Experiment(
        "paper 2, tables 1 and 2: its settings, and each class at its best", ("brodatz",), _grid
    ),
    "variants": Experiment("paper 2: other readings of its method", ("brodatz",), _variants),
    "comparison": Experiment("paper 2, table 3: against seven methods", ("brodatz",), _comparison),
}
