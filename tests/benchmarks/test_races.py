import pytest


def test_each_peer_does_the_same_job():
    for name in ("numba", "pywt", "scipy", "skimage", "sklearn"):
        pytest.importorskip(name)
    from tests.benchmarks.races import races

    small = list(races(large=False))
    assert len(small) == 12
    for race in small:
        race.check()
