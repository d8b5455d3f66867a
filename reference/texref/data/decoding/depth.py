"""Bring samples of any depth to bytes (clauses 7.2, 7.3)."""

import math
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from texref.core.arrays import Bytes

ValueRange = tuple[float, float]
OUTLIERS = 0.01  # The share of samples that may be hot or dead pixels.
FEWEST_LEVELS = 32  # That finer values may be reduced to, unless a range is stated.
ADVICE = "State the values of black and white with --range LOW HIGH (value_range in Python)"


class ImageError(ValueError):
    """A file is damaged, too large, of a form that is not read, or open to two readings."""


def as_value_range(value_range: Any) -> ValueRange:
    """Return the values of black and white."""
    ends = tuple(value_range) if isinstance(value_range, tuple | list) else ()
    if len(ends) != 2 or not all(isinstance(end, Real) and math.isfinite(end) for end in ends):
        raise TypeError(f"the range must be two numbers, such as (0, 4095), not {value_range!r}")
    if ends[0] >= ends[1]:
        raise ValueError(f"the range must run from low to high, not from {ends[0]} to {ends[1]}")
    return float(ends[0]), float(ends[1])


def is_dim(values: NDArray[Any]) -> bool:
    """Tell whether 16-bit values stay within 14 bits, but for a few far above the rest."""
    over_12, over_14, over_15 = (int((values >= 2**bits).sum()) for bits in (12, 14, 15))
    few = OUTLIERS * values.size
    return over_12 <= few or over_14 <= min(few, 2 * over_15)


def is_narrow(values: NDArray[Any], white: float) -> bool:
    """Tell whether values, but for a few outliers, span too few of the levels up to ``white``."""
    some = values.flat[:: values.size // 2**18 + 1]
    low, high = np.quantile(some, [OUTLIERS / 2, 1 - OUTLIERS / 2])
    return bool(high - low < white * FEWEST_LEVELS / 256)


def choose_range(values: NDArray[Any], bits: int, stated: ValueRange | None) -> ValueRange:
    """Return the values of black and white: the file's own, else the user's, else the usual."""
    if values.dtype.kind in "bu" and bits not in (16, 32, 64):
        return 0, 2**bits - 1
    least, most = values.min().item(), values.max().item()
    if not (math.isfinite(least) and math.isfinite(most)):
        raise ImageError("it holds NaN or infinity. Replace those values")
    found = f"its {values.dtype.name} values run from {least:.9g} to {most:.9g}"
    floats = values.dtype.kind == "f"
    low, high = stated or (0, 1)
    if floats and 0 <= least < most <= min(1, high / 255):
        raise ImageError(f"{found}, which a range up to {high:g} would make black. {ADVICE}")
    if stated:
        if np.count_nonzero((values < low) | (values > high)) > OUTLIERS * values.size:
            raise ImageError(f"{found}, with over 1% outside {low:g} to {high:g}. {ADVICE}")
        return stated
    if floats and -0.001 < least <= most < 1.001:  # Rounding may overshoot.
        white = 1
    elif values.dtype.name == "uint16":
        white = 65535
        _check_not_dim(values)
    else:
        raise ImageError(f"{found}, and the format does not say which is white. {ADVICE}")
    if is_narrow(values, white):
        finer = np.unique(values)
        if len(finer) > len(np.unique(to_bytes(finer, 0, white))):
            raise ImageError(
                f"{found}, so nearly all would merge into under {FEWEST_LEVELS} grey levels. "
                f"{ADVICE}: the band that all your files lie in, or 0 {white}"
            )
    return 0, white


def _check_not_dim(values: NDArray[Any]) -> None:
    """Refuse 16-bit values that may be those of a camera with 8 to 14 bits."""
    # Multiples of 256 or 257 are the bytes of a dark picture, widened.
    if is_dim(values) and ((dark := values[values < 2**14]) % 256).any() and (dark % 257).any():
        top = int(np.quantile(dark, 1 - OUTLIERS / 2))
        bits = max(8, top.bit_length() + top.bit_length() % 2)
        raise ImageError(
            f"nearly all its 16-bit values are at most {top}, so it is very dark or holds "
            f"{bits}-bit data. {ADVICE}: 0 65535 or 0 {2**bits - 1}"
        )


def to_bytes(values: NDArray[Any], low: float, high: float) -> Bytes:
    """Share integers out over 256 equal steps, and round floats to the nearest of 256 levels.

    >>> to_bytes(np.array([0, 15, 16, 4095, 9999]), 0, 4095).tolist()
    [0, 0, 1, 255, 255]
    """
    levels = np.subtract(values, low, dtype=np.float64)
    if values.dtype.kind == "f" or high - low < 255:
        levels *= 255
        levels /= high - low
        levels += 0.5
    else:
        levels *= 256
        levels /= high - low + 1
    return np.array(levels.clip(0, 255, out=levels), np.uint8)
