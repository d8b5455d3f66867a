"""The four commands, as an instructor and a student use them."""

import csv
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import zipfile
from datetime import datetime
from pathlib import Path

import pytest

import texref
from tests.course.labs import RIGHT, STUBS, WRONG, answer, finished, notebook_of, write, zipped
from tests.support import PACKAGE, SPEC, TEXREF, names_in, run
from texref.course.exercises import THIS_PYTHON

EX1 = "ex01_gf_add.py"


def rows_of(name):
    return list(csv.DictReader(Path(name).read_text("utf-8-sig").splitlines()))


def old_lab(name):
    with zipfile.ZipFile(Path(__file__).with_name("labs-0.1.0.zip")) as labs:
        files = zipfile.Path(labs, f"{name}/").iterdir()
        return {each.name: each.read_text(encoding="utf-8") for each in files}


def test_the_untouched_handout_scores_0_and_says_where_to_begin(cli):
    cli("course", "new", "lab")
    before, checked = names_in(Path("lab")), cli("course", "check", "lab")
    assert checked.status == 1
    assert checked.out.count("not started") == 14
    assert "total: 0 of 100\nnext: open ex01_gf_add.py" in checked.out
    assert names_in(Path("lab")) == before


def test_the_handout_is_ascii_python_that_names_real_chapters(cli):
    cli("course", "new", "lab")
    cli("course", "new", "lab", "--notebook")
    for path in filter(Path.is_file, Path("lab").iterdir()):
        text = path.read_text("ascii")
        assert "\\u" not in text
        if path.suffix == ".py":
            compile(text, path.name, "exec")
    assert 'wavelet: str = "haar", mode: str' in STUBS["ex06_dwt.py"]
    named = re.findall(r"`(chapters/.*?)`", "".join(STUBS.values()))
    assert len(named) == 12
    assert all(Path("lab", name).is_file() for name in named)
    assert f"marked with **Python {THIS_PYTHON}**" in STUBS["README.md"]


def test_the_chapters_teach_with_pictures_and_give_no_solution(cli):
    cli("course", "new", "lab")
    pages = {path.name: path.read_text("utf-8") for path in Path("lab/chapters").glob("*.md")}
    assert len(pages) == 6
    text = "".join(pages.values())
    assert not re.search("```python|[Cc]lause|<!--|texref conform", text)
    links = re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text)
    assert sum(file.endswith(".png") for file, _ in links) >= 8
    for file, anchor in links:
        assert Path("lab/chapters", file).is_file()
        assert not anchor or f"## {anchor.replace('-', ' ')}" in pages[file].lower()


def test_the_formula_of_dwt_can_be_typed_as_it_stands():
    formula, bound = re.search(r"a\[k\] = sum\((.*)\) +k < (.*)", STUBS["ex06_dwt.py"]).groups()
    names = {"lo": [10, 1], "x": [1, 3, 8, 4], "L": 2, "n": 4}
    outputs = range(eval(bound, names))
    assert [sum(eval(formula, names | {"j": j, "k": k}) for j in (0, 1)) for k in outputs] == [
        31,
        48,
    ]


def test_a_finished_lab_passes_its_examples_and_shows_what_a_turn_does(tmp_path):
    write(tmp_path, finished())
    examples = run(
        sys.executable, "-m", "doctest", *sorted(tmp_path.glob("ex*.py"))[:12], cwd=tmp_path
    )
    assert (examples.stdout, examples.stderr) == ("", "")
    lines = run(sys.executable, "try_it.py", cwd=tmp_path).stdout.splitlines()
    _, gf_45, gf_90, _, _, pbe_90 = (
        line.split()[2:] for line in lines if line[4:6] in ["15", "45", "90"]
    )
    assert gf_90 == ["18", "0.0%"]
    assert max(int(gf_45[0]), int(pbe_90[0])) < 18


def test_a_finished_lab_of_0_1_0_earns_100_even_in_a_windows_code_page(cli):
    files = finished(old_lab("whole"))
    write("lab", {name: text.encode("cp1252", "replace") for name, text in files.items()})
    checked = cli("course", "check", "lab", "--seed", 7)
    assert "total: 100 of 100" in checked.out
    assert "save ex02_gf_operator.py as UTF-8" in checked.out
    assert checked.status == 0


