"""The tree-structured wavelet transform and its decision rule (Chang and Kuo, 1993)."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from texref.baselines.moments import steadied
from texref.baselines.packets import packet_energies
from texref.core.arrays import Floats, Integers
from texref.core.checks import as_image
from texref.core.filters import Wavelet

SPLIT_SHARE = 0.3
CHANNELS = 5


def tswt_features(image: ArrayLike, wavelet: Wavelet = "db4", level: int = 3) -> Floats:
    """Return the energy of every node of the packet tree, after removing the image's mean.

    All are kept, because each query's own tree says which of them to compare.
    """
    image = as_image(image)
    zero_mean = np.subtract(image, int(image.sum(dtype=np.int64)) / image.size, dtype=np.float64)
    return np.concatenate(packet_energies(zero_mean, wavelet, level))


def tswt_rule(classes: list[Floats]) -> Callable[[Floats], int]:
    """Return a function that gives a query the class likeliest in its five strongest channels.

    That is the one with the least Σ (x − mean)²/variance + ln variance. Without the
    logarithm, the class that varies most would be near to everything.
    """
    means = np.array([rows.mean(axis=0) for rows in classes])
    squares = np.array([len(rows) * rows.var(axis=0) for rows in classes])
    variances = steadied(squares, np.array([len(rows) - 1.0 for rows in classes]))

    def likeliest_class(query: Floats) -> int:
        channels = dominant_channels(query)
        offsets, variance = query[channels] - means[:, channels], variances[:, channels]
        terms = offsets * offsets / variance + np.log(variance)
        return int(terms.sum(axis=1).argmin())

    return likeliest_class


def dominant_channels(energies: Floats) -> Integers:
    """Split each node that has 0.3 of its level's largest energy; return the strongest leaves."""
    nodes, leaves = [0, 1, 2, 3], []
    while nodes:
        enough = SPLIT_SHARE * max(energies[node] for node in nodes)
        splits = [n for n in nodes if energies[n] >= enough and 4 * n + 4 < len(energies)]
        leaves += [node for node in nodes if node not in splits]
        nodes = [4 * node + 4 + band for node in splits for band in range(4)]
    return np.array(sorted(leaves, key=lambda node: -energies[node])[:CHANNELS], np.int64)
