"""The inverse transform. Neither classifier needs it; it shows that nothing was lost."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from texref.core.arrays import Floats
from texref.core.borders import Mode, is_periodic
from texref.core.checks import InputError, as_reals
from texref.core.filters import Taps, Wavelet, filter_taps
from texref.core.loop import loop


def idwt(
    approximation: ArrayLike,
    detail: ArrayLike,
    wavelet: Wavelet = "haar",
    mode: Mode = "periodization",
) -> Floats:
    """Rebuild a signal from its two halves (clause 4.6).

    The result has even length, so an odd signal comes back with one sample more.

    >>> from texref import dwt
    >>> idwt(*dwt([1, 3, 8, 4, 5])).round(9).tolist()
    [1.0, 3.0, 8.0, 4.0, 5.0, 5.0]
    """
    a, d = as_reals(approximation, "approximation", 1), as_reals(detail, "detail", 1)
    lo, hi = filter_taps(wavelet)
    periodic = is_periodic(mode)
    check_halves(a, d, len(lo), periodic)
    return merge(a, d, lo, hi, periodic)


@loop
def merge(a: Floats, d: Floats, lo: Taps, hi: Taps, periodic: bool) -> Floats:
    """Add lo[j] · a[k] + hi[j] · d[k] to the sample that tap j read for output k."""
    L, m = len(lo), len(a)
    n = 2 * m if periodic else 2 * m - L + 2
    x = np.zeros(n)
    for k in range(m):
        for j in range(L):
            i = (2 * k + L // 2 - j) % n if periodic else 2 * k + 1 - j
            if 0 <= i < n:
                x[i] += lo[j] * a[k] + hi[j] * d[k]
    return x


def waverec2(
    coefficients: Sequence[Any], wavelet: Wavelet = "haar", mode: Mode = "periodization"
) -> Floats:
    """Rebuild an image from the result of ``wavedec2`` (clause 4.7).

    >>> from texref import wavedec2
    >>> waverec2(wavedec2([[9, 7, 1, 3], [5, 1, 1, 7]], level=1)).round(9).tolist()
    [[9.0, 7.0, 1.0, 3.0], [5.0, 1.0, 1.0, 7.0]]
    """
    if len(coefficients) < 2 or any(len(details) != 3 for details in coefficients[1:]):
        raise InputError("coefficients must be [cA, (cH, cV, cD), ...], as wavedec2 returns them")
    cA = as_reals(coefficients[0], "cA", 2)
    lo, hi = filter_taps(wavelet)
    periodic = is_periodic(mode)
    for details in coefficients[1:]:
        cH, cV, cD = (as_reals(band, "a band", 2) for band in details)
        rows, cols = cH.shape
        if cA.shape[0] - rows in (0, 1) and cA.shape[1] - cols in (0, 1):
            cA = cA[:rows, :cols]  # Drop the sample that an odd side gained.
        a = merge_rows(cA, cV, lo, hi, periodic)
        d = merge_rows(cH, cD, lo, hi, periodic)
        cA = merge_rows(a.T, d.T, lo, hi, periodic).T  # The rows of a.T are the columns of a.
    return cA.copy()


def merge_rows(a: Floats, d: Floats, lo: Taps, hi: Taps, periodic: bool) -> Floats:
    """Merge each row of a with the same row of d."""
    check_halves(a, d, len(lo), periodic)
    return np.array([merge(a[r], d[r], lo, hi, periodic) for r in range(len(a))])


def check_halves(a: Floats, d: Floats, L: int, periodic: bool) -> None:
    """Refuse an approximation and a detail that no transform with L taps could have given."""
    if a.shape != d.shape:
        raise InputError("the approximation and the details of one level must have one shape")
    if not periodic and 2 * a.shape[-1] < L:
        raise InputError(f"symmetric db{L // 2} needs {L // 2} or more coefficients a side")
