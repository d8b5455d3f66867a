"""Make a failing input as small and as plain as it can be while the port still fails on it.

The search is greedy: it keeps the first change that still fails, and starts again. It simplifies
options and sizes first, and then values. Last it looks for the edge of the failure, which is the
single changes that make the result pass.
"""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from texref.oracle.comparison import Comparison
from texref.oracle.diagnosis import changes
from texref.oracle.diagnosis.changes import Change
from texref.oracle.operations import Inputs, as_argument
from texref.oracle.outcomes import Outcome, Status
from texref.oracle.suite.case import Case, reference_case
from texref.oracle.values import as_json

CLEAR_ERROR = 100  # Times the tolerance. A failure is not shrunk until it looks like rounding.
LARGEST_LISTS = 5000  # Values. A smaller input is held in lists, as a published vector is.


class Shrunk(NamedTuple):
    """The outcome on the smallest input that fails, and a sentence on what makes it pass."""

    outcome: Outcome
    edge: str


def shrink(
    failure: Outcome,
    attempt: Callable[[Case], Outcome],
    precision: str = "float64",
    most_calls: int = 400,
    seconds: float = math.inf,
) -> Shrunk:
    """Shrink a failure's input, with ``attempt`` to run each candidate on the port.

    The search ends at a hang, or when it has used up its calls or its seconds.
    """
    search = _Search(failure, attempt, precision, most_calls, seconds)
    search.descend(changes.smaller, until=0.6)
    varied = search.inputs
    search.descend(changes.flatter, until=0.85)
    # Flat values pass many changes by chance, so a change must also pass on the varied ones.
    passing = {c.key for c in changes.neighbours(varied) if search.passes(c)}
    edge = [c for c in changes.neighbours(search.inputs) if c.key in passing and search.passes(c)]
    if search.spent() < 1:
        edge += filter(search.passes, changes.whole_array_changes(search.inputs, least=16))
    return Shrunk(search.best, _sentence(edge))


class _Search:
    """Holds the smallest failure so far, with its inputs as arrays, and counts the work done."""

    def __init__(
        self,
        failure: Outcome,
        attempt: Callable[[Case], Outcome],
        precision: str,
        most_calls: int,
        seconds: float,
    ) -> None:
        self.best, self.attempt, self.precision = failure, attempt, precision
        self.inputs = {name: as_argument(name, each) for name, each in failure.case.inputs.items()}
        self.least_error = min(failure.share, CLEAR_ERROR)
        self.most_calls, self.seconds = most_calls, seconds
        self.calls, self.start, self.hung = 0, time.monotonic(), failure.status == Status.HUNG
        self.last_seconds = 0.0

    def descend(self, simpler: Callable[[str, Inputs], Iterator[Change]], until: float) -> None:
        """Take simpler inputs until none fails, or ``until`` that share of the budget is spent."""
        rejected: set[object] = set()
        improved = False
        while self.spent() < until:
            untried = simpler(self.best.case.operation, self.inputs)
            change = next((each for each in untried if each.key not in rejected), None)
            if change is None and not improved:
                return
            if change is None:  # A change that was rejected may work on what has been found since.
                rejected, improved = set(), False
            elif self._keep_if_it_fails(change.make()):
                improved = True
            else:
                rejected.add(change.key)

    def passes(self, change: Change) -> bool:
        """Tell whether the port passes a changed input that has only one right answer."""
        outcome = self._run(change.make()) if self.spent() < 1 else None
        if outcome is None or outcome.status != Status.PASSED:
            return False
        return Comparison(outcome.case, None, self.precision).decided

    def _keep_if_it_fails(self, inputs: Inputs) -> bool:
        outcome = self._run(inputs)
        if not outcome or outcome.status != self.best.status or outcome.share < self.least_error:
            return False
        self.best, self.inputs = outcome, inputs
        return True

    def _run(self, inputs: Inputs) -> Outcome | None:
        """Run the port on some inputs, unless they are invalid or rounding could decide them."""
        old, start = self.best.case, time.monotonic()
        if not changes.is_valid(old.operation, inputs):
            return None
        case = reference_case(old.operation, old.name, inputs)
        if case.size <= LARGEST_LISTS:
            lists = {name: as_json(each) for name, each in inputs.items()}
            case = reference_case(old.operation, old.name, lists)
        if not case.fair(self.precision):
            return None
        self.calls += 1
        outcome = self.attempt(case)
        self.hung, self.last_seconds = outcome.status == Status.HUNG, time.monotonic() - start
        return outcome

    def spent(self) -> float:
        """Return the share of the budget that is used up, or would be by one more such call."""
        if self.hung or self.seconds <= 0:
            return math.inf
        seconds = time.monotonic() - self.start + self.last_seconds
        return max(self.calls / self.most_calls, seconds / self.seconds)


def _sentence(edge: list[Change]) -> str:
    """Write the changes that make an input pass as one sentence."""
    values = defaultdict(list)
    for change in edge:
        values[change.subject].append(change.value)
    phrases = [subject + " or ".join(each) for subject, each in values.items()]
    return f"it passes with any one of these changes: {'; '.join(phrases)}" if phrases else ""
