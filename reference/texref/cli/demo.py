"""Show the first paper's worked example, then train and test both classifiers.

The tiles come from three sample photographs, so nothing is downloaded.
"""

from argparse import ArgumentParser, Namespace

from texref.cli import options as shared
from texref.core.neighbourhood import gf_operator
from texref.experiments.demo import ANGLES, PAPER_EXAMPLE, TILE, run_demo
from texref.text import percent, table

CLOSING = """
gf is paper 1 and pbe is paper 2. Three such unlike classes are easy, even when turned,
so the table shows how far a turn moves the median tile's features. 0 is no change.
1 is as far as the nearest training tile, which is another piece of the photograph.

Only gf ignores a turn, and only a quarter turn. Among many classes that costs accuracy:
"texref reproduce" measures it. "texref explain" shows every stage, and "texref train"
takes your own images."""


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_json(parser)
    shared.add_engine(parser)


def run(options: Namespace) -> None:
    result, engine = int(gf_operator(PAPER_EXAMPLE)[0, 0]), shared.engine(options)
    if not options.json:
        print("Paper 1 adds the nine pixels of a neighbourhood in GF(2^8), which is XOR:\n")
        for n, row in enumerate(PAPER_EXAMPLE):
            line = "    " + " ".join(f"{value:3}" for value in row)
            print(f"{line}   ->  {result}" if n == 1 else line)
        print(flush=True)
    demo = run_demo(engine)
    if options.json:
        shared.print_json({"example": result, **demo._asdict()})
        return
    print(
        f"Brick, grass and gravel, in tiles of {TILE} pixels. Trained on {demo.training_tiles} "
        f"from the top halves,\ntested on {demo.test_tiles} from the bottom halves:\n"
    )
    turns = [title for title in ANGLES if title != "upright"]
    rows = [
        [method, percent(demo.accuracy[method]["upright"]), *(f"{moved[t]:.2f}" for t in turns)]
        for method, moved in demo.movement.items()
    ]
    print(table(["method", "accuracy", *(f"movement, {title}" for title in turns)], rows))
    print(CLOSING)
