"""Make the real-size inputs of chapters 4 and 5. Each operation has a function of its name."""

from collections.abc import Iterator
from itertools import cycle, product
from typing import Any

import numpy as np

from texref.oracle.model import RIGHT, Array
from texref.oracle.operations import ENERGIES, MODES, POOLINGS
from texref.oracle.published import low_pass
from texref.oracle.suite import large_inputs
from texref.oracle.suite.large_gf import seeded, varied_images
from texref.oracle.suite.large_inputs import (
    NamedInput,
    Purpose,
    doubles,
    named,
    photo,
    reals,
    shorts,
    specks,
    touched,
    uniform,
)

INTERIOR = "each wavelet where most outputs lie clear of the borders"
DEEP = "bright or wide-ranging values at depth, where narrow integer sums overflow"
HALO = "a long filter or a large patch, which reaches far into the next tile"
SPARSE = "mostly zeros, where a shortcut may skip too much"
CROWDED = "the strongest all in one part, which a sample or a quota for each tile hides"
TIES = "many equal keys, whose order a partial or parallel sort must keep"


def _sparse(*shape: int) -> Array:
    return np.where(uniform(*shape) < 4, reals(*shape), 0.0)


def _signals() -> Iterator[tuple[str, str, Array, dict[str, str]]]:
    signals: list[tuple[str, str, Array]] = [
        ("length", Purpose.WIDTHS, reals(n)) for n in range(25, 73)
    ]
    signals += [("noise", Purpose.LANES, reals(n)) for n in (96, 160, 192, 640, 1920)]
    signals += [("noise", Purpose.POWERS, reals(n)) for n in (128, 256, 1024, 4096)]
    signals += [("noise", Purpose.ODD_FRAME, reals(n)) for n in (1031, 4099, 10_007)]
    signals += [
        ("sparse", SPARSE, _sparse(700)),
        ("specks", Purpose.FLAT, specks(1, 900, 128)[0] / 1),
    ]
    signals += [
        ("doubles", Purpose.DOUBLES, doubles(700)),
        ("tiny", Purpose.DOUBLES, doubles(700) / 2.0**70),
    ]
    for kind, purpose, signal in signals:
        yield kind, purpose, signal, {}
        yield kind, purpose, signal, {"wavelet": "db2"}
        yield kind, purpose, signal, {"wavelet": "db4", "mode": "symmetric"}
    for wavelet, mode in product(low_pass(), MODES):
        yield "noise", INTERIOR, reals(205), {"wavelet": wavelet, "mode": mode}
    for options in ({}, {"wavelet": "db3"}, {"wavelet": "db2", "mode": "symmetric"}):
        yield "noise", Purpose.LONG, reals(70_001 + len(options)), options
    for mode in MODES:
        yield "noise", HALO, reals(10_008), {"wavelet": "db10", "mode": mode}
    yield "noise", Purpose.ODD_FRAME, reals(300_007), {"wavelet": "db2"}
    for kind, signal in (("first", reals(300)), ("touched", touched(reals(300)))):
        yield kind, Purpose.AGAIN, signal, {"wavelet": "db2"}
    yield "layout", Purpose.LAYOUT, reals(333), {"wavelet": "db2"}
    yield "layout", Purpose.LAYOUT, reals(512), {}


def dwt() -> Iterator[NamedInput]:
    for kind, purpose, signal, options in _signals():
        yield named(kind, purpose, signal=signal, **options)


def idwt() -> Iterator[NamedInput]:
    for kind, purpose, signal, options in _signals():
        yield named(kind, purpose, approximation=signal, detail=signal[::-1] / 2, **options)
    for wavelet in ("haar", "db3"):
        for kind, detail in (("no-detail", np.zeros(400)), ("sparse-detail", _sparse(400))):
            yield named(kind, SPARSE, approximation=reals(400), detail=detail, wavelet=wavelet)


