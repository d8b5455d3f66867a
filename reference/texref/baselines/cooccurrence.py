"""Grey-level co-occurrence matrices (GLCM), and the two methods that use them.

``gabor-glcm`` is from Clausi and Deng (2005), and ``wavelet-glcm`` from Van de Wouwer,
Scheunders and Van Dyck (1999).
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from texref.baselines.gabor import gabor_features
from texref.baselines.moments import NOISE, column_moments, mean_magnitude
from texref.core.arrays import Bytes, Floats
from texref.core.checks import as_image, as_level
from texref.core.filters import Wavelet
from texref.core.loop import loop
from texref.core.wavelet import flatten, wavedec2

LEVELS = 32
DIRECTIONS = ((0, 1), (1, 1), (1, 0), (1, -1))  # Steps down and across.


def cooccurrence_features(values: Floats, low: float, high: float) -> Floats:
    """Return contrast, entropy and correlation (columns) in each direction (rows)."""
    levels = quantise(values, low, high)
    return np.array([statistics(cooccurrence(levels, *step)) for step in DIRECTIONS])


@loop
def quantise(values: Floats, low: float, high: float) -> Bytes:
    """Cut the range from low to high into equal levels."""
    levels = np.empty(values.shape, np.uint8)
    for row in range(values.shape[0]):
        for col in range(values.shape[1]):
            level = int((values[row, col] - low) * LEVELS / (high - low))
            levels[row, col] = min(level, LEVELS - 1)
    return levels


@loop
def cooccurrence(levels: Bytes, down: int, across: int) -> Floats:
    """Return how often each two levels lie one step apart, either way round, as shares."""
    rows, cols = levels.shape
    share = 0.5 / ((rows - down) * (cols - abs(across)))
    matrix = np.zeros((LEVELS, LEVELS))
    for row in range(rows - down):
        firsts, seconds = levels[row, max(0, -across) :], levels[row + down, max(0, across) :]
        for col in range(cols - abs(across)):
            first, second = firsts[col], seconds[col]
            matrix[first, second] += share
            matrix[second, first] += share
    return matrix


@loop
def statistics(matrix: Floats) -> tuple[float, float, float]:
    """Return Σ p·(i − j)², −Σ p·ln p, and the correlation of i with j (1 if flat)."""
    middle = contrast = entropy = variance = 0.0
    for i in range(LEVELS):
        for j in range(LEVELS):
            p = matrix[i, j]
            if p > 0:
                middle += p * i
                contrast += p * (i - j) * (i - j)
                entropy -= p * math.log(p)
    for i in range(LEVELS):
        for j in range(LEVELS):
            variance += matrix[i, j] * (i - middle) * (i - middle)
    # In a symmetric matrix, contrast = 2 · (variance − covariance).
    return contrast, entropy, 1 - contrast / (2 * variance) if variance > NOISE else 1.0


def gabor_glcm_features(image: ArrayLike) -> Floats:
    """Return the 48 Gabor features, then three statistics in each of four directions."""
    image = as_image(image, 2)
    pairs = cooccurrence_features(image.astype(np.float64), 0.0, 256.0)
    return np.concatenate((gabor_features(image), pairs.ravel()))


def wavelet_glcm_features(image: ArrayLike, wavelet: Wavelet = "db4", level: int = 3) -> Floats:
    """Return each band's energy, then three statistics of each detail band.

    A band is quantised between plus and minus its largest magnitude, and its
    statistics are averaged over the four directions.
    """
    image = as_image(image, 2 ** as_level(level) + 1)  # The coarsest band must hold a pair.
    bands = flatten(wavedec2(image, wavelet, "periodization", level))
    features = [mean_magnitude(band) for band in bands]
    for band in bands[1:]:
        # The floor and the offset put all the rounding noise of a flat band into one level.
        reach = max(largest_magnitude(band), 1.0)
        averages, _ = column_moments(cooccurrence_features(band, -reach - NOISE, reach))
        features += averages.tolist()
    return np.array(features)


@loop
def largest_magnitude(band: Floats) -> float:
    """Return the largest |c|."""
    largest = 0.0
    for value in band.ravel():
        largest = max(largest, abs(value))
    return largest
