"""The frozen cases of real size: that they are the core's, and what they catch."""

import json
import sys
from collections import Counter

import numpy as np
import pytest

import texref
from tests.oracle.local_port import Local, diagnosis
from tests.regenerate.digests import core_digest
from tests.support import SPEC
from texref.oracle import ReferenceChangedError, assert_conforms, cases
from texref.oracle.model import RIGHT, Model
from texref.oracle.operations import LAYOUTS, laid_out
from texref.oracle.reports.failure import fields
from texref.oracle.run import conform
from texref.oracle.suite import real_sizes
from texref.oracle.suite.case import reference_case
from texref.oracle.timing import TIMED


@pytest.mark.parametrize("operation", TIMED)
def test_the_digests_are_those_of_the_plain_loops(operation):
    frozen = json.loads(real_sizes.DIGESTS.read_bytes())[operation]
    plans = {plan.name: plan for plan in real_sizes.plans(operation)}
    assert list(plans) == list(frozen), "run: python -m tests.regenerate.digests"
    small = [c.name for c in cases(operation, large=True) if c.arrays and c.size < 5000]
    for name in [TIMED[operation], *small[::25]]:
        assert core_digest(texref, operation, plans[name]) == frozen[name]


def test_ids_are_unique_and_the_default_cases_stay_small():
    ids = [case.id for case in cases(large=True, layouts=True)]
    assert len(set(ids)) == len(ids)
    assert not any(case.arrays or case.layout for case in cases())


def test_a_model_that_is_off_in_one_element_is_refused(monkeypatch):
    def off(image):
        result = Model().gf_operator(image)
        result[100, 100] ^= 1
        return result

    plan = next(p for p in real_sizes.plans("gf_operator") if p.name == TIMED["gf_operator"])
    monkeypatch.setitem(vars(RIGHT), "gf_operator", off)
    with pytest.raises(ReferenceChangedError):
        real_sizes._frozen_answer("gf_operator", plan)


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


