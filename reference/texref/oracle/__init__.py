"""Check a port against the reference, and say why it is wrong.

``texref conform`` does the whole job. A port's own pytest suite can use these instead:

    @pytest.mark.parametrize("case", cases("gf_operator"), ids=str)
    def test_operator(case):
        assert_conforms(case, case.run(my_gf_operator))

``texref.oracle.strategies`` draws random cases for Hypothesis.

To read the code, start at ``run.py``, which takes each case through these in order:

    suite/         the cases: inputs, tolerances, and answers from the vectors or ``model.py``
    ports/         start the port, and send it a request
    outcomes.py    judge its reply, with ``comparison.py``
    diagnosis/     shrink a failure, and measure what the failures have in common
    mistakes/      name a failure that a catalogued mistake reproduces exactly
    reports/       write text, JSON and JUnit XML
"""

from typing import Any

from texref.core.checks import InputError, as_choice
from texref.oracle.diagnosis import diagnose
from texref.oracle.outcomes import judge
from texref.oracle.own_images import image_case
from texref.oracle.published import ReferenceChangedError
from texref.oracle.reports.failure import diagnosis_lines, format_lines
from texref.oracle.suite import cases, export_vectors
from texref.oracle.suite.case import Case
from texref.oracle.suite.reference import check_reference
from texref.oracle.suite.tolerances import UNITS
from texref.oracle.values import as_json
from texref.text import printable

__all__ = [
    "Case",
    "ReferenceChangedError",
    "assert_conforms",
    "cases",
    "check_reference",
    "export_vectors",
    "image_case",
]


def assert_conforms(case: Case, result: Any, precision: str = "float64") -> float:
    """Raise an ``AssertionError`` that explains itself, unless a result is right for its case.

    Return the worst error as a share of its tolerance, from 0 to 1.
    """
    __tracebackhide__ = True
    if not case.fair(as_choice(precision, "precision", UNITS)):
        raise InputError(f"{case} is not fair in {precision}: use cases(precision={precision!r})")
    outcome = judge(case, {"result": as_json(result, case.arrays)}, precision)
    if outcome.failed:
        details = format_lines(diagnosis_lines(diagnose([outcome], precision)))
        raise AssertionError(f"{printable(outcome.message)}\n{details}")
    return outcome.share
