"""Marks follow the work: exercises 1 to 12."""

import json
import re
import sys
import warnings

import numpy as np
import pytest

from tests.course.answers import LOOPS
from tests.course.labs import RIGHT, STUBS, answer, mark, words
from tests.support import SPEC
from texref import pbe_features
from texref.course import scoring
from texref.course.exercises import EXERCISES, THIS_PYTHON
from texref.course.program import describe
from texref.oracle.mistakes import MISTAKES
from texref.oracle.operations import call
from texref.oracle.reports.failure import format_lines
from texref.oracle.values import as_json

SYMPTOMS = {mistake.name: mistake.symptom for mistake in MISTAKES}


class InProcess:
    """Answers as the worker would for a student who wrote a function."""

    timeout = 1

    def __init__(self, function):
        self.function = function

    def ask(self, file, kind, **request):
        try:
            reply = {
                "result": as_json(call(self.function, request["operation"], request["inputs"]))
            }
        except (ArithmeticError, ValueError, IndexError) as error:
            reply = {"error": str(error)}
        return reply | {"steps": 1, "stood in": [], "refusal": ""}


def mark_in_process(part, function):
    return scoring.mark_function(
        scoring.StudentFunction(InProcess(function), None, part, part, None), 0
    )


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "mistake",
    [each for each in MISTAKES if each.operation in EXERCISES],
    ids=lambda each: each.name,
)
def test_each_mistake_loses_marks_in_its_exercise_with_its_hint(mistake):
    result = mark_in_process(mistake.operation, getattr(mistake.model, mistake.operation))
    assert result.share < 1
    assert ("hint", mistake.symptom) in result.feedback
    assert not re.search(r"\b(clause|spec|port|vectors?\.json)\b", words(result))  # Not handed out.


@pytest.mark.parametrize(
    ("part", "right", "wrong", "mistake"),
    [
        ("wavedec2", "dwt(row, wavelet, mode)", "dwt(row)", "wavelet-not-passed-on"),
        ("wavedec2", "dwt(row, wavelet, mode)", "dwt(row, wavelet)", "mode-not-passed-on"),
        ("patch_energy", "max(row - reach, 0) : row + reach + 1, max(col - reach, 0)",
         "row - reach : row + reach + 1, col - reach", "negative-slice-start"),
        ("knn_classify", "labels[n] for n in sorted(range(len(train)), key=lambda n: distances[n])",
         "label for _, label in sorted(zip(distances, labels))", "distance-ties-by-label"),
    ],
)  # fmt: skip
def test_a_students_own_slip_gets_its_hint(part, right, wrong, mistake):
    result = mark(part, answer(part, LOOPS[part].replace(right, wrong)))
    assert ("hint", SYMPTOMS[mistake]) in result.feedback


def test_the_seeds_luck_does_not_decide_half_marks():
    def forgets_the_mean(image, **options):
        return [] if options.get("pooling") == "mean" else pbe_features(image, **options)

    # Seed 0 draws this one pooling of three for most of its inputs.
    assert mark_in_process("pbe_features", forgets_the_mean).share == 0.5


def test_a_wrong_call_is_pointed_out_though_their_own_function_takes_it():
    files = answer("gf_features", "return normalized_cumulative(histogram(image / 256))")
    files |= answer("histogram", "return np.bincount(image.astype(int).flat, minlength=256)")
    assert "look at what you pass to histogram" in words(mark("gf_features", files))


@pytest.mark.parametrize(
    ("slip", "advice"),
    [("np.ones(2) ^ 2", "is **"), ("1.0 ^ 2", "is **"), ("[0][0 / 2]", "// keeps"),
     ("np.ones(2)[0 / 2]", "// keeps"), ("range(4 / 2)", "// keeps")],
)  # fmt: skip
def test_a_slip_of_python_is_named(slip, advice):
    with pytest.raises((TypeError, IndexError)) as caught, warnings.catch_warnings(action="ignore"):
        eval(slip, {"np": np})
    assert advice in describe(caught.value)


def test_code_below_the_raise_is_pointed_out():
    result = mark("gf_add", {"ex01_gf_add.py": STUBS["ex01_gf_add.py"] + "    return a ^ b\n"})
    assert result.marks == 0
    assert "no code below that runs. Delete that line (ex01_gf_add.py, line" in words(result)


(KNN,) = answer("knn_classify").values()
COUNTS = "histogram(gf_operator(image))"
PLANES = """
rows, cols = image.shape
total = np.zeros((rows - 2, cols - 2), np.uint8)
for i in range(9):
    total = gf_add(total, image[i // 3 :, i % 3 :][: rows - 2, : cols - 2])
return total"""


