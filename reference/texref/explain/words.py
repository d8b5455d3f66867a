"""Lay the steps out for a terminal, each with the reason for it."""

from texref.explain.steps import CoefficientSteps, PixelSteps
from texref.text import table

ENERGY_WORDS = {"absolute": "mean magnitude", "squared": "mean square", "rms": "root mean square"}
BAND_WORDS = {
    "A": "brightness",
    "H": "horizontal edges",
    "V": "vertical edges",
    "D": "checks and corners",
}
POOLING_WORDS = {
    "sorted": ("sorted, largest first", "each place in the vector then means the same in any tile"),
    "ranked": ("left in rank order", "that is the most literal reading of the paper"),
    "mean": ("averaged", "the vector then has one length for images of any size"),
}


def describe_pixel(steps: PixelSteps) -> str:
    """Show the nine bytes and their running sum, as the paper does."""
    lines = [f"1. The neighbourhood of the pixel at row {steps.row}, column {steps.col}."]
    lines += [_why("texture lies in how a pixel differs from those around it"), ""]
    for row in steps.neighbourhood:
        lines.append(
            "    " + "   ".join(map(_bits, row)) + "    " + " ".join(f"{v:3}" for v in row)
        )
    lines += ["", "2. Add them in GF(2^8), which is XOR: the centre, then round from the top."]
    lines += [_why("the sum is one byte in any order, so a quarter turn cannot change it"), ""]
    lines.append(f"        {'pixel':18}running sum")
    for n, (term, total) in enumerate(zip(steps.terms, steps.running, strict=True)):
        lines.append(
            f"    {'XOR' if n else '   '} {_bits(term)} {term:3}     {_bits(total)} {total:3}"
        )
    k = steps.result
    return "\n".join(
        [
            *lines,
            "",
            f"    The operator's result is {_bits(k)} = {k}.",
            "",
            f"3. Count: of all {steps.pixels:,} results, h[{k}] = {steps.count:,} equal {k}.",
            _why("counts forget where each pixel was, which differs in every photograph"),
            "",
            f"4. Accumulate: C[{k}] = {steps.cumulative:,} results are {k} or less.",
            _why("nearby grey levels then give nearby vectors"),
            "",
            f"5. Normalise: divided by the norm of C, that is NC[{k}] = {steps.feature:.6f}.",
            _why("the image's size then drops out"),
            "",
            "NC[0] to NC[255] are the features.",
        ]
    )


def describe_coefficient(steps: CoefficientSteps) -> str:
    """Show a coefficient's filter sum, its rank, its patch and its energy."""
    given, level = steps.parameters, int(steps.band[2:])
    source = f"cA{level - 1}" if level > 1 else "the image"
    sums = [
        [f"row {row}", _number(tap, 4), *map(_number, samples)]
        for row, tap, samples in zip(steps.rows, steps.down, steps.samples, strict=True)
    ]
    sums.append(["column sum", "", *map(_number, steps.column_sums)])
    sums.append(["tap across", "", *(_number(tap, 4) for tap in steps.across)])
    patch = [list(map(_number, row)) for row in steps.patch]
    chosen = "so it is" if steps.rank <= steps.selected else "so it is not"
    count = len(patch) * len(patch[0])
    clipped = ", cut off at the band's edge" if count < given["patch"] ** 2 else ""
    pooled, why_pooled = POOLING_WORDS[given["pooling"]]
    return "\n\n".join(
        [
            f"1. The coefficient at row {steps.row}, column {steps.col} of {steps.band} is a "
            f"{given['wavelet']} filter sum over {source}.\n"
            + _why(f"to measure {BAND_WORDS[steps.band[1]]} at one place and one scale"),
            "    Weight the samples down each column, then those sums across. Tap 0 comes first.",
            _indented(table(["", "tap down", *(f"col {col}" for col in steps.cols)], sums)),
            f"    The sum of tap across x column sum is {_number(steps.value)}.",
            f"2. By magnitude it ranks {steps.rank:,} of {steps.size:,}. The strongest "
            f"{given['percent']}% are {steps.selected:,}, {chosen} selected.\n"
            + _why("the paper expects the strongest coefficients to say most about a texture"),
            f"3. Its {given['patch']} x {given['patch']} patch{clipped}.\n"
            + _why("one coefficient jumps when the image shifts; a patch is steadier"),
            _indented(table(patch[0], patch[1:], left=0)),
            f"4. Its energy is the {ENERGY_WORDS[given['energy']]} of these {count}: "
            f"{steps.energy:.4f}.\n"
            + _why("in a plain mean, rising and falling edges would cancel"),
            f"5. The energies of the band's selected coefficients are {pooled}.\n"
            + _why(why_pooled),
            "The results of all bands, joined, are the features.",
        ]
    )


def _why(reason: str) -> str:
    return f"   Why: {reason}."


def _bits(byte: int) -> str:
    return f"{byte >> 4:04b} {byte & 15:04b}"


def _number(value: float, decimals: int = 2) -> str:
    return f"{value:z.{decimals}f}"


def _indented(text: str) -> str:
    return "\n".join(f"    {line}" for line in text.split("\n"))
