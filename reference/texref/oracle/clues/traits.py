"""What the failing inputs have, and the passing ones lack."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from texref.oracle.clues.observations import ranked_samples
from texref.oracle.model import RIGHT, Array
from texref.oracle.operations import DEFAULTS, required
from texref.oracle.outcomes import Outcome
from texref.oracle.suite.case import Case
from texref.oracle.suite.tolerances import largest
from texref.oracle.values import arrays_in, flat, numbers

LEAST_FAILURES = 3  # Fewer share too much by chance, and twice as many are needed for two traits.
SEPARATION = 0.8  # The share of the cases with a trait that must fail, if they are few.
Traits = dict[str, Array]
"""For each trait's words, which of the cases have it."""


def input_clue(judged: Sequence[Outcome], in_pairs: bool) -> tuple[str | None, bool]:
    """Name a trait that separates the failures from the passes, and say if it does so fully."""
    failed = np.array([each.failed for each in judged])
    failures = int(failed.sum())
    if failures < LEAST_FAILURES or len(judged) - failures < 5:
        return None, False
    cases = [each.case for each in judged]
    traits = {words: has for words, has in _traits(cases, failed) if has[failed].all()}
    best = _narrowest(traits)
    if in_pairs and failures >= 2 * LEAST_FAILURES and best and traits[best].sum() > failures:
        broad = [words for words in traits if not words.startswith(("exactly", "at most"))]
        pairs = {f"{a}, and {b}": traits[a] & traits[b] for a, b in combinations(broad, 2)}
        pair = _narrowest(pairs)
        left = pairs[pair].sum() - failures if pair else failures
        # Among so many pairs some fit well by chance, above all those about multiples.
        spare = failures // (100 if "multiple" in (pair or "") else 6)
        if pair and 3 * left + 3 < traits[best].sum() - failures and left <= spare:
            best, traits = pair, pairs
    if not best:
        return None, False
    passes = int(traits[best].sum()) - failures
    # A wrong search often lands on the right label, so fewer of its cases fail.
    by_label = cases[0].operation == "knn_classify" and failures > 5
    needed = 0.5 if by_label else 0.7 if failures >= 20 else SEPARATION
    if failures < needed * (failures + passes) or 4 * passes > len(judged) - failures:
        return None, False
    others = f"only {passes} of the {len(judged) - failures} that pass do"
    others = others if passes else "none that passes does"
    return f"all {failures} failing cases have {best}; {others}", not passes


def size_clue(judged: Sequence[Outcome]) -> str | None:
    """Say from which size on the failures come, if most of the cases are smaller."""
    sizes, failed = np.array([(np.prod(e.case.sides, dtype=int), e.failed) for e in judged]).T
    least = sizes[failed > 0].min()
    smaller, larger = (sizes < least).sum(), (sizes >= least).sum()
    if smaller < 2 * larger:
        return None
    return (
        f"all {smaller} cases of fewer than {least:,} values pass, "
        f"and {failed.sum()} of the {larger} others do not"
    )


def _narrowest(traits: Traits) -> str | None:
    return min(traits, key=lambda words: traits[words].sum(), default=None)


def _traits(cases: list[Case], failed: Array) -> Iterator[tuple[str, Array]]:
    """Yield the plainer traits first, since the first of equals is named."""
    facts = [dict(_facts(case)) for case in cases]
    for words in facts[0]:
        values = np.array([each[words] for each in facts])
        if values.dtype == bool:
            yield words, values
        elif values.dtype.kind == "U":
            yield f"{words} = {values[failed][0]}", values == values[failed][0]
            default = DEFAULTS[cases[0].operation][words]
            yield f"{words} other than {default}", values != default
        else:
            least, most = values[failed].min(), values[failed].max()
            if least == most and most < 20:  # A larger measure is the same only by chance.
                yield words.format(f"exactly {least:,.10g}"), values == least
            yield words.format(f"{least:,.10g} or more") + _gap(values, least), values >= least
            if most < 20:
                yield words.format(f"at most {most:,.10g}"), values <= most


def _gap(values: Array, least: float) -> str:
    """Say how far below a threshold the next case lies, and name an integer limit between."""
    below = values[values < least].max(initial=0)
    limits = [bits for bits in (16, 24, 31, 32) if below <= 2**bits <= least]
    limit = f", so 2^{limits[0]} lies between" if len(limits) == 1 else ""
    return f" (the next below is {below:,.10g}{limit})" if below and least > below + 1 else ""


