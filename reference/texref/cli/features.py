"""Write a row of features for each image, as CSV on standard output unless told otherwise.

texref features photos/ --method pbe --level 2 -o features.npy
"""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from numpy.lib import format as npy

from texref.cli import options as shared
from texref.data.files import check_target, replacing
from texref.data.folders import expand_wildcards
from texref.pipeline.features import Described, check_one_length, describe, stack
from texref.pipeline.images import gather
from texref.text import csv_line

FORMS = (".csv", ".json", ".npy")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("images", nargs="+", metavar="IMAGE", help="a file, or a folder of them")
    parser.add_argument("-o", "--out", metavar="FILE", help="write a .csv, .json or .npy file")
    parser.add_argument("--tile", type=int, metavar="N", help="give a row for each N x N tile")
    shared.add_force(parser)
    shared.add_json(parser)
    shared.add_method(parser)
    shared.add_reading(parser)
    shared.add_engine(parser)


def run(options: Namespace) -> None:
    recipe, engine = shared.recipe(options), shared.engine(options)
    form = Path(options.out).suffix.lower() if options.out else ".json" if options.json else ".csv"
    if form not in FORMS:
        raise shared.UsageError(f"end the name {options.out} with .csv, .json or .npy")
    if options.json and form != ".json":
        raise shared.UsageError(f"--json does not go with a {form} file. Leave one of them out")
    if options.out:
        check_target(options.out, f"features{form}", options.force)
    inputs = gather(expand_wildcards(options.images), shared.reading(options), engine)
    described = list(describe(inputs, recipe, engine))
    if not options.out:
        sys.stdout.writelines(_as_text(described, form))
        return
    with replacing(options.out) as file:
        if form == ".npy":  # np.save would not say why a write failed.
            rows = stack(described)
            npy.write_array_header_1_0(file, npy.header_data_from_array_1_0(rows))
            file.write(rows.data)
        else:
            file.writelines(piece.encode() for piece in _as_text(described, form))


def _as_text(described: list[Described], form: str) -> Iterator[str]:
    """Yield a ".csv" or ".json" file piece by piece. Both keep every bit."""
    rows = ((each.name, n, row.tolist()) for each in described for n, row in enumerate(each.rows))
    if form == ".csv":
        check_one_length(described)
        yield csv_line(["image", "tile", *(f"f{n}" for n in range(described[0].rows.shape[1]))])
        yield from (csv_line([name, tile, *values]) for name, tile, values in rows)
        return
    for n, (name, tile, values) in enumerate(rows):
        yield ",\n" if n else "[\n"
        yield json.dumps({"image": name, "tile": tile, "features": values})
    yield "\n]\n"
