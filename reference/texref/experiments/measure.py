"""Run one method through one design."""

import tempfile
import time
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import replace
from itertools import chain
from typing import IO, Any, NamedTuple

import numpy as np

from texref.core.arrays import Floats
from texref.core.checks import InputError, TooSmallError
from texref.engine.runner import Engine
from texref.experiments.design import PAPER, Design, ImageGroup, ImageId, Part
from texref.methods import Recipe
from texref.pipeline.decisions import predict
from texref.pipeline.features import Described, feature_rows, plain_seconds
from texref.pipeline.scores import Scores
from texref.pipeline.training import assemble, check_classes_vary, with_tile


class _Computed(NamedTuple):
    """The features of one image of a group, and the time that they took."""

    tile: int
    rows: Floats
    seconds: float


def measure(part: Part, engine: Engine) -> dict[str, Any]:
    """Return the accuracy by protocol, k, repeat and condition, and the errors at k = 1."""
    design, method = part.design, part.method
    recipe = with_tile(part.recipe, design.sides)
    ks = [k for k in part.ks if all(k <= len(trial.train) for trial in design.trials)]
    right: dict[tuple[str, int, int, str], list[bool]] = defaultdict(list)
    confusions: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    answers: list[tuple[list[ImageId], Scores]] = []
    with tempfile.TemporaryFile() as scratch:
        store = _Store(design, recipe, engine, scratch)
        for trial in design.trials:
            described, labels = (
                store.fetch(trial.train, recipe.rescaled),
                design.labels(trial.train),
            )
            check_classes_vary(recipe.method, method.fewest_rows, described, labels)
            database = assemble(recipe, described, labels)
            del described
            for condition, images in trial.tests.items():
                queries, truth = store.fetch(images, False), design.labels(images)
                for k in ks:
                    said = [each.label for each in predict(database, queries, k, engine, method)]
                    pairs = list(zip(truth, said, strict=True))
                    right[trial.protocol, k, trial.repeat, condition] += [a == b for a, b in pairs]
                    if k == 1 and (trial.protocol, condition) != (PAPER, design.home):
                        confusions[trial.protocol].update(pairs)
                        answers.append((images, Scores(truth, said)))
                del queries
            del database  # With pbe, each of these holds hundreds of megabytes.
    scores: dict[str, Any] = defaultdict(lambda: defaultdict(lambda: defaultdict(dict)))
    for (protocol, k, repeat, condition), hits in right.items():
        scores[protocol][str(k)][repeat][condition] = [sum(hits), len(hits)]
    return {
        **vars(recipe),
        "length": store.length,
        "milliseconds": round(1000 * float(np.median(store.seconds)), 3),
        "engine": store.engine_name,
        "scores": {
            protocol: {k: list(repeats.values()) for k, repeats in by_k.items()}
            for protocol, by_k in scores.items()
        },
        "confusions": {
            protocol: [[*pair, count] for pair, count in pairs.items()]
            for protocol, pairs in confusions.items()
        },
        **(_errors(design, answers) if design.names_errors else {}),
    }


def _errors(design: Design, answers: list[tuple[list[ImageId], Scores]]) -> dict[str, Any]:
    """Name the files that were wrong. Of unequal classes, add the fairer scores of each split."""
    wrong: Counter[tuple[str, str, str]] = Counter()
    for images, scores in answers:
        for (group, _), truth, said in zip(images, scores.truth, scores.predicted, strict=True):
            if truth != said:
                wrong[design.groups[group].file_name, truth, said] += 1
    errors: dict[str, Any] = {"wrong": [[*error, count] for error, count in wrong.most_common()]}
    if not all(scores.is_balanced for _, scores in answers):
        errors["mean_over_classes"] = [scores.mean_over_classes for _, scores in answers]
        errors["largest_class_share"] = [scores.largest_class_share for _, scores in answers]
    return errors


class _Store:
    """The features of every image that a design uses, computed once and kept on the disk."""

    def __init__(self, design: Design, recipe: Recipe, engine: Engine, scratch: IO[bytes]) -> None:
        self.scratch, self.length = scratch, 0
        self.places: dict[tuple[ImageId, bool], tuple[int, int]] = {}
        self.seconds: list[float] = []
        wanted: dict[tuple[int, bool], set[int]] = defaultdict(set)
        for trial in design.trials:
            for group, tile in trial.train:
                wanted[group, recipe.rescaled].add(tile)
            for group, tile in chain(*trial.tests.values()):
                wanted[group, False].add(tile)
        jobs = [
            (design.groups[group], sorted(tiles), replace(recipe, rescaled=rescaled))
            for (group, rescaled), tiles in wanted.items()
        ]
        seconds = sum(plain_seconds(each, s.pixels * len(tiles)) for s, tiles, each in jobs)
        self.engine_name = "fast" if engine.compiles(seconds) else "plain"
        with closing(engine.map(_compute, jobs, seconds, "features")) as results:
            for (group, rescaled), computed in zip(wanted, results, strict=True):
                for tile, rows, took in computed:
                    self.places[(group, tile), rescaled] = scratch.tell(), rows.nbytes
                    self.length = rows.shape[1]
                    if not rescaled:
                        self.seconds.append(took)
                    scratch.write(rows.data)

    def fetch(self, images: list[ImageId], rescaled: bool) -> list[Described]:
        """Read the features of some images back."""
        described = []
        for image in images:
            start, size = self.places[image, rescaled]
            self.scratch.seek(start)
            rows = np.frombuffer(self.scratch.read(size)).reshape(-1, self.length)
            described.append(Described(str(image), "", rows))
        return described


def _compute(job: tuple[ImageGroup, list[int], Recipe]) -> list[_Computed]:
    """Make a group's images, and describe those with the given numbers."""
    group, tiles, recipe = job
    computed = []
    try:
        images = group.make()
        for tile in tiles:
            start = time.thread_time()  # This thread's own work, not its waits for the others.
            rows = feature_rows(recipe, images[tile])
            computed.append(_Computed(tile, rows, time.thread_time() - start))
    except TooSmallError as error:
        raise InputError(f"{group.file_name or group.label}: {error}") from None
    return computed