def _facts(case: Case) -> Iterator[tuple[str, Any]]:
    """Yield a case's measures, whose words have a gap, and its options and plain facts."""
    given, operation = case.settings, case.operation
    yield "an option left to its default", len(case.inputs) < len(given)
    for name in DEFAULTS[operation]:
        yield (name if isinstance(given[name], str) else f"a {name} of {{}}"), given[name]
    if operation == "gf_add":
        yield "a byte of {}", max(given["a"], given["b"])
        return
    yield from _size_facts(case)
    if "wavelet" in given:
        taps = len(RIGHT.filters(given["wavelet"])[0])
        yield "{} taps", taps
        yield "a side shorter than the filter", min(case.sides) < taps
    if operation in ("histogram", "gf_features"):
        image = given["image"] if operation == "histogram" else RIGHT.gf_operator(given["image"])
        yield "a count of {} in one bin", RIGHT.histogram(image).max()
    elif operation == "normalized_cumulative":
        yield "a total of {}", sum(map(int, given["counts"]))
    elif operation == "select_coefficients":
        band = np.asarray(given["band"], float)
        yield "{} coefficients selected", (count := RIGHT.count(band.size, given["percent"]))
        yield "equal keys among those selected", _ties(-RIGHT.keys(band), 0, count)
        yield "equal keys at the cut", _ties(-RIGHT.keys(band), count - 1, count)
    elif operation == "patch_energy":
        yield from _patch_facts(case)
    elif operation == "knn_classify":
        yield from _vote_facts(case)
    yield from _value_facts(case)


def _size_facts(case: Case) -> Iterator[tuple[str, Any]]:
    names = ["values"] if len(case.sides) == 1 else ["rows", "columns"]
    names = ["samples", "features"] if case.operation == "knn_classify" else names
    sizes = dict(zip(names, case.sides, strict=True))
    yield from ((f"{{}} {name}", size) for name, size in sizes.items())
    if len(sizes) == 2:
        yield "{} values in all", case.sides[0] * case.sides[1]
    if "rows" in sizes:
        rows, cols = case.sides
        yield "a longer side of {}", max(rows, cols)
        yield "a shorter side of {}", min(rows, cols)
        yield from [("equal sides", rows == cols), ("unequal sides", rows != cols)]
        yield "more rows than columns", rows > cols
        yield "more columns than rows", rows < cols
        yield "an odd side", bool(rows % 2 or cols % 2)
        sizes["values"] = rows * cols
        if level := case.settings.get("level"):
            yield "a side that is odd at some level", bool(rows % 2**level or cols % 2**level)
    if case.operation in ("gf_operator", "gf_features"):
        rows, cols = case.sides[0] - 2, case.sides[1] - 2
        sizes |= {"result rows": rows, "result columns": cols, "sums": rows * cols}
    for name, size in sizes.items():
        for block in (2, 3, 4, 8, 16, 32, 64, 128, 256):
            yield f"a number of {name} that is a multiple of {block}", size % block == 0
            yield f"a number of {name} that is not a multiple of {block}", size % block != 0
        yield f"a number of {name} that is a power of two", size & (size - 1) == 0
        yield f"a number of {name} that is not a power of two", size & (size - 1) != 0


def _value_facts(case: Case) -> Iterator[tuple[str, Any]]:
    first = case.inputs[required(case.operation)[0]]
    values = flat(first)
    is_bytes = values.dtype == np.uint8 or (not arrays_in(first) and type(numbers(first)[0]) is int)
    yield "bytes as input", is_bytes
    yield "floats as input", not is_bytes
    yield "negative values", bool(values.min() < 0)
    yield "fractions", not is_bytes and bool((values != np.rint(values)).any())
    yield "values or gaps that float32 cannot resolve", not case.fair("float32")
    yield "a magnitude of {}", float(f"{largest(values):.6g}")
    sample = values[:: len(values) // 10**5 + 1]
    repeats = np.mean(sample[1:] == sample[:-1]) if len(sample) > 30 else 0
    yield "flat stretches, where neighbouring values are equal", bool(repeats > 0.3)
    yield "many zeros", bool(np.mean(sample == 0) > 0.3)


def _ties(keys: Array, first: int, last: int) -> bool:
    return bool((np.diff(np.sort(keys, axis=None)[first : last + 1]) == 0).any())


def _patch_facts(case: Case) -> Iterator[tuple[str, Any]]:
    given, (rows, cols) = case.settings, case.sides
    row, col, reach = given["row"], given["col"], given["patch"] // 2
    over = {"top": row < reach, "left": col < reach}
    over |= {"bottom": row + reach >= rows, "right": col + reach >= cols}
    for edges in [*combinations(over, 1), *combinations(over, 2)]:
        yield f"a patch over the {' or '.join(edges)} edge", any(over[edge] for edge in edges)
    yield "a patch over an edge", any(over.values())
    yield "a patch wholly inside the band", not any(over.values())
    yield "a position with a flat index of {}", row * cols + col


def _vote_facts(case: Case) -> Iterator[tuple[str, Any]]:
    (rows, labels, distances), k = ranked_samples(case), case.settings["k"]
    votes = sorted(Counter(labels[:k].tolist()).values())
    yield "samples at equal distances", _ties(distances, 0, k)
    yield "a tied vote", votes[-2:-1] == votes[-1:]
    yield "a sample equal to the query", not distances.all()
    near = bool(distances[0] < 0.01 * np.linalg.norm(case.inputs["query"]))
    yield "samples far nearer to each other than to zero", near
    yield "a label of {} among the neighbours", labels[:k].max()
    yield "a neighbour at an index of {}", rows[:k].max()
