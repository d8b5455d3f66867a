"""Step 2: describe each image by a row of features for each of its tiles."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from texref.core.arrays import Bytes, Floats
from texref.core.checks import InputError, TooSmallError
from texref.data.geometry import QUARTER_OCTAVES, centred_tiles, rescale
from texref.data.images import ImageError, Reading, as_reading, pixel_digest, raise_together
from texref.engine.runner import AUTO, Engine, as_engine
from texref.methods import METHODS, Recipe
from texref.pipeline.images import ImageLike, InputImage, gather


class Described(NamedTuple):
    """An image's name, the digest of its pixels, and a row of features for each of its tiles."""

    name: str
    digest: str
    rows: Floats


def extract_features(
    images: Iterable[ImageLike],
    method: str = "gf",
    *,
    tile: int | None = None,
    engine: Engine = AUTO,
    reading: Reading = None,
    **parameters: Any,
) -> Floats:
    """Return a row of features for each image or, with ``tile``, for each tile of each image.

    ``images`` may hold arrays, files and folders. ``parameters`` are the method's own.

    >>> extract_features(np.zeros((5, 16, 16), np.uint8), "pbe", level=2, pooling="mean").shape
    (5, 7)
    """
    recipe = Recipe(method, parameters, tile)
    return stack(list(describe(gather(images, as_reading(reading), engine), recipe, engine)))


def describe(
    inputs: Sequence[InputImage], recipe: Recipe, engine: Engine
) -> Generator[Described, None, None]:
    """Yield each image's features in order, then raise for all the images that failed."""
    seconds = plain_seconds(recipe, sum(each.shape[0] * each.shape[1] for each in inputs))
    results = as_engine(engine).map(partial(_describe_one, recipe), inputs, seconds, "features")
    errors = []
    with closing(results):
        for result in results:
            if isinstance(result, ImageError):
                errors.append(result)
            else:
                yield result
    raise_together(errors)


def _describe_one(recipe: Recipe, given: InputImage) -> Described | ImageError:
    try:
        image = given.pixels()
        return Described(given.name, pixel_digest(image), feature_rows(recipe, image))
    except ImageError as error:
        return error
    except TooSmallError as error:
        return ImageError(f"{given.name}: {error}")


def feature_rows(recipe: Recipe, image: Bytes) -> Floats:
    """Return the features of an image's tiles, then those of its rescaled copies."""
    rows = _tile_rows(recipe, image)
    for factor in QUARTER_OCTAVES if recipe.rescaled else ():
        with suppress(TooSmallError):  # The image itself is in; a copy that is too small is not.
            rows += _tile_rows(recipe, rescale(image, factor))
    return np.array(rows)


def _tile_rows(recipe: Recipe, image: Bytes) -> list[Floats]:
    features = partial(METHODS[recipe.method].features, **recipe.parameters)
    if not recipe.tile:
        return [features(image)]
    tiles = centred_tiles(image, recipe.tile)
    try:
        return [features(tile) for tile in tiles]
    except TooSmallError as error:  # No one image is to blame.
        raise InputError(f"tiles of {recipe.tile} pixels are too small: {error}") from None


def stack(described: Sequence[Described]) -> Floats:
    """Join the rows of some images into one matrix."""
    check_one_length(described)
    return np.concatenate([each.rows for each in described])


def check_one_length(described: Sequence[Described]) -> None:
    """Refuse rows that cannot stand in one table."""
    first = described[0]
    for other in described:
        if other.rows.shape[1] != first.rows.shape[1]:
            raise InputError(
                f"{first.name} has {first.rows.shape[1]} features and {other.name} has "
                f"{other.rows.shape[1]}, because their sizes differ. "
                "Cut them alike with --tile N (tile=N in Python)"
            )


def plain_seconds(recipe: Recipe, pixels: int) -> float:
    """Estimate how long the plain loops take over so many pixels."""
    return pixels * copied_area(recipe) * METHODS[recipe.method].pace / 1e6


def copied_area(recipe: Recipe) -> float:
    """Return the area of an image with its rescaled copies, as a multiple of its own."""
    return 1 + sum(factor * factor for factor in QUARTER_OCTAVES) if recipe.rescaled else 1
