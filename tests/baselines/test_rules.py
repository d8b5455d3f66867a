"""The decision rules of tswt and regression."""

import numpy as np
import pytest

from tests.support import noise
from texref.baselines.regression import choose_tolerance, fit_lines, regression_rule
from texref.baselines.tswt import tswt_rule

RULES = [(tswt_rule, 2), (regression_rule, 3)]


def decide(rule, classes, queries):
    return list(map(rule(classes), queries))


def cloud(seed, count, channels=20):
    """Rows that share a class's profile, each at its own contrast and with 2% of noise."""
    random = np.random.default_rng(seed)
    profile = random.uniform(5, 15, channels)
    return profile * random.normal(1, 0.05, (count, 1)) * random.normal(1, 0.02, (count, channels))


def test_tswt_weights_by_each_classs_variance():
    tight, loose = (np.tile([[low] * 4, [high] * 4], (50, 1)) for low, high in ((9, 11), (10, 30)))
    # 12 is fewer deviations from the loose class, yet likelier in the tight one. 14.5 is nearer
    # to the tight class's mean, yet likelier in the loose one.
    assert decide(tswt_rule, [tight, loose], np.array([[12.0] * 4, [14.5] * 4])) == [0, 1]


@pytest.mark.parametrize(("rule", "fewest"), RULES)
def test_a_class_with_the_fewest_rows_is_found_beside_large_ones(rule, fewest):
    clouds = [cloud(seed, 60) for seed in range(4)]
    classes = [rows[:count] for rows, count in zip(clouds, (40, fewest, 40, fewest), strict=True)]
    for number, rows in enumerate(clouds):
        assert decide(rule, classes, rows[40:]).count(number) >= 16  # Of 20. Chance is 5.


@pytest.mark.parametrize("rule", [tswt_rule, regression_rule])
@pytest.mark.parametrize("steady", [[0], [0, 1]])
def test_a_channel_with_no_spread_does_not_reject_its_class(rule, steady):
    classes, queries = [cloud(seed, 10, 4) for seed in (0, 1)], cloud(0, 10, 4)
    classes[1][:, 0] += 20 - classes[1][:, 0].mean()
    for number in steady:
        classes[number][:, 0] = 20
    queries[:, 0] = 20.001
    assert decide(rule, classes, queries) == [0] * 10


def test_regression_lines_agree_with_numpy():
    rows = noise(9, 2).astype(float)
    fit = np.polyfit(*rows.T, 1)
    variance = np.square(rows[:, 1] - np.polyval(fit, rows[:, 0])).sum() / 7
    assert np.ravel(fit_lines([rows])) == pytest.approx([0, 1, *fit, np.sqrt(variance * 11 / 9)])


def test_regression_ranks_its_lines_by_correlation():
    rows = cloud(0, 12, 6)
    lines, pairs = fit_lines([rows]), np.triu_indices(6, 1)
    correlations = np.corrcoef(rows.T)
    assert correlations[lines.x[0], lines.y[0]].tolist() == sorted(correlations[pairs])[::-1]


def test_regression_follows_the_line_not_the_nearest_sample():
    x, wobble = np.arange(1.0, 7), np.array([0.1, -0.1] * 3)
    steep, shallow = np.c_[x, 2 * x + wobble], np.c_[x + 47, x + 94 + wobble]
    assert decide(regression_rule, [shallow, steep], np.array([[20.0, 40.0], [2.0, 49.0]])) == [
        1,
        0,
    ]
    with pytest.raises(ValueError, match="3 or more training samples"):
        regression_rule([steep[:2]])


def test_regression_widens_its_tolerance_only_where_held_out_rows_need_it():
    assert choose_tolerance([cloud(seed, 40) for seed in range(3)]) == 3
    # Heavy tails: a row often misses a line of its own class by many deviations.
    random = np.random.default_rng(0)
    wild = [
        10 + random.normal(0, 0.1, 20) + random.standard_t(1.5, (12, 20)) * 0.01 for _ in range(8)
    ]
    assert choose_tolerance(wild) > 3
