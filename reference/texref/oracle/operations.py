"""The operations that a port may offer, in the order of their stages."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

import texref
from texref.oracle.layouts import laid_out
from texref.oracle.model import RIGHT, Model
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


def builds_on(operation: str, earlier: str) -> bool:
    """Tell whether the specification makes one operation out of another."""
    return any(step == earlier or builds_on(step, earlier) for step in STAGES.get(operation, ()))


def required(operation: str) -> list[str]:
    """Name the arguments that are not options."""
    return [name for name in PARAMETERS[operation] if name not in DEFAULTS[operation]]


def call(function: Callable[..., Any], operation: str, inputs: Inputs) -> Any:
    """Call a function as a Python port is called: fresh arrays in order, then keyword options.

    The inputs may name the arrays' "layout".
    """
    options = {name: value for name, value in inputs.items() if name in DEFAULTS[operation]}
    layout = inputs.get("layout")
    return function(*(_argument(n, inputs[n], layout) for n in required(operation)), **options)


def modelled(operation: str, inputs: Inputs, model: Model = RIGHT) -> Any:
    """Return a model's result, with its arrays kept."""
    result = call(getattr(model, operation), operation, inputs)
    return np.array(result) if operation == "select_coefficients" else as_json(result, True)


def _argument(name: str, value: Any, layout: str | None) -> Any:
    if not isinstance(value, list | np.ndarray):
        return value
    if name == "coefficients":
        coarsest, *levels = value
        details = [tuple(_argument("band", band, layout) for band in level) for level in levels]
        return [_argument("band", coarsest, layout), *details]
    is_real = name in ("signal", "approximation", "detail", "band")
    array = np.array(value, float if is_real else None, order="C")
    is_bytes = array.dtype.kind == "i" and array.min() >= 0 and array.max() <= 255
    if is_bytes and name not in ("counts", "labels"):
        array = array.astype(np.uint8)
    return laid_out(array, layout) if layout else array
