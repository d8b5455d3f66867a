"""The oracle's own copy of the 14 operations, on whole arrays.

People edit the core, so nothing that judges them may lean on it. The model also answers for a
video frame in a moment, and each catalogued mistake is the model with one step replaced.
It adds in the core's order, so it gives the same bits. It takes its inputs on trust, and the
core's docstrings give the formulas.
"""

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from texref.oracle.published import low_pass

Array = NDArray[Any]
KEY_SCALE = 2.0**20
NINE = [(i, j) for i in range(3) for j in range(3)]


def total(terms: Array) -> Any:
    """Add along the last axis from first to last, as the core does and NumPy's ``sum`` does not."""
    return terms.cumsum(axis=-1)[..., -1]


def all_bands(coefficients: Sequence[Any]) -> list[Array]:
    """Turn [cA, (cH, cV, cD), …] into one list."""
    return [coefficients[0], *(band for level in coefficients[1:] for band in level)]


class Model:
    """The operations and their steps. Each keyword replaces the method of that name."""

    def __init__(self, **swaps: Any) -> None:
        for name, step in swaps.items():
            getattr(self, name)  # A misspelt name would make a mistake that changes nothing.
            setattr(self, name, step)

    # Chapters 1 to 3

    def add(self, a: Any, b: Any) -> Any:
        return a ^ b

    def gf_add(self, a: int, b: int) -> int:
        return int(self.add(np.uint8(a), np.uint8(b)))

    def gf_operator(self, image: Any) -> Array:
        return self.sum_of(NINE, image)

    def sum_of(self, places: Sequence[tuple[int, int]], image: Any) -> Array:
        """Add, for each 3 x 3 neighbourhood, the pixels at these ``places`` within it."""
        image = np.asarray(image, np.uint8)
        rows, cols = image.shape
        planes = [image[i : i + rows - 2, j : j + cols - 2] for i, j in places]
        return np.asarray(reduce(self.add, planes))

    def histogram(self, image: Any) -> Array:
        return np.bincount(np.asarray(image, np.uint8).ravel(), minlength=256).astype(np.int64)

    def accumulate(self, counts: Array) -> Array:
        return counts.cumsum().astype(float)

    def norm(self, totals: Array) -> Any:
        return np.sqrt(total(totals * totals))

    def normalized_cumulative(self, counts: Any) -> Any:
        totals = self.accumulate(np.asarray(counts, np.int64))
        return totals / self.norm(totals)

    def gf_features(self, image: Any) -> Any:
        return self.normalized_cumulative(self.histogram(self.gf_operator(image)))

    # Chapter 4

    def filters(self, wavelet: str) -> tuple[Array, Array]:
        low = np.array(low_pass()[wavelet])
        return low, low[::-1] * np.resize([-1, 1], len(low))

    def periodic(self, n: int, taps: int) -> Array:
        """Return, at [k, j], the sample that tap j of output k reads in periodization mode."""
        k, j = np.indices(((n + 1) // 2, taps))
        return np.asarray(np.minimum((2 * k + taps // 2 - j) % (n + n % 2), n - 1))

    def symmetric(self, n: int, taps: int) -> Array:
        """Return the same indices for symmetric mode."""
        k, j = np.indices(((n + taps - 1) // 2, taps))
        index = (2 * k + 1 - j) % (2 * n)
        return np.asarray(np.minimum(index, 2 * n - 1 - index))

    def down(self, x: Array, wavelet: str, mode: str) -> tuple[Array, Array]:
        """Transform a signal, or every column of a matrix."""
        low, high = self.filters(wavelet)
        sources = (self.symmetric if mode == "symmetric" else self.periodic)(len(x), len(low))
        a, d = np.zeros((2, len(sources), *x.shape[1:]))
        for j in range(len(low)):
            samples = x[sources[:, j]]
            a += low[j] * samples
            d += high[j] * samples
        return a, d

    def across(self, x: Array, wavelet: str, mode: str) -> tuple[Array, Array]:
        """Transform every row of a matrix."""
        a, d = self.down(x.T.copy(), wavelet, mode)
        return a.T.copy(), d.T.copy()

    def dwt(self, signal: Any, wavelet: str = "haar", mode: str = "periodization") -> Any:
        return self.down(np.asarray(signal, float), wavelet, mode)

    def wavedec2(
        self, image: Any, wavelet: str = "haar", mode: str = "periodization", level: int = 3
    ) -> list[Any]:
        ca, details = np.asarray(image, float), []
        for _ in range(level):
            smooth, rough = self.down(ca, wavelet, mode)
            (ca, cv), (ch, cd) = (self.across(half, wavelet, mode) for half in (smooth, rough))
            details.append((ch, cv, cd))
        return [ca, *reversed(details)]

    def idwt(
        self, approximation: Any, detail: Any, wavelet: str = "haar", mode: str = "periodization"
    ) -> Array:
        a, d = np.asarray(approximation, float), np.asarray(detail, float)
        low, high = self.filters(wavelet)
        k, j = np.indices((len(a), len(low))).reshape(2, -1)
        n = 2 * len(a) - len(low) + 2 if mode == "symmetric" else 2 * len(a)
        index = 2 * k + 1 - j if mode == "symmetric" else (2 * k + len(low) // 2 - j) % n
        k, j, index = (each[(index >= 0) & (index < n)] for each in (k, j, index))
        result = np.zeros((n, *a.shape[1:]))
        np.add.at(result, index, (low[j] * a[k].T + high[j] * d[k].T).T)
        return result

    def waverec2(
        self, coefficients: Sequence[Any], wavelet: str = "haar", mode: str = "periodization"
    ) -> Array:
        ca = np.asarray(coefficients[0], float)
        for ch, cv, cd in (np.asarray(level, float) for level in coefficients[1:]):
            smooth = self.idwt(ca[: ch.shape[0], : ch.shape[1]].T, cv.T, wavelet, mode).T
            ca = self.idwt(smooth, self.idwt(ch.T, cd.T, wavelet, mode).T, wavelet, mode)
        return ca

    # Chapter 5

    def count(self, size: int, percent: int) -> int:
        return max(1, size * percent // 100)

    def keys(self, band: Array) -> Array:
        return np.asarray(np.floor(np.abs(band) * KEY_SCALE + 0.5))

    def ranking(self, band: Array) -> Array:
        """Return every place in the flattened band, strongest first."""
        return np.argsort(-self.keys(band), axis=None, kind="stable")

    def selection(self, band: Array, percent: int) -> Array:
        places = self.ranking(band)[: self.count(band.size, int(percent))]
        return np.column_stack(np.unravel_index(places, band.shape))

    def select_coefficients(self, band: Any, percent: int = 30) -> list[tuple[int, int]]:
        return [(r, c) for r, c in self.selection(np.asarray(band, float), percent).tolist()]

    def terms(self, band: Array, energy: str) -> Array:
        """Return what each coefficient adds to the sum of a patch."""
        return np.asarray(np.abs(band) if energy == "absolute" else band * band)

    def patch_means(self, terms: Array, positions: Array, reach: int) -> Any:
        """Return the mean of the terms within ``reach`` of each position, inside the band."""
        down, across = (min(reach, side - 1) for side in terms.shape)
        padded = np.zeros((terms.shape[0] + 2 * down, terms.shape[1] + 2 * across))
        padded[down : down + terms.shape[0], across : across + terms.shape[1]] = terms
        patches = sliding_window_view(padded, (2 * down + 1, 2 * across + 1))
        step = 2**18 // patches[0, 0].size + 1  # So that memory stays small.
        batches = (positions[n : n + step].T for n in range(0, len(positions), step))
        sums = [total(patches[r, c].reshape(len(r), -1)).copy() for r, c in batches]
        return np.concatenate(sums) / self.patch_sizes(terms, positions, reach)

    def patch_sizes(self, band: Array, positions: Array, reach: int) -> Any:
        ends = np.minimum(positions + reach + 1, band.shape)
        return (ends - np.maximum(positions - reach, 0)).prod(axis=1)

    def energies(self, band: Array, positions: Array, patch: int, energy: str) -> Any:
        means = self.patch_means(self.terms(band, energy), positions, int(patch) // 2)
        return np.sqrt(means) if energy == "rms" else means

    def patch_energy(
        self, band: Any, row: int, col: int, patch: int = 5, energy: str = "absolute"
    ) -> float:
        position = np.array([[row, col]], np.int64)
        return float(self.energies(np.asarray(band, float), position, patch, energy)[0])

    def bands(self, image: Any, wavelet: str, level: int) -> list[Array]:
        return all_bands(self.wavedec2(image, wavelet, "periodization", level))

    def pool(self, energies: Array, pooling: str) -> Array:
        if pooling == "ranked":
            return energies
        descending = np.sort(energies)[::-1]
        return descending if pooling == "sorted" else np.array([total(descending) / len(energies)])

    def pbe_features(
        self,
        image: Any,
        wavelet: str = "haar",
        level: int = 3,
        percent: int = 30,
        patch: int = 5,
        pooling: str = "sorted",
        energy: str = "absolute",
    ) -> Array:
        bands = self.bands(image, wavelet, level)
        energies = (self.energies(b, self.selection(b, percent), patch, energy) for b in bands)
        return np.concatenate([self.pool(each, pooling) for each in energies])

    # Chapter 6

    def squares(self, samples: Array, query: Array) -> Any:
        """Return the squared distance of a sample, or of each row of a matrix."""
        return total(np.square(samples.astype(float) - query.astype(float)))

    def euclidean_distance(self, a: Any, b: Any) -> float:
        return float(np.sqrt(self.squares(np.asarray(a), np.asarray(b))))

    def nearest_first(self, squares: Array, labels: list[Any]) -> Any:
        return np.argsort(squares, kind="stable")

    def vote(self, labels: list[Any]) -> Any:
        return max(labels, key=Counter(labels).__getitem__)

    def knn_classify(self, train: Any, labels: Any, query: Any, k: int = 1) -> Any:
        labels = labels.tolist() if isinstance(labels, np.ndarray) else list(labels)
        order = self.nearest_first(self.squares(np.asarray(train), np.asarray(query)), labels)
        return self.vote([labels[sample] for sample in order[:k]])


RIGHT = Model()  # The model with no step replaced.
