"""Hold a result against the expected one, and describe the first difference."""

import math
import reprlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from texref.oracle.model import RIGHT, Array, all_bands
from texref.oracle.suite.case import Case
from texref.oracle.suite.tolerances import Bounds
from texref.oracle.values import format_shape, is_number, shape


@dataclass(frozen=True)
class Comparison:
    """Compares a result with its case's answer, part by part: each band, or else the whole."""

    case: Case
    result: Any
    precision: str

    @cached_property
    def wanted(self) -> list[Array]:
        """The parts of the right answer."""
        return _parts(self.case.operation, self.case.expected) or []

    @cached_property
    def got(self) -> list[Array] | None:
        """The result's parts, or None if they are not numbers of the right shape."""
        found = _parts(self.case.operation, self.result)
        return found if _alike(found, self.wanted) else None

    @cached_property
    def bounds(self) -> list[Bounds]:
        """The range of right values for each part."""
        if bounds := self.case.bounds(self.precision):
            return [bounds]
        allowed = self.case.tolerance(self.precision) or 0.0
        return [Bounds(part, part, allowed) for part in self.wanted]

    @cached_property
    def shares(self) -> list[Array]:
        """Each value's error as a share of its tolerance."""
        return [_shares(*pair) for pair in zip(self.got or [], self.bounds, strict=False)]

    @cached_property
    def bad(self) -> list[Array]:
        """For each part, which of its values are wrong."""
        return [np.asarray(each > 1) for each in self.shares]

    @cached_property
    def worst(self) -> float:
        """The largest share. A result passes if this is at most 1."""
        if self.got is None:
            return math.inf
        if all(map(np.array_equal, self.got, self.wanted)):
            return 0.0
        return max(float(each.max()) for each in self.shares)

    @property
    def decided(self) -> bool:
        """Whether rounding leaves only one right answer."""
        return all(np.array_equal(each.low, each.high) for each in self.bounds)

    def matches(self, other: Any) -> bool:
        """Tell whether the result is, within the tolerance, some other answer."""
        ours, theirs = (_parts(self.case.operation, each) for each in (self.result, other))
        if ours is None or theirs is None or not _alike(ours, theirs):
            return False
        allowed = self.bounds[0].allowed if self.got else np.max(self.bounds[0].allowed)
        return all(_close(a, b, allowed) for a, b in zip(ours, theirs, strict=True))

    def difference(self) -> str | None:
        """Describe the first place that is wrong."""
        if self.got is None:
            return _malformed(self.case, (), self.case.expected, self.result)
        if self.worst <= 1:
            return None
        part = next(n for n, bad in enumerate(self.bad) if bad.any())
        index = tuple(map(int, np.unravel_index(self.bad[part].argmax(), self.bad[part].shape)))
        low, high, allowed = (
            np.broadcast_to(each, self.bad[part].shape)[index].item() for each in self.bounds[part]
        )
        place = _place(self.case, (*_part_path(self.case.operation, part), *index))
        expected = repr(low) if low == high else f"{low!r} to {high!r}"
        within = f" (allowed error {allowed:.2g})" if allowed else ""
        return f"{place} is {_sketch(self.got[part][index].item())}, expected {expected}{within}"

    def wrong_parts(self) -> list[str]:
        """Name the bands, or other parts, that hold a wrong value."""
        if self.case.operation == "pbe_features":
            return [name for name, span in feature_bands(self.case) if self.bad[0][span].any()]
        paths = (_part_path(self.case.operation, n) for n, bad in enumerate(self.bad) if bad.any())
        return [_place(self.case, path) for path in paths]


def _parts(operation: str, value: Any) -> list[Array] | None:
    """Split a result into arrays of numbers, if it is made of such."""
    try:
        if operation == "wavedec2" and any(len(level) != 3 for level in value[1:]):
            return None
        split = all_bands(value) if operation == "wavedec2" else value
        return [_numeric(part) for part in (split if operation in ("wavedec2", "dwt") else [value])]
    except (TypeError, ValueError, LookupError):
        return None


