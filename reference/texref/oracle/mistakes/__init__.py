"""The catalogue of mistakes that people make, and the search for the one that a port has made.

The wrong steps in this folder are written for brevity. Nothing here is a model to copy.
"""

from collections.abc import Sequence

import numpy as np

from texref.oracle.comparison import Comparison
from texref.oracle.mistakes import gf, knn, pbe
from texref.oracle.mistakes.mistake import Mistake
from texref.oracle.operations import modelled
from texref.oracle.outcomes import Outcome, Status
from texref.oracle.values import flat

__all__ = ["MISTAKES", "Mistake", "matching_mistake"]

MISTAKES: tuple[Mistake, ...] = (*gf.MISTAKES, *pbe.MISTAKES, *knn.MISTAKES)
LARGEST_PASS = 5000  # Values. Larger cases that passed are too slow to run with every mistake.
BEYOND_CHANCE = 20  # So many values do not match by chance.


def matching_mistake(judged: Sequence[Outcome], precision: str) -> tuple[Mistake | None, bool]:
    """Return the one mistake that gives the port's very result on every case that fails.

    Also say whether it fits the cases that pass. If not, only some of the port's paths make it.
    """
    failed = sorted((each for each in judged if each.failed), key=lambda each: each.case.size)
    # Where rounding decides the selection, no mistake predicts one result.
    failed = [each for each in failed if Comparison(each.case, None, precision).decided]
    passed = [each for each in judged if not each.failed and each.case.size <= LARGEST_PASS]
    values = sum(flat(each.case.expected).size for each in failed if each.status == Status.WRONG)
    operation = judged[0].case.operation
    # Labels match a mistake by chance, unless many passes rule the others out.
    if not failed or (operation == "knn_classify" and len(judged) < BEYOND_CHANCE):
        return None, False
    ranks = {}
    for mistake in (each for each in MISTAKES if each.affects(operation)):
        if all(_reproduces(mistake, each, precision) for each in failed):
            fits = all(_reproduces(mistake, each, precision) for each in passed)
            if fits or (values >= BEYOND_CHANCE and operation != "knn_classify"):
                ranks[mistake] = fits, mistake.operation == operation
    best = [mistake for mistake, rank in ranks.items() if rank == max(ranks.values())]
    return (best[0], ranks[best[0]][0]) if len(best) == 1 else (None, False)


def _reproduces(mistake: Mistake, outcome: Outcome, precision: str) -> bool:
    """Tell whether a mistake leads to what the port did."""
    case = outcome.case
    try:
        mistaken = modelled(case.operation, case.inputs, mistake.model)
    except (ArithmeticError, ValueError, IndexError):  # NumPy's, on a wrong step's wrong shapes.
        return outcome.status == Status.RAISED
    if outcome.status == Status.PASSED:
        return Comparison(case, mistaken, precision).worst <= 1
    if outcome.status == Status.RAISED:  # Where NumPy gives NaN, Python raises.
        return bool(np.isnan(flat(mistaken)).any())
    return Comparison(case, outcome.result, precision).matches(mistaken)
