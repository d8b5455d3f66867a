"""Hold the reference and the oracle's model to the published vectors, in case one was edited."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from texref.oracle.model import RIGHT
from texref.oracle.operations import OPERATIONS, call
from texref.oracle.published import read_vectors, reference_changed
from texref.oracle.values import as_json, numbers, shape

LARGEST_CHECKED = 5000  # Values in an input. The plain loops are slow on the few larger ones.


def check_reference(*operations: str) -> None:
    """Raise ``ReferenceChangedError`` unless the reference gives the published vectors.

    With no operation named, all are checked. Each is checked once in a process.
    """
    for operation in operations or OPERATIONS:
        _check(operation, OPERATIONS[operation])


def check_model(operation: str) -> None:
    """Hold the oracle's model to the published vectors, before it answers for a new input."""
    _check(operation, getattr(RIGHT, operation))


@cache
def _check(operation: str, function: Callable[..., Any]) -> None:
    for case in read_vectors(operation)["cases"]:
        if "expected" in case and len(numbers(list(case["input"].values()))) <= LARGEST_CHECKED:
            what = f"its {operation} fails the published vector {case['id']}"
            try:
                answer = as_json(call(function, operation, case["input"]))
                right = _agree(answer, case["expected"], case["tolerance"]["float64"])
            except Exception as error:
                raise reference_changed(f"{what} with {error!r}") from error
            if not right:
                raise reference_changed(what)


def _agree(answer: Any, expected: Any, allowed: float) -> bool:
    got, wanted = np.array(numbers(answer), float), np.array(numbers(expected), float)
    alike = shape(answer) == shape(expected) and got.shape == wanted.shape
    return alike and bool((np.abs(got - wanted) <= allowed).all())