def _shares(got: Array, bounds: Bounds) -> Array:
    """Divide each error by its tolerance. NaN is infinitely wrong."""
    with np.errstate(all="ignore"):
        values = got.astype(float)
        error = np.maximum(bounds.low - values, values - bounds.high)
        found = np.where(error <= 0, 0.0, error / bounds.allowed)
    return np.where(np.isnan(found), np.inf, found)


def _part_path(operation: str, part: int) -> tuple[int, ...]:
    """Return the indices that lead to a part."""
    if operation == "wavedec2" and part:
        return divmod(part + 2, 3)
    return (part,) if operation in ("dwt", "wavedec2") else ()


def feature_bands(case: Case) -> list[tuple[str, slice]]:
    """Return the name of each band of ``pbe_features``, and where its features lie."""
    given, start = case.arguments, 0
    bands: list[tuple[str, slice]] = []
    for level in range(given["level"], 0, -1):
        size = math.prod(math.ceil(side / 2**level) for side in case.sides)
        count = 1 if given["pooling"] == "mean" else RIGHT.count(size, given["percent"])
        details = [f"level {level} c{letter}" for letter in "HVD"]
        for name in details if bands else ["cA", *details]:
            bands.append((name, slice(start, start := start + count)))
    return bands


def _numeric(value: Any) -> Array:
    """Return a value as an array of numbers, or raise ``TypeError``."""
    array = np.asarray(value)
    if array.dtype == object and all(map(is_number, array.flat)):  # Integers past 64 bits.
        return array.astype(float)
    if array.dtype.kind not in "iuf":
        raise TypeError
    return array


def _close(a: Array, b: Array, allowed: Array | float) -> bool:
    """Compare two results, which may hold NaN or values too large for the case's tolerance."""
    wider = allowed + 1e-12 * np.abs(b) if np.any(allowed) else 0
    with np.errstate(invalid="ignore"):
        return bool(((np.abs(a * 1.0 - b) <= wider) | (a == b) | (np.isnan(a) & np.isnan(b))).all())


def _alike(found: list[Array] | None, wanted: list[Array]) -> bool:
    """Tell whether two lists of parts have the same shapes."""
    return found is not None and [each.shape for each in found] == [each.shape for each in wanted]


def _malformed(case: Case, path: tuple[int, ...], expected: Any, result: Any) -> str | None:
    """Find the first place whose shape or type is wrong."""
    mine, theirs = shape(expected), shape(result)
    if not mine and is_number(result.item() if isinstance(result, np.generic) else result):
        return None
    # Two matrices of different widths are reported as wholes, not by their first rows.
    if not mine or mine[:1] != theirs[:1] or (len(mine) == len(theirs) == 2 and mine != theirs):
        return f"{_place(case, path)} is {_sketch(result)}, expected {_sketch(expected)}"
    pairs = enumerate(zip(expected, result, strict=True))
    return next(filter(None, (_malformed(case, (*path, n), *pair) for n, pair in pairs)), None)


def _sketch(value: Any) -> str:
    """Write a number in full, and a list by its shape."""
    value = value.item() if isinstance(value, np.generic) else value
    if not (lengths := shape(value)):
        return "NaN" if isinstance(value, float) and math.isnan(value) else reprlib.repr(value)
    if len(lengths) == 1:
        return f"a list of {len(value)}"
    return f"an array of {format_shape(lengths)}"


def _place(case: Case, path: tuple[int, ...]) -> str:
    """Name an element as the specification would."""
    name, rest = "the result" if not path else "result", path
    if case.operation == "dwt" and path:
        name, rest = ("approximation", "detail")[path[0]], path[1:]
    elif case.operation == "wavedec2" and path[:1] == (0,):
        name, rest = "cA", path[1:]
    elif case.operation == "wavedec2" and len(path) > 1:
        name, rest = f"level {len(case.expected) - path[0]} c{'HVD'[path[1]]}", path[2:]
    place = name + "".join(f"[{n}]" for n in rest)
    if case.operation == "pbe_features" and path:
        band = next(name for name, span in feature_bands(case) if path[0] < span.stop)
        return f"{place}, in {band},"
    return place
