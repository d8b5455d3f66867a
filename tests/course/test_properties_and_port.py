"""Exercise 13 pays for generated inputs, and exercise 14 for leaving the loops."""

import re
from types import SimpleNamespace

import pytest

from tests.course.answers import LOOPS, WHOLE_ARRAYS
from tests.course.labs import PROPERTIES, answer, finished, mark
from texref.course.exercises import Lab
from texref.course.scoring import mark_properties

HEAD, *TESTS = re.split(r"(?m)^(?=@given)", PROPERTIES)
HEAD += "import pytest\nfrom hypothesis import settings\n"
ADDITION = Lab.usual(["gf_add", "properties"])
INVERSE = TESTS[0]
PASTED = "assert subject.gf_add(122, 103) == 29"


def properties(source, **options):
    return mark("properties", answer("properties", HEAD + source), **options)


def test_eight_plain_properties_earn_full_marks_under_any_names():
    eight = "".join(TESTS[n] for n in (0, 1, 2, 3, 4, 6, 7, 9))
    result = properties(eight)
    assert (result.marks, result.feedback) == (20, [])
    assert properties(eight.replace("test_the", "test_z").replace("test_a", "test_y")) == result


def test_pasted_examples_earn_nothing_however_they_are_dressed():
    result = properties(
        f"def test_plain(): {PASTED}\n"
        f"@given(byte)\ndef test_unused(a): {PASTED}\n"
        f"@given(byte)\ndef test_beside(a):\n subject.gf_add(a, 0)\n {PASTED}\n"
        "@given(st.sampled_from([(122, 103, 29), (6, 3, 5)]))\n"
        "def test_table(row): assert subject.gf_add(*row[:2]) == row[2]\n",
        lab=ADDITION,
    )
    assert result.marks == 0
    assert "test_plain has no @given" in str(result.feedback)
    assert "test_unused gives no function of subject 8 different inputs" in str(result.feedback)


def test_a_bad_test_costs_only_itself():
    bad = {
        "fails on correct code": "assert subject.gf_add(a, a) == 2",
        "stopped after": "while True: pass",
        "smaller inputs": "subject.pbe_features(np.full((600, 600), a))",
        "did not return": "import time; time.sleep(1000)",
        "may not call your own": "from ex01_gf_add import gf_add; gf_add(a, a)",
        "at first and then fails": "seen.append(subject.gf_add(a, 1)); assert len(seen) < 99",
    }
    source = "seen = []\n@pytest.mark.parametrize('b', [1])\n@given(byte)\ndef test_0(b, a): pass\n"
    for n, body in enumerate(bad.values(), 1):
        source += f"@given(byte)\ndef test_{n}(a):\n    {body}\n"
    source += "settings.register_profile('one', max_examples=1)\nsettings.load_profile('one')\n"
    source += f"@settings(max_examples=10**6, deadline=1)\n{INVERSE}"
    result = properties(source, lab=ADDITION, timeout=0.5)
    assert result.marks == 20
    for (_, text), expected in zip(result.feedback, ["sampled_from", *bad], strict=True):
        assert expected in text


def test_stopped_properties_share_one_allowance_of_time():
    allowed = []

    def ask(file, request, *, seconds, **others):
        allowed.append(seconds)
        return {"caught": [], "problem": "was stopped", "seconds lost": min(seconds, 20)}

    mark_properties(SimpleNamespace(ask=ask, timeout=10), None, ["test"] * 4, ADDITION.marks)
    assert allowed == [30, 30, 3, 3]


@pytest.mark.parametrize(
    "source",
    [
        "class TestAdd:\n @given(byte)\n def test_a(self, a): assert subject.gf_add(a, a) == 0",
        "@given(st.data())\ndef test_a(d): a = d.draw(byte); assert subject.gf_add(a, a) == 0",
    ],
)
def test_classes_and_draws_count(source):
    assert properties(source, lab=ADDITION).summary.startswith("2 of 2")


def test_the_loops_earn_nothing_as_a_port():
    calls = "from ex05_gf_features import gf_features\nfrom ex10_pbe_features import pbe_features\n"
    result = mark("port", finished() | {"ex14_port.py": calls})
    assert result.marks == 0
    assert result.summary.count("inputs pass, but it still loops") == 2


@pytest.mark.parametrize(
    ("change", "marks"),
    [
        ("image = np.vectorize(lambda pixel: pixel)(image)", 5),
        ("image = np.array([row for row in image])", 10),
        ("if image.size > 5000: return np.zeros(256)", 0),
    ],
)
def test_a_port_is_marked_on_its_steps_for_each_pixel(change, marks):
    assert mark("port", answer("port", change + WHOLE_ARRAYS["gf_features"])).marks == marks


def test_the_reference_is_not_supplied_to_the_port():
    body = "from supplied import gf_operator, histogram, normalized_cumulative\n"
    assert mark("port", answer("port", body + LOOPS["gf_features"])).marks == 0
