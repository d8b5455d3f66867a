"""Make the real-size inputs of chapter 6. Each operation has a function of its name.

A label says little, so most votes are rigged: losing any one neighbour changes the winner.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product

import numpy as np

from texref.oracle.model import RIGHT, Array
from texref.oracle.suite.large_inputs import (
    NamedInput,
    Purpose,
    doubles,
    named,
    photo,
    reals,
    shorts,
    touched,
    uniform,
)

BYTES = "bytes whose differences, squares or sum overflow a narrow integer"
OFFSET = "close vectors far from zero, whose gap float32 or |a|^2 + |b|^2 - 2ab loses"


@cache
def _features(operation: str, side: int) -> Array:
    """Describe the tiles of the three photographs, one photograph after another."""
    corners = list(product(range(0, 513 - side, side), repeat=2))
    images = [photo(name, 512, 512) for name in ("brick", "grass", "gravel")]
    tiles = (image[r : r + side, c : c + side] for image in images for r, c in corners)
    rows = np.array([getattr(RIGHT, operation)(tile) for tile in tiles])
    return rows.astype(np.float32).astype(float)


def euclidean_distance() -> Iterator[NamedInput]:
    def pair(kind: str, purpose: str, both: Array) -> NamedInput:
        return named(kind, purpose, a=both[0], b=both[1])

    yield pair("gf", Purpose.PAPERS, _features("gf_features", 64))
    yield pair("pbe", Purpose.PAPERS, _features("pbe_features", 128))
    for length in range(1, 71):
        yield pair("length", Purpose.WIDTHS, reals(2, length))
    for length in (96, 160, 192, 320, 960, 1920, 12_288):
        yield pair("noise", Purpose.LANES, reals(2, length))
    for length in (128, 512, 1024, 4096, 65_536):
        yield pair("noise", Purpose.POWERS, reals(2, length))
    for length in (1031, 10_007, 70_001, 300_007):
        yield pair("noise", Purpose.ODD_FRAME, reals(2, length))
    for length in (40, 300, 4909, 40_000, 140_000, 1_200_000):
        yield pair("bytes", BYTES, uniform(2, length) % 8 + np.array([[0], [248]], np.uint8))
    yield pair("mixed-bytes", BYTES, uniform(2, 4909))
    for length in (40, 256, 4909):
        yield pair("near", OFFSET, reals(length) * 64 + reals(2, length) / 16)
    for place in (0, 1023, 1024, 2500, 4908):
        both = np.array([reals(4909)] * 2)
        both[1, place] += 1 / 16
        yield pair(f"differ-at-{place}", "vectors that differ in one element only", both)
    for length in (256, 4909):
        yield pair("offset", OFFSET, doubles(2, length) / 64 + 10**7)
        yield pair("doubles", Purpose.DOUBLES, doubles(2, length))
        yield pair("tiny", Purpose.DOUBLES, doubles(2, length) / 2.0**200)
        yield pair("huge", Purpose.DOUBLES, doubles(2, length) * 2.0**200)
    yield pair("first", Purpose.AGAIN, reals(2, 500))
    yield pair("touched", Purpose.AGAIN, touched(reals(2, 500)))
    yield pair("layout", Purpose.LAYOUT, reals(2, 333))


def _offsets(samples: int, length: int, seed: object = 0) -> Array:
    """Return sixteenths in rows that grow longer: clearly so for the first few hundred."""
    rows = shorts(samples, length, seed=seed) | 1
    norms = np.sqrt((rows * rows).sum(axis=1) / length)
    radii = 64 + np.minimum(np.arange(samples), 400)
    return np.asarray(np.rint(rows * (8 * radii / norms)[:, np.newaxis]) / 16)


def _rigged(
    kind: str, purpose: str, query: Array, rows: Array, k: int, places: Sequence[int] = ()
) -> Iterator[NamedInput]:
    """Put the nearest rows at ``places`` and shuffle the rest. Then rig two votes.

    In one, each sample is its own class, so the nearest wins. In the other, the last two of
    the k neighbours win, and lose to the nearest if the next sample gets in.
    """
    n = len(rows)
    rows = rows[np.argsort(RIGHT.squares(rows, query), kind="stable")]
    shuffled = np.argsort(shorts(n, seed=(kind, k)), kind="stable")
    chosen = np.array(places, np.int64) % n
    ranks = np.argsort(np.concatenate([chosen, shuffled[~np.isin(shuffled, chosen)]]))
    train = rows[ranks]
    if k < 3 or (k < 7 and train.size < 140_000):
        labels = np.argsort(shorts(n), kind="stable") % 2**16  # Their order is not the rows'.
        yield named(f"{kind}-own", purpose, train=train, labels=labels, query=query, k=k)
    if k >= 3:
        by_rank = np.array([0, *range(2, k - 1), 1, 1, *[0] * (n - k)])
        yield named(kind, purpose, train=train, labels=by_rank[ranks], query=query, k=k)


def _around(
    kind: str, purpose: str, samples: int, length: int, k: int, places: Sequence[int] = ()
) -> Iterator[NamedInput]:
    """Rig the votes of samples that lie around a query at ever greater distances."""
    query = reals(length)
    return _rigged(kind, purpose, query, query + _offsets(samples, length), k, places)


def _real_features() -> Iterator[NamedInput]:
    real = "the papers' features of real photographs, with k above 1"
    for kind, rows in (
        ("gf", _features("gf_features", 64)),
        ("pbe", _features("pbe_features", 128)),
    ):
        step = 1 if kind == "gf" else 3  # So that a request stays under 2 MB.
        train, labels = rows[1::step], (np.arange(len(rows)) * 3 // len(rows))[1::step]
        yield named(f"{kind}-photos", real, train=train, labels=labels, query=rows[0], k=1)
        for k in (3, 5):
            yield from _rigged(kind, real, rows[0], train, k)


def _sizes() -> Iterator[NamedInput]:
    last = "the nearest samples last of all, after whole blocks or threads' shares"
    for samples in (*range(8, 26), 48, 96, 100, 128, 192, 1000, 1024, 1031, 4320, 10_007):
        yield from _around("last", last, samples, 8, 1, [-1])
    for samples, length in [(101, 256), (1031, 12), (70_001, 3)]:
        yield from _around("last", last, samples, length, 5, range(-5, 0))
    for (samples, length), k in product(
        [(96, 96), (480, 32), (104, 256), (14, 4909)], (1, 3, 5, 9)
    ):
        yield from _around("noise", "long vectors with k above 1", samples, length, k)
    yield from _around("noise", Purpose.LONG, 9, 70_001, 3)
    for k in (4, 8, 10, 16, 17, 32, 33, 65, 129, 300):
        yield from _around("noise", "a k too large for a fixed list of neighbours", 700, 12, k)
    deciding = "vectors that differ in one feature only, which no tail or sample may skip"
    lengths = (*range(2, 36), 48, 64, 96, 100, 256, 1031, 4909)
    for length, place in [*((n, n - 1) for n in lengths), (256, 0), (256, 129), (4909, 2051)]:
        rows = np.tile(reals(length), (9, 1))
        rows[:, place] += np.arange(1, 10)
        yield from _rigged(f"feature-{place}", deciding, reals(length), rows, 1, [5])


def _orders() -> Iterator[NamedInput]:
    together = "all k neighbours side by side, where each block or thread must keep k"
    seam = "neighbours on both sides of a block's edge"
    first = "the nearest sample first, so an early exit must compare with the kth, not the best"
    for samples, length in [(300, 64), (130, 256), (2100, 8), (10, 4909)]:
        for k in (3, 5):
            yield from _around("together", together, samples, length, k, range(3, 3 + k))
            yield from _around("best-first", first, samples, length, k, [0])
    for edge in (32, 64, 128, 256, 512, 1024, 2048):
        yield from _around(f"edge-{edge}", seam, 2100, 10, 4, [edge - 9, edge + 9, edge - 1, edge])
    for kind, places in (("rising", range(500)), ("falling", range(499, -1, -1))):
        yield from _around(kind, "samples in order of their distance", 500, 64, 5, places)
    rows = reals(256) + _offsets(200, 256)
    rows[0] = reals(256)
    match = "a sample equal to the query, which must not end the search"
    yield from _rigged("exact", match, reals(256), rows, 3, [0])


def _near_ties() -> Iterator[NamedInput]:
    """All samples lie on one sphere, but for a few that are nearer by what float32 can tell.

    So any estimate of the distances ranks the true neighbours at random.
    """
    near = "many samples at almost one distance, where an approximate or pruned search goes wrong"
    sizes = [(130, 256), (1040, 256), (2100, 64), (4320, 256), (10_007, 16)]
    for (samples, length), k in [*product(sizes, (1, 3)), ((40, 4909), 3), ((480, 4909), 1)]:
        rows = shorts(samples, length, seed=k) | 1
        query = shorts(length) >> (4 if 150_000 < rows.size < 10**6 else 1)  # To stay under 2 MB.
        radii = 2000 * (1 + (length + 300) / 2**21 * np.minimum(np.arange(samples), k + 1))
        scales = radii / np.sqrt((rows * rows).sum(axis=1) / length)
        train = query + np.rint(rows * scales[:, np.newaxis])
        yield from _rigged("sphere", near, query / 1, train, k)


def _precisions() -> Iterator[NamedInput]:
    close = "distances too close for float32 to tell apart"
    for (samples, length), k in product([(70, 256), (1100, 8), (6, 4909)], (1, 3)):
        query, offsets = doubles(length), _offsets(samples, length)
        yield from _rigged("offset", OFFSET, query + 10**9, query + offsets / 64 + 10**9, k)
        yield from _rigged("tiny", Purpose.DOUBLES, query / 2.0**90, (query + offsets) / 2.0**90, k)
        rows = query + np.where(uniform(samples, length) < 128, -1.0, 1.0)
        rows[:, 0] = query[0] + 1 + np.arange(samples) * length / 2**27
        yield from _rigged("close", close, query, rows, k)
        rows = reals(length) * 64 + offsets / 16
        yield from _rigged("fine", OFFSET, reals(length) * 64, rows, k)
    for length in (300, 4909, 70_001):
        rows = uniform(6, length) % 4 + np.array([[10], [60], [130], [200], [249], [251]])
        yield from _rigged(
            "bytes", BYTES, np.zeros(length, np.uint8), rows.astype(np.uint8), 1, [3]
        )


def _ties() -> Iterator[NamedInput]:
    twins = "equal samples far apart, where the earlier must win across blocks and threads"
    for (samples, length), k in product([(70, 256), (1100, 16), (5000, 4)], (1, 3, 5)):
        query = uniform(length) / 1
        train = query + (uniform(samples, length) % 5 + 2)
        for seed, places in enumerate([range(5, samples, samples // 7), range(14, samples, 3)]):
            rows, labels = train.copy(), np.full(samples, 0)
            rows[places] = query + 1
            votes = [7, *range(2, k - 1), 1, 1][:k]
            labels[places] = (votes + [0 if k == 1 else 7] * samples)[: len(places)]
            yield named(f"twins-{seed}", twins, train=rows, labels=labels, query=query, k=k)
    tied = "a tied vote among many samples, which goes to the class with the nearest member"
    query = reals(64)
    train = query + _offsets(400, 64)[::-1]
    for name, votes in [("high", [9, 2, 2, 9]), ("low", [2, 9, 9, 2]), ("middle", [5, 9, 2])]:
        labels = np.array([0] * (400 - len(votes)) + votes[::-1])
        yield named(f"vote-{name}", tied, train=train, labels=labels, query=query, k=len(votes))
    many = "labels that need more than 8 or 15 bits"
    for a, b in [(44, 300), (7, 40_000), (255, 65_535)]:
        labels = np.array([0] * 397 + [b, b, a])
        yield named(f"label-{b}", many, train=train, labels=labels, query=query, k=3)


def knn_classify() -> Iterator[NamedInput]:
    yield from (*_real_features(), *_sizes(), *_orders(), *_near_ties(), *_precisions(), *_ties())
    train, labels = reals(150, 90), np.arange(150)
    moved = train.copy()
    moved[77] = train[31] + 1
    for kind, rows, names, query in [
        ("first", train, labels, train[20]),
        ("new-query", train, labels, train[31] + 1),
        ("new-sample", moved, labels, train[31] + 1),
        ("new-labels", moved, labels + 1, train[31] + 1),
    ]:
        yield named(kind, Purpose.AGAIN, train=rows, labels=names, query=query)
    yield from _around("layout", Purpose.LAYOUT, 37, 19, 1)
    yield from _around("layout", Purpose.LAYOUT, 136, 136, 1)
    far = {"train": np.arange(66_000.0, 0, -1)[:, np.newaxis], "query": np.zeros(1)}
    yield NamedInput(
        "large-66000-samples", Purpose.LONG, far | {"labels": np.arange(66_000) // 65_999}
    )
