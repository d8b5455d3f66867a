"""Time the compiled loops against the libraries:  python -m tests.benchmarks [DATA]

DATA holds the folders brodatz and KTH_TIPS. Without it, the sample photographs serve, and
whole processes are not timed.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from importlib.metadata import version
from itertools import count
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import texref
from tests.benchmarks.races import KNN, ON_IMAGES, mosaic
from tests.support import ROOT, TEXREF, python
from texref import fast
from texref.data.samples import SAMPLES
from texref.text import markdown_table

SIZES = [(128, 128), (203, 301), (640, 600), (1200, 1504)]
PEAK = """
import numpy as np, texref.fast
image = np.random.default_rng(0).integers(0, 256, ({side}, {side}), np.uint8)
texref.fast.extract_features([image], "{method}")
print(next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1])
"""
# A new process, so that nothing is compiled yet. Only its first two seconds are not timed.
ONE_AT_A_TIME = """
import itertools, pathlib, statistics, time, texref
files = sorted(pathlib.Path({kth!r}).glob("*/*.png"))
database, times = texref.load_database({database!r}), ([], [])
start = time.perf_counter()
for file in itertools.cycle(files):
    if time.perf_counter() > start + 2:
        break
    texref.classify(database, [file])
for record, engine in zip(times, [texref.Engine(), texref.Engine("fast")]):
    for file in files[::4]:
        start = time.perf_counter()
        texref.classify(database, [file], engine=engine)
        record.append(time.perf_counter() - start)
