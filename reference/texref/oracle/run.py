"""A whole run of the oracle against one port: the fixed cases, random ones, then the diagnoses."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from random import Random

from texref.oracle.diagnosis import Diagnosis, diagnose
from texref.oracle.operations import OPERATIONS
from texref.oracle.outcomes import FAILURES, Outcome, Status, run_again, run_case, run_cases
from texref.oracle.own_images import ImageCheck, ImageRun
from texref.oracle.ports import Port
from texref.oracle.suite.case import Case, reference_case
from texref.oracle.suite.random_inputs import RandomInputs
from texref.oracle.timing import Timing

COUNTED = ("passed", "failed", "unsupported", "left out", "lenient", "not run")
SHRINKING_SECONDS = 4.0  # For all the failing operations together.


@dataclass
class Run:
    """A run holds the outcomes of each operation, and a diagnosis of each one that failed."""

    precision: str
    images: ImageRun | None = None
    outcomes: dict[str, list[Outcome]] = field(default_factory=dict)
    diagnoses: dict[str, Diagnosis] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    timings: list[Timing] = field(default_factory=list)

    @property
    def all_outcomes(self) -> list[Outcome]:
        return [outcome for outcomes in self.outcomes.values() for outcome in outcomes]

    @property
    def image_checks(self) -> list[ImageCheck]:
        return self.images.checks if self.images else []

    @property
    def checked_nothing(self) -> bool:
        """Whether no answer to a valid input was judged, or none on the images that were given."""
        valid = [each for each in self.all_outcomes if not each.case.invalid] or self.all_outcomes
        counts = [tally(valid), tally(self.images.checks)] if self.images else [tally(valid)]
        return not all(each["passed"] or each["failed"] for each in counts)

    @property
    def passed(self) -> bool:
        return not self.diagnoses and not self.checked_nothing

    def counts(self, *operations: str) -> dict[str, int]:
        """Count how the cases and the images of some operations ended."""
        outcomes = [each for name in operations for each in self.outcomes[name]]
        return tally([*outcomes, *(e for e in self.image_checks if e.operation in operations)])


def tally(outcomes: Iterable[Outcome | ImageCheck]) -> dict[str, int]:
    """Count outcomes by their status, with all kinds of failure as one."""
    counts = Counter("failed" if e.status in FAILURES else e.status.value for e in outcomes)
    return {name: counts[name] for name in COUNTED}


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
    run, failing = Run(port.precision, images), {}
    operations = [name for name in OPERATIONS if any(case.operation == name for case in selected)]
    for number, operation in enumerate(operations, 1):
        chosen = [case for case in selected if case.operation == operation]
        chosen = [case for case in chosen if port.takes_arrays or not case.layout]
        title = f"{operation} ({number} of {len(operations)})"
        found = run_cases(port, chosen, strict, title if progress else None)
        if not any(each.failed for each in found):
            found = run_again(port, found)
        statuses = {each.status for each in found if not each.case.invalid}
        if operation in port.operations and not statuses & {Status.HUNG, Status.NOT_RUN}:
            found += _run_random_cases(port, operation, fuzz, seed)
        run.outcomes[operation] = found
        evidence = (images.failures.get(operation, []) if images else []) + found
        if any(outcome.failed for outcome in evidence):
            failing[operation] = evidence
    seconds = SHRINKING_SECONDS
    for number, (operation, evidence) in enumerate(failing.items()):
        share = seconds / (len(failing) - number)
        run.diagnoses[operation] = diagnosis = diagnose(evidence, port.precision, port, share)
        seconds -= diagnosis.shrinking_seconds
    run.notes = list(port.notes.values())
    return run


def _run_random_cases(port: Port, operation: str, count: int, seed: int) -> list[Outcome]:
    """Run random cases that rounding cannot decide, until ``count`` have run or one fails."""
    maker = RandomInputs(Random(f"{seed} {operation}").randint)
    outcomes: list[Outcome] = []
    while len(outcomes) < count and not (outcomes and outcomes[-1].failed):
        case = reference_case(operation, "random", maker.inputs(operation))
        if case.fair(port.precision):
            outcomes.append(run_case(port, case))
    return outcomes