def test_a_short_lab_of_0_1_0_is_marked_by_naming_its_exercises(cli):
    stubs = old_lab("short")
    write("lab", stubs | answer("histogram", stubs=stubs))
    assert "total: 5 of 10\n" in cli("course", "check", "lab", "--exercises", "1,3").out


def test_a_missing_package_stops_only_the_exercise_that_needs_it(cli, monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    assert "total: 0 of 100" in cli("course", "check", write("lab", STUBS)).out
    assert (
        "pip install hypothesis" in cli("course", "check", write("lab", answer("properties"))).err
    )


def test_new_never_overwrites(cli):
    cli("course", "new", "lab")
    write("lab", {EX1: "my work"})
    Path("lab/ex03_histogram.py").unlink()
    written = [
        each["file"] for each in cli("course", "new", "lab", "--json").json if each["written"]
    ]
    assert written == [str(Path("lab/ex03_histogram.py"))]
    assert Path("lab", EX1).read_text() == "my work"
    assert "other settings" in cli("course", "new", "lab", "--exercises", "1").err


def test_check_grade_and_gradescope_agree_under_the_instructors_settings(cli):
    Path("lab.toml").write_bytes(b"\xef\xbb\xbf[marks]\r\n1 = 2.5\r\nhistogram = 10\r\ndwt = 4\r\n")
    cli("course", "new", "class/ann")
    assert (
        "| 3 | ex03\\_histogram.py | 3-histogram.md | 10 |"
        in Path("class/ann/README.md").read_text()
    )
    (histogram,) = answer("histogram").values()
    work = {
        EX1: RIGHT,
        f"old/{EX1}": WRONG,
        "ex3 (1).py": histogram,
        "ex03-1.py": "def histogram(image): pass",
    }
    write("class/ann", work | {"lab.toml": "[marks]\ngf_add = 100"})
    Path("class/ann/ex06_dwt.py").unlink()
    checked = cli("course", "check", "class/ann", "--json").json
    assert (checked["total"], checked["out_of"]) == (12.5, 16.5)
    cli("course", "grade", "class", "-o", "marks.csv")
    (row,) = rows_of("marks.csv")
    assert (row["total"], row["out of"]) == ("12.5", "16.5")
    assert f"{EX1} counts, and not old/{EX1}" in row["remarks"]
    assert cli("course", "check", "class/ann", "--gradescope", "r.json").status == 0
    tests = json.loads(Path("r.json").read_text())["tests"]
    assert [(test["score"], test["max_score"]) for test in tests] == [(2.5, 2.5), (10, 10), (0, 4)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[marks]\ngf_ad = 5", "gf_ad"),
        ("[marks]\ngf_add = -1", "from 0 to 1000"),
        ("[marks]\ngf_add = 2,5", "line 2"),
        ("[marks]\ngf_add = 5\n1 = 5", "twice"),
        ("seed = 1\n[marks]\ngf_add = 5", "seed is unknown"),
        ("python = 3.12\n[marks]\ngf_add = 5", "in quotes"),
        ("", "[marks]"),
    ],
)
def test_bad_settings_are_refused(cli, text, words):
    Path("lab.toml").write_text(text)
    refused = cli("course", "new", "lab")
    assert (refused.status, Path("lab").exists()) == (1, False)
    assert refused.err.startswith("texref: lab.toml: ")
    assert words in refused.err


def test_settings_that_were_edited_inside_the_lab_are_not_passed_over(cli):
    cli("course", "new", "lab", "--exercises", "1")
    write("class/ann", {EX1: STUBS[EX1]})
    assert "--settings" in cli("course", "grade", "class", "-o", "m.csv").err
    assert (
        "out of 5"
        in cli("course", "grade", "class", "-o", "m.csv", "--settings", "lab/lab.toml").out
    )


