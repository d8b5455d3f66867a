"""Rule out the far samples cheaply, so that the core's own loop need only decide among a few.

The error bound is derived in the specification's page on speed.
"""

import inspect
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from texref.core.arrays import Floats, Integers
from texref.core.knn import search, squared_distance
from texref.core.loop import loop

Singles = NDArray[np.float32]
UNIT = 2.0**-24  # float32's relative rounding error.
UNDERFLOW = 2.0**-120  # More than underflow can cost for each feature.
LARGEST_SQUARE = 2.0**120  # Below it, no sum here can overflow.
LONGEST = 2**20  # Features. The bound's constants hold up to here.
FEWEST_QUERIES = 3  # That repay centring the training set.
MOST_QUERIES, MOST_ESTIMATES = 256, 2**22  # At one time.


def shortlisted_search(train: Floats, queries: Floats, k: int) -> tuple[Integers, Floats]:
    """Give the bits of the core's ``search``, for less work."""
    search_all: Callable[..., tuple[Integers, Floats]] = inspect.unwrap(search)
    if len(queries) < FEWEST_QUERIES or train.shape[1] > LONGEST:
        return search_all(train, queries, k)
    centre = train[:: max(len(train) // 64, 1)].mean(axis=0)  # Any point near the samples serves.
    (samples, A), (points, B) = _centred(train, centre), _centred(queries, centre)
    if max(A.max(), B.max()) > LARGEST_SQUARE:
        return search_all(train, queries, k)
    rows, squares = np.empty((len(queries), k), np.int64), np.empty((len(queries), k))
    step = min(MOST_QUERIES, MOST_ESTIMATES // len(train) + 1)
    for part in (slice(first, first + step) for first in range(0, len(queries), step)):
        q, row = shortlist(samples, A, points[part], B[part], k)
        found = _squares_of_pairs(train, row, queries[part], q)
        order = np.lexsort((found, q))  # By query, then by distance. Ties keep their order.
        first_k = order[np.searchsorted(q, np.arange(q[-1] + 1))[:, np.newaxis] + np.arange(k)]
        rows[part], squares[part] = row[first_k], found[first_k]
    return rows, squares


def shortlist(
    samples: Singles, A: Singles, points: Singles, B: Singles, k: int
) -> tuple[Integers, Integers]:
    """Return, in order, the pairs of a query and a sample that may be among its k nearest."""
    count, n = samples.shape
    slack = 3 * (n + 8) * UNIT
    # A squared distance lies within slack · (A + B) of A + B − 2 x·q. B moves all alike.
    bounds = (-2 * points) @ samples.T
    bounds += (1 + slack) * A
    # The k-th least of the minima of some groups has at least k samples at or below it.
    size = max(count // max(128, 8 * k), 1)
    minima = bounds[:, : count // size * size].reshape(len(points), size, -1).min(axis=1)
    kth = np.partition(minima, k - 1, axis=1)[:, k - 1]
    bounds -= 2 * slack * A  # From upper bounds to lower ones.
    possible = bounds <= (kth + 2 * (slack * B + n * UNDERFLOW))[:, np.newaxis]
    return np.divmod(np.flatnonzero(possible), count)


@loop
def _squares_of_pairs(train: Floats, row: Integers, queries: Floats, q: Integers) -> Floats:
    squares = np.empty(len(q))
    for i in range(len(q)):
        squares[i] = squared_distance(train[row[i]], queries[q[i]])
    return squares


def _centred(rows: Floats, centre: Floats) -> tuple[Singles, Singles]:
    """Return rows less the centre, and their squared lengths. Either may be infinite."""
    with np.errstate(all="ignore"):
        singles = np.subtract(rows, centre, out=np.empty(rows.shape, np.float32))
        return singles, np.einsum("ij,ij->i", singles, singles)
