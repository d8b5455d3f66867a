"""Work out what every form of report says: the largest sizes checked, and what was left out."""

from collections import Counter
from collections.abc import Callable

from texref.oracle.diagnosis import Diagnosis
from texref.oracle.outcomes import Status
from texref.oracle.run import Run
from texref.oracle.suite.case import Case
from texref.oracle.values import format_shape
from texref.text import counted, some_of

Replay = Callable[[Diagnosis], str]
"""Returns the command that shows a failure again."""

NOTHING = (
    "nothing was checked. A port must define at least one selected operation under its public "
    "name, such as gf_operator, and for --images one that takes an image"
)


def largest_passed(run: Run) -> dict[str, Case]:
    """Return each operation's largest case that passed."""
    passed = [e.case for e in run.all_outcomes if e.status == Status.PASSED and not e.case.invalid]
    return {case.operation: case for case in sorted(passed, key=lambda c: c.size) if case.sides}


def not_offered(run: Run) -> list[str]:
    """Name the selected operations that the port does not have."""
    statuses = {name: {e.status for e in each} for name, each in run.outcomes.items()}
    return [name for name in statuses if statuses[name] == {Status.UNSUPPORTED}]


def left_out(run: Run) -> list[str]:
    """Say what the verdict does not cover."""
    absent = not_offered(run)
    lines = [f"not offered: {', '.join(absent)}"] if absent else []
    reasons = Counter(each.message for each in run.all_outcomes if each.status == Status.LEFT_OUT)
    offered = [name for name in run.outcomes if name not in absent]
    reasons["the port calls them unsupported"] = run.counts(*offered)["unsupported"]
    lines += [f"{counted(count, 'case')}: {reason}" for reason, count in reasons.items() if count]
    if cropped := {e.file: e.pixels for e in run.image_checks if e.pixels != e.whole}:
        files = some_of(f"{file} ({format_shape(pixels)})" for file, pixels in cropped.items())
        lines.append(f"all but the middle of images that are too large to send: {files}")
    return lines


def notes(run: Run) -> list[str]:
    """Return the notes on the port, and the reason for a verdict that has no cases behind it."""
    return [*run.notes, NOTHING] if run.checked_nothing else [*run.notes]
