"""Where the wrong values lie: in a tail, at a block's edge, at the border, or in one band."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from texref.oracle.clues.counts import count_signs
from texref.oracle.clues.signs import ABSTAIN, BLOCKS, Sign
from texref.oracle.comparison import Comparison, feature_bands
from texref.oracle.model import RIGHT, Array

THREADS = (2, 3, 4, 5, 6, 7, 8, 12, 16, 32)


def place_signs(wrong: Comparison) -> Iterator[Sign]:
    """Yield what the places show, the most specific first."""
    if wrong.got is None:
        return
    given = wrong.case.settings
    taps = len(RIGHT.filters(given.get("wavelet", "haar"))[0])
    match wrong.case.operation:
        case "histogram":
            yield from count_signs(wrong)
        case "gf_operator":
            yield from _in_array(wrong.bad[0], 2, "")
        case "idwt" | "waverec2":
            yield from _in_array(wrong.bad[0], taps, "")
        case "dwt":
            yield from _in_array(wrong.bad[0] | wrong.bad[1], taps // 2, " of the halves")
        case "wavedec2":
            yield from _in_bands(wrong.bad, taps // 2)
            if given["level"] > 1 and not any(each.any() for each in wrong.bad[-3:]):
                yield Sign("level 1 is right, so the fault comes in with a deeper level")
        case "pbe_features" if wrong.decided and given["pooling"] != "mean":
            yield from _in_features(wrong, max(taps // 2, given["patch"] // 2))
        case "pbe_features":
            yield ABSTAIN


def _in_bands(bad: list[Array], reach: int) -> Iterator[Sign]:
    finest = max(n for n, each in enumerate(bad) if each.any())
    level = [each for each in bad if each.shape == bad[finest].shape]
    yield from _in_array(np.logical_or.reduce(level), reach, " of the bands")


def _in_features(wrong: Comparison, reach: int) -> Iterator[Sign]:
    """Trace the energies that are missing from the result back to their coefficients."""
    assert wrong.got
    given, spans = wrong.case.settings, [span for _, span in feature_bands(wrong.case)]
    bands = RIGHT.bands(given["image"], given["wavelet"], given["level"])
    allowed = np.broadcast_to(wrong.bounds[0].allowed, wrong.wanted[0].shape)
    masks, weakest = [], []
    for band, span in zip(bands, spans, strict=True):
        positions = RIGHT.selection(band, given["percent"])
        energies = RIGHT.energies(band, positions, given["patch"], given["energy"])
        got = np.sort(wrong.got[0][span])
        lost = np.searchsorted(got, energies - allowed[span], "left") == np.searchsorted(
            got, energies + allowed[span], "right"
        )
        masks.append(np.zeros(band.shape, bool))
        masks[-1][tuple(positions[lost].T)] = True
        weakest.append(not lost[: len(lost) // 2].any())
    if (count := sum(int(mask.sum()) for mask in masks)) > 0:
        for each in _in_bands(masks, reach):
            yield each._replace(telling=each.telling and count > 5)
    else:
        yield ABSTAIN
    if all(weakest):
        words = "the strongest coefficients' energies are right: the choice near the cut is not"
        yield Sign(words, telling=count > 8)


def _in_array(bad: Array, reach: int, of: str) -> Iterator[Sign]:
    """``reach`` is how far the effect of one wrong input spreads."""
    axes: list[tuple[str, Any]] = [("value", bad)]
    if bad.ndim == 2:
        axes = [("column", bad.any(0)), ("row", bad.any(1))]
    for name, lines in axes:
        yield from _at_blocks(np.flatnonzero(lines), len(lines), reach, name, of)
    for name, lines in axes:
        first, n = int(lines.argmax()), len(lines)
        if first == n - 1:
            yield Sign(f"only the last {name}{of} is wrong", telling=n > 3)
        if not lines[1:].any():
            yield Sign(f"only the first {name}{of} is wrong", telling=n > 3)
        if n - first <= 64 and lines[-2:].any():
            words = f"only the last few {name}s{of} are wrong"
            yield Sign(words, telling=first > 3 * n / 4 and n > 8)
    inside = bad[(slice(reach, -reach),) * bad.ndim]
    if not inside.any():
        yield Sign(f"only values at the border{of} are wrong", telling=inside.size > bad.size / 2)


def _at_blocks(bad: Array, n: int, reach: int, name: str, of: str) -> Iterator[Sign]:
    first = int(bad[0])
    for block in BLOCKS:
        if first == n // block * block and bad[-1] == n - 1:
            words = f"only the {name}s{of} left over after dividing by {{}} are wrong"
            whole_tail = len(bad) > (n - first) / 2
            yield Sign(words, block, telling=first > 0 and whole_tail and block < 2048 and n > 8)
    inner = bad[(bad >= reach) & (bad < n - reach)]
    start = int(inner[0]) if len(inner) and len(bad) < n / 2 else first
    near = [edge for edge in range(start - 1, start + reach + 1) if edge >= 8]
    for edge in (edge for edge in near if edge % 8 == 0 or edge % 50 == 0):
        if _near(inner, np.arange(edge, n + edge, edge), reach).all():
            words = f"the wrong {name}s{of} lie at multiples of {{}}: look where blocks meet"
            yield Sign(words, edge, telling=n > 2 * edge + reach and edge > 2 * reach)
    for threads in THREADS if len(inner) else ():
        for cuts in (
            np.arange(1, threads) * part for part in (n // threads, n / threads, -(-n // threads))
        ):
            if _near(inner, cuts, reach).all() and _near(cuts, inner, reach).all():
                words = f"the wrong {name}s{of} lie where {{}} equal parts meet, as with threads"
                yield Sign(words, threads, telling=n > 8 * reach * threads)


def _near(places: Array, marks: Array, reach: int) -> Array:
    """Tell for each place whether one of some sorted marks is within reach."""
    below, above = (np.searchsorted(marks, places + side * (reach + 0.5)) for side in (-1, 1))
    return np.asarray(below < above)
