import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import images, noise
from texref import patch_energy, pbe_features, select_coefficients, wavedec2
from texref.core.patch_energy import ENERGIES, flatten

percents = st.integers(1, 100)


@given(images(1), percents)
def test_selection_is_the_start_of_a_stable_sort_by_magnitude(image, percent):
    band = image // 32 - 4.0
    ranking = sorted(np.ndindex(band.shape), key=lambda place: -abs(band[place]))
    assert select_coefficients(band, percent) == ranking[: max(1, band.size * percent // 100)]


def test_the_count_is_exact_where_floats_fall_short():
    assert int(0.7 * 90) == 62
    assert len(select_coefficients(np.ones((9, 10)), 70)) == 63


def test_rounding_noise_does_not_change_the_selection():
    band = wavedec2(noise(16, 16) // 64, level=1)[1][0]
    jitter = np.random.default_rng(0).normal(0, 1e-12, band.shape)
    assert select_coefficients(band + jitter) == select_coefficients(band)


@pytest.mark.parametrize(
    ("energy", "expected"), [("absolute", 25 / 6), ("squared", 163 / 6), ("rms", (163 / 6) ** 0.5)]
)
def test_energies_by_hand(energy, expected):
    assert patch_energy([[1, -7, 4], [4, 0, 9]], 1, 1, 3, energy) == pytest.approx(expected)


@given(images(4, 10), percents, st.sampled_from([1, 3, 7]), st.sampled_from(ENERGIES))
def test_features_are_the_public_stages_joined(image, percent, patch, energy):
    ranked = [
        [patch_energy(band, *place, patch, energy) for place in select_coefficients(band, percent)]
        for band in flatten(wavedec2(image, "db2", level=2))
    ]

    def features(pooling):
        return pbe_features(image, "db2", 2, percent, patch, pooling, energy).tolist()

    assert features("ranked") == [value for band in ranked for value in band]
    assert features("sorted") == [value for band in ranked for value in sorted(band)[::-1]]
    assert features("mean") == pytest.approx([np.mean(band) for band in ranked])


def test_brightness_changes_only_the_features_of_ca():
    image = noise(16, 16) // 2
    before, after = (pbe_features(each, level=1, pooling="mean") for each in (image, image + 50))
    assert after - before == pytest.approx([100, 0, 0, 0], abs=1e-9)


def test_a_mirror_changes_the_features_by_choosing_other_ties():
    image = noise(16, 16) // 128
    assert np.abs(pbe_features(image) - pbe_features(image[:, ::-1])).max() > 0.01
