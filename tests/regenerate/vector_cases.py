"""The vectors. A case's name and input are permanent: add cases, and never edit one."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any

from texref.core.borders import MODES
from texref.core.filters import LOW_PASS
from texref.core.patch_energy import ENERGIES, POOLINGS
from texref.oracle.operations import OPERATIONS, Inputs, call
from texref.oracle.suite.case import Case
from texref.oracle.suite.random_inputs import noise, rounded, sixteenths
from texref.oracle.values import as_json

PAPER = [[122, 103, 92], [166, 121, 93], [213, 160, 107]]
BLOCKS = [[9, 7, 1, 3], [5, 1, 1, 7]]
BLOCK_BANDS = [[[11.0, 6.0]], [[[5.0, -2.0]], [[3.0, -4.0]], [[-1.0, 2.0]]]]
BAND = [[1.0, -7.0, 4.0], [4.0, 0.0, 9.0]]
ROOT_2 = math.sqrt(2)
STEP = 2.0**-20  # Of the selection key.


@cache
def fixed_cases(operation: str) -> tuple[Case, ...]:
    """Return an operation's cases, in the order of its file."""
    return tuple(_WRITERS[operation](_Writer(operation)))


def _answer(operation: str, inputs: Inputs) -> Any:
    return as_json(call(OPERATIONS[operation], operation, inputs))


class _Writer:
    def __init__(self, operation: str) -> None:
        self.operation = operation

    def __call__(self, name: str, **inputs: Any) -> Case:
        return Case(self.operation, name, inputs, _answer(self.operation, inputs))

    def by_hand(self, name: str, expected: Any, **inputs: Any) -> Case:
        return Case(self.operation, name, inputs, expected, "hand")

    def invalid(self, name: str, clause: str, **inputs: Any) -> Case:
        return Case(self.operation, f"invalid-{name}", inputs, None, "clause", clause)


def _flat(rows: int, cols: int, value: Any) -> list[list[Any]]:
    return [[value] * cols for _ in range(rows)]


def _reals(rows: int, cols: int, seed: int = 0) -> list[list[float]]:
    return sixteenths(noise(rows, cols, -4000, 4000, seed))


def _spikes(counts: dict[int, Any]) -> list[Any]:
    return [counts.get(k, 0) for k in range(256)]


def _gf_add(case: _Writer) -> Iterator[Case]:
    for a, b, total in [(1, 1, 0), (0, 0, 0), (0, 255, 255), (255, 0, 255), (255, 255, 0),
                        (6, 3, 5), (122, 103, 29), (127, 128, 255), (128, 128, 0), (170, 85, 255),
                        (255, 1, 254), (200, 100, 172)]:  # fmt: skip
        yield case.by_hand(f"{a}-and-{b}", total, a=a, b=b)
    for a, b in noise(12, 2):
        yield case(f"{a}-and-{b}", a=a, b=b)
    yield case.invalid("256", "1.1", a=256, b=0)
    yield case.invalid("second-256", "1.1", a=0, b=256)
    yield case.invalid("negative", "1.1", a=-1, b=0)
    yield case.invalid("second-negative", "1.1", a=0, b=-1)
    yield case.invalid("fraction", "1.1", a=1.5, b=1)


def _bad_images(case: _Writer, smallest: int) -> Iterator[Case]:
    yield case.invalid("256", "1.1", image=[[0, 1, 2], [3, 256, 5], [6, 7, 8]])
    yield case.invalid("negative", "1.1", image=[[0, 1, 2], [3, -1, 5], [6, 7, 8]])
    yield case.invalid("fractions", "1.1", image=_flat(3, 3, 0.5))
    if smallest == 3:
        yield case.invalid("two-rows", "2.2", image=noise(2, 5))
        yield case.invalid("two-columns", "2.2", image=noise(5, 2))


