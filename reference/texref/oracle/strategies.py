"""Hypothesis strategies for a port's own tests. Needs the ``test`` extra."""

try:
    from hypothesis import strategies as st
except ImportError as error:
    raise ImportError("random inputs need Hypothesis: pip install hypothesis") from error

from texref.core.checks import as_choice
from texref.oracle.operations import OPERATIONS
from texref.oracle.suite.case import Case, reference_case
from texref.oracle.suite.random_inputs import RandomInputs


def random_cases(operation: str, precision: str = "float64") -> st.SearchStrategy[Case]:
    """Draw valid cases, with the reference's answers, that no correct port fails by rounding."""
    as_choice(operation, "operation", OPERATIONS)

    @st.composite
    def drawn(draw: st.DrawFn) -> Case:
        maker = RandomInputs(lambda low, high: draw(st.integers(low, high)))
        return reference_case(operation, "random", maker.inputs(operation))

    return drawn().filter(lambda case: case.fair(precision))
