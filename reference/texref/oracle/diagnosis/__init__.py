"""Work out why an operation fails. A wrong clue is worse than none, so each must earn its place."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from texref.oracle.clues.counts import as_counts
from texref.oracle.clues.observations import observed
from texref.oracle.clues.places import place_signs
from texref.oracle.clues.searches import search_clue
from texref.oracle.clues.signs import shared_sign
from texref.oracle.clues.traits import input_clue, size_clue
from texref.oracle.clues.values import value_signs
from texref.oracle.comparison import Comparison
from texref.oracle.diagnosis.experiments import (
    ERRATIC,
    afresh,
    alike,
    first_failing_stage,
    layout_clue,
    state_clue,
)
from texref.oracle.diagnosis.suspects import suspect
from texref.oracle.mistakes import Mistake
from texref.oracle.outcomes import Outcome, Status
from texref.oracle.ports import Port
from texref.oracle.suite.plan import FRAMES, ODD_FRAME, PAPERS

FOCUS = 0.5  # The share of the failures that the purposes shown must hold.
MOST_PURPOSES = 5  # If cases of more kinds fail, the commonest kind is only the largest.
MOST_RESULTS = 40  # That are searched for signs.


@dataclass(frozen=True)
class Diagnosis:
    """``smallest`` is the failing case with the least input, and ``extent`` how far it is wrong.

    ``stage`` is an earlier operation that already fails on a part of that input.
    ``mistake`` gives exactly the port's output on every failure.
    ``purposes`` say what the failing cases were built to test, where no clue settles it,
    and ``others`` then names the rest of them.
    ``stateful`` says that the case passes when it is the first that the port is asked.
    """

    smallest: Outcome
    clues: list[str] = field(default_factory=list)
    stage: Outcome | None = None
    mistake: Mistake | None = None
    purposes: list[str] = field(default_factory=list)
    extent: str | None = None
    others: list[str] = field(default_factory=list)
    stateful: bool = False

    @property
    def earliest(self) -> str:
        """The operation in which the fault begins."""
        if self.mistake and not self.stage:
            return self.mistake.operation
        return (self.stage or self.smallest).case.operation

    @property
    def clauses(self) -> tuple[str, ...]:
        """The clauses to read."""
        return (
            (self.mistake.clause,) if self.mistake else (self.stage or self.smallest).case.clauses
        )


def diagnose(outcomes: Sequence[Outcome], precision: str, port: Port | None = None) -> Diagnosis:
    """Diagnose an operation that failed. With its ``port``, further questions are put."""
    failures = sorted((each for each in outcomes if each.failed), key=_plainness)
    smallest, clues, stage = failures[0], [], None
    if smallest.case.invalid:
        return Diagnosis(smallest)
    failures = [each for each in failures if not each.case.invalid]
    if port and smallest.status != Status.HUNG:
        fresh = afresh(port, smallest)
        if not alike(smallest, fresh, precision):
            if not all(alike(fresh, afresh(port, smallest), precision) for _ in range(2)):
                clues.append(ERRATIC)
            elif not fresh.failed and not afresh(port, failures[len(failures) // 2]).failed:
                return Diagnosis(
                    smallest, [state_clue(smallest, outcomes, precision)], stateful=True
                )
        if clue := layout_clue(port, failures):
            return Diagnosis(smallest, [clue])
        stage = (
            first_failing_stage(port, smallest.case) if smallest.status == Status.WRONG else None
        )
    judged = [e for e in outcomes if (e.failed or e.status == Status.PASSED) and not e.case.invalid]
    # A layout that passes tells no more than its plain case.
    plain = [each for each in judged if each.failed or not each.case.layout]
    with np.errstate(all="ignore"):
        mistake, everywhere = suspect(judged, precision)
        if mistake and everywhere:
            return Diagnosis(smallest, [], stage, mistake)
        clues += [] if mistake else _result_clues(judged, precision)
        trait, separates = input_clue(plain, in_pairs=len(clues) < 2)
        wrong = Comparison(smallest.case, smallest.result, precision)
        extent = observed(wrong) if smallest.status == Status.WRONG else None
    purposes = _purposes(judged, bool(mistake or clues), separates)
    others = [] if separates else [each.case.name for each in failures[1:]]
    clues += filter(None, [trait or (None if clues or purposes else size_clue(plain))])
    return Diagnosis(smallest, clues, stage, mistake, purposes, extent, others)


def _plainness(outcome: Outcome) -> tuple[bool, bool, bool, int]:
    """Show a hang first, since it cut the run short, and then the smallest plain input."""
    case = outcome.case
    return case.invalid, outcome.status != Status.HUNG, bool(case.layout), case.size


def _result_clues(judged: Sequence[Outcome], precision: str) -> list[str]:
    failed = [each for each in judged if each.status == Status.WRONG]
    operation = judged[0].case.operation
    if operation == "knn_classify" and (clue := search_clue(judged)):
        return [clue]
    spread = failed[:: len(failed) // MOST_RESULTS + 1]
    wrong = [Comparison(each.case, each.result, precision) for each in spread]
    if operation == "gf_features" and (counts := [c for c in map(as_counts, wrong) if c]):
        wrong = counts
    return [clue for signs in (value_signs, place_signs) if (clue := shared_sign(wrong, signs))]


def _purposes(judged: Sequence[Outcome], has_clue: bool, separated: bool) -> list[str]:
    """Say what the failing cases test, but only if they test few things."""
    tried = Counter(each.case.purpose for each in judged)
    failed = Counter(each.case.purpose for each in judged if each.failed)
    sure = [why for why, count in failed.most_common(2) if count > max(1, tried[why] / 2)]
    if separated or len(failed) > MOST_PURPOSES:
        sure = []
    if len(failed) == 1 and not has_clue:
        sure = list(failed)
    sure = [why for why in sure if why not in (PAPERS, FRAMES, ODD_FRAME)]  # Just "large".
    if sum(failed[purpose] for purpose in sure) < FOCUS * failed.total():
        return []
    return [f"{purpose} ({failed[purpose]} of {tried[purpose]} fail)" for purpose in sure]
