"""Whole runs of texref conform, on ports that are right, wrong and broken."""

import shlex
import shutil
import sys
import textwrap
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support import ROOT

PORTS = ROOT / "spec" / "ports"
HANDSHAKE = """
import json, os, subprocess, sys, time
print(json.dumps({"protocol": 1, "spec": "1.0", "precision": "float64",
                  "operations": ["gf_add", "gf_operator"]}), flush=True)
for line in sys.stdin:
    request = json.loads(line)
    given, reply = request["input"], {"id": request["id"], "unsupported": True}
    if request["operation"] == "gf_add":
{body}
    elif given["image"][0][0] == 122:
        reply = {"id": request["id"], "result": [[221]]}
    print(json.dumps(reply), flush=True)
"""


@pytest.fixture
def check(cli):
    def run(source, *options):
        Path("port.py").write_text(textwrap.dedent(source))
        return cli("conform", "--python", "port.py", *options)

    return run


@pytest.fixture
def speak(cli):
    """Run a program whose answer to gf_add is the given code."""

    def run(body, *options):
        Path("port.py").write_text(HANDSHAKE.replace("{body}", textwrap.indent(body, " " * 8)))
        only = ["--only", "gf_add", "--only", "gf_operator/paper-example"]
        return cli("conform", *only, *options, "--", sys.executable, "port.py")

    return run


def test_the_reference_passes_strictly(cli):
    counts = cli("conform", "--python", "texref", "--strict", "--json").json["counts"]
    assert counts.pop("passed") > 600
    assert not any(counts.values())


def test_the_numpy_port_passes(cli):
    pytest.importorskip("pywt")
    report = cli("conform", "--python", PORTS / "numpy_port.py", "--fuzz", 10, "--json").json
    assert report["passed"]
    assert report["counts"]["unsupported"] == 0


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_javascript_port_passes(cli):
    report = cli("conform", "--strict", "--fuzz", 10, "--json", "--", "node", PORTS / "port.mjs")
    assert report.json["passed"]
    assert report.json["counts"]["unsupported"] == 0


SINGLE = f"""
import sys
import numpy as np
sys.path.insert(0, {str(PORTS)!r})
import numpy_port as port

def single(value):
    if isinstance(value, list | tuple):
        return [single(each) for each in value]
    return value.astype(np.float32) if isinstance(value, np.ndarray) else value

for name in "dwt idwt wavedec2 waverec2 select_coefficients patch_energy pbe_features".split():
    globals()[name] = lambda *a, f=getattr(port, name), **k: f(*single(a), **k)

def normalized_cumulative(counts):
    totals = np.cumsum(counts, dtype=np.float32)
    return totals / np.sqrt(np.cumsum(totals * totals)[-1])

def euclidean_distance(a, b):
    return np.sqrt(np.cumsum((single(a) - single(b)) ** 2)[-1])

def knn_classify(train, labels, query, k=1):
    order = np.argsort(np.square(single(train) - single(query)).sum(axis=1), kind="stable")
    return port.Counter(labels[order[:k]]).most_common(1)[0][0]
"""


def test_a_float32_port_passes_only_if_it_says_so(check):
    pytest.importorskip("pywt")
    assert check(SINGLE + "PRECISION = 'float32'", "--fuzz", 20).status == 0
    assert "A float32 port should" in " ".join(check(SINGLE, "--only", "dwt").out.split())


def test_a_failure_shows_all_that_a_porter_needs(check, cli):
    finished = check("def gf_add(a, b): return (a + b) % 256", "--junit", "report.xml")
    assert finished.status == 1
    for words in ("gf_add/1-and-1", "a=1, b=1", "is 2, expected 0", "1.2", "addition-mod-256"):
        assert words in finished.out
    replay = next(line for line in finished.out.splitlines() if "replay" in line)
    again = cli(*shlex.split(replay)[2:])
    assert again.out.endswith("0 passed, 1 failed\n")
    suite = ElementTree.parse("report.xml").find("testsuite[@name='gf_add']")
    assert int(suite.get("failures")) == len(suite.findall("testcase/failure")) > 10


