"""Find a trait that every failing input has, and that most passing ones lack."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from texref.oracle.model import RIGHT, Array
from texref.oracle.operations import DEFAULTS, as_argument, required
from texref.oracle.outcomes import Outcome
from texref.oracle.suite.case import Case
from texref.oracle.suite.large_inputs import Purpose
from texref.oracle.suite.tolerances import largest
from texref.oracle.values import flat

LEAST_PASSES = 5
SEPARATION = 0.7  # The share of the inputs with a trait or a purpose that must fail.
MAIN_PURPOSE = 0.75  # The share of the failures that one purpose must hold.
MERELY_LARGE = (Purpose.PAPERS, Purpose.FRAMES, Purpose.ODD_FRAME)


def trait_clue(judged: Sequence[Outcome]) -> str | None:
    """Name the trait of all the failing inputs that the fewest passing ones share."""
    failed = np.array([each.failed for each in judged])
    failures, passes = np.count_nonzero(failed), np.count_nonzero(~failed)
    traits = _traits([each.case for each in judged], failed)
    shared = {words: np.count_nonzero(has[~failed]) for words, has in traits if has[failed].all()}
    if passes < LEAST_PASSES or not shared:
        return None
    words, exceptions = min(shared.items(), key=lambda item: item[1])
    if failures < SEPARATION * (failures + exceptions) or exceptions > passes / 3:
        return None
    others = f"{exceptions} of the {passes} that pass do" if exceptions else "none that passes does"
    return f"every failing input has {words}; {others}"


def main_purposes(judged: Sequence[Outcome]) -> list[str]:
    """Name the purpose that nearly all the failing cases have, if most of its cases fail."""
    tried = Counter(each.case.purpose for each in judged)
    failed = Counter(each.case.purpose for each in judged if each.failed)
    purpose, count = failed.most_common(1)[0]
    is_main = count >= MAIN_PURPOSE * failed.total() and count >= SEPARATION * tried[purpose]
    if not is_main or len(tried) == 1 or purpose in MERELY_LARGE:
        return []
    return [f"{purpose} ({count} of {tried[purpose]} fail)"]


def _traits(cases: list[Case], failed: Array) -> Iterator[tuple[str, Array]]:
    """Yield each trait's words and which cases have it. Of equally good ones the first is named."""
    facts = [dict(_facts(case)) for case in cases]
    for words in facts[0]:
        values = np.array([each[words] for each in facts])
        if values.dtype == bool:
            yield words, values
        elif values.dtype.kind == "U":
            default = DEFAULTS[cases[0].operation][words]
            yield f"{words} = {values[failed][0]}", values == values[failed][0]
            yield f"{words} other than {default}", values != default
        else:
            least, most = values[failed].min(), values[failed].max()
            below = values[values < least].max(initial=0)
            gap = f" (the next below is {below:,.10g})" if below and least > below + 1 else ""
            if least == most < 20:  # A larger measure is the same only by chance.
                yield words.format(f"exactly {least:,.10g}"), values == least
            yield words.format(f"{least:,.10g} or more") + gap, values >= least
            if most < 20:
                yield words.format(f"at most {most:,.10g}"), values <= most


