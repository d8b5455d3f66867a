"""The comparison, for a port's own tests."""

from typing import Any

from texref.core.checks import as_choice
from texref.oracle.diagnosis import diagnose
from texref.oracle.outcomes import judge
from texref.oracle.reports.failure import fields, format_lines
from texref.oracle.suite.case import Case
from texref.oracle.suite.tolerances import UNITS
from texref.oracle.values import as_json
from texref.text import printable


def assert_conforms(case: Case, result: Any, precision: str = "float64") -> float:
    """Raise an ``AssertionError`` that explains itself, unless a result is right for its case.

    Return the worst error as a share of its tolerance, from 0 to 1.
    """
    __tracebackhide__ = True
    if not case.fair(as_choice(precision, "precision", UNITS)):
        raise ValueError(f"{case} is not fair in {precision}: use cases(precision={precision!r})")
    outcome = judge(case, {"result": as_json(result, case.arrays)}, precision)
    if outcome.failed:
        details = format_lines(fields(diagnose([outcome], precision)))
        raise AssertionError(f"{printable(outcome.message)}\n{details}")
    return outcome.share
