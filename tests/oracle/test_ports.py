"""Whole runs of texref conform, on ports that are right, wrong and broken."""

import json
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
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


def test_the_numpy_port_passes_every_case(cli):
    pytest.importorskip("pywt")
    report = cli("conform", "--python", PORTS / "numpy_port.py", "--timeout", 99, "--json").json
    assert report["passed"]
    assert report["counts"]["unsupported"] == 0
    assert report["largest"]["wavedec2"] == [1080, 1920]


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_javascript_port_passes(cli):
    only = [
        "--only",
        "*/[!l]*",
        "--only",
        "*/la[!r]*",
        "--only",
        "*/*-128x128*",
        "--only",
        "*/*-pbe-*",
    ]
    report = cli("conform", "--strict", *only, "--json", "--", "node", PORTS / "port.mjs").json
    assert report["passed"]
    assert report["counts"]["passed"] > 730


def test_a_failure_shows_all_that_a_porter_needs(check, cli):
    finished = check(
        "def gf_add(a, b): return (a + b) % 256", "--only", "gf_add", "--junit", "report.xml"
    )
    assert finished.status == 1
    for words in ("gf_add/1-and-1", "a=1, b=1", "is 2, expected 0", "1.2", "addition-mod-256"):
        assert words in finished.out
    replay = next(line for line in finished.out.splitlines() if "replay" in line)
    again = cli(*shlex.split(replay)[2:])
    assert again.out.endswith("0 passed, 1 failed\n")
    suite = ElementTree.parse("report.xml").find("testsuite[@name='gf_add']")
    assert suite.get("errors") == "0"
    assert int(suite.get("failures")) == len(suite.findall("testcase/failure")) > 10


def test_the_rows_add_up_to_the_verdict(check):
    source = "from texref import gf_add, euclidean_distance\nPRECISION = 'float32'"
    options = ["--only", "gf_add", "--only", "histogram/s*", "--only", "euclid*/*-256"]
    table, *_, verdict = check(source, *options).out.split("\n\n")
    rows = [re.findall(r" (\d+)", row)[:4] for row in table.splitlines()[1:]]
    totals = [sum(map(int, column)) for column in zip(*rows, strict=True)]
    assert all(totals[2:])
    assert verdict.endswith("{} passed, {} failed, {} unsupported, {} left out\n".format(*totals))


def test_junit_names_are_unique_and_failures_have_content(check):
    source = "def gf_add(a, b): return '<&>' if a == 255 else a ^ b"
    check(source, "--only", "gf_add", "--fuzz", 9, "--junit", "report.xml")
    report = ElementTree.parse("report.xml")
    names = [test.get("name") for test in report.iter("testcase")]
    assert len(set(names)) == len(names)
    assert "random (9)" in names
    texts = [failure.text for failure in report.iter("failure")]
    assert len(texts) > 1
    assert all("is '<&>'" in text for text in texts)


def test_a_saved_request_can_be_fed_to_the_program(speak):
    body = "reply = {'id': request['id'], 'result': given['a'] | given['b']}"
    assert "gf_add.request.json" in speak(body, "--save", "out").out
    request, expected, returned = (
        Path("out", f"gf_add.{part}.json").read_text()
        for part in ("request", "expected", "returned")
    )
    assert json.loads(request) == {"id": 1, "operation": "gf_add", "input": {"a": 1, "b": 1}}
    assert json.loads(expected) == {"id": 1, "result": 0}
    fed = subprocess.check_output([sys.executable, "port.py"], input=request, text=True)
    assert fed.splitlines()[1] == returned.strip() == '{"id": 1, "result": 1}'
    assert speak(body, "--save", "out").err == ""
    Path("out", "gf_add.request.json").write_text("my notes")
    assert "--force" in speak(body, "--save", "out").err


def test_a_failure_that_needs_an_earlier_call_is_not_shrunk(check):
    source = "seen = []\ndef gf_add(a, b):\n    seen.append(a)\n    return a ^ b ^ (len(seen) > 1)"
    (failure,) = check(source, "--only", "gf_add", "--json").json["failures"]
    assert failure["shrunk"] is None
    assert "depends on earlier calls" in failure["clues"][0]
    assert "--only gf_add --python" in failure["replay"]


def test_a_failure_that_never_comes_again_is_not_blamed_on_a_cache(check):
    source = """
        import os
        def gf_add(a, b):
            if a == 255 and not os.path.exists("happened"):
                return os.mkdir("happened")
            return a ^ b
    """
    (failure,) = check(source, "--only", "gf_add", "--json").json["failures"]
    (clue,) = failure["clues"]
    assert "did not come again" in clue


def test_the_replay_of_a_failure_that_needs_another_operation_fails(check, cli):
    source = """
        from texref.oracle.model import RIGHT
        added = []
        def gf_add(a, b): return added.append(a) or a ^ b
        def gf_operator(image): return RIGHT.gf_operator(image) ^ bool(added)
    """
    only = ["--only", "gf_add/1-and-1", "--only", "gf_operator/paper-example"]
    (failure,) = check(source, *only, "--json").json["failures"]
    assert "calls of other operations" in failure["clues"][0]
    assert cli(*shlex.split(failure["replay"])[1:]).status == 1


