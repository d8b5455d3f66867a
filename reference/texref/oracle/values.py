"""Convert and measure inputs and results, which are nested lists or arrays within lists."""

import inspect
from typing import Any

import numpy as np

from texref.oracle.model import Array


def as_json(value: Any, keep_arrays: bool = False) -> Any:
    """Turn arrays, tuples and NumPy's numbers into lists and Python's numbers."""
    if keep_arrays and isinstance(value, np.ndarray) and value.ndim and value.dtype.kind in "iuf":
        return np.asarray(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, list | tuple | zip | map | range) or inspect.isgenerator(value):
        return [i if type(i) in (int, float) else as_json(i, keep_arrays) for i in value]
    return value


def numbers(value: Any) -> list[Any]:
    """Return the items of nested lists and arrays as one flat list."""
    if isinstance(value, np.ndarray):
        return list(value.ravel().tolist())
    if not isinstance(value, list):
        return [value]
    if not any(isinstance(item, list | np.ndarray) for item in value):
        return value
    return [number for item in value for number in numbers(item)]


def arrays_in(value: Any) -> list[Array]:
    """Return the arrays in some nested lists or tuples."""
    if isinstance(value, list | tuple):
        return [
            array for item in value if type(item) not in (int, float) for array in arrays_in(item)
        ]
    return [value] if isinstance(value, np.ndarray) else []


def flat(value: Any) -> Array:
    """Return every number in nested lists and arrays as one vector, which may be a view."""
    if isinstance(value, np.ndarray):
        return value.ravel()
    if isinstance(value, list | tuple) and arrays_in(value):
        return np.concatenate([flat(item) for item in value])
    return np.array(numbers(value), float)


def shape(value: Any) -> tuple[int, ...]:
    """Return the lengths of nested lists, as far as they are regular."""
    if not isinstance(value, list):
        return value.shape if isinstance(value, np.ndarray) else ()
    inner = {shape(item) for item in value}
    return (len(value), *(inner.pop() if len(inner) == 1 else ()))


def format_shape(lengths: tuple[int, ...]) -> str:
    """Write a shape as in "3 x 4"."""
    return " x ".join(map(str, lengths))


def is_number(value: Any) -> bool:
    """Tell numbers from booleans, text and the rest."""
    return type(value) is float or (type(value) is int and value.bit_length() < 1000)
