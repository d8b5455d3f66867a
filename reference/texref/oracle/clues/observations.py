"""What can be measured of one wrong label, distance or selection. No cause is claimed."""

from collections import Counter

import numpy as np

from texref.oracle.comparison import Comparison
from texref.oracle.model import RIGHT, Array
from texref.oracle.suite.case import Case


def observed(wrong: Comparison) -> str | None:
    """Say how far a result is wrong."""
    special = {
        "knn_classify": _label,
        "euclidean_distance": missing_term,
        "select_coefficients": _passed_over,
    }
    return special.get(wrong.case.operation, Comparison.extent)(wrong) if wrong.got else None


def ranked_samples(case: Case) -> tuple[Array, Array, Array]:
    """Return the samples' rows, labels and distances, nearest first."""
    squares = RIGHT.squares(np.asarray(case.inputs["train"]), np.asarray(case.inputs["query"]))
    rows = np.argsort(squares, kind="stable")
    return rows, np.asarray(case.inputs["labels"])[rows], np.sqrt(squares[rows])


def missing_term(wrong: Comparison) -> str | None:
    """Name the element whose square is all that a distance lacks, or has too much."""
    terms = np.square(np.subtract(wrong.case.inputs["a"], wrong.case.inputs["b"], dtype=float))
    lack = terms.sum() - float(wrong.result) * float(wrong.result)
    slack = 16 * np.finfo(wrong.precision).eps * terms.sum()
    fitting = np.flatnonzero(np.abs(terms - abs(lack)) <= slack)
    if not len(fitting) or abs(lack) < 1000 * slack:
        return None
    places = " or ".join(map(str, fitting[:-4:-1]))
    return f"this is the distance with element {places} {'left out' if lack > 0 else 'added twice'}"


def _label(wrong: Comparison) -> str:
    (rows, labels, distances), k = ranked_samples(wrong.case), int(wrong.case.settings["k"])

    def sample(label: object) -> str:
        if not (labels == label).any():
            return f"no sample has label {label}"
        rank = (labels == label).argmax()
        where = f"row {rows[rank]}, distance {distances[rank]:.9g}"
        return f"label {label} first comes at rank {rank + 1} ({where})"

    votes = Counter(labels[:k].tolist())
    tied = sum(count == votes[wrong.case.expected] for count in votes.values())
    vote = f"is tied among {tied} labels" if tied > 1 else "is not tied"
    found = f"nearest first, {sample(wrong.result)}, and {sample(wrong.case.expected)}"
    return found + f". The vote of the {k} nearest {vote}" * (k > 1)


def _passed_over(wrong: Comparison) -> str:
    wanted = set(map(tuple, wrong.wanted[0].tolist()))
    lost = np.array(list(wanted - set(map(tuple, np.asarray(wrong.result).tolist()))))
    if not len(lost):
        return "the right positions, in another order"
    (top, left), (bottom, right) = lost.min(0), lost.max(0)
    where = f"from ({top}, {left}) to ({bottom}, {right})" if len(lost) > 1 else f"({top}, {left})"
    return f"missing: {len(lost):,} of the {len(wanted):,} positions, {where}"
