"""Hypothesis strategies for a port's own tests. Needs the ``test`` extra."""

from collections.abc import Callable
from typing import Any

import numpy as np

try:
    from hypothesis import strategies as st
except ImportError as error:
    raise ImportError("random inputs need Hypothesis: pip install hypothesis") from error

from texref.core.arrays import Bytes
from texref.core.checks import as_choice
from texref.oracle.operations import OPERATIONS
from texref.oracle.suite.case import Case, reference_case
from texref.oracle.suite.random_inputs import RandomInputs


def random_cases(operation: str, precision: str = "float64") -> st.SearchStrategy[Case]:
    """Draw valid cases, solved by the reference, that rounding cannot make a correct port fail."""
    as_choice(operation, "operation", OPERATIONS)
    cases = _made(lambda maker: reference_case(operation, "random", maker.inputs(operation)))
    return cases.filter(lambda case: case.fair(precision))


def images(least: int = 3) -> st.SearchStrategy[Bytes]:
    """Draw images, some with sides beside the widths at which fast ports break."""
    return _made(lambda maker: np.array(maker.image(least), np.uint8))


@st.composite
def _made(draw: st.DrawFn, make: Callable[[RandomInputs], Any]) -> Any:
    return make(RandomInputs(lambda low, high: draw(st.integers(low, high))))