def _facts(case: Case) -> Iterator[tuple[str, Any]]:
    """Yield what is true of a case, its named options, and its measures with {} in their words."""
    given, operation = case.arguments, case.operation
    yield "an option left to its default", len(case.inputs) < len(given)
    for name in DEFAULTS[operation]:
        yield (name if isinstance(given[name], str) else f"a {name} of {{}}"), given[name]
    if operation == "gf_add":
        yield "a byte of {}", max(given["a"], given["b"])
        return
    yield from _size_facts(case)
    first = required(operation)[0]
    values = flat(as_argument(first, given[first]))
    yield "bytes as input", values.dtype == np.uint8
    yield "floats as input", values.dtype == float
    yield "negative values", values.min() < 0
    yield "fractions", values.dtype == float and (values % 1 != 0).any()
    yield "values or gaps that float32 cannot resolve", not case.fair("float32")
    yield "a magnitude of {}", float(f"{largest(values):.6g}")
    if operation in ("histogram", "gf_features"):
        image = given["image"] if operation == "histogram" else RIGHT.gf_operator(given["image"])
        yield "a count of {} in one bin", RIGHT.histogram(image).max()
    elif operation == "normalized_cumulative":
        yield "a total of {}", values.sum()
    elif operation == "select_coefficients":
        yield "{} coefficients selected", (count := RIGHT.count(values.size, given["percent"]))
        yield "equal keys among those selected", _has_ties(-RIGHT.keys(values), 0, count)
        yield "equal keys at the cut", _has_ties(-RIGHT.keys(values), count - 1, count)
    elif operation == "patch_energy":
        position, reach = np.array([given["row"], given["col"]]), given["patch"] // 2
        before, after = (position < reach).any(), (position + reach >= case.sides).any()
        yield "a patch over the top or left edge", before
        yield "a patch over the bottom or right edge", after
        yield "a patch over an edge", before or after
        yield "a position with a flat index of {}", position @ [case.sides[1], 1]
    elif operation == "knn_classify":
        squares = RIGHT.squares(np.asarray(given["train"]), np.asarray(given["query"]))
        nearest = np.argsort(squares, kind="stable")[: given["k"]]
        labels = np.asarray(given["labels"])[nearest]
        votes = sorted(Counter(labels.tolist()).values())
        yield "neighbours at equal distances", _has_ties(squares, 0, given["k"])
        yield "a tied vote", votes[-2:-1] == votes[-1:]
        yield "a sample equal to the query", not squares.all()
        yield "a label of {} among the neighbours", labels.max()
        yield "a neighbour at an index of {}", nearest.max()


def _size_facts(case: Case) -> Iterator[tuple[str, Any]]:
    """Yield the facts about the sizes of a case's input, in the form of ``_facts``."""
    names = ["values"] if len(case.sides) == 1 else ["rows", "columns"]
    names = ["samples", "features"] if case.operation == "knn_classify" else names
    sizes = dict(zip(names, case.sides, strict=True))
    if "rows" in sizes:
        rows, cols = case.sides
        sizes["values"] = rows * cols
    yield from ((f"{{}} {name}", size) for name, size in sizes.items())
    if "rows" in sizes:
        yield "a longer side of {}", max(rows, cols)
        yield "a shorter side of {}", min(rows, cols)
        yield "unequal sides", rows != cols
        yield "more rows than columns", rows > cols
        yield "more columns than rows", rows < cols
        yield "an odd side", bool(rows % 2 or cols % 2)
    if "wavelet" in case.arguments:
        taps = len(RIGHT.filters(case.arguments["wavelet"])[0])
        level = case.arguments.get("level", 1)
        if case.operation == "waverec2":
            level = len(case.inputs["coefficients"]) - 1
        sides = [-(-side // 2**n) for n in range(level) for side in case.sides]
        yield "{} taps", taps
        yield "a side shorter than the filter", min(sides) < taps
        yield "a side that is odd at some level", any(side % 2 for side in sides)
    if case.operation in ("gf_operator", "gf_features"):
        sizes |= {"result rows": rows - 2, "result columns": cols - 2}
        sizes["sums"] = (rows - 2) * (cols - 2)
    for name, size in sizes.items():
        for block in (2, 3, 4, 8, 16, 32, 64, 128, 256):
            yield f"a number of {name} that is a multiple of {block}", size % block == 0
            yield f"a number of {name} that is not a multiple of {block}", size % block != 0
        yield f"a number of {name} that is not a power of two", size & (size - 1) != 0


def _has_ties(keys: Array, first: int, last: int) -> bool:
    """Tell whether any two keys are equal among those of ranks ``first`` to ``last``."""
    return bool((np.diff(np.sort(keys)[first : last + 1]) == 0).any())
