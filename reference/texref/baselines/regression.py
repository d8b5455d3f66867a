"""The linear regression model and its decision rule (Wang and Yong, 2008)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from texref.baselines.moments import LEAST_VARIANCE, steadied
from texref.baselines.packets import packet_energies
from texref.core.arrays import Floats, Integers
from texref.core.checks import InputError, as_image
from texref.core.filters import Wavelet

TOLERANCES = (3.0, 4.0, 6.0, 8.0, 12.0, 16.0, 24.0, 32.0)  # Deviations.
LINES = 256  # That each class keeps.
FOLDS = 4
MOST_TRIED = 16  # Held-out rows of each class in a fold.


class Lines(NamedTuple):
    """y = slope · x + intercept, for channels x and y. Each class has a row, best line first."""

    x: Integers
    y: Integers
    slope: Floats
    intercept: Floats
    deviation: Floats


def regression_features(image: ArrayLike, wavelet: Wavelet = "db4", level: int = 3) -> Floats:
    """Return the energies of the packet tree's last level: 64 at level 3."""
    return packet_energies(as_image(image), wavelet, level)[-1]


def regression_rule(classes: list[Floats]) -> Callable[[Floats], int]:
    """Return a function that tests a query against each class's lines until one class is left."""
    if min(len(rows) for rows in classes) < 3:
        raise InputError("regression needs 3 or more training samples of every class to fit a line")
    lines, tolerance = fit_lines(classes), choose_tolerance(classes)
    return lambda query: last_class_left(misses(lines, query), tolerance)


def fit_lines(classes: list[Floats]) -> Lines:
    """Fit each class a line to every pair of channels by least squares, and keep the best."""
    x, y = np.triu_indices(classes[0].shape[1], 1)
    means = np.array([rows.mean(axis=0) for rows in classes])
    slopes, residuals, totals = np.empty((3, len(classes), len(x)))
    for c, rows in enumerate(classes):
        sums = np.einsum("nx,ny->xy", rows - means[c], rows - means[c])
        slopes[c] = sums[x, y] / (sums[x, x] + LEAST_VARIANCE)
        residuals[c], totals[c] = np.maximum(sums[y, y] - slopes[c] * sums[x, y], 0), sums[y, y]
    counts = np.array([float(len(rows)) for rows in classes])
    # A new sample also meets the errors of the slope and the intercept, each about 1/n.
    variances = steadied(residuals, counts - 2) * (1 + 2 / counts[:, np.newaxis])
    explained = np.sign(slopes) * (totals - residuals) / (totals + LEAST_VARIANCE)  # ± r²
    best = np.argsort(-explained, axis=1, kind="stable")[:, :LINES]
    each = np.arange(len(classes))[:, np.newaxis]
    x, y, slope = x[best], y[best], slopes[each, best]
    intercept = means[each, y] - slope * means[each, x]
    return Lines(x, y, slope, intercept, np.sqrt(variances[each, best]))


def misses(lines: Lines, query: Floats) -> Floats:
    """Return how many deviations a query lies from each line."""
    x, y, slope, intercept, deviation = lines
    distances: Floats = np.abs(query[y] - slope * query[x] - intercept) / deviation
    return distances


def last_class_left(missed_by: Floats, tolerance: float) -> int:
    """Drop each class at its first line that misses by more than the tolerance.

    Of the classes that last longest, the one that has missed least so far wins.

    >>> last_class_left(np.array([[0, 4, 0], [2, 2, 5], [1, 2, 9]]), 3)
    1
    """
    within = missed_by <= tolerance
    passed = np.where(within.all(axis=1), within.shape[1], within.argmin(axis=1))
    left = np.flatnonzero(passed == passed.max())
    return int(left[np.square(missed_by[left, : passed.max() + 1]).sum(axis=1).argmin()])


def choose_tolerance(classes: list[Floats]) -> float:
    """Return the tolerance that classifies held-out training rows best; the least, of equals.

    Lines are chosen for fitting their own samples, so new samples miss them by more than their
    deviations say. Each fold holds out a run of rows, to keep the tiles of one image together.
    """
    right = np.zeros(len(TOLERANCES))
    for fold in range(FOLDS):
        runs = [np.array_split(np.arange(len(rows)), FOLDS)[fold] for rows in classes]
        lines = fit_lines([np.delete(classes[c], run, axis=0) for c, run in enumerate(runs)])
        for c, run in enumerate(runs):
            for query in classes[c][run[:: len(run) // MOST_TRIED + 1]]:
                missed_by = misses(lines, query)
                right += [last_class_left(missed_by, each) == c for each in TOLERANCES]
    return TOLERANCES[right.argmax()]
