"""An example port on NumPy and PyWavelets. It takes its inputs on trust.

Check it with:  texref conform --python spec/ports/numpy_port.py
"""

from collections import Counter
from typing import Any

import numpy as np
import pywt
from numpy.typing import NDArray

Array = NDArray[Any]


def gf_add(a: int, b: int) -> int:
    return a ^ b


def gf_operator(image: Array) -> Array:
    down = image[:-2] ^ image[1:-1] ^ image[2:]
    return down[:, :-2] ^ down[:, 1:-1] ^ down[:, 2:]


def histogram(image: Array) -> Array:
    return np.bincount(image.ravel(), minlength=256)


def normalized_cumulative(counts: Array) -> Array:
    cumulative = np.cumsum(counts, dtype=float)
    return cumulative / np.linalg.norm(cumulative)


def gf_features(image: Array) -> Array:
    return normalized_cumulative(histogram(gf_operator(image)))


# PyWavelets' own default mode is "symmetric", so each of these must name ours.
def dwt(signal: Array, wavelet: str = "haar", mode: str = "periodization") -> Any:
    return pywt.dwt(signal, wavelet, mode)


def idwt(a: Array, d: Array, wavelet: str = "haar", mode: str = "periodization") -> Any:
    return pywt.idwt(a, d, wavelet, mode)


def wavedec2(
    image: Array, wavelet: str = "haar", mode: str = "periodization", level: int = 3
) -> Any:
    return pywt.wavedec2(image, wavelet, mode, level)


def waverec2(coefficients: Any, wavelet: str = "haar", mode: str = "periodization") -> Any:
    return pywt.waverec2(coefficients, wavelet, mode)


def select_coefficients(band: Array, percent: int = 30) -> Array:
    keys = np.floor(np.abs(band) * 2.0**20 + 0.5)
    ranked = np.argsort(-keys, axis=None, kind="stable")[: max(1, band.size * percent // 100)]
    return np.column_stack(np.unravel_index(ranked, band.shape))


def patch_energy(band: Array, row: int, col: int, patch: int = 5, energy: str = "absolute") -> Any:
    reach = patch // 2
    inside = band[max(row - reach, 0) : row + reach + 1, max(col - reach, 0) : col + reach + 1]
    if energy == "absolute":
        return np.abs(inside).mean()
    return np.sqrt(np.square(inside).mean()) if energy == "rms" else np.square(inside).mean()


def pbe_features(
    image: Array,
    wavelet: str = "haar",
    level: int = 3,
    percent: int = 30,
    patch: int = 5,
    pooling: str = "sorted",
    energy: str = "absolute",
) -> Array:
    coarsest, *levels = wavedec2(image, wavelet, level=level)
    features = []
    for band in [coarsest, *(band for details in levels for band in details)]:
        positions = select_coefficients(band, percent)
        energies = [patch_energy(band, row, col, patch, energy) for row, col in positions]
        if pooling == "sorted":
            energies.sort(reverse=True)
        features += [np.mean(energies)] if pooling == "mean" else energies
    return np.array(features)


def euclidean_distance(a: Array, b: Array) -> Any:
    return np.linalg.norm(a.astype(float) - b)


def knn_classify(train: Array, labels: Array, query: Array, k: int = 1) -> Any:
    squares = np.square(train.astype(float) - query).sum(axis=1)
    nearest = labels[np.argsort(squares, kind="stable")[:k]]
    return Counter(nearest).most_common(1)[0][0]  # A Counter keeps ties in order of arrival.