def test_a_download_becomes_a_csv_and_feedback_files(cli):
    download = {
        f"-cmd_101_900_{EX1}": RIGHT,
        "muñoz_LATE_102_901_lab.ipynb": notebook_of("def gf_add(a, b): return a | b"),
        "muñoz_LATE_102_902_essay.pdf": "",
        "wu_103_903_lab.zip": "cut short",
        "wu_103_904_again.zip": zipped({}),
        "notes.txt": "",
    }
    write(".", {"all.zip": zipped(download)})
    graded = cli("course", "grade", "all.zip", "-o", "marks.csv", "--exercises", "1,3", "--jobs", 2)
    assert graded.status == 1
    assert "belong to no student: notes.txt" in graded.err
    assert Path("marks.csv").read_bytes().startswith(b"\xef\xbb\xbfstudent,")
    rows = rows_of("marks.csv")
    assert [
        [row[name] for name in ("student", "total", "out of", "id", "late")] for row in rows
    ] == [
        ["'-cmd", "5", "10", "101", ""],
        ["muñoz", "0", "10", "102", "late"],
        ["wu", "", "10", "103", ""],
    ]
    assert "lab.zip: it cannot be unpacked" in rows[2]["remarks"]
    assert "again.zip: it is empty" in rows[2]["remarks"]
    assert rows[0]["remarks"] == "no work for 3"
    assert names_in(Path("marks-feedback")) == ["-cmd.txt", "muñoz.txt", "wu.txt"]
    feedback = Path("marks-feedback/muñoz.txt").read_text("utf-8-sig")
    for words in ("set in both bytes stays set", "total: 0 of 10", "marked for 1", "essay.pdf"):
        assert words in feedback


def test_the_marks_go_back_to_canvas_and_moodle_and_record_their_seed(cli):
    download = {
        f"doejane_101_9001_{EX1}": RIGHT,
        "wu_102_9002_essay.pdf": "",
        f"anon_aB3x9_9003_{EX1}": RIGHT,
        f"by email/{EX1}": STUBS[EX1],
        f"=Li, Na_7_assignsubmission_file/{EX1}": WRONG,
    }
    command = ["course", "grade", write("all", download), "-o", "m.csv", "--exercises", 1]
    for _ in range(2):  # The second run knows the files for its own.
        graded = cli(*command, "--seed", 41, "--jobs", 1)
        assert "Upload m-canvas.csv to Canvas.\nUpload m-moodle.csv to Moodle." in graded.out
    assert re.search("by hand, as anonymous .*: anon_aB3x9, by email", graded.err)
    canvas = "Student,ID,Section,Texture lab\nPoints Possible,,,5\ndoejane,101,,5\n"
    assert Path("m-canvas.csv").read_text() == canvas
    (row,) = rows_of("m-moodle.csv")
    assert datetime.fromisoformat(row.pop("Last modified (grade)")).tzinfo
    assert row == {"Identifier": "Participant 7", "Full name": "'=Li, Na", "Grade": "0"}
    for row in rows_of("m.csv"):
        assert row["seed"] == "41"
        assert f"texref {texref.__version__}, Python {THIS_PYTHON}" in row["versions"]
    write(".", {"m-canvas.csv": "Student,ID,SIS User ID,SIS Login ID,Section\n"})
    assert "--force" in cli(*command).err


def test_rival_answers_get_no_total_until_an_option_settles_them(cli):
    write("class", {f"tutA/dan/{EX1}": WRONG, f"tutA/daniel/{EX1}": RIGHT, f"zoe/{EX1}": RIGHT})

    def totals(*options):
        graded = cli("course", "grade", "class", "-o", "m.csv", "--jobs", 1, *options)
        return graded.status, {row["student"]: row["total"] for row in rows_of("m.csv")}

    assert totals() == (1, {"tutA": "", "zoe": "5"})
    assert re.match("dan and daniel .* --groups .* --best-copy", rows_of("m.csv")[0]["remarks"])
    assert totals("--groups") == (0, {"tutA/dan": "0", "tutA/daniel": "5", "zoe": "5"})
    assert totals("--best-copy") == (0, {"tutA": "5", "zoe": "5"})


def test_a_file_that_cannot_be_parsed_gets_a_remark_with_the_version(cli):
    write("class", {f"ann/{EX1}": "def gf_add(a, b) return a ^ b"})
    cli("course", "grade", "class", "-o", "m.csv")
    assert f"SyntaxError in Python {THIS_PYTHON}" in rows_of("m.csv")[0]["remarks"]


def test_an_answer_that_belongs_to_nobody_fails_the_command(cli):
    write("class", {f"ann/{EX1}": STUBS[EX1], f"dee_{EX1}": RIGHT})
    graded = cli("course", "grade", "class", "-o", "m.csv")
    assert graded.status == 1
    assert f"belong to no student: dee_{EX1}" in graded.err