def _gf_operator(case: _Writer) -> Iterator[Case]:
    yield Case(case.operation, "paper-example", {"image": PAPER}, [[221]], "paper")
    for row, col in product(range(3), repeat=2):
        image = [[129 if (r, c) == (row, col) else 0 for c in range(3)] for r in range(3)]
        yield case.by_hand(f"only-pixel-{row}-{col}", [[129]], image=image)
    for value in (0, 255):
        yield case.by_hand(f"flat-{value}", _flat(2, 3, value), image=_flat(4, 5, value))
    sizes = [(3, 4), (4, 3), (4, 4), (5, 7), (8, 5), (3, 18), (4, 19), (5, 35), (4, 67), (67, 4),
             (3, 131), (4, 259), (259, 4), (35, 34), (3, 1029)]  # fmt: skip
    for rows, cols in sizes:
        yield case(f"noise-{rows}x{cols}", image=noise(rows, cols, seed=1))
    yield from _bad_images(case, 3)


def _histogram(case: _Writer) -> Iterator[Case]:
    yield case.by_hand("six-pixels", _spikes({0: 2, 2: 3, 3: 1}), image=[[0, 2, 2], [3, 2, 0]])
    for value in (0, 128, 254, 255):
        yield case.by_hand(f"one-pixel-{value}", _spikes({value: 1}), image=[[value]])
    yield case.by_hand("every-level", [1] * 256, image=[list(range(128)), list(range(128, 256))])
    yield case.by_hand("count-past-255", _spikes({7: 300}), image=_flat(15, 20, 7))
    yield case.by_hand("count-past-65535", _spikes({1: 65792}), image=_flat(256, 257, 1))
    for rows, cols in [(1, 7), (7, 1), (5, 13), (33, 31)]:
        yield case(f"noise-{rows}x{cols}", image=noise(rows, cols, seed=2))
    yield case("narrow-range", image=noise(6, 7, 100, 109))
    yield from _bad_images(case, 1)
    yield case.invalid("empty", "3.1", image=[[]])


def _normalized_cumulative(case: _Writer) -> Iterator[Case]:
    fifths = [0.0] * 254 + [0.6, 0.8]
    yield case.by_hand("three-four-five", fifths, counts=_spikes({254: 3, 255: 1}))
    yield case.by_hand("first-bin", [1 / 16] * 256, counts=_spikes({0: 5}))
    yield case.by_hand("last-bin", [0.0] * 255 + [1.0], counts=_spikes({255: 1}))
    yield case("uniform", counts=[1] * 256)
    for name, most in [("small", 3), ("total-past-65535", 1000), ("counts-past-65535", 200_000),
                       ("squares-past-int64", 10**7), ("total-past-int32", 10**8)]:  # fmt: skip
        yield case(name, counts=noise(1, 256, 0, most)[0])
    yield case.by_hand("largest-count", [1 / 16] * 256, counts=_spikes({0: 2**45}))
    yield case.invalid("all-zero", "3.3", counts=[0] * 256)
    yield case.invalid("255-bins", "3.3", counts=[1] * 255)
    yield case.invalid("negative", "3.3", counts=_spikes({0: 4, 9: -1}))


def _gf_features(case: _Writer) -> Iterator[Case]:
    yield case.by_hand("paper-example", [0.0] * 221 + [1 / math.sqrt(35)] * 35, image=PAPER)
    yield case.by_hand("flat-0", [1 / 16] * 256, image=_flat(3, 4, 0))
    yield case.by_hand("flat-255", [0.0] * 255 + [1.0], image=_flat(4, 3, 255))
    for rows, cols in [(3, 4), (4, 3), (5, 7), (9, 6), (4, 35), (34, 67), (3, 259), (259, 3)]:
        yield case(f"noise-{rows}x{cols}", image=noise(rows, cols, seed=3))
    yield case("noise-4x1029", image=noise(4, 1029, seed=3))
    yield case("narrow-range", image=noise(9, 8, 120, 135))
    yield case("count-past-65535", image=noise(6, 260) + _flat(257, 260, 1))
    yield from _bad_images(case, 3)