def test_invalid_input_fails_only_under_strict(check):
    source = "def gf_add(a, b): return int(a) ^ int(b)"
    assert check(source, "--only", "gf_add", "--json").json["counts"]["lenient"] == 5
    assert check(source, "--only", "gf_add").status == 0
    assert check(source, "--only", "gf_add", "--strict").status == 1


@pytest.mark.parametrize("source", ["", "def gf_add(a, b): raise NotImplementedError"])
def test_a_run_that_checked_nothing_fails(check, source):
    finished = check(source, "--only", "gf_add", "--junit", "report.xml")
    assert finished.status == 1
    assert "nothing was checked" in finished.out
    assert ElementTree.parse("report.xml").getroot().get("failures") == "1"


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ("return right(image.ravel('K').reshape(image.shape))", 1, "not contiguous"),
        ("assert image.flags.c_contiguous; return right(image)", 0, "PASS"),
        ("return right(image[:, :4096])", 1, "large-5x4099"),
        ("result = right(image); image[:] = 0; return result", 0, "changes its arguments"),
        ("kept[:] = right(image); return kept", 0, "overwrites the array"),
        ("kept[:] += right(image); return kept.copy()", 1, "earlier calls"),
    ],
)
def test_faults_that_small_fresh_arrays_do_not_show(check, body, status, words):
    source = f"""
        import numpy as np
        from texref import gf_features as right
        kept = np.zeros(256)
        def gf_features(image): {body}
    """
    finished = check(source, "--only", "gf_features")
    assert finished.status == status
    assert words in " ".join(finished.out.split())


def test_a_port_that_cannot_load_is_named(check, cli):
    assert "port.py, line 1" in check("def gf_add(a, b)").err
    assert "cannot start" in cli("conform", "--", "./no-such-program").err


def test_the_search_finds_and_shrinks_what_the_vectors_miss(check):
    source = """
        import texref
        def gf_operator(image):
            return texref.gf_operator(image) ^ (image.shape[1] in (9, 10, 11, 12, 13, 14, 15))
    """
    options = ["--only", "gf_operator", "--json"]
    assert check(source, *options).json["passed"]
    (failure,) = check(source, *options, "--fuzz", 100).json["failures"]
    assert (len(failure["input"]["image"]), len(failure["input"]["image"][0])) == (3, 9)
    assert check(source, *options, "--fuzz", 100).json["failures"] == [failure]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("os._exit(3)", "exited with status 3"),
        ("raise KeyError('lost')", "KeyError: 'lost'"),
        ("time.sleep(99)", "no reply came"),
        ("while True: print('debug')", "flooded its output"),
        ("while True: print('x' * 9999, end='')", "flooded its output"),
        ("reply['id'] = 0", "with id 0"),
        ('print(\'{"id": 1, "result": nan}\', flush=True)', "not JSON"),
        ("reply = {'id': request['id'], 'result': float('nan')}", "is NaN"),
        ("reply = {'id': request['id'], 'result': [1, 2]}", "is a list of 2"),
    ],
)
def test_a_broken_port_is_reported_and_the_run_goes_on(speak, body, words):
    report = speak(body, "--json", "--timeout", 1 if "sleep" in body else 20).json
    (failure,) = report["failures"]
    assert words in failure["message"]
    assert {"id": "gf_operator/paper-example", "status": "passed", "message": ""} in report["cases"]


def test_stray_text_is_skipped_and_reported(speak):
    finished = speak("print('hello'); print('x' * 10**5, file=sys.stderr)")
    assert finished.status == 0
    assert "stray output was skipped: hello" in finished.out


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_no_process_is_left_behind(speak):
    speak(
        "child = subprocess.Popen(['sleep', '99'])\n"
        "open('pids', 'w').write(f'{os.getpid()} {child.pid}'); time.sleep(99)",
        *("--timeout", 1),
    )
    time.sleep(0.2)
    for pid in Path("pids").read_text().split():
        status = Path("/proc", pid, "stat")
        assert not status.exists() or status.read_text().split()[2] == "Z"
