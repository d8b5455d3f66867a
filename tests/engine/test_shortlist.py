"""The shortlist needs no numba, so these run it around the plain loops."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import texref
from tests.support import noise
from texref.core.knn import squared_distance
from texref.engine import shortlist
from texref.engine.shortlist import shortlisted_search

SCALES = [1e-320, 1e-170, 1e-45, 1e-38, 1e-23, 1e-19, 1 / 7, 1e9, 3e17, 1e19, 1e38, 1e80]


@st.composite
def searches(draw):
    """Few levels give duplicates. Jitter below float32's grain gives ties that are not quite so."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    samples, length = draw(st.integers(1, 24)), draw(st.sampled_from([1, 2, 5, 33]))
    rows = random.integers(0, draw(st.sampled_from([2, 3, 1000])), (samples + 4, length))
    rows = rows + random.random(rows.shape) * draw(st.sampled_from([0, 1e-12, 1e-8, 1e-6]))
    rows[random.random(len(rows)) < draw(st.sampled_from([0, 0.1, 0.5]))] += draw(
        st.sampled_from([1e3, 1e7, 1e15])
    )
    rows = (rows + draw(st.sampled_from([0, 1e9]))) * draw(st.sampled_from(SCALES))
    return rows[4:], rows[:4]


@settings(max_examples=300)
@given(searches())
def test_it_gives_the_plain_bits_for_every_k(search):
    train, queries = search
    rows, squares = texref.nearest_neighbours(train, queries, len(train))
    for k in range(1, len(train) + 1):
        found = shortlisted_search(train, queries, k)
        assert found[0].tolist() == rows[:, :k].tolist()
        assert found[1].tobytes() == squares[:, :k].tobytes()


@pytest.mark.parametrize("offset", [0, 1e9])
def test_it_rules_out_nearly_all(offset, monkeypatch):
    monkeypatch.setattr(shortlist, "MOST_ESTIMATES", 1000)  # Several parts.
    train, queries = noise(300, 64) / 7 + offset, noise(20, 64, seed=1) / 7 + offset
    exact = np.square(train - queries[:, np.newaxis]).sum(axis=2).argsort(axis=1)[:, :3]
    measured = []
    monkeypatch.setattr(
        shortlist, "squared_distance", lambda a, b: measured.append(1) or squared_distance(a, b)
    )
    assert shortlisted_search(train, queries, 3)[0].tolist() == exact.tolist()
    assert 3 * 20 <= len(measured) <= 4 * 20


@pytest.mark.parametrize("k", [1, 3, 40])
def test_many_tied_samples_in_several_parts(k, monkeypatch):
    monkeypatch.setattr(shortlist, "MOST_QUERIES", 4)
    train, queries = noise(700, 3) // 32 / 7, noise(9, 3, seed=1) // 32 / 7
    plain, found = (
        texref.nearest_neighbours(train, queries, k),
        shortlisted_search(train, queries, k),
    )
    assert [each.tolist() for each in found] == [each.tolist() for each in plain]
