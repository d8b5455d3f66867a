import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import texref
from tests.support import TEXREF, noise, run, save
from texref.cli.main import COMMANDS
from texref.methods import PARAMETERS


@pytest.mark.parametrize("command", COMMANDS)
def test_help(cli, command):
    assert command in cli("--help").out
    status, out, _ = cli(command, "--help")
    assert (status, out.startswith(f"usage: texref {command}")) == (0, True)


def test_every_parameter_is_an_option(cli):
    for command in ("train", "features"):
        assert all(f"--{name}" in cli(command, "--help").out for name in PARAMETERS)


@pytest.mark.parametrize("method", texref.METHODS)
def test_every_method_trains_classifies_and_evaluates(cli, folders, method):
    quick = ["--level", 1] * (method == "logpolar") + ["--tile", 32] * method.startswith("gabor")
    assert cli("train", "train", "--method", method, "-o", "db", "--jobs", 1, *quick).status == 0
    (answer,) = cli("classify", "db", "train/grass/1.png", "--json").json
    assert (answer["label"], answer["distance"]) == ("grass", 0)
    assert answer["image"] == answer["nearest"] == str(Path("train/grass/1.png"))


def test_evaluate_reports_the_same_in_text_and_json(cli, folders):
    save(texref.sample_image("brick")[300:340, 300:340], folders / "test" / "grass" / "wrong.png")
    cli("train", "train", "--method", "letrist", "-o", "db")
    data, text = cli("evaluate", "db", "test", "--json").json, cli("evaluate", "db", "test").out
    assert (data["accuracy"], data["confusion"]) == (6 / 7, [[3, 0], [1, 3]])
    assert "accuracy: 85.7% (6 of 7 images)" in text
    assert ["grass", "4", "3", "75.0%", "100.0%"] in [line.split() for line in text.splitlines()]
    assert "6 of 6 test images are also in the database" in cli("evaluate", "db", "train").err


def test_mixed_sizes_just_work(cli, folders):
    save(texref.sample_image("grass")[100:130, :90], folders / "train" / "grass" / "small.png")
    save(texref.sample_image("grass")[400:420, :70], folders / "query.png")
    assert cli("train", "train", "--method", "pbe", "-o", "db", "--json").json["tile"] == 30
    (answer,) = cli("classify", "db", "query.png", "--json").json
    assert (answer["label"], answer["tiles"]) == ("grass", 2)


def test_features_keep_every_bit_in_every_form(cli, tmp_path):
    save(noise(16, 16), tmp_path / "a.png")
    expected = texref.pbe_features(noise(16, 16), "db2", 2, 50, 3, "ranked", "rms").tolist()
    command = "features a.png --method pbe --wavelet db2 --level 2 --percent 50 --patch 3"
    command = f"{command} --pooling ranked --energy rms".split()
    _, row = csv.reader(io.StringIO(cli(*command).out))
    assert list(map(float, row[2:])) == expected == cli(*command, "--json").json[0]["features"]
    for name in ("f.csv", "f.csv", "f.json", "f.json", "f.npy"):
        assert cli(*command, "-o", name).status == 0
    assert np.load("f.npy").tolist() == [expected]
    assert json.loads((tmp_path / "f.json").read_text())[0]["features"] == expected


@pytest.mark.parametrize(
    "command",
    [
        "train train -o mine.csv",
        "features train -o mine.csv",
        "features train -o mine.json",
        "features train -o mine.npy",
        "conform --python texref --only gf_add --junit mine.xml",
    ],
)
def test_a_users_file_is_replaced_only_by_force(cli, folders, command):
    mine = folders / command.split()[-1]
    mine.write_text("image,my own notes")
    refused = cli(*command.split())
    assert (refused.status, "--force" in refused.err) == (1, True)
    assert mine.read_text() == "image,my own notes"
    assert cli(*command.split(), "--force").status == 0
    assert mine.read_bytes() != b"image,my own notes"


def test_all_bad_images_are_named_in_one_run(cli, folders):
    whole = (folders / "train" / "brick" / "0.png").read_bytes()
    (folders / "train" / "brick" / "empty.png").touch()
    (folders / "train" / "grass" / "cut.png").write_bytes(whole[:200])
    save(np.uint16(noise(9, 9)), folders / "train" / "grass" / "dark.png")
    status, out, err = cli("train", "train", "-o", "db")
    assert (status, out, (folders / "db").exists()) == (1, "", False)
    assert all(word in err for word in ("3 images", "empty.png", "cut.png", "dark.png"))


def test_reading_options_reach_the_reader(cli, tmp_path):
    save(np.uint16(noise(9, 9)) * 16, tmp_path / "camera.png")
    found = cli("features", "camera.png", "--range", 0, 4095, "--json").json[0]["features"]
    assert found == texref.gf_features(noise(9, 9)).tolist()


