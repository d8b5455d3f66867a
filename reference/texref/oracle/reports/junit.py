"""Tell a run's result as JUnit XML, in the schema that pytest keeps."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from texref.oracle.image_runs import Checked
from texref.oracle.outcomes import FAILURES, Outcome, Status
from texref.oracle.reports.failure import fields, format_lines
from texref.oracle.reports.summary import NOTHING
from texref.oracle.run import Run
from texref.text import printable

COUNTS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def as_junit(run: Run) -> str:
    """Return a report with a suite for each operation."""
    root = Element("testsuites", name="texref conform")
    for operation, outcomes in run.outcomes.items():
        suite, found = SubElement(root, "testsuite", name=operation), run.diagnoses.get(operation)
        for each in outcomes:
            details = format_lines(fields(found)) if found and each is found.smallest else None
            _add(suite, each.case.name, each, each.seconds, details)
        for check in (each for each in run.image_checks if each.operation == operation):
            _add(suite, check.file, check)
    if run.checked_nothing:
        _add_port(root, "checked-something", NOTHING)
    return _written(root)


def unfinished(reason: str) -> str:
    """Return the report of a run that gave no verdict."""
    root = Element("testsuites", name="texref conform")
    _add_port(root, "finished", reason)
    return _written(root)


def _add(
    suite: Element, name: str, came: Outcome | Checked, seconds: float = 0, text: str | None = None
) -> None:
    about = {"classname": suite.attrib["name"], "name": printable(name), "time": f"{seconds:.3f}"}
    test = SubElement(suite, "testcase", about)
    if came.status in FAILURES:
        SubElement(test, "failure", message=printable(came.message)).text = text
    elif came.status != Status.PASSED:
        why = f": {came.message}" if came.status == Status.LEFT_OUT else ""
        SubElement(test, "skipped", message=came.status.value + why)


def _add_port(root: Element, name: str, message: str) -> None:
    suite = SubElement(root, "testsuite", name="port")
    test = SubElement(suite, "testcase", classname="port", name=name, time="0.000")
    SubElement(test, "failure", message=printable(message))


def _written(root: Element) -> str:
    for element in [root, *root]:
        for name, tag in COUNTS.items():
            if element is not root or name != "skipped":  # The schema has none for the root.
                element.set(name, str(len(list(element.iter(tag)))))
        seconds = sum(float(test.attrib["time"]) for test in element.iter("testcase"))
        element.set("time", f"{seconds:.3f}")
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, "unicode")}\n'
