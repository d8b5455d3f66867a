"""Each method against hand calculation and the properties that define it."""

import numpy as np
import pytest

import texref
from tests.support import noise, symmetries
from texref import METHODS
from texref.baselines import f16b, packets
from texref.baselines.cooccurrence import cooccurrence_features
from texref.baselines.gabor import FREQUENCIES, gabor_features, widths
from texref.baselines.lbp import lbp_features
from texref.baselines.letrist import letrist_features
from texref.baselines.logpolar import best_basis, circle_radii, logpolar_features, sample_circles
from texref.baselines.tswt import dominant_channels, tswt_features
from texref.core.filters import filter_pair, filter_taps
from texref.core.wavelet import flatten
from texref.methods import PARAMETERS
from texref.pipeline.decisions import decide

GRASS = texref.sample_image("grass")[:24, :31]


@pytest.mark.parametrize("name", METHODS)
def test_features_are_finite_and_of_one_length_unless_tiled(name):
    method = METHODS[name]
    flat, textured = method.features(np.full((16, 16), 255)), method.features(GRASS)
    assert np.isfinite(flat).all()
    assert (len(flat) != len(textured)) == method.needs_tile(method.defaults)
    assert all(PARAMETERS[key].check(value) == value for key, value in method.defaults.items())


@pytest.mark.parametrize("name", METHODS)
def test_a_tiny_image_gives_features_or_a_message(name):
    for shape in [(1, 1), (2, 9), (9, 3), (8, 8)]:
        try:
            assert np.isfinite(METHODS[name].features(noise(*shape))).all()
        except ValueError as error:
            assert "it needs" in str(error)


def test_histogram_method_by_hand():
    features = METHODS["histogram"].features([[254, 255], [254, 254]])
    assert features[-3:].tolist() == [0, 0.6, 0.8]


@pytest.mark.parametrize(("points", "mapping", "bins"), [(8, "ri", 36), (24, "riu2", 26)])
def test_lbp_is_exactly_invariant_to_quarter_turns_and_brightness(points, mapping, bins):
    image = noise(12, 15) // 64  # Full of ties.
    expected = lbp_features(image, points, 2, mapping)
    assert len(expected) == bins
    assert expected.sum() == pytest.approx(1)
    for changed in (np.rot90(image), np.rot90(image, 2), 3 * image + 200):
        assert np.array_equal(lbp_features(changed, points, 2, mapping), expected)


def test_lbp_sends_24_points_to_riu2():
    with pytest.raises(ValueError, match="For 24, choose mapping riu2"):
        lbp_features(GRASS, 24, 3)


def test_lbp_of_a_flat_image_has_every_bit_set():
    assert lbp_features(np.full((4, 4), 77))[-1] == 1


def test_packet_energies_do_not_change_under_any_shift_of_the_rows():
    image, filters = (
        np.random.default_rng(0).normal(size=(16, 8)).cumsum(axis=0),
        filter_pair("db2"),
    )
    expected = sorted(best_basis(image, *filters, 3))
    assert len(expected) > 4
    for shift in range(1, 16):
        shifted = np.roll(image, shift, axis=0)
        assert sorted(best_basis(shifted, *filters, 3)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("spacing", "radii"),
    [
        ("logarithmic", 16 * np.log2(np.arange(2, 66)) / np.log2(66)),
        ("geometric", np.geomspace(1, 16, 64)),
    ],
)
def test_logpolar_samples_circles(spacing, radii):
    ramp = np.tile(np.arange(33, dtype=np.uint8), (33, 1))
    expected = 16 + np.outer(np.cos(np.arange(128) * np.pi / 64), radii)
    assert sample_circles(ramp, circle_radii(16, spacing)) == pytest.approx(expected)


def test_logpolar_is_invariant_to_a_quarter_turn():
    assert logpolar_features(np.rot90(GRASS), level=2) == pytest.approx(
        logpolar_features(GRASS, level=2)
    )


def test_letrist_is_invariant_to_quarter_turns_mirrors_brightness_and_contrast():
    image = GRASS // 4
    expected = letrist_features(image)
    assert np.add.reduceat(expected * expected, [0, 144, 288]) == pytest.approx([1, 1, 1])
    for changed in [*symmetries(image)[1::3], 3 * image + 20]:
        assert np.array_equal(letrist_features(changed), expected)


def test_neighbouring_gabor_filters_touch_at_half_height():
    reach = [np.sqrt(2 * np.log(2)) * widths(frequency)[0] for frequency in FREQUENCIES]
    assert np.add(reach[:-1], reach[1:]) == pytest.approx(np.diff(FREQUENCIES))


def test_a_grating_excites_its_own_gabor_filter():
    grating = np.tile(np.rint(128 + 100 * np.cos(2 * np.pi * 3 / 32 * np.arange(32))), (8, 1))
    for image, orientation in ((grating, 0), (grating.T, 3)):
        means = gabor_features(image.astype(np.uint8))[::2].reshape(4, 6)
        assert np.unravel_index(means.argmax(), means.shape) == (1, orientation)
        assert means.max() == pytest.approx(50, rel=0.05)


def test_cooccurrence_of_stripes_by_hand():
    across, _, down, _ = cooccurrence_features(np.tile([0.0, 255.0], (3, 2)), 0.0, 256.0)
    assert across == pytest.approx([31 * 31, np.log(2), -1])
    assert down == pytest.approx([0, np.log(2), 1])


def test_f16b_is_a_mirror_pair_with_a_44_db_stopband():
    low, high = (np.abs(np.fft.rfft(taps, 2000)) for taps in (f16b.LOW, f16b.HIGH))
    assert low * low + high * high == pytest.approx(1, abs=0.01)
    assert 20 * np.log10(low[710:].max()) == pytest.approx(-44, abs=1)


def test_tswt_ignores_brightness():
    assert tswt_features(GRASS // 2 + 90) == pytest.approx(tswt_features(GRASS // 2))


def test_tswt_splits_only_the_strong_nodes():
    energies = np.zeros(20)
    energies[:4] = 10, 2.9, 3, 1
    energies[4:16] = 8, 7, 0, 0, 99, 99, 99, 99, 2, 0, 0, 6  # The 99s are under the unsplit 2.9.
    assert dominant_channels(energies).tolist() == [4, 5, 15, 1, 12]


@pytest.mark.parametrize("wavelet", ["haar", "db3"])
def test_a_packet_trees_bands_have_the_bits_of_wavedec2(wavelet):
    bands = packets.split_nodes(GRASS[np.newaxis], *filter_taps(wavelet))
    assert np.array_equal(bands, flatten(texref.wavedec2(GRASS, wavelet, level=1)))


def test_scaling_comes_from_the_training_set_alone():
    train, labels = np.array([[0.0, 0, 5], [100, 1, 5]]), ["a", "b"]
    queries = np.array([[30.0, 1, 5], [0, 1e6, 5]])
    assert decide(texref.METHODS["gf"], train, labels, queries)[0].label == "a"
    assert decide(texref.METHODS["gabor"], train, labels, queries)[0] == (
        "b",
        1,
        pytest.approx(1.4 * 1.4),
    )