@pytest.mark.parametrize(
    ("command", "status", "words"),
    [
        ("", 2, "usage"),
        ("trian", 2, "invalid choice"),
        ("train train", 2, "required"),
        ("train train -o db --level 2", 2, "gf has no parameter 'level'"),
        ("train train -o db --method pbe --patch 4", 2, "use 3 or 5"),
        ("train train -o db --method pbe --wavelet D4", 2, "D4 is db2"),
        ("train train -o db --method tswt --level 9", 2, "from 1 to 5"),
        ("train train -o db --tile 99999999", 2, "from 1 to 8192"),
        ("train train -o db --range 9 1", 2, "low to high"),
        ("train train -o db --jobs 0", 2, "from 1 up"),
        ("tiles train -o out --split 50", 2, "between 0 and 1"),
        ("features train -o f.xlsx", 2, ".csv, .json or .npy"),
        ("tiles --split train -o out", 2, "put --split after"),
        ("tiles . -o out", 1, "holds the classes or the images, such as train"),
        ("train train -o db --method pbe --tile 4", 1, "tiles of 4 pixels are too small"),
        ("explain train/brick/*", 2, "matches 3 files"),
        ("conform", 2, "give one of"),
        ("conform --python texref --only fft", 2, "no case matches"),
        ("train nowhere -o db", 1, "no such folder"),
        ("train . -o db", 1, "holds the classes or the images, such as train"),
        ("train train -o train/brick/0.png/db", 1, "is a file"),
        ("train train -o db --method pbe --level 6", 1, "Lower the level"),
        ("classify nothing.npz test", 1, "nothing.npz: No such file"),
        ("classify train/brick/0.png test", 1, "not a texref database"),
        ("features missing.png", 1, "missing.png: No such file"),
    ],
)
def test_errors_have_a_status_and_a_message(cli, folders, command, status, words):
    finished = cli(*command.split())
    assert (finished.status, finished.out) == (status, "")
    assert words in finished.err


def test_names_stay_text(cli, tmp_path):
    name = "=SUM(1,2)\x9b31m.png"  # The one-character form of ESC [, which Windows allows.
    save(noise(8, 8), tmp_path / name)
    _, row = csv.reader(io.StringIO(cli("features", name).out))
    assert row[0] == "'=SUM(1,2)\\x9b31m.png"
    assert "\x1b" not in cli("features", "\x1b[2J.png").err


def test_a_console_that_is_not_utf_8(tmp_path):
    save(noise(8, 8), tmp_path / "set" / "苔" / "a.png")
    finished = run(
        *TEXREF, "train", "set", "-o", "db", cwd=tmp_path, env={"PYTHONIOENCODING": "ascii"}
    )
    assert (finished.returncode, finished.stderr) == (0, "")
    assert "\\u82d4" in finished.stdout


def test_a_closed_pipe_is_no_error_to_print(folders):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*TEXREF, "features", "train"]
    finished = subprocess.run(command, cwd=folders, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (finished.returncode, finished.stderr) == (141, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize(("redirect", "words"), [(">&-", "is closed"), (">/dev/full", "No space")])
def test_standard_output_that_takes_nothing_gets_a_message(folders, redirect, words):
    finished = run("sh", "-c", f'"$@" {redirect}', "sh", *TEXREF, "features", "test", cwd=folders)
    assert (finished.returncode, len(finished.stderr.splitlines())) == (1, 1)
    assert words in finished.stderr


@pytest.mark.parametrize("method", ["pbe", "tswt"])
def test_explain_names_the_class_that_classify_gives(cli, folders, method):
    brick, grass = (texref.sample_image(name)[300:316] for name in ("brick", "grass"))
    # One tile of grass is nearest of all, since it was trained on, but brick has more.
    known = texref.sample_image("grass")[4:20, 4:20]
    save(np.hstack([brick[:, :48], known]), folders / "mixed.png")
    save(grass[:, :16], folders / "grass.png")
    cli("train", "train", "--method", method, "--tile", 16, "--level", 1, "-o", "db")
    for image, label in (("mixed.png", "brick"), ("grass.png", "grass")):
        (answer,) = cli("classify", "db", image, "--json").json
        first = cli("explain", image, "--database", "db", "--json").json[0]
        assert (first["label"], first["source"]) == (label, answer["nearest"])
        assert f"class: {label}" in cli("explain", image, "--database", "db").out


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar_and_a_pipe_does_not():
    import pty
    import termios

    code = (
        "import time, texref\n"
        "list(texref.Engine(progress=True).map(time.sleep, [0.3] * 3, 0, 'work'))"
    )
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    subprocess.run([sys.executable, "-c", code], stderr=terminal, check=True)
    assert b"work:" in os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert run(sys.executable, "-c", code).stderr == ""


def test_a_bug_of_ours_keeps_its_traceback(cli, folders, monkeypatch):
    monkeypatch.setattr("texref.pipeline.training.stack", lambda described: int("a bug"))
    with pytest.raises(ValueError, match="invalid literal"):
        cli("train", "train", "-o", "db")
