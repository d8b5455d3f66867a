import multiprocessing
import os
import signal
import subprocess
import sys
import time
import tracemalloc

import numpy as np
import pytest

import texref
from tests.support import TEXREF, names_in, noise, python, save
from texref import Engine
from texref.core.loop import compiler
from texref.engine import runner


@pytest.fixture
def no_numba(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    monkeypatch.delitem(sys.modules, "texref.engine.compiler", raising=False)


@pytest.mark.parametrize("name", ["plain", "fast"])
def test_any_number_of_jobs_gives_the_same_rows_in_order(name, monkeypatch):
    if name == "fast":
        pytest.importorskip("numba")
    monkeypatch.setattr(runner, "WORTH_STARTING", 0)
    pictures = [noise(40 - n, 9, seed=n) for n in range(30)]
    expected = [texref.gf_features(picture) for picture in pictures]
    others = set(multiprocessing.active_children())
    for jobs in (1, 3):
        assert np.array_equal(
            texref.extract_features(pictures, engine=Engine(name, jobs)), expected
        )
    assert set(multiprocessing.active_children()) <= others


def test_auto_compiles_once_the_jobs_so_far_would_have_gained(monkeypatch):
    pytest.importorskip("numba")
    monkeypatch.setattr(runner, "_plain_seconds_so_far", 0.0)
    assert Engine().compiles(100)
    jobs = (Engine().map(lambda _: bool(compiler.get()), [0], 0.3, "work") for _ in range(5))
    assert [result for job in jobs for result in job] == [False, False, False, True, True]


def test_the_callers_own_processes_outlive_a_job():
    own = multiprocessing.get_context("spawn").Process(target=time.sleep, args=(99,))
    results = Engine("plain", 2).map(abs, [-1, -2], 5, "work")
    assert next(results) == 1
    own.start()
    try:
        assert list(results) == [2]
        own.join(0.5)
        assert own.is_alive()
    finally:
        own.kill()


def test_without_numba_a_long_job_says_so_before_it_starts(no_numba, caplog):
    results = Engine("auto").map(lambda item: caplog.text, [0], 600, "features")
    assert "about 10 minutes" in (said := next(results))
    assert "pip install numba" in said


def test_without_numba_the_fast_engine_says_what_to_install(no_numba, cli, folders):
    finished = cli("features", "train", "--engine", "fast")
    assert finished.status == 1
    assert "pip install numba" in finished.err


def test_pictures_stream_through(tmp_path):
    pytest.importorskip("numba")
    paths = [save(np.full((1000, 1000), n, np.uint8), tmp_path / f"{n}.png") for n in range(40)]
    texref.extract_features(paths[:1], engine=Engine("fast"))
    tracemalloc.start()
    texref.extract_features(paths, engine=Engine("fast", 2))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 15 * 1000 * 1000


def test_a_script_without_a_main_guard_starts_no_processes(no_numba):
    assert set(Engine().map(lambda _: os.getpid(), range(4), 5, "work")) == {os.getpid()}


def test_a_large_batch_in_python_is_compiled_and_a_small_one_is_not():
    pytest.importorskip("numba")
    assert python(
        "import sys, numpy as np, texref\n"
        "for side in (64, 2000):\n"
        "    texref.extract_features([np.zeros((side, side), np.uint8)])\n"
        "    print('numba' in sys.modules)"
    ).split() == ["False", "True"]


posix = pytest.mark.skipif(sys.platform == "win32", reason="needs process groups and signals")


def started(command, folder):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=folder, text=True, start_new_session=True, **pipes)


@posix
def test_ctrl_c_stops_the_workers_and_writes_nothing(tmp_path):
    for n in range(4):
        save(noise(900, 900, seed=n), tmp_path / "train" / "a" / f"{n}.png")
    options = "train train -o db --method=letrist --engine=plain --jobs=2"
    with started([*TEXREF, *options.split()], tmp_path) as job:
        assert "may take" in job.stderr.readline()
        os.killpg(job.pid, signal.SIGINT)
        # The pipe closes only once every worker has gone too.
        assert job.communicate(timeout=30)[1] == "texref: interrupted\n"
    assert job.returncode == 130
    assert names_in(tmp_path) == ["train"]


@posix
def test_ctrl_c_ends_a_call_that_python_cannot_interrupt(tmp_path):
    code = (
        "import hashlib, texref.__main__ as entry\n"
        "entry.main = lambda: print(flush=True) or hashlib.pbkdf2_hmac('md5', b'', b'', 2**30)\n"
        "entry.run()"
    )
    with started([sys.executable, "-c", code], tmp_path) as job:
        job.stdout.readline()
        time.sleep(0.3)  # For the call to begin.
        job.send_signal(signal.SIGINT)
        assert job.communicate(timeout=30)[1] == "texref: interrupted\n"
    assert job.returncode == 130


def test_workers_die_with_a_killed_parent(tmp_path):
    wait = "import time; print(flush=True); time.sleep(99)"
    code = f"import texref; list(texref.Engine('plain', 2).map(exec, [{wait!r}] * 2, 5, ''))"
    with started([sys.executable, "-c", code], tmp_path) as job:
        assert [job.stdout.readline() for _ in range(2)] == ["\n", "\n"]
        job.kill()
        assert job.communicate(timeout=30)[0] == ""  # The workers hold the pipe while they live.
