"""Argument checks. There is no algorithm here: skip this file on a first reading."""

from collections.abc import Collection, Iterable, Mapping, Set
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from texref.core.arrays import Bytes, Floats, Integers

LARGEST_VALUE = 1e100  # Sums of squares of such values cannot overflow.
LARGEST_COUNT = 2**45  # A float holds the sum of 256 such counts exactly.


class InputError(ValueError):
    """texref refuses what it was given, and the message says why. It is no bug in texref."""


class TooSmallError(InputError):
    """An image has too few rows or columns for what was asked."""


def as_integer(value: object, name: str, low: int, high: int, why: str = "") -> int:
    """Return ``value`` if it is an integer from ``low`` to ``high``."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer):
        raise TypeError(f"{name} must be an integer from {low} to {high}{why}, not {value!r}")
    if not low <= int(value) <= high:
        raise InputError(f"{name} must be from {low} to {high}{why}, not {value}")
    return int(value)


def as_choice(value: object, name: str, choices: Collection[str], advice: str = "") -> str:
    """Return ``value`` if it is one of ``choices``."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}{advice}")
    return value


def as_level(level: object) -> int:
    """Return a depth of decomposition."""
    return as_integer(level, "level", 1, 16)


def as_percent(percent: object) -> int:
    """Return a share of coefficients."""
    return as_integer(percent, "percent", 1, 100)


def as_patch(patch: object) -> int:
    """Return the side of a patch."""
    side = as_integer(patch, "patch", 1, 255)
    if side % 2 == 0:
        raise InputError(f"patch must be odd, to have a centre: use {side - 1} or {side + 1}")
    return side


def as_image(image: ArrayLike, smallest: int = 1) -> Bytes:
    """Return a matrix of bytes that has at least ``smallest`` rows and columns."""
    array = _as_array(image, "image", 2)
    if array.dtype.kind not in "iu":
        raise TypeError(
            f"image must hold integers from 0 to 255, not {array.dtype}. For values from 0 to 1 "
            "use np.floor(255.0 * image + 0.5).astype(np.uint8); for whole numbers from 0 to 255 "
            "use image.astype(np.uint8)"
        )
    if array.dtype != np.uint8 and (array.min() < 0 or array.max() > 255):
        raise InputError(
            f"image values run from {array.min()} to {array.max()}, outside 0 to 255. "
            "Drop the lowest bits: for data of b bits use image >> (b - 8), so >> 4 for 12 bits"
        )
    check_size(array, smallest)
    return _plain(array, np.uint8)


def as_reals(values: ArrayLike, name: str, dimensions: int) -> Floats:
    """Return finite floats with the given number of dimensions."""
    array = _as_array(values, name, dimensions)
    if array.dtype.kind == "f" and not (
        float(array.min()) >= -LARGEST_VALUE and float(array.max()) <= LARGEST_VALUE
    ):
        raise InputError(
            f"{name} holds NaN, infinity or a magnitude over {LARGEST_VALUE:g}. "
            "Replace or rescale those values"
        )
    return _plain(array, np.float64)


def as_bytes_or_reals(image: ArrayLike) -> NDArray[Any]:
    """Return a matrix of finite numbers. Bytes stay bytes, in an eighth of the room."""
    array = _as_array(image, "image", 2)
    return _plain(array, np.uint8) if array.dtype == np.uint8 else as_reals(array, "image", 2)


def as_counts(counts: ArrayLike) -> Integers:
    """Return the 256 counts of a histogram that is not empty."""
    array = _as_array(counts, "counts", 1)
    if array.dtype.kind not in "iu":
        raise TypeError(f"counts must be integers, not {array.dtype}: pass histogram(image)")
    if len(array) != 256:
        raise InputError(f"counts must have 256 bins, not {len(array)}: pass histogram(image)")
    if array.min() < 0 or not 0 < array.max() <= LARGEST_COUNT:
        raise InputError("counts must lie from 0 to 2**45, and at least one must be positive")
    return _plain(array, np.int64)


def as_labels(labels: Iterable[Any], samples: int) -> list[Any]:
    """Return one label for each training sample, as a list."""
    if isinstance(labels, str | bytes | Set | Mapping) or not isinstance(labels, Iterable):
        raise TypeError(f"labels must be a list, one for each sample, not {type(labels).__name__}")
    result: list[Any] = labels.tolist() if isinstance(labels, np.ndarray) else list(labels)
    if len(result) != samples:
        raise InputError(f"there are {len(result)} labels for {samples} samples: give one for each")
    try:
        set(result)
    except TypeError:
        raise TypeError("each label must be one name or number: flatten the labels") from None
    return result


def check_lengths(first: int, second: int) -> None:
    """Refuse to compare vectors of different lengths."""
    if first != second:
        raise InputError(
            f"cannot compare vectors of {first} and {second} values. "
            "Compute all features with the same method, parameters and image size"
        )


def check_size(image: NDArray[Any], smallest: int, why: str = "") -> None:
    """Refuse an image with fewer than ``smallest`` rows or columns."""
    rows, cols = image.shape
    if min(rows, cols) < smallest:
        raise TooSmallError(
            f"the image has {rows} rows and {cols} columns; it needs {smallest} of each{why}"
        )


def _as_array(values: ArrayLike, name: str, dimensions: int) -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{name} is ragged: make all its rows the same length") from None
    if array is not values:
        _check_conversion(values, name)
    if array.dtype.kind not in "biuf":
        advice = ". To load a file use read_image(path)" if name == "image" else ""
        raise TypeError(f"{name} must be an array of real numbers, not {array.dtype}{advice}")
    if array.size == 0:
        raise InputError(f"{name} is empty: it needs at least one value")
    if array.ndim != dimensions:
        colour = name == "image" and array.ndim == 3
        advice = ". To make colour grey use to_grey(image)" if colour else ""
        raise InputError(f"{name} must be {dimensions}-D, not of shape {array.shape}{advice}")
    return array


def _check_conversion(values: object, name: str) -> None:
    """Refuse the objects that ``np.asarray`` would quietly give another meaning."""
    if hasattr(values, "mask") and np.ma.is_masked(values):
        raise InputError(f"{name} has masked values: choose what they hold with .filled(value)")
    if getattr(values, "palette", None) is not None:
        raise TypeError(f"{name} holds palette indices, not grey levels: use read_image(path)")


def _plain(array: NDArray[Any], dtype: type[np.generic]) -> NDArray[Any]:
    """Give the loops one memory layout, so that each is compiled once."""
    if array.dtype == dtype and array.flags.carray:
        return array
    return np.array(array, dtype, order="C")
