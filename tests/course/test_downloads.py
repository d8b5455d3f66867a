"""Finding each exercise in a submission, and each student in a download."""

import io
import tarfile
import zipfile

import pytest

from tests.course.labs import RIGHT, STUBS, WRONG, notebook_of, write, zipped
from texref.course import uploads
from texref.course.reports import feedback_names
from texref.course.students import Student, students_in
from texref.course.submission import copies_of
from texref.course.uploads import read_upload

EX1 = "ex01_gf_add.py"
STUB = {EX1: STUBS[EX1]}
LAB = {EX1: RIGHT}
NOTEBOOK = notebook_of("import numpy", RIGHT)


def found(path, groups=False):
    """Return each student's name, id and lateness, with the file that holds exercise 1."""
    students, nobodys = students_in(read_upload(path), groups)
    assert [s.rivals for s in students] == [()] * len(students)
    rows = {
        " ".join(filter(None, [s.name, s.id, "late" * s.late])): [
            str(file) for file in copies_of("gf_add", s.files)
        ]
        for s in students
    }
    return rows, [str(file) for file in nobodys]


@pytest.mark.parametrize(
    "name",
    [
        "ex01 (1).py", "ex1_gf_add.py", "EX1_GF_ADD.PY", "ex01_gf_add-2.py", "gf_add.py",
        "Copy of ex01_gf_add.py", "ex01_gf_add.py.txt", "Exercise 1.py", "ex02_gf_add.py",
        "lab/final/ex01_gf_add.py", "old/ex01_gf_add.py", "all my answers.py",
    ],
)  # fmt: skip
def test_work_is_found_beside_the_stub_under_any_name(tmp_path, name):
    files = read_upload(write(tmp_path, STUB | {name: RIGHT}))
    assert [str(file) for file in copies_of("gf_add", files)] == [name]


@pytest.mark.parametrize(
    "other",
    [
        "old/" + EX1,
        "lab/ex01_old.py",
        "lab/a/" + EX1,
        "lab/notes.py",
        "venv/" + EX1,
        "__MACOSX/" + EX1,
    ],
)
def test_a_backup_does_not_displace_the_work(tmp_path, other):
    files = read_upload(write(tmp_path, {f"lab/{EX1}": WRONG, other: RIGHT}))
    assert [str(file) for file in copies_of("gf_add", files)] == [f"lab/{EX1}"]


