"""Mistakes in the field's addition, the operator and the histogram (chapters 1 to 3)."""

from typing import Any

import numpy as np

from texref.oracle.mistakes.mistake import Step, bug, reading
from texref.oracle.model import NINE, RIGHT

_CROP = "To match, keep only the pixels with a whole neighbourhood."


def _summing(places: list[tuple[int, int]]) -> Step:
    return lambda image: RIGHT.sum_of(places, image)


def _in_place(image: Any) -> Any:
    """Apply the operator while overwriting the image that it reads."""
    rows = np.asarray(image, np.uint8).tolist()
    for above, level, below in zip(rows, rows[1:], rows[2:], strict=False):
        outer = [a ^ b for a, b in zip(above, below, strict=True)]
        for c in range(1, len(level) - 1):
            level[c] ^= level[c - 1] ^ level[c + 1] ^ outer[c - 1] ^ outer[c] ^ outer[c + 1]
    return np.array(rows, np.uint8)[1:-1, 1:-1].copy()


def _padded(mode: Any) -> Step:
    return lambda image: RIGHT.gf_operator(np.pad(image, 1, mode))


def _border_kept(image: Any) -> Any:
    result = np.array(image, np.uint8)
    result[1:-1, 1:-1] = RIGHT.gf_operator(image)
    return result


def _last_bins_joined(image: Any) -> Any:
    return RIGHT.histogram(np.minimum(image, 254))


# fmt: off
MISTAKES = (
    bug("addition-mod-256", "gf_add", "1.2",
        "bytes are added as ordinary numbers modulo 256, with carries",
        "Use exclusive or.",
        add=np.add),
    bug("inclusive-or", "gf_add", "1.2",
        "a bit that is set in both bytes stays set",
        "Use exclusive or, not or.",
        add=np.bitwise_or),
    bug("centre-left-out", "gf_operator", "2.1",
        "this is the sum without the centre pixel",
        "Add all nine pixels; unlike in LBP, the centre is one of them.",
        gf_operator=_summing([place for place in NINE if place != (1, 1)])),
    bug("corners-left-out", "gf_operator", "2.1",
        "this is the sum without the four corners",
        "Add the whole 3 x 3 square.",
        gf_operator=_summing([place for place in NINE if 1 in place])),
    bug("two-by-two", "gf_operator", "2.1",
        "the sum covers only the top left 2 x 2 pixels of each neighbourhood",
        "Let both offsets reach their third value: a range's end is exclusive.",
        gf_operator=_summing([place for place in NINE if 2 not in place])),
    bug("off-centre", "gf_operator", "2.1",
        "each neighbourhood lies one row too high and one column too far left",
        "Result (r, c) is centred on pixel (r + 1, c + 1); an index of -1 wraps round.",
        gf_operator=lambda image: RIGHT.gf_operator(np.roll(image, 1, (0, 1)))),
    bug("in-place", "gf_operator", "2.1",
        "later sums read pixels that earlier sums have overwritten",
        "Write into a new array.",
        gf_operator=_in_place),
    reading("zero-padded-border", "gf_operator", "2.2",
            "border pixels get sums too, as if zeros lay around the image", _CROP,
            gf_operator=_padded("constant")),
    reading("repeated-border", "gf_operator", "2.2",
            "border pixels get sums too, as if the edge were repeated", _CROP,
            gf_operator=_padded("edge")),
    reading("wrapped-border", "gf_operator", "2.2",
            "border pixels get sums too, which wrap round to the opposite edge", _CROP,
            gf_operator=_padded("wrap")),
    reading("border-kept", "gf_operator", "2.2",
            "the original border pixels are kept around the sums", _CROP,
            gf_operator=_border_kept),
    bug("255-bins", "histogram", "3.1",
        "there are 255 bins, and level 255 is counted with 254",
        "256 bins have 257 edges.",
        histogram=lambda image: _last_bins_joined(image)[:255]),
    bug("last-bins-joined", "histogram", "3.1",
        "level 255 is counted in bin 254",
        "Give each level its own bin: index by the value itself.",
        histogram=_last_bins_joined),
    bug("bins-end-at-largest", "histogram", "3.1",
        "the bins stop at the image's largest value",
        "Always return 256 bins; bincount needs minlength.",
        histogram=lambda image: np.trim_zeros(RIGHT.histogram(image), "b")),
    bug("bins-span-the-data", "histogram", "3.1",
        "the bins are spread between the image's least and largest values",
        "Fix the range at 0 to 256.",
        histogram=lambda image: np.histogram(image, 256)[0]),
    bug("8-bit-counts", "histogram", "3.1",
        "a count wraps round after 255",
        "Count in a wider type than the pixels have.",
        histogram=lambda image: RIGHT.histogram(image) % 2**8),
    bug("16-bit-counts", "histogram", "3.1",
        "a count wraps round after 65,535",
        "Count in 32 or 64 bits.",
        histogram=lambda image: RIGHT.histogram(image) % 2**16),
    bug("not-accumulated", "normalized_cumulative", "3.2",
        "the counts themselves are normalised, not their running totals",
        "Accumulate first.",
        accumulate=lambda counts: counts.astype(float)),
    bug("exclusive-totals", "normalized_cumulative", "3.2",
        "each running total stops one bin short",
        "C[k] includes h[k]: use an inclusive scan.",
        accumulate=lambda counts: RIGHT.accumulate(counts) - counts),
    bug("l1-norm", "normalized_cumulative", "3.3",
        "the running totals are divided by their sum",
        "Divide by the root of the sum of their squares.",
        norm=np.sum),
    bug("divided-by-pixels", "normalized_cumulative", "3.3",
        "the running totals are divided by the number of pixels, so they end at 1",
        "That is the usual distribution function. Divide by the Euclidean norm instead.",
        norm=np.max),
    bug("norm-without-root", "normalized_cumulative", "3.3",
        "the running totals are divided by the sum of their squares",
        "Take the square root of that sum.",
        norm=lambda totals: np.square(totals).sum()),
    bug("integer-squares", "normalized_cumulative", "3.3",
        "the sum of squares overflows a 64-bit integer",
        "Square and add as floats.",
        norm=lambda totals: np.sqrt(np.square(totals.astype(np.int64)).sum())),
    bug("operator-skipped", "gf_features", "3.4",
        "these are the features of the image itself, with no neighbourhood sums",
        "Take the histogram of the operator's result.",
        gf_features=lambda image: RIGHT.normalized_cumulative(RIGHT.histogram(image))),
)
# fmt: on
