"""A model answer to the lab's properties."""

import numpy as np
import subject
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

byte = st.integers(0, 255)
shapes = array_shapes(min_dims=2, max_dims=2, min_side=3, max_side=6)
images = arrays(np.uint8, shapes)
bands = arrays(float, shapes, elements=st.integers(-9, 9))


@given(byte)
def test_a_byte_is_its_own_inverse(a):
    assert subject.gf_add(a, a) == 0


@given(images)
def test_each_sum_is_of_its_own_nine_pixels(image):
    result = subject.gf_operator(image)
    assert result.shape == (len(image) - 2, len(image[0]) - 2)
    assert result[-1, -1] == np.bitwise_xor.reduce(image[-3:, -3:], axis=None)


@given(byte)
def test_a_flat_image_fills_one_bin(level):
    for value in (level, 255):
        counts = subject.histogram(np.full((17, 17), value))
        assert counts.tolist() == [289 * (k == value) for k in range(256)]


@given(images)
def test_features_rise_from_the_least_sum_and_have_norm_1(image):
    features = subject.gf_features(image)
    assert np.isclose(np.linalg.norm(features), 1)
    assert (np.diff(features) >= 0).all()
    assert np.flatnonzero(features)[0] == subject.gf_operator(image).min()


@given(arrays(float, st.integers(1, 7), elements=st.integers(-9, 9)))
def test_haar_is_sums_and_differences(signal):
    even = np.append(signal, signal[-1:] if len(signal) % 2 else [])
    pairs = [even[::2] + even[1::2], even[::2] - even[1::2]]
    assert np.allclose(np.array(subject.dwt(signal)) * np.sqrt(2), pairs)


def test_horizontal_stripes_show_in_the_finest_ch():
    _, _, (horizontal, vertical, _) = subject.wavedec2([[1] * 4, [0] * 4] * 2, level=2)
    assert np.allclose([horizontal, vertical], [np.ones((2, 2)), np.zeros((2, 2))])


@given(bands, st.integers(1, 100))
def test_selection_is_a_stable_sort(band, percent):
    ranked = sorted(np.ndindex(band.shape), key=lambda place: -abs(band[place]))
    count = max(1, band.size * percent // 100)
    assert subject.select_coefficients(band, percent) == ranked[:count]


@given(bands)
def test_a_patch_at_the_corner_is_clipped(band):
    assert np.isclose(subject.patch_energy(band, 0, 0, 3), np.abs(band[:2, :2]).mean())


@given(byte, byte)
def test_distance_along_a_diagonal(a, b):
    ends = np.array([[a, a], [b, b]], np.uint8)
    assert np.isclose(subject.euclidean_distance(*ends), abs(a - b) * np.sqrt(2))


def test_ties_and_votes():
    assert subject.knn_classify([[1], [-1]], ["b", "a"], [0], 2) == "b"
    assert subject.knn_classify([[1], [2], [3]], ["b", "a", "a"], [0], 3) == "a"
