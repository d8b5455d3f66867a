"""The frozen cases of real size: that they are the core's, and that right ports pass them."""

import json
import sys
from collections import Counter

import numpy as np
import pytest

import texref
from tests.oracle.local_port import Local, diagnosis
from tests.regenerate.digests import core_digest
from tests.support import SPEC
from texref.oracle import ReferenceChangedError, assert_conforms, cases, image_case, suite
from texref.oracle.model import RIGHT, Model
from texref.oracle.operations import LAYOUTS, laid_out
from texref.oracle.run import conform
from texref.oracle.suite.case import reference_case
from texref.oracle.timing import TIMED


@pytest.mark.parametrize("operation", TIMED)
def test_the_digests_are_those_of_the_plain_loops(operation):
    frozen = json.loads(suite.DIGESTS.read_bytes())[operation]
    inputs = {each.name: each for each in suite.named_inputs(operation)}
    assert list(inputs) == list(frozen), "run: python -m tests.regenerate.digests"
    small = [c.name for c in cases(operation, large=True) if c.arrays and c.size < 5000]
    for name in [TIMED[operation], *small[::25]]:
        assert core_digest(texref, operation, inputs[name]) == frozen[name]


def test_ids_are_unique_and_the_default_cases_stay_small():
    ids = [case.id for case in cases(large=True, layouts=True)]
    assert len(set(ids)) == len(ids)
    assert not any(case.arrays or case.layout for case in cases())


def test_a_model_that_is_off_in_one_element_is_refused(monkeypatch):
    def off(image):
        result = Model().gf_operator(image)
        result[100, 100] ^= 1
        return result

    given = next(e for e in suite.named_inputs("gf_operator") if e.name == TIMED["gf_operator"])
    frozen = json.loads(suite.DIGESTS.read_bytes())["gf_operator"][given.name]
    assert suite._frozen_answer("gf_operator", given, frozen).shape == (203, 203)
    monkeypatch.setitem(vars(RIGHT), "gf_operator", off)
    with pytest.raises(ReferenceChangedError):
        suite._frozen_answer("gf_operator", given, frozen)


def test_one_wrong_element_of_a_frame_is_located():
    (case,) = cases("wavedec2/large-gravel-480x640", large=True)
    result = case.run(RIGHT.wavedec2)
    result[3][1][200, 311] += 1e-6
    with pytest.raises(AssertionError, match=r"level 1 cV\[200\]\[311\]"):
        assert_conforms(case, result)


def test_the_layouts_differ_and_keep_the_values():
    image = np.tile(np.arange(7.0), (4, 1))
    arrays = [image, *(laid_out(image, name) for name in LAYOUTS)]
    assert all(np.array_equal(each, image) for each in arrays)
    assert len({(a.strides, a.flags.writeable, a.ctypes.data % 16) for a in arrays}) == len(arrays)


def test_a_wrong_label_is_placed_among_the_samples():
    inputs = {"train": [[9], [1], [3], [2]], "labels": [7, 5, 7, 6], "query": [0], "k": 2}
    with pytest.raises(AssertionError) as failure:
        assert_conforms(reference_case("knn_classify", "mine", inputs), 7)
    said = " ".join(str(failure.value).split())
    assert "label 7 first comes at rank 3 (row 2, distance 3)" in said
    assert "Among the 2 nearest they have 0 and 1 votes" in said


def test_a_slow_port_gets_one_timeout_for_an_operation():
    class Slow(Local):
        timeout = 10

        def ask(self, operation, inputs):
            return super().ask(operation, inputs) | {"seconds": 3}

    run = conform(Slow(dwt=RIGHT.dwt), cases("dwt/large-length-2?", large=True))
    assert [each.status for each in run.outcomes["dwt"]] == ["passed"] * 4 + ["left out"]


