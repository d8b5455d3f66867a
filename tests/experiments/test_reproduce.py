from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pytest

import texref
from tests.support import save
from texref import METHODS
from texref.data.geometry import INTERPOLATIONS, turn
from texref.experiments import measure, plans, views
from texref.experiments.design import APART, PAPER
from texref.experiments.synthetic import PATTERNS, draw
from texref.experiments.tables import accuracies

NAMES = ("brick", "grass")
QUICK = ["--quick", "--method", "histogram", "--out", "out", "--json"]


def pixels_used(design, samples):
    """Each scan's pixels hold their own numbers, so a tile tells where it came from."""
    groups = {group: design.groups[group].make() for group, _ in samples}
    return np.flatnonzero(np.bincount(np.ravel([groups[group][n] for group, n in samples])))


def test_only_the_papers_protocol_shares_pixels():
    scan = np.arange(640 * 640).reshape(640, 640)
    design = views.overlapping("one", {"a": lambda: scan}, 40, [0])
    shared = {}
    for trial in design.trials:
        assert len(set(trial.train) | set(trial.tests["all"])) == 80
        used = [pixels_used(design, part) for part in (trial.train, trial.tests["all"])]
        shared[trial.protocol] = np.isin(*used).sum()
    assert shared[PAPER] > 100_000
    assert shared[APART] == 0


def test_turned_tiles_stay_in_their_half_of_the_scan():
    scan = np.repeat([50, 200], 320 * 640).reshape(640, 640).astype(np.uint8)
    design = views.digital("one", {"a": lambda: scan}, views.Views([0, 45], [1.0, 2.0]))
    for trial in design.trials[1:]:
        assert trial.protocol == APART
        tested = list(chain(*trial.tests.values()))
        greys = [pixels_used(design, part).tolist() for part in (trial.train, tested)]
        assert sorted(greys) == [[50], [200]]


@pytest.mark.parametrize("interpolation", INTERPOLATIONS)
def test_no_tile_holds_fill_from_outside_the_picture(interpolation):
    white = np.full((640, 640), 255, np.uint8)
    chosen = views.Views([0, 10, 45], [1.0, 2.0], interpolation)
    design = views.digital("one", {"a": lambda: white}, chosen)
    assert {int(tile.min()) for group in design.groups for tile in group.make()} == {255}


def test_the_synthetic_patterns_differ_and_really_turn():
    assert len({draw(name, 64).tobytes() for name in PATTERNS}) == 20
    for name in PATTERNS:
        expected = np.rot90(draw(name, 64)).astype(int)
        assert np.abs(draw(name, 64, 90) - expected).mean() < 1


@pytest.fixture
def scans(tmp_path):
    """The sample photographs, mirrored out to the size of a Brodatz scan."""
    for name in NAMES:
        save(np.pad(texref.sample_image(name), 64, "symmetric"), tmp_path / "scans" / f"{name}.bmp")
    return ["--data", "scans", "--pattern", "{class}.bmp"]


@pytest.mark.parametrize("name", ["rotation", "scale", "rotation-scale", "materials"])
def test_an_experiment_runs_on_the_drawn_patterns(cli, name, monkeypatch):
    """The two patterns have the same two grey levels, in other shares."""
    monkeypatch.setattr(plans, "PATTERNS", ("stripes-fine", "lattice-fine"))
    results = cli("reproduce", name, *QUICK, "--repeats", 1).json
    assert (results["seeds"], results["versions"]["texref"]) == ([0], texref.__version__)
    assert 85 < accuracies(results["records"][0], APART)[0] <= 100
    page = Path(f"out/{name}.md").read_text("utf-8")
    assert "| histogram" in page
    assert "printed" not in page  # A quick run is not comparable with the paper.


@pytest.mark.parametrize("name", ["interpolation", "comparison"])
def test_an_experiment_runs_on_the_sample_photographs(cli, scans, name):
    records = cli("reproduce", name, *scans, *QUICK, "--repeats", 1).json["records"]
    assert len(records) == {"interpolation": 6, "comparison": 1}[name]
    for record in records:
        assert accuracies(record, APART)[0] > 85  # Chance is 50.


