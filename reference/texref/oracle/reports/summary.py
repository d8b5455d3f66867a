"""What a verdict covers: the largest size that was checked, and what was left out."""

from collections import Counter

from texref.oracle.image_runs import Checked
from texref.oracle.outcomes import FAILURES, Status
from texref.oracle.run import Run
from texref.oracle.suite.case import Case
from texref.oracle.values import sides
from texref.text import counted, some_of

JUDGED = (Status.PASSED, *FAILURES)
NOTHING = (
    "nothing was checked. A port must define at least one selected operation under its public "
    "name, such as gf_operator, and for --images one that takes an image"
)
LOOSE = (
    "float32's tolerance for energies lets a table of running sums pass, so it grows with the "
    "band: from 0.1% of the largest coefficient at 64 x 64 to 12% at 540 x 960"
)


def largest(run: Run) -> dict[str, Case]:
    """Return each operation's largest case that passed."""
    passed = [e.case for e in run.all_outcomes if e.status == Status.PASSED and not e.case.invalid]
    return {case.operation: case for case in sorted(passed, key=lambda c: c.size) if case.sides}


def not_offered(run: Run) -> list[str]:
    """Name the selected operations that the port has none of."""
    statuses = {name: {e.status for e in each} for name, each in run.outcomes.items()}
    return [name for name in statuses if statuses[name] == {Status.UNSUPPORTED}]


def left_out(run: Run) -> list[str]:
    """Say what the verdict does not cover."""
    absent = not_offered(run)
    reasons = Counter(run.left_out)
    for each in run.all_outcomes:
        if each.status == Status.LEFT_OUT:
            reasons[each.message] += 1
        elif each.status == Status.UNSUPPORTED and each.case.operation not in absent:
            reasons["the port calls them unsupported"] += 1
    lines = [f"{counted(count, 'case')}: {reason}" for reason, count in reasons.items() if count]
    if absent:
        lines.insert(0, f"not offered: {', '.join(absent)}")
    if cropped := {e.file: e.pixels for e in run.image_checks if e.pixels != e.whole}:
        files = some_of(f"{file} ({sides(pixels)})" for file, pixels in cropped.items())
        lines.append(f"all but the middle of images that are too large to send: {files}")
    return lines


def notes(run: Run) -> list[str]:
    """Return the port's notes, and those that explain the verdict."""
    loose = run.precision == "float32" and {"patch_energy", "pbe_features"} & set(largest(run))
    return run.notes + [NOTHING] * run.checked_nothing + [LOOSE] * bool(loose)


def worst_images(run: Run) -> dict[str, Checked]:
    """Return each operation's check with the largest error. One with no result is the worst."""
    judged = [each for each in run.image_checks if each.status in JUDGED]
    ranked = sorted(judged, key=lambda each: (each.status in FAILURES, each.share))
    worst = {each.operation: each for each in ranked}
    return {name: worst[name] for name in run.outcomes if name in worst}
