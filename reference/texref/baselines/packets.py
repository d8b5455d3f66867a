"""Wavelet packets: the transform applied again to every band, not to cA alone."""

import numpy as np

from texref.baselines.moments import mean_magnitude
from texref.core.arrays import Bytes, Floats
from texref.core.checks import as_integer, check_size
from texref.core.filters import Taps, Wavelet, filter_taps
from texref.core.loop import loop
from texref.core.wavelet import transform_each_row

DEEPEST_TREE = 5


def packet_energies(image: Bytes | Floats, wavelet: Wavelet, level: int) -> list[Floats]:
    """Return the mean magnitude of every node, level by level."""
    check_size(image, 2 ** as_tree_level(level), f" for level {level}. Lower the level")
    nodes, energies = image[np.newaxis], []
    for _ in range(level):
        nodes = split_nodes(nodes, *filter_taps(wavelet))
        energies.append(node_energies(nodes))
    return energies


def as_tree_level(level: object) -> int:
    """Return the depth of a tree, whose nodes multiply with each level."""
    return as_integer(level, "level", 1, DEEPEST_TREE, " for a packet tree")


@loop
def split_nodes(nodes: Bytes | Floats, lo: Taps, hi: Taps) -> Floats:
    """Split each node n, as ``wavedec2`` would, into nodes 4n … 4n + 3: cA, cH, cV, cD."""
    count, rows, cols = nodes.shape
    bands = np.empty((4 * count, (rows + 1) // 2, (cols + 1) // 2))
    a, d = np.empty((cols, (rows + 1) // 2)), np.empty((cols, (rows + 1) // 2))
    for n in range(count):
        transform_each_row(nodes[n].T, lo, hi, True, a, d)
        transform_each_row(a.T, lo, hi, True, bands[4 * n], bands[4 * n + 2])
        transform_each_row(d.T, lo, hi, True, bands[4 * n + 1], bands[4 * n + 3])
    return bands


@loop
def node_energies(nodes: Floats) -> Floats:
    """Return the ``mean_magnitude`` of each node."""
    energies = np.empty(len(nodes))
    for n in range(len(nodes)):
        energies[n] = mean_magnitude(nodes[n])
    return energies
