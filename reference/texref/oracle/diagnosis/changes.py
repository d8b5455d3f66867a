"""List the changes that shrinking tries on a failing input: crops, options and lower values."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from texref.oracle.model import Array
from texref.oracle.operations import DEFAULTS, ENERGIES, MODES, POOLINGS, Inputs
from texref.oracle.published import low_pass
from texref.oracle.values import arrays_in, flat

# What lies along each axis of each argument. Arguments that share an axis are cropped together.
AXES = {
    **dict.fromkeys(["image", "band", "coefficients"], ("row", "column")),
    **dict.fromkeys(["signal", "approximation", "detail", "a", "b"], ("value",)),
    "train": ("sample", "feature"),
    "labels": ("sample",),
    "query": ("feature",),
}
# The values of options, simplest first. At 100 per cent no coefficient is passed over.
CHOICES: dict[str, tuple[Any, ...]] = {
    "wavelet": ("haar", *(f"db{n}" for n in range(2, 11))),
    "mode": MODES,
    "percent": (100, 50, 30),
    "pooling": POOLINGS,
    "energy": ENERGIES,
}
LEAST = {"level": 1, "patch": 1, "k": 1}  # Other whole numbers may fall to 0.
FEW = 16  # So many parts of an array, or single values, are worth trying one by one.


class Change(NamedTuple):
    """One change to some inputs, which ``make`` returns. ``subject`` and ``value`` describe it."""

    subject: str
    value: str
    make: Callable[[], Inputs]

    @property
    def key(self) -> tuple[str, str]:
        return self.subject, self.value


def smaller(operation: str, inputs: Inputs) -> Iterator[Change]:
    """Yield inputs with simpler options or fewer values, the boldest changes first."""
    if DEFAULTS[operation].keys() - inputs.keys():
        yield Change("every option given", "", lambda: DEFAULTS[operation] | inputs)
    for name, value in inputs.items():
        if name in CHOICES:
            choices = CHOICES[name]
            simpler = choices[: choices.index(value)] if value in choices else choices
            yield from (_with(inputs, name, each) for each in simpler)
        elif isinstance(value, int) and name not in ("row", "col"):  # Cropping lowers those.
            yield from (_with(inputs, name, n) for n in _lower(value, LEAST.get(name, 0)))
    yield from _fewer_levels(inputs)
    crops = []
    for axis, length in _lengths(inputs).items():
        for words, span in _spans(length):
            kept = partial(np.delete, np.arange(length), span)
            crop = Change(axis, words, partial(_take, inputs, axis, kept))
            crops.append(((span.stop - span.start) / length, crop))
    # One long side may be needed. Cutting the other early makes every later call quicker.
    yield from (crop for _, crop in sorted(crops, key=lambda pair: -pair[0]))


def flatter(operation: str, inputs: Inputs) -> Iterator[Change]:
    """Yield inputs of the same size with more zeros or smaller values."""
    values = _values(inputs)
    places = np.flatnonzero(values)
    if len(places):
        yield Change("zero", "all", partial(_with_values, inputs, 0, places))
    for words, span in _spans(len(places)):
        yield Change("zero", words, partial(_with_values, inputs, 0, places[span]))
    yield from whole_array_changes(inputs)
    if len(places) <= FEW and (values % 1 == 0).all():
        for place in places:
            for n, magnitude in enumerate(_lower(int(abs(values[place])), 1)):
                lower = np.sign(values[place]) * magnitude
                yield Change(f"value {place}", str(n), partial(_with_values, inputs, lower, place))


def whole_array_changes(inputs: Inputs, least: int = 1) -> Iterator[Change]:
    """Yield changes to all the values at once. Those up to ``least`` count as small already."""
    values = _values(inputs)
    if (values % 1 != 0).any():
        yield Change("whole numbers", "", lambda: _with_values(inputs, np.trunc(values)))
    elif np.abs(values).max(initial=0) > least:
        yield Change("the values halved", "", lambda: _with_values(inputs, np.trunc(values / 2)))
    origin = inputs.get("query", inputs.get("b"))
    if isinstance(origin, np.ndarray) and not _in_bytes(inputs):  # A distance is the same anywhere.
        if np.abs(origin).max() > least:
            moved = values - np.resize(origin, len(values))
            yield Change("the vectors moved to the origin", "", lambda: _with_values(inputs, moved))
    elif len(values) and values.min() > least:
        lowered = values - values.min()
        yield Change("the least value taken from all", "", lambda: _with_values(inputs, lowered))
    if "labels" in inputs:
        numbers = np.unique(inputs["labels"], return_inverse=True)[1]
        if inputs["labels"].max() > max(least, numbers.max()):
            yield Change("the labels numbered from 0", "", lambda: inputs | {"labels": numbers})


def neighbours(inputs: Inputs) -> Iterator[Change]:
    """Yield the inputs that differ in one option, by one in a size, or in their type."""
    for axis, n in _lengths(inputs).items():
        if n > 1:
            yield Change(
                f"one {axis} fewer", "", partial(_take, inputs, axis, partial(range, n - 1))
            )
        if axis != "sample":
            longer = partial(np.resize, np.arange(n), n + 1)
            yield Change(f"one {axis} more", "", partial(_take, inputs, axis, longer))
    yield from _fewer_levels(inputs)
    for name, value in inputs.items():
        if name in CHOICES:
            yield from (_with(inputs, name, each) for each in CHOICES[name] if each != value)
        elif isinstance(value, int):
            step = 2 if name == "patch" else 1
            yield from (_with(inputs, name, value + each) for each in (-step, step))
    if _in_bytes(inputs) and list(inputs) != ["image"]:  # Chapters 2 and 3 take only bytes.
        floats = {name: inputs[name].astype(float) for name in _in_bytes(inputs)}
        yield Change("floats in place of bytes", "", lambda: inputs | floats)


def is_valid(operation: str, inputs: Inputs) -> bool:
    """Tell whether an input that was valid before one of these changes still is."""
    given, lengths = DEFAULTS[operation] | inputs, _lengths(inputs)
    shortest = 2 ** given.get("level", 0)
    if operation in ("gf_operator", "gf_features"):
        shortest = 3
    elif operation in ("idwt", "waverec2") and given["mode"] == "symmetric":
        shortest = len(low_pass()[given["wavelet"]]) // 2
    most = {"a": 255, "b": 255, "patch": 255, "level": 16, "percent": 100}
    most |= {"k": lengths.get("sample", 0)}
    most |= {"row": lengths.get("row", 0) - 1, "col": lengths.get("column", 0) - 1}
    return (
        all(length >= shortest for length in lengths.values())
        and all(LEAST.get(n, 0) <= v <= most[n] for n, v in given.items() if isinstance(v, int))
        and given.get("patch", 1) % 2 == 1
        and bool(np.any(given.get("counts", 1)))
    )


def _lower(number: int, least: int) -> list[int]:
    """List the numbers to try in place of one: the least, then ever nearer ones."""
    if number <= least:
        return []
    steps = reversed(range((number - least - 1).bit_length()))
    return [least, *(number - 2**power for power in steps)]


def _spans(length: int) -> Iterator[tuple[str, slice]]:
    """Yield named parts of a range, longest first. Powers of two leave most remainders alone."""
    for power in reversed(range(max(length - 1, 0).bit_length())):
        size = 2**power
        yield f"last {size}", slice(length - size, length)
        for start in range(0, length - size, size) if length <= FEW * size else [0]:
            yield f"{size} from {start}", slice(start, start + size)


def _lengths(inputs: Inputs) -> dict[str, int]:
    """Return the length of each axis. For coefficients, these are those of the finest bands."""
    lengths: dict[str, int] = {}
    for name, value in inputs.items():
        if name in AXES and (arrays := arrays_in(value)):
            lengths |= zip(AXES[name], arrays[-1].shape, strict=True)
    return lengths


def _in_bytes(inputs: Inputs) -> list[str]:
    """Name the arguments that are arrays of bytes."""
    return [name for name, each in inputs.items() if getattr(each, "dtype", None) == np.uint8]


def _with(inputs: Inputs, name: str, value: Any) -> Change:
    """Return the change that gives one option another value."""
    return Change(f"{name}=", json.dumps(value), lambda: _refitted(inputs | {name: value}))


def _take(inputs: Inputs, axis: str, indices: Callable[[], Any]) -> Inputs:
    """Keep only some indices along an axis. A patch's position moves with its coefficient."""
    kept = np.asarray(indices())

    def take(name: str, array: Array) -> Array:
        return (
            array.take(kept, AXES[name].index(axis), mode="wrap") if axis in AXES[name] else array
        )

    result = {name: _map(partial(take, name), value) for name, value in inputs.items()}
    if (position := {"row": "row", "column": "col"}.get(axis)) in inputs:
        result[position] = int(np.count_nonzero(np.unique(kept) < inputs[position]))
    return _refitted(result)