@pytest.fixture
def single(monkeypatch):
    """The NumPy port in float32, with a sort that is not stable."""
    pytest.importorskip("pywt")
    monkeypatch.syspath_prepend(SPEC / "ports")
    monkeypatch.delitem(sys.modules, "numpy_port", raising=False)
    import numpy_port as port

    def select(band, percent):
        order = np.argsort(-np.abs(band), None, "heapsort")[: max(1, band.size * percent // 100)]
        return np.column_stack(np.unravel_index(order, band.shape))

    monkeypatch.setattr(port, "select_coefficients", select)
    return lambda image, **options: port.pbe_features(image.astype(np.float32), **options)


@pytest.mark.filterwarnings("ignore:Level value")
def test_float32_features_pass_at_real_size_only_as_float32(single):
    assert diagnosis("pbe_features", single, True, "float32") is None
    assert "A float32 port should" in diagnosis("pbe_features", single).clues[0]


@pytest.mark.parametrize("pooling", ["sorted", "ranked", "mean"])
def test_wrong_float32_features_fall_outside_the_bounds(single, pooling):
    (case,) = cases(f"pbe_features/large-grass-128x128-{pooling}-absolute", large=True)
    image, right = case.inputs["image"], case.run(single)
    assert assert_conforms(case, right, "float32") < 0.1
    signed = Model(keys=lambda band: band).pbe_features(image, pooling=pooling)
    for wrong in (0 * right, 1.001 * right, single(image, patch=3, pooling=pooling), signed):
        with pytest.raises(AssertionError):
            assert_conforms(case, wrong, "float32")


def with_running_sums(terms, positions, reach):
    """Slide a float32 sum down the columns and along the rows, the least exact way that passes."""
    for _ in range(2):
        padded = np.pad(terms.astype(np.float32), [(2 * reach + 1, reach), (0, 0)])
        steps = padded[2 * reach + 1 :] - padded[: -2 * reach - 1]
        terms = np.cumsum(steps, axis=0, dtype=np.float32)[reach:].T
    return np.maximum(terms[tuple(positions.T)], 0) / RIGHT.patch_sizes(terms, positions, reach)


def with_a_seam(terms, positions, reach):
    """Clip the patches of one row, as the edge of a tile would."""
    means, on_seam = RIGHT.patch_means(terms, positions, reach), positions[:, 0] == 128
    means[on_seam] = RIGHT.patch_means(terms[128:], positions[on_seam] - [128, 0], reach)
    return means


@pytest.mark.parametrize("energy", ["absolute", "squared", "rms"])
def test_float32_passes_running_sums_on_a_photograph_but_no_seam(energy):
    case = image_case("pbe_features", texref.sample_image("grass"), level=1, energy=energy)
    running, seamed = (Model(patch_means=each) for each in (with_running_sums, with_a_seam))
    assert 0 < assert_conforms(case, case.run(running.pbe_features), "float32") < 0.25
    with pytest.raises(AssertionError):
        assert_conforms(case, case.run(seamed.pbe_features), "float32")


def test_the_tolerance_of_an_energy_counts_rows_columns_and_the_patch():
    case = reference_case("patch_energy", "ones", {"band": [[1.0] * 300] * 100, "row": 0, "col": 0})
    assert case.tolerances["float32"] == pytest.approx((100 + 300 + 25 + 2) * 2**-22, rel=0.05)
    assert case.tolerances["float64"] == pytest.approx((100 * 300 + 2) * 2**-42, rel=0.05)


def sum_in_order(terms):
    return np.cumsum(terms, axis=-1, dtype=np.float32)[..., -1]


def single_vote(train, labels, query, k=1):
    squares = sum_in_order(np.square(train.astype(np.float32) - query.astype(np.float32)))
    return Counter(labels[np.argsort(squares, kind="stable")[:k]]).most_common(1)[0][0]


def single_features(image):
    totals = np.cumsum(RIGHT.histogram(RIGHT.gf_operator(image)), dtype=np.float32)
    return totals / np.sqrt(sum_in_order(totals * totals))


def single_distance(a, b):
    return np.sqrt(sum_in_order(np.square(a.astype(np.float32) - b.astype(np.float32))))


@pytest.mark.parametrize(
    ("operation", "function"),
    [
        ("gf_features", single_features),
        ("euclidean_distance", single_distance),
        ("knn_classify", single_vote),
    ],
)
def test_the_worst_order_of_float32_sums_passes(operation, function):
    assert diagnosis(operation, function, True, "float32") is None
