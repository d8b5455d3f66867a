"""Step 4: give each row of features a class, and let each image's rows vote (clause 8.3)."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from texref.baselines.moments import scale_by_training_set
from texref.core.arrays import Floats, Integers
from texref.core.checks import InputError, as_integer, check_lengths
from texref.core.knn import nearest_neighbours, vote
from texref.data.database import Database
from texref.engine.runner import AUTO, Engine
from texref.methods import METHODS, Method, Rule
from texref.pipeline.features import Described, stack

SECONDS_PER_TERM = 2e-7  # Of a distance, on the plain loops.


@dataclass(frozen=True)
class Prediction:
    """An image's class, which ``votes`` of its ``tiles`` chose.

    ``nearest`` is the closest training image that spoke for that class, at ``distance``.
    ``seen`` says that the very same pixels are in the database.
    """

    image: str
    label: str
    distance: float
    nearest: str
    votes: int
    tiles: int
    seen: bool


class Match(NamedTuple):
    """A row's class, with the nearest training row of that class and its squared distance."""

    label: str
    row: int
    square: float


def predict(
    database: Database,
    described: Sequence[Described],
    k: int,
    engine: Engine,
    method: Method | None = None,
) -> list[Prediction]:
    """Classify every tile, as the database's method does or as ``method`` would, then vote."""
    method, digests = method or METHODS[database.recipe.method], set(database.digests)
    labels = [database.labels[owner] for owner in database.owners.tolist()]
    matches = iter(decide(method, database.features, labels, stack(described), k, engine))
    predictions = []
    for each in described:
        tiles = sorted((next(matches) for _ in each.rows), key=lambda match: match.square)
        best, votes = _winner(tiles)
        nearest, distance = database.sources[database.owners[best.row]], math.sqrt(best.square)
        seen = each.digest in digests
        predictions.append(
            Prediction(each.name, best.label, distance, nearest, votes, len(tiles), seen)
        )
    return predictions


def decide(
    method: Method,
    train: Floats,
    labels: Sequence[str],
    queries: Floats,
    k: int = 1,
    engine: Engine = AUTO,
) -> list[Match]:
    """Classify each row of ``queries``, by a method's own rule or by its k nearest neighbours."""
    check_k(method, k, len(train))
    check_lengths(train.shape[1], queries.shape[1])
    if method.rule:
        seconds = train.size * len(queries) * SECONDS_PER_TERM
        return engine.prepare(_by_own_rule, seconds)(method.rule, train, labels, queries)
    rows, squares = neighbours(method, train, queries, k, engine)
    return [
        _winner([Match(labels[row], row, square) for row, square in zip(*each, strict=True)])[0]
        for each in zip(rows.tolist(), squares.tolist(), strict=True)
    ]


def neighbours(
    method: Method, train: Floats, queries: Floats, k: int, engine: Engine
) -> tuple[Integers, Floats]:
    """Run ``nearest_neighbours`` in parts, on features scaled as the method asks."""
    seconds = train.size * len(queries) * SECONDS_PER_TERM
    if method.scaled:
        train, queries = engine.prepare(scale_by_training_set, seconds)(train, queries)
    step = 1024 if engine.compiles(seconds) else 4  # Enough to repay a pass over the training set.
    parts = [queries[first : first + step] for first in range(0, len(queries), step)]
    found = engine.map(partial(nearest_neighbours, train, k=k), parts, seconds, "distances")
    rows, squares = zip(*found, strict=True)
    return np.concatenate(rows), np.concatenate(squares)


def check_k(method: Method, k: int, samples: int) -> None:
    """Refuse a number of neighbours that cannot be used."""
    as_integer(k, "k", 1, samples, " (the number of training samples)")
    if method.rule and k != 1:
        raise InputError("this method has its own decision rule and takes no vote: leave k at 1")


def _winner(voters: list[Match]) -> tuple[Match, int]:
    """Hold a vote among matches, nearest first. Return the winner's nearest, and its votes."""
    labels = [each.label for each in voters]
    label = vote(labels)
    return voters[labels.index(label)], labels.count(label)


def _by_own_rule(rule: Rule, train: Floats, labels: Sequence[str], queries: Floats) -> list[Match]:
    """Let a rule choose each query's class, and find the nearest row of that class."""
    members: dict[str, list[int]] = defaultdict(list)
    for row, label in enumerate(labels):
        members[label].append(row)
    names, classes = list(members), [train[rows] for rows in members.values()]
    choose = _fitted(rule, tuple(rows.tobytes() for rows in classes), train.shape[1])
    matches = []
    for query in queries:
        winner = choose(query)
        nearest, squares = nearest_neighbours(classes[winner], query[np.newaxis])
        matches.append(Match(names[winner], members[names[winner]][nearest.item()], squares.item()))
    return matches


@lru_cache(maxsize=8)
def _fitted(rule: Rule, classes: tuple[bytes, ...], length: int) -> Callable[[Floats], int]:
    """Fit a rule once for each training set, which is known again by the bytes of its rows."""
    return rule([np.frombuffer(rows).reshape(-1, length) for rows in classes])
