import pytest

from tests.support import noise, save
from texref.data.folders import labelled_images


def make(root, *names):
    for name in names:
        save(noise(4, 4), root / name, format="PNG")


def listing(root):
    found = labelled_images(root)
    return [(label, path.name) for label, paths in found.items() for path in paths]


def test_real_names_in_one_order(tmp_path):
    make(tmp_path, "D10/b.PNG", "D2/x 10.Jpeg", "D2/x 9.png", "D2/deep/er/y.tif", "D2/no-ending")
    make(tmp_path, "cre\u0300pe/a.png", "Zinc/a.png")
    assert listing(tmp_path) == [
        ("D2", "y.tif"), ("D2", "no-ending"), ("D2", "x 9.png"), ("D2", "x 10.Jpeg"),
        ("D10", "b.PNG"), ("Zinc", "a.png"), ("cr\u00e8pe", "a.png"),
    ]  # fmt: skip


def test_system_clutter_is_neither_a_class_nor_news(tmp_path, caplog):
    make(tmp_path, "a/1.png", "a/._1.png", "a/Thumbs.db", ".DS_Store", "__MACOSX/a/._1.png")
    make(tmp_path, ".ipynb_checkpoints/1.png", "a/.ipynb_checkpoints/1-checkpoint.png")
    assert listing(tmp_path) == [("a", "1.png")]
    assert not caplog.text


def test_whatever_is_left_out_is_named(tmp_path, caplog):
    make(tmp_path, "a/1.png", "a/.hidden.png", "loose.png", ".old/2.png")
    (tmp_path / "notes").mkdir()
    (tmp_path / "forgotten").mkdir()
    (tmp_path / "notes" / "read me.txt").write_text("P1 was scanned on Monday")
    assert listing(tmp_path) == [("a", "1.png")]
    for name in (".hidden.png", "loose.png", ".old", "read me.txt", "forgotten"):
        assert name in caplog.text


def test_an_image_that_cannot_be_read_is_still_listed(tmp_path):
    make(tmp_path, "a/1.png")
    (tmp_path / "a" / "2.HEIC").write_bytes(b"?")
    (tmp_path / "a" / "3.png").symlink_to("gone.png")
    assert [name for _, name in listing(tmp_path)] == ["1.png", "2.HEIC", "3.png"]


def test_links_are_followed_but_not_in_circles(tmp_path):
    make(tmp_path, "elsewhere/1.png", "set/a/2.png")
    (tmp_path / "set" / "b").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "set" / "a" / "up").symlink_to(tmp_path / "set")
    assert listing(tmp_path / "set") == [("a", "2.png"), ("b", "1.png")]


@pytest.mark.parametrize(
    ("names", "words"),
    [
        ([], "holds no images"),
        (["1.png"], "no class folders"),
        (["train/a/1.png", "test/a/1.png"], "one level further down"),
        (["train/1.png", "test/1.png"], "such as .*train$"),
        (["unzipped/a/1.png", "unzipped/b/1.png"], "one level further down"),
    ],
)
def test_the_wrong_folder_is_refused(tmp_path, names, words):
    make(tmp_path, *names)
    with pytest.raises(ValueError, match=words):
        labelled_images(tmp_path)