print(*map(statistics.fmean, times))
"""


def medians(*calls):
    """Let the calls take turns, at least 5 times and for 1 s, so that all meet the same noise."""
    times, end = [[] for _ in calls], time.perf_counter() + 1
    while len(times[0]) < 5 or time.perf_counter() < end:
        for call, record in zip(calls, times, strict=True):
            start = time.perf_counter()
            call()
            record.append(time.perf_counter() - start)
    return [statistics.median(record) for record in times]


def milliseconds(seconds):
    return f"{float(f'{1000 * seconds:.3g}'):,g}"


def row(work, against, *calls):
    ours, theirs = medians(*calls)
    return [work, against, milliseconds(ours), milliseconds(theirs), f"{theirs / ours:.1f}×"]


def on_images(scans):
    images = [mosaic(scans[n:] + scans[:n], *size) for n, size in enumerate(SIZES)]
    for race in ON_IMAGES:
        pairs = [race.calls(image) for image in images]
        with threadpool_limits(1):  # Only after the check has loaded the peer's library.
            times = [medians(*pair) for pair in pairs]
        (plain,) = medians(partial(race.ours, images[0]))
        ratios = [f"{theirs / ours:.1f}×" for ours, theirs in times]
        yield [race.work, race.peer, *ratios, milliseconds(times[0][0]), milliseconds(plain)]


def neighbours(scans):
    """The answers are compared at k = 1 alone, since scikit-learn breaks a tied vote otherwise."""
    gf, pbe = (
        fast.extract_features(scans[:30], "gf", tile=64),
        fast.extract_features(scans, "pbe", tile=128),
    )
    for method, rows, step in (("gf", gf[:1800], 2), ("gf", gf, 10), ("pbe", pbe, 2)):
        queries, train = rows[::step].copy(), np.delete(rows, np.s_[::step], axis=0)
        calls = KNN.calls(train, np.arange(len(train)) % 40, queries)
        work = "KNN on {}, {:,} × {:,} × {:,}".format(method, len(queries), *train.shape)
        for k in (1, 3, 5):
            with threadpool_limits(1):
                yield row(f"{work}, k = {k}", KNN.peer, *(partial(call, k=k) for call in calls))


def one_at_a_time(kth, scratch):
    for method in ("gf", "pbe"):
        database = texref.train(kth, method)
        database.save(f"{scratch}/{method}.npz")
        texref.classify(database, database.sources[:1])  # This fills the cache of machine code.
        code = ONE_AT_A_TIME.format(kth=str(kth), database=f"{scratch}/{method}.npz")
        ours, theirs = map(float, python(code, cwd=ROOT).split())
        times = [milliseconds(ours), milliseconds(theirs), f"{theirs / ours:.1f}×"]
        yield [f"classify one file at a time: {method}", 'Engine("fast")', *times]


def in_turn(*commands, **variables):
    # An installed package keeps its bytecode, as the libraries do.
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | variables
    for command in commands:
        subprocess.run(command, check=True, capture_output=True, cwd=ROOT, env=env)


def whole_processes(kth, scratch):
    train, test, file = (f"{scratch}/{name}" for name in ("train", "test", "db.npz"))
    for n, path in enumerate(sorted(kth.glob("*/*.png"))):
        folder = Path((train, test)[n % 2], path.parent.name)
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder)
    script = [sys.executable, "-m", "tests.benchmarks.library_script"]
    command = [*TEXREF, "train", "-o", file, "--force", "--method"]
    for method in ("gf", "pbe"):
        ours = partial(in_turn, [*command, method, train], [*TEXREF, "evaluate", file, test])
        theirs = [*script, "train", method, train, file], [*script, "evaluate", method, test, file]
        yield row(f"train, then evaluate: {method}", "a script", ours, partial(in_turn, *theirs))
    api = [
        sys.executable,
        "-c",
        f"import texref; texref.train({str(kth)!r}).save({file!r}, force=True)",
    ]
    whole = partial(in_turn, [*command, "gf", kth])
    yield row("texref.train in Python: gf", "the command", partial(in_turn, api), whole)
    warm, caches = partial(in_turn, [*command, "pbe", kth]), (f"{scratch}/{n}" for n in count())
    yield row("first train: pbe", "a warm cache", lambda: warm(NUMBA_CACHE_DIR=next(caches)), warm)


def growth(scans):
    small, large, tile = (mosaic(scans, side, side) for side in (650, 2055, 128))
    for method in ("gf", "pbe", "letrist"):
        features = partial(fast.extract_features, method=method, engine=texref.Engine(jobs=1))
        pixels = medians(partial(features, [small]), partial(features, [large]))
        images = medians(*(partial(features, [tile] * copies) for copies in (50, 500)))
        idle, busy = (int(python(PEAK.format(side=side, method=method))) for side in (16, 4000))
        yield [
            method,
            *(f"{b / a:.1f}×" for a, b in (pixels, images)),
            f"{(busy - idle) / 16e3:.0f}",
        ]


def report(data=None):
    files = sorted(Path(data, "brodatz").glob("D*")) if data else map(texref.sample_path, SAMPLES)
    scans = [texref.read_image(file) for file in files]
    scans = [scan for scan in scans if scan.shape == scans[0].shape]
    sizes = [f"{rows} × {cols}" for rows, cols in SIZES]
    heads = ["work", "peer", *sizes, "compiled, ms", "plain, ms"]
    tables = [markdown_table(heads, on_images(scans), left=2)]
    rows = list(neighbours(scans))
    if data:
        kth = Path(data, "KTH_TIPS").resolve()
        with tempfile.TemporaryDirectory() as scratch:
            rows += [*one_at_a_time(kth, scratch), *whole_processes(kth, scratch)]
    tables.append(
        markdown_table(["work", "peer", "ours, ms", "peer, ms", "speed-up"], rows, left=2)
    )
    heads = ["method", "time at 10× the pixels", "at 10× the images", "MB for each megapixel"]
    tables.append(markdown_table(heads, growth(scans)))
    names = ("numpy", "numba", "scipy", "PyWavelets", "scikit-image", "scikit-learn")
    versions = ", ".join(f"{name} {version(name)}" for name in names)
    return "\n\n".join([*tables, f"Python {sys.version.split()[0]}, {versions}."])


if __name__ == "__main__":
    print(report(*sys.argv[1:]))
