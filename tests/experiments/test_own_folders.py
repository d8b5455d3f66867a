"""Compare methods on a user's folder, and run again into the same results."""

import json
import os
import re
import shutil
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import texref
from tests.support import names_in, save
from texref.experiments.design import APART
from texref.experiments.tables import accuracies

NAMES = ("brick", "grass")
PAGE = Path("out/materials.md")


def tile(name, n):
    """A piece of a sample photograph. Every piece has the same histogram, and keeps its texture."""
    piece = texref.sample_image(name)[32 * (n // 8) :, 32 * (n % 8) :][:32, :32]
    ranks = piece.ravel().argsort(kind="stable").argsort()
    return (ranks // 4).astype(np.uint8).reshape(32, 32)


def lay_out(root, form="{name}/{n}.png", count=4):
    for name in NAMES:
        for n in range(count):
            save(tile(name, n), root / form.format(name=name, n=n, sample="abcd"[n // 2 % 4]))


@pytest.fixture
def compare(cli, tmp_path):
    lay_out(tmp_path / "photos")

    def run(*methods, data="photos", more=()):
        chosen = [word for method in methods for word in ("--method", method)]
        return cli("reproduce", "materials", "--data", data, *chosen, "-o", "out", "--json", *more)

    return run


def classes(record):
    return sorted({truth for truth, _, _ in record["confusions"][APART]})


def titles(finished):
    return [record["title"] for record in finished.json["records"]]


def test_a_folder_of_classes_needs_no_pattern(compare):
    by_texture, by_grey = compare("lbp", "histogram").json["records"]
    assert classes(by_texture) == list(NAMES)
    assert (accuracies(by_texture, APART), accuracies(by_grey, APART)) == ([100] * 5, [50] * 5)


def test_classes_come_from_names_or_a_table(compare):
    lay_out(Path("flat"), "{name}_{n}.png")
    rows = [f"{name}_{n}.png,{name}" for name in NAMES for n in range(4)]
    Path("labels.csv").write_text("\n".join(["file,label", *rows]), "utf-8")
    for more in (["--pattern", "{class}_*.png"], ["--labels", "labels.csv"]):
        assert classes(compare("gf", data="flat", more=more).json["records"][0]) == list(NAMES)
    assert "--pattern" in compare("gf", data="flat").err


@pytest.mark.parametrize(
    ("form", "data"),
    [
        ("KTH-TIPS2-b/{name}/sample_{sample}/15{sample}-scale_{n}_im_1_col.png", "KTH-TIPS2-b"),
        ("sets/KTH-TIPS2-b/{name}/sample_{sample}/15a-scale_{n}_im_1_col.png", "sets"),
        ("sets/renamed/{name}/{sample}/15a-scale_{n}_im_1_col.png", "sets"),
        ("mine/{name}/roll {sample}/d{n}.png", "mine"),
    ],
)
def test_samples_are_no_classes_and_are_never_split(compare, form, data):
    lay_out(Path(), form, count=6)
    (record,) = compare("gf", data=data).json["records"]
    assert classes(record) == list(NAMES)
    # One sample of two pictures trains, and two test. Halving the files would test 6.
    assert {repeat["all"][1] for repeat in record["scores"][APART]["1"]} == {8}


def test_kth_tips2_numbers_its_distances_and_draws_a_chart(cli):
    pytest.importorskip("matplotlib")
    lay_out(Path("KTH-TIPS2-a"), "{name}/sample_{sample}/15a-scale_{n}_im_1_col.png")
    command = ["reproduce", "scale", "--data", "KTH-TIPS2-a", "--method", "histogram"]
    record = cli(*command, "-o", "out", "--json").json["records"][0]
    assert (classes(record), record["home"]) == (list(NAMES), "distance 2")
    assert {"scale.png", "scale-confusion.png"} <= set(names_in(Path("out")))


def test_a_folder_of_data_sets_is_not_a_folder_of_classes(compare):
    lay_out(Path("sets/brodatz"), "D{n}.png")
    lay_out(Path("sets/rotate"), "{name}.00{n}.tiff")
    assert "kth-tips: from" in compare("gf", data="sets").err


def test_small_classes_are_named(compare):
    finished = compare("regression", "gf")
    assert titles(finished) == ["gf"]
    assert "regression is left out: regression needs 3 or more" in finished.err
    assert compare("regression").status == 1
    save(tile("gravel", 0), Path("photos/gravel/0.png"))
    assert "only one: gravel" in compare("gf").err


def test_a_copy_never_tests_its_original(compare):
    shutil.copyfile("photos/brick/0.png", "photos/brick/0 copy.png")
    finished = compare("gf")
    assert finished.json["records"][0]["about"].startswith("8 images")
    assert "left out, as copies" in finished.err
    save(tile("brick", 1), Path("photos/brick/resaved.bmp"))
    assert compare("gf").json["records"][0]["about"].startswith("8 images")
    shutil.copyfile("photos/brick/0.png", "photos/grass/9.png")
    finished = compare("gf")
    assert finished.json["records"][0]["about"].startswith("7 images")
    assert "same pixels under different labels" in finished.err


def test_other_files_of_the_same_names_sizes_and_times_get_their_own_result(compare):
    for data, labels in [("sorted", NAMES * 4), ("mixed", [NAMES[0]] * 8)]:
        for n, name in enumerate(labels):
            path = save(tile(name, n), Path(data, "photos", NAMES[n % 2], f"{n}.bmp"))
            os.utime(path, (0, 0))
    assert accuracies(compare("lbp", data="sorted/photos").json["records"][0], APART) == [100] * 5
    assert "kept from" in compare("lbp", data="sorted/photos").err
    assert "kept from" not in compare("lbp", data="mixed/photos").err


def lay_out_specimens(form):
    """Each specimen has its own grey, which says nothing of its class. Return a table of them.

    In the order of their greys the classes take turns, so a specimen's nearest is never its own.
    """
    rows = ["file,label,sample"]
    for grey, scale, shot in product(range(4), range(2), range(2)):
        name, specimen = NAMES[grey % 2], grey // 2
        file = form.format(name=name, specimen=specimen, scale=scale, shot=shot, grey=grey)
        save(np.full((8 + scale, 8 + shot), 60 * grey, np.uint8), Path("set", file))
        rows.append(f"{file},{name},specimen {specimen}")
    return rows


@pytest.mark.parametrize(
    ("form", "more"),
    [
        ("{name}/s{specimen}/scale{scale}/{shot}.png", []),
        ("{name}/s{specimen}/scale{scale}/{shot}.png", ["--labels", "two.csv"]),
        ("{name}/photos/s{specimen}/{scale}{shot}.png", []),
        ("{scale}/{name}/s{specimen}/{shot}.png", ["--pattern", "*/{class}/**"]),
        ("MT_{name}/s{specimen}/{scale}/{shot}.png", ["--pattern", "MT_{class}/**"]),
        ("{name}_{specimen}_{scale}{shot}.png", ["--pattern", "{class}_{sample}_*"]),
        ("{name}/{specimen}_{scale}{shot}.png", ["--pattern", "{class}/{sample}_*"]),
        ("{grey}{scale}{shot}.png", ["--labels", "three.csv"]),
        ("{grey}/{scale}{shot}.png", ["--labels", "two.csv", "--columns", "1", "label"]),
    ],
)
def test_a_sample_never_straddles_a_split(compare, form, more):
    rows = lay_out_specimens(form)
    Path("three.csv").write_text("\n".join(rows), "utf-8")
    Path("two.csv").write_text("\n".join(row.rpartition(",")[0] for row in rows), "utf-8")
    (record,) = compare("histogram", data="set", more=more).json["records"]
    assert "Each of 4 samples is kept together" in record["about"]
    assert max(accuracies(record, APART)) <= 50


def test_tiles_remember_the_sample_of_their_scan(compare):
    for name, n in product(NAMES, range(4)):
        save(tile(name, n), Path("scans", name, f"roll {n // 2}", f"{n}.png"))
    texref.write_tiles("scans", "tiles", texref.Cutting(16))
    about = compare("gf", data="tiles").json["records"][0]["about"]
    assert about.endswith("Each of 4 samples is kept together: brick has roll 0, roll 1")


def test_a_class_with_one_sample_beside_others_with_several_is_refused(compare):
    lay_out_specimens("{name}/s{specimen}/scale{scale}/{shot}.png")
    shutil.rmtree("set/grass/s1")
    finished = compare("histogram", data="set")
    assert "only one sample, which cannot both train and test: grass" in finished.err
    pattern = re.search('--pattern "(.*)"', finished.err)[1]
    shutil.rmtree("set")
    lay_out(Path("set"), "{name}/s{sample}/{n}.png")
    (record,) = compare("gf", data="set", more=["--pattern", pattern]).json["records"]
    assert "Each of 8 samples" in record["about"]


def test_our_own_tiles_stay_with_their_scan_or_must_not_overlap(compare):
    scans = [
        save(tile(name, n), Path("scans", f"{name}.{n}.png")) for n in (0, 1) for name in NAMES
    ]
    texref.write_tiles(scans, "two", texref.Cutting(16, stride=8))
    assert "Each of 4 samples" in compare("gf", data="two").json["records"][0]["about"]
    texref.write_tiles(scans[:2], "apart", texref.Cutting(16))
    assert "Nothing is kept together" in compare("gf", data="apart").json["records"][0]["about"]
    texref.write_tiles(scans[:2], "overlapping", texref.Cutting(16, stride=15))
    assert re.search("overlaps another tile.*--stride", compare("gf", data="overlapping").err)


def test_unequal_classes_get_fairer_scores_and_every_error_is_named(compare):
    """Every histogram is the same, so the first class wins: right for 4 images, wrong for 2."""
    for n in range(4, 8):
        save(tile("brick", n), Path(f"photos/brick/{n}.png"))
    by_texture, by_grey = compare("lbp", "histogram").json["records"]
    assert by_grey["confusions"][APART] == [["brick", "brick", 20], ["grass", "brick", 10]]
    assert by_texture["wrong"] == []
    assert {name for name, *_ in by_grey["wrong"]} == {f"grass/{n}.png" for n in range(4)}
    page = PAGE.read_text("utf-8")
    assert "| method | photos | photos: mean over classes |" in page
    assert "| histogram | 66.7 ± 0.0 | 50.0 ± 0.0 |" in page
    assert "| always the largest class | 66.7 ± 0.0 |" in page
    assert "| grass/0.png | grass | brick |" in page


def test_tiles_are_those_of_train_and_vote(compare):
    (record,) = compare("gf", more=["--tile", 16]).json["records"]
    assert {repeat["all"][1] for repeat in record["scores"][APART]["1"]} == {4}
    save(tile("brick", 9)[:9, :9], Path("photos/brick/thumbnail.png"))
    (record, _) = compare("pbe").json["records"]
    assert record["tile"] == texref.train("photos", "pbe").recipe.tile == 16


def test_a_tiny_image_is_named(compare):
    save(tile("brick", 0)[:2, :2], Path("photos/brick/icon.png"))
    assert "icon.png: the image has 2 rows" in compare("gf").err


def test_deep_files_take_a_range(compare):
    for path in Path("photos").glob("*/*.png"):
        save(texref.read_image(path).astype(np.uint16) * 16, Path("deep", *path.parts[1:]))
    deep = compare("lbp", data="deep", more=["--range", 0, 4095]).json["records"][0]
    assert accuracies(deep, APART) == [100] * 5


def test_a_rerun_keeps_the_other_methods_rows(compare):
    compare("gf", "histogram")
    assert titles(compare("pswt", "gf")) == ["pswt", "gf", "histogram"]
    assert "| histogram | 50.0 ± 0.0 |\n" in PAGE.read_text("utf-8")
    assert "earlier run" not in PAGE.read_text("utf-8")


def test_rows_from_other_splits_or_files_stand_apart(compare):
    compare("histogram")
    assert titles(compare("gf", more=["--seed", 7])) == ["gf", "histogram"]
    page = PAGE.read_text("utf-8")
    assert "| method | photos | photos, earlier run 1 |" in page
    assert "| histogram |  | 50.0 ± 0.0 |" in page
    assert "histogram on photos. Seeds 0, 1, 2, 3, 4;" in page


def test_an_edited_page_is_never_overwritten(compare):
    compare("gf")
    PAGE.write_bytes(PAGE.read_bytes().replace(b"\n", b"\r\n"))  # As git may: no edit.
    compare("histogram")
    edited = PAGE.read_bytes() + b"\nMy conclusion.\n"
    assert b"| histogram" in edited
    PAGE.write_bytes(edited)
    for _ in range(2):
        assert "materials-2.md" in compare("pswt").err
    assert PAGE.read_bytes() == edited
    assert "| pswt" in Path("out/materials-2.md").read_text("utf-8")
    compare("pswt", more=["--force"])
    assert PAGE.read_bytes() == Path("out/materials-2.md").read_bytes()


def test_damaged_results_are_not_replaced_unasked(compare):
    saved = Path("out/materials.json")
    compare("gf")
    saved.write_text(json.dumps(json.loads(saved.read_bytes()), indent=2), "utf-8")
    assert titles(compare("histogram")) == ["histogram", "gf"]
    saved.write_bytes(saved.read_bytes()[:300])
    assert "is damaged" in compare("pswt").err
    assert titles(compare("pswt", more=["--force"])) == ["pswt"]
