"""Write the reports of a run that programs read: JSON, JUnit XML, and the failing requests."""

import json
import math
import re
from collections import Counter
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from texref.data.files import write_text
from texref.oracle.diagnosis import Diagnosis
from texref.oracle.operations import SPEC_VERSION
from texref.oracle.outcomes import FAILURES, Outcome, Status
from texref.oracle.reports import NOTHING, Replay, largest_passed, left_out, notes
from texref.oracle.reports.failure import advice, diagnosis_lines, format_lines, observation
from texref.oracle.run import Run
from texref.oracle.timing import Timing
from texref.oracle.values import as_json
from texref.text import printable

LARGEST_SHOWN = 100_000  # Values of a failing input. A larger one is named by its id alone.
JUNIT_COUNTS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def as_data(run: Run, replay: Replay) -> dict[str, Any]:
    """Return all that a run found, ready for JSON."""
    return {
        "passed": run.passed,
        "spec": SPEC_VERSION,
        "precision": run.precision,
        "counts": run.counts(*run.outcomes),
        "largest": {name: case.sides for name, case in largest_passed(run).items()},
        "left_out": left_out(run),
        "notes": notes(run),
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
    """Return one diagnosis as the JSON report has it."""
    shown, shrunk, mistake = found.smallest, found.shrunk, found.mistake
    if shrunk and not found.stage and shown.case.name == "random":  # It has no stored input.
        shown = shrunk.outcome
    return _input_and_error(shown) | {
        "case": shown.case.id,
        "purpose": found.smallest.case.purpose,
        "extent": observation(shown, found.precision),
        "stage": found.earliest,
        "shrunk": shrunk and _input_and_error(shrunk.outcome) | {"edge": shrunk.edge},
        "clauses": found.clauses,
        "mistake": mistake and mistake.name,
        "kind": mistake and ("reading" if mistake.reading else "bug"),
        "advice": mistake and advice(mistake),
        "clues": found.clues,
        "built_to_test": found.purposes,
    }


def _input_and_error(outcome: Outcome) -> dict[str, Any]:
    case, is_small = outcome.case, outcome.case.size <= LARGEST_SHOWN
    return {
        "operation": case.operation,
        "input": {name: as_json(each) for name, each in case.inputs.items()} if is_small else None,
        "expected": as_json(case.expected) if is_small else None,
        "message": outcome.message,
    }


def _timing(timing: Timing) -> dict[str, Any]:
    return {
        "operation": timing.case.operation,
        "case": timing.case.id,
        "seconds": timing.port,
        "includes_json": timing.with_json,
        "plain_seconds": timing.plain,
        "compiled_seconds": timing.compiled,
        "speed_up_on_plain": timing.speed_up(timing.plain),
        "speed_up_on_compiled": timing.speed_up(timing.compiled),
    }


def failure_paths(folder: str, operation: str) -> list[Path]:
    """Return where an operation's failing request, the right reply and the port's are saved."""
    return [
        Path(folder, f"{operation}.{part}.json") for part in ("request", "expected", "returned")
    ]


def save_failures(run: Run, folder: str) -> None:
    """Save the smallest failing request of each operation and both replies, as protocol lines."""
    for operation, found in run.diagnoses.items():
        outcome = found.shrunk.outcome if found.shrunk else found.smallest
        case = outcome.case
        messages = [
            {"operation": case.operation, "input": case.request},
            {"invalid": "refuse this input"} if case.invalid else {"result": case.expected},
            {"error": outcome.message} if outcome.result is None else {"result": outcome.result},
        ]
        for path, message in zip(failure_paths(folder, operation), messages, strict=True):
            write_text(path, json.dumps({"id": 1, **message}, default=as_json) + "\n")
        run.notes.append(f"the failing request is saved as {failure_paths(folder, operation)[0]}")


def as_junit(run: Run) -> str:
    """Return a JUnit report with a suite for each operation, in the schema that pytest keeps."""
    root = Element("testsuites", name="texref conform")
    for operation, outcomes in run.outcomes.items():
        suite, found = SubElement(root, "testsuite", name=operation), run.diagnoses.get(operation)
        tests = [(each.case.name, each.status, each.message, each.seconds) for each in outcomes]
        tests += [
            (e.file, e.status, e.message, 0) for e in run.image_checks if e.operation == operation
        ]
        for name, status, message, seconds in tests:
            test = _add_test(suite, name, status, message, seconds)
            if found and status in FAILURES and name == found.smallest.case.name:
                test[0].text = format_lines(diagnosis_lines(found))
    if run.checked_nothing:
        _add_test(
            SubElement(root, "testsuite", name="port"), "checked-something", Status.WRONG, NOTHING
        )
    return _as_xml(root)


def unfinished_junit(reason: str) -> str:
    """Return the JUnit report of a run that gave no verdict."""
    root = Element("testsuites", name="texref conform")
    _add_test(SubElement(root, "testsuite", name="port"), "finished", Status.WRONG, reason)
    return _as_xml(root)


def _add_test(
    suite: Element, name: str, status: Status, message: str, seconds: float = 0
) -> Element:
    about = {"classname": suite.attrib["name"], "name": printable(name), "time": f"{seconds:.3f}"}
    test = SubElement(suite, "testcase", about)
    if status in FAILURES:  # GitLab shows a failure's content, and not its attribute.
        content = "\n".join(map(printable, message.split("\n")))
        SubElement(test, "failure", message=printable(message)).text = content
    elif status != Status.PASSED:
        why = f": {message}" if status == Status.LEFT_OUT else ""
        SubElement(test, "skipped", message=status.value + why)
    return test


def _as_xml(root: Element) -> str:
    """Number the tests that GitLab would take for one, add the totals, and write the report."""
    seen: Counter[str] = Counter()
    for test in root.iter("testcase"):
        key = re.sub("[^0-9A-Za-z]", "-", f"{test.get('classname')} {test.get('name')}")
        seen[key] += 1
        if seen[key] > 1:
            test.attrib["name"] += f" ({seen[key]})"
    for element in [root, *root]:
        for name, tag in JUNIT_COUNTS.items():
            if element is not root or name != "skipped":  # The schema has none for the root.
                element.set(name, str(len(list(element.iter(tag)))))
        seconds = sum(float(test.attrib["time"]) for test in element.iter("testcase"))
        element.set("time", f"{seconds:.3f}")
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, "unicode")}\n'
