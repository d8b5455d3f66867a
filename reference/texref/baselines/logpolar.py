"""Log-polar wavelet energy signatures (Pun and Lee, 2003)."""

import math

import numpy as np
from numpy.typing import ArrayLike

from texref.baselines.moments import mean_magnitude
from texref.baselines.packets import as_tree_level
from texref.baselines.sampling import bilinear
from texref.core.checks import as_image
from texref.core.filters import filter_pair
from texref.core.loop import Bytes, Floats, loop
from texref.core.wavelet import split

ANGLES, RADII = 128, 64
KEPT = 96


def logpolar_features(image: ArrayLike, wavelet: str = "db4", level: int = 4) -> Floats:
    """Return the 96 largest band energies of the log-polar image, padded with zeros.

    Turning an image shifts the rows of its log-polar form, and the packet
    transform chooses its bands so that no shift of the rows changes them.
    """
    low, high = filter_pair(wavelet)
    _, energies = best_basis(log_polar(as_image(image, 4)), low, high, as_tree_level(level))
    return np.array((sorted(energies, reverse=True) + [0.0] * KEPT)[:KEPT])


def best_basis(node: Floats, low: Floats, high: Floats, depth: int) -> tuple[float, list[float]]:
    """Return the cost Σ |c| and the band energies of a node's cheapest decomposition.

    The candidates are the node itself, its four bands, and its four bands after a shift
    of one row. A shift of two rows only shifts the bands, so these cover every shift.
    """
    energy = mean_magnitude(node)
    best = energy * node.size, [energy]
    for shifted in (node, np.concatenate((node[1:], node[:1]))) if depth else ():
        cost, energies = 0.0, []
        for band in split(shifted, low, high, True):
            band_cost, band_energies = best_basis(band, low, high, depth - 1)
            cost += band_cost
            energies += band_energies
        if cost < best[0]:
            best = cost, energies
    return best


@loop
def log_polar(image: Bytes) -> Floats:
    """Sample the inscribed circle: a row for each angle, and radii in equal ratios from 1."""
    middle_row, middle_col = (image.shape[0] - 1) / 2, (image.shape[1] - 1) / 2
    growth = math.log(min(middle_row, middle_col)) / (RADII - 1)
    radii = np.empty(RADII)
    for n in range(RADII):
        radii[n] = math.exp(n * growth)
    result = np.empty((ANGLES, RADII))
    for a in range(ANGLES):
        sin, cos = math.sin(2 * math.pi * a / ANGLES), math.cos(2 * math.pi * a / ANGLES)
        for n in range(RADII):
            result[a, n] = bilinear(image, middle_row - radii[n] * sin, middle_col + radii[n] * cos)
    return result
