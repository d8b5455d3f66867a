"""Tell a run's result as JSON."""

import math
from typing import Any

from texref.oracle.diagnosis import Diagnosis
from texref.oracle.operations import SPEC_VERSION
from texref.oracle.reports import summary
from texref.oracle.reports.failure import advice
from texref.oracle.reports.text import Replay
from texref.oracle.run import Run, tally
from texref.oracle.timing import Timing
from texref.oracle.values import as_json

LARGEST_SHOWN = 100_000  # Values of a failing input. A larger one is named by its id alone.


def as_data(run: Run, replay: Replay) -> dict[str, Any]:
    """Return all that a run found."""
    return {
        "passed": run.passed,
        "spec": SPEC_VERSION,
        "precision": run.precision,
        "counts": tally([*run.all_outcomes, *run.image_checks]),
        "largest": {name: case.sides for name, case in summary.largest(run).items()},
        "left_out": summary.left_out(run),
        "notes": summary.notes(run),
        "failures": [_failure(each) | {"replay": replay(each)} for each in run.diagnoses.values()],
        "images": [
            each._asdict() | {"share": each.share if math.isfinite(each.share) else None}
            for each in run.image_checks
        ],
        "bench": [_timing(each) for each in run.timings],
        "cases": [
            {"id": each.case.id, "status": each.status, "message": each.message}
            for each in run.all_outcomes
        ],
    }


def _failure(found: Diagnosis) -> dict[str, Any]:
    case, mistake = found.smallest.case, found.mistake
    shown = case.size <= LARGEST_SHOWN
    return {
        "operation": case.operation,
        "case": case.id,
        "purpose": case.purpose,
        "input": {name: as_json(each) for name, each in case.inputs.items()} if shown else None,
        "expected": as_json(case.expected) if shown else None,
        "message": found.smallest.message,
        "extent": found.extent,
        "stage": found.earliest,
        "clauses": found.clauses,
        "mistake": mistake and mistake.name,
        "kind": mistake and ("reading" if mistake.reading else "bug"),
        "advice": mistake and advice(mistake),
        "clues": found.clues,
        "built_to_test": found.purposes,
    }


def _timing(timing: Timing) -> dict[str, Any]:
    def speed_up(reference: float | None) -> float | None:
        return reference / timing.port if reference and timing.port else None

    return {
        "operation": timing.case.operation,
        "case": timing.case.id,
        "seconds": timing.port,
        "includes_json": timing.with_json,
        "plain_seconds": timing.plain,
        "compiled_seconds": timing.compiled,
        "speed_up_on_plain": speed_up(timing.plain),
        "speed_up_on_compiled": speed_up(timing.compiled),
    }