def test_a_rival_with_its_own_rule_is_also_judged_by_nearest_neighbours(cli, scans, monkeypatch):
    """With a rule that always names the first class, only the other rows can be right."""
    blind = replace(METHODS["histogram"], rule=lambda classes: lambda query: 0)
    monkeypatch.setitem(METHODS, "histogram", blind)
    records = cli("reproduce", "comparison", *scans, *QUICK, "--repeats", 1).json["records"]
    assert {record["title"]: accuracies(record, APART) for record in records} == {
        "histogram": [50],
        "histogram, 1-NN": [100],
        "histogram, scaled 1-NN": [100],
    }


@pytest.mark.parametrize("name", ["grid", "variants"])
def test_an_experiment_on_pbe_runs_on_the_sample_photographs(cli, scans, name):
    pytest.importorskip("numba", reason="needs numba")
    options = ["--quick", "--repeats", 1, "--engine", "fast", "--out", "out", "--json"]
    records = cli("reproduce", name, *scans, *options).json["records"]
    assert records[0]["length"] == 4909
    assert accuracies(records[0], APART)[0] > 85
    assert len({str(record["parameters"]) for record in records}) >= 9


@pytest.fixture
def turned(tmp_path):
    for name in NAMES:
        for angle in (0, 30, 90):
            view = turn(texref.sample_image(name)[:100, :100], angle)
            save(view, tmp_path / "own" / name / f"scan_{angle:03}.bmp")
    return ["reproduce", "rotation", "--data", "own", "--pattern", "{class}/*_{angle}.bmp"]


def test_any_folder_is_read_through_a_pattern(cli, turned):
    (record,) = cli(*turned, "--tile", 32, "--method", "gf", "-o", "out", "--json").json["records"]
    (scores,) = record["scores"][PAPER]["1"]
    assert list(scores) == ["0°", "30°", "90°"]
    assert scores["0°"] == scores["90°"] == [8, 8]


def test_a_run_keeps_its_finished_parts_until_a_file_changes(cli, turned, monkeypatch):
    command, computed, compute = [*turned, "--tile", 32, *QUICK], [], measure.feature_rows
    monkeypatch.setattr(measure, "feature_rows", lambda *a: computed.append(1) or compute(*a))
    first = cli(*command).json
    assert len(computed) == 2 * 3 * 4  # Once for each tile, though there are two protocols.
    assert cli(*command).json == first
    assert len(computed) == 24
    save(np.zeros((70, 70), np.uint8), Path("own/brick/scan_030.bmp"))
    assert cli(*command).json != first


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_an_outex_suite_is_read_by_its_index_files(cli, ending):
    suite = Path("Outex_TC_00010")
    for n in range(6):
        tile = texref.sample_image(NAMES[n % 2])[:40, 40 * n : 40 * n + 40]
        save(tile, suite / "images" / f"{n:06}.bmp")
    lists = {
        "classes": ["canvas001 0 1", "carpet002 1 1"],
        "train": [f"{n:06}.bmp {n % 2}" for n in range(2)],
        "test": [f"{n:06}.bmp {n % 2}" for n in range(2, 6)],
    }
    (suite / "000").mkdir()
    for name, lines in lists.items():
        (suite / "000" / f"{name}.txt").write_bytes(ending.join([str(len(lines)), *lines]).encode())
    command = ["reproduce", "rotation", "--data", suite, *QUICK]
    (record,) = cli(*command).json["records"]
    assert record["confusions"][APART] == [["canvas001"] * 2 + [2], ["carpet002"] * 2 + [2]]
    (suite / "images" / "000003.bmp").unlink()
    assert "lacks 000003.bmp" in cli(*command).err


def test_missing_data_says_where_to_get_it(cli):
    finished = cli("reproduce", "grid", "--data", ".", "--out", "out")
    assert finished.status == 1
    assert "brodatz.html, as brodatz/D<n>.gif" in finished.err
