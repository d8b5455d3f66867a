"""How far rounding can move a result, and where it could change a choice.

The derivations are in the specification's page on vectors.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from texref.oracle.model import KEY_SCALE, RIGHT, Array
from texref.oracle.operations import DEFAULTS, Inputs
from texref.oracle.values import flat

UNITS = {"float64": 2.0**-44, "float32": 2.0**-24}
MARGIN = 4  # For the reference's own rounding, and for lifting, transforms and running sums.


def tolerance(
    operation: str, inputs: Inputs, expected: Any, precision: str, published: bool = False
) -> float | None:
    """Return the allowed absolute error, or None if rounding could fail a correct port.

    The ``published`` vectors allow a summed-area table in either precision.
    """
    if not fits(inputs, precision):
        return None
    given, unit = DEFAULTS[operation] | inputs, MARGIN * UNITS[precision]
    found = _allowed_error(operation, given, expected, unit, published or precision == "float64")
    return found and float(f"{found:.1e}")  # Two digits are the same on every processor.


def _allowed_error(
    operation: str, given: Inputs, expected: Any, unit: float, summed_area: bool
) -> float | None:
    match operation:
        case "normalized_cumulative" | "gf_features":
            return float(256 * unit * max(expected))
        case "dwt":
            return _transform_error(given, given["signal"], 1, unit)
        case "idwt":
            return _transform_error(given, [given["approximation"], given["detail"]], 1, 2 * unit)
        case "wavedec2":
            return _transform_error(given, given["image"], 2 * given["level"], unit)
        case "waverec2":
            passes = 2 * (len(given["coefficients"]) - 1)
            return _transform_error(given, given["coefficients"], passes, 2 * unit)
        case "select_coefficients":
            band = np.abs(np.array(given["band"], float))
            halves = band * KEY_SCALE * 2  # A few whole half steps make a key with no rounding.
            error = np.where((halves % 1 == 0) & (halves < 2**20), 0, unit * band)
            safe = _selection_is_safe(band, error, given["percent"], True, supplied=True)
            return 0.0 if safe else None
        case "patch_energy":
            band = np.array(given["band"], float)
            return float(_energy_error(band, 0.0, given, expected, unit, summed_area))
        case "pbe_features":
            return _features_error(given, min(expected), unit)
        case "euclidean_distance":
            return float((len(given["a"]) + 2) * unit * expected)
        case "knn_classify":
            return 0.0 if _neighbours_are_safe(given, unit) else None
    return 0.0


def fits(inputs: Inputs, precision: str) -> bool:
    """Tell whether a precision holds every input exactly, with room for its square."""
    given = (each for name, each in inputs.items() if name != "counts")
    return precision == "float64" or all(
        values.dtype == np.uint8
        or (largest(values) < 1e15 and (values.astype(np.float32) == values).all())
        for values in (flat(each) for each in given if isinstance(each, list | np.ndarray))
    )


def largest(values: Any) -> float:
    """Return the largest magnitude."""
    return float(np.abs(flat(values)).max(initial=0))


def _transform_error(given: Inputs, values: Any, passes: int, unit: float) -> float:
    """Bound a transform's error. Each pass adds L products, and enlarges errors by Σ |tap|."""
    taps, _ = RIGHT.filters(given["wavelet"])
    gain = math.prod([math.fsum(np.abs(taps))] * passes)
    return float(passes * (len(taps) + 2) * unit * gain * largest(values))


def _energy_error(
    band: Array, error: float, given: Inputs, energies: Any, unit: float, summed_area: bool
) -> Any:
    """Bound the error of some ``energies`` of a band whose coefficients err by ``error``.

    A patch may be added up directly, or from running sums along rows and columns. With
    ``summed_area`` it may also come from a table of sums over the whole band.
    """
    terms = band.size
    if not summed_area:
        in_patch = math.prod(min(given["patch"], side) for side in band.shape)
        terms = min(terms, sum(band.shape) + in_patch)
    most = largest(band) + error
    if given["energy"] == "absolute":
        return error + (terms + 2) * unit * most
    in_square = (terms + 2) * unit * most * most
    if given["energy"] == "squared" or not in_square:
        return 2 * most * error + in_square
    return error + in_square / np.maximum(energies, math.sqrt(in_square))


def _features_error(given: Inputs, least: float, unit: float) -> float | None:
    """Return one tolerance for all the features, as a published vector has."""
    error = _transform_error(given, given["image"], 2 * given["level"], unit)
    bands = RIGHT.bands(given["image"], given["wavelet"], given["level"])
    ranked = given["pooling"] == "ranked"
    if not all(_selection_is_safe(np.abs(b), error, given["percent"], ranked) for b in bands):
        return None
    least = 0.0 if given["pooling"] == "mean" else least  # A mean hides its smallest energy.
    return max(float(_energy_error(band, error, given, least, unit, True)) for band in bands)


