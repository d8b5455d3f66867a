"""Check a port against the reference, and say why it is wrong.

``texref conform`` does the whole job. A port's own pytest suite can use these instead:

    @pytest.mark.parametrize("case", cases("gf_operator"), ids=str)
    def test_operator(case):
        assert_conforms(case, case.run(my_gf_operator))

``texref.oracle.strategies`` draws random cases for Hypothesis.
"""

from texref.oracle.assertion import assert_conforms
from texref.oracle.published import ReferenceChangedError
from texref.oracle.run import cases
from texref.oracle.suite.case import Case
from texref.oracle.suite.own_images import image_case
from texref.oracle.suite.reference import check_reference
from texref.oracle.suite.vectors import export_vectors

__all__ = [
    "Case",
    "ReferenceChangedError",
    "assert_conforms",
    "cases",
    "check_reference",
    "export_vectors",
    "image_case",
]
