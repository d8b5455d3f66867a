"""Mistakes in the distance, the choice of neighbours and their vote (chapter 6)."""

from collections import Counter
from typing import Any

import numpy as np

from texref.oracle.mistakes.mistake import Step, bug, reading
from texref.oracle.model import RIGHT


def _on_bytes(squares: Step) -> Step:
    """Return a step that applies ``squares`` to wrapped differences, if both vectors hold bytes."""
    return lambda a, b: squares(a - b) if a.dtype == b.dtype == np.uint8 else RIGHT.squares(a, b)


def _dot_product_squares(a: Any, b: Any) -> Any:
    a, b = a.astype(float), b.astype(float)
    return np.maximum((a * a).sum(-1) + (b * b).sum() - 2 * (a * b).sum(-1), 0)


def _first_to_lead(labels: list[Any]) -> Any:
    most = max(Counter(labels).values())
    return next(label for n, label in enumerate(labels) if labels[: n + 1].count(label) == most)


def _found_by_distance(squares: Any, labels: list[Any]) -> Any:
    _, first, repeats = np.unique(squares, return_index=True, return_counts=True)
    return np.repeat(first, repeats)


# fmt: off
MISTAKES = (
    bug("distance-without-root", "euclidean_distance", "6.1",
        "this is the square of the distance",
        "Take the root.",
        euclidean_distance=lambda a, b: RIGHT.euclidean_distance(a, b) ** 2),
    bug("manhattan-distance", "euclidean_distance", "6.1",
        "the differences are added as magnitudes, not as squares",
        "Square, add, and take the root.",
        squares=lambda a, b: np.abs(a.astype(float) - b).sum(-1) ** 2),
    bug("wrapped-differences", "euclidean_distance", "6.1",
        "a negative difference of bytes wraps round to a large one",
        "Convert to floats before subtracting.",
        squares=_on_bytes(lambda gaps: np.square(gaps.astype(float)).sum(-1))),
    bug("wrapped-squares", "euclidean_distance", "6.1",
        "differences of bytes and their squares wrap round at 256",
        "Convert to floats before subtracting.",
        squares=_on_bytes(lambda gaps: np.square(gaps).sum(-1, dtype=float))),
    bug("dot-product-shortcut", "euclidean_distance", "6.1",
        "close vectors lose their distance to cancellation",
        "Subtract first; |a|^2 + |b|^2 - 2ab cancels.",
        squares=_dot_product_squares),
    reading("later-sample-wins", "knn_classify", "6.2",
            "of two samples at the same distance, the later is taken",
            "To match, use a stable sort, or replace a neighbour only by a strictly nearer one.",
            nearest_first=lambda squares, labels: np.argsort(-squares, kind="stable")[::-1]),
    bug("distance-ties-by-label", "knn_classify", "6.2",
        "of two samples at the same distance, the one with the smaller label is taken, "
        "as when (distance, label) pairs are sorted",
        "Sort by the distance alone, with a stable sort.",
        nearest_first=lambda squares, labels: np.lexsort((labels, squares))),
    bug("found-by-distance", "knn_classify", "6.2",
        "of several samples at the same distance, the first is counted in place of them all",
        "Sort the samples' indices; looking a distance up always finds its first sample.",
        nearest_first=_found_by_distance),
    bug("farthest-first", "knn_classify", "6.2",
        "the farthest samples vote, not the nearest",
        "Sort by rising distance.",
        nearest_first=lambda squares, labels: np.argsort(-squares, kind="stable")),
    bug("k-ignored", "knn_classify", "6.3",
        "the nearest sample decides alone, whatever k is",
        "Let all k neighbours vote.",
        vote=lambda labels: labels[0]),
    reading("vote-ties-by-label", "knn_classify", "6.3",
            "a tied vote goes to the smallest label",
            "scikit-learn does so. To match, give it to the tied class with the nearest member.",
            vote=lambda labels: RIGHT.vote(sorted(labels))),
    reading("vote-ties-by-last-label", "knn_classify", "6.3",
            "a tied vote goes to the largest label, as when (votes, label) pairs are compared",
            "To match, give it to the tied class with the nearest member.",
            vote=lambda labels: RIGHT.vote(sorted(labels, reverse=True))),
    reading("vote-ties-by-race", "knn_classify", "6.3",
            "a tied vote goes to the class that reached the top count first",
            "To match, count all k votes, then give a tie to the class with the nearest member.",
            vote=_first_to_lead),
)
# fmt: on
