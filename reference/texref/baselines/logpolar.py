"""Log-polar wavelet energy signatures (Pun and Lee, 2003)."""

import math
from collections.abc import Callable
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from texref.baselines.packets import as_tree_level, node_energies, split_nodes
from texref.core.arrays import Bytes, Floats
from texref.core.checks import as_choice, as_image
from texref.core.filters import Taps, Wavelet, filter_taps
from texref.core.loop import loop

Spacing = Literal["logarithmic", "geometric"]
SPACINGS = get_args(Spacing)
ANGLES, RADII = 128, 64
KEPT = 96


def logpolar_features(
    image: ArrayLike, wavelet: Wavelet = "db4", level: int = 4, spacing: Spacing = "logarithmic"
) -> Floats:
    """Return the 96 largest band energies of the log-polar image, padded with zeros.

    Turning an image shifts the rows of its log-polar form, and the packet
    transform chooses its bands so that no shift of the rows changes them.
    """
    image = as_image(image, 4)
    polar = sample_circles(image, circle_radii((min(image.shape) - 1) / 2, spacing))
    energies = best_basis(polar, *filter_taps(wavelet), as_tree_level(level))
    return np.array((sorted(energies, reverse=True) + [0.0] * KEPT)[:KEPT])


def circle_radii(largest: float, spacing: Spacing) -> Floats:
    """Return the radii of the circles j = 0 … R − 1.

    logarithmic   largest · log(j + 2) / log(R + 2)
    geometric     equal ratios from 1 to the largest, which crowds them near the centre
    """
    if as_choice(spacing, "spacing", SPACINGS) == "logarithmic":
        return np.array([largest * math.log(j + 2) / math.log(RADII + 2) for j in range(RADII)])
    growth = math.log(largest) / (RADII - 1)
    return np.array([math.exp(j * growth) for j in range(RADII)])


@loop
def sample_circles(image: Bytes, radii: Floats) -> Floats:
    """Sample circles about the image's centre: a row for each angle, a column for each radius."""
    middle_row, middle_col = (image.shape[0] - 1) / 2, (image.shape[1] - 1) / 2
    polar = np.empty((ANGLES, len(radii)))
    for a in range(ANGLES):
        sin, cos = math.sin(2 * math.pi * a / ANGLES), math.cos(2 * math.pi * a / ANGLES)
        for j in range(len(radii)):
            polar[a, j] = bilinear(image, middle_row - radii[j] * sin, middle_col + radii[j] * cos)
    return polar


def bilinear(image: Bytes, row: float, col: float) -> float:
    """Interpolate at a point that lies inside an image of at least 2 × 2 pixels."""
    top, left = min(int(row), image.shape[0] - 2), min(int(col), image.shape[1] - 2)
    down, across = row - top, col - left
    upper = float(image[top, left]) * (1 - across) + float(image[top, left + 1]) * across
    lower = float(image[top + 1, left]) * (1 - across) + float(image[top + 1, left + 1]) * across
    return upper * (1 - down) + lower * down


def best_basis(image: Floats, lo: Taps, hi: Taps, depth: int) -> list[float]:
    """Return the band energies of the decomposition whose cost Σ |c| is least.

    A node may stay whole, or become its four bands, or its four bands after a shift of
    one row. A shift of two rows only shifts the bands, so these cover every shift.
    """
    return _cheapest(image[np.newaxis], lo, hi, depth)[1](0)


def _cheapest(
    nodes: Floats, lo: Taps, hi: Taps, depth: int
) -> tuple[Floats, Callable[[int], list[float]]]:
    """Return each node's least cost, and a function that lists the energies that give it."""
    count, rows, cols = nodes.shape
    energies = node_energies(nodes)
    whole = energies * (rows * cols)
    if depth == 0:
        return whole, lambda n: [energies[n]]
    both = np.concatenate((nodes, np.roll(nodes, -1, axis=1)))
    band_costs, band_energies = _cheapest(split_nodes(both, lo, hi), lo, hi, depth - 1)
    costs = np.vstack((whole, band_costs.reshape(2, count, 4).sum(axis=2)))
    choices = costs.argmin(axis=0).tolist()  # 0 is whole, 1 split, and 2 shifted and split.

    def chosen(n: int) -> list[float]:
        if choices[n] == 0:
            return [energies[n]]
        first = 4 * ((choices[n] - 1) * count + n)
        return [energy for band in range(first, first + 4) for energy in band_energies(band)]

    return costs.min(axis=0), chosen
