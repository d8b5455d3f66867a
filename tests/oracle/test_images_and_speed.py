"""--images, --bench, and the call for one array."""

import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

import texref
from tests.support import noise, save
from texref.oracle import assert_conforms, image_case

PORT = """
from texref.oracle.model import RIGHT
def gf_features(image):
    features = RIGHT.gf_features(image).astype("f4")
    return features * (1.5 if image.shape == (33, 47) else 1)
PRECISION = "float32"
"""
DB2_PORT = """
from texref.oracle.model import RIGHT
def wavedec2(image, wavelet="haar", **options):
    return RIGHT.wavedec2(image + (wavelet == "db2" and image.shape[1] == 47), wavelet, **options)
"""
PROGRAM = """
import json, sys
from texref.oracle.model import RIGHT
print(json.dumps({"protocol": 1, "spec": "1.0", "precision": "float64",
                  "operations": ["histogram"]}), flush=True)
for request in map(json.loads, sys.stdin):
    reply = {"id": request["id"], "result": RIGHT.histogram(request["input"]["image"]).tolist()}
    print(json.dumps(reply | json.loads(sys.argv[1])), flush=True)
"""


def program(cli, extra, *options):
    Path("program.py").write_text(PROGRAM)
    only = ["--only", "histogram/six-pixels"]
    return cli("conform", *only, *options, "--", sys.executable, "program.py", extra)


def test_the_file_that_fails_is_named_and_replayed(cli, tmp_path):
    Path("port.py").write_text(PORT)
    save(noise(30, 40), tmp_path / "my scans" / "good.png")
    save(noise(2, 2), tmp_path / "my scans" / "tiny.png")
    command = ["conform", "--python", "port.py", "--only", "gf_features/flat-0", "--images"]
    report = cli(*command, "my scans", "--json").json
    assert report["passed"]
    assert [0 < each["share"] < 0.01 for each in report["images"]] == [True]
    save(noise(33, 47), tmp_path / "my scans" / "odd one.png")
    finished = cli(*command, "my scans")
    assert finished.status == 1
    replay = next(line for line in finished.out.splitlines() if "replay" in line)
    assert shlex.split(replay)[5:7] == ["--images", str(Path("my scans", "odd one.png"))]


def test_options_reach_the_images_and_the_replay(cli, tmp_path):
    Path("port.py").write_text(DB2_PORT)
    file = save(noise(40, 47), tmp_path / "scan.png")
    command = ["conform", "--python", "port.py", "--only", "wavedec2/flat-255", "--images", file]
    assert cli(*command).status == 0
    (failure,) = cli(*command, "--wavelet", "db2", "--level", 9, "--json").json["failures"]
    assert (failure["input"]["wavelet"], failure["input"]["level"]) == ("db2", 5)
    assert "--wavelet db2 --level 9" in failure["replay"]
    for wrong in (["--wavelet", "db99"], ["--patch", 4], ["--mode", "zero"]):
        assert cli(*command, *wrong).status == 2
    assert "give --images" in cli(*command[:-2], "--patch", 3).err


def test_images_that_no_operation_takes_are_no_pass(cli, tmp_path):
    Path("port.py").write_text("def gf_add(a, b): return a ^ b")
    file = save(noise(9, 9), tmp_path / "a.png")
    finished = cli("conform", "--python", "port.py", "--only", "gf_add", "--images", file)
    assert finished.status == 1
    assert "nothing was checked" in finished.out


def test_a_program_gets_the_middle_of_an_image_over_its_limit(cli, tmp_path):
    file = save(noise(700, 900) | 128, tmp_path / "large.png")
    finished = program(cli, "{}", "--images", file)
    assert finished.status == 0
    assert "large.png (620 x 620)" in finished.out


def test_one_array_is_checked_with_its_options():
    image = texref.sample_image("gravel")[:48, :70]
    case = image_case("pbe_features", image, wavelet="db2", level=2)
    right = texref.pbe_features(image, "db2", 2)
    assert assert_conforms(case, right) == 0
    assert 0 < assert_conforms(case, right.astype(np.float32), "float32") < 1
    with pytest.raises(AssertionError, match="float32"):
        assert_conforms(case, right.astype(np.float32))


@pytest.mark.parametrize(
    ("operation", "image", "options"),
    [
        ("dwt", noise(9, 9), {}),
        ("gf_operator", noise(2, 9), {}),
        ("gf_operator", noise(9, 9) / 255, {}),
        ("histogram", noise(9, 9), {"level": 1}),
        ("wavedec2", noise(20, 40), {"level": 5}),
        ("pbe_features", noise(9, 9), {"patch": 4}),
    ],
)
def test_a_bad_array_or_option_is_refused(operation, image, options):
    with pytest.raises((ValueError, TypeError)):
        image_case(operation, image, **options)


def test_the_bench_takes_a_programs_own_seconds(cli, monkeypatch):
    monkeypatch.setattr("texref.oracle.timing.find_spec", lambda name: None)  # Compiling is slow.
    (timing,) = program(cli, '{"seconds": 0.5}', "--bench", "--json").json["bench"]
    assert (timing["seconds"], timing["includes_json"]) == (0.5, False)
    assert timing["speed_up_on_plain"] == timing["plain_seconds"] / 0.5
    files = [save(noise(side, 33), Path(f"{side}.png")) for side in (50, 20)]
    speeds = program(cli, "{}", "--bench", "--images", *files).out.partition("speed ")[2]
    assert "includes JSON" in speeds
    assert ("205 x 205" in speeds, "50 x 33" in speeds, "20 x 33" in speeds) == (True, True, False)
    assert program(cli, '{"result": [0]}', "--bench", "--json").json["bench"] == []
