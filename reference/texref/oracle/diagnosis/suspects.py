"""Find the catalogued mistake that explains every failure of an operation."""

from collections.abc import Sequence

import numpy as np

from texref.oracle.clues.searches import as_large
from texref.oracle.comparison import Comparison
from texref.oracle.mistakes import MISTAKES, Mistake
from texref.oracle.operations import modelled
from texref.oracle.outcomes import Outcome, Status
from texref.oracle.values import flat

LARGEST_PASS = 5000  # Values. Larger cases that passed are too slow to run for every suspect.
TELLING = 20  # So many values do not match by chance.


def suspect(judged: Sequence[Outcome], precision: str) -> tuple[Mistake | None, bool]:
    """Return the one mistake that gives the port's very result on every case that fails.

    Also say whether it fits the cases that pass.
    """
    # Where rounding decides the selection, no mistake predicts one result.
    usable = [each for each in judged if not each.failed or _is_decided(each, precision)]
    failed = sorted((each for each in usable if each.failed), key=lambda each: each.case.size)
    passed = [each for each in usable if not each.failed and each.case.size <= LARGEST_PASS]
    # One label can match any mistake by chance.
    if not failed or (len(judged) == 1 and failed[0].case.operation == "knn_classify"):
        return None, False
    operation = failed[0].case.operation
    ranks = {}
    for mistake in (each for each in MISTAKES if each.affects(operation)):
        if all(_gives(mistake, each, precision) for each in failed):
            fits = all(_gives(mistake, each, precision) for each in passed)
            if fits or _in_fast_path(mistake, usable, precision):
                ranks[mistake] = fits, mistake.operation == operation
    best = [mistake for mistake, rank in ranks.items() if rank == max(ranks.values())]
    return (best[0], ranks[best[0]][0]) if len(best) == 1 else (None, False)


def _in_fast_path(mistake: Mistake, judged: Sequence[Outcome], precision: str) -> bool:
    """A port may make a mistake only on some inputs. But a few values can match by chance."""
    wrong = [each.case for each in judged if each.status == Status.WRONG]
    if judged[0].case.operation != "knn_classify":
        return sum(flat(case.expected).size for case in wrong) >= TELLING
    return len(wrong) > 2 and all(_gives(mistake, e, precision) for e in as_large(judged))


def _is_decided(outcome: Outcome, precision: str) -> bool:
    comparison = Comparison(outcome.case, outcome.result, precision)
    return outcome.status != Status.WRONG or comparison.decided


def _gives(mistake: Mistake, outcome: Outcome, precision: str) -> bool:
    """Tell whether a mistake leads to what the port did."""
    case = outcome.case
    try:
        mistaken = modelled(case.operation, case.inputs, mistake.model)
    except (ArithmeticError, ValueError, IndexError):
        return outcome.status == Status.RAISED
    if outcome.status == Status.PASSED:
        return Comparison(case, mistaken, precision).worst <= 1
    if outcome.status == Status.RAISED:  # Where NumPy gives NaN, Python raises.
        return bool(np.isnan(flat(mistaken)).any())
    return Comparison(case, outcome.result, precision).matches(mistaken)
