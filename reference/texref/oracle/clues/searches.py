"""Shortcuts of a neighbour search, each tried for whether it gives all of a port's labels."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from texref.oracle.clues.signs import BLOCKS, any_of
from texref.oracle.model import RIGHT, Array
from texref.oracle.outcomes import Outcome, Status
from texref.oracle.suite.case import Case

Search = Callable[[Case], Array]
"""Returns the samples that vote."""


def search_clue(judged: Sequence[Outcome]) -> str | None:
    """Name the one shortcut that gives every label, right or wrong, where it leaves any sample."""
    wrong = [each for each in judged if each.status == Status.WRONG]
    if len(wrong) < 2:
        return None
    evidence = wrong + as_large(judged)
    found = []
    for words, sizes, search in _shortcuts():
        if fitting := [n for n in sizes if _explains(partial(search, n), evidence, len(wrong))]:
            found.append(words.format(any_of(fitting)))
    _squares.cache_clear()
    return f"every wrong label is what you get if {found[0]}" if len(found) == 1 else None


def as_large(judged: Sequence[Outcome]) -> list[Outcome]:
    """Return the passes that are no smaller than the failures, and so take the same path."""
    least = np.min([(*e.case.sides, e.case.size) for e in judged if e.failed], axis=0)
    return [e for e in judged if not e.failed and (least <= (*e.case.sides, e.case.size)).all()]


def _explains(search: Search, evidence: list[Outcome], wrong: int) -> bool:
    told = 0
    for n, outcome in enumerate(evidence):
        if n == wrong and told < max(2, wrong / 2):
            return False
        if len(voters := search(outcome.case)):
            label = outcome.result if outcome.failed else outcome.case.expected
            if RIGHT.vote(np.asarray(outcome.case.inputs["labels"])[voters].tolist()) != label:
                return False
            told += 1
    return told >= 2


def _shortcuts() -> Iterator[tuple[str, Sequence[int], Callable[[int, Case], Array]]]:
    tail, parts = "after the last whole block of {} are ignored", (2, 3, 4, 6, 8, 16)
    yield f"the samples {tail}", BLOCKS, lambda n, c: _best(c, _squares(c)[: c.sides[0] // n * n])
    yield "only the first {} samples are searched", BLOCKS, lambda n, c: _best(c, _squares(c)[:n])
    yield f"the features {tail}", BLOCKS, lambda n, c: _by(c, slice(c.sides[1] // n * n))
    yield "only the first {} features are compared", BLOCKS, lambda n, c: _by(c, slice(n))
    yield "only one feature in {} is compared", (2, 3, 4, 8), lambda n, c: _by(c, slice(0, None, n))
    yield "at most {} neighbours vote", BLOCKS, lambda n, c: _best(c, _squares(c))[:n]
    yield "each block of {} samples offers only its nearest, not its k nearest", BLOCKS, _per_block
    threads = "each of {} threads offers only its nearest sample, not its k nearest"
    yield threads, parts, lambda n, c: _per_block(-(-c.sides[0] // n), c)
    yield "a sample is dropped when it is farther than the best, not the kth", (0, 1), _abandoning


@cache
def _squares(case: Case) -> Any:
    return RIGHT.squares(np.asarray(case.inputs["train"]), np.asarray(case.inputs["query"]))


def _best(case: Case, squares: Array, among: Array | None = None) -> Array:
    among = np.arange(len(squares)) if among is None else among
    return among[np.argsort(squares[among], kind="stable")[: case.settings["k"]]]


def _by(case: Case, features: slice) -> Array:
    train, query = (np.asarray(case.inputs[name], float) for name in ("train", "query"))
    voters = _best(case, np.square(train[:, features] - query[features]).sum(axis=1))
    return voters if query[features].size else voters[:0]


def _per_block(block: int, case: Case) -> Array:
    squares = _squares(case)
    if len(squares) < block * case.settings["k"]:
        return np.zeros(0, int)  # Too few blocks to fill k, so a port could do anything.
    blocks = np.pad(squares, (0, -len(squares) % block), constant_values=np.inf).reshape(-1, block)
    return _best(case, squares, blocks.argmin(axis=1) + block * np.arange(len(blocks)))


def _abandoning(fill_first: int, case: Case) -> Array:
    squares = _squares(case)
    kept = squares <= np.minimum.accumulate(squares)
    kept[: case.settings["k"] * fill_first] = True
    return _best(case, squares, np.flatnonzero(kept))
