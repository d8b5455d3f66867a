"""Decide what a function, the properties and the port earn, and what the student is told."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cache
from random import Random
from typing import Any

import numpy as np

from texref.course.exercises import EXERCISES, FAST
from texref.course.properties import mistakes_for, needed_for_full_marks
from texref.course.uploads import File
from texref.course.worker import Worker
from texref.oracle import cases
from texref.oracle.diagnosis import diagnose
from texref.oracle.diagnosis.shrinking import shrink
from texref.oracle.operations import call
from texref.oracle.outcomes import Outcome, Status, judge
from texref.oracle.ports.process import PortError
from texref.oracle.reports.failure import Lines, format_inputs
from texref.oracle.suite.case import Case, reference_case
from texref.oracle.suite.random_inputs import RandomInputs, noise

STEPS, STEPS_PER_VALUE = 10_000_000, 1000  # One call has room for a bubble sort, and worse.
STEPS_AFTER_A_STOP = 25_000
TIMEOUTS_TO_LOSE = 1.25  # A function's stopped calls may take so many timeouts in all.
TEST_SECONDS_AFTER_STOPS = 3  # A property gets this once stopped ones have taken three timeouts.
SMALL_INPUT = 5000  # An input of more values gets three timeouts, as a property test does.
LONGEST_CALL = 30_000  # Characters. An input that could not be shrunk to this is only described.
RANDOM_CASES = 25
RANDOM_FOR_HALF = 2  # Enough to tell memorised answers. With more, the seed's luck would decide.
MEASURED_SIDE = 128
NO_LOOP, ONE_LOOP = 0.5, 1.5  # Steps for each pixel that earn the port all, or half, of its marks.
NOT_STARTED = "not started"


@dataclass(frozen=True)
class Mark:
    """The mark for one ``part`` of the lab: a ``share`` from 0 to 1 of what it is ``out_of``.

    ``summary`` is one line for the table of marks, and ``feedback`` holds titled lines.
    ``secret`` says that the feedback shows a random input. ``file`` is what was marked.
    """

    share: float
    summary: str
    feedback: Lines = field(default_factory=list)
    secret: bool = False
    part: str = ""
    out_of: float = 0
    file: str = ""

    @property
    def marks(self) -> float:
        """Return the marks that were earned."""
        return round(self.share * self.out_of, 2)


class StudentFunction:
    """The function ``name`` in a student's file, which a worker calls on one case after another.

    The reference stands in for the ``earlier`` exercises. ``is_right`` tells whether the student's
    own answer to one of those earned full marks.
    """

    def __init__(
        self, worker: Worker, file: File, name: str, part: str, is_right: Callable[[str], bool]
    ) -> None:
        self.worker, self.file, self.name, self.is_right = worker, file, name, is_right
        self.operation = name.removeprefix(FAST)
        self.earlier = EXERCISES[: EXERCISES.index(part)] if part in EXERCISES else ()
        self.stopped = False  # Whether a call has been stopped at a limit.
        self.seconds_to_lose = TIMEOUTS_TO_LOSE * worker.timeout
        self.steps = 0  # The steps that the last call took.
        self.refusal = ""  # The reference's reason for refusing the student's arguments.
        self._endless: set[str] = set()  # The student's earlier exercises that hung a call.

    def run(self, case: Case) -> Outcome:
        """Judge one case. If it fails, try the student's earlier exercises, right ones first."""
        if self.seconds_to_lose <= 0:
            return Outcome(case, Status.NOT_RUN)
        stands_in = set(self.earlier)
        first, reply = self._call(case, stands_in)
        if first.status == Status.HUNG:
            self.stopped = True
            self.seconds_to_lose -= reply["seconds"]
            return first
        if first.status == Status.WRONG and case.name != "random":
            self.refusal = self.refusal or reply["refusal"]
        while first.failed and (used := set(reply["stood in"]) - self._endless):
            own = set(filter(self.is_right, sorted(used))) or used
            stands_in -= own
            again, reply = self._call(case, stands_in)
            if not again.failed:
                return again
            if again.status == Status.HUNG:
                self._endless |= own
                break
        return first

    def _call(self, case: Case, stands_in: set[str]) -> tuple[Outcome, dict[str, Any]]:
        """Call the function once, with the reference for some exercises, and judge the reply."""
        steps, seconds = STEPS, self.worker.timeout
        if self.stopped:  # Full marks are gone, so the other inputs need not take as long.
            steps, seconds = STEPS_AFTER_A_STOP, seconds / 10
        request = {
            "function": self.name,
            "operation": case.operation,
            "inputs": case.inputs,
            "earlier": self.earlier,
            "stands in": sorted(stands_in),
            "steps": steps + STEPS_PER_VALUE * case.size,
            "seconds": 3 * seconds if case.size > SMALL_INPUT else seconds,
        }
        try:
            reply = self.worker.ask(self.file, "call", **request)
        except PortError as error:
            reply = {"error": str(error), "stopped": True, "seconds": seconds}
        if reply.get("stopped"):
            return Outcome(case, Status.HUNG, reply["error"]), reply
        self.steps = reply["steps"]
        return judge(case, reply, "float64"), reply


