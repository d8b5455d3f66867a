"""Make the real-size inputs of chapters 1 to 3. Each operation has a function of its name."""

from collections.abc import Iterator

import numpy as np

from texref.oracle.model import RIGHT, Array
from texref.oracle.suite import large_inputs
from texref.oracle.suite.large_inputs import (
    NamedInput,
    Purpose,
    mostly,
    named,
    photo,
    specks,
    touched,
    uniform,
)
from texref.oracle.suite.random_inputs import noise


def seeded(name: str, rows: int, cols: int, **options: object) -> NamedInput:
    """Return an input with a name of its own, whose image is the published vectors' noise."""
    image = np.array(noise(rows, cols, seed=15), np.uint8)
    purpose = Purpose.LONG if min(rows, cols) < 10 else "a deep or a large decomposition or count"
    return NamedInput(f"large-{name}", purpose, {"image": image, **options})


def varied_images() -> Iterator[tuple[str, str, Array]]:
    """Yield the images that every image operation meets, each with its kind and purpose."""
    for name, side in [("gravel", 128), ("brick", 200), ("grass", 205)]:
        yield name, Purpose.PAPERS, photo(name, side, side)
    for rows, cols in [(48, 48), (40, 80), (72, 96), (96, 160), (160, 96), (144, 192), (240, 320)]:
        yield "noise", Purpose.LANES, uniform(rows, cols)
    for rows, cols in [(32, 32), (64, 64), (256, 256), (16, 1024), (1024, 16)]:
        yield "noise", Purpose.POWERS, uniform(rows, cols)
    for rows, cols in [(101, 135), (259, 131), (133, 271)]:
        yield "noise", "odd sides that end partway through a tile", uniform(rows, cols)
    yield "gravel", Purpose.FRAMES, photo("gravel", 480, 640)
    yield "specks", Purpose.FLAT, specks(128, 160, 128)
    yield "specks-on-black", Purpose.FLAT, specks(128, 160, 0)
    yield "one-speck", Purpose.FLAT, large_inputs.one_speck(128, 160, 77, 101)
    yield "last-speck", Purpose.FLAT, large_inputs.one_speck(128, 160, 127, 159)
    yield "one-speck", Purpose.FLAT, large_inputs.one_speck(264, 288, 149, 203)
    yield "faint", Purpose.FLAT, large_inputs.faint(128, 160)
    yield "letterbox", Purpose.FLAT, large_inputs.letterbox(200, 240)
    yield "tiled", Purpose.FLAT, large_inputs.tiled(128, 160)
    yield "ramp", Purpose.FLAT, large_inputs.ramp(128, 160)
    yield "first", Purpose.AGAIN, (first := photo("grass", 88, 120))
    yield "touched", Purpose.AGAIN, touched(first)
    yield "brighter", Purpose.AGAIN, np.where(touched(first) != first, 255, first).astype(np.uint8)
    yield "reshaped", Purpose.AGAIN, first.reshape(120, 88)
    yield "first", Purpose.AGAIN, (first := uniform(256, 272))
    yield "touched", Purpose.AGAIN, touched(first)
    yield "layout", Purpose.LAYOUT, uniform(19, 37)
    yield "layout", Purpose.LAYOUT, photo("gravel", 136, 136)


def _images() -> Iterator[NamedInput]:
    for kind, purpose, image in varied_images():
        yield named(kind, purpose, image=image)
    wide = (80, 88, 96, 98, 100, 120, *range(127, 131), 160, 162, 194, *range(255, 259))
    for cols in [*range(3, 75), *wide]:
        yield named("width", Purpose.WIDTHS, image=uniform(6, cols))
    for rows in [*range(3, 21), 32, 33, 34, 35, 63, 64, 65, 66, 67, 129, 130, 131]:
        yield named("height", Purpose.HEIGHTS, image=uniform(rows, 71))
    for rows, cols in [(50, 50), (98, 162), (146, 194), (242, 322)]:
        yield named("noise", "a result whose sides are whole blocks", image=uniform(rows, cols))
    yield named("noise", Purpose.POWERS, image=uniform(258, 258))
    yield named("brick", Purpose.PAPERS, image=photo("brick", 512, 512))
    yield named("grass", Purpose.PAPERS, image=photo("grass", 640, 640))
    yield named("layout", Purpose.LAYOUT, image=uniform(480, 640))
    for rows, cols in [(3, 70_001), (70_001, 3)]:
        yield named("noise", Purpose.LONG, image=uniform(rows, cols))
    for rows, cols in [(601, 613), (1031, 1049)]:
        yield named("noise", Purpose.ODD_FRAME, image=uniform(rows, cols))
        # A lost row of noise hardly moves the features, but one of a slope does.
        yield named("ramp", Purpose.ODD_FRAME, image=large_inputs.ramp(rows, cols))
    yield named("ramp", Purpose.POWERS, image=large_inputs.ramp(1024, 1024))
    yield named("specks", Purpose.FLAT, image=specks(480, 640, 255))
    yield named("letterbox", Purpose.FRAMES, image=large_inputs.letterbox(720, 1280))
    yield named("noise", Purpose.FRAMES, image=uniform(1080, 1920))
    yield named("noise", Purpose.FRAMES, image=uniform(2160, 3840))


def _counts() -> Iterator[NamedInput]:
    overflow = "one level so common that a narrow count overflows, even if split among lanes"
    for rows, cols, level in [(90, 100, 9), (205, 205, 255), (480, 640, 200), (800, 808, 7)]:
        yield named("mostly-flat", overflow, image=mostly(rows, cols, level))
    yield named("mostly-flat", overflow, image=mostly(1080, 2048, 0))
    yield named(
        "mostly-flat", "a count past 2^24, where float32 stops", image=mostly(4099, 4111, 3)
    )


def gf_operator() -> Iterator[NamedInput]:
    yield from _images()
    yield from (seeded("5x4099", 5, 4099), seeded("4099x5", 4099, 5))


def histogram() -> Iterator[NamedInput]:
    yield from (*_images(), *_counts(), seeded("515x517", 515, 517))


def gf_features() -> Iterator[NamedInput]:
    yield from (*gf_operator(), *_counts(), seeded("205x205", 205, 205))


def normalized_cumulative() -> Iterator[NamedInput]:
    counts = RIGHT.histogram(photo("grass", 205, 205))
    yield named("grass", Purpose.PAPERS, counts=counts)
    yield named("touched", Purpose.AGAIN, counts=touched(counts))
    yield named("layout", Purpose.LAYOUT, counts=RIGHT.histogram(uniform(64, 64)))
    yield named("specks", Purpose.FLAT, counts=RIGHT.histogram(specks(480, 640, 128)))
    for bits in (8, 12, 16, 20, 28):
        yield named(f"times-2-to-{bits}", "totals past a narrow type", counts=(counts << bits) + 1)
