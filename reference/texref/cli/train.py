"""Compute the features of FOLDER/<class>/<image> and save them as a database.

The database records the method, its parameters and how the files were read, so 'classify'
and 'evaluate' need none of them.

  texref train tiles/train --method pbe -o textures.npz
  texref train photos --pattern "{class}_*.jpg" -o textures.npz
"""

from argparse import ArgumentParser, Namespace
from collections import Counter

from texref.cli import options as shared
from texref.data.files import check_target
from texref.pipeline.classifier import train
from texref.text import counted, printable, table


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", metavar="FOLDER", help="holds the images, by default in class folders"
    )
    parser.add_argument("-o", "--out", required=True, metavar="DATABASE", help="the file to write")
    parser.add_argument(
        "--tile",
        type=int,
        metavar="N",
        help="cut images into N x N tiles, which vote "
        "(default for pbe: 128 or the shortest side; for the others: whole images)",
    )
    parser.add_argument(
        "--rescaled", action="store_true", help="add 8 copies of each image, half to twice its size"
    )
    shared.add_force(parser)
    shared.add_json(parser)
    shared.add_labelling(parser)
    shared.add_method(parser)
    shared.add_reading(parser)
    shared.add_engine(parser)


def run(options: Namespace) -> None:
    recipe, engine = shared.recipe(options), shared.engine(options)
    check_target(options.out, "database", options.force)
    database = train(
        options.folder,
        recipe.method,
        tile=recipe.tile,
        rescaled=recipe.rescaled,
        **shared.labelling(options),
        engine=engine,
        reading=shared.reading(options),
        **recipe.parameters,
    )
    database.save(options.out, force=options.force)
    classes, (rows, length) = Counter(database.labels), database.features.shape
    if options.json:
        sizes: dict[str, object] = {"classes": classes, "rows": rows, "length": length}
        sizes["reading"] = database.reading
        shared.print_json({"database": options.out, **vars(database.recipe), **sizes})
    else:
        print(table(["class", "images"], classes.items()))
        print(f"\n{printable(options.out)}: {counted(rows, 'row')} of {counted(length, 'feature')}")
        print(f"method: {database.recipe}")
