import pickle

import numpy as np
import pytest

import texref
from tests.support import noise

pytest.importorskip("sklearn")
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils import estimator_checks

from texref.sklearn import TextureClassifier, TextureFeatures

SHADES = [np.full((16 + n, 40 - n), value + n, np.uint8) for value in (0, 200) for n in range(4)]
NAMES = ["dark"] * 4 + ["light"] * 4


def test_the_tiles_of_an_image_give_one_row():
    image = noise(8, 16)
    halves = texref.gf_features(image[:, :8]) + texref.gf_features(image[:, 8:])
    assert TextureFeatures(tile=8).fit_transform(iter([image])).tolist() == [list(halves / 2)]


def test_mixed_sizes_give_rows_of_one_length():
    model = make_pipeline(TextureFeatures("pbe", level=1), SVC()).fit(SHADES, NAMES)
    assert model.predict([np.full((64, 33), 190, np.uint8)]).tolist() == ["light"]


@pytest.mark.parametrize("pair", [(3, 7), (0.5, 1.5), (1, "1"), (None, (1, 2)), (False, True)])
def test_labels_come_back_as_they_were_given(pair):
    labels = [pair[0]] * 4 + [pair[1]] * 4
    model = pickle.loads(pickle.dumps(clone(TextureClassifier(tile=8, k=3)).fit(SHADES, labels)))
    assert repr(model.predict(SHADES).tolist()) == repr(labels)
    assert model.score(SHADES, [pair[0]] * 8) == 0.5


def test_the_classifier_is_train_and_classify(folders):
    files = sorted((folders / "train").glob("*/*.png"))
    model = TextureClassifier("pbe", percent=10).fit(files, [file.parent.name for file in files])
    expected = texref.train(folders / "train", "pbe", percent=10)
    assert np.array_equal(model.database_.features, expected.features)
    assert texref.evaluate(model.database_, folders / "train").accuracy == 1
    assert repr(model) == "TextureClassifier(method='pbe', percent=10)"


def test_searches_and_parallel_folds():
    search = GridSearchCV(TextureClassifier("pswt"), {"level": [1, 2], "k": [1, 3]}, cv=2)
    assert search.fit(SHADES, NAMES).best_estimator_.database_.recipe.parameters["level"] == 1
    assert cross_val_score(TextureClassifier(), SHADES, NAMES, cv=2, n_jobs=2).tolist() == [1, 1]


@pytest.mark.parametrize("missing", [np.nan, np.datetime64("NaT")])
def test_a_missing_label_is_no_class(missing):
    with pytest.raises(ValueError, match=r"label 7 is Na., a missing value|label 7 is nan"):
        TextureClassifier().fit(SHADES, [*NAMES[:7], missing])


def test_the_columns_have_names():
    model = make_pipeline(TextureFeatures("pswt", level=1)).set_output(transform="default")
    assert model.fit(SHADES).get_feature_names_out().tolist() == [f"pswt{n}" for n in range(4)]


# The other checks feed rows of numbers, which are no images.
CHECKS = [
    "check_estimator_cloneable", "check_estimator_repr", "check_get_params_invariance",
    "check_set_params", "check_no_attributes_set_in_init", "check_mixin_order",
    "check_parameters_default_constructible", "check_do_not_raise_errors_in_init_or_set_params",
    "check_estimator_tags_renamed", "check_valid_tag_types", "check_estimators_unfitted",
]  # fmt: skip


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("kind", [TextureClassifier, TextureFeatures])
def test_scikit_learns_own_checks(kind, check):
    getattr(estimator_checks, check)(kind.__name__, kind())


def test_mistakes(folders):
    with pytest.raises(NotFittedError):
        TextureClassifier().predict(SHADES)
    with pytest.raises(ValueError, match="is a folder"):
        TextureFeatures().fit([folders / "train"])
    with pytest.raises(ValueError, match="2 labels for 8"):
        TextureClassifier().fit(SHADES, [0, 1])
    with pytest.raises(TypeError, match="levle"):
        TextureClassifier(levle=2)
