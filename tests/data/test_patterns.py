import pytest

from tests.data.trees import labelled_images, make
from texref.data.patterns import pattern_expression


@pytest.mark.parametrize(
    ("pattern", "classes"),
    [
        ("{class}C*.jpg", {"1C01.jpg": "1", "10C01.JPG": "10", "brickC01.jpg": "brick"}),
        ("{class}_*.png", {"c001_001.png": "c001", "c001_001_copy.png": "c001"}),
        ("{class}-*.png", {"blanket1-a-p001.png": "blanket1", "rug1-b-p001.png": "rug1"}),
        ("{class}_{number}.png", {"brown_bread_1.png": "brown_bread", "cork_1.png": "cork"}),
        ("{class}{number}.*", {"cork01.png": "cork", "wool7.tif": "wool"}),
        ("??_{class} (*).png", {"01_cork (2).png": "cork"}),
        ("images\\{class}_{light}_*", {"images/cork_day_1.png": "cork"}),
        ("{class}/**/*.png", {"cork/1.png": "cork", "wool/sample_a/1.png": "wool"}),
        ("{class}_*", {"cre\u0300pe_1.png": "cr\u00e8pe"}),
    ],
)  # fmt: skip
def test_the_class_is_read_from_the_name(tmp_path, pattern, classes):
    make(tmp_path, *classes)
    found = labelled_images(tmp_path, pattern=pattern)
    pairs = {(path, label) for label, paths in found.items() for path in paths}
    assert pairs == {(tmp_path / name, label) for name, label in classes.items()}


def test_an_image_that_does_not_match_is_named(tmp_path, caplog):
    make(tmp_path, "10C1.jpg", "2C1.jpg", "overview.jpg")
    assert list(labelled_images(tmp_path, pattern="{class}C*.jpg")) == ["2", "10"]
    assert "overview.jpg" in caplog.text


@pytest.mark.parametrize(
    ("pattern", "names", "words"),
    [
        ("{class}_*.png", "1C1.jpg", "no image matches.*1C1.jpg"),
        ("*.png", "a_1.png", "has {class} once"),
        ("{class}/{class}_*", "a_1.png", "has {class} once"),
        ("{class}*.png", "cork1.png", "where the class ends"),
        ("{class}_*", "cork_1.png brown_bread_1.png brown_rice_1.png", "brown or brown_.*{number}"),
        ("{class}_*", "cork_1.png Cork_2.png", "Spell them alike"),
    ],
)
def test_a_pattern_that_does_not_settle_the_classes_is_refused(tmp_path, pattern, names, words):
    make(tmp_path, *names.split())
    with pytest.raises(ValueError, match=words):
        labelled_images(tmp_path, pattern=pattern)


def test_angles_and_scales_are_numbers():
    match = pattern_expression("{class}_{angle}_{scale}.*").fullmatch("a_b_-22.5_2.png")
    assert match.groupdict() == {"class": "a_b", "angle": "-22.5", "scale": "2"}
