"""Which pixels a wrong histogram has lost. The counts can be read back from ``gf_features``."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from texref.oracle.clues.signs import BLOCKS, Sign
from texref.oracle.comparison import Comparison
from texref.oracle.model import RIGHT, Array
from texref.oracle.suite.case import Case

TELLING_LEVELS = 8  # With fewer grey levels, many sets of counts give the same features.


def as_counts(wrong: Comparison) -> Comparison | None:
    """Restate wrong features as the wrong histogram that would give them, if there is one."""
    if wrong.got is None or not np.isfinite(features := wrong.got[0]).all() or features[-1] <= 0:
        return None
    sums = RIGHT.gf_operator(wrong.case.inputs["image"])
    shares = features.astype(float) / float(features[-1])
    levels = np.unique(shares.clip(0, 1))
    fractions = [Fraction(each).limit_denominator(2 * sums.size + 99) for each in levels[::4]]
    total = math.lcm(*(each.denominator for each in fractions))
    if len(levels) < TELLING_LEVELS or total > 2 * sums.size + 99:
        return None
    totals = np.rint(shares * total)
    if np.abs(totals / total - shares).max() > 1e-14:
        return None
    case = Case("histogram", wrong.case.name, {"image": sums}, RIGHT.histogram(sums))
    counts = Comparison(case, np.diff(totals, prepend=0), wrong.precision)
    return counts if counts.worst > 1 else None


def count_signs(wrong: Comparison) -> Iterator[Sign]:
    """Yield what the counts say about the pixels."""
    if wrong.got is None:
        return
    image = np.asarray(wrong.case.inputs["image"], np.uint8)
    missing = wrong.wanted[0] - wrong.got[0].astype(float)
    if not (np.abs(missing) < 2**50).all():
        return
    # A loss from one bin alone says nothing of where the pixels lay.
    one_bin = np.count_nonzero(missing) == 1 and missing.sum() > 8
    for sign in _lost_pixels(image, missing):
        yield sign._replace(telling=sign.telling and not one_bin)


def _lost_pixels(image: Array, missing: Array) -> Iterator[Sign]:
    lost = int(missing.sum())
    if lost and (missing >= 0).all():
        yield from _lost_region(image, missing, lost, "are not counted")
        yield Sign("some pixels are not counted", telling=(missing % 256).any())
    elif (missing[1:] == 0).all():
        yield Sign("there are too many zeros, as if padding were counted")
    elif (missing <= 0).all():
        yield Sign("more pixels are counted than there are, as when two parts overlap")
    elif not lost and (missing[1:] >= 0).all():
        yield from _lost_region(image, missing, int(-missing[0]), "are counted as 0")
        yield Sign("some pixels are counted as 0, as if they were skipped or never written")


def _lost_region(image: Array, missing: Array, lost: int, fate: str) -> Iterator[Sign]:
    """Bin 0 is not compared, since pixels that were never written land there."""
    for name, lines in (("pixels", image.ravel()), ("rows", image), ("columns", image.T)):
        for block in BLOCKS:
            start = len(lines) // block * block
            if start < len(lines) and _holds(lines[start:], missing, lost):
                words = f"the {name} left over after dividing by {{}} {fate}"
                yield Sign(words, block, telling=start > 0 and missing[1:].any())
            if 8 <= block < len(lines) and _holds(lines[block:], missing, lost):
                yield Sign(f"the {name} after the first {{}} {fate}", block, missing[1:].any())
        if _holds(lines[-max(1, round(lost * len(lines) / image.size)) :], missing, lost):
            yield Sign(f"the last {name} {fate}", telling=lost < image.size and missing[1:].any())


def _holds(region: Array, missing: Array, lost: int) -> bool:
    if not lost <= region.size <= 1.5 * lost + 2:
        return False
    return bool((RIGHT.histogram(region)[1:] == missing[1:]).all())