def test_the_labs_python_is_named_installed_and_compared(cli):
    Path("lab.toml").write_text('python = "3.99"\n[marks]\ngf_add = 5')
    cli("course", "new", "lab")
    assert "**Python 3.99**" in Path("lab/README.md").read_text()
    assert "the lab is marked with 3.99" in cli("course", "check", "lab").err
    cli("course", "gradescope", "-o", "a.zip", "--seed", 1)
    assert "--python 3.99 " in zipfile.Path("a.zip", "setup.sh").read_text("utf-8")


def test_gradescopes_results_are_written_after_each_exercise(cli):
    results = Path("r.json").resolve()
    peek = f"import shutil; shutil.copy({str(results)!r}, {str(results.with_stem('early'))!r})"
    write("lab", {EX1: RIGHT, "ex02_gf_operator.py": peek})
    cli("course", "check", "lab", "--exercises", "1,2", "--gradescope", results)
    early = json.loads(Path("early.json").read_text())
    assert (early["score"], [test["max_score"] for test in early["tests"]]) == (5, [5, 5])
    assert "the time ran out" in early["tests"][1]["output"]
    assert "the time ran out" not in results.read_text()


def test_grading_again_replaces_only_its_own_files(cli):
    write("ann", {EX1: STUBS[EX1]})
    for _ in range(2):
        assert list(cli("course", "grade", ".", "-o", "m.csv", "--json").json) == ["ann"]
    write("m-feedback", {"ann.txt": "my own comments"})
    assert "--force" in cli("course", "grade", ".", "-o", "m.csv").err
    assert "is one lab" in cli("course", "grade", "ann", "-o", "n.csv").err


def test_the_bundle_marks_with_its_own_texref_and_keeps_the_secret_inputs(cli):
    assert cli("course", "gradescope", "-o", "a.zip", "--seed", 99, "--exercises", "1").status == 0
    with zipfile.ZipFile("a.zip") as bundle:
        bundle.extractall("source")
        for script in ("setup.sh", "run_autograder"):
            assert bundle.getinfo(script).external_attr >> 16 & 0o111
            assert b"\r" not in bundle.read(script)
    vectors = json.loads((SPEC / "vectors/gf_add.json").read_bytes())["cases"]
    public = [tuple(case["input"].values()) for case in vectors]
    write("submission", {EX1: f"def gf_add(a, b): return a ^ b if (a, b) in {public} else 1 / 0"})
    script = Path("source/run_autograder").read_text().replace("/autograder/", "")
    command = script.partition("bin/python")[2].partition("||")[0].replace("\\\n", "").split()
    ran = run(sys.executable, *command, env={"PYTHONPATH": str(Path("source").resolve())})
    assert (ran.returncode, ran.stderr) == (0, "")
    shown, later = json.loads(Path("results/results.json").read_text())["tests"]
    assert (shown["visibility"], shown["max_score"]) == ("visible", 5)
    assert later["visibility"] == "after_published"
    assert "gf_add(" in later["output"]
    assert "gf_add(" not in shown["output"]


def test_an_edited_reference_blames_no_student(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "reference/texref")
    shutil.copytree(SPEC / "vectors", tmp_path / "spec/vectors")
    field = tmp_path / "reference/texref/core/field.py"
    field.write_bytes(field.read_bytes().replace(b"a ^ b", b"a | b"))
    lab = write(tmp_path / "lab", answer("properties"))
    ran = run(*TEXREF, "course", "check", lab, env={"PYTHONPATH": str(tmp_path / "reference")})
    assert (ran.returncode, ran.stdout) == (1, "")
    assert "this copy of the reference was changed" in ran.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="it has no signals")
@pytest.mark.parametrize(("how", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_no_worker_outlives_the_command(tmp_path, how, status):
    """Each worker holds a pipe open, which ends only when all of them have."""
    os.mkfifo(pipe := tmp_path / "pipe")
    source = f"import time\npipe = open({str(pipe)!r}, 'w')\ndef gf_add(a, b): time.sleep(999)"
    write(tmp_path / "class", {f"ann/{EX1}": source, f"ben/{EX1}": source})
    command = [
        *TEXREF,
        "course",
        "grade",
        "class",
        "-o",
        "m.csv",
        "--jobs",
        "2",
        "--timeout",
        "999",
    ]
    env = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, cwd=tmp_path, env=env, stderr=subprocess.DEVNULL) as grading:
        with pipe.open() as workers:
            grading.send_signal(getattr(signal, how))
            assert workers.read() == ""
        assert grading.wait(60) == status