def _dwt(case: _Writer) -> Iterator[Case]:
    haar: Inputs = {"wavelet": "haar", "mode": "periodization"}
    yield case.by_hand("haar-pair", [[2 * ROOT_2], [-ROOT_2]], signal=[1.0, 3.0], **haar)
    halves = [[2 * ROOT_2, 5 * ROOT_2], [-ROOT_2, 0.0]]
    yield case.by_hand("haar-odd", halves, signal=[1.0, 3.0, 5.0], **haar)
    yield case("defaults", signal=_reals(1, 7)[0])
    yield case("default-mode", signal=_reals(1, 8)[0], wavelet="db2")
    for wavelet, mode in product(LOW_PASS, MODES):
        for length in (1, 2, 3, 6, 23, 24):
            signal = _reals(1, length, 4)[0]
            yield case(f"{wavelet}-{mode}-{length}", signal=signal, wavelet=wavelet, mode=mode)
    for mode, length in product(MODES, (65, 258)):
        yield case(f"db3-{mode}-{length}", signal=_reals(1, length)[0], wavelet="db3", mode=mode)
    for name, scale in (("tiny", 2.0**-40), ("huge", 2.0**200)):
        yield case(name, signal=[x * scale for x in _reals(1, 6)[0]], **haar)
    yield case("largest", signal=[1e100, -1e100], **haar)
    yield case.invalid("wavelet", "4.1", signal=[1.0, 2.0], wavelet="D4", mode="symmetric")
    yield case.invalid("mode", "4.2", signal=[1.0, 2.0], wavelet="haar", mode="unknown")
    yield case.invalid("too-large", "4.8", signal=[1.0, -1e101], **haar)
    yield case.invalid("empty", "4.2", signal=[], **haar)


def _idwt(case: _Writer) -> Iterator[Case]:
    yield case.by_hand("defaults", [ROOT_2, 2 * ROOT_2], approximation=[3.0], detail=[-1.0])
    for wavelet, mode in product(LOW_PASS, MODES):
        least = 1 if mode == "periodization" else len(LOW_PASS[wavelet]) // 2
        for length in (least, least + 1, 13):
            a, d = _reals(2, length, 5)
            name = f"{wavelet}-{mode}-{length}"
            yield case(name, approximation=a, detail=d, wavelet=wavelet, mode=mode)
    yield case("default-mode", approximation=[1.0, 5.0], detail=[2.0, -3.0], wavelet="db2")
    yield case.invalid("lengths", "4.6", approximation=[1.0, 2.0], detail=[1.0])
    short: Inputs = {"approximation": [1.0], "detail": [1.0]}
    yield case.invalid("too-short", "4.6", **short, wavelet="db2", mode="symmetric")
    short = {"approximation": [1.0, 2.0], "detail": [1.0, 2.0]}
    yield case.invalid("one-too-short", "4.6", **short, wavelet="db3", mode="symmetric")


def _transforms() -> Iterator[tuple[str, Inputs]]:
    shapes = [(2, 2, 1), (2, 3, 1), (3, 2, 1), (4, 6, 1), (5, 7, 2), (6, 4, 2), (9, 11, 3)]
    plans = list(product(("haar", "db2"), MODES, shapes))
    plans += product(list(LOW_PASS)[3:], MODES, [(4, 5, 1)])
    plans += product(["db1", "db4"], MODES, [(8, 12, 2)])
    plans += product(["haar"], MODES[:1], [(16, 18, 4), (67, 3, 1), (3, 131, 1), (34, 33, 5)])
    plans += product(["db2"], MODES, [(35, 6, 1), (4, 66, 2), (262, 2, 1), (2, 262, 1)])
    for wavelet, mode, (rows, cols, level) in plans:
        inputs = {"image": noise(rows, cols, seed=6), "wavelet": wavelet, "mode": mode}
        yield f"{wavelet}-{mode}-{rows}x{cols}-level-{level}", {**inputs, "level": level}