def mark_function(function: StudentFunction, seed: int) -> Mark:
    """Give full marks if all inputs pass, and half if half the fixed and a few random ones do."""
    fixed, drawn = _fixed_cases(function.operation), _random_cases(function.operation, seed)
    may_fail = {"fixed": len(fixed) / 2, "random": len(drawn) - RANDOM_FOR_HALF}
    outcomes = []
    for case in sorted([*fixed, *drawn], key=lambda case: case.size):
        settled = function.stopped and min(may_fail.values()) < 0  # Each further stop takes long.
        outcome = Outcome(case, Status.NOT_RUN) if settled else function.run(case)
        if outcome.status != Status.PASSED:
            may_fail["random" if case.name == "random" else "fixed"] -= 1
        if outcome.status != Status.NOT_RUN:
            outcomes.append(outcome)
    passed = sum(not outcome.failed for outcome in outcomes)
    summary = f"{passed} of {len(outcomes)} inputs pass"
    if passed == len(fixed) + len(drawn):
        return Mark(1, summary)
    too_few = [kind for kind, left in may_fail.items() if left < 0]
    if len(outcomes) < len(fixed) + len(drawn):
        summary += ", and the rest were not tried"
    elif too_few and 2 * passed >= len(outcomes):
        summary += f", but too few of the {too_few[0]} ones"
    return Mark(0 if too_few else 0.5, summary, *_feedback(function, outcomes))


def mark_ported(function: StudentFunction, seed: int) -> Mark:
    """Mark one function of the port on being right, and then on how far it has left the loops."""
    mark, worst = mark_function(function, seed), 0.0
    if not mark.share:
        return mark
    for case in _measured_cases(function.operation):
        outcome = function.run(case)
        if outcome.status == Status.PASSED:  # Code that fails at once must not pass for fast.
            worst = max(worst, function.steps / case.size)
        elif mark.share == 1:
            mark = Mark(0.5, mark.summary, *_feedback(function, [outcome]))
    if not worst:
        return replace(mark, share=0, summary=f"{mark.summary}, but no large image does")
    if worst < NO_LOOP:
        return mark
    advice = f"Under {NO_LOOP} earns full marks: replace each loop over pixels or coefficients"
    lines = [*mark.feedback, ("speed", f"it takes {worst:.2f} steps for each pixel. {advice}")]
    share = mark.share / 2 if worst < ONE_LOOP else 0
    return Mark(share, f"{mark.summary}, but it still loops", lines, mark.secret)


