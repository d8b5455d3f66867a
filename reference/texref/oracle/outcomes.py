"""Run cases on a port, and judge its replies."""

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from texref.oracle.comparison import Comparison
from texref.oracle.ports import Port, Reply, TooLargeError
from texref.oracle.ports.process import HangError, PortError
from texref.oracle.suite.case import Case
from texref.oracle.values import is_number
from texref.text import with_bar

FREE_CRASHES, PASSES_PER_CRASH = 3, 8  # A port that mostly works is worth restarting.
RUN_AGAIN = 24  # Cases of each operation.
SHOWS_SPEED = 4000  # Values. The time of a smaller case is mostly that of the call.
TOO_LARGE = 'too long a request; "largest_request" in the handshake offers to take more than 2 MB'
TOO_SLOW = "too large for the port's speed; a longer --timeout brings them in"
REFUSED_LAYOUT = "memory layouts that the port refuses"


class Status(StrEnum):
    """The ways in which a case can end."""

    PASSED = "passed"
    WRONG = "wrong"  # A result came, and differs.
    RAISED = "raised"  # The port reported an error, or refused a valid input.
    CRASHED = "crashed"
    HUNG = "hung"
    NOT_RUN = "not run"  # After too many crashes, or a hang.
    UNSUPPORTED = "unsupported"
    LEFT_OUT = "left out"  # The message says why.
    LENIENT = "lenient"  # An invalid input was not refused.


FAILURES = (Status.WRONG, Status.RAISED, Status.CRASHED, Status.HUNG)


@dataclass(frozen=True)
class Outcome:
    """What came of one case.

    ``share`` is the worst error as a share of its tolerance. ``seconds`` is the port's own
    time if it is ``timed``, and otherwise ours, with the JSON.
    """

    case: Case
    status: Status
    message: str = ""
    result: Any = field(default=None, repr=False)
    share: float = 0.0
    seconds: float = 0.0
    timed: bool = False

    @property
    def failed(self) -> bool:
        return self.status in FAILURES


def run_case(port: Port, case: Case) -> Outcome:
    """Send one case to a port, and judge its reply."""
    if case.operation not in port.operations:
        return Outcome(case, Status.UNSUPPORTED)
    start = time.perf_counter()
    try:
        reply = port.ask(case.operation, case.request)
    except TooLargeError:
        return Outcome(case, Status.LEFT_OUT, TOO_LARGE)
    except PortError as error:
        status = Status.HUNG if isinstance(error, HangError) else Status.CRASHED
        return Outcome(case, status, str(error))
    elapsed, own = time.perf_counter() - start, reply.get("seconds", -1)
    timed = is_number(own) and 0 <= own < math.inf
    return replace(
        judge(case, reply, port.precision), seconds=own if timed else elapsed, timed=timed
    )


def judge(case: Case, reply: Reply, precision: str) -> Outcome:
    """Judge a port's reply to a case."""
    if reply.get("unsupported"):
        return Outcome(case, Status.UNSUPPORTED)
    if case.invalid and "invalid" in reply:
        return Outcome(case, Status.PASSED)
    if case.invalid:
        instead = reply.get("error", "a result came back")
        return Outcome(case, Status.WRONG, f"this input should be refused, but: {instead}")
    if "result" not in reply and case.layout:
        return Outcome(case, Status.LEFT_OUT, REFUSED_LAYOUT)
    if "result" not in reply:
        message = reply.get("error") or reply.get("invalid") or 'the reply has no "result"'
        return Outcome(case, Status.RAISED, str(message)[:1000])
    comparison = Comparison(case, result := reply["result"], precision)
    if comparison.worst <= 1:  # Large results are let go, since they would fill the memory.
        return Outcome(case, Status.PASSED, "", None if case.arrays else result, comparison.worst)
    return Outcome(case, Status.WRONG, comparison.difference() or "", result, comparison.worst)


class Runner:
    """Runs one operation's cases. It stops after a hang or many crashes, and skips slow ones."""

    def __init__(self, port: Port) -> None:
        self.port = port
        self.crashes_left = float(FREE_CRASHES)
        self.forget_speed()

    def forget_speed(self) -> None:
        """Treat the port's speed as unknown, so that the next case is not skipped as too slow."""
        self.seconds_per_value = math.inf

    def run(self, case: Case) -> Outcome:
        """Run one case, unless the port has broken too often or would take too long."""
        if self.crashes_left < 1:
            return Outcome(case, Status.NOT_RUN)
        if case.arrays and self.port.timeout / 4 < self.seconds_per_value * case.size < math.inf:
            return Outcome(case, Status.LEFT_OUT, TOO_SLOW)
        outcome = run_case(self.port, case)
        if outcome.status == Status.PASSED:
            self.crashes_left += 1 / PASSES_PER_CRASH
        elif outcome.status == Status.CRASHED:
            self.crashes_left -= 1
        elif outcome.status == Status.HUNG:
            self.crashes_left = 0
        if outcome.status in (Status.PASSED, Status.WRONG) and case.size > SHOWS_SPEED:
            self.seconds_per_value = min(self.seconds_per_value, outcome.seconds / case.size)
        return outcome


def run_cases(port: Port, cases: Iterable[Case], strict: bool, title: str | None) -> list[Outcome]:
    """Run one operation's cases, smallest first, and leave out those that rounding would decide.

    Those of real size end when they have taken one timeout in all. A ``title`` asks for a bar.
    """
    outcomes, runner, seconds = [], Runner(port), 0.0
    ordered = sorted(cases, key=lambda case: (case.invalid, case.size))
    for case in with_bar(ordered, len(ordered), title or "", bool(title)):
        if case.operation not in port.operations:
            outcomes.append(Outcome(case, Status.UNSUPPORTED))
        elif case.arrays and seconds > port.timeout:
            outcomes.append(Outcome(case, Status.LEFT_OUT, TOO_SLOW))
        elif not case.fair(port.precision):
            reason = f"{port.precision} rounding would decide them"
            outcomes.append(Outcome(case, Status.LEFT_OUT, reason))
        else:
            outcome = runner.run(case)
            seconds += outcome.seconds if case.arrays else 0
            if case.invalid and outcome.failed and not strict:
                outcome = Outcome(case, Status.LENIENT, outcome.message)
            outcomes.append(outcome)
    return outcomes


def run_again(port: Port, outcomes: list[Outcome]) -> list[Outcome]:
    """Run some passed cases again, largest first, to find what a larger call left in a buffer."""
    passed = [n for n, each in enumerate(outcomes) if each.status == Status.PASSED]
    quick = [n for n in passed if outcomes[n].seconds < 0.05 and outcomes[n].case.size < 10**5]
    for n in quick[:: -(len(quick) // RUN_AGAIN + 1)]:
        if not outcomes[n].case.invalid and (again := run_case(port, outcomes[n].case)).failed:
            return [*outcomes[:n], *outcomes[n + 1 :], again]
    return outcomes
