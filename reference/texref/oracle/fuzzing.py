"""Try random inputs against the live reference, and shrink the first failure."""

import json
import tempfile
import time
from contextlib import suppress
from random import Random

from texref.oracle.ports import Port
from texref.oracle.strategies import (
    random_cases,
)  # First, for its message if there is no Hypothesis.
from texref.oracle.suite.case import Case

# isort: split
from hypothesis import HealthCheck, Phase, find, settings
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import NoSuchExample, Unsatisfiable

from texref.oracle.outcomes import Outcome, Status, put

SHRINKING_SECONDS = 15.0


class _Enough(BaseException):
    """Ends a search at once. Hypothesis would take an ``Exception`` for one more failure."""


def search(port: Port, operation: str, examples: int, seed: int) -> list[Outcome]:
    """Return the outcomes up to the first failure, which is replaced by the smallest found."""
    outcomes: list[Outcome] = []
    failures: list[Outcome] = []
    verdicts: dict[int, bool] = {}  # Remembered, so that an erratic port looks steady.
    deadline = float("inf")

    def fails(case: Case) -> bool:
        nonlocal deadline
        key = hash(json.dumps(case.inputs))
        if key not in verdicts:
            outcome = put(port, case)
            verdicts[key] = outcome.failed
            if outcome.failed:
                failures.append(outcome)
                deadline = min(deadline, time.monotonic() + SHRINKING_SECONDS)
            elif not failures:
                outcomes.append(outcome)
            if outcome.status == Status.HUNG or time.monotonic() > deadline:
                raise _Enough
        return verdicts[key]

    options = settings(
        max_examples=examples,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
    )
    strategy, random = random_cases(operation, port.precision), Random(f"{seed} {operation}")
    with tempfile.TemporaryDirectory() as home:
        set_hypothesis_home_dir(home)  # It would leave a folder in the user's.
        try:
            with suppress(NoSuchExample, Unsatisfiable, _Enough):
                find(strategy, fails, settings=options, random=random)
        finally:
            set_hypothesis_home_dir(None)
    failures.reverse()  # Of those of one size, the last found has the simplest values.
    return outcomes + sorted(failures, key=lambda outcome: outcome.case.size)[:1]
