import numpy as np
import pytest

import texref
from tests.core.bad_calls import BAD_CALLS
from tests.support import noise
from texref.core.checks import as_counts, as_image


@pytest.mark.parametrize(("name", "arguments", "words"), BAD_CALLS)
def test_bad_arguments_are_refused_with_advice(name, arguments, words):
    with pytest.raises((ValueError, TypeError), match=words):
        getattr(texref, name)(*arguments)


@pytest.mark.parametrize(
    "form", [np.ndarray.tolist, np.asfortranarray, np.ma.array, lambda a: a.astype(">u2")]
)
def test_any_container_of_the_same_pixels_gives_the_same_features(form):
    image = noise(9, 12)
    for features in (texref.gf_features, texref.pbe_features):
        assert np.array_equal(features(form(image)), features(image))


def test_numpy_integers_serve_as_parameters_without_wrapping():
    image = noise(16, 16)
    narrow = texref.pbe_features(image, level=np.uint8(1), percent=np.uint8(90), patch=np.uint8(3))
    assert np.array_equal(narrow, texref.pbe_features(image, level=1, percent=90, patch=3))


def test_lists_may_hold_0_and_255_and_results_have_their_stated_types():
    image = [[0, 255, 7]] * 3
    assert texref.gf_operator(image).dtype == np.uint8
    assert texref.histogram(image).dtype == np.int64
    assert type(texref.knn_classify([[0]], np.array([4]), [0])) is int


def test_the_batch_functions_take_one_neighbour_by_default():
    assert texref.nearest_neighbours([[0], [1]], [[0]])[0].tolist() == [[0]]
    assert texref.knn_classify_batch([[0]], ["a"], [[5]]) == ["a"]


def test_the_loops_get_one_type_and_layout():
    counts = np.ones(256, np.int32)
    assert as_counts(counts).dtype == np.int64
    for image in (np.asfortranarray(noise(3, 4)), np.int32(noise(3, 4))):
        assert as_image(image).flags.c_contiguous
        assert as_image(image).dtype == np.uint8