@pytest.mark.parametrize(
    ("part", "files"),
    [
        ("gf_operator", answer("gf_operator", PLANES)),
        ("histogram", answer("histogram", LOOPS["histogram"].replace(", np.int64", ""))),
        ("gf_features", answer("gf_features") | {"ex02_gf_operator.py": "def broken("}),
        (  # Their own gf_add takes any number of bytes.
            "gf_operator",
            answer("gf_operator", PLANES.replace("(total,", "(total, 0,"))
            | {"ex01_gf_add.py": "def gf_add(a, b, c=0): return a ^ b ^ c"},
        ),
        (  # Their own histogram gives a list, and the reference's does not.
            "gf_features",
            answer("gf_features", f"return normalized_cumulative({COUNTS} + [])")
            | answer("gf_operator", PLANES)
            | answer("normalized_cumulative")
            | answer("histogram", "return np.bincount(image.ravel(), minlength=256).tolist()"),
        ),
        (
            "gf_add",
            {
                "ex01_gf_add.py": "import matplotlib.pyplot as plt\nfrom helpers import xor\n"
                "from texref import sample_image\nplt.imshow(sample_image('brick'))\ninput()\n"
                "def gf_add(a, b):\n    print(a)\n    return xor(a, b)\n"
                "while True: pass\ngf_add = gf_add(1, 2)\nassert False\n",
                "helpers-1.py": "from operator import xor",
            },
        ),
        (
            "gf_add",
            {
                "ex01_gf_add.py": "import scipy, helpers\ngf_add = helpers.xor",
                "helpers-0b9e0d34-7c1a-4f6e-9a55-3d2f8c7b6e10.py": "from operator import xor",
            },
        ),
        (
            "knn_classify",
            {"ex12_knn_classify.py": re.sub(r"\bk\b", "n_neighbors", KNN)},
        ),
        (
            "gf_add",
            {
                "ex01_gf_add.py": "try:\n from tqdm import tqdm\n"
                "except ImportError:\n tqdm = list\n"
                "def gf_add(a, b): return tqdm([a ^ b])[0]"
            },
        ),
        ("gf_add", {"ex01_gf_add.py": RIGHT + STUBS["ex01_gf_add.py"]}),
        (
            "gf_add",
            {
                "ex01_gf_add.py": "try: import pywt\nexcept ModuleNotFoundError: pywt = None\n"
                "import lib.bits\nfrom tools import MASK\n"
                "def gf_add(a, b): return pywt or lib.bits.xor(a, b) & gf_add.mask\n"
                "gf_add.mask = MASK",
                "lib/bits.py": "from operator import xor",
                "tools/__init__.py": "MASK = 255",
            },
        ),
        (
            "gf_features",
            answer("gf_features", "from ex03_helpers import same\n" + LOOPS["gf_features"])
            | answer("histogram")
            | {"ex03_helpers.py": "same = 1"},
        ),
        ("gf_add", {"all.py": RIGHT, "try_gf_add.py": "import all\nprint(all.gf_add(1, 2))"}),
        (
            "gf_add",
            {"src/ex01_gf_add.py": RIGHT, "test_gf_add.py": "from src.ex01_gf_add import gf_add"},
        ),
    ],
    ids=["arrays", "floats", "broken-earlier", "own-arguments", "own-type", "trials-and-helpers",
         "canvas-uuid", "renamed-parameter", "import-fallback", "stub-below",
         "packages-and-attributes", "numbered-helper", "trial-file", "test-file"],
)  # fmt: skip
def test_right_code_earns_full_marks(part, files):
    result = mark(part, files)
    assert result.marks == 5, words(result)


def test_a_right_earlier_exercise_is_used_while_the_reference_stands_in_for_a_wrong_one():
    as_array = LOOPS["select_coefficients"].replace("return ", "return np.array(") + ")"
    needs_array = LOOPS["pbe_features"].replace("in places]", "in places.tolist()]")
    files = answer("select_coefficients", as_array) | answer("pbe_features", needs_array)
    result = mark("pbe_features", files | answer("patch_energy", "return 0.0"))
    assert result.marks == 5, words(result)


def test_a_bubble_sort_is_slow_but_right():
    bubble = """keys = np.floor(abs(band) * 2**20 + 0.5).tolist()
key = lambda place: keys[place[0]][place[1]]
for _ in places:
    for n in range(len(places) - 1):
        if key(places[n]) < key(places[n + 1]):
            places[n], places[n + 1] = places[n + 1], places[n]"""
    body = re.sub("places.sort.*", bubble, LOOPS["select_coefficients"])
    assert mark("select_coefficients", answer("select_coefficients", body)).marks == 5


def test_a_histogram_that_scans_the_image_for_each_level_is_slow_but_right():
    body = "return [sum(1 for p in image.tobytes() if p == k) for k in range(256)]"
    assert mark("histogram", answer("histogram", body)).marks == 5


