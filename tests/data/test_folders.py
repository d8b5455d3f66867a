import re
from itertools import product

import pytest

from tests.data.trees import labelled_images, link, make
from tests.support import noise, save
from texref.data.folders import expand_wildcards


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
    link(tmp_path / "a" / "3.png", "gone.png")
    assert [name for _, name in listing(tmp_path)] == ["1.png", "2.HEIC", "3.png"]


def test_links_are_followed_but_not_in_circles(tmp_path):
    make(tmp_path, "elsewhere/1.png", "set/a/2.png")
    link(tmp_path / "set" / "b", tmp_path / "elsewhere")
    link(tmp_path / "set" / "a" / "up", tmp_path / "set")
    assert listing(tmp_path / "set") == [("a", "2.png"), ("b", "1.png")]


def tree(root, shape):
    """Make "a,b/x,y c" into a/x, a/y, b/x, b/y and c, with an image in each."""
    for branch in shape.split():
        levels = [level.split(",") for level in branch.split("/")]
        make(root, *("/".join([*folders, "1.png"]) for folders in product(*levels)))


def test_a_folder_without_classes_says_how_to_give_them(tmp_path):
    with pytest.raises(ValueError, match="holds no images"):
        labelled_images(tmp_path)
    make(tmp_path, "1C01.jpg", "2C01.jpg", "thumbnails/1.jpg")
    with pytest.raises(ValueError, match=r"no class folders.*--pattern.*--labels"):
        labelled_images(tmp_path)


@pytest.mark.parametrize(
    ("shape", "example"),
    [
        ("train,test/a", "train"),
        ("train,test", "train"),
        ("train_images,test_images", "train_images"),
        ("train_images,test_images/cork,wood", "train_images"),
        (
            "seg_train/seg_train/cork,wood seg_test/seg_test/cork,wood seg_pred/seg_pred",
            "seg_train",
        ),
        ("train,test/cork,wood examples", "train"),
        ("train,test,extra/0,1", "train"),
        ("TrainingSet,ValidationSet/c1,c2 figures", "TrainingSet"),
        ("train2017,val2017 annotations", "train2017"),
        ("train/cork,wood unlabelled", "train"),
        ("train,unseen/0,1", "train"),
        ("train,unseen/D1,D2", "train"),
        ("seg_train,unseen/sample_a,sample_b", "seg_train"),
        ("fold1,fold2,fold3,fold4,fold5/cork,wood", "fold1"),
        ("unzipped/a,b", "unzipped"),
        ("unzipped/again/cork,wood", "unzipped"),
        ("images,masks", "images"),
    ],
)
def test_splits_never_become_classes(tmp_path, shape, example):
    tree(tmp_path, shape)
    with pytest.raises(ValueError, match=f"not classes.*such as .*{example}$"):
        labelled_images(tmp_path)


@pytest.mark.parametrize(
    "shape",
    [
        "cork,wool/sample_a,sample_b,sample_c,sample_d",
        "cork,wool/s1,s2/near,far",
        "MT_Crack,MT_Free/Imgs",
        "cork,wool/1,2",
        "cork,wool/train,test",
        "cork/fine,coarse wool/knitted,woven",
        "cork_images,wool_images",
        "car,train",
        "bus,car,train",
        "contest,latest,strain,terrain",
    ],
)
def test_real_classes_may_have_subfolders_and_any_name(tmp_path, shape):
    tree(tmp_path, shape)
    assert list(labelled_images(tmp_path)) == sorted(path.name for path in tmp_path.iterdir())


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ("cracked,uncracked", "deck,wall"),
        ("lernen,pruefen", "holz,kork"),
        ("A,B", "class1,class2"),
        ("class1,class2", "day,night"),
        ("east,north,south,west", "cork,wood"),
    ],
)
def test_a_tree_with_two_readings_gets_the_pattern_for_each(tmp_path, above, below):
    tree(tmp_path, f"{above}/{below}")
    with pytest.raises(ValueError, match="two ways") as refusal:
        labelled_images(tmp_path)
    patterns = re.findall('--pattern "(.*?)"', str(refusal.value))
    readings = [",".join(labelled_images(tmp_path, pattern=each)) for each in patterns]
    assert readings == [above, below]


@pytest.mark.parametrize("shape", ["bus,test_tube,train", "car,train/day,night", "cork/s1,s2"])
def test_a_pattern_overrules_the_names(tmp_path, shape):
    tree(tmp_path, shape)
    with pytest.raises(ValueError, match=r'--pattern "{class}/\*\*"'):
        labelled_images(tmp_path)
    found = labelled_images(tmp_path, pattern="{class}/**")
    assert list(found) == shape.split("/")[0].split(",")


@pytest.mark.parametrize(
    "pair", ["Imgs/x.jpg Imgs/x.png", "images/x.png masks/x.png", "x.jpg x_label.bmp"]
)
def test_a_photograph_beside_its_mask_needs_a_pattern(tmp_path, pair):
    make(tmp_path, *(f"{label}/{name}" for label in "ab" for name in pair.split()))
    with pytest.raises(ValueError, match="photograph and its mask") as refusal:
        labelled_images(tmp_path)
    one, both = re.findall('--pattern "(.*?)"', str(refusal.value))
    files = [tmp_path / "b" / name for name in pair.split()]
    assert labelled_images(tmp_path, pattern=one)["b"] == files[:1]
    assert labelled_images(tmp_path, pattern=both)["b"] == files


def test_a_wildcard_over_folders_gives_each_file_once(cli, tmp_path):
    for n, name in enumerate(["a/1.png", "a/deep/2.png", "b/1.png", "3.png"]):
        save(noise(4, 4, seed=n), tmp_path / "d" / name)
    for given in (["d/**"], ["d/**/*"], ["d/**/**/*.png"], ["d", "d/a", "d/a/1.png"]):
        assert len(cli("features", *given, "--json").json) == 4


def test_wildcards_are_expanded_in_natural_order(tmp_path, monkeypatch):
    make(tmp_path, "D10.png", "D2.png", "D[2].png", "._D2.png", "Thumbs.db", "old [1]/a.png")
    monkeypatch.chdir(tmp_path)

    def expand(*texts):
        return [path.as_posix() for path in expand_wildcards(texts)]

    assert expand("*.*") == ["D2.png", "D10.png", "D[2].png"]
    assert expand("D[2].png", "D[1-2].png", "D??.png") == ["D[2].png", "D2.png", "D10.png"]
    assert expand("old [1]/*.png", "gone.png") == ["old [1]/a.png", "gone.png"]
    assert expand_wildcards([tmp_path / "D1*"]) == [tmp_path / "D10.png"]
    with pytest.raises(ValueError, match=r"no file matches \*\.tif"):
        expand("*.tif")