def test_a_hang_on_a_shrunk_input_ends_the_shrinking_and_not_the_report(check, monkeypatch):
    monkeypatch.setattr("texref.oracle.run.SHRINKING_SECONDS", 0.1)
    source = "import time\ndef gf_add(a, b): return a | b if a else time.sleep(9999)"
    report = check(source, "--only", "gf_add/1-and-1", "--timeout", 9999, "--json").json
    assert report["failures"][0]["shrunk"]["input"] == {"a": 1, "b": 1}


def test_invalid_input_fails_only_under_strict(check):
    source = "def gf_add(a, b): return int(a) ^ int(b)"
    assert check(source, "--only", "gf_add", "--json").json["counts"]["lenient"] == 5
    finished = check(source, "--only", "gf_add")
    assert (finished.status, "lenient" in finished.out) == (0, False)
    assert check(source, "--only", "gf_add", "--show-lenient").out.endswith(", 5 lenient\n")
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
        ("return right(image.ravel('K').reshape(image.shape))", 1, "column-major"),
        (
            "assert image.flags.c_contiguous; return right(image)",
            0,
            "layouts that the port refuses",
        ),
        ("result = right(image); image[:] = 0; return result", 0, "changes its arguments"),
        ("kept[:] = right(image); return kept", 0, "overwrites the array"),
        ("kept[:] += right(image); return kept.copy()", 1, "earlier calls"),
        (
            "return seen.setdefault(id(image), (image, right(image)))[1]",
            1,
            "whose answer it repeats",
        ),
        ("return right(image) + random.random()", 1, "different results in new processes"),
    ],
)
def test_faults_that_one_call_on_a_fresh_array_does_not_show(check, body, status, words):
    source = f"""
        import random
        import numpy as np
        from texref.oracle.model import RIGHT
        right, kept, seen = RIGHT.gf_features, np.zeros(256), {{}}
        def gf_features(image): {body}
    """
    only = ["--only", "gf_features/*-19x37*", "--only", "gf_features/*-88x120"]
    finished = check(source, *only)
    assert finished.status == status
    assert words in " ".join(finished.out.split())


def test_a_port_that_cannot_load_is_named_and_leaves_no_passing_report(check, cli):
    options = ["--only", "gf_add", "--junit", "report.xml"]
    assert check("def gf_add(a, b): return a ^ b", *options).status == 0
    assert "port.py, line 1" in check("def gf_add(a, b)", *options).err
    report = ElementTree.parse("report.xml").getroot()
    assert (report.get("tests"), report.get("failures")) == ("1", "1")
    assert "line 1" in report.find("testsuite/testcase/failure").get("message")
    assert "cannot start" in cli("conform", "--only", "gf_add", "--", "./no-such-program").err


def test_the_search_finds_and_shrinks_what_the_vectors_miss(check):
    source = """
        from texref.oracle.model import RIGHT
        def gf_operator(image):
            return RIGHT.gf_operator(image) ^ (image.shape[1] in (9, 10, 11, 12, 13, 14, 15))
    """
    options = ["--only", "gf_operator/noise-*", "--json"]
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


ECHO = """
import json, sys
print(json.dumps({"protocol": 1, "spec": "1.0", "precision": "float64",
                  "operations": ["histogram"]} | json.loads(sys.argv[1])), flush=True)
for line in sys.stdin:
    print(len(line), file=open("lengths", "a"))
    print(json.dumps({"id": json.loads(line)["id"], "unsupported": True}), flush=True)
"""


def test_a_program_gets_over_2_mb_only_if_it_offers_to(cli):
    Path("echo.py").write_text(ECHO)
    only = ["--only", "histogram/*-640x640", "--only", "histogram/*-720x1280"]
    finished = cli("conform", *only, "--", sys.executable, "echo.py", "{}")
    assert 1_500_000 < max(map(int, Path("lengths").read_text().split())) <= 2_000_000
    assert "left out: 1 case: too long a request" in finished.out
    cli("conform", *only, "--", sys.executable, "echo.py", '{"largest_request": 1e8}')
    assert max(map(int, Path("lengths").read_text().split())) > 3_000_000


def test_a_slow_port_is_spared_the_largest_cases_and_told_so(cli):
    slow = ECHO.replace('"unsupported": True', '"result": [0], "seconds": 3')
    Path("slow.py").write_text(slow)
    only = ["--only", "histogram/*-128x128", "--only", "histogram/*-512x512"]
    assert (
        "1 case: too large for the port's speed"
        in cli("conform", *only, "--", sys.executable, "slow.py", "{}").out
    )


def test_a_compiled_library_is_pointed_to_its_recipe(cli):
    Path("libgf.so").write_bytes(b"\x7fELF")
    assert "'A C library' in spec/guides/porting.md" in cli("conform", "--python", "libgf.so").err


def test_an_error_inside_texref_is_placed_in_the_ports_own_line(check):
    source = "import texref\ndef gf_add(a, b):\n    return texref.gf_add(a, 256)"
    assert "(port.py, line 3)" in check(source, "--only", "gf_add/1-and-1").out
