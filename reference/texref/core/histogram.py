"""The features of paper 1: the normalised cumulative histogram of the operated image."""

import math

import numpy as np
from numpy.typing import ArrayLike

from texref.core.arrays import Bytes, Floats, Integers
from texref.core.checks import as_counts, as_image
from texref.core.loop import loop
from texref.core.neighbourhood import sum_neighbourhoods


def gf_features(image: ArrayLike) -> Floats:
    """Return the 256 features of paper 1 (clause 3.4).

    They are the normalised cumulative histogram of the Galois field operator's result.

    >>> gf_features([[122, 103,  92],
    ...              [166, 121,  93],
    ...              [213, 160, 107]])[219:223].round(4).tolist()
    [0.0, 0.0, 0.169, 0.169]
    """
    return all_stages(as_image(image, smallest=3))


@loop
def all_stages(image: Bytes) -> Floats:
    """Run the loops of paper 1 in order: I′, then h, then C, then NC."""
    operated = sum_neighbourhoods(image)
    h = count_values(operated.ravel(), 256)
    C = accumulate(h)
    return normalise(C)


def histogram(image: ArrayLike) -> Integers:
    """Count the pixels of each grey level (clause 3.1).

        h[k] = the number of pixels equal to k    for k = 0 … 255

    >>> counts = histogram([[0, 2, 2],
    ...                     [3, 2, 0]])
    >>> len(counts), counts[:5].tolist()
    (256, [2, 0, 3, 1, 0])
    """
    return count_values(as_image(image).ravel(), 256)


def normalized_cumulative(counts: ArrayLike) -> Floats:
    """Turn 256 counts h into the normalised cumulative histogram (clauses 3.2, 3.3).

        C[k] = h[0] + … + h[k]        NC[k] = C[k] / √(C[0]² + … + C[255]²)

    >>> normalized_cumulative([0] * 254 + [3, 1])[-3:].tolist()
    [0.0, 0.6, 0.8]
    """
    return normalise(accumulate(as_counts(counts)))


@loop
def count_values(values: Bytes | Integers, bins: int) -> Integers:
    """h[k] = the number of values equal to k, for k = 0 … bins − 1."""
    h = np.zeros(bins, np.int64)
    for k in values:
        h[k] += 1
    return h


@loop
def accumulate(h: Integers) -> Floats:
    """C[k] = h[0] + … + h[k], as floats because their squares would overflow integers."""
    C = np.empty(len(h))
    total = 0
    for k in range(len(h)):
        total += h[k]
        C[k] = total
    return C


@loop
def normalise(C: Floats) -> Floats:
    """NC[k] = C[k] / √(C[0]² + … + C[255]²)"""
    squares = 0.0
    for k in range(len(C)):
        squares += C[k] * C[k]
    norm = math.sqrt(squares)
    NC = np.empty(len(C))
    for k in range(len(C)):
        NC[k] = C[k] / norm
    return NC
