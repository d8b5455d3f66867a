"""Small wrong versions of the core's functions. ``mistakes`` says what each stands for.

They are written for brevity, with whatever NumPy offers. Nothing here is a model to copy.
"""

import inspect
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from texref.core import knn, selection, wavelet
from texref.core.checks import as_image, as_reals
from texref.core.filters import filter_pair
from texref.core.histogram import count_values
from texref.core.neighbourhood import gf_operator
from texref.core.patch_energy import flatten, measure_patches, pbe_features, pool

Variant = Callable[..., Any]
NINE = [(i, j) for i in range(3) for j in range(3)]


def summing(places: list[tuple[int, int]]) -> Variant:
    def sum_neighbourhoods(image: Any) -> Any:
        rows, cols = image.shape
        planes = [image[i : i + rows - 2, j : j + cols - 2] for i, j in places]
        return np.bitwise_xor.reduce(planes)

    return sum_neighbourhoods


def in_place(image: Any) -> Any:
    image = image.copy()
    for row, col in np.ndindex(image[2:, 2:].shape):
        image[row + 1, col + 1] = np.bitwise_xor.reduce(image[row : row + 3, col : col + 3], None)
    return image[1:-1, 1:-1].copy()


def padded(mode: Any) -> Variant:
    return lambda image: gf_operator(np.pad(as_image(image), 1, mode))


def border_kept(image: Any) -> Any:
    result = as_image(image).copy()
    result[1:-1, 1:-1] = gf_operator(image)
    return result


def last_bins_joined(values: Any, bins: int) -> Any:
    return count_values(np.minimum(values, 254), bins)


def norm_from_integers(vector: Any) -> Any:
    whole = vector.astype(np.int64)
    return vector / np.sqrt(float((whole * whole).sum()))


def with_filters(change: Variant) -> Variant:
    def wrong_pair(name: str) -> Any:
        return tuple(np.array(taps) for taps in change(*filter_pair(name)))

    return wrong_pair


def periodic_sources(offset: Callable[[int], int], odd: str = "repeat") -> Variant:
    def tap_sources(length: int, taps: int, periodic: bool) -> Any:
        if not periodic:
            return wavelet.tap_sources(length, taps, periodic)
        outputs = max(length // 2, 1) if odd == "drop" else (length + 1) // 2
        k, j = np.indices((outputs, taps))
        period = length if odd == "wrap" else 2 * outputs
        return np.minimum((2 * k + offset(taps) - j) % period, length - 1)

    return tap_sources


def mirror_without_repeat(index: int, length: int) -> int:
    index %= max(2 * length - 2, 1)
    return index if index < length else 2 * length - 2 - index


def bands_swapped(*arguments: Any) -> Any:
    approximation, horizontal, vertical, diagonal = wavelet.split(*arguments)
    return approximation, vertical, horizontal, diagonal


def finest_first(*arguments: Any, **options: Any) -> Any:
    coarsest, *details = wavelet.wavedec2(*arguments, **options)
    return [coarsest, *reversed(details)]


def symmetric_by_default(function: Variant) -> Variant:
    def wrong(*arguments: Any, **options: Any) -> Any:
        default = {"mode": "symmetric"} if len(arguments) <= 2 else {}
        return function(*arguments, **default | options)

    return wrong


def always_symmetric(image: Any, name: str, mode: str, level: int) -> Any:
    return wavelet.wavedec2(image, name, "symmetric", level)


def ties_last_first(band: Any, percent: int, ranked: bool) -> Any:
    return np.array(band.shape) - 1 - selection.strongest(band[::-1, ::-1], percent, ranked)


def ties_by_column(band: Any, percent: int, ranked: bool) -> Any:
    return selection.strongest(band.T, percent, ranked)[:, ::-1]


def patches_padded(mode: Any) -> Variant:
    def measure(band: Any, positions: Any, reach: int, *flags: Any) -> Any:
        return measure_patches(np.pad(band, reach, mode), positions + reach, reach, *flags)

    return measure


def patch_from_corner(band: Any, positions: Any, reach: int, *flags: Any) -> Any:
    return measure_patches(band, positions + reach, reach, *flags)


def always_squared(band: Any, positions: Any, reach: int, square: bool, root: bool) -> Any:
    return measure_patches(band, positions, reach, True, root)


def patch_not_divided(band: Any, positions: Any, reach: int, square: bool, root: bool) -> Any:
    top, bottom = np.maximum(positions - reach, 0), np.minimum(positions + reach + 1, band.shape)
    sizes = (bottom - top).prod(axis=1)
    return measure_patches(band, positions, reach, square, root) * (
        np.sqrt(sizes) if root else sizes
    )


def sorted_ascending(energies: Any, pooling: str) -> Any:
    return np.sort(energies) if pooling == "sorted" else pool(energies, pooling)


def ranked_for_sorted(*arguments: Any, **options: Any) -> Any:
    given = inspect.signature(pbe_features).bind(*arguments, **options).arguments
    if given.get("pooling") != "mean":
        given["pooling"] = "ranked"
    return pbe_features(**given)


def without_approximation(coefficients: Any) -> Any:
    return flatten(coefficients)[1:]


def dot_product_squares(columns: Any, query: Any) -> Any:
    column = query[:, np.newaxis]
    squares = (columns * columns).sum(0) + (column * column).sum() - 2 * (columns * column).sum(0)
    return np.maximum(squares, 0)


def manhattan_squares(columns: Any, query: Any) -> Any:
    return np.square(np.abs(columns - query[:, np.newaxis]).sum(axis=0))


def bytes_left_narrow(values: Any, name: str, dimensions: int) -> Any:
    narrow = (
        name in ("a", "b", "train", "query", "queries") and np.asarray(values).dtype == np.uint8
    )
    return values if narrow else as_reals(values, name, dimensions)


def wrapping_squares(columns: Any, query: Any) -> Any:
    return np.square((columns - query[:, np.newaxis]).astype(float)).sum(axis=0)


def narrow_squares(columns: Any, query: Any) -> Any:
    return np.square(columns - query[:, np.newaxis]).sum(axis=0, dtype=float)


def later_sample_first(train: Any, queries: Any, k: int) -> Any:
    neighbours, squares = knn.search(train[::-1], queries, k)
    return len(train) - 1 - neighbours, squares


def vote_by_label(labels: Sequence[Any]) -> Any:
    return knn.vote(sorted(labels))


def vote_first_to_lead(labels: Sequence[Any]) -> Any:
    most = max(Counter(labels).values())
    return next(label for n, label in enumerate(labels) if labels[: n + 1].count(label) == most)
