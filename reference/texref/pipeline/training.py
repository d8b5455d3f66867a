"""Step 3: make a database of labelled images, and refuse what a method could not learn from."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from statistics import median_high
from typing import Any

import numpy as np

from texref.core.checks import InputError, TooSmallError
from texref.data.database import Database, check_database_size
from texref.data.geometry import QUARTER_OCTAVES
from texref.engine.runner import Engine
from texref.methods import METHODS, Recipe
from texref.pipeline.features import (
    Described,
    copied_area,
    describe,
    feature_rows,
    plain_seconds,
    stack,
)
from texref.pipeline.images import InputImage
from texref.text import some_of

DEFAULT_TILE = 128
SMALL_SIDE = 32

log = logging.getLogger(__name__)


class TooFewRowsError(InputError):
    """A class has fewer different training rows than a method's own rule needs."""


def learn(
    inputs: Sequence[InputImage],
    labels: list[str],
    recipe: Recipe,
    reading: Mapping[str, Any],
    engine: Engine,
) -> Database:
    """Describe the training images, and keep their rows with the settings that made them."""
    recipe = with_tile(recipe, [min(each.shape) for each in inputs])
    _check_size(inputs, recipe, engine)
    described = list(describe(inputs, recipe, engine))
    names, digests = [each.name for each in described], [each.digest for each in described]
    kept = without_contradictions(names, digests, labels)
    described, labels = [described[n] for n in kept], [labels[n] for n in kept]
    check_classes_vary(recipe.method, METHODS[recipe.method].fewest_rows, described, labels)
    return replace(assemble(recipe, described, labels), reading=dict(reading))


def assemble(recipe: Recipe, described: list[Described], labels: list[str]) -> Database:
    """Make a database of features that are already computed."""
    owners = np.repeat(np.arange(len(described)), [len(each.rows) for each in described])
    sources, digests = [each.name for each in described], [each.digest for each in described]
    return Database(recipe, stack(described), owners.astype(np.int64), labels, sources, digests)


def with_tile(recipe: Recipe, sides: Sequence[int]) -> Recipe:
    """Choose a tile from the images' shorter sides, if the method needs one (clause 8.1)."""
    if recipe.tile or not METHODS[recipe.method].needs_tile(recipe.parameters):
        return recipe
    usual = min(DEFAULT_TILE, median_high(sides))
    # A stray thumbnail must not shrink the tiles of all the others.
    return replace(recipe, tile=max(min(usual, *sides), usual // 2))


def _check_size(inputs: Sequence[InputImage], recipe: Recipe, engine: Engine) -> None:
    """Refuse a database past the limit. A blank square shows how long the rows will be."""
    shapes, side = [each.shape for each in inputs], recipe.tile or SMALL_SIDE
    if recipe.tile:
        rows = copied_area(recipe) * sum((r // side) * (c // side) for r, c in shapes)
    else:
        rows = len(shapes) * (1 + len(QUARTER_OCTAVES) if recipe.rescaled else 1)
    rows_of = engine.prepare(feature_rows, plain_seconds(recipe, sum(r * c for r, c in shapes)))
    with suppress(TooSmallError):  # The check is made again when the database is saved.
        blank = rows_of(replace(recipe, rescaled=False), np.zeros((side, side), np.uint8))
        check_database_size(rows * blank.nbytes)


def without_contradictions(names: list[str], digests: list[str], labels: list[str]) -> list[int]:
    """Return the numbers of the images whose pixels have only one label (clause 8.5)."""
    copies: dict[str, dict[str, str]] = defaultdict(dict)
    for name, digest, label in zip(names, digests, labels, strict=True):
        copies[digest].setdefault(label, f"{name} ({label})")
    kept = [n for n, digest in enumerate(digests) if len(copies[digest]) == 1]
    if len(kept) < len(digests):
        twins = some_of(" = ".join(same.values()) for same in copies.values() if len(same) > 1)
        if emptied := sorted(set(labels) - {labels[n] for n in kept}):
            raise InputError(
                f"every image of {some_of(emptied)} has the same pixels as one of another class: "
                f"{twins}. Give each picture one label"
            )
        log.warning(f"left out, as the same pixels under different labels: {twins}")
    return kept


def check_classes_vary(
    method: str, fewest: int, described: list[Described], labels: list[str]
) -> None:
    """Refuse classes with under ``fewest`` different rows, whose spread a rule cannot measure."""
    if fewest == 1:
        return
    rows: dict[str, set[bytes]] = defaultdict(set)
    for each, label in zip(described, labels, strict=True):
        rows[label].update(row.tobytes() for row in each.rows if len(rows[label]) < fewest)
    if short := [label for label, different in rows.items() if len(different) < fewest]:
        raise TooFewRowsError(
            f"{method} needs {fewest} or more different training samples of every class, and these "
            f"have fewer: {some_of(short)}. Add images, or cut them up with --tile (tile in Python)"
        )