def _wavedec2(case: _Writer) -> Iterator[Case]:
    once: Inputs = {"wavelet": "haar", "mode": "periodization", "level": 1}
    yield case.by_hand("two-blocks", BLOCK_BANDS, image=BLOCKS, **once)
    for name, image, bands in [
        ("horizontal-stripes", [[8, 8], [0, 0]], [[[8.0]], [[[8.0]], [[0.0]], [[0.0]]]]),
        ("vertical-stripes", [[8, 0], [8, 0]], [[[8.0]], [[[0.0]], [[8.0]], [[0.0]]]]),
        ("flat-255", _flat(2, 2, 255), [[[510.0]], [[[0.0]], [[0.0]], [[0.0]]]]),
    ]:
        yield case.by_hand(name, bands, image=image, **once)
    yield case("defaults", image=noise(8, 10))
    yield case("default-mode", image=noise(4, 6), wavelet="db2", level=1)
    yield case("reals", image=_reals(4, 5), **once)
    yield from (case(name, **inputs) for name, inputs in _transforms())
    yield case.invalid("too-deep", "4.5", image=noise(7, 16), **once | {"level": 3})
    yield case.invalid("too-narrow", "4.5", image=noise(4, 1), **once)
    yield case.invalid("level-0", "4.5", image=BLOCKS, **once | {"level": 0})


def _waverec2(case: _Writer) -> Iterator[Case]:
    image = [[float(value) for value in row] for row in BLOCKS]
    yield case.by_hand("defaults", image, coefficients=BLOCK_BANDS)
    yield case("default-mode", coefficients=BLOCK_BANDS, wavelet="db2")
    for name, inputs in _transforms():
        bands = rounded(_answer("wavedec2", inputs))
        yield case(name, coefficients=bands, wavelet=inputs["wavelet"], mode=inputs["mode"])
    yield case.invalid("no-details", "4.7", coefficients=BLOCK_BANDS[:1])
    for rows, cols in [(1, 4), (3, 2), (1, 1)]:
        bands = [_flat(rows, cols, 1.0), BLOCK_BANDS[1]]
        yield case.invalid(f"approximation-{rows}x{cols}", "4.7", coefficients=bands)


def _select_coefficients(case: _Writer) -> Iterator[Case]:
    for name, band, percent, positions in [
        ("half", BAND, 50, [[1, 2], [0, 1], [0, 2]]),
        ("one-coefficient", [[0.0]], 30, [[0, 0]]),
        ("at-least-one", BAND, 1, [[1, 2]]),
        ("count-rounds-down", BAND, 49, [[1, 2], [0, 1]]),
        ("negative-is-strong", [[1.0, -2.0]], 50, [[0, 1]]),
        ("ties-row-major", [[1.0, -5.0], [5.0, 1.0]], 75, [[0, 1], [1, 0], [0, 0]]),
        ("all-zero", _flat(2, 3, 0.0), 70, [[0, 0], [0, 1], [0, 2], [1, 0]]),
        ("noise-ties", [[3.0, 3.0 + 2**-40, 3.0 - 2**-40]], 100, [[0, 0], [0, 1], [0, 2]]),
        ("key-rounds-to-nearest", [[0.625 * STEP, 1.375 * STEP, 0.0]], 34, [[0, 0]]),
        ("key-half-rounds-up", [[0.0, 0.5 * STEP]], 50, [[0, 1]]),
        ("key-half-ties-with-next", [[2.5 * STEP, 3 * STEP]], 50, [[0, 0]]),
        ("position-past-65535", [[0] * 65539 + [1]], 1, [[0, n] for n in (65539, *range(654))]),
        ("key-tells-steps-apart", [[1.375 * STEP, 1.625 * STEP]], 50, [[0, 1]]),
        ("key-past-int32", [[3000.0, 5000.0, 9000.0, 1.0]], 75, [[0, 2], [0, 1], [0, 0]]),
        ("key-past-int64", [[2.0**44, 2.0**46, 1.0, 2.0**45]], 75, [[0, 1], [0, 3], [0, 0]]),
        ("key-past-float32", [[1024.0, 1024.0 + 4 * STEP]], 50, [[0, 1]]),
    ]:
        yield case.by_hand(name, positions, band=band, percent=percent)
    yield case("defaults", band=_reals(10, 11))
    for rows, cols, percent in [(9, 10, 70), (10, 10, 29), (5, 10, 58), (10, 10, 7), (3, 4, 100),
                                (10, 10, 53), (5, 15, 84), (10, 10, 57), (5, 10, 14),
                                (1, 9, 40), (9, 1, 40), (17, 33, 10), (2, 300, 5)]:  # fmt: skip
        name = f"{rows}x{cols}-percent-{percent}"
        yield case(f"noise-{name}", band=_reals(rows, cols, 7), percent=percent)
        yield case(f"ties-{name}", band=sixteenths(noise(rows, cols, -3, 3)), percent=percent)
    for share in (0, 101, 0.3):
        yield case.invalid(f"percent-{share}", "5.1", band=BAND, percent=share)