@pytest.mark.parametrize(
    "trouble",
    [
        "raise IndexError",
        "while True: pass",
        "[0 for _ in iter(int, 1)]",
        "import time; time.sleep(1000)",
        "import os; os._exit(3)",
        pytest.param(
            "x = [0] * 2**30", marks=pytest.mark.skipif(sys.platform != "linux", reason="no limit")
        ),
    ],
)
def test_trouble_in_a_corner_costs_the_same_whatever_it_is(trouble):
    body = f"if (a, b) == (255, 255):\n    {trouble}\nreturn a ^ b"
    result = mark("gf_add", answer("gf_add", body), timeout=1)
    assert (result.marks, result.summary) == (2.5, "48 of 49 inputs pass")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("def gf_add(a, b)", f"SyntaxError in Python {THIS_PYTHON}: expected ':'"),
        ("from numba import njit\n@njit\ndef gf_add(a, b): return a ^ b", "numba is neither"),
        ("import subject\ndef gf_add(a, b): return subject.gf_add(a, b)", "earns no marks"),
        ("def gf_add(a, b):\n    while True: pass", "that never ends (ex01_gf_add.py, line 2)"),
        ("def gf_add(a, b):\n while 1:\n  try: a += 1\n  except: pass", "loop that never ends"),
        ("def gf_add(a, b): return input()", "input()"),
        ("import sys\ndef gf_add(a, b): sys.exit()", "exit()"),
        ("import sys; sys.exit()", "exit()"),
        ("def gf_add(a, b): print(a ^ b)", "nothing is returned"),
        ("def add(a, b): return a ^ b", "no function gf_add"),
        ("from texref import gf_add", "earns no marks"),
        ("import pywt\ndef gf_add(a, b): return pywt.dwt(a)", "earns no marks"),
        ("from supplied import gf_add", "only earlier exercises are"),
        (RIGHT.encode("utf-16").decode("utf-8", "replace"), "Save it as UTF-8"),
    ],
)  # fmt: skip
def test_trouble_gets_a_clear_message(source, expected):
    result = mark("gf_add", {"ex01_gf_add.py": source})
    assert result.marks == 0
    assert expected in words(result)


def test_syntax_that_needs_a_later_python_is_told_with_the_version():
    result = mark("gf_add", {"ex01_gf_add.py": "type Byte = int\n" + RIGHT})
    if sys.version_info < (3, 12):
        assert "SyntaxError in Python 3.11" in words(result)
    else:
        assert result.marks == 5


def test_a_loop_that_fills_the_memory_is_not_run_on_every_input():
    body = "rows, r = [], 0\nwhile r < len(image): rows.append(np.ones(10**5))"
    result = mark("gf_operator", answer("gf_operator", body), timeout=1)
    assert result.marks == 0
    assert "and the rest were not tried" in result.summary
    assert "ex02_gf_operator.py, line" in words(result)


@pytest.mark.skipif(sys.platform != "linux", reason="memory has no limit")
def test_a_trial_that_fills_the_memory_is_left_out_even_in_an_imported_file():
    trial = "rows = []\nwhile True: rows.append([0.0] * 300)\n"
    files = {"ex01_gf_add.py": "from helpers import xor as gf_add"}
    result = mark("gf_add", files | {"helpers.py": trial + "from operator import xor"})
    assert result.marks == 5, words(result)


def test_stopped_calls_share_one_allowance_of_time():
    result = mark("dwt", answer("dwt", "import time\nwhile True: time.sleep(0.01)"), timeout=0.3)
    assert int(re.match(r"0 of (\d+)", result.summary)[1]) < 10
    assert "stopped after too long" in words(result)


@pytest.mark.parametrize(
    ("part", "right", "wrong", "largest"),
    [
        ("euclidean_distance", "float(x) - float(y)", "x - y", 1),
        ("gf_operator", "image[r + i, c + j]", "image[r + i, c + j] % 128", 9),
    ],
)  # fmt: skip
def test_the_failing_input_is_shrunk_and_can_be_pasted(part, right, wrong, largest):
    files = answer(part, LOOPS[part].replace(right, wrong))
    pasted = format_lines([mark(part, files).feedback[0]]).removeprefix("  input").strip()
    first = eval(pasted, {"np": np, part: lambda *arguments: arguments[0]})
    assert (first.size, first.dtype) == (largest, np.uint8)


def test_a_large_flat_input_is_shown_whole_in_one_line():
    files = answer("histogram", LOOPS["histogram"].replace("np.int64", "np.uint8"))
    pasted = dict(mark("histogram", files).feedback)["input"]
    assert len(pasted) < 80
    assert eval(pasted, {"np": np, "histogram": np.size}) >= 256


def test_memorised_answers_fail():
    vectors = json.loads((SPEC / "vectors/gf_add.json").read_bytes())["cases"]
    known = {tuple(case["input"].values()): case.get("expected") for case in vectors}
    assert mark("gf_add", answer("gf_add", f"return {known}.get((a, b), 0)")).marks == 0


def test_the_order_of_a_set_of_names_is_the_same_in_every_run():
    files = answer("gf_add", "raise ValueError(hash('brick'))")
    assert mark("gf_add", files) == mark("gf_add", files)
