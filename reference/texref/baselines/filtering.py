"""Separable filtering that keeps an image's size."""

import numpy as np

from texref.core.loop import Floats, loop
from texref.core.wavelet import filter_columns, mirror


@loop
def filter_and_transpose(image: Floats, taps: Floats, spacing: int) -> Floats:
    """Convolve the columns, mirrored at the ends, with taps that lie ``spacing`` apart.

    The result is transposed, so a second call filters the rows and turns it back.
    """
    sources = np.empty((len(image), len(taps)), np.int64)
    for k in range(len(image)):
        for j in range(len(taps)):
            sources[k, j] = mirror(k + (len(taps) // 2 - j) * spacing, len(image))
    return filter_columns(image, taps, sources).T.copy()