CANVAS = {
    "doejane_101_9001_ex01_gf_add-1.py": RIGHT,
    "doejane_101_9002_ex02_gf_operator.py": "",
    "doejane_102_9003_ex01_gf_add.py": RIGHT,
    "muñozjosé_LATE_103_9004_lab.zip": zipped({f"lab/{EX1}": RIGHT, f"__MACOSX/._{EX1}": "\0"}),
    "o_neilpat_LATE_104_9005_lab-1.ipynb": NOTEBOOK,
    "LATE_anon_aB3x9_9006_ex01 (1).py": RIGHT,
    "LATE_anon_aB3x9_9008_ex02_gf_operator.py": "",
    "anon_12345_9009_lab.zip": zipped({f"v1/{EX1}": WRONG, f"v2/{EX1}": WRONG}),
    "anon_Zz000_text.html": "<p>",
    "शर्माअमित_108_9010_lab.ipynb": NOTEBOOK,
    "wu_106_9007_report_2027_01_04.pdf": "%PDF",
    "xi_107_text.html": "<p>",
    "notes.txt": "",
}
CANVAS_ROWS = {
    "anon_aB3x9 late": ["ex01 (1).py"],
    "anon_12345": [f"lab.zip/v2/{EX1}"],
    "anon_Zz000": [],
    "शर्माअमित 108": ["lab.ipynb"],
    "doejane 101": ["ex01_gf_add-1.py"],
    "doejane 102": [EX1],
    "muñozjosé 103 late": [f"lab.zip/lab/{EX1}"],
    "o_neilpat 104 late": ["lab-1.ipynb"],
    "wu 106": [],
    "xi 107": [],
}
MOODLE = {
    f"Zoe\u0308 Roy_201_assignsubmission_file_/{EX1}": RIGHT,
    "Zoë Roy_201_assignsubmission_onlinetext_/onlinetext.html": "",
    "Li Na_202_assignsubmission_file/lab.zip": zipped({"again.zip": zipped(LAB)}),
    f"Li Na_203_assignsubmission_file_{EX1}": RIGHT,
    "Bo_204_assignsubmission_file_/lab.zip": "cut short",
    "notes.txt": "",
}
MOODLE_ROWS = {
    "Bo 204": [],
    "Li Na 202": [f"lab.zip/again.zip/{EX1}"],
    "Li Na 203": [EX1],
    "Zoë Roy 201": [EX1],
}
BY_HAND = {
    "ann.zip": zipped({"lab\\" + EX1: RIGHT}),
    f"ben/lab/{EX1}": RIGHT,
    f"ben/lab (1)/{EX1}": RIGHT,
    "ben/lab/ex01_2027_01_backup.py": WRONG,
    "bo/homework.ipynb": NOTEBOOK,
    "bo/homework-1.ipynb": NOTEBOOK,
    "cy.ipynb": NOTEBOOK,
    "di/texture_20270104_1530_final.zip": zipped(LAB),
    f"2027_001_al/{EX1}": RIGHT,
    "2027_002_el.zip": zipped(LAB),
    "2027_103_jo.ipynb": NOTEBOOK,
    f"lab_2027_104_ko/{EX1}": RIGHT,
    f"lab_2027_105_lu/{EX1}": RIGHT,
    "dan.py": RIGHT,
    "dan.ipynb": NOTEBOOK,
    "mo_2027_1_4.ipynb": NOTEBOOK,
    "ny_2027_1_4.ipynb": NOTEBOOK,
    "ed.rar": "",
    "flo.zip": zipped({}),
    "notes.txt": "",
}
BY_HAND_ROWS = {
    "ann": [f"lab/{EX1}"],
    "ben": [f"lab/{EX1}"],
    "bo": ["homework.ipynb"],
    "di": [f"texture_20270104_1530_final.zip/{EX1}"],
    "cy": ["cy.ipynb"],
    "2027_001_al": [EX1],
    "2027_002_el": [EX1],
    "2027_103_jo": ["2027_103_jo.ipynb"],
    "lab_2027_104_ko": [EX1],
    "lab_2027_105_lu": [EX1],
    "dan.py": ["dan.py"],
    "dan.ipynb": ["dan.ipynb"],
    "mo_2027_1_4": ["mo_2027_1_4.ipynb"],
    "ny_2027_1_4": ["ny_2027_1_4.ipynb"],
    "ed.rar": [],
    "flo": [],
}


@pytest.mark.parametrize("form", ["folder", "zip", "zip of a folder", "folder with the zip"])
@pytest.mark.parametrize(
    ("files", "rows"),
    [(CANVAS, CANVAS_ROWS), (MOODLE, MOODLE_ROWS), (BY_HAND, BY_HAND_ROWS)],
    ids=["Canvas", "Moodle", "by hand"],
)
def test_every_student_gets_a_row(tmp_path, files, rows, form):
    if form == "zip of a folder":
        files = {f"download/{name}": content for name, content in files.items()}
    write(tmp_path, files if form == "folder" else {"all.zip": zipped(files)})
    path = tmp_path / "all.zip" if form.startswith("zip") else tmp_path
    assert found(path) == (rows, ["notes.txt"])


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (f"dan/{EX1}", f"daniel/{EX1}"),
        (f"student-1/{EX1}", f"student-2/lab/{EX1}"),
        ("dan.ipynb", "daniel.ipynb"),
        ("student-1.ipynb", "student-2.ipynb"),
        ("lab.ipynb", f"hal/{EX1}"),
        ("dan.py", "hal.py"),
        (f"doe_101_9001_{EX1}", f"roe_102_9002_{EX1}"),
    ],
)
def test_a_group_is_never_one_student(tmp_path, one, other):
    files = {f"tutA/{name}": NOTEBOOK if "ipynb" in name else RIGHT for name in (one, other)}
    write(tmp_path, files | {f"zoe/{EX1}": RIGHT})
    group, zoe = students_in(read_upload(tmp_path))[0]
    assert ({*group.rivals}, zoe.rivals) == ({one.split("/")[0], other.split("/")[0]}, ())
    rows, nobodys = found(tmp_path, groups=True)
    assert (len(rows), nobodys) == (3, [])
    assert all(len(answers) == 1 for answers in rows.values())


