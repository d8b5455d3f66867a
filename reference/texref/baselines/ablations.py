"""Each paper's method without its main idea, to show what that idea is worth.

For paper 2 that is Mallat's pyramid-structured wavelet transform, ``pswt``.
"""

import numpy as np
from numpy.typing import ArrayLike

from texref.baselines.moments import mean_magnitude
from texref.core.arrays import Floats
from texref.core.filters import Wavelet
from texref.core.histogram import histogram, normalized_cumulative
from texref.core.wavelet import flatten, wavedec2


def histogram_features(image: ArrayLike) -> Floats:
    """Return the normalised cumulative histogram of the image itself, with no XOR."""
    return normalized_cumulative(histogram(image))


def pswt_features(image: ArrayLike, wavelet: Wavelet = "haar", level: int = 3) -> Floats:
    """Return the mean magnitude of each whole band, with no selection and no patches.

    >>> pswt_features([[9, 7, 1, 3], [5, 1, 1, 7]], level=1).round(9).tolist()
    [8.5, 3.5, 3.5, 1.5]
    """
    bands = flatten(wavedec2(image, wavelet, "periodization", level))
    return np.array([mean_magnitude(band) for band in bands])
