"""A whole run of the oracle against one port."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import partial

from texref.oracle.diagnosis import Diagnosis, diagnose
from texref.oracle.image_runs import Checked, ImageRun
from texref.oracle.operations import OPERATIONS
from texref.oracle.outcomes import FAILURES, Outcome, Status, put_all, revisit
from texref.oracle.ports import Port
from texref.oracle.suite.case import Case
from texref.oracle.suite.real_sizes import real_cases
from texref.oracle.suite.vectors import vector_cases
from texref.oracle.timing import Timing

COUNTED = ("passed", "failed", "unsupported", "left out", "lenient", "not run")


@dataclass
class Run:
    """The outcomes by operation, with a diagnosis of each operation that failed.

    ``left_out`` counts by reason the cases that were never put, and so have no outcome.
    """

    precision: str
    images: ImageRun | None = None
    outcomes: dict[str, list[Outcome]] = field(default_factory=dict)
    diagnoses: dict[str, Diagnosis] = field(default_factory=dict)
    left_out: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    timings: list[Timing] = field(default_factory=list)

    @property
    def all_outcomes(self) -> list[Outcome]:
        return [outcome for outcomes in self.outcomes.values() for outcome in outcomes]

    @property
    def image_checks(self) -> list[Checked]:
        return self.images.checks if self.images else []

    @property
    def checked_nothing(self) -> bool:
        """Whether no answer to a valid input was judged, or none on the images that were given."""
        valid = [each for each in self.all_outcomes if not each.case.invalid] or self.all_outcomes
        counts = [tally(valid), *([tally(self.images.checks)] if self.images else [])]
        return not all(each["passed"] or each["failed"] for each in counts)

    @property
    def passed(self) -> bool:
        return not self.diagnoses and not self.checked_nothing


def tally(outcomes: Sequence[Outcome | Checked]) -> dict[str, int]:
    """Count outcomes, with all kinds of failure as one."""
    counts = Counter("failed" if e.status in FAILURES else e.status.value for e in outcomes)
    return {name: counts[name] for name in COUNTED}


def cases(
    *patterns: str,
    precision: str | None = None,
    invalid: bool = False,
    large: bool = False,
    layouts: bool = False,
) -> list[Case]:
    """Return the fixed cases whose operation or id matches a pattern, such as "dwt/db2-*".

    With no pattern, all match. With a ``precision``, only the cases that are fair in it.
    ``invalid`` adds those whose input must be refused, ``large`` those of real size, and
    ``layouts`` those whose arrays are not plain rows in memory.
    """
    chosen: dict[Case, None] = {}
    for pattern in patterns or ("*",):
        operation, _, name = pattern.partition("/")
        found = [
            case
            for each in filter(partial(fnmatchcase, pat=operation), OPERATIONS)
            for case in (*vector_cases(each), *(real_cases(each) if large or layouts else ()))
            if fnmatchcase(case.name, name or "*")
            and (layouts if case.layout else large or not case.arrays)
        ]
        if not found:
            raise ValueError(
                f"no case matches {pattern!r}. The operations: {', '.join(OPERATIONS)}"
            )
        chosen |= dict.fromkeys(found)
    fair = [case for case in chosen if precision is None or case.fair(precision)]
    return [case for case in fair if invalid or not case.invalid]


def conform(
    port: Port,
    selected: Sequence[Case],
    *,
    images: ImageRun | None = None,
    strict: bool = False,
    fuzz: int = 0,
    seed: int = 0,
    progress: bool = False,
) -> Run:
    """Check the selected cases, then ``fuzz`` random ones for each of their operations.

    Failures on the ``images``, which have been run already, are diagnosed with the rest.
    """
    run = Run(port.precision, images)
    operations = [name for name in OPERATIONS if any(case.operation == name for case in selected)]
    for number, operation in enumerate(operations, 1):
        chosen = [case for case in selected if case.operation == operation]
        chosen = [case for case in chosen if port.takes_arrays or not case.layout]
        title = f"{operation} ({number} of {len(operations)})"
        found = put_all(port, chosen, strict, title if progress else None)
        run.left_out[f"{port.precision} rounding would decide them"] += len(chosen) - len(found)
        if not any(each.failed for each in found):
            found = revisit(port, found)
        stuck = any(
            each.status in (Status.HUNG, Status.NOT_RUN) and not each.case.invalid for each in found
        )
        if fuzz and operation in port.operations and not stuck:
            from texref.oracle.fuzzing import search

            found += search(port, operation, fuzz, seed)
        run.outcomes[operation] = found
        evidence = found + (images.failures.get(operation, []) if images else [])
        if any(outcome.failed for outcome in evidence):
            run.diagnoses[operation] = diagnose(evidence, port.precision, port)
    run.notes = list(port.notes.values())
    return run