@pytest.mark.parametrize("others", [[], ["work_3_103_cy.ipynb", "zoe.ipynb"]])
def test_names_that_only_look_like_canvas_do_not_join_two_people(tmp_path, others):
    names = ["lab_2027_101_ann.ipynb", "lab_2027_102_bo.ipynb", *others]
    write(tmp_path, dict.fromkeys(names, NOTEBOOK))
    assert students_in(read_upload(tmp_path))[0][0].rivals == ("ann.ipynb", "bo.ipynb")


@pytest.mark.parametrize(
    "spare",
    [f"old/{EX1}", "lab/ex01_v2.py", "lab/try.ipynb", f"lab/final/{EX1}", "lab/ex02.py"],
)
def test_one_students_spare_copies_raise_no_doubt(tmp_path, spare):
    content = notebook_of(WRONG) if "ipynb" in spare else WRONG
    write(tmp_path, {f"ann/lab/{EX1}": RIGHT, f"ann/{spare}": content})
    write(tmp_path, {"bo/lab.ipynb": NOTEBOOK, "bo/lab_final.ipynb": notebook_of(WRONG)})
    assert list(found(tmp_path)[0]) == ["ann", "bo"]


def test_numbered_entries_are_three_students(tmp_path):
    names = ["2027_001_ann", "2027_002_bo", "2027_003_cy"]
    write(tmp_path / "folders", {f"{name}/{EX1}": RIGHT for name in names})
    write(tmp_path / "zips", {f"{name}.zip": zipped(LAB) for name in names})
    assert list(found(tmp_path / "folders")[0]) == list(found(tmp_path / "zips")[0]) == names


def test_a_class_of_one_and_an_empty_folder(tmp_path):
    write(tmp_path, {f"ann/lab/{EX1}": RIGHT})
    assert found(tmp_path) == ({"ann": [f"lab/{EX1}"]}, [])
    (tmp_path / "ben").mkdir()
    assert list(found(tmp_path)[0]) == ["ann", "ben"]


def test_names_that_an_archive_does_not_call_utf_8_keep_their_accents(tmp_path):
    write(tmp_path, {"all.zip": zipped({f"ZoXX/{EX1}": RIGHT}).replace(b"XX", "ë".encode())})
    assert list(found(tmp_path / "all.zip")[0]) == ["Zoë"]


def test_a_tar_is_read_and_nothing_is_written_where_its_names_point(tmp_path):
    with tarfile.open(tmp_path / "ann.tar.gz", "w:gz") as tar:
        entry = tarfile.TarInfo(f"../../{EX1}")
        entry.size = len(RIGHT)
        tar.addfile(entry, io.BytesIO(RIGHT.encode()))
    assert found(tmp_path)[0] == {"ann": [EX1]}
    assert [path.name for path in tmp_path.iterdir()] == ["ann.tar.gz"]


def locked():
    data = bytearray(zipped(LAB))
    data[data.index(zipfile.stringCentralDir) + 8] |= 1
    return bytes(data)


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("a.zip", zipped({EX1: "#" * 10**6}), "larger than 0.5 MB"),
        ("a.zip", zipped({f"{n}.py": "#" * 400_000 for n in range(9)}), "unpacks to over 2 MB"),
        ("a.zip", zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": zipped(LAB)})})}), "3 other"),
        ("a.zip", zipped(LAB)[:60], "damaged"),
        ("a.zip", locked(), "password"),
        ("a.ipynb", NOTEBOOK[:-9], "not a whole notebook"),
    ],
    ids=["large", "bomb", "deep", "cut", "locked", "notebook"],
)
def test_what_cannot_be_read_says_why_and_spares_the_rest(
    tmp_path, monkeypatch, name, content, problem
):
    monkeypatch.setattr(uploads, "LARGEST_ARCHIVE", 2 * uploads.MEGABYTE)
    write(tmp_path, {name: content, f"ben/{EX1}": RIGHT})
    assert any(problem in file.problem for file in read_upload(tmp_path))
    assert found(tmp_path)[0] == {"a": [], "ben": [EX1]}


def test_feedback_files_have_distinct_names_that_windows_allows():
    students = [
        Student(*each) for each in (["Al", "1"], ["Al", "2"], ["bo"], ["Bo"], ["con"], ["../é?"])
    ]
    expected = ["Al 1", "Al 2", "bo", "Bo+", "_con", "_é_"]
    assert feedback_names(students) == [f"{name}.txt" for name in expected]