def _transforms() -> Iterator[NamedInput]:
    others = cycle(product(("db2", "db4"), MODES))
    for (kind, purpose, image), (wavelet, mode) in zip(varied_images(), others, strict=False):
        yield named(kind, purpose, image=image)
        if purpose != Purpose.AGAIN and image.size < 10**5:
            yield named(kind, purpose, image=image, wavelet=wavelet, mode=mode, level=2)
    for side, options in product(range(8, 42), ({}, {"wavelet": "db2"})):
        yield named("width", Purpose.WIDTHS, image=uniform(6, side), **options, level=1)
        yield named("height", Purpose.HEIGHTS, image=uniform(side, 7), **options, level=1)
    for wavelet, mode in product(low_pass(), MODES):
        yield named("noise", INTERIOR, image=uniform(70, 75), wavelet=wavelet, mode=mode, level=2)
    for mode in MODES:
        yield named("noise", HALO, image=uniform(270, 278), wavelet="db10", mode=mode, level=1)
    yield named("noise", Purpose.ODD_FRAME, image=uniform(259, 277), mode="symmetric")
    for level in (4, 5, 6, 8):
        yield named("bright", DEEP, image=uniform(256, 264) | 240, level=level)
    yield named("gravel", DEEP, image=photo("gravel", 128, 128), wavelet="db2", level=6)
    yield named("16-bit", DEEP, image=shorts(64, 80) + 2.0**15)
    yield named("reals", "negative and fractional pixels", image=reals(72, 104))
    yield named("doubles", Purpose.DOUBLES, image=doubles(128, 136))
    yield named("tiny", Purpose.DOUBLES, image=doubles(64, 72) / 2.0**70, wavelet="db2")
    yield named("layout", Purpose.LAYOUT, image=reals(40, 56), wavelet="db2", level=2)
    yield named("noise", Purpose.ODD_FRAME, image=uniform(531, 523), wavelet="db2")
    yield named("noise", Purpose.LONG, image=uniform(2, 70_001), wavelet="db2", level=1)
    yield named("noise", Purpose.LONG, image=uniform(9001, 2), wavelet="db2", level=1)


def wavedec2() -> Iterator[NamedInput]:
    yield from _transforms()
    yield named(
        "brick", Purpose.PAPERS, image=photo("brick", 512, 512), wavelet="db4", mode="symmetric"
    )
    yield named("noise", Purpose.ODD_FRAME, image=uniform(1031, 1049), wavelet="db2", level=1)
    yield named("noise", Purpose.FRAMES, image=uniform(1080, 1920))
    yield seeded("db2-1030x9", 1030, 9, wavelet="db2")
    yield seeded("db4-9x1030", 9, 1030, wavelet="db4", mode="symmetric")
    yield seeded("level-7", 130, 132, level=7)


def waverec2() -> Iterator[NamedInput]:
    for name, purpose, inputs in _transforms():
        coarsest, *levels = RIGHT.wavedec2(**inputs)
        keep: Any = (lambda band: band) if purpose == Purpose.DOUBLES else _sixteenths
        bands = [keep(coarsest), *([keep(band) for band in level] for level in levels)]
        options: dict[str, Any] = {key: inputs[key] for key in ("wavelet", "mode") if key in inputs}
        yield NamedInput(name, purpose, {"coefficients": bands, **options})
    # A photograph's cA sets the tolerance, and hides an error in its far smaller details.
    strong = "large bands whose values all need 16 bits, which float16 or fixed point loses"
    for rows, cols, level, wavelet in [
        (256, 260, 1, "db4"),
        (64, 65, 3, "haar"),
        (363, 367, 1, "haar"),
    ]:
        details = [list(shorts(3, rows << n, cols << n) / 1) for n in range(level)]
        yield named(
            "noise", strong, coefficients=[shorts(rows, cols) / 1, *details], wavelet=wavelet
        )


def _sixteenths(band: Array) -> Array:
    return np.asarray(np.rint(band * 16) / 16)


def _detail(name: str, rows: int, cols: int) -> Array:
    """Return a real band: cH of a photograph, whose halves often tie."""
    return _sixteenths(RIGHT.bands(photo(name, 2 * rows, 2 * cols), "haar", 1)[1])


