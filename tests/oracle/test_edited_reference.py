"""A copy of the package, laid out as a wheel lays it, with one index changed in the core."""

import re
import shutil

import pytest

from tests.support import PACKAGE, SPEC, TEXREF, python, run

NUMPY_PORT = SPEC / "ports" / "numpy_port.py"


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    folder = tmp_path_factory.mktemp("edited")
    copy = shutil.copytree(PACKAGE, folder / "texref")
    shutil.copytree(SPEC / "vectors", copy / "spec" / "vectors")
    for path in (copy / "spec" / "vectors").iterdir():  # As a checkout on Windows has them.
        path.write_text(path.read_text("utf-8"), "utf-8", newline="\r\n")
    edits = 0
    for path in (copy / "core").glob("*.py"):
        # Periodization's offset becomes 1, which is right for Haar alone.
        text, count = re.subn(r"\b(taps|L|len\(lo\w*\)) // 2", "1", path.read_text("utf-8"))
        path.write_text(text, "utf-8")
        edits += count
    assert edits
    return {"env": {"PYTHONPATH": str(folder)}, "cwd": folder}


def test_the_edited_transform_fails(edited):
    finished = run(*TEXREF, "conform", "--python", "texref", "--only", "dwt/db2-*", **edited)
    assert finished.returncode == 1
    assert "FAIL dwt" in finished.stdout


def test_a_correct_port_is_not_blamed(edited):
    pytest.importorskip("pywt")
    command = [*TEXREF, "conform", "--python", NUMPY_PORT, "--only", "dwt", "--only", "*/*128x128*"]
    assert run(*command, "--fuzz", 5, **edited).returncode == 0
    finished = run(*command, "--bench", **edited)
    assert finished.returncode == 1
    assert "this copy of the reference was changed" in finished.stderr
    assert "FAIL" not in finished.stdout


def test_the_check_names_the_changed_operation_only(edited):
    code = (
        "from texref.oracle import ReferenceChangedError, check_reference\n"
        "check_reference('gf_features')\n"
        "try: check_reference()\n"
        "except ReferenceChangedError as error: print(error)"
    )
    assert "its dwt fails the published vector dwt/" in python(code, **edited)
