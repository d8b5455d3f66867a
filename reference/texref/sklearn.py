"""A scikit-learn transformer and classifier over lists of images. Needs the ``sklearn`` extra.

X holds arrays or files, of any sizes. Each gives exactly one row or label. A method's own
parameters are keywords, as in ``TextureClassifier("pbe", level=2)``; None is the default.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from texref.core.arrays import Floats
from texref.core.checks import InputError, as_labels
from texref.data.folders import composed
from texref.data.images import Reading, as_reading
from texref.engine.runner import AUTO, Engine
from texref.methods import PARAMETERS, Recipe
from texref.pipeline.classifier import classify
from texref.pipeline.features import describe
from texref.pipeline.images import ImageLike, InputImage, gather, list_sources
from texref.pipeline.training import learn, with_tile

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
    from sklearn.utils.validation import check_is_fitted
except ImportError as error:
    raise ImportError("texref.sklearn needs scikit-learn: pip install scikit-learn") from error


@dataclass(eq=False, repr=False)
class _Estimator(BaseEstimator):  # type: ignore[misc]
    """The parameters of both estimators. scikit-learn finds them in the signature."""

    method: str = "gf"
    _: KW_ONLY
    tile: int | None = None
    reading: Reading = None
    engine: Engine | None = None
    wavelet: str | None = None
    level: int | None = None
    percent: int | None = None
    patch: int | None = None
    pooling: str | None = None
    energy: str | None = None
    points: int | None = None
    radius: int | None = None
    mapping: str | None = None
    spacing: str | None = None

    @property
    def _engine(self) -> Engine:
        return self.engine or AUTO

    def _inputs(self, X: Iterable[ImageLike]) -> list[InputImage]:
        return gather(list_sources(X, folders=False), as_reading(self.reading), self._engine)

    def _recipe(self, rescaled: bool = False) -> Recipe:
        given = {name: value for name in PARAMETERS if (value := getattr(self, name)) is not None}
        return Recipe(self.method, given, self.tile, rescaled)


class TextureFeatures(TransformerMixin, _Estimator):  # type: ignore[misc]
    """Turn each image into one row: its features, or the mean of those of its tiles."""

    def fit(self, X: Iterable[ImageLike], y: object = None) -> Self:
        """Fix the tile, as ``train`` would, so that images of other sizes give rows as long."""
        inputs = self._inputs(X)
        self._fit(inputs, inputs[:1])
        return self

    def fit_transform(self, X: Iterable[ImageLike], y: object = None) -> Floats:
        """Do ``fit`` and ``transform`` with one reading of the images."""
        inputs = self._inputs(X)
        return self._fit(inputs, inputs)

    def transform(self, X: Iterable[ImageLike]) -> Floats:
        """Return a row for each image."""
        check_is_fitted(self)
        return self._rows(self._inputs(X))

    def _fit(self, inputs: list[InputImage], wanted: list[InputImage]) -> Floats:
        self.recipe_ = with_tile(self._recipe(), [min(each.shape) for each in inputs])
        rows = self._rows(wanted)
        self.n_features_out_ = rows.shape[1]
        return rows

    def get_feature_names_out(self, input_features: object = None) -> NDArray[Any]:
        """Return a name for each column, such as "gf0"."""
        check_is_fitted(self)
        return np.array([f"{self.recipe_.method}{n}" for n in range(self.n_features_out_)], object)

    def _rows(self, inputs: list[InputImage]) -> Floats:
        described = describe(inputs, self.recipe_, self._engine)
        return np.array([each.rows.mean(axis=0) for each in described])


@dataclass(eq=False, repr=False, kw_only=True)
class TextureClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """``train`` and ``classify``, for labels of any type. ``database_`` holds what was learnt."""

    k: int = 1
    rescaled: bool = False

    def fit(self, X: Iterable[ImageLike], y: Iterable[Any]) -> Self:
        """Train on some images. In ``database_``, each label is written as text."""
        recipe, reading = self._recipe(self.rescaled), as_reading(self.reading)
        inputs = self._inputs(X)
        labels = _known_labels(y, len(inputs))
        classes = list(dict.fromkeys(labels))
        with suppress(TypeError):  # Labels need have no order.
            classes = sorted(classes)
        names = {label: composed(str(label)) for label in classes}
        if len(set(names.values())) < len(names):  # Such as 1 beside "1".
            names = {label: f"{n}: {label}" for n, label in enumerate(classes)}
        self.database_ = learn(
            inputs, [names[each] for each in labels], recipe, reading, self._engine
        )
        self._class_numbers = {name: n for n, name in enumerate(names.values())}
        alike = len(set(map(type, classes))) == 1 and np.isscalar(classes[0])
        self.classes_ = np.array(classes) if alike else np.fromiter(classes, object)
        return self

    def predict(self, X: Iterable[ImageLike]) -> NDArray[Any]:
        """Return a label for each image, of the type that ``fit`` was given."""
        check_is_fitted(self)
        images = list_sources(X, folders=False)
        answers = classify(self.database_, images, self.k, engine=self._engine)
        return self.classes_[[self._class_numbers[each.label] for each in answers]]

    def score(self, X: Iterable[ImageLike], y: Iterable[Any], sample_weight: Any = None) -> float:
        """Return the accuracy. scikit-learn's own would refuse some types of label."""
        said = self.predict(X).tolist()
        right = [a == b for a, b in zip(said, _known_labels(y, len(said)), strict=True)]
        return float(np.average(right, weights=sample_weight))


def _known_labels(y: Iterable[Any], images: int) -> list[Any]:
    """Return a label for each image, and refuse the marks for a missing one: NaN, NaT and NA."""
    labels = as_labels(y, images)
    for n, label in enumerate(labels):
        if str(label == label) != "True":  # pandas' NA is neither true nor false.
            raise InputError(f"label {n} is {label}, a missing value. Label that image or drop it")
    return labels
