"""Find the training images that lie nearest to one image."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from texref.core.checks import as_integer
from texref.data.database import Database
from texref.engine.runner import AUTO, Engine
from texref.methods import METHODS
from texref.pipeline.decisions import Prediction, neighbours, predict
from texref.pipeline.features import describe
from texref.pipeline.images import ImageLike, gather


class Neighbour(NamedTuple):
    """A training image, its place in the database, and its distance."""

    number: int
    source: str
    label: str
    distance: float


def nearest_images(
    database: Database, image: ImageLike, count: int = 5, engine: Engine = AUTO
) -> list[Neighbour]:
    """Return the training image that decides ``classify``'s answer, then the nearest others."""
    return explain_class(database, image, 1, count, engine)[1]


def explain_class(
    database: Database, image: ImageLike, k: int, count: int, engine: Engine
) -> tuple[Prediction, list[Neighbour]]:
    """Classify an image, and list ``count`` training images. Of tiles, the nearest pair counts."""
    count = as_integer(count, "the number of neighbours", 1, 100)
    recipe = replace(database.recipe, rescaled=False)
    (query,) = describe(gather([image], database.reading, engine), recipe, engine)
    (answer,) = predict(database, [query], k, engine)
    images = list(zip(database.sources, database.labels, strict=True))
    found = {images.index((answer.nearest, answer.label)): answer.distance}
    enough = min(count * int(np.bincount(database.owners).max()), len(database.features))
    rows, squares = neighbours(
        METHODS[recipe.method], database.features, query.rows, enough, engine
    )
    for square, row in sorted(zip(squares.ravel().tolist(), rows.ravel().tolist(), strict=True)):
        found.setdefault(int(database.owners[row]), math.sqrt(square))
    return answer, [Neighbour(n, *images[n], far) for n, far in list(found.items())[:count]]
