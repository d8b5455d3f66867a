"""The 14 operations that a port may offer, and how a Python function is called with an input."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

import texref
from texref.oracle.model import RIGHT, Array, Model
from texref.oracle.values import as_json

SPEC_VERSION = "1.0"
PROTOCOL_VERSION = 1
Inputs = dict[str, Any]
"""An operation's arguments by name, as JSON holds them or as arrays."""

MODES = ("periodization", "symmetric")
ENERGIES = ("absolute", "squared", "rms")
POOLINGS = ("sorted", "ranked", "mean")
CLAUSES = {
    "gf_add": ("1.2",),
    "gf_operator": ("2.1", "2.2"),
    "histogram": ("3.1",),
    "normalized_cumulative": ("3.2", "3.3"),
    "gf_features": ("3.4",),
    "dwt": ("4.1", "4.2", "4.3"),
    "idwt": ("4.6",),
    "wavedec2": ("4.4", "4.5"),
    "waverec2": ("4.7",),
    "select_coefficients": ("5.1", "5.2"),
    "patch_energy": ("5.3", "5.4"),
    "pbe_features": ("5.5", "5.6"),
    "euclidean_distance": ("6.1",),
    "knn_classify": ("6.2", "6.3"),
}
# The operations that the specification builds each operation from, in the order of their use.
STAGES = {
    "gf_operator": ("gf_add",),
    "gf_features": ("gf_operator", "histogram", "normalized_cumulative"),
    "wavedec2": ("dwt",),
    "waverec2": ("idwt",),
    "pbe_features": ("wavedec2", "select_coefficients", "patch_energy"),
    "knn_classify": ("euclidean_distance",),
}
OPERATIONS: dict[str, Callable[..., Any]] = {name: getattr(texref, name) for name in CLAUSES}
PARAMETERS = {name: inspect.signature(getattr(RIGHT, name)).parameters for name in CLAUSES}
DEFAULTS = {
    operation: {name: p.default for name, p in parameters.items() if p.default is not p.empty}
    for operation, parameters in PARAMETERS.items()
}
# The ways in which NumPy can lay the same values out in memory.
LAYOUTS = {
    "fortran": "column-major, as a transpose is",
    "crop": "a crop of a larger array",
    "rows": "every second row",
    "channel": "one channel of a colour image",
    "flipped": "upside down, with a negative stride",
    "mirrored": "mirrored, with a negative stride",
    "turned": "a turned crop",
    "offset": "not aligned for vectors",
    "read-only": "read-only",
    "broadcast": "one row, broadcast with a stride of 0",
}


def builds_on(operation: str, earlier: str) -> bool:
    """Tell whether ``earlier`` is a stage of an operation, or a stage of one of its stages."""
    return any(stage == earlier or builds_on(stage, earlier) for stage in STAGES.get(operation, ()))


def required(operation: str) -> list[str]:
    """Name the arguments of an operation that are not options."""
    return [name for name in PARAMETERS[operation] if name not in DEFAULTS[operation]]


def call(function: Callable[..., Any], operation: str, inputs: Inputs) -> Any:
    """Call a function as a Python port is called: fresh arrays in order, then keyword options.

    The inputs may hold a "layout" for the arrays, which is one of ``LAYOUTS``.
    """
    options = {name: value for name, value in inputs.items() if name in DEFAULTS[operation]}
    layout = inputs.get("layout")
    return function(*(as_argument(n, inputs[n], layout) for n in required(operation)), **options)


def modelled(operation: str, inputs: Inputs, model: Model = RIGHT) -> Any:
    """Return a model's result for some inputs, as arrays within lists."""
    result = call(getattr(model, operation), operation, inputs)
    return np.array(result) if operation == "select_coefficients" else as_json(result, True)


def as_argument(name: str, value: Any, layout: str | None = None) -> Any:
    """Turn one input into what a Python port receives: a new array, of bytes if they suffice."""
    if not isinstance(value, list | np.ndarray):
        return value
    if name == "coefficients":
        coarsest, *levels = value
        details = [tuple(as_argument("band", band, layout) for band in level) for level in levels]
        return [as_argument("band", coarsest, layout), *details]
    is_real = name in ("signal", "approximation", "detail", "band")
    array = np.array(value, float if is_real else None, order="C")
    is_bytes = array.dtype.kind == "i" and array.min() >= 0 and array.max() <= 255
    if is_bytes and name not in ("counts", "labels"):
        array = array.astype(np.uint8)
    return laid_out(array, layout) if layout else array


def laid_out(array: Array, layout: str) -> Array:
    """Copy an array into one of the ``LAYOUTS``, with other values in the gaps."""
    if layout == "broadcast" and (array == array[0]).all():
        return np.broadcast_to(array[:1].copy(), array.shape)

    def new(*shape: int) -> Array:
        return np.full(shape, 91, array.dtype)

    def crop(*shape: int) -> Array:
        return new(*(side + 5 for side in shape))[(slice(2, -3),) * len(shape)]

    shape = array.shape
    makers: dict[str, Callable[[], Array]] = {
        "fortran": lambda: new(*shape[::-1]).T,
        "crop": lambda: crop(*shape),
        "rows": lambda: new(2 * shape[0], *shape[1:])[::2],
        "channel": lambda: new(*shape, 3)[..., 1],
        "flipped": lambda: new(*shape)[::-1],
        "mirrored": lambda: new(*shape)[..., ::-1],
        "turned": lambda: crop(*shape[::-1])[::-1].T,
        "offset": lambda: new(array.size + 1)[1:].reshape(shape),
    }
    result = makers[layout]() if layout in makers else new(*shape)
    result[...] = array
    result.flags.writeable = layout != "read-only"
    return result
