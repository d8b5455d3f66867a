"""What wrong values have to do with the right ones."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from texref.oracle.clues.observations import missing_term, ranked_samples
from texref.oracle.clues.signs import BLOCKS, Sign
from texref.oracle.comparison import Comparison, feature_bands, shares
from texref.oracle.model import KEY_SCALE, RIGHT, Array, Model
from texref.oracle.operations import modelled
from texref.oracle.suite.tolerances import energy_bounds, largest
from texref.oracle.values import flat, is_number, numbers, shape

BITS = (32, 31, 24, 16, 15, 8)
NOT_FINITE = "the results hold NaN or infinity: look for an overflow, 0 / 0 or unset memory"
TIES = (
    "only the choice or the order among equal keys differs. It must be row-major, which an "
    "unstable sort, a partition or a merge of parts does not keep"
)
WRAPPED = (
    "each error is a multiple of 2^{}: a sum, a value or an index wraps round in too narrow a type"
)
COUNT = "the number of selected coefficients is wrong (clause 5.1)"
TRANSPOSED = "the result is transposed: rows and columns have changed places"
TIMES = "every value is {:.5g} times the right one"
SINGLE = (
    "the errors are of the size of float32's rounding, as from a step in float32, short constants "
    "or too few printed digits. A float32 port should declare that precision"
)
CANCELS = (
    "the error is large only beside a small distance, and is within the rounding of the vectors' "
    "squared norms, as when |a|^2 + |b|^2 - 2ab cancels"
)
NARROW_KEYS: dict[str, Callable[[Array], Array]] = {
    "wrap round at 2^32": lambda keys: keys % 2**32,
    "wrap round as signed 32-bit integers": lambda keys: (keys + 2**31) % 2**32 - 2**31,
    "overflow to the least 32-bit integer": lambda keys: np.where(keys < 2**31, keys, -1),
    "stop rising at 2^31": lambda keys: keys.clip(0, 2**31 - 1),
    "stop rising at 2^32": lambda keys: keys.clip(0, 2**32 - 1),
    "are held in float32": lambda keys: keys.astype(np.float32),
    "are held in float16": lambda keys: (keys / KEY_SCALE).astype(np.float16),
}


def value_signs(wrong: Comparison) -> Iterator[Sign]:
    """Yield what the values show, the most specific first."""
    if wrong.got is None:
        yield from _shape_signs(wrong)
        return
    got, wanted, bad = flat(wrong.got).astype(float), flat(wrong.wanted) * 1.0, flat(wrong.bad)
    if not np.isfinite(got).all():
        yield from (Sign(NOT_FINITE), Sign(SINGLE, telling=False), Sign(CANCELS, telling=False))
        yield from (Sign(WRAPPED.format(bits), telling=False) for bits in BITS)
        return
    match wrong.case.operation:
        case "select_coefficients":
            yield from _selection_signs(wrong, wrong.got[0], wrong.wanted[0])
        case "euclidean_distance":
            yield from _distance_signs(wrong, got[0])
        case "pbe_features":
            yield from _feature_signs(wrong, got)
        case "knn_classify":
            yield from _label_signs(wrong, got[0])
    if wrong.case.operation not in ("select_coefficients", "knn_classify"):
        yield from _overflow_signs(wrong, got[bad], wanted[bad], wanted[~bad])
        if wrong.case.operation != "euclidean_distance" or not missing_term(wrong):
            yield from _plain_signs(wrong, got, wanted, bad)
    elif (got == wanted + 1).all():
        yield Sign("every value is one too large: count from 0")


def _label_signs(wrong: Comparison, label: float) -> Iterator[Sign]:
    k = wrong.case.settings["k"]
    for bits in (16, 8):
        if (wrong.case.expected - label) % 2**bits == 0:
            yield Sign("the label is cut to {} bits", bits, wrong.case.expected >= 2 ** (bits - 1))
            break
    _, labels, distances = ranked_samples(wrong.case)
    rank = int((labels == label).argmax())
    if label == labels[0]:
        words = "the nearest sample's label wins where other neighbours should outvote it"
        yield Sign(words, telling=np.diff(distances[: k + 1]).all())
    if (labels[:k] == label).sum() == (labels[:k] == wrong.case.expected).sum():
        words = "the vote is tied, and goes to another label than the one with the nearest member"
        yield Sign(words, telling=rank > 1)  # The second also wins if the nearest is lost.
    little = max(distances[k - 1] / 10, largest(wrong.case.inputs["train"]) / 100)
    if label in labels and distances[rank] <= distances[k - 1] + little:
        yield Sign(
            "samples that are only a little farther win over several nearer ones, as when "
            "distances are estimated from some features, a projection or narrow numbers",
            telling=rank > k + 3 and distances[k - 1] < distances[rank] < 1.01 * distances[k - 1],
        )


def _shape_signs(wrong: Comparison) -> Iterator[Sign]:
    if wrong.result is None:
        yield Sign("nothing is returned (or NaN, which some JSON writers print as null)")
    if not all(map(is_number, numbers(wrong.result))):
        return
    got, wanted, form = flat(wrong.result), flat(wrong.wanted), wrong.wanted[0].shape
    allowed = np.max(wrong.bounds[0].allowed)
    width = shape(wrong.result)[1:]
    if wrong.case.operation == "select_coefficients" and width != (2,) and len(got):
        yield Sign("each position must be a pair (row, col), and nothing else")
        return
    if not form and len(got) > 1:
        yield Sign("several values are returned, where one is wanted")
    elif len(got) == len(wanted):
        turned = len(form) == 2 and shape(wrong.result) == form[::-1]
        if turned and np.allclose(got, flat([each.T for each in wrong.wanted]), 0, allowed):
            yield Sign(TRANSPOSED)
        if np.allclose(got, wanted, 0, allowed):
            yield Sign("the values are right, but nested differently")
    elif (n := min(len(got), len(wanted))) and np.allclose(got[:n], wanted[:n], 0, allowed):
        yield Sign("the values are right, but " + ("stop early" if n == len(got) else "go on"))
    if wrong.case.operation in ("select_coefficients", "pbe_features") and len(got) != len(wanted):
        yield Sign(COUNT, None, len(got) > 0)


def _overflow_signs(wrong: Comparison, got: Array, wanted: Array, right: Array) -> Iterator[Sign]:
    given = wrong.case.settings
    # Haar's coefficients are sums of pixels, halved at each level.
    scale = 2.0 ** given["level"] if wrong.case.operation == "wavedec2" else 1
    errors = np.abs(wanted - got) * scale
    for bits in BITS:
        if errors.max() < 2**50 and (errors > 1).all() and _multiples(errors, 2**bits, 1e-3):
            yield Sign(WRAPPED.format(bits))
    ceiling = np.abs(got).max()
    if (np.abs(np.abs(got) - ceiling) <= 1).all() and (np.abs(wanted) > ceiling).all():
        for bits in BITS:
            if abs(ceiling * scale - 2**bits) <= 1.001:
                yield Sign("values stop rising at 2^{}: a sum saturates in too narrow a type", bits)
    least = np.abs(wanted).min()
    if wrong.case.operation == "histogram" and least > max(254, right.max(initial=0)):
        yield Sign(
            "only the largest counts are wrong: a counter, or one lane's or one run's share of "
            "it, overflows or saturates",
            telling=bool((got < wanted).all()),
        )


def _multiples(values: Any, step: float, slack: float) -> bool:
    return bool((np.abs(values - np.rint(values / step) * step) <= slack).all())


def _plain_signs(wrong: Comparison, got: Array, wanted: Array, bad: Array) -> Iterator[Sign]:
    allowed, most = np.max(wrong.bounds[0].allowed), largest(wanted)
    if not got.any():
        yield Sign("the whole result is 0")
    if not got[bad].any():
        yield Sign("each wrong value is 0, as if it was skipped or never written")
    if np.allclose(got, flat([each.T for each in wrong.wanted]), 0, allowed):
        yield Sign(TRANSPOSED)
    if np.allclose(np.abs(got), np.abs(wanted), 0, allowed):
        yield Sign("only signs differ")
    if np.allclose(np.sort(got), np.sort(wanted), 0, allowed):
        yield Sign("the values are right, but in another order", telling=allowed < 1e-4 * most)
    if allowed and (got % 1 == 0).all() and np.abs(got - wanted).max() < 1:
        yield Sign("the values are cut to whole numbers: compute in floats", telling=got.any())
    top = np.abs(wanted).argmax()
    factor = got[top] / wanted[top] if wanted[top] else 0
    scaled = allowed and factor and abs(factor - 1) > 1e-5
    if scaled and np.allclose(got, factor * wanted, 1e-6, allowed):
        yield Sign(TIMES.format(factor))
        multiple = "each result is a multiple of the right one: check what you divide by"
        yield Sign(multiple, telling=len(np.unique(wanted)) > 2)
    if allowed:
        yield from _rounding_signs(wrong, got, wanted, bad)


def _rounding_signs(wrong: Comparison, got: Array, wanted: Array, bad: Array) -> Iterator[Sign]:
    errors = np.abs(got - wanted) / (largest(wanted) or 1)
    typical = np.median(errors[bad])
    if wrong.precision == "float64" and (typical < 1e-5 or bad.mean() > 0.5):
        # Rounding touches most values, or leaves them as float32 holds them.
        rounded = bad.mean() > 0.2 or (got[bad].astype(np.float32) == got[bad]).all()
        fair = wrong.case.fair("float32")
        if not fair or Comparison(wrong.case, wrong.result, "float32").worst <= 1:
            yield Sign(SINGLE, telling=typical < 1e-6 and rounded)
    if errors.max() < 2e-3 and len(wanted) > 1 and "features" not in wrong.case.operation:
        words = "the errors are small and widespread, as from float16, fixed point or short taps"
        yield Sign(words, telling=bad.mean() > 0.3)


def _key_signs(wrong: Comparison) -> Iterator[Sign]:
    """Work the result out again with keys in narrow types."""
    for words, narrow in NARROW_KEYS.items():
        model = Model(keys=lambda band, narrow=narrow: narrow(RIGHT.keys(band)))
        if wrong.matches(modelled(wrong.case.operation, wrong.case.inputs, model)):
            yield Sign(f"this is the result if the keys of clause 5.2 {words}")


def _selection_signs(wrong: Comparison, got: Array, wanted: Array) -> Iterator[Sign]:
    band = np.asarray(wrong.case.inputs["band"], float)
    if (got[:, ::-1] == wanted).all():
        yield Sign("the positions are (col, row), not (row, col)")
    places, right = (pairs.astype(float) @ [band.shape[1], 1] for pairs in (got, wanted))
    for bits in (16, 8):
        if _multiples(got - wanted * 1.0, 2**bits, 0) or _multiples(places - right, 2**bits, 0):
            yield Sign(WRAPPED.format(bits), telling=bool((places <= right).all()))
    if ((got < 0) | (got >= band.shape) | (got % 1 != 0)).any():
        yield Sign("some positions lie outside the band")
        return
    if len(np.unique(places)) < len(places):
        yield Sign("some positions come twice")
        return
    yield from _key_signs(wrong)
    keys, right_keys = (RIGHT.keys(band).ravel()[each.astype(int)] for each in (places, right))
    if tied := (keys == right_keys).all():
        yield Sign(TIES)
    if np.allclose(keys, right_keys, 1e-3, 0):
        words = "only keys that are close, but not equal, change places, as when low bits are lost"
        yield Sign(words, telling=not tied)
    if not len(left := np.setdiff1d(right, places)):
        yield Sign("the right coefficients are selected, in another order", telling=not tied)
    for block in BLOCKS if len(left) else ():
        if left.min() >= band.size // block * block:
            words = "only coefficients after the last whole block of {} are passed over"
            yield Sign(words, block, telling=band.size > block and block <= 64)
    if (np.diff(keys) <= 0).all():
        crowded = (np.ptp(wanted, axis=0) < np.array(band.shape) / 2).any()
        if crowded and (places == right)[: len(right) // 8 + 1].all():
            yield Sign(
                "the strong coefficients crowd in one part, and only the strongest of them are "
                "taken, as when each part may offer a fixed share",
                telling=not tied and len(left) > len(right) / 8 > 8,
            )
        yield Sign("the order is right, but some strong ones are passed over", telling=not tied)


def _distance_signs(wrong: Comparison, got: float) -> Iterator[Sign]:
    a, b = (np.asarray(wrong.case.inputs[name], float) for name in "ab")
    sums = np.concatenate([[0], np.cumsum((a - b) ** 2)])
    fits = np.abs(np.sqrt(sums) - got) <= wrong.bounds[0].allowed
    for block in BLOCKS:
        if fits[len(a) // block * block]:
            words = "the elements after the last whole block of {} are not added"
            yield Sign(words, block, telling=len(a) > block)
        if block < len(a) and fits[block]:
            yield Sign("only the first {} elements are added", block, telling=got > 0)
    if fits[-2]:
        yield Sign("the last element is not added")
    if fits[:-1].any():
        yield Sign("the sum stops before the end of the vectors", telling=got > 0)
    for bits in BITS if sums[-1] < 2**45 and sums[-1] % 1 == 0 else ():
        if abs(got * got - sums[-1]) > 1 and _multiples(got * got - sums[-1], 2**bits, 0.01):
            yield Sign(WRAPPED.format(bits))
    norms = a @ a + b @ b
    if abs(got * got - sums[-1]) <= 4 * math.sqrt(len(a)) * np.finfo(wrong.precision).eps * norms:
        yield Sign(CANCELS, telling=got > 0 and sums[-1] < norms / 100)


def _feature_signs(wrong: Comparison, got: Array) -> Iterator[Sign]:
    given, wanted = wrong.case.settings, wrong.wanted[0]
    bands = [span for _, span in feature_bands(wrong.case)]
    yield from _key_signs(wrong)
    if shares(got, energy_bounds(given, wanted, "float64", any_ties=True)).max() <= 1:
        yield Sign(TIES)
        return
    factor = got[0] / wanted[0] if wanted[0] else 0
    if abs(factor - 1) > 1e-4 and shares(got / factor, wrong.bounds[0]).max() <= 1:
        yield Sign(TIMES.format(factor))
    if given["pooling"] == "mean":
        yield Sign(COUNT, telling=False)  # A mean hides its count.
    if given["pooling"] == "sorted" and any((np.diff(got[b]) > 0).any() for b in bands):
        yield Sign("the energies of a band are not sorted, largest first")
    allowed = np.max(wrong.bounds[0].allowed)
    if all(np.allclose(np.sort(got[b]), np.sort(wanted[b]), 0, allowed) for b in bands):
        tight = allowed < 1e-4 * largest(wanted)
        yield Sign("each band has the right energies, but in another order", telling=tight)
