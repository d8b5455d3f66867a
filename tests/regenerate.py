"""Rewrite the files that are made from the code.

python -m tests.regenerate vectors
python -m tests.regenerate figures
python -m tests.regenerate results [FOLDER]    from 'texref reproduce all --out FOLDER'
python -m tests.regenerate speed KTH_TIPS
"""

import json
import re
import shutil
import sys
from pathlib import Path

from tests.support import ROOT
from texref.cli.main import main
from texref.experiments.plans import EXPERIMENTS
from texref.experiments.tables import markdown_tables
from texref.oracle import export_vectors

SPEC = ROOT / "spec"
CHARTS = ("rotation.png", "scale.png", "grid-confusion.png")


def filled(page, name, text):
    """Replace what lies between a page's <!-- name --> and <!-- end -->."""
    block = f"<!-- {name} -->\n{text}\n<!-- end -->"
    page, count = re.subn(f"(?s)<!-- {name} -->.*?<!-- end -->", lambda _: block, page)
    assert count == 1, name
    return page


def results_page():
    page = (SPEC / "results.md").read_text("utf-8")
    for name in EXPERIMENTS:
        saved = json.loads((SPEC / "results" / f"{name}.json").read_text("utf-8"))
        page = filled(page, name, markdown_tables(saved))
    return page


def vectors():
    export_vectors(SPEC / "vectors")


def figures():
    for method in ("gf", "pbe"):
        main(["explain", "--method", method, "-o", str(SPEC / "figures" / f"{method}.png")])


def results(folder=None):
    for name in [*CHARTS, *(f"{name}.json" for name in EXPERIMENTS)] if folder else ():
        shutil.copyfile(Path(folder, name), SPEC / "results" / name)
    (SPEC / "results.md").write_text(results_page(), "utf-8")


def speed(kth):
    from tests.benchmarks.__main__ import report

    page = SPEC / "speed.md"
    page.write_text(filled(page.read_text("utf-8"), "benchmark", report(kth)), "utf-8")


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (vectors, figures, results, speed)}
    if not sys.argv[1:] or sys.argv[1] not in jobs:
        sys.exit(__doc__)
    jobs[sys.argv[1]](*sys.argv[2:])
