from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import texref
from tests.support import noise, save
from texref import METHODS, classify, evaluate, train
from texref.baselines.tswt import tswt_rule
from texref.data.geometry import rescale
from texref.pipeline import classifier, training


def flat(*values, side=8):
    """A row of flat tiles."""
    return np.hstack([np.full((side, side), value, np.uint8) for value in values])


@pytest.fixture
def dark_and_light():
    return train({"dark": [flat(0)], "light": [flat(200)]}, "pbe", level=1)


def test_the_tile_is_128_or_the_shortest_training_side():
    def tile(*shapes, **parameters):
        pictures = [np.zeros(shape, np.uint8) for shape in shapes]
        return train({"a": pictures}, "pbe", level=1, percent=1, **parameters).recipe.tile

    assert tile((130, 140)) == 128
    assert tile((60, 60), (70, 41)) == 41
    assert tile((60, 60), pooling="mean") is None
    assert tile((60, 60), (60, 60), (20, 70)) == 30
    with pytest.raises(ValueError, match="image 2: the image has 8 rows"):
        tile((60, 60), (60, 60), (8, 8))


def test_tiles_vote(dark_and_light):
    (answer,) = classify(dark_and_light, [flat(0, 150, 160)])
    assert (answer.label, answer.votes, answer.tiles, answer.nearest) == ("light", 2, 3, "image 1")
    assert answer.distance == pytest.approx(2 * 40 * 2)  # Four features, each 2 × 40 out.


def test_a_tie_goes_to_the_class_with_the_nearest_tile(dark_and_light):
    answers = classify(dark_and_light, [flat(30, 190), flat(10, 170)])
    assert [answer.label for answer in answers] == ["light", "dark"]


def test_a_query_down_to_half_the_tile_is_taken(dark_and_light):
    assert classify(dark_and_light, [flat(190, side=4)])[0].label == "light"
    with pytest.raises(ValueError, match=r"image 0.*half the tile of 8"):
        classify(dark_and_light, [flat(190, side=3)])


def test_accuracy_counts_images_and_names_what_flatters_it(dark_and_light, caplog):
    test = {"dark": [flat(0), flat(1, 1, 1), flat(180)], "new": [flat(9)]}
    result = evaluate(dark_and_light, test)
    assert (result.accuracy, result.classes) == (0.5, ["dark", "new", "light"])
    assert result.confusion == [[2, 0, 1], [1, 0, 0], [0, 0, 0]]
    assert result.per_class["dark"] == (3, 2, 2 / 3, 2 / 3)
    assert result.unknown_classes == ["new"]
    assert "1 of 4 test images are also in the database" in caplog.text
    assert "lacks these classes" in caplog.text


def test_unequal_classes_get_fairer_scores_and_flipped_copies_are_named(cli, tmp_path):
    for name, seed in (("a", 0), ("b", 1)):
        save(noise(9, 9, seed=seed), tmp_path / "train" / name / "0.png")
    flipped = noise(9, 9, seed=0)[::-1]
    for name, image in [("a/0", flipped), ("a/1", flipped.T), ("a/2", flipped[:, ::-1])]:
        save(image, tmp_path / "test" / f"{name}.png")
    save(noise(9, 9, seed=0).T, tmp_path / "test" / "b" / "odd.png")
    cli("train", "train", "-o", "db")
    finished = cli("evaluate", "db", "test")
    assert finished.out.splitlines()[-4:] == [
        f"wrong: {Path('test/b/odd.png')}",
        "accuracy: 75.0% (3 of 4 images)",
        "mean over classes: 50.0%",
        "always naming the largest class: 75.0%",
    ]
    assert "4 of 4 test images lie at distance 0" in finished.err
    assert "mean over" not in cli("evaluate", "db", "train").out


def test_a_rule_is_fitted_once_for_a_database_until_its_rows_change(monkeypatch):
    fits = []
    counting = replace(METHODS["tswt"], rule=lambda rows: fits.append(1) or tswt_rule(rows))
    monkeypatch.setitem(METHODS, "tswt", counting)
    rough = [noise(8, 8, seed=n) for n in range(3)]
    database = train({"rough": rough, "smooth": [image // 16 for image in rough]}, "tswt")
    assert [classify(database, [image])[0].label for image in rough] == ["rough"] * 3
    assert len(fits) == 1
    database.features[:] = database.features[::-1].copy()
    assert classify(database, rough[:1])[0].label == "smooth"


def test_a_database_past_the_limit_is_refused_before_any_image_is_described(monkeypatch):
    monkeypatch.setattr(training, "describe", None)
    with pytest.raises(texref.DatabaseError, match=r"11\.9 GiB"):  # 2,500² rows of 2,048 bytes.
        train({"a": [np.zeros((10_000, 10_000), np.uint8)]}, tile=4)


def test_queries_are_classified_in_parts_with_the_same_result(dark_and_light, monkeypatch):
    queries = [noise(8, 16, seed=n) for n in range(7)]
    at_once = classify(dark_and_light, queries)
    monkeypatch.setattr(classifier, "MOST_WAITING_BYTES", 300)
    assert classify(dark_and_light, queries) == at_once


def test_rescaled_training_holds_the_copies_and_queries_are_not_copied():
    image = noise(16, 20)
    database = train({"a": [image]}, rescaled=True)
    assert database.owners.tolist() == [0] * 9
    (answer,) = classify(database, [rescale(image, 0.5)])
    assert (answer.distance, answer.tiles) == (0, 1)
    assert len(train({"a": [noise(3, 3)]}, rescaled=True).features) == 6  # Three are under 3 × 3.


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: train({"a": [flat(0)]}, "gf", level=2), "gf has no parameter 'level'"),
        (lambda: train({"a": [flat(0)]}, "sift"), "must be one of gf, pbe"),
        (lambda: train([flat(0)]), "folder of class folders"),
        (lambda: train({"a": []}), "no images"),
        (lambda: texref.extract_features(flat(0)), r"write \[image\]"),
        (lambda: texref.extract_features([flat(0), flat(0, 0)], "pbe", level=1), "--tile"),
        (lambda: classify("db.npz", [flat(0)]), "load_database"),
        (lambda: classify(train({"a": [flat(0)]}), [flat(0)], k=2), "from 1 to 1"),
        (
            lambda: classify(train({"a": [noise(8, 8), flat(0)]}, "tswt"), [flat(0)], k=2),
            "own decision rule",
        ),
    ],
)
def test_mistaken_calls(attempt, words):
    with pytest.raises((ValueError, TypeError), match=words):
        attempt()