def select_coefficients() -> Iterator[NamedInput]:
    for side in (16, 26, 64, 103, 256):
        yield named("gravel", Purpose.PAPERS, band=_detail("gravel", side, side))
    for rows, cols in [(24, 48), (48, 80), (80, 48), (120, 160)]:
        yield named("noise", Purpose.LANES, band=reals(rows, cols))
    for cols in range(10, 42):
        yield named("width", Purpose.WIDTHS, band=reals(3, cols), percent=90)
    for percent in (1, 7, 29, 50, 57, 99, 100):
        yield named(
            "noise", "the count at each end of its range", band=reals(100, 100), percent=percent
        )
        yield named("ties", TIES, band=(shorts(67, 71) >> 13) / 1, percent=percent)
    yield named("zeros", TIES, band=np.zeros((64, 80)))
    yield named("sparse", SPARSE, band=_sparse(64, 80))
    for rows, cols in [(96, 112), (264, 280)]:
        ordered = np.sort(np.abs(reals(rows * cols))).reshape(rows, cols)
        for kind, band in (("rising", ordered), ("falling", ordered[::-1]), ("across", ordered.T)):
            yield named(kind, CROWDED, band=band.copy(), percent=10)
    yield named("ties", TIES, band=(shorts(264, 280) >> 13) / 1, percent=10)
    close = "keys one step apart, which a float32, packed or bucketed key loses"
    steps = (shorts(64, 72) >> 6) / 2**20
    for bits in (0, 11, 19):
        yield named(f"steps-from-2-to-{bits}", close, band=2.0**bits + steps)
    yield named("steps", close, band=2.0**11 + (shorts(264, 280) >> 2) / 2**20, percent=2)
    jitter = (shorts(64, 72) >> 12) + (shorts(64, 72, seed=1) >> 8) / 2**30
    yield named("jitter", "values that differ by less than a step, and so tie", band=jitter)
    yield named("doubles", Purpose.DOUBLES, band=doubles(64, 72))
    yield named("small", "magnitudes below 1", band=reals(64, 72) / 2**12)
    spread = np.ldexp(reals(64, 72), (uniform(64, 72) % 48).astype(np.int32) - 8)
    yield named("spread", "keys of every size, up to more than 64 bits", band=spread)
    yield named("first", Purpose.AGAIN, band=reals(44, 60))
    yield named("touched", Purpose.AGAIN, band=touched(reals(44, 60)), percent=100)
    yield named("again", Purpose.AGAIN, band=reals(44, 60), percent=100)
    yield named("layout", Purpose.LAYOUT, band=_detail("grass", 19, 37))
    yield named("layout", Purpose.LAYOUT, band=_detail("grass", 68, 68))
    for rows, cols in [(1, 70_001), (70_001, 1)]:
        yield named("noise", Purpose.LONG, band=reals(rows, cols), percent=2)
    yield named("noise", "more than 65,535 selected", band=reals(259, 263), percent=99)
    yield named("brick", Purpose.FRAMES, band=_detail("brick", 240, 320))
    yield named("noise", Purpose.ODD_FRAME, band=reals(541, 967), percent=2)


def patch_energy() -> Iterator[NamedInput]:
    energies = cycle(ENERGIES)

    def at(kind: str, purpose: str, band: Array, row: int, col: int, patch: int = 5) -> NamedInput:
        return named(kind, purpose, band=band, row=row, col=col, patch=patch, energy=next(energies))

    band, edges = _detail("gravel", 64, 64), (0, 1, 2, 31, 32, 61, 62, 63)
    for row, col in product(edges, repeat=2):
        yield at("gravel", "each edge, corner and middle of the papers' band", band, row, col)
    for patch, _ in product([*range(1, 37, 2), 63, 65, 101], range(2)):
        yield at("noise", "each size of patch, clear of the edges", reals(103, 110), 51, 57, patch)
    far = "a far position in a large band, where an index or a table of sums overflows or rounds"
    for row, col in [
        (0, 319),
        (127, 128),
        (128, 255),
        (205, 256),
        (239, 0),
        (237, 317),
        (239, 319),
    ]:
        yield at("noise", far, reals(240, 320), row, col)
        yield at("doubles", far, doubles(240, 320), row, col)
    for _ in ENERGIES:
        yield at("noise", "the largest patch", reals(260, 270), 130, 135, 255)
        yield at("noise", far, reals(541, 967), 538, 900)
        yield at("sparse", SPARSE, _sparse(64, 80), 30, 40, 21)
        yield at("tiny", Purpose.DOUBLES, doubles(40, 48) / 2.0**90, 20, 20)
        yield at("large", "magnitudes past 16 bits", reals(40, 48) * 2**12, 20, 20)
    yield at("noise", Purpose.LONG, reals(1, 70_001), 0, 69_999)
    yield at("noise", Purpose.LONG, reals(70_001, 1), 69_999, 0)
    for seed in range(2):
        yield named(f"frame-{seed}", Purpose.AGAIN, band=reals(44, 60, seed=seed), row=22, col=21)
    yield named("touched", Purpose.AGAIN, band=touched(reals(44, 60, seed=1)), row=22, col=19)
    yield at("layout", Purpose.LAYOUT, reals(19, 37), 7, 20)
    yield at("layout", Purpose.LAYOUT, reals(68, 68), 1, 40)