def _selection_is_safe(
    magnitudes: Array, error: float | Array, percent: int, ranked: bool, supplied: bool = False
) -> bool:
    """Tell whether the selection holds when each magnitude moves by its error.

    Equal magnitudes that are ``supplied``, and not computed, stay equal in any port.
    """
    keys, low, high = (
        RIGHT.keys(np.maximum(magnitudes + shift, 0)).ravel() for shift in (0.0, -error, error)
    )
    count = RIGHT.count(magnitudes.size, percent)
    if (count == magnitudes.size and not ranked) or (low == high).all():
        return True
    exact = magnitudes.ravel() if supplied else None
    return _order_is_safe(-keys, -high, -low, 0 if ranked else count - 1, count, exact)


def _neighbours_are_safe(given: Inputs, unit: float) -> bool:
    """Tell whether the k nearest keep their order when each distance moves by its error."""
    differences = np.array(given["train"], float) - np.array(given["query"], float)
    squares = (differences * differences).sum(axis=1)
    error = (differences.shape[1] + 2) * unit * squares
    if (differences == np.rint(differences)).all():  # Small whole numbers add exactly.
        error[squares < 2**20] = 0
    return _order_is_safe(squares, squares - error, squares + error, 0, given["k"])


def _order_is_safe(
    keys: Array, low: Array, high: Array, first: int, last: int, exact: Array | None = None
) -> bool:
    """Tell whether ranks ``first`` to ``last`` hold when each key moves between low and high."""
    order = np.argsort(keys, kind="stable")
    keys, low, high = keys[order], low[order], high[order]
    apart = high[:-1] < low[1:]
    tied = (low[:-1] == high[1:]) & (high[:-1] == low[1:])
    if exact is not None:
        tied |= exact[order][:-1] == exact[order][1:]
    matters = (keys >= keys[first]) & (keys <= keys[min(last, len(keys) - 1)])
    return bool((apart | tied)[matters[:-1] | matters[1:]].all())


class Bounds(NamedTuple):
    """A right answer lies within ``allowed`` of the range from ``low`` to ``high``."""

    low: Array
    high: Array
    allowed: Array | float


def feature_bounds(given: Inputs, expected: Array, precision: str) -> Bounds:
    """Return the range of right answers to ``pbe_features``, whatever rounding selects."""
    unit, pooling = MARGIN * UNITS[precision], given["pooling"]
    error = _transform_error(given, given["image"], 2 * given["level"], unit)
    found, start = [], 0
    for band in RIGHT.bands(given["image"], given["wavelet"], given["level"]):
        selected = RIGHT.count(band.size, given["percent"])
        count = 1 if pooling == "mean" else selected
        low = high = expected[start : start + count]
        start += count
        if not _selection_is_safe(np.abs(band), error, given["percent"], pooling == "ranked"):
            low, high = _band_bounds(band, given, 2 * error + 1 / KEY_SCALE)
        least = 0.0 if pooling == "mean" else low  # A mean hides its smallest energy.
        allowed = _energy_error(band, error, given, least, unit, precision == "float64")
        if pooling == "mean":
            allowed = allowed + selected * unit * high
        found.append((low, high, np.broadcast_to(allowed, count)))
    return Bounds(*(np.concatenate(column) for column in zip(*found, strict=True)))


def _band_bounds(band: Array, given: Inputs, gap: float) -> tuple[Array, Array]:
    """Return a band's least and greatest features, if magnitudes within ``gap`` may swap ranks."""
    count = RIGHT.count(band.size, given["percent"])
    order = np.argsort(-np.abs(band), axis=None)
    rising = -np.abs(band).ravel()[order]
    first = np.searchsorted(rising, rising[:count] - gap, "left")
    end = np.searchsorted(rising, rising[:count] + gap, "right")
    positions = np.column_stack(np.unravel_index(order[: end[-1]], band.shape))
    energies = RIGHT.energies(band, positions, given["patch"], given["energy"])
    if given["pooling"] == "ranked":
        return _least_within(energies, first, end), -_least_within(-energies, first, end)
    certain, still_open = energies[: first[-1]], np.sort(energies[first[-1] :])
    places = count - len(certain)
    low, high = (
        RIGHT.pool(np.concatenate([certain, taken]), given["pooling"])
        for taken in (still_open[:places], still_open[-places:])
    )
    return low, high


def _least_within(values: Array, first: Array, end: Array) -> Array:
    """Return the least of each values[first:end], from two spans of a power of two."""
    result, span = np.empty(len(first)), 1
    while (wide := end - first >= span).any():
        result[wide] = np.minimum(values[first[wide]], values[end[wide] - span])
        values, span = np.minimum(values[:-span], values[span:]), 2 * span
    return result
