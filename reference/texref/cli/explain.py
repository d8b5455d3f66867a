"""Walk one image through every stage of a paper's method. With no image, a sample is used.

texref explain --at 40 70 -o gf.png
texref explain photo.png --method pbe --band cV2
texref explain photo.png --database textures.npz -o neighbours.png
"""

from argparse import ArgumentParser, Namespace
from functools import partial
from typing import Any

from texref.cli import options as shared
from texref.core.arrays import Bytes
from texref.data.database import load_database
from texref.data.files import check_target
from texref.data.folders import expand_wildcards
from texref.data.images import read_image
from texref.explain.neighbours import explain_class
from texref.explain.steps import coefficient_steps, default_image, pixel_steps
from texref.explain.words import describe_coefficient, describe_pixel
from texref.methods import METHODS
from texref.pipeline.features import plain_seconds
from texref.text import printable, table


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("image", nargs="?", metavar="IMAGE", help="default: a sample photograph")
    add("-o", "--out", metavar="FIGURE", help="also draw a .png, .svg or .pdf figure")
    add(
        "--at",
        nargs=2,
        type=int,
        metavar=("ROW", "COL"),
        help="the pixel (default: the middle) or the coefficient (default: the strongest)",
    )
    add("--band", help="for pbe: cH, cV or cD and a level, or cA and the last (default: cH1)")
    add("--database", help="show the class that 'classify' gives, and the nearest images")
    add(
        "-k",
        type=shared.positive,
        help="with --database, neighbours that vote (default: 1)",
    )
    shared.add_force(parser)
    shared.add_json(parser)
    shared.add_method(parser, ("gf", "pbe"))
    shared.add_reading(parser)
    shared.add_engine(parser)


def run(options: Namespace) -> None:
    if options.out:
        from texref.figures import as_figure_path, save_figure

        with shared.usage():
            as_figure_path(options.out)
        check_target(options.out, "figure", options.force)
    data, text, figure = _neighbours(options) if options.database else _stages(options)
    if options.json:
        shared.print_json(data)
    else:
        print(text)
    if figure:
        save_figure(figure, options.out, options.force)


def _image(options: Namespace, method: str, reading: dict[str, Any]) -> Bytes:
    if not options.image:
        return default_image(method)
    path, *others = expand_wildcards([options.image])
    if others:
        raise shared.UsageError(f"{options.image} matches {1 + len(others)} files. Name one")
    return read_image(path, **reading)


def _stages(options: Namespace) -> tuple[Any, str, Any]:
    """Explain one image's features. Return the JSON data, the text and any figure."""
    recipe = shared.recipe(options)
    if options.band and recipe.method != "pbe":
        raise shared.UsageError("--band needs --method pbe")
    if options.k:
        raise shared.UsageError("-k needs --database")
    image = _image(options, recipe.method, shared.reading(options))
    prepare = partial(
        shared.engine(options).prepare, plain_seconds=3 * plain_seconds(recipe, image.size)
    )
    steps: Any
    if recipe.method == "gf":
        steps = prepare(pixel_steps)(image, options.at)
        text = describe_pixel(steps)
    else:
        band = options.band or "cH1"
        steps = prepare(coefficient_steps)(image, band, options.at, **recipe.parameters)
        text = describe_coefficient(steps)
    if not options.out:
        return vars(steps), text, None
    from texref.explain.plots import gf_figure, pbe_figure

    draw: Any = prepare(gf_figure if recipe.method == "gf" else pbe_figure)
    return vars(steps), text, draw(image, **recipe.parameters)


def _neighbours(options: Namespace) -> tuple[Any, str, Any]:
    """Explain one image's class. Return the JSON data, the text and any figure."""
    database = load_database(options.database)
    other_method = options.method not in (None, database.recipe.method)
    if other_method or shared.given_parameters(options) or options.at or options.band:
        raise shared.UsageError(
            f"the database fixes the method ({database.recipe}), and --database shows only "
            "neighbours. Leave out the other options, or --database"
        )
    reading = database.query_reading(shared.reading(options))
    image, engine = _image(options, database.recipe.method, reading), shared.engine(options)
    answer, nearest = explain_class(database, image, options.k or 1, options.k or 5, engine)
    rows = [[each.source, each.label, f"{each.distance:.4g}"] for each in nearest]
    why = "the method's own rule" if METHODS[database.recipe.method].rule else "nearest neighbours"
    if answer.tiles > 1:
        why += f" in {answer.votes} of {answer.tiles} tiles"
    data = [each._asdict() for each in nearest]
    text = (
        f"{table(['nearest', 'class', 'distance'], rows, 2)}\n\n"
        f"class: {printable(answer.label)}, by {why}. The first image spoke for it."
    )
    if not options.out:
        return data, text, None
    from texref.explain.plots import neighbours_figure

    return data, text, neighbours_figure(database, image, nearest, reading)