@pytest.mark.parametrize(
    ("images", "options", "words"),
    [
        (noise(16, 16, 3), {}, "colour"),
        ({"a": [noise(9, 9)]}, {}, "list of images"),
        ([noise(9, 9)], {"engine": "fast"}, "such as Engine"),
        ([noise(9, 9)], {"reading": {"range": (0, 9)}}, "value_range"),
    ],
)
def test_a_batch_is_never_misread(images, options, words):
    with pytest.raises((TypeError, ValueError), match=words):
        texref.extract_features(images, **options)


def test_a_class_with_no_images_is_refused():
    with pytest.raises(ValueError, match="no images: b"):
        texref.train({"a": [noise(9, 9)], "b": []})


def refilled(count):
    buffer = np.empty((9, 9), np.uint8)
    for n in range(count):
        buffer[:] = noise(9, 9, seed=n)
        yield buffer


def test_a_generator_may_refill_one_buffer():
    expected = [texref.gf_features(noise(9, 9, seed=n)) for n in range(3)]
    assert np.array_equal(texref.extract_features(refilled(3)), expected)
    assert np.array_equal(train({"a": refilled(3)}).features, expected)


@pytest.mark.parametrize("form", [np.ndarray.tolist, list, tuple, iter])
@pytest.mark.parametrize("channels", [3, 4])
def test_one_colour_image_is_no_stack(form, channels):
    with pytest.raises(TypeError, match="colour channels"):
        texref.extract_features(form(noise(9, 12, channels)))


def test_small_images_as_nested_lists_are_a_stack():
    assert texref.extract_features(noise(2, 3, 3).tolist()).shape == (2, 256)
    assert texref.extract_features(noise(9, 12, 5).tolist()).shape == (9, 256)


def test_the_same_pixels_under_two_labels_decide_nothing(caplog):
    shared = flat(190)
    database = train({"dark": [flat(0), shared], "light": [shared.copy(), flat(200)]}, "pswt")
    assert "image 1 (dark) = image 2 (light)" in caplog.text
    assert classify(database, [shared])[0].label == "light"
    with pytest.raises(ValueError, match="every image of a, b has the same pixels"):
        train({"a": [shared], "b": [shared]})


@pytest.mark.parametrize(("method", "fewest"), [("tswt", 2), ("regression", 3)])
def test_a_class_that_a_rule_cannot_learn_is_refused_in_training(method, fewest):
    enough = [noise(8, 8, seed=n) for n in range(fewest)]
    others = [image // 2 for image in enough]
    assert train({"a": enough, "b": others}, method).classes == ["a", "b"]
    for short in (others[1:], [others[0]] * fewest):
        with pytest.raises(ValueError, match=f"needs {fewest} or more.*have fewer: b"):
            train({"a": enough, "b": short}, method)


def test_plain_training_opens_each_file_once(folders, monkeypatch):
    opened, original = [], Image.open
    monkeypatch.setattr(Image, "open", lambda *a, **k: opened.append(a) or original(*a, **k))
    train(folders / "train", "pbe", engine=texref.Engine("plain"))
    assert len(opened) == 6


def test_labels_come_from_file_names_or_a_table(cli, tmp_path):
    for name, value in (("1C01", 0), ("1C02", 9), ("12C01", 200)):
        save(flat(value), tmp_path / "set" / f"{name}.png")
    (tmp_path / "labels.csv").write_text("file,label\n1C01.png,1\n1C02.png,1\n12C01.png,12\n")
    trained = cli("train", "set", "--pattern", "{class}C*.png", "-o", "db", "--json")
    assert trained.json["classes"] == {"1": 2, "12": 1}
    scores = cli("evaluate", "db", "set", "--labels", "labels.csv", "--json").json
    assert scores["confusion"] == [[2, 0], [0, 1]]
    assert [each["label"] for each in cli("classify", "db", "set/1C*", "--json").json] == ["1", "1"]
