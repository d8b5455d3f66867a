"""The mistakes that people make, each as a swap of one or two of the core's functions."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from types import FunctionType
from typing import Any, cast

import numpy as np

from texref.core.histogram import count_values
from texref.core.knn import euclidean_distance
from texref.core.neighbourhood import sum_neighbourhoods
from texref.core.selection import KEY_SCALE, strongest
from texref.core.wavelet import dwt, wavedec2
from texref.engine.rebind import reachable, rebind
from texref.oracle import wrong
from texref.oracle.operations import OPERATIONS


@dataclass(frozen=True, eq=False)
class Mistake:
    """One way to be wrong, which first shows in ``operation``.

    ``symptom`` says what the output is, and is the lab's hint. ``advice`` says what to do.
    A ``reading`` is no bug: the paper allows it, but our clause chose otherwise.
    """

    name: str
    operation: str
    clause: str
    symptom: str
    advice: str
    swaps: dict[str, Callable[..., Any]]
    reading: bool = False

    def affects(self, operation: str) -> bool:
        """Tell whether an operation runs through a swapped function."""
        later = list(OPERATIONS).index(operation) >= list(OPERATIONS).index(self.operation)
        return later and not _helpers(operation).isdisjoint(self.swaps)

    def variant(self, operation: str) -> Callable[..., Any]:
        """Return an operation as it would be with this mistake."""
        if not self.affects(operation):
            return OPERATIONS[operation]
        function = cast(FunctionType, OPERATIONS[operation])
        return rebind(function, lambda original, copy: self.swaps.get(original.__name__, copy))


@cache
def _helpers(operation: str) -> set[str]:
    return {each.__name__ for each in reachable(cast(FunctionType, OPERATIONS[operation]))}


def _bug(
    name: str, operation: str, clause: str, symptom: str, advice: str, **swaps: Any
) -> Mistake:
    return Mistake(name, operation, clause, symptom, advice, swaps)


def _reading(
    name: str, operation: str, clause: str, symptom: str, advice: str, **swaps: Any
) -> Mistake:
    return Mistake(name, operation, clause, symptom, advice, swaps, reading=True)


_CROP = "To match, keep only the pixels with a whole neighbourhood."
_CLIP = "To match, leave out what lies outside the band, and divide by what is left."
_COUNT = "use size * percent // 100 in integers, and at least 1."

# fmt: off
MISTAKES = (
    _bug("addition-mod-256", "gf_add", "1.2",
         "bytes are added as ordinary numbers modulo 256, with carries",
         "Use exclusive or.",
         add=lambda a, b: (int(a) + int(b)) % 256),
    _bug("inclusive-or", "gf_add", "1.2",
         "a bit that is set in both bytes stays set",
         "Use exclusive or, not or.",
         add=lambda a, b: a | b),
    _bug("centre-left-out", "gf_operator", "2.1",
         "this is the sum without the centre pixel",
         "Add all nine pixels; unlike in LBP, the centre is one of them.",
         sum_neighbourhoods=wrong.summing([p for p in wrong.NINE if p != (1, 1)])),
    _bug("corners-left-out", "gf_operator", "2.1",
         "this is the sum without the four corners",
         "Add the whole 3 x 3 square.",
         sum_neighbourhoods=wrong.summing([p for p in wrong.NINE if 1 in p])),
    _bug("two-by-two", "gf_operator", "2.1",
         "the sum covers only the top left 2 x 2 pixels of each neighbourhood",
         "Let both offsets reach their third value: a range's end is exclusive.",
         sum_neighbourhoods=wrong.summing([p for p in wrong.NINE if 2 not in p])),
    _bug("off-centre", "gf_operator", "2.1",
         "each neighbourhood lies one row too high and one column too far left",
         "Result (r, c) is centred on pixel (r + 1, c + 1); an index of -1 wraps round.",
         sum_neighbourhoods=lambda image: sum_neighbourhoods(np.roll(image, 1, (0, 1)))),
    _bug("in-place", "gf_operator", "2.1",
         "later sums read pixels that earlier sums have overwritten",
         "Write into a new array.",
         sum_neighbourhoods=wrong.in_place),
    _reading("zero-padded-border", "gf_operator", "2.2",
             "border pixels get sums too, as if zeros lay around the image", _CROP,
             gf_operator=wrong.padded("constant")),
    _reading("repeated-border", "gf_operator", "2.2",
             "border pixels get sums too, as if the edge were repeated", _CROP,
             gf_operator=wrong.padded("edge")),
    _reading("wrapped-border", "gf_operator", "2.2",
             "border pixels get sums too, which wrap round to the opposite edge", _CROP,
             gf_operator=wrong.padded("wrap")),
    _reading("border-kept", "gf_operator", "2.2",
             "the original border pixels are kept around the sums", _CROP,
             gf_operator=wrong.border_kept),
    _bug("255-bins", "histogram", "3.1",
         "there are 255 bins, and level 255 is counted with 254",
         "256 bins have 257 edges.",
         count_values=lambda values, bins: wrong.last_bins_joined(values, bins)[:255]),
    _bug("last-bins-joined", "histogram", "3.1",
         "level 255 is counted in bin 254",
         "Give each level its own bin: index by the value itself.",
         count_values=wrong.last_bins_joined),
    _bug("bins-end-at-largest", "histogram", "3.1",
         "the bins stop at the image's largest value",
         "Always return 256 bins; bincount needs minlength.",
         count_values=lambda values, bins: np.bincount(values)),
    _bug("bins-span-the-data", "histogram", "3.1",
         "the bins are spread between the image's least and largest values",
         "Fix the range at 0 to 256.",
         count_values=lambda values, bins: np.histogram(values, bins)[0]),
    _bug("8-bit-counts", "histogram", "3.1",
         "a count wraps round after 255",
         "Count in a wider type than the pixels have.",
         count_values=lambda values, bins: count_values(values, bins) % 2**8),
    _bug("16-bit-counts", "histogram", "3.1",
         "a count wraps round after 65,535",
         "Count in 32 or 64 bits.",
         count_values=lambda values, bins: count_values(values, bins) % 2**16),
    _bug("not-accumulated", "normalized_cumulative", "3.2",
         "the counts themselves are normalised, not their running totals",
         "Accumulate first.",
         accumulate=lambda counts: counts.astype(float)),
    _bug("exclusive-totals", "normalized_cumulative", "3.2",
         "each running total stops one bin short",
         "C[k] includes h[k]: use an inclusive scan.",
         accumulate=lambda counts: (np.cumsum(counts) - counts).astype(float)),
    _bug("l1-norm", "normalized_cumulative", "3.3",
         "the running totals are divided by their sum",
         "Divide by the root of the sum of their squares.",
         normalise=lambda vector: vector / vector.sum()),
    _bug("divided-by-pixels", "normalized_cumulative", "3.3",
         "the running totals are divided by the number of pixels, so they end at 1",
         "That is the usual distribution function. Divide by the Euclidean norm instead.",
         normalise=lambda vector: vector / vector[-1]),
    _bug("norm-without-root", "normalized_cumulative", "3.3",
         "the running totals are divided by the sum of their squares",
         "Take the square root of that sum.",
         normalise=lambda vector: vector / (vector * vector).sum()),
    _bug("integer-squares", "normalized_cumulative", "3.3",
         "the sum of squares overflows a 64-bit integer",
         "Square and add as floats.",
         normalise=wrong.norm_from_integers),
    _bug("operator-skipped", "gf_features", "3.4",
         "these are the features of the image itself, with no neighbourhood sums",
         "Take the histogram of the operator's result.",
         gf_operator=lambda image: image),
    _bug("reversed-filters", "dwt", "4.1",
         "the taps are applied in reverse order",
         "The index falls as j rises: convolve, and use the decomposition filters.",
         filter_pair=wrong.with_filters(lambda low, high: (low[::-1], high[::-1]))),
    _bug("detail-sign", "dwt", "4.1",
         "the detail has the opposite sign",
         "The first high-pass tap is minus the last low-pass tap.",
         filter_pair=wrong.with_filters(lambda low, high: (low, -high))),
    _bug("taps-sum-to-1", "dwt", "4.1",
         "each pass is too small by the root of 2, as with plain averages",
         "The low-pass taps sum to the root of 2.",
         filter_pair=wrong.with_filters(lambda *pair: np.divide(pair, math.sqrt(2)))),
    _bug("taps-sum-to-2", "dwt", "4.1",
         "each pass is too large by the root of 2, as with plain sums",
         "The low-pass taps sum to the root of 2.",
         filter_pair=wrong.with_filters(lambda *pair: np.multiply(pair, math.sqrt(2)))),
    _bug("shifted-by-one", "dwt", "4.2",
         "the filter lies one sample too early, so the other half of its outputs is kept",
         "Tap j of output k reads sample 2k + L/2 - j.",
         tap_sources=wrong.periodic_sources(lambda taps: taps // 2 - 1)),
    _bug("symmetric-alignment", "dwt", "4.2",
         "periodization is aligned as symmetric mode is, which is right only for Haar",
         "In periodization the offset is L/2, not 1.",
         tap_sources=wrong.periodic_sources(lambda taps: 1)),
    _bug("starts-at-2k", "dwt", "4.2",
         "the filter starts at sample 2k instead of lying around it, which is right only for Haar",
         "In periodization the offset is L/2, not L - 1.",
         tap_sources=wrong.periodic_sources(lambda taps: taps - 1)),
    _bug("odd-length-wraps", "dwt", "4.2",
         "an odd signal wraps straight round to its first sample",
         "Repeat the last sample once before wrapping.",
         tap_sources=wrong.periodic_sources(lambda taps: taps // 2, odd="wrap")),
    _bug("odd-sample-dropped", "dwt", "4.2",
         "an odd signal loses its last sample",
         "Repeat the last sample, so that n samples give (n + 1) // 2 outputs.",
         tap_sources=wrong.periodic_sources(lambda taps: taps // 2, odd="drop")),
    _bug("mirror-skips-the-edge", "dwt", "4.3",
         "the mirror image leaves out the end sample",
         "Repeat the end sample: that is NumPy's 'symmetric', not its 'reflect'.",
         mirror=wrong.mirror_without_repeat),
    _bug("symmetric-by-default", "dwt", "4.2",
         "with no mode given, symmetric mode is used",
         "That is the default of PyWavelets and MATLAB. Ours is periodization.",
         dwt=wrong.symmetric_by_default(dwt), wavedec2=wrong.symmetric_by_default(wavedec2)),
    _bug("bands-swapped", "wavedec2", "4.4",
         "cH and cV have changed places",
         "cH is the detail down the columns; the paper's LH is cV.",
         split=wrong.bands_swapped),
    _bug("finest-first", "wavedec2", "4.5",
         "the levels come finest first",
         "Put the coarsest details straight after cA.",
         wavedec2=wrong.finest_first),
    _reading("count-rounded", "select_coefficients", "5.1",
             "the number of coefficients is rounded to the nearest", f"To match, {_COUNT}",
             selected_count=lambda size, percent: max(1, (size * percent + 50) // 100)),
    _reading("count-rounded-up", "select_coefficients", "5.1",
             "the number of coefficients is rounded up", f"To match, {_COUNT}",
             selected_count=lambda size, percent: -(-size * percent // 100)),
    _bug("count-in-floats", "select_coefficients", "5.1",
         "one coefficient is missing where a float product falls just short of a whole number",
         f"0.7 * 90 is under 63: {_COUNT}",
         selected_count=lambda size, percent: max(1, int(percent / 100 * size))),
    _reading("signed-ranking", "select_coefficients", "5.2",
             "coefficients are ranked by signed value, so large negative ones come last",
             "To match, rank by magnitude.",
             magnitude_keys=lambda band: np.floor(band * KEY_SCALE + 0.5)),
    _bug("raw-magnitudes", "select_coefficients", "5.2",
         "magnitudes that differ only by rounding noise do not tie",
         "Rank by the key floor(|c| * 2**20 + 0.5).",
         magnitude_keys=lambda band: np.abs(band)),
    _bug("key-truncated", "select_coefficients", "5.2",
         "keys are rounded down, so rounding noise splits some ties",
         "Add 0.5 before the floor.",
         magnitude_keys=lambda band: np.floor(np.abs(band) * KEY_SCALE)),
    _bug("key-half-to-even", "select_coefficients", "5.2",
         "a key exactly half way is rounded to the even number",
         "Use floor(x + 0.5); round and rint send halves to the even side.",
         magnitude_keys=lambda band: np.rint(np.abs(band) * KEY_SCALE)),
    _bug("unstable-ties", "select_coefficients", "5.2",
         "equal keys come last first",
         "Use a stable sort on the negated keys; do not reverse an ascending sort.",
         strongest=wrong.ties_last_first),
    _bug("ties-by-column", "select_coefficients", "5.2",
         "equal keys come in column-major order",
         "Break ties by row, then column. In MATLAB or Fortran, transpose before flattening.",
         strongest=wrong.ties_by_column),
    _bug("not-ranked", "select_coefficients", "5.2",
         "the right positions come in reading order, not strongest first",
         "Sort the selection by key; a partition alone does not.",
         strongest=lambda band, percent, ranked: strongest(band, percent, False)),
    _bug("divided-by-full-patch", "patch_energy", "5.4",
         "a patch that overhangs the edge is still divided by its full size",
         "Divide by the number of coefficients inside the band.",
         measure_patches=wrong.patches_padded("constant")),
    _reading("mirrored-patch", "patch_energy", "5.3",
             "a patch that overhangs the edge is filled with a mirror image", _CLIP,
             measure_patches=wrong.patches_padded("symmetric")),
    _reading("wrapped-patch", "patch_energy", "5.3",
             "a patch that overhangs the edge wraps round to the other side", _CLIP,
             measure_patches=wrong.patches_padded("wrap")),
    _bug("patch-from-corner", "patch_energy", "5.3",
         "the position is the patch's top left corner",
         "Centre the patch: reach patch // 2 each way.",
         measure_patches=wrong.patch_from_corner),
    _reading("squared-energy", "patch_energy", "5.4",
             "this is the mean square, where the mean magnitude was asked for",
             "To match, use |c| unless the energy is 'squared' or 'rms'.",
             measure_patches=wrong.always_squared),
    _reading("patch-not-divided", "patch_energy", "5.4",
             "this is the patch's total, not its mean",
             "To match, divide by the number of coefficients.",
             measure_patches=wrong.patch_not_divided),
    _bug("sorted-ascending", "pbe_features", "5.5",
         "each band's energies come smallest first",
         "Sort them largest first.",
         pool=wrong.sorted_ascending),
    _reading("energies-not-sorted", "pbe_features", "5.5",
             "the energies stay in the order of their coefficients, as in 'ranked' pooling",
             "To match, sort each band's energies unless the pooling is 'ranked'.",
             pbe_features=wrong.ranked_for_sorted),
    _reading("approximation-left-out", "pbe_features", "5.6",
             "the features of cA are missing",
             "To match, treat cA as one more band, and put it first.",
             flatten=wrong.without_approximation),
    _bug("symmetric-pipeline", "pbe_features", "5.6",
         "the image is decomposed in symmetric mode",
         "That is the default of PyWavelets and MATLAB. Ask for periodization.",
         wavedec2=wrong.always_symmetric),
    _bug("distance-without-root", "euclidean_distance", "6.1",
         "this is the square of the distance",
         "Take the root.",
         euclidean_distance=lambda a, b: euclidean_distance(a, b) ** 2),
    _bug("manhattan-distance", "euclidean_distance", "6.1",
         "the differences are added as magnitudes, not as squares",
         "Square, add, and take the root.",
         squared_distances=wrong.manhattan_squares),
    _bug("wrapped-differences", "euclidean_distance", "6.1",
         "a negative difference of bytes wraps round to a large one",
         "Convert to floats before subtracting.",
         as_reals=wrong.bytes_left_narrow, squared_distances=wrong.wrapping_squares),
    _bug("wrapped-squares", "euclidean_distance", "6.1",
         "differences of bytes and their squares wrap round at 256",
         "Convert to floats before subtracting.",
         as_reals=wrong.bytes_left_narrow, squared_distances=wrong.narrow_squares),
    _bug("dot-product-shortcut", "euclidean_distance", "6.1",
         "close vectors lose their distance to cancellation",
         "Subtract first; |a|^2 + |b|^2 - 2ab cancels.",
         squared_distances=wrong.dot_product_squares),
    _reading("later-sample-wins", "knn_classify", "6.2",
             "of two samples at the same distance, the later is taken",
             "To match, use a stable sort, or replace a neighbour only by a strictly nearer one.",
             search=wrong.later_sample_first),
    _bug("k-ignored", "knn_classify", "6.3",
         "the nearest sample decides alone, whatever k is",
         "Let all k neighbours vote.",
         vote=lambda labels: labels[0]),
    _reading("vote-ties-by-label", "knn_classify", "6.3",
             "a tied vote goes to the smallest label",
             "scikit-learn does so. To match, give it to the tied class with the nearest member.",
             vote=wrong.vote_by_label),
    _reading("vote-ties-by-race", "knn_classify", "6.3",
             "a tied vote goes to the class that reached the top count first",
             "To match, count all k votes, then give a tie to the class with the nearest member.",
             vote=wrong.vote_first_to_lead),
)
# fmt: on
