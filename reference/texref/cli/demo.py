"""Show the first paper's worked example, then train and test both classifiers.

The tiles come from three sample photographs, so nothing is downloaded.
"""

from argparse import ArgumentParser, Namespace

from texref.cli import options as shared
from texref.core.neighbourhood import gf_operator
from texref.experiments.demo import PAPER_EXAMPLE, TILE, run_demo
from texref.text import percent, table


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_json(parser)
    shared.add_engine(parser)


def run(options: Namespace) -> None:
    result, engine = int(gf_operator(PAPER_EXAMPLE)[0, 0]), shared.engine(options)
    if not options.json:
        print("Paper 1 adds the nine pixels of a neighbourhood in GF(2^8), which is XOR:\n")
        for n, row in enumerate(PAPER_EXAMPLE):
            print("   ", *(f"{value:3}" for value in row), *[f"  ->  {result}"] * (n == 1))
        print(flush=True)
    demo = run_demo(engine)
    if options.json:
        shared.print_json({"example": result, **demo._asdict()})
        return
    print(
        f"Brick, grass and gravel, in tiles of {TILE} pixels. Trained on {demo.training_tiles} "
        f"from the top halves,\ntested on {demo.test_tiles} from the bottom halves:\n"
    )
    rows = [[method, *map(percent, row.values())] for method, row in demo.accuracy.items()]
    print(table(["method", *demo.accuracy["gf"]], rows))
    print("\ngf is paper 1, which a quarter turn cannot change. pbe is paper 2, which it can.")
    print("Three classes are easy, even at 45 degrees. 'texref reproduce' tests the claims.")
    print("Next: 'texref explain' shows every stage, and 'texref train' takes your own images.")
