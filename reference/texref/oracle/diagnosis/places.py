"""Say where the wrong values lie: in one result, and in all of a port's wrong results."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from texref.oracle.comparison import Comparison
from texref.oracle.model import RIGHT, Array
from texref.oracle.suite.case import Case
from texref.oracle.values import flat, format_shape

FEW_VALUES = 16  # A result of no more is shown whole.
BLOCKS = sorted([*(2**n for n in range(1, 17)), 10, 12, 24, 48, 96, 100, 1000])
THREADS = (2, 3, 4, 6, 8, 16)


class WrongLines(NamedTuple):
    """Holds the wrong rows, columns or values among ``length``. A bad input spoils ``reach``."""

    indices: Array
    length: int
    reach: int


def observe(wrong: Comparison) -> str | None:
    """Say what can be measured of one wrong result. No cause is claimed."""
    if wrong.got is None:
        return None
    if wrong.case.operation == "knn_classify":
        return _ranks_of_labels(wrong)
    if wrong.case.operation == "select_coefficients":
        return _misplaced_positions(wrong, wrong.got[0].tolist(), wrong.wanted[0].tolist())
    size, count = flat(wrong.bad).size, np.count_nonzero(flat(wrong.bad))
    if size <= FEW_VALUES:
        both = f"returned {_listed(wrong.got)}, expected {_listed(wrong.wanted)}"
        return both if size > 1 else None
    text, parts = f"{count:,} of {size:,} values differ", wrong.wrong_parts()
    if parts == ["the result"]:
        return f"{text}, {_where(wrong.bad[0])}"
    text += f", in {', '.join(parts)}" if len(parts) < 6 else f", in {len(parts)} bands"
    if wrong.case.operation == "pbe_features":
        return text
    return f"{text}. In {parts[-1]} they lie {_where(_last_wrong_part(wrong))}"


def place_clues(results: Sequence[Comparison]) -> Iterator[str]:
    """Yield the patterns that the wrong values of all these results follow."""
    operation = results[0].case.operation
    if operation in ("wavedec2", "pbe_features"):
        bands = {name for each in results for name in each.wrong_parts()}
        if len(kinds := {name[-2:] for name in bands}) == 1:
            yield f"only {kinds.pop()} is ever wrong"
        elif "cA" not in kinds:
            yield "only the detail bands are ever wrong, and never cA"
        elif not any(name.startswith("level 1 ") for name in bands):
            yield "the details of level 1 are always right"
    if operation in ("gf_operator", "dwt", "idwt", "wavedec2", "waverec2"):
        masks = [(_last_wrong_part(each), _reach(each.case)) for each in results]
        yield from islice(_patterns(masks), 1)


def _patterns(masks: list[tuple[Array, int]]) -> Iterator[str]:
    """Yield what all the masks have in common, the most specific first."""
    inside = [mask[(slice(reach, -reach),) * mask.ndim] for mask, reach in masks]
    nouns = ["rows", "columns"] if masks[0][0].ndim == 2 else ["values"]
    for axis, noun in enumerate(nouns):
        lines = [WrongLines(np.unique(m.nonzero()[axis]), m.shape[axis], r) for m, r in masks]
        yield from (f"the wrong {noun} {words}" for words in _line_patterns(lines))
    if not any(each.any() for each in inside) and any(each.size > 20 for each in inside):
        yield "only values at the border are wrong"


def _line_patterns(results: list[WrongLines]) -> Iterator[str]:
    """Yield words for where the wrong rows, columns or values of all the results lie."""

    def fit(marks: list[Array]) -> bool:
        """Tell whether each wrong line is near a mark or the border, and not by chance."""
        proofs = 0
        for (indices, n, reach), seams in zip(results, marks, strict=True):
            inner = indices[(indices >= reach) & (indices < n - reach)]
            below, above = (np.searchsorted(seams, inner + s * (reach + 0.5)) for s in (-1, 1))
            if (below == above).any():
                return False
            proofs += len(inner) > 0 and n > 5 * reach * len(seams)
        return proofs > 1

    long = [each for each in results if each.length > 8 * each.reach]
    if long and all(indices[0] >= n - reach for indices, n, reach in results):
        yield "are always the last ones"
    if long and all(indices[-1] < reach for indices, _, reach in results):
        yield "are always the first ones"
    for block in BLOCKS:
        starts = [(indices[0], n // block * block) for indices, n, _ in results]
        exact = [first for first, start in starts if first == start > 0]
        if all(first >= start for first, start in starts) and len(exact) > 2:
            yield f"are those left over after whole blocks of {block}"
    for threads in THREADS:
        if fit([np.arange(1, threads) * each.length / threads for each in results]):
            yield f"lie where {threads} equal parts meet"
    for block in reversed(BLOCKS):
        if fit([np.arange(block, each.length + block, block) for each in results]):
            yield f"lie beside multiples of {block}, where blocks of that size would meet"


def _last_wrong_part(wrong: Comparison) -> Array:
    """Return which values are wrong in the last part that has any, which is the finest band."""
    return next(bad for bad in reversed(wrong.bad) if bad.any())


def _reach(case: Case) -> int:
    """Return how many rows or columns of a result one wrong input can spoil."""
    if case.operation == "gf_operator":
        return 2
    taps = len(RIGHT.filters(case.arguments["wavelet"])[0])
    return taps if case.operation in ("idwt", "waverec2") else taps // 2


def _ranks_of_labels(wrong: Comparison) -> str:
    """Say how near the returned and the right label's samples are, and count their votes."""
    given, labels = wrong.case.arguments, (wrong.result, wrong.case.expected)
    squares = RIGHT.squares(np.asarray(given["train"]), np.asarray(given["query"]))
    rows = np.argsort(squares, kind="stable")
    ranked, k = np.asarray(given["labels"])[rows].tolist(), given["k"]

    def first(label: Any) -> str:
        if label not in ranked:
            return f"no sample has label {label}"
        row = rows[rank := ranked.index(label)]
        where = f"row {row}, distance {squares[row] ** 0.5:.9g}"
        return f"label {label} first comes at rank {rank + 1} ({where})"

    text = f"nearest first, {', and '.join(map(first, labels))}"
    votes = " and ".join(str(ranked[:k].count(label)) for label in labels)
    return f"{text}. Among the {k} nearest they have {votes} votes" if k > 1 else text


