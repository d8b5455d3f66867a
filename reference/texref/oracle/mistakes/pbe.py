"""Mistakes in the wavelet transform, the selection and the patch energies (chapters 4 and 5)."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from texref.oracle.mistakes.mistake import Mistake, Step, altered, bug, ignoring, reading
from texref.oracle.model import KEY_SCALE, RIGHT, all_bands

_PASS_ON = "Give every call of the 1-D transform both the wavelet and the mode."
_COUNT = "use size * percent // 100 in integers, and at least 1."
_CLIP = "To match, leave out what lies outside the band, and divide by what is left."


def _filters(change: Step) -> Step:
    return lambda wavelet: change(*RIGHT.filters(wavelet))


def _periodic(offset: Callable[[int], int], odd: str = "repeat") -> Step:
    """Return periodization's indices with another offset, or another rule for an odd length."""

    def sources(n: int, taps: int) -> Any:
        outputs = max(n // 2, 1) if odd == "drop" else (n + 1) // 2
        k, j = np.indices((outputs, taps))
        return np.minimum((2 * k + offset(taps) - j) % (n if odd == "wrap" else 2 * outputs), n - 1)

    return sources


def _mirror_without_repeat(n: int, taps: int) -> Any:
    k, j = np.indices(((n + taps - 1) // 2, taps))
    index = (2 * k + 1 - j) % max(2 * n - 2, 1)
    return np.minimum(index, 2 * n - 2 - index)


def _symmetric_by_default(operation: str) -> Step:
    return altered(operation, lambda given: {"mode": "symmetric"} | given)


def _rearranged(change: Step) -> Step:
    """Return a ``wavedec2`` whose list of the levels' details is changed."""

    def wavedec2(*arguments: Any, **options: Any) -> Any:
        coarsest, *levels = RIGHT.wavedec2(*arguments, **options)
        return [coarsest, *change(levels)]

    return wavedec2


def _in_reading_order(band: Any, percent: int) -> Any:
    return np.unique(RIGHT.selection(band, percent), axis=0)


def _padded(mode: Any) -> Step:
    return lambda terms, positions, reach: RIGHT.patch_means(
        np.pad(terms, reach, mode), positions + reach, reach
    )


def _covering(span: Step) -> Step:
    """Take the mean over the rows and columns that ``span(centre, reach, side)`` gives."""

    def patch_means(terms: Any, positions: Any, reach: int) -> Any:
        rows, cols = terms.shape
        patches = (terms[span(r, reach, rows)][:, span(c, reach, cols)] for r, c in positions)
        return np.array([patch.sum() / patch.size for patch in patches])

    return patch_means


def _ranked_for_sorted(given: dict[str, Any]) -> dict[str, Any]:
    return given if given.get("pooling") == "mean" else given | {"pooling": "ranked"}


def _not_passed_on(step: str, *names: str) -> Mistake:
    """Return the mistake of a ``pbe_features`` that does not hand some options to a step."""
    listed, verb = " and ".join(names), "is" if len(names) == 1 else "are"
    return bug(
        f"{'-and-'.join(names)}-ignored",
        "pbe_features",
        "5.6",
        f"{listed} {verb} not passed on to {step}, so its default is used",
        "Hand every option to the step that it belongs to.",
        pbe_features=ignoring("pbe_features", *names),
    )


# fmt: off
MISTAKES = (
    bug("reversed-filters", "dwt", "4.1",
        "the taps are applied in reverse order",
        "The index falls as j rises: convolve, and use the decomposition filters.",
        filters=_filters(lambda low, high: (low[::-1], high[::-1]))),
    bug("detail-sign", "dwt", "4.1",
        "the detail has the opposite sign",
        "The first high-pass tap is minus the last low-pass tap.",
        filters=_filters(lambda low, high: (low, -high))),
    bug("taps-sum-to-1", "dwt", "4.1",
        "each pass is too small by the root of 2, as with plain averages",
        "The low-pass taps sum to the root of 2.",
        filters=_filters(lambda *pair: np.divide(pair, math.sqrt(2)))),
    bug("taps-sum-to-2", "dwt", "4.1",
        "each pass is too large by the root of 2, as with plain sums",
        "The low-pass taps sum to the root of 2.",
        filters=_filters(lambda *pair: np.multiply(pair, math.sqrt(2)))),
    bug("shifted-by-one", "dwt", "4.2",
        "the filter lies one sample too early, so the other half of its outputs is kept",
        "Tap j of output k reads sample 2k + L/2 - j.",
        periodic=_periodic(lambda taps: taps // 2 - 1)),
    bug("symmetric-alignment", "dwt", "4.2",
        "periodization is aligned as symmetric mode is, which is right only for Haar",
        "In periodization the offset is L/2, not 1.",
        periodic=_periodic(lambda taps: 1)),
    bug("starts-at-2k", "dwt", "4.2",
        "the filter starts at sample 2k instead of lying around it, which is right only for Haar",
        "In periodization the offset is L/2, not L - 1.",
        periodic=_periodic(lambda taps: taps - 1)),
    bug("odd-length-wraps", "dwt", "4.2",
        "an odd signal wraps straight round to its first sample",
        "Repeat the last sample once before wrapping.",
        periodic=_periodic(lambda taps: taps // 2, odd="wrap")),
    bug("odd-sample-dropped", "dwt", "4.2",
        "an odd signal loses its last sample",
        "Repeat the last sample, so that n samples give (n + 1) // 2 outputs.",
        periodic=_periodic(lambda taps: taps // 2, odd="drop")),
    bug("mirror-skips-the-edge", "dwt", "4.3",
        "the mirror image leaves out the end sample",
        "Repeat the end sample: that is NumPy's 'symmetric', not its 'reflect'.",
        symmetric=_mirror_without_repeat),
    bug("symmetric-by-default", "dwt", "4.2",
        "with no mode given, symmetric mode is used",
        "That is the default of PyWavelets and MATLAB. Ours is periodization.",
        dwt=_symmetric_by_default("dwt"), wavedec2=_symmetric_by_default("wavedec2")),
    bug("bands-swapped", "wavedec2", "4.4",
        "cH and cV have changed places",
        "cH is the detail down the columns; the paper's LH is cV.",
        wavedec2=_rearranged(lambda levels: [(v, h, d) for h, v, d in levels])),
    bug("finest-first", "wavedec2", "4.5",
        "the levels come finest first",
        "Put the coarsest details straight after cA.",
        wavedec2=_rearranged(reversed)),
    # Haar gives the same in both modes, so this also stands for passing on neither.
    bug("wavelet-not-passed-on", "wavedec2", "4.4",
        "this is always the Haar transform, as when wavelet and mode are not passed on to dwt",
        _PASS_ON,
        wavedec2=ignoring("wavedec2", "wavelet")),
    bug("mode-not-passed-on", "wavedec2", "4.4",
        "this is periodization, whatever the mode: it is not passed on to dwt", _PASS_ON,
        wavedec2=ignoring("wavedec2", "mode")),
    bug("rows-without-options", "wavedec2", "4.4",
        "the wavelet and the mode are passed on to dwt for the columns, but not for the rows",
        _PASS_ON,
        across=lambda x, wavelet, mode: RIGHT.across(x, "haar", "periodization")),
    bug("columns-without-options", "wavedec2", "4.4",
        "the wavelet and the mode are passed on to dwt for the rows, but not for the columns",
        _PASS_ON,
        down=lambda x, wavelet, mode: RIGHT.down(x, "haar", "periodization"),
        across=RIGHT.across),
    reading("count-rounded", "select_coefficients", "5.1",
            "the number of coefficients is rounded to the nearest", f"To match, {_COUNT}",
            count=lambda size, percent: max(1, (size * percent + 50) // 100)),
    reading("count-rounded-up", "select_coefficients", "5.1",
            "the number of coefficients is rounded up", f"To match, {_COUNT}",
            count=lambda size, percent: -(-size * percent // 100)),
    bug("count-in-floats", "select_coefficients", "5.1",
        "one coefficient is missing where a float product falls just short of a whole number",
        f"0.7 * 90 is under 63: {_COUNT}",
        count=lambda size, percent: max(1, int(percent / 100 * size))),
    reading("signed-ranking", "select_coefficients", "5.2",
            "coefficients are ranked by signed value, so large negative ones come last",
            "To match, rank by magnitude.",
            keys=lambda band: np.floor(band * KEY_SCALE + 0.5)),
    bug("raw-magnitudes", "select_coefficients", "5.2",
        "magnitudes that differ only by rounding noise do not tie",
        "Rank by the key floor(|c| * 2**20 + 0.5).",
        keys=np.abs),
    bug("key-truncated", "select_coefficients", "5.2",
        "keys are rounded down, so rounding noise splits some ties",
        "Add 0.5 before the floor.",
        keys=lambda band: np.floor(np.abs(band) * KEY_SCALE)),
    bug("key-half-to-even", "select_coefficients", "5.2",
        "a key exactly half way is rounded to the even number",
        "Use floor(x + 0.5); round and rint send halves to the even side.",
        keys=lambda band: np.rint(np.abs(band) * KEY_SCALE)),
    bug("unstable-ties", "select_coefficients", "5.2",
        "equal keys come last first",
        "Use a stable sort on the negated keys; do not reverse an ascending sort.",
        ranking=lambda band: band.size - 1 - RIGHT.ranking(band[::-1, ::-1])),
    bug("ties-by-column", "select_coefficients", "5.2",
        "equal keys come in column-major order",
        "Break ties by row, then column. In MATLAB or Fortran, transpose before flattening.",
        selection=lambda band, percent: RIGHT.selection(band.T, percent)[:, ::-1]),
    bug("not-ranked", "select_coefficients", "5.2",
        "the right positions come in reading order, not strongest first",
        "Sort the selection by key; a partition alone does not.",
        selection=_in_reading_order),
    bug("divided-by-full-patch", "patch_energy", "5.4",
        "a patch that overhangs the edge is still divided by its full size",
        "Divide by the number of coefficients inside the band.",
        patch_means=_padded("constant")),
    reading("mirrored-patch", "patch_energy", "5.3",
            "a patch that overhangs the edge is filled with a mirror image", _CLIP,
            patch_means=_padded("symmetric")),
    reading("wrapped-patch", "patch_energy", "5.3",
            "a patch that overhangs the edge wraps round to the other side", _CLIP,
            patch_means=_padded("wrap")),
    bug("patch-from-corner", "patch_energy", "5.3",
        "the position is the patch's top left corner",
        "Centre the patch: reach patch // 2 each way.",
        patch_means=_covering(lambda at, reach, side: slice(at, at + 2 * reach + 1))),
    bug("negative-slice-start", "patch_energy", "5.3",
        "at the top or left edge the slice starts below 0, which counts from the far end",
        "Start the slice at max(row - reach, 0), and likewise for the column.",
        patch_means=_covering(lambda at, reach, side: slice(at - reach, at + reach + 1))),
    bug("negative-index", "patch_energy", "5.3",
        "at the top or left edge an index falls below 0, and reads from the far end",
        "Leave out rows and columns below 0, as well as those past the end.",
        patch_means=_covering(
            lambda at, reach, side: np.arange(at - reach, min(at + reach + 1, side)) % side)),
    bug("patch-one-short", "patch_energy", "5.3",
        "the patch lacks its last row and its last column",
        "End at row + reach + 1: the end of a slice or a range is exclusive.",
        patch_means=_covering(lambda at, reach, side: slice(max(at - reach, 0), at + reach))),
    bug("signs-kept", "patch_energy", "5.4",
        "the coefficients are added with their signs, so they cancel",
        "Take the magnitude of each before adding.",
        terms=lambda band, energy: band if energy == "absolute" else band * band),
    reading("squared-energy", "patch_energy", "5.4",
            "this is the mean square, where the mean magnitude was asked for",
            "To match, use |c| unless the energy is 'squared' or 'rms'.",
            terms=lambda band, energy: band * band),
    reading("patch-not-divided", "patch_energy", "5.4",
            "this is the patch's total, not its mean",
            "To match, divide by the number of coefficients.",
            patch_sizes=lambda band, positions, reach: 1),
    bug("sorted-ascending", "pbe_features", "5.5",
        "each band's energies come smallest first",
        "Sort them largest first.",
        pool=lambda energies, pooling: (
            np.sort(energies) if pooling == "sorted" else RIGHT.pool(energies, pooling))),
    reading("energies-not-sorted", "pbe_features", "5.5",
            "the energies stay in the order of their coefficients, as in 'ranked' pooling",
            "To match, sort each band's energies unless the pooling is 'ranked'.",
            pbe_features=altered("pbe_features", _ranked_for_sorted)),
    reading("approximation-left-out", "pbe_features", "5.6",
            "the features of cA are missing",
            "To match, treat cA as one more band, and put it first.",
            bands=lambda image, wavelet, level: RIGHT.bands(image, wavelet, level)[1:]),
    bug("symmetric-pipeline", "pbe_features", "5.6",
        "the image is decomposed in symmetric mode",
        "That is the default of PyWavelets and MATLAB. Ask for periodization.",
        bands=lambda image, wavelet, level: (
            all_bands(RIGHT.wavedec2(image, wavelet, "symmetric", level)))),
    _not_passed_on("wavedec2", "wavelet"),
    _not_passed_on("wavedec2", "level"),
    _not_passed_on("wavedec2", "wavelet", "level"),
    _not_passed_on("select_coefficients", "percent"),
    _not_passed_on("patch_energy", "patch"),
    _not_passed_on("patch_energy", "energy"),
    _not_passed_on("patch_energy", "patch", "energy"),
)
# fmt: on
