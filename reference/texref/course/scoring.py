"""The rules: what a function, the properties and the port earn, and what the student is told."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cache
from random import Random
from typing import Any

from texref.course.exercises import FAST, PORTED
from texref.course.properties import enough, mistakes_for
from texref.course.session import SMALL_INPUT, Session
from texref.oracle import cases
from texref.oracle.diagnosis import diagnose
from texref.oracle.outcomes import Outcome, Status
from texref.oracle.ports.process import PortError
from texref.oracle.reports.failure import format_inputs
from texref.oracle.suite.case import Case, reference_case
from texref.oracle.suite.random_inputs import RandomInputs, noise

RANDOM_CASES = 25
RANDOM_FOR_HALF = 2  # Enough to tell memorised answers. With more, the seed's luck would decide.
MEASURED_SIDE = 128
NO_LOOP, ONE_LOOP = 0.5, 1.5  # Steps for each pixel that earn the port all, or half, of its marks.
NOT_STARTED = "not started"
Lines = list[tuple[str, str]]


@dataclass(frozen=True)
class Mark:
    """The ``share`` of a part that was earned, a few words on it, and titled lines of feedback.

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
        return round(self.share * self.out_of, 2)


def mark_function(session: Session, name: str, seed: int) -> Mark:
    """Give all for every input, and half for half of the fixed and a few of the random ones."""
    fixed, drawn = _fixed_cases(name), _random_cases(name, seed)
    outcomes: list[Outcome] = []
    short, session.stuck, session.refusal = "", False, ""
    groups = ("random", drawn, RANDOM_FOR_HALF), ("fixed", fixed, len(fixed) / 2)
    for kind, group, needed in groups:
        failures = stops = 0
        for case in group:
            outcomes.append(outcome := session.put(case))
            failures += outcome.failed
            stops += outcome.status == Status.HUNG
            short = kind if len(group) - failures < needed else short
            if stops and short:  # The mark is settled, and each stop takes long.
                break
    passed = sum(not outcome.failed for outcome in outcomes)
    summary = f"{passed} of {len(outcomes)} inputs pass"
    summary += ", and the rest were not tried" * (len(outcomes) < len(fixed) + len(drawn))
    if passed == len(outcomes):
        return Mark(1, summary)
    if short and 2 * passed >= len(outcomes):
        summary += f", but too few of the {short} ones"
    return Mark(0 if short else 0.5, summary, *_feedback(outcomes, session.refusal))


def mark_port(session: Session, names: list[str], seed: int) -> Mark:
    """Mark each ported function on being right, and then on leaving the loops."""
    prefix = FAST if any(FAST + name in names for name in PORTED) else ""
    share, summaries, feedback, secret = 0.0, [], [], False
    for name in PORTED:
        theirs = prefix + name
        mark = mark_function(session, name, seed) if theirs in names else missing(theirs)
        if mark.share:
            mark = _for_speed(mark, session, name)
        share += mark.share / len(PORTED)
        secret |= mark.secret
        summaries.append(f"{theirs}: {mark.summary}")
        feedback += [("function", theirs), *mark.feedback] if mark.feedback else []
    return Mark(share, "; ".join(summaries), feedback, secret)


def mark_properties(session: Session, tests: list[str], parts: Collection[str]) -> Mark:
    """Mark a student's tests by the mistakes that they catch in the ``parts`` that are set."""
    if not tests:
        return Mark(0, NOT_STARTED)
    missed = mistakes = mistakes_for(parts)
    feedback = []
    for test in tests:
        try:
            found = session.ask("test", 4, test=test, mistakes=[each.name for each in missed])
        except PortError as error:
            found = {"caught": [], "problem": f"is not used: {error}"}
        missed = [each for each in missed if each.name not in found["caught"]]
        feedback += [("problem", f"{test} {found['problem']}")] if found["problem"] else []
    caught, needed = len(mistakes) - len(missed), enough(mistakes)
    if caught < needed:
        where = Counter(mistake.operation for mistake in missed)
        worst = next(each for each in missed if each.operation == where.most_common()[0][0])
        feedback.append(("not caught", ", ".join(f"{n} in {name}" for name, n in where.items())))
        feedback.append(("hint", f"one that slips through, in {worst.operation}: {worst.symptom}"))
    summary = f"{caught} of {len(mistakes)} mistakes caught; {needed} earn full marks"
    return Mark(min(caught / needed, 1), summary, feedback)


def missing(name: str) -> Mark:
    """Give nothing for a function that is not there."""
    return Mark(0, f"there is no function {name}")


def _feedback(outcomes: list[Outcome], refusal: str) -> tuple[Lines, bool]:
    """Show a small input that fails, and a random one only if no published one does."""
    failures = [outcome for outcome in outcomes if outcome.failed]
    shown = min(failures, key=lambda each: (each.case.name == "random", each.case.size))
    lines = [("input", format_inputs(shown.case)), ("problem", shown.message)]
    if shown.status == Status.WRONG and shown.result is None:
        lines.append(("hint", "nothing is returned. End with return: print only shows a value"))
    elif "NotImplementedError" not in shown.message:
        found = diagnose(outcomes, "float64")
        hints = [found.mistake.symptom] if found.mistake else [refusal] if refusal else found.clues
        lines += [("hint", hint) for hint in hints]
    return lines, shown.case.name == "random"


def _for_speed(mark: Mark, session: Session, name: str) -> Mark:
    """Scale a ported function's mark by how far it has left the loops."""
    worst = 0.0
    for case in _measured_cases(name):
        outcome = session.put(case)
        if outcome.failed and mark.share == 1:
            lines = [("input", format_inputs(case)), ("problem", outcome.message)]
            mark = Mark(0.5, mark.summary, lines)
        # Code that fails at once must not pass for fast.
        worst = max(worst, session.steps / case.size if not outcome.failed else 0)
    if not worst:
        return replace(mark, share=0, summary=f"{mark.summary}, but no large image does")
    if worst < NO_LOOP:
        return mark
    advice = f"Under {NO_LOOP} earns full marks: replace each loop over pixels or coefficients"
    lines = [*mark.feedback, ("speed", f"it takes {worst:.2f} steps for each pixel. {advice}")]
    share = mark.share / 2 if worst < ONE_LOOP else 0
    return Mark(share, f"{mark.summary}, but it still loops", lines, mark.secret)


@cache
def _fixed_cases(name: str) -> list[Case]:
    fair = cases(name, precision="float64")
    small = [case for case in fair if case.size <= SMALL_INPUT or name == "histogram"]
    return sorted(small, key=lambda case: case.size)


@cache
def _random_cases(name: str, seed: int) -> list[Case]:
    maker = RandomInputs(Random(f"{seed} {name}").randint, large=False)
    drawn = (reference_case(name, "random", maker.inputs(name)) for _ in range(RANDOM_CASES))
    return [case for case in drawn if "float64" in case.tolerances]


@cache
def _measured_cases(name: str) -> list[Case]:
    options: list[dict[str, Any]] = [{}]
    if name == "pbe_features":
        other = {"wavelet": "db2", "level": 1, "pooling": "ranked", "energy": "rms"}
        options = [{"percent": 100}, {"percent": 100, "patch": 3, **other}]
    image = noise(MEASURED_SIDE, MEASURED_SIDE)
    return [reference_case(name, "measured", {"image": image, **each}) for each in options]
