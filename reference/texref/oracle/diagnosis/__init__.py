"""Work out why an operation fails. A wrong clue is worse than none, so each is a measurement."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from texref.oracle.comparison import Comparison
from texref.oracle.diagnosis import experiments
from texref.oracle.diagnosis.errors import error_clue
from texref.oracle.diagnosis.places import place_clues
from texref.oracle.diagnosis.shrinking import Shrunk
from texref.oracle.diagnosis.traits import main_purposes, trait_clue
from texref.oracle.mistakes import Mistake, matching_mistake
from texref.oracle.outcomes import Outcome, Status
from texref.oracle.ports import Port

LEAST_FAILURES = 3  # Fewer cases have too much in common by chance.
MOST_RESULTS = 30  # So many wrong results are searched for what they share.


@dataclass
class Diagnosis:
    """Holds all that was found out about the failures of one operation."""

    smallest: Outcome  # Of the cases that fail, the one with the least input.
    precision: str
    others: list[str]  # The names of the other cases that fail.
    stage: Outcome | None = None  # An inner operation that already fails within that case.
    shrunk: Shrunk | None = None  # Made from the stage's input if there is one.
    mistake: Mistake | None = None  # It gives exactly the port's result on every failure.
    clues: list[str] = field(default_factory=list)
    purposes: list[str] = field(default_factory=list)  # What the failing cases were built to test.
    steady: bool = True  # Whether the case fails in the same way whenever it is asked.
    shrinking_seconds: float = 0

    @property
    def earliest(self) -> str:
        """The operation in which the fault begins."""
        if self.mistake and not self.stage:
            return self.mistake.operation
        return (self.stage or self.smallest).case.operation

    @property
    def clauses(self) -> tuple[str, ...]:
        """The clauses that the porter should read."""
        if self.mistake:
            return (self.mistake.clause,)
        return (self.stage or self.smallest).case.clauses


def diagnose(
    outcomes: Sequence[Outcome], precision: str, port: Port | None = None, seconds: float = 0
) -> Diagnosis:
    """Diagnose the outcomes of one operation, of which some failed.

    With the ``port``, it is asked further questions, and a failure is shrunk for ``seconds``.
    """
    failures = sorted((each for each in outcomes if each.failed), key=_order_of_showing)
    found = Diagnosis(failures[0], precision, [each.case.name for each in failures[1:]])
    if found.smallest.case.invalid:
        return found
    failures = [each for each in failures if not each.case.invalid]
    # A layout that passes tells no more than its plain case.
    passes = [
        e for e in outcomes if e.status == Status.PASSED and not (e.case.invalid or e.case.layout)
    ]
    if port and found.smallest.status != Status.HUNG:
        _experiment(found, port, outcomes, failures, seconds)
    if found.clues and found.clues[0] not in (experiments.ERRATIC, experiments.UNREPEATED):
        return found  # The layout or an earlier call is to blame, and not the input.
    with np.errstate(all="ignore"):
        _measure(found, failures, passes)
    return found


def _experiment(
    found: Diagnosis,
    port: Port,
    outcomes: Sequence[Outcome],
    failures: list[Outcome],
    seconds: float,
) -> None:
    """Find the layout, stage and small input that fail. They count only if a new process agrees."""
    smallest = found.smallest
    if experiments.repeats(port, smallest):
        stage = shrunk = None
        if not (layout := experiments.layout_clue(port, failures)):
            stage = experiments.first_failing_stage(port, smallest.case)
            start = time.monotonic()
            shrunk = experiments.shrink_on_port(port, stage or smallest, seconds)
            found.shrinking_seconds = time.monotonic() - start
        if experiments.repeats_in_new_process(port, shrunk.outcome if shrunk else smallest):
            found.stage, found.shrunk, found.clues = stage, shrunk, [layout] if layout else []
            return
    if clue := experiments.history_clue(port, smallest, outcomes):
        found.steady, found.clues = False, [clue]


def _measure(found: Diagnosis, failures: list[Outcome], passes: list[Outcome]) -> None:
    """Add what the failures have in common. The shrunk input must have it too."""
    shrunk = [found.shrunk.outcome] if found.shrunk and not found.stage else []
    found.mistake, fits_the_passes = matching_mistake(failures + shrunk + passes, found.precision)
    if fits_the_passes:
        return
    wrong = [each for each in failures if each.status == Status.WRONG]
    sample = wrong[:: len(wrong) // MOST_RESULTS + 1]
    sample += [each for each in shrunk if each.status == Status.WRONG]
    results = [Comparison(each.case, each.result, found.precision) for each in sample]
    clues = []
    if results and found.steady and not found.mistake:
        clues.append(error_clue(results))
        if len(wrong) >= LEAST_FAILURES and all(each.got for each in results):
            clues += place_clues(results)
    if len(failures) >= LEAST_FAILURES:
        clues.append(trait_clue(failures + shrunk + passes))
        found.purposes = main_purposes(failures + passes)
    found.clues += filter(None, clues)


def _order_of_showing(outcome: Outcome) -> tuple[bool, bool, bool, int]:
    """Show a hang first, since it cut the run short, and then the smallest plain input."""
    case = outcome.case
    return case.invalid, outcome.status != Status.HUNG, bool(case.layout), case.size
