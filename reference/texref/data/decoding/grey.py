"""Turn what a decoder hands over, in any depth and colour, into grey bytes (clauses 7.1 to 7.4)."""

import math
from collections.abc import Callable
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from texref.core.arrays import Bytes
from texref.core.checks import InputError

ValueRange = tuple[float, float]
OUTLIERS = 0.01  # The share of samples that may be hot or dead pixels.
FEWEST_LEVELS = 32  # That finer values may be reduced to, unless a range is stated.
ADVICE = "State the values of black and white with --range LOW HIGH (value_range in Python)"
MOST_PIXELS = 160_000_000
TOO_LARGE = f"it has more than the limit of {MOST_PIXELS:,} pixels. Crop it or scale it down"
RESAVE = "Save it as an 8-bit or 16-bit grey PNG"

Decoded = tuple[Image.Image, Any]
"""An image of 8 bits a sample, and its EXIF orientation."""


class ImageError(InputError):
    """A file is damaged, too large, of a form that is not read, or open to two readings."""


def as_value_range(value_range: Any) -> ValueRange:
    """Return the values of black and white."""
    ends = tuple(value_range) if isinstance(value_range, tuple | list) else ()
    if len(ends) != 2 or not all(isinstance(end, Real) and math.isfinite(end) for end in ends):
        raise TypeError(f"the range must be two numbers, such as (0, 4095), not {value_range!r}")
    if ends[0] >= ends[1]:
        raise InputError(f"the range must run from low to high, not from {ends[0]} to {ends[1]}")
    return float(ends[0]), float(ends[1])


def is_dim(values: NDArray[Any]) -> bool:
    """Tell whether 16-bit values stay within 14 bits, but for a few far above the rest."""
    over_12, over_14, over_15 = (int((values >= 2**bits).sum()) for bits in (12, 14, 15))
    few = OUTLIERS * values.size
    return over_12 <= few or over_14 <= min(few, 2 * over_15)


def is_narrow(values: NDArray[Any], white: float) -> bool:
    """Tell whether values span too few of the levels up to ``white``.

    A few outliers do not count. Nor do the least and the greatest value, which may mean no data.
    """
    some = values.flat[:: values.size // 2**18 + 1]
    inner = some[(some > some.min()) & (some < some.max())]
    low, high = np.quantile(inner if inner.size else some, [OUTLIERS / 2, 1 - OUTLIERS / 2])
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
        outside = values[(values < low) | (values > high)]
        unmarked = (outside != least) & (outside != most)  # Those two may mean no data.
        if unmarked.sum() > OUTLIERS * values.size or outside.size > values.size / 2:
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


class Page(NamedTuple):
    """One picture of an open file, not yet decoded."""

    shape: tuple[int, int]
    decode: Callable[[ValueRange | None], Decoded]


def choose_page(count: int, page: int | None) -> int:
    """Return the index of the wanted page, frame or band."""
    if count == 0:
        raise ImageError(f"only its preview can be read, as in a camera raw file. {RESAVE}")
    if count > 1 and not (page and page <= count):
        raise ImageError(
            f"it is a stack of {count} pages, frames or bands. "
            f"Choose one from 1 to {count} with --page N (page=N in Python)"
        )
    return page - 1 if page and count > 1 else 0


def checked_shape(rows: int, cols: int, bands: int = 1) -> tuple[int, int]:
    """Refuse a picture too large to decode. Four bands count as one pixel."""
    if rows * cols * max(1, bands / 4) > MOST_PIXELS:
        raise ImageError(TOO_LARGE)
    return rows, cols


def from_samples(
    values: NDArray[Any], mode: str, bits: int, stated: ValueRange | None
) -> Image.Image:
    """Make an 8-bit image from samples of shape (rows, cols, bands), in one of Pillow's modes."""
    colours = len(mode.rstrip("Aa"))
    low, high = choose_range(values[..., :colours], bits, stated)
    bands = [to_bytes(values[..., n], low, high) for n in range(colours)]
    if colours < len(mode):  # Opaque is either white, or the most that the samples can hold.
        alpha = values[..., colours]
        bands.append(to_bytes(alpha, 0, high if alpha.max() <= high else alpha.max().item()))
    image = Image.merge(mode, [Image.fromarray(band) for band in bands])
    return image.convert(mode.upper())  # A small a stands for colours multiplied by alpha.


def colour_map(entries: Any) -> Bytes:
    """Return a TIFF's palette as rows of R, G and B. Some programs write bytes, not 16 bits."""
    colours = np.reshape(entries, (3, -1)).T
    return np.array(colours >> 8 if colours.max() > 255 else colours, np.uint8, order="C")


def flatten(image: Image.Image, orientation: Any, background: int | None) -> Bytes:
    """Return an 8-bit image as grey bytes, over its background and upright."""
    alpha = None
    if image.has_transparency_data:
        image = image.convert("RGBA")
        alpha = image.getchannel("A")
    if image.mode != "L":
        image = image.convert("L")
    if alpha and alpha.getextrema() != (255, 255):
        if background is None:
            raise ImageError(
                "some pixels are transparent. Crop them off, or say which grey shows through "
                "with --background 0 to 255 (background in Python)"
            )
        image = Image.composite(image, Image.new("L", image.size, int(background)), alpha)
    grey = np.asarray(image).T if orientation in (5, 6, 7, 8) else np.asarray(image)
    down, across = (-1 if orientation in each else 1 for each in [(3, 4, 7, 8), (2, 3, 6, 7)])
    return grey[::down, ::across].copy()
