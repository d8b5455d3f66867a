"""Shrinking, on faults whose smallest failing input can be worked out by hand."""

from random import Random

import numpy as np
import pytest

from tests.oracle.local_port import Local
from texref.oracle import cases
from texref.oracle.diagnosis.shrinking import shrink
from texref.oracle.model import RIGHT
from texref.oracle.operations import OPERATIONS
from texref.oracle.outcomes import Outcome, Status, run_case
from texref.oracle.suite.case import reference_case
from texref.oracle.suite.random_inputs import RandomInputs


def shrunk(case_id, function, **limits):
    (case,) = cases(case_id, large=True)
    port = Local(**{case.operation: function})
    failure = run_case(port, case)
    assert failure.failed
    return shrink(failure, lambda each: run_case(port, each), **limits)


def blind_to_column_20(image):
    image[:, 20:21] = 0
    return RIGHT.gf_operator(image)


def test_an_image_is_cropped_to_the_edge_of_the_fault_and_flattened():
    outcome, edge = shrunk("gf_operator/large-noise-48x48", blind_to_column_20)
    image = np.array(outcome.case.inputs["image"])
    assert image.shape == (3, 21)
    assert image.sum() == image[:, 20].sum() == 1
    assert "one column fewer" in edge
    assert "row" not in edge


def test_a_value_falls_to_the_least_that_fails():
    def signed_bytes(a, b):
        return RIGHT.euclidean_distance(*(x.view("i1") if x.dtype == "u1" else x for x in (a, b)))

    outcome, edge = shrunk("euclidean_distance/large-bytes-300", signed_bytes)
    assert outcome.case.inputs == {"a": [0], "b": [129]}  # 128 is read as -128, which is as far.
    assert "floats in place of bytes" in edge


def test_options_fall_to_the_simplest_that_fail():
    def short_patch(image, patch=5, **options):
        return RIGHT.pbe_features(image, patch=min(patch, 7), **options)

    outcome, edge = shrunk("pbe_features/large-brick-72x100-patch-15", short_patch)
    given = outcome.case.inputs
    assert (given["wavelet"], given["level"], given["patch"]) == ("haar", 1, 9)
    assert sorted(outcome.case.sides) == [2, 9]  # A band of 5 holds a reach of 4.
    assert "patch=7" in edge


def test_samples_are_dropped_from_anywhere():
    def nearest_only(train, labels, query, k=1):
        return RIGHT.knn_classify(train, labels, query)

    outcome, _ = shrunk("knn_classify/large-together-300x64-k-3", nearest_only)
    assert (outcome.case.sides, outcome.case.inputs["k"]) == ((3, 1), 3)


def test_an_error_stays_an_error():
    def histogram(image):
        return RIGHT.histogram(image) + 1 if image.size < 10 else int("many")

    outcome, _ = shrunk("histogram/large-width-6x40", histogram)
    assert outcome.status == Status.RAISED
    assert 10 <= outcome.case.size <= 12


@pytest.mark.parametrize(("status", "calls"), [(Status.WRONG, 7), (Status.HUNG, 1)])
def test_the_work_is_bounded_and_a_hang_ends_it(status, calls):
    asked = []

    def attempt(case):
        asked.append(case)
        return Outcome(case, status)

    (case,) = cases("wavedec2/large-gravel-128x128", large=True)
    shrink(Outcome(case, Status.WRONG), attempt, most_calls=7)
    assert len(asked) == calls


@pytest.mark.parametrize("precision", ["float64", "float32"])
@pytest.mark.parametrize("operation", OPERATIONS)
def test_every_candidate_is_fair_and_has_the_answer_of_the_core(operation, precision):
    random, asked = Random(operation + precision), []

    def attempt(case):
        asked.append(case)
        assert case.fair(precision)
        assert case.run(OPERATIONS[operation]) == case.expected
        return Outcome(case, random.choice([Status.WRONG, Status.PASSED]))

    for _ in range(3):
        inputs = RandomInputs(random.randint, large=False).inputs(operation)
        failure = Outcome(reference_case(operation, "random", inputs), Status.WRONG)
        shrink(failure, attempt, precision=precision, most_calls=30)
    assert asked
