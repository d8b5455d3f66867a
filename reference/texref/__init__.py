"""A readable reference implementation of two texture classifiers.

Read ``core`` first: it is the two papers and nothing else. The rest is tools around it.

    baselines     the methods that the papers are compared with
    engine        runs the loops, plain or compiled
    data          image files, labels, tiles and the feature database
    pipeline      train, classify and evaluate
    explain       one image's way through every stage
    experiments   reruns the papers' experiments
    oracle        checks a port against the core
    course        hands out the lab and marks it
    cli           the commands

The papers' functions here are plain Python that a debugger can step through. ``texref.fast``
offers the same names, compiled from the same source, with the same bits in every result.
The functions that take many images compile a large job by themselves, if numba is installed.

>>> import texref
>>> texref.gf_operator([[122, 103, 92], [166, 121, 93], [213, 160, 107]]).tolist()
[[221]]
"""

from texref.core.field import gf_add
from texref.core.histogram import gf_features, histogram, normalized_cumulative
from texref.core.inverse import idwt, waverec2
from texref.core.knn import euclidean_distance, knn_classify, knn_classify_batch, nearest_neighbours
from texref.core.neighbourhood import gf_operator
from texref.core.patch_energy import patch_energy, pbe_features
from texref.core.selection import select_coefficients
from texref.core.wavelet import dwt, wavedec2
from texref.data.database import Database, DatabaseError, load_database
from texref.data.images import ImageError, read_image, to_grey
from texref.data.samples import sample_image, sample_path
from texref.data.tiles import Cutting, write_tiles
from texref.engine.runner import Engine
from texref.methods import METHODS
from texref.pipeline.classifier import Evaluation, classify, evaluate, train
from texref.pipeline.decisions import Prediction
from texref.pipeline.features import extract_features

__version__ = "0.3.0"
__all__ = [
    "METHODS", "Cutting", "Database", "DatabaseError", "Engine", "Evaluation", "ImageError",
    "Prediction", "classify", "dwt", "euclidean_distance", "evaluate", "extract_features",
    "gf_add", "gf_features", "gf_operator", "histogram", "idwt", "knn_classify",
    "knn_classify_batch", "load_database", "nearest_neighbours", "normalized_cumulative",
    "patch_energy", "pbe_features", "read_image", "sample_image", "sample_path",
    "select_coefficients", "to_grey", "train", "wavedec2", "waverec2", "write_tiles",
]  # fmt: skip
