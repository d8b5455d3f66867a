"""The arrays that cases of real size are made of. They are the same on every machine."""

import hashlib
import math
from enum import StrEnum
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from texref.data.samples import sample_image
from texref.oracle.model import Array
from texref.oracle.operations import Inputs

_sample = cache(sample_image)


class Purpose(StrEnum):
    """The purposes that many cases share. Each ends the sentence "It was built to test …"."""

    PAPERS = "the papers' own sizes"
    FRAMES = "video frames and other images large enough for tiles and threads"
    ODD_FRAME = "a large input whose sides no block and no number of threads divides"
    LANES = "a size that is a multiple of a vector or a block, but no power of two"
    POWERS = "a size that is a power of two, which leaves no remainder"
    WIDTHS = "each width in turn, so every remainder after whole vectors"
    HEIGHTS = "each height in turn, so every remainder after whole strips"
    LONG = "a side or an index too long for a fixed buffer or a 16-bit integer"
    FLAT = "nearly flat or repeating content, which upsets narrow counters and shortcuts"
    DOUBLES = "values that need float64's digits or range"
    AGAIN = "an input much like the one before, where a cache may give the old answer"
    LAYOUT = "the plain layout of the cases for other layouts"


class NamedInput(NamedTuple):
    """A case before it has an answer. Its name and inputs are permanent: add, and never edit."""

    name: str
    purpose: str
    inputs: Inputs


def named(kind: str, purpose: str, /, **inputs: Any) -> NamedInput:
    """Name an input by its kind, the shape of its first argument and its options."""
    first = next(iter(inputs.values()))
    sides = "x".join(map(str, first[-1][0].shape if isinstance(first, list) else first.shape))
    options = [
        value if isinstance(value, str) else f"{name}-{value}"
        for name, value in inputs.items()
        if isinstance(value, str | int)
    ]
    return NamedInput("-".join(["large", kind, sides, *options]), purpose, inputs)


def uniform(*shape: int, seed: object = 0) -> Array:
    """Return random bytes. Unlike NumPy's generators, a hash never changes its stream."""
    stream = hashlib.shake_128(f"{shape} {seed}".encode()).digest(math.prod(shape))
    return np.frombuffer(stream, np.uint8).reshape(shape)


def shorts(*shape: int, seed: object = 0) -> Array:
    """Return random 16-bit integers, from -32,768 to 32,767."""
    return uniform(*shape, 2, seed=seed).view("<i2")[..., 0].astype(np.int64)


def reals(*shape: int, seed: object = 0) -> Array:
    """Return random sixteenths from -256 to 256, which float32 holds exactly."""
    return (shorts(*shape, seed=seed) >> 3) / 16


def doubles(*shape: int, seed: object = 0) -> Array:
    """Return random fractions that need all of a float64's digits."""
    return shorts(*shape, seed=seed) / 127


def photo(name: str, rows: int, cols: int) -> Array:
    """Return the corner of a sample photograph, mirrored outwards if it is too small."""
    beyond = [(0, max(side - 512, 0)) for side in (rows, cols)]
    return np.pad(_sample(name), beyond, "symmetric")[:rows, :cols].copy()


def specks(rows: int, cols: int, level: int) -> Array:
    """Return one grey level, but for a few lone pixels that differ by a little or a lot."""
    image = np.full(rows * cols, level, np.uint8)
    places = (shorts(24, seed=(rows, cols)) + 2**15) * image.size // 2**16
    image[np.append(places, image.size - 1)] ^= np.resize(np.array([1, 2, 129], np.uint8), 25)
    return image.reshape(rows, cols)


def one_speck(rows: int, cols: int, row: int, col: int) -> Array:
    """Return one grey level, but for a single pixel that is one level brighter."""
    image = np.full((rows, cols), 90, np.uint8)
    image[row, col] = 91
    return image


def faint(rows: int, cols: int) -> Array:
    """Return a blank wall: two neighbouring levels, mostly the darker."""
    return np.asarray(200 + (uniform(rows, cols) > 230), np.uint8)


def mostly(rows: int, cols: int, level: int) -> Array:
    """Return one grey level, but for a small square of noise."""
    image = np.full((rows, cols), level, np.uint8)
    image[40:72, 50:82] = uniform(32, 32)
    return image


def letterbox(rows: int, cols: int) -> Array:
    """Return a photograph between black bars, with a burnt-out patch and repeated rows."""
    image = np.pad(photo("gravel", rows - 80, cols - 80), 40)
    image[50:90, 60:130] = 255
    image[100:110] = image[100]
    return image


def tiled(rows: int, cols: int) -> Array:
    """Return one block over and over, but for a pixel in the middle."""
    image = np.tile(uniform(16, 16), (rows // 16 + 1, cols // 16 + 1))[:rows, :cols].copy()
    image[rows // 2 + 5, cols // 2 + 7] ^= 90
    return image


def ramp(rows: int, cols: int) -> Array:
    """Return a smooth slope from black to white."""
    return np.asarray(np.indices((rows, cols)).sum(0) * 255 // (rows + cols - 2), np.uint8)


def touched(array: Array) -> Array:
    """Swap two unequal values well inside, which keeps the sum, the edges and most samples."""
    result = array.flatten()
    first = array.size // 2 + 1
    if array.ndim > 1:
        first += array.shape[-1] // 3
    second = first + int((result[first:] != result[first]).argmax())
    result[[first, second]] = result[[second, first]]
    return result.reshape(array.shape)