def _patch_energy(case: _Writer) -> Iterator[Case]:
    for energy, value in zip(ENERGIES, (5.0, 36.5, math.sqrt(36.5)), strict=True):
        yield case.by_hand(
            f"corner-{energy}", value, band=BAND, row=0, col=2, patch=3, energy=energy
        )
    yield case.by_hand("patch-1", 7.0, band=BAND, row=0, col=1, patch=1, energy="absolute")
    yield case.by_hand("zeros", 0.0, band=_flat(2, 2, 0.0), row=1, col=1, patch=3, energy="rms")
    yield case("defaults", band=_reals(7, 8), row=3, col=4)
    for (row, col), patch in product(product((0, 1, 3, 6), (0, 4, 6, 7)), (3, 5, 7)):
        energy = ENERGIES[(row + col + patch) % 3]
        place = {"row": row, "col": col, "patch": patch, "energy": energy}
        yield case(f"at-{row}-{col}-patch-{patch}-{energy}", band=_reals(7, 8, 8), **place)
    for rows, cols, patch in [
        (1, 1, 5),
        (2, 3, 9),
        (1, 12, 9),
        (12, 1, 9),
        (18, 19, 17),
        (2, 2, 255),
    ]:
        place = {"row": rows // 2, "col": cols // 2, "patch": patch, "energy": "absolute"}
        yield case(f"band-{rows}x{cols}-patch-{patch}", band=_reals(rows, cols), **place)
    for name, row, col, patch in [("even", 0, 0, 4), ("row", 2, 0, 3), ("column", 0, 3, 3),
                                  ("negative-row", -1, 0, 3),
                                  ("negative-column", 0, -1, 3)]:  # fmt: skip
        yield case.invalid(name, "5.3", band=BAND, row=row, col=col, patch=patch)
    yield case.invalid("energy", "5.4", band=BAND, row=0, col=0, energy="unknown")


def _pbe_features(case: _Writer) -> Iterator[Case]:
    usual: Inputs = {"wavelet": "haar", "level": 1, "percent": 30, "patch": 3}
    usual |= {"pooling": "sorted", "energy": "absolute"}
    whole = usual | {"percent": 100, "patch": 1}
    yield case.by_hand(
        "two-blocks", [11.0, 6.0, 5.0, 2.0, 4.0, 3.0, 2.0, 1.0], image=BLOCKS, **whole
    )
    yield case.by_hand("flat-255", [510.0, 0.0, 0.0, 0.0], image=_flat(4, 4, 255), **usual)
    yield case.by_hand("flat-0", [0.0] * 4, image=_flat(2, 2, 0), **usual)
    yield case("defaults", image=noise(32, 40, seed=9))
    yield case("defaults-128x128", image=noise(128, 128, 0, 9))
    yield case("reals", image=_reals(6, 8), **usual)
    yield case("count-in-integers", image=noise(18, 20), **usual | {"percent": 70})
    for pooling, energy in product(POOLINGS, ENERGIES):
        options = usual | {"pooling": pooling, "energy": energy, "percent": 40}
        yield case(f"{pooling}-{energy}", image=noise(6, 10, seed=10), **options)
        yield case(f"gaps-{pooling}-{energy}", image=_reals(8, 7, 14), **options)
        yield case(f"ties-{pooling}-{energy}", image=noise(10, 12, 100, 103), **options)
    for n, wavelet in enumerate(LOW_PASS):
        options = usual | {"wavelet": wavelet, "level": 2, "pooling": POOLINGS[n % 3]}
        yield case(f"{wavelet}-13x18", image=noise(13, 18, seed=11), **options)
        # Selecting all leaves no cut for rounding to move, so these are fair in float32 too.
        yield case(f"{wavelet}-whole", image=noise(4, 6, seed=11), **whole | {"wavelet": wavelet})
    for rows, cols in [(262, 2), (2, 262)]:
        yield case(f"db2-{rows}x{cols}", image=noise(rows, cols), **whole | {"wavelet": "db2"})
    yield case("gaps-count-in-integers", image=_reals(18, 20), **usual | {"percent": 70})
    yield case("key-past-int32", image=noise(32, 80, 200, 255), **usual | {"level": 4, "patch": 1})
    yield case("level-5", image=noise(32, 34, 0, 9), **usual | {"level": 5, "percent": 10})
    for rows, cols, patch in [(40, 38, 17), (2, 600, 255)]:
        options = usual | {"patch": patch, "percent": 5}
        yield case(f"patch-{patch}", image=noise(rows, cols, 0, 99), **options)
    for rows, cols, level, patch in [(2, 2, 1, 5), (3, 5, 1, 3), (8, 8, 3, 5), (9, 23, 3, 7),
                                     (17, 16, 4, 5), (4, 131, 1, 5), (67, 6, 2, 9)]:  # fmt: skip
        options = usual | {"level": level, "patch": patch}
        name = f"noise-{rows}x{cols}-level-{level}-patch-{patch}"
        yield case(name, image=noise(rows, cols, seed=12), **options)
    yield case.invalid("pooling", "5.5", image=BLOCKS, **usual | {"pooling": "unknown"})
    yield case.invalid("even-patch", "5.3", image=BLOCKS, **usual | {"patch": 2})
    yield case.invalid("too-deep", "4.5", image=noise(7, 9))


def _euclidean_distance(case: _Writer) -> Iterator[Case]:
    yield case.by_hand("three-four-five", 5.0, a=[1.0, 2.0, 7.0], b=[4.0, 2.0, 3.0])
    yield case.by_hand("one-value", 3.5, a=[-1.0], b=[2.5])
    yield case.by_hand("bytes", 250.0, a=[0, 255], b=[150, 55])
    yield case.by_hand("far-from-zero", 5.0, a=[1e9 + 3, 1e9], b=[1e9, 1e9 + 4])
    yield case.by_hand("tiny", 5 * 2.0**-40, a=[3 * 2.0**-40, 0.0], b=[0.0, 4 * 2.0**-40])
    sevenths = [value / 7 for value in noise(1, 50)[0]]
    yield case.by_hand("equal", 0.0, a=sevenths, b=sevenths)
    for length in (2, 7, 8, 9, 17, 33, 65, 256, 257, 4909):
        a, b = _reals(2, length, 13)
        yield case(f"noise-{length}", a=a, b=b)
    yield case.invalid("lengths", "6.1", a=[1.0, 2.0], b=[1.0])
    yield case.invalid("empty", "6.1", a=[], b=[])


def _knn_classify(case: _Writer) -> Iterator[Case]:
    for name, places, labels, k, winner in [
        ("one-sample", [9], [4], 1, 4),
        ("nearest-is-last", [9, 5, 2], [0, 1, 2], 1, 2),
        ("exact-match", [1, 0], [0, 1], 1, 1),
        ("majority-beats-nearest", [1, 10, 11], [0, 1, 1], 3, 1),
        ("plurality", [1, 2, 3, 4, 5], [0, 1, 2, 3, 2], 5, 2),
        ("equal-distance-low-label", [2, -2], [0, 1], 1, 0),
        ("equal-distance-high-label", [2, -2], [1, 0], 1, 1),
        ("equal-distance-at-cut", [3, -3, 1, 2], [2, 1, 0, 2], 3, 2),
        ("equal-distance-and-votes", [5, 2, -2], [0, 1, 0], 2, 1),
        ("equal-votes-low-label", [2, 1], [1, 0], 2, 0),
        ("equal-votes-high-label", [2, 1], [0, 1], 2, 1),
        ("equal-votes-far-partner", [2, 3, 1, 20], [0, 0, 1, 1], 4, 1),
        ("equal-votes-nearest-is-out", [1, 2, 3, 4, 5], [0, 2, 1, 1, 2], 5, 2),
        ("sparse-labels", [1, 2, 3], [7, 1000, 1000], 3, 1000),
        ("vote-of-many", list(range(1, 300)), [0] * 140 + [1] * 159, 299, 1),
        ("vote-past-255", list(range(1, 300)), [0] * 260 + [1] * 39, 299, 0),
        ("far-away", [3 * 10**6, 2 * 10**6], [0, 1], 1, 1),
    ]:
        train = [[float(place)] for place in places]
        yield case.by_hand(name, winner, train=train, labels=labels, query=[0.0], k=k)
    pair: Inputs = {"labels": [0, 1], "k": 1}
    yield case.by_hand("not-manhattan", 1, train=[[5.0, 0.0], [3.0, 3.0]], query=[0.0, 0.0], **pair)
    yield case.by_hand("not-largest", 1, train=[[3.0, 3.0], [4.0, 0.0]], query=[0.0, 0.0], **pair)
    yield case.by_hand("bytes", 1, train=[[116], [97]], query=[100], **pair)
    yield case.by_hand("far-from-zero", 1, train=[[1e9 + 2], [1e9 + 1]], query=[1e9], **pair)
    yield case.by_hand("tiny-gap", 1, train=[[2.0**-29], [2.0**-30]], query=[0.0], **pair)
    wide = [[4096.0, 1.0], [4096.0, 0.0]]
    yield case.by_hand("gap-past-float32", 1, train=wide, query=[0.0, 0.0], **pair)
    three: Inputs = {"train": [[1.0], [2.0], [3.0]], "labels": [0, 1, 1], "query": [0.0]}
    yield case.by_hand("defaults", 0, **three)
    yield case.by_hand("defaults-one-sample", 3, train=[[1.0]], labels=[3], query=[0.0])
    for samples, length, k in [(7, 3, 1), (9, 17, 3), (20, 5, 4), (33, 9, 7), (40, 2, 40),
                               (12, 257, 1), (70, 3, 5), (259, 2, 3), (530, 2, 1)]:  # fmt: skip
        labels = noise(1, samples, 0, 5, samples)[0]
        for kind, rows in (
            ("noise", _reals(samples + 1, length)),
            ("ties", noise(samples + 1, length, 0, 2)),
        ):
            name = f"{kind}-{samples}x{length}-k-{k}"
            yield case(name, train=rows[1:], labels=labels, query=rows[0], k=k)
    for samples in (17, 65, 256, 257, 513):  # The one right sample lies at the edge of a block.
        train = [[float(samples - n)] for n in range(samples)]
        labels = [0] * (samples - 1) + [1]
        yield case.by_hand(f"last-of-{samples}", 1, train=train, labels=labels, query=[0.0], k=1)
    for length in (9, 33, 257):
        train = [[0.0] * (length - 1) + [2.0], [1.0] + [0.0] * (length - 1)]
        yield case.by_hand(
            f"last-feature-of-{length}", 1, train=train, query=[0.0] * length, **pair
        )
    yield case.invalid("k-0", "6.2", **three, k=0)
    yield case.invalid("k-over-samples", "6.2", **three, k=4)
    yield case.invalid("labels", "6.2", **three | {"labels": [0, 1]})
    yield case.invalid("lengths", "6.1", **three | {"query": [0.0, 0.0]})


_WRITERS = {operation: globals()[f"_{operation}"] for operation in OPERATIONS}
