"""Rotation-invariant local binary patterns (Ojala, Pietikäinen and Mäenpää, 2002)."""

import math
from functools import cache
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from texref.core.arrays import Bytes, Floats, Integers
from texref.core.checks import InputError, as_choice, as_image, as_integer
from texref.core.histogram import count_values
from texref.core.loop import loop

Mapping = Literal["ri", "riu2"]
MAPPINGS = get_args(Mapping)
MOST_RI_POINTS = 16  # They give 4,116 bins, and 24 would give 699,252.
GRID = 2**16  # On this grid, interpolation is exact, so rounding never decides a tie.


def lbp_features(
    image: ArrayLike, points: int = 8, radius: int = 1, mapping: Mapping = "ri"
) -> Floats:
    """Return the share of the interior pixels that show each pattern.

    Bit p of a pixel's code is 1 where the p-th point on a circle around it is at least
    as bright. "ri" joins the codes that are turns of each other. "riu2" counts the ones
    of a code with at most two changes, and gives all other codes one last bin.

    >>> lbp_features([[0, 0, 0], [0, 5, 9], [0, 0, 0]], points=4, mapping="riu2").tolist()
    [0.0, 1.0, 0.0, 0.0, 0.0, 0.0]
    """
    points, radius = as_points(points), as_radius(radius)
    if as_choice(mapping, "mapping", MAPPINGS) == "ri" and points > MOST_RI_POINTS:
        raise InputError(
            f"mapping ri takes at most {MOST_RI_POINTS} points. For {points}, choose mapping riu2"
        )
    codes = pattern_codes(as_image(image, 2 * radius + 1), circle(points, radius), radius).ravel()
    if mapping == "riu2":
        return count_uniform(codes, points) / len(codes)
    return np.bincount(turn_bins(points), count_values(codes, 2**points)) / len(codes)


def as_points(points: object) -> int:
    """Return a number of points on the circle."""
    return as_integer(points, "points", 4, 32)


def as_radius(radius: object) -> int:
    """Return the circle's radius."""
    return as_integer(radius, "radius", 1, 64)


def circle(points: int, radius: int) -> Floats:
    """Return the (row, col) offsets of the points, anticlockwise from the right."""
    angles = [2 * math.pi * p / points for p in range(points)]
    offsets = [(-radius * math.sin(angle), radius * math.cos(angle)) for angle in angles]
    return np.array([[round(each * GRID) / GRID for each in offset] for offset in offsets])


@loop
def pattern_codes(image: Bytes, offsets: Floats, radius: int) -> Integers:
    """Return the code of each pixel whose circle lies inside the image."""
    rows, cols = image.shape[0] - 2 * radius, image.shape[1] - 2 * radius
    codes = np.zeros((rows, cols), np.int64)
    for r in range(rows):
        centres = image[r + radius, radius:]
        for p in range(len(offsets)):
            # Along a row of pixels, point p lies between its four neighbours in the same way.
            row, col = r + radius + offsets[p, 0], radius + offsets[p, 1]
            top, bottom, down = math.floor(row), math.ceil(row), row % 1
            left, right, across = math.floor(col), math.ceil(col), col % 1
            top_left, top_right = image[top, left:], image[top, right:]
            bottom_left, bottom_right = image[bottom, left:], image[bottom, right:]
            for c in range(cols):
                upper = top_left[c] * (1 - across) + top_right[c] * across
                lower = bottom_left[c] * (1 - across) + bottom_right[c] * across
                codes[r, c] += int(upper * (1 - down) + lower * down >= centres[c]) << p
    return codes


@cache
def turn_bins(points: int) -> Integers:
    """Return the bin of every code, in the order of the codes' least turns."""
    codes = np.arange(2**points)
    turns = [(codes >> n | codes << points - n) % 2**points for n in range(points)]
    return np.unique(np.min(turns, axis=0), return_inverse=True)[1].astype(np.int64)


@loop
def count_uniform(codes: Integers, points: int) -> Integers:
    """Count the codes with at most two changes by their ones, and all others in bin P + 1."""
    counts = np.zeros(points + 2, np.int64)
    for n in range(len(codes)):
        code = int(codes[n])
        turned = code >> 1 | (code & 1) << points - 1
        counts[ones(code) if ones(code ^ turned) <= 2 else points + 1] += 1
    return counts


def ones(code: int) -> int:
    """Count the bits that are set, by clearing the lowest until none is left."""
    count = 0
    while code:
        code &= code - 1
        count += 1
    return count
