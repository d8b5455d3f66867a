"""Paper 2's choice of the strongest coefficients of a band."""

import numpy as np
from numpy.typing import ArrayLike

from texref.core.arrays import Floats, Integers
from texref.core.checks import as_percent, as_reals
from texref.core.loop import loop

KEY_SCALE = 2.0**20


def select_coefficients(band: ArrayLike, percent: int = 30) -> list[tuple[int, int]]:
    """Return (row, col) of the strongest coefficients, strongest first (clauses 5.1, 5.2).

        count = max(1, size · percent // 100)        key = ⌊|c| · 2²⁰ + ½⌋

    A larger key comes first, and equal keys come in row-major order.

    >>> select_coefficients([[1, -7, 4],
    ...                      [4,  0, 9]], percent=50)
    [(1, 2), (0, 1), (0, 2)]
    """
    band = as_reals(band, "band", 2)
    ranking = strongest_first(band, strongest(band, percent))
    return [divmod(position, band.shape[1]) for position in ranking.tolist()]


def strongest(band: Floats, percent: int) -> Integers:
    """Return the positions of the selected coefficients, each as row · width + col."""
    count = selected_count(band.size, as_percent(percent))
    keys = magnitude_keys(band.ravel())
    cut = np.partition(keys, -count)[-count]  # The count-th largest key.
    above, tied = np.flatnonzero(keys > cut), np.flatnonzero(keys == cut)
    return np.concatenate([above, tied])[:count]


def strongest_first(band: Floats, positions: Integers) -> Integers:
    """Put positions in rank order. A stable sort leaves equal keys in row-major order."""
    keys = magnitude_keys(band.ravel()[positions])
    return positions[np.argsort(-keys, kind="stable")]


def selected_count(size: int, percent: int) -> int:
    """Count in integers: in floats, 70% of 90 is 62.99999999999999."""
    return max(1, size * percent // 100)


@loop
def magnitude_keys(c: Floats) -> Floats:
    """key = ⌊|c| · 2²⁰ + ½⌋, so that coefficients which differ by rounding noise tie."""
    keys = np.empty(len(c))
    for n in range(len(c)):
        keys[n] = np.floor(abs(c[n]) * KEY_SCALE + 0.5)
    return keys
