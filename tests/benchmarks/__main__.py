"""Time the compiled loops against the libraries:  python -m tests.benchmarks [KTH_TIPS folder]"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from tests.benchmarks.races import photograph, races
from tests.support import ROOT, TEXREF, python
from texref import Engine, fast
from texref.text import markdown_table

PEAK = """
import numpy as np, texref.fast
texref.fast.{}_features(np.random.default_rng(0).integers(0, 256, (5000, 5000), np.uint8))
print(next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1])
"""


def medians(*calls):
    """Let the calls take turns, at least 5 times and for 2 s, so that all meet the same noise."""
    times, end = [[] for _ in calls], time.perf_counter() + 2
    while len(times[0]) < 5 or time.perf_counter() < end:
        for call, record in zip(calls, times, strict=True):
            start = time.perf_counter()
            call()
            record.append(time.perf_counter() - start)
    return [statistics.median(record) for record in times]


def row(work, peer, ours, theirs):
    ours, theirs = medians(ours, theirs)
    shown = [f"{float(f'{1000 * seconds:.3g}'):,g}" for seconds in (ours, theirs)]
    return [work, peer, *shown, f"{theirs / ours:.1f}×"]


def in_turn(*commands):
    for command in commands:
        subprocess.run(command, check=True, capture_output=True, cwd=ROOT)


def whole_processes(kth):
    with tempfile.TemporaryDirectory() as scratch:
        train, test, file = (f"{scratch}/{name}" for name in ("train", "test", "db.npz"))
        for n, path in enumerate(sorted(Path(kth).glob("*/*.png"))):
            folder = Path((train, test)[n % 2], path.parent.name)
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, folder)
        script = [sys.executable, "-m", "tests.benchmarks.library_script"]
        for method in ("gf", "pbe"):
            ours = partial(
                in_turn,
                [*TEXREF, "train", train, "--method", method, "-o", file, "--force", "--jobs", "1"],
                [*TEXREF, "evaluate", file, test, "--jobs", "1"],
            )
            theirs = partial(
                in_turn,
                [*script, "train", method, train, file],
                [*script, "evaluate", method, test, file],
            )
            ours()
            yield row(f"train, then evaluate: {method}, KTH_TIPS", "a script", ours, theirs)


def growth():
    small, large, tile = photograph(648), photograph(2048), photograph(128)
    batch = partial(fast.extract_features, engine=Engine("fast"))
    for name in ("gf", "pbe"):
        features = getattr(fast, f"{name}_features")
        pixels = medians(partial(features, small), partial(features, large))
        images = medians(*(partial(batch, [tile] * count, name) for count in (200, 2000)))
        peak = int(python(PEAK.format(name))) / 1024
        yield [name, *(f"{b / a:.1f}×" for a, b in (pixels, images)), f"{peak:,.0f} MB"]


def report(kth=None):
    rows = []
    for race in races():
        race.check()
        with threadpool_limits(1):  # Only after the check has loaded the peer's library.
            rows.append(row(*race[:4]))
    rows += whole_processes(kth) if kth else []
    (start,) = medians(partial(in_turn, [*TEXREF, "--help"]))
    names = ("numba", "scipy", "PyWavelets", "scikit-image", "scikit-learn")
    versions = ", ".join(f"{name} {version(name)}" for name in names)
    costs = ["method", "time at 10× the pixels", "at 10× the images", "peak at 25 megapixels"]
    return "\n\n".join(
        [
            markdown_table(["work", "peer", "ours, ms", "peer, ms", "speed-up"], rows, left=2),
            markdown_table(costs, growth()),
            f"`texref --help` answers in {start:.2f} s. "
            f"Python {sys.version.split()[0]}, NumPy {np.__version__}, {versions}.",
        ]
    )


if __name__ == "__main__":
    print(report(*sys.argv[1:]))