def mark_properties(worker: Worker, file: File, tests: list[str], parts: Collection[str]) -> Mark:
    """Mark a student's tests by the mistakes that they catch in the ``parts`` that are set."""
    if not tests:
        return Mark(0, NOT_STARTED)
    missed = mistakes = mistakes_for(parts)
    feedback, seconds_to_lose = [], 3 * worker.timeout
    for test in tests:
        seconds = 3 * worker.timeout
        if seconds_to_lose <= 0:
            seconds = min(seconds, TEST_SECONDS_AFTER_STOPS)
        try:
            names = [each.name for each in missed]
            found = worker.ask(file, "test", test=test, mistakes=names, seconds=seconds)
        except PortError as error:
            found = {"caught": [], "problem": f"is not used: {error}", "seconds lost": seconds}
        seconds_to_lose -= found["seconds lost"]
        missed = [each for each in missed if each.name not in found["caught"]]
        if found["problem"]:
            feedback.append(("problem", f"{test} {found['problem']}"))
    caught, needed = len(mistakes) - len(missed), needed_for_full_marks(mistakes)
    if caught < needed:
        where = Counter(mistake.operation for mistake in missed)
        worst = next(each for each in missed if each.operation == where.most_common()[0][0])
        feedback.append(("not caught", ", ".join(f"{n} in {name}" for name, n in where.items())))
        feedback.append(("hint", f"one that slips through, in {worst.operation}: {worst.symptom}"))
    summary = f"{caught} of {len(mistakes)} mistakes caught; {needed} earn full marks"
    return Mark(min(caught / needed, 1), summary, feedback)


def _feedback(function: StudentFunction, outcomes: list[Outcome]) -> tuple[Lines, bool]:
    """Shrink an input that fails, and give hints. Also say whether that input is a random one."""
    failures = [outcome for outcome in outcomes if outcome.failed]
    smallest = min(failures, key=lambda each: (each.case.name == "random", each.case.size))
    shown = shrink(smallest, function.run, seconds=function.worker.timeout / 2).outcome
    lines = [("input", _as_call(function.name, shown.case)), ("problem", shown.message)]
    if shown.status == Status.WRONG and shown.result is None:
        lines.append(("hint", "nothing is returned. End with return: print only shows a value"))
    elif "NotImplementedError" not in shown.message:
        found = diagnose(outcomes, "float64")
        if found.mistake or function.refusal:
            lines.append(("hint", found.mistake.symptom if found.mistake else function.refusal))
        else:
            lines += [("hint", clue) for clue in found.clues]
    return lines, shown.case.name == "random"


def _as_call(name: str, case: Case) -> str:
    """Write a case as a call that a student can paste, with the types that the grader passes."""

    def written(*arguments: Any, **options: Any) -> list[str]:
        texts = [_as_literal(each) for each in arguments]
        return texts + [f"{option}={value!r}" for option, value in options.items()]

    text = f"{name}({', '.join(call(written, case.operation, case.inputs))})"
    return text if len(text) < LONGEST_CALL else format_inputs(case)


def _as_literal(value: object) -> str:
    """Write an argument as a Python expression."""
    if not isinstance(value, np.ndarray):
        return repr(value)
    dtype = f"np.{value.dtype.type.__name__}"
    if value.size > 25 and len(np.unique(value)) == 1:
        return f"np.full({value.shape}, {value.item(0)!r}, {dtype})"
    return f"np.array({value.tolist()}, {dtype})"


@cache
def _fixed_cases(name: str) -> list[Case]:
    """Return the oracle's small cases. A histogram gets large ones too, to overflow its counts."""
    fair = cases(name, precision="float64")
    return [case for case in fair if case.size <= SMALL_INPUT or name == "histogram"]


@cache
def _random_cases(name: str, seed: int) -> list[Case]:
    """Draw cases from a seed, and leave out those that rounding could decide."""
    inputs = RandomInputs(Random(f"{seed} {name}").randint, large=False)
    drawn = (reference_case(name, "random", inputs.inputs(name)) for _ in range(RANDOM_CASES))
    return [case for case in drawn if "float64" in case.tolerances]


@cache
def _measured_cases(name: str) -> list[Case]:
    """Return the large images on which a ported function's steps are counted."""
    options: list[dict[str, Any]] = [{}]
    if name == "pbe_features":
        other = {"wavelet": "db2", "level": 1, "pooling": "ranked", "energy": "rms"}
        options = [{"percent": 100}, {"percent": 100, "patch": 3, **other}]
    image = noise(MEASURED_SIDE, MEASURED_SIDE)
    return [reference_case(name, "measured", {"image": image, **each}) for each in options]
