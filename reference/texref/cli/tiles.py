"""Cut scans into square tiles, in one folder for each class.

A file's class is its name up to the first dot: bark.030.tiff is bark. In a folder of
class folders, it is that folder's name. --pattern and --labels say otherwise.
Running again replaces a scan's earlier tiles.

  texref tiles brick.png grass.png -o tiles --split
  texref tiles scans --pattern "{class}_*.jpg" -o tiles
"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from texref.cli import options as shared
from texref.data.folders import expand_wildcards
from texref.data.tiles import Cutting, write_tiles
from texref.text import counted, table


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("images", nargs="+", metavar="IMAGE", help="a file, or a folder of them")
    parser.add_argument("-o", "--out", required=True, metavar="FOLDER", help="where to write")
    parser.add_argument(
        "--tile",
        type=shared.positive,
        default=128,
        metavar="N",
        help="side of a tile (default: 128)",
    )
    parser.add_argument("--stride", type=int, help="step between tiles (default: their side)")
    parser.add_argument(
        "--split",
        nargs="?",
        type=_share,
        const=0.5,
        metavar="SHARE",
        help="write FOLDER/train from the top of each scan and FOLDER/test from the rest, "
        "with no pixel in both (default share: 0.5)",
    )
    parser.add_argument(
        "--limit", type=int, metavar="N", help="keep N evenly spread tiles of each scan or part"
    )
    shared.add_force(parser)
    shared.add_json(parser)
    shared.add_labelling(parser)
    shared.add_reading(parser)


def _share(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise ArgumentTypeError(
            "give a share such as 0.5, or put --split after the files"
        ) from None


def run(options: Namespace) -> None:
    with shared.usage():
        cutting = Cutting(options.tile, options.stride, options.split, options.limit)
    counts = write_tiles(
        expand_wildcards(options.images),
        options.out,
        cutting,
        **shared.labelling(options),
        force=options.force,
        progress=True,
        reading=shared.reading(options),
    )
    if options.json:
        shared.print_json([{"folder": str(path), "tiles": n} for path, n in counts.items()])
    else:
        print(table(["folder", "tiles"], counts.items()))
        print(
            f"\n{counted(sum(counts.values()), 'tile')} of {cutting.size} x {cutting.size} pixels"
        )
