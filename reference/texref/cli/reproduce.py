"""Rerun an experiment, and write its tables, results and charts.

With no --data it uses a built-in synthetic set. An interrupted run keeps its finished
parts: give the same command again to go on. A rerun adds its rows to those in --out.

  texref reproduce rotation --quick --out results
  texref reproduce materials --data photos --method gf --method letrist
  texref reproduce all --data datasets --out results
  texref reproduce rotation --data marmi --pattern "{class}/*_{angle}.bmp" --tile 272 --out results
"""

import logging
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from texref.cli import options as shared
from texref.data.geometry import INTERPOLATIONS
from texref.data.labels import Labelling
from texref.experiments.datasets import LAYOUTS, MissingDataError
from texref.experiments.plans import EXPERIMENTS, SETS, RunOptions
from texref.experiments.run import reproduce
from texref.experiments.tables import Results, as_text
from texref.methods import METHODS
from texref.text import printable

FIELDS = "A --pattern may also mark each name's {angle}, {scale} or, for materials, {sample}."


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("experiment", choices=[*EXPERIMENTS, "all"], metavar="EXPERIMENT", help="see below, or all")
    add("-o", "--out", default="results", metavar="FOLDER", help="(default: results)")
    add("--data", type=Path, metavar="FOLDER", help="a data set, several, or your own classes")
    add("--set", action="append", choices=SETS, help="use only this data set; may be repeated")
    add("--method", action="append", choices=METHODS, metavar="M", help="run only this; likewise")
    add("--quick", action="store_true", help="few classes and views, for a first look")
    add("--tile", type=shared.positive, metavar="N", help="cut your own images into N x N tiles")
    add("--interpolation", choices=INTERPOLATIONS, default="bicubic", help="(default: bicubic)")
    add("--seed", type=int, default=0, help="of the first random split (default: 0)")
    add(
        "--repeats", type=shared.positive, default=5, metavar="N", help="random splits (default: 5)"
    )
    shared.add_labelling(parser)
    shared.add_reading(parser)
    shared.add_force(parser)
    shared.add_json(parser)
    shared.add_engine(parser)
    experiments = [f"  {name:16}{each.summary}" for name, each in EXPERIMENTS.items()]
    layouts = [
        f"  {name:16}{each.files}\n{'':18}from {each.home}" for name, each in LAYOUTS.items()
    ]
    parser.epilog = "\n".join(
        ["experiments:", *experiments, "", "data sets:", *layouts, "", FIELDS]
    )


def run(options: Namespace) -> None:
    settings = _settings(options)
    names = list(EXPERIMENTS) if options.experiment == "all" else [options.experiment]
    done: list[Results] = []
    for name in names:
        try:
            results = reproduce(name, Path(options.out), settings, options.force, _announce)
        except MissingDataError as error:
            if not done and name == names[-1]:
                raise
            logging.getLogger("texref").warning(
                f"{name} is skipped: {' '.join(str(error).split())}"
            )
            continue
        done.append(results)
        if not options.json:
            print(f"{name}: accuracy in percent\n\n{as_text(results)}\n", flush=True)
    _announce(f"the results are in {options.out}")
    if options.json:
        shared.print_json(done if options.experiment == "all" else done[0])


def _settings(options: Namespace) -> RunOptions:
    """Refuse options that do not go together, and gather the rest."""
    if (options.pattern or options.labels) and (not options.data or options.set):
        raise shared.UsageError("--pattern and --labels need --data, and do not go with --set")
    if options.labels and options.experiment != "materials":
        raise shared.UsageError("--labels goes with materials. The others read a --pattern")
    if options.tile and not (
        options.pattern or (options.data and options.experiment == "materials")
    ):
        raise shared.UsageError("--tile needs your own images: the known sets have their own tiles")
    if options.experiment in ("grid", "variants") and options.method not in (None, ["pbe"]):
        raise shared.UsageError(f"{options.experiment} varies pbe alone: leave --method out")
    same = ("data", "tile", "interpolation", "seed", "repeats", "quick")
    sets, methods = (list(dict.fromkeys(each or ())) for each in (options.set, options.method))
    return RunOptions(
        sets=sets,
        methods=methods,
        labelling=Labelling(**shared.labelling(options)),
        engine=shared.engine(options),
        reading=shared.reading(options),
        **{name: getattr(options, name) for name in same},
    )


def _announce(text: str) -> None:
    print(printable(text), file=sys.stderr)
