"""Classify FOLDER/<class>/<image>; print per-class rates, the confusion matrix and the accuracy.

texref evaluate textures.npz tiles/test
"""

from argparse import ArgumentParser, Namespace

from texref.cli import options as shared
from texref.data.database import load_database
from texref.pipeline.classifier import Evaluation, evaluate
from texref.text import counted, percent, printable, some_of, table

WIDEST_MATRIX = 25  # Classes.
MOST_CONFUSIONS = 20


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("database", metavar="DATABASE", help="a file from 'texref train'")
    parser.add_argument(
        "folder", metavar="FOLDER", help="holds the images, by default in class folders"
    )
    shared.add_k(parser)
    shared.add_json(parser)
    shared.add_labelling(parser)
    shared.add_reading(parser)
    shared.add_engine(parser)


def run(options: Namespace) -> None:
    engine, reading = shared.engine(options), shared.reading(options)
    database = load_database(options.database)
    result = evaluate(
        database,
        options.folder,
        options.k,
        **shared.labelling(options),
        engine=engine,
        reading=reading,
    )
    if options.json:
        shared.print_json(_as_json(result))
        return
    rates = [
        [name, score.images, score.correct, percent(score.accuracy), percent(score.precision)]
        for name, score in result.per_class.items()
    ]
    print(table(["class", "images", "correct", "accuracy", "precision"], rates))
    print(f"\n{_confusion(result)}\n")
    answers = zip(result.truth, result.predictions, strict=True)
    if wrong := [each.image for truth, each in answers if each.label != truth]:
        print(printable(f"wrong: {some_of(wrong)}"))
    images = counted(len(result.truth), "image")
    print(f"accuracy: {percent(result.accuracy)} ({result.correct:,} of {images})")
    if not result.is_balanced:
        print(f"mean over classes: {percent(result.mean_over_classes)}")
        print(f"always naming the largest class: {percent(result.largest_class_share)}")


def _confusion(result: Evaluation) -> str:
    """Lay out the confusion matrix or, if it is too wide, its largest errors."""
    if len(result.classes) > WIDEST_MATRIX:
        wrong = [(*pair, n) for pair, n in result.pairs.most_common() if pair[0] != pair[1]]
        listing = table(["class", "taken for", "images"], wrong[:MOST_CONFUSIONS], left=2)
        return f"The commonest confusions (--json has the whole matrix):\n{listing}"
    numbers = range(1, len(result.classes) + 1)
    rows = [
        [n, name, *(count or "." for count in counts)]
        for n, name, counts in zip(numbers, result.classes, result.confusion, strict=True)
    ]
    return table(["", "true \\ predicted", *numbers], rows, left=2)


def _as_json(result: Evaluation) -> dict[str, object]:
    answers = zip(result.truth, result.predictions, strict=True)
    return {
        "accuracy": result.accuracy,
        "mean_over_classes": result.mean_over_classes,
        "largest_class_share": result.largest_class_share,
        "correct": result.correct,
        "images": len(result.truth),
        "per_class": {name: score._asdict() for name, score in result.per_class.items()},
        "classes": result.classes,
        "confusion": result.confusion,
        "unknown_classes": result.unknown_classes,
        "predictions": [{**vars(prediction), "truth": truth} for truth, prediction in answers],
    }