def _misplaced_positions(wrong: Comparison, got: list[Any], wanted: list[Any]) -> str:
    """Describe the first wrong position of a selection, and the positions that it lacks."""
    band, rank = np.asarray(wrong.case.inputs["band"]), int(wrong.bad[0].any(1).argmax())

    def coefficient(row: Any, col: Any) -> str:
        if row not in range(band.shape[0]) or col not in range(band.shape[1]):
            return f"({row}, {col}), outside the band"
        return f"({row}, {col}), which holds {band[int(row), int(col)]:.17g}"

    text = f"rank {rank + 1} is {coefficient(*got[rank])}, in place of {coefficient(*wanted[rank])}"
    missing, returned = np.zeros(band.shape, bool), set(map(tuple, got))
    for row, col in wanted:
        missing[row, col] = (row, col) not in returned
    if not missing.any():
        return f"{text}. Only the order of the positions differs"
    return f"{text}. Missing: {missing.sum():,} of {len(wanted):,} positions, {_where(missing)}"


def _where(mask: Array) -> str:
    """Say at which indices a vector or a matrix is true."""
    if mask.ndim == 1:
        return f"at {_runs(mask)} of {len(mask)}"
    rows, cols = _runs(mask.any(1)), _runs(mask.any(0))
    return f"at rows {rows} and columns {cols} of {format_shape(mask.shape)}"


def _listed(parts: list[Array]) -> str:
    def write(value: Any) -> str:
        return f"[{', '.join(map(write, value))}]" if isinstance(value, list) else f"{value:.7g}"

    return " ".join(write(part.tolist()) for part in parts)


def _runs(mask: Any) -> str:
    """Write the true places of a vector as in "0, 4 to 7"."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
    runs = [f"{a}" if a == end - 1 else f"{a} to {end - 1}" for a, end in edges[:5]]
    return ", ".join(runs) + (f" ... {edges[-1, 1] - 1}" if len(edges) > 5 else "")