def tail(image):
    result = RIGHT.gf_operator(image)
    result[:, result.shape[1] // 32 * 32 or None :] *= result.shape[1] < 32
    return result


def seams(image):
    result = RIGHT.gf_operator(image)
    result[:, 63::64] ^= 1
    return result


def threads(image):
    result = RIGHT.gf_operator(image)
    result[np.arange(1, 4) * len(result) // 4] ^= len(result) > 100
    return result


def skips_flat(image):
    looks_flat = image.size > 4096 and (image[::8, ::8] == image[0, 0]).all()
    return RIGHT.gf_operator(np.full_like(image, image[0, 0]) if looks_flat else image)


def lanes(image):
    sums = RIGHT.gf_operator(image).ravel()
    return RIGHT.normalized_cumulative(sum(RIGHT.histogram(sums[n::4]) % 2**16 for n in range(4)))


def uncounted(image):
    sums = RIGHT.gf_operator(image).ravel()
    sums = sums[: len(sums) // 8 * 8] if len(sums) > 1024 else sums
    return RIGHT.normalized_cumulative(RIGHT.histogram(sums))


def short_haar(image, wavelet="haar", mode="periodization", level=3):
    result = RIGHT.wavedec2(image, wavelet, mode, level)
    if wavelet == "haar" and image.dtype == np.uint8:
        result[0] = np.rint(result[0] * 2**level).astype(int).astype(np.int16) / 2**level
    return result


def single_when_large(image, **options):
    coarsest, *levels = RIGHT.wavedec2(image, **options)
    return [coarsest, *levels[:-1], np.array(levels[-1], "f4" if image.size > 5000 else "f8")]


def in_strips(band, positions, patch, energy):
    result = np.empty(len(positions))
    for strip in np.unique(positions[:, 0] // 32):
        inside = positions[:, 0] // 32 == strip
        part = band[32 * strip : 32 * strip + 32]
        result[inside] = RIGHT.energies(part, positions[inside] - [32 * strip, 0], patch, energy)
    return result


def partitioned(band):
    return np.argsort(-RIGHT.keys(band), None, "stable" if band.size < 1000 else "heapsort")


def dropped_tail(a, b):
    end = len(a) // 16 * 16 if len(a) > 300 else None
    return RIGHT.euclidean_distance(a[:end], b[:end])


def best_of_blocks(train, labels, query, k=1):
    if len(train) < 64 * k:
        return RIGHT.knn_classify(train, labels, query, k)
    squares = RIGHT.squares(train, query)
    best = [n + squares[n : n + 64].argmin() for n in range(0, len(train), 64)]
    return RIGHT.knn_classify(train[best], labels[best], query, k)


def first_features(train, labels, query, k=1):
    return RIGHT.knn_classify(train[:, :1024], labels, query[:1024], k)


@pytest.mark.parametrize(
    ("operation", "function", "words"),
    [
        ("gf_operator", tail, "columns left over after dividing by 32"),
        ("gf_operator", seams, "columns lie at multiples of 64"),
        ("gf_operator", threads, "rows lie where 4 equal parts meet"),
        ("gf_operator", skips_flat, "nearly flat"),
        ("histogram", lambda image: RIGHT.histogram(image).clip(0, 65535), "stop rising at 2^16"),
        ("gf_features", lanes, "multiple of 2^16"),
        ("gf_features", uncounted, "pixels left over after dividing by 8 are not counted"),
        ("wavedec2", short_haar, "multiple of 2^16"),
        ("wavedec2", single_when_large, "float32"),
        ("select_coefficients", Model(ranking=partitioned).select_coefficients, "among equal keys"),
        ("pbe_features", Model(ranking=partitioned).pbe_features, "among equal keys"),
        ("pbe_features", Model(energies=in_strips).pbe_features, "at multiples of 32"),
        ("euclidean_distance", dropped_tail, "after the last whole block of 16"),
        ("knn_classify", best_of_blocks, "offers only its nearest"),
        ("knn_classify", first_features, "only the first 1,024 features"),
    ],
)
def test_an_optimisation_bug_is_caught_and_explained(operation, function, words):
    largest = {lanes: 700_000, threads: 50_000, first_features: 10**5}.get(function, 21_000)
    found = diagnosis(operation, function, largest)
    assert found.mistake is None
    assert words in " ".join(text for _, text in fields(found))


def by_quota(band):
    keys = RIGHT.keys(band).ravel()
    parts = np.array_split(np.arange(band.size), 4)
    offered = np.concatenate([p[RIGHT.ranking(keys[p])[: band.size // 20]] for p in parts])
    return offered[RIGHT.ranking(keys[offered])]


def by_shortlist(train, labels, query, k=1):
    kept = np.sort(np.argsort(RIGHT.squares(train[:, ::2], query[::2]))[:40])
    return RIGHT.knn_classify(train[kept], labels[kept], query, k)


def in_row_order(train, labels, query, k=1):
    return RIGHT.vote(labels[np.sort(np.argsort(RIGHT.squares(train, query))[:k])].tolist())


def in_halves(coefficients, **options):
    return RIGHT.waverec2([np.array(each, "f2") for each in coefficients], **options)


def expanded(a, b):
    a, b = a.astype("f4"), b.astype("f4")
    return np.sqrt(max(a @ a + b @ b - 2 * (a @ b), 0))


def short_halo(band, positions, patch, energy):
    result = np.empty(len(positions))
    for strip in np.unique(positions[:, 0] // 128):
        inside, top = positions[:, 0] // 128 == strip, max(128 * strip - 4, 0)
        part = band[top : 128 * strip + 132]
        result[inside] = RIGHT.energies(part, positions[inside] - [top, 0], patch, energy)
    return result


quota = Model(ranking=by_quota).select_coefficients
halo = Model(energies=short_halo).pbe_features
wrapped_keys = Model(keys=lambda band: RIGHT.keys(band) % 2**32).pbe_features


@pytest.mark.parametrize(
    ("pattern", "function", "words", "not_said"),
    [
        ("select_coefficients/large-rising-96*", quota, "a fixed share", "equal keys"),
        ("pbe_features/large-noise-1100x24*", halo, "at multiples of 128", "left over"),
        ("pbe_features/large-brick-72x100-level-5", wrapped_keys, "keys of clause 5.2 wrap", "sum"),
        ("waverec2/large-noise-256x260-haar", in_halves, "float16", "float32's"),
        ("euclidean_distance/large-near-*", expanded, "2ab cancels", "left out"),
        (
            "euclidean_distance/large-noise-10007",
            lambda a, b: RIGHT.euclidean_distance(np.delete(a, 77), np.delete(b, 77)),
            "77",
            "float32",
        ),
        ("knn_classify/large-sphere*-2100x64*", by_shortlist, "are estimated", "the vote is tied"),
        ("knn_classify/large-*-own-1100x8-k-3", in_row_order, "the vote is tied", "estimated"),
    ],
)
def test_a_cause_is_named_and_its_look_alike_is_not(pattern, function, words, not_said):
    chosen, precision = cases(pattern, large=True), "float64"
    precision = "float32" if function in (in_halves, expanded) else precision
    run = conform(Local(precision, **{chosen[0].operation: function}), chosen)
    (found,) = run.diagnoses.values()
    said = " ".join([*found.clues, found.extent or ""])
    assert words in said
    assert not_said not in said


def test_a_wrong_label_is_placed_among_the_samples():
    inputs = {"train": [[9], [1], [3], [2]], "labels": [7, 5, 7, 6], "query": [0], "k": 2}
    with pytest.raises(AssertionError) as failure:
        assert_conforms(reference_case("knn_classify", "mine", inputs), 7)
    said = " ".join(str(failure.value).split())
    assert "label 7 first comes at rank 3 (row 2, distance 3)" in said
    assert "tied among 2 labels" in said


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
    assert diagnosis("pbe_features", single, 50_000, "float32") is None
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
    assert diagnosis(operation, function, 400_000, "float32") is None
