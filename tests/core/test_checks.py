import numpy as np
import pytest

import texref
from tests.core.bad_calls import BAD_CALLS
from tests.support import noise


@pytest.mark.parametrize(("name", "arguments", "words"), BAD_CALLS)
def test_bad_arguments_are_refused_with_advice(name, arguments, words):
    with pytest.raises((ValueError, TypeError), match=words):
        getattr(texref, name)(*arguments)


@pytest.mark.parametrize("form", [np.ndarray.tolist, np.asfortranarray, lambda a: a.astype(">u2")])
def test_any_container_of_the_same_pixels_gives_the_same_features(form):
    image = noise(9, 12)
    for features in (texref.gf_features, texref.pbe_features):
        assert np.array_equal(features(form(image)), features(image))


def test_numpy_integers_serve_as_parameters_without_wrapping():
    image = noise(16, 16)
    narrow = texref.pbe_features(image, level=np.uint8(1), percent=np.uint8(90), patch=np.uint8(3))
    assert np.array_equal(narrow, texref.pbe_features(image, level=1, percent=90, patch=3))
