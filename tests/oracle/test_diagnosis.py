import numpy as np
import pytest

from tests.oracle.local_port import diagnosis
from texref.oracle import assert_conforms, cases
from texref.oracle.mistakes import MISTAKES
from texref.oracle.model import RIGHT
from texref.oracle.operations import OPERATIONS
from texref.oracle.reports.failure import diagnosis_lines
from texref.oracle.suite.case import reference_case


def mistake(name):
    return next(each for each in MISTAKES if each.name == name)


@pytest.mark.parametrize("each", MISTAKES, ids=lambda each: each.name)
def test_the_vectors_catch_and_name_every_mistake(each):
    found = diagnosis(each.operation, getattr(each.model, each.operation))
    assert found.mistake is each
    assert found.clauses == (each.clause,)


@pytest.mark.parametrize(
    ("name", "pipeline"),
    [
        ("centre-left-out", "gf_features"),
        ("l1-norm", "gf_features"),
        ("bands-swapped", "pbe_features"),
        ("signed-ranking", "pbe_features"),
        ("manhattan-distance", "knn_classify"),
    ],
)
def test_a_mistake_is_traced_from_a_port_that_has_only_the_pipeline(name, pipeline):
    found = diagnosis(pipeline, getattr(mistake(name).model, pipeline))
    assert (found.mistake.name, found.earliest) == (name, mistake(name).operation)


def test_an_unknown_fault_is_traced_to_the_earliest_stage():
    def operator(image):
        return RIGHT.gf_operator(image) // 2

    def features(image):
        return RIGHT.normalized_cumulative(RIGHT.histogram(operator(image)))

    found = diagnosis("gf_features", features, gf_operator=operator, histogram=RIGHT.histogram)
    assert (found.earliest, found.mistake) == ("gf_operator", None)
    assert found.stage.message == "result[0][0] is 110, expected 221"
    assert found.shrunk.outcome.message == "result[0][0] is 0, expected 1"


def unfinished_rows(image):
    result = RIGHT.gf_operator(image)
    result[:, 32:] = 0
    return result


def ties_by_label(train, labels, query, k=1):
    order = np.argsort(labels, kind="stable")
    return RIGHT.knn_classify(train[order], labels[order], query, k)


def with_keys(band, percent=30):
    return [(0, *pair) for pair in RIGHT.select_coefficients(band, percent)]


def flipped(band, percent=30):
    return [(col, row) for row, col in RIGHT.select_coefficients(band, percent)]


@pytest.mark.parametrize(
    ("operation", "function", "clue"),
    [
        ("gf_operator", lambda image: RIGHT.gf_operator(image).T, "transposed"),
        ("gf_operator", lambda image: RIGHT.gf_operator(image).ravel(), "nested differently"),
        ("gf_operator", lambda image: RIGHT.gf_operator(image).squeeze(), "nested differently"),
        ("gf_operator", unfinished_rows, "35 or more columns"),
        ("gf_features", lambda image: RIGHT.gf_features(image).astype("f4"), "float32"),
        ("gf_features", lambda image: RIGHT.gf_features(image) * np.nan, "NaN"),
        (
            "gf_features",
            lambda image: RIGHT.gf_features(image)[:-1],
            "of 255, expected a list of 256",
        ),
        ("gf_features", lambda image: -RIGHT.gf_features(image), "only signs differ"),
        ("gf_features", lambda image: RIGHT.gf_features(image)[::-1], "another order"),
        ("gf_features", lambda image: RIGHT.gf_features(image) * 100, "100 times"),
        ("gf_add", lambda a, b: None, "nothing is returned"),
        ("euclidean_distance", lambda a, b: (RIGHT.euclidean_distance(a, b), 1), "is a list of 2"),
        ("select_coefficients", with_keys, "1 x 3, expected an array of 1 x 2"),
        ("select_coefficients", flipped, "is (1, 0), outside the band, in place of (0, 1)"),
        ("wavedec2", lambda *a, **k: RIGHT.wavedec2(*a, **k)[0], "expected a list of 2"),
    ],
)
def test_a_mistake_outside_the_catalogue_is_described_and_not_named(operation, function, clue):
    found = diagnosis(operation, function)
    assert found.mistake is None
    assert clue in " ".join(text for _, text in diagnosis_lines(found))


def test_another_order_of_ties_is_pointed_out():
    assert diagnosis("knn_classify", ties_by_label).mistake.name == "distance-ties-by-label"


