"""Cut, turn and scale images."""

import math
from itertools import product

import numpy as np
from PIL import Image

from texref.core.arrays import Bytes
from texref.core.checks import check_size

INTERPOLATIONS = {
    "nearest": Image.Resampling.NEAREST,
    "bilinear": Image.Resampling.BILINEAR,
    "bicubic": Image.Resampling.BICUBIC,
}
QUARTER_OCTAVES = tuple(2 ** (step / 4) for step in range(-4, 5) if step)
GOLDEN_RATIO = (1 + math.sqrt(5)) / 2
Corner = tuple[int, int]


def starts(first: int, end: int, size: int, stride: int) -> range:
    """Return where whole tiles start along one axis, from pixel ``first`` up to pixel ``end``."""
    return range(first, end - size + 1, stride)


def grid(shape: tuple[int, ...], size: int, stride: int) -> list[Corner]:
    """Return the top left corners of all whole tiles, row by row."""
    return list(product(starts(0, shape[0], size, stride), starts(0, shape[1], size, stride)))


def spread(rows: range, cols: range, count: int) -> list[Corner]:
    """Choose ``count`` corners of a grid, spread evenly over its rows and over its columns.

    >>> spread(range(4), range(4), 4)
    [(0, 0), (1, 2), (2, 1), (3, 3)]
    """
    if count >= len(rows) * len(cols):
        return list(product(rows, cols))
    # Steps of the golden ratio pair rows with columns so that the tiles form no line or clump.
    order = sorted(range(count), key=lambda n: n * GOLDEN_RATIO % 1)
    kept: set[Corner] = set()
    for across, down in enumerate(order):
        row = (2 * down + 1) * len(rows) // (2 * count)
        col = (2 * across + 1) * len(cols) // (2 * count)
        while (rows[row], cols[col]) in kept:
            col = (col + 1) % len(cols)
        kept.add((rows[row], cols[col]))
    return sorted(kept)


def cut(image: Bytes, corners: list[Corner], size: int) -> list[Bytes]:
    """Return the square tiles at some corners."""
    return [image[row : row + size, col : col + size] for row, col in corners]


def centre_crop(image: Bytes, rows: int, cols: int) -> Bytes:
    """Return the middle of an image. An odd margin's extra line falls below or on the right."""
    top, left = (image.shape[0] - rows) // 2, (image.shape[1] - cols) // 2
    return image[top : top + rows, left : left + cols]


def centred_tiles(image: Bytes, size: int) -> list[Bytes]:
    """Cut an image on a centred grid, after mirroring a short side up to size (clause 8.2)."""
    check_size(
        image,
        (size + 1) // 2,
        f", half the tile of {size}. Use a larger image, or train with a smaller --tile",
    )
    missing = [max(size - side, 0) for side in image.shape]
    if any(missing):
        image = np.pad(image, [(gap // 2, gap - gap // 2) for gap in missing], mode="symmetric")
    image = centre_crop(image, *(side - side % size for side in image.shape))
    return cut(image, grid(image.shape, size, size), size)


def rescale(image: Bytes, factor: float, interpolation: str = "bicubic") -> Bytes:
    """Scale an image. Except with "nearest", shrinking smooths it first."""
    rows, cols = (max(1, round(side * factor)) for side in image.shape)
    return np.array(Image.fromarray(image).resize((cols, rows), INTERPOLATIONS[interpolation]))


def zoom(image: Bytes, factor: float, interpolation: str = "bicubic") -> Bytes:
    """Enlarge an image about its centre, and crop it to its old size."""
    rows, cols = image.shape
    top, left = (side * (1 - 1 / factor) / 2 for side in image.shape)
    box = left, top, cols - left, rows - top
    return np.array(Image.fromarray(image).resize((cols, rows), INTERPOLATIONS[interpolation], box))


def turn(image: Bytes, degrees: float, interpolation: str = "bicubic") -> Bytes:
    """Turn an image anticlockwise, and keep a central square that holds no fill at any angle."""
    shortest = min(image.shape)
    side = int((shortest - 4) / math.sqrt(2))  # The bicubic kernel reaches 2 pixels out.
    side -= (shortest - side) % 2  # Equal margins, so that a quarter turn keeps the same pixels.
    square = Image.fromarray(centre_crop(image, shortest, shortest))
    return centre_crop(np.array(square.rotate(degrees, INTERPOLATIONS[interpolation])), side, side)
