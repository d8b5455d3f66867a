"""Train on labelled images, classify new ones, and score the result (chapter 8)."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from texref.data.database import Database
from texref.data.files import PathLike
from texref.data.images import Reading, as_reading
from texref.data.label_tables import Columns
from texref.data.labels import Labelling
from texref.engine.runner import AUTO, Engine
from texref.methods import METHODS, Recipe
from texref.pipeline.decisions import Prediction, check_k, predict
from texref.pipeline.features import Described, describe
from texref.pipeline.images import ImageLike, InputImage, Labelled, gather, gather_labelled
from texref.pipeline.scores import Scores
from texref.pipeline.training import learn
from texref.text import some_of

MOST_WAITING_BYTES = 2**26  # Of query features, before they are classified and dropped.

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Evaluation(Scores):
    """The scores of a test set, and the prediction for each of its images."""

    predictions: list[Prediction]
    unknown_classes: list[str]


def train(
    images: Labelled,
    method: str = "gf",
    *,
    pattern: str | None = None,
    labels: PathLike | None = None,
    columns: Columns | None = None,
    tile: int | None = None,
    rescaled: bool = False,
    engine: Engine = AUTO,
    reading: Reading = None,
    **parameters: Any,
) -> Database:
    """Compute the features of labelled images. ``parameters`` are the method's own.

    A folder's classes are its subfolders, or the {class} of a ``pattern`` for its file names,
    or a column of the CSV file ``labels``. ``columns``, such as ("file", 3), chooses that
    table's columns of files and of labels by heading or number.
    ``tile`` cuts every image into squares. A method whose vector grows with the image
    always uses one: 128, or the shortest training side if that is less.
    ``rescaled`` adds copies of each image from half to twice its size.
    ``reading`` holds options for ``read_image``, which the database remembers.
    """
    recipe, reading = Recipe(method, parameters, tile, rescaled), as_reading(reading)
    inputs, classes = gather_labelled(images, Labelling(pattern, labels, columns), reading, engine)
    return learn(inputs, classes, recipe, reading, engine)


def classify(
    database: Database,
    images: Iterable[ImageLike],
    k: int = 1,
    *,
    engine: Engine = AUTO,
    reading: Reading = None,
) -> list[Prediction]:
    """Classify arrays, files or the images in folders, by the database's own settings."""
    inputs = gather(images, _as_database(database).query_reading(reading), engine)
    return _classify(database, inputs, k, engine)


def evaluate(
    database: Database,
    images: Labelled,
    k: int = 1,
    *,
    pattern: str | None = None,
    labels: PathLike | None = None,
    columns: Columns | None = None,
    engine: Engine = AUTO,
    reading: Reading = None,
) -> Evaluation:
    """Classify images that are labelled as for ``train``, and score the answers."""
    reading = _as_database(database).query_reading(reading)
    inputs, truth = gather_labelled(images, Labelling(pattern, labels, columns), reading, engine)
    predictions = _classify(database, inputs, k, engine)
    known = set(database.labels)
    unknown = [label for label in dict.fromkeys(truth) if label not in known]
    if unknown:
        log.warning(f"the database lacks these classes, so they count as wrong: {some_of(unknown)}")
    if seen := [prediction.image for prediction in predictions if prediction.seen]:
        log.warning(
            f"{len(seen)} of {len(truth)} test images are also in the database, "
            f"which flatters the accuracy: {some_of(seen, 3)}"
        )
    if twins := [each for each in predictions if each.distance == 0 and not each.seen]:
        log.warning(
            f"{len(twins)} of {len(truth)} test images lie at distance 0 from a training image, "
            "as a flipped copy may, which flatters the accuracy: "
            + some_of((f"{each.image} (from {each.nearest})" for each in twins), 3)
        )
    return Evaluation(truth, [each.label for each in predictions], predictions, unknown)


def _classify(
    database: Database, inputs: Sequence[InputImage], k: int, engine: Engine
) -> list[Prediction]:
    """Classify images in batches, so that only so many features are held at a time."""
    check_k(METHODS[database.recipe.method], k, len(database.features))
    predictions: list[Prediction] = []
    waiting: list[Described] = []
    size = 0
    with closing(describe(inputs, replace(database.recipe, rescaled=False), engine)) as results:
        for each in results:
            if size > MOST_WAITING_BYTES:
                predictions += predict(database, waiting, k, engine)
                waiting, size = [], 0
            waiting.append(each)
            size += each.rows.nbytes
    return predictions + predict(database, waiting, k, engine)


def _as_database(database: object) -> Database:
    if not isinstance(database, Database):
        raise TypeError("give a Database: open a saved one with load_database(path)")
    return database