def test_the_assertion_explains_itself():
    (case,) = cases("gf_operator/paper-example")
    assert_conforms(case, np.array([[221]], np.uint8))
    with pytest.raises(AssertionError, match=r"(?s)is 164, expected 221.*2\.1.*centre-left-out"):
        assert_conforms(case, [[221 ^ 121]])
    with pytest.raises(AssertionError):
        assert_conforms(cases("gf_add/1-and-1")[0], False)


@pytest.mark.parametrize(
    ("operation", "inputs"),
    [
        # 2.5 steps is where a key changes, and this lies one bit below.
        ("select_coefficients", {"band": [[np.nextafter(2.5, 0) / 2**20, 3 / 2**20]]}),
        ("knn_classify", {"train": [[0.1 + 0.2], [0.3]], "labels": [0, 1], "query": [0.0]}),
    ],
)
def test_a_case_that_rounding_decides_is_unfair(operation, inputs):
    assert reference_case(operation, "close", inputs).tolerances == {}


def test_the_catalogue_has_bugs_and_readings_in_every_stage():
    assert {each.operation for each in MISTAKES} == set(OPERATIONS) - {"idwt", "waverec2"}
    readings = {each.name for each in MISTAKES if each.reading}
    assert {"zero-padded-border", "signed-ranking", "squared-energy"} <= readings
    assert "centre-left-out" not in readings


def test_a_mistake_that_explains_only_some_failures_is_not_named():
    def histogram(image):
        return RIGHT.histogram(image[1:] if len(image) == 33 else image) % 256

    assert diagnosis("histogram", histogram).mistake is None


def test_a_number_is_no_transpose_of_a_matrix():
    with pytest.raises(AssertionError, match="nested differently"):
        assert_conforms(cases("gf_operator/paper-example")[0], 221)


def test_a_trait_that_passing_cases_share_is_no_clue():
    def operator(image):
        return RIGHT.gf_operator(image) ^ (image.shape in [(3, 4), (5, 7), (8, 5), (4, 67)])

    found = diagnosis("gf_operator", operator)
    assert found.clues == found.purposes == []


def test_a_purpose_is_named_if_most_of_its_cases_fail():
    def distance(a, b):
        return RIGHT.euclidean_distance(a, b) + (a.dtype == "u1" and len(a) >= 40)

    (purpose,) = diagnosis("euclidean_distance", distance, large=True).purposes
    assert purpose.startswith("bytes whose differences")


def test_a_long_input_is_summed_up():
    (case,) = cases("histogram/large-one-speck-128x160", large=True)
    with pytest.raises(AssertionError) as failure:
        assert_conforms(case, [0] * 256)
    assert "from 90 to 91, of which 20,479 are 90" in " ".join(str(failure.value).split())


def spoil(value, change):
    if isinstance(value, list | tuple):
        return [spoil(each, change) for each in value]
    return change(np.asarray(value))


@pytest.mark.parametrize("operation", OPERATIONS)
def test_any_result_at_all_is_diagnosed(operation):
    right = getattr(RIGHT, operation)
    nonsense = [None, "text", [], [[], [1]], {"a": 1}, True, 10**400, [None]]
    changes = [
        lambda a: a * np.nan,
        lambda a: a * 0 - 1.5,
        lambda a: a * 0.0 + 1e308,
        np.array2string,
    ]
    for case in cases(operation)[:: len(cases(operation)) // 4]:
        for result in nonsense + [spoil(case.run(right), change) for change in changes]:
            with pytest.raises(AssertionError, match="clause"):
                assert_conforms(case, result)


def test_a_fault_in_every_kind_of_case_is_blamed_on_none():
    found = diagnosis("dwt", lambda *a, **k: np.float32(RIGHT.dwt(*a, **k)), large=True)
    assert found.purposes == []


def test_one_wrong_number_gets_no_clue():
    for case in cases("euclidean_distance")[1:]:
        with pytest.raises(AssertionError) as failure:
            assert_conforms(case, 0.86 * case.expected + 256)
        assert "clue" not in str(failure.value)


@pytest.mark.parametrize("operation", OPERATIONS)
@pytest.mark.parametrize("change", [lambda a: a * np.nan, lambda a: a + 1e308, np.array2string])
def test_any_port_at_all_is_shrunk_and_reported(operation, change):
    right = getattr(RIGHT, operation)
    found = diagnosis(operation, lambda *a, **k: spoil(right(*a, **k), change))
    assert "clause" in dict(diagnosis_lines(found))
    assert found.shrunk.outcome.failed
