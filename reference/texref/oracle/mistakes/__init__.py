"""The mistakes that people make, in one file for each stage.

The wrong steps are written for brevity. Nothing here is a model to copy.
"""

from texref.oracle.mistakes import gf, histogram, knn, patch_energy, selection, wavelet
from texref.oracle.mistakes.mistake import Mistake

_STAGES = (gf, histogram, wavelet, selection, patch_energy, knn)
MISTAKES: tuple[Mistake, ...] = tuple(each for stage in _STAGES for each in stage.MISTAKES)

__all__ = ["MISTAKES", "Mistake"]
