"""Lay the steps out for a terminal."""

from texref.explain.steps import CoefficientSteps, PixelSteps
from texref.text import table

ENERGY_WORDS = {"absolute": "mean magnitude", "squared": "mean square", "rms": "root mean square"}


def describe_pixel(steps: PixelSteps) -> str:
    """Show the nine bytes and their running sum, as the paper does."""
    lines = [f"1. The neighbourhood of the pixel at row {steps.row}, column {steps.col}:", ""]
    for row in steps.neighbourhood:
        lines.append(
            "    " + "   ".join(map(_bits, row)) + "    " + " ".join(f"{v:3}" for v in row)
        )
    lines += ["", "2. Add them in GF(2^8), which is XOR: the centre, then round from the top.", ""]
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
            f"3. Of all {steps.pixels:,} results, h[{k}] = {steps.count:,} equal {k}, "
            f"and C[{k}] = {steps.cumulative:,} are no larger.",
            f"   Divided by the norm of C, that is feature {k} of 0 to 255: {steps.feature:.6f}.",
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
    clipped = ", cut off at the band's edge" * (count < given["patch"] * given["patch"])
    return "\n\n".join(
        [
            f"1. The coefficient at row {steps.row}, column {steps.col} of {steps.band} is a "
            f"{given['wavelet']} filter sum over {source}.\n"
            "   Weight the samples down each column, then those sums across:",
            _indented(table(["", "tap down", *(f"col {col}" for col in steps.cols)], sums)),
            f"    The sum of tap across x column sum is {_number(steps.value)}.",
            f"2. By magnitude it ranks {steps.rank:,} of {steps.size:,}. The strongest "
            f"{given['percent']}% are {steps.selected:,}, {chosen} selected.",
            f"3. Its {given['patch']} x {given['patch']} patch{clipped}:",
            _indented(table(patch[0], patch[1:], left=0)),
            f"4. Its energy is the {ENERGY_WORDS[given['energy']]} of these {count}: "
            f"{steps.energy:.4f}.\n   The energies of all selected coefficients, "
            f"pooled as '{given['pooling']}' in each band, are the features.",
        ]
    )


def _bits(byte: int) -> str:
    return f"{byte >> 4:04b} {byte & 15:04b}"


def _number(value: float, decimals: int = 2) -> str:
    return f"{value:z.{decimals}f}"


def _indented(text: str) -> str:
    return "\n".join(f"    {line}" for line in text.split("\n"))