def pbe_features() -> Iterator[NamedInput]:
    others = cycle([("db2", "sorted"), ("haar", "ranked"), ("db4", "mean")])
    for (kind, purpose, image), (wavelet, pooling) in zip(varied_images(), others, strict=False):
        yield named(kind, purpose, image=image)
        if purpose not in (Purpose.AGAIN, Purpose.LAYOUT) and image.size < 50_000:
            yield named(kind, purpose, image=image, wavelet=wavelet, pooling=pooling)
    grass = photo("grass", 128, 128)
    for pooling, energy in product(POOLINGS, ENERGIES):
        yield named("grass", Purpose.PAPERS, image=grass, pooling=pooling, energy=energy)
    options = "each option at a real size"
    for name, values in [
        ("wavelet", list(low_pass())[2:]),
        ("level", (1, 2, 4, 5)),
        ("percent", (1, 10, 29, 50, 70, 100)),
        ("patch", (1, 3, 7, 9, 11, 15)),
    ]:
        for value in values:
            yield named("brick", options, image=photo("brick", 72, 100), **{name: value})
    for side in range(16, 50):
        yield named("width", Purpose.WIDTHS, image=uniform(12, side), level=1)
        yield named("height", Purpose.HEIGHTS, image=uniform(side, 13), level=1)
    for level, energy in product((3, 5, 7), ENERGIES[:2]):
        yield named("bright", DEEP, image=uniform(128, 136) | 240, level=level, energy=energy)
    yield named("16-bit", DEEP, image=shorts(128, 136) + 2.0**15, level=2)
    stripes = np.asarray(large_inputs.tiled(128, 136) // 128 * 255, np.uint8)
    yield named("contrast", "black and white, for the largest details", image=stripes, energy="rms")
    yield named("reals", "negative and fractional pixels", image=reals(72, 104))
    yield named("doubles", Purpose.DOUBLES, image=doubles(128, 136))
    yield named("layout", Purpose.LAYOUT, image=reals(40, 56), wavelet="db2", level=2)
    yield named("noise", Purpose.ODD_FRAME, image=uniform(531, 523), wavelet="db2", percent=10)
    frame = photo("grass", 264, 280)
    yield named("grass", HALO, image=frame, wavelet="db8", patch=9, energy="squared")
    yield named("grass", HALO, image=frame, percent=5, patch=21, energy="rms", pooling="ranked")
    for rows, cols, patch in [(1100, 24, 31), (24, 1100, 31), (600, 260, 13)]:
        yield named(
            "noise", HALO, image=uniform(rows, cols), level=1, patch=patch, pooling="ranked"
        )
    yield named("grass", Purpose.FRAMES, image=frame, pooling="mean")
    sky = np.pad(uniform(120, 516), [(400, 0), (0, 0)])
    yield named("under-a-sky", CROWDED, image=sky, level=1, percent=10, patch=3)
    # The tolerance of an energy grows with its band, but that of the ranking does not.
    fine = {"wavelet": "db2", "level": 1, "percent": 2, "patch": 3, "energy": "squared"}
    ranks = "the ranking of a large band, which float16 or coarse keys upset"
    yield named("noise", ranks, image=uniform(520, 516), pooling="ranked", **fine)
    many = "more than 65,535 selected in a band"
    yield named("noise", many, image=uniform(514, 520), level=1, percent=99, patch=1)
    yield named("noise", Purpose.LONG, image=uniform(2, 140_002), level=1, percent=2)
    yield named("noise", Purpose.FRAMES, image=uniform(1080, 1920), percent=2)
    yield seeded("db2-1030x9", 1030, 9, wavelet="db2", percent=100)
    yield seeded("db4-9x1030", 9, 1030, wavelet="db4", percent=100)
    yield seeded("level-7", 130, 132, level=7)
    yield seeded("band-past-65535", 520, 516, level=1, percent=2, patch=3)