def _fewer_levels(inputs: Inputs) -> Iterator[Change]:
    """Yield the change that drops the finest level of ``waverec2``'s input, if it has several."""
    if len(bands := inputs.get("coefficients", [])) > 2:
        yield Change("one level fewer", "", lambda: inputs | {"coefficients": bands[:-1]})


def _refitted(inputs: Inputs) -> Inputs:
    """Give the coarser bands of ``waverec2`` the shapes that follow from its finest ones."""
    if "coefficients" not in inputs:
        return inputs
    given = DEFAULTS["waverec2"] | inputs
    added = len(low_pass()[given["wavelet"]]) - 1 if given["mode"] == "symmetric" else 1

    def fit(shape: list[int], band: Array) -> Array:
        return np.pad(band, [(0, side) for side in shape], "wrap")[: shape[0], : shape[1]]

    coarsest, *levels = inputs["coefficients"]
    shapes = [list(levels[-1][0].shape)]
    while len(shapes) < len(levels):
        shapes.insert(0, [(side + added) // 2 for side in shapes[0]])
    fitted = [_map(partial(fit, shape), level) for shape, level in zip(shapes, levels, strict=True)]
    return inputs | {"coefficients": [fit(shapes[0], coarsest), *fitted]}


def _values(inputs: Inputs) -> Array:
    """Return the values of all the arrays but the labels, as one new vector."""
    arrays = arrays_in([value for name, value in inputs.items() if name != "labels"])
    return flat(arrays).astype(float)


def _with_values(inputs: Inputs, new: Any, places: Any = slice(None)) -> Inputs:
    """Return the inputs with new values at some places of the vector that ``_values`` gives."""
    rest = _values(inputs)
    rest[places] = new

    def refill(array: Array) -> Array:
        nonlocal rest
        own, rest = np.split(rest + 0, [array.size])  # Adding 0 turns -0 into 0.
        return own.reshape(array.shape).astype(array.dtype)

    return inputs | {name: _map(refill, each) for name, each in inputs.items() if name != "labels"}


def _map(function: Callable[[Array], Array], value: Any) -> Any:
    """Apply a function to every array in an argument."""
    if isinstance(value, list | tuple):
        return [_map(function, item) for item in value]
    return function(value) if isinstance(value, np.ndarray) else value
