from types import SimpleNamespace

import pytest

from tests.course.answers import LOOPS
from tests.course.labs import (
    RIGHT,
    STUBS,
    WRONG,
    finished_notebook,
    mark_cells,
    notebook_of,
    words,
    write,
)
from texref.course import notebook as kernel
from texref.course.grader import Grader
from texref.course.uploads import read_upload


def printed(cell):
    return "".join(output.get("text", "") for output in cell["outputs"])


def test_a_real_kernel_shows_the_hint_and_the_graders_total(cli, tmp_path):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    pytest.importorskip("ipykernel")
    cli("course", "new", "lab", "--notebook", "--exercises", "1,2,13,14")
    path = tmp_path / "lab/lab.ipynb"
    nbformat.validate(nbformat.read(path, 4))
    text = finished_notebook(path.read_text()).replace("return a ^ b", "return a | b")
    notebook = nbformat.reads(
        text.replace("for method in (gf_features, pbe_features)", "for method in ()"), 4
    )
    nbclient.NotebookClient(notebook, timeout=240).execute()
    shown = {cell.source: printed(cell) for cell in notebook.cells if cell.cell_type == "code"}
    assert "a bit that is set in both bytes stays set" in shown["check(1)"]
    assert shown["check(2)"].startswith("Right: 5 of 5 marks")
    assert "total: 45 of 50" in shown["check()"]
    nbformat.write(notebook, path)
    assert cli("course", "check", path).out.strip() == shown["check()"].strip()


def test_a_cell_that_is_run_again_still_serves_the_cells_after_it(monkeypatch, capsys):
    monkeypatch.setattr(kernel, "_cells", {})
    monkeypatch.setattr(kernel, "_again", {})
    runs = [("a", "import operator"), ("b", "gf_add = operator.xor"), ("a", "import operator, re")]
    for cell, code in runs:
        kernel._remember(SimpleNamespace(cell_id=cell, raw_cell=code))
    check = object.__new__(kernel.Checker)
    check.grader = Grader()
    check(SimpleNamespace(__name__="gf_add"))
    assert capsys.readouterr().out.startswith("Right")


def test_the_untouched_notebook_is_not_started(cli):
    pytest.importorskip("IPython")
    cli("course", "new", "lab", "--notebook")
    parts = cli("course", "check", "lab", "--json").json["parts"]
    assert [part["summary"] for part in parts] == ["not started"] * 14


def test_without_ipython_a_notebook_is_refused_and_not_marked_wrongly(cli, monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    write(".", {"lab.ipynb": notebook_of("%%time\n# Unread.\n" + RIGHT)})
    refused = cli("course", "check", "lab.ipynb")
    assert (refused.status, refused.out) == (1, "")
    assert "pip install ipython" in refused.err


LOOK_UP = "def gf_add(a, b): return TABLE[a][b]"
TABLE = "[[a ^ b for b in range(256)] for a in range(256)]"


@pytest.mark.parametrize(
    "cells",
    [
        [WRONG, RIGHT, "def broken(", "while 1: pass", "1 / 0", "from google.colab import drive",
         "from texref import gf_add", "import os\nos._exit(0)",
         "import time\nimage = time.sleep(999)\nprint(gf_add(image, 1))"],
        ["N = 256\nTABLE = []\nfor n in range(N): TABLE.append([n ^ m for m in range(N)])",
         "def look(a, b): return TABLE[a][b]\nmax = 255",
         "def gf_add(a, b): return sum([look(a, b)]) & max",
         "sum = 0\nfor n in range(3): sum += n\nlook = look(1, 2)"],
        ["class Config: mask = 0", "Config.mask = 255", "TABLE = []",
         "def build(n): TABLE.extend([a ^ b for b in range(n)] for a in range(n))", "build(256)",
         "if __name__ == '__main__':\n def gf_add(a, b):\n  display(a)\n"
         "  return TABLE[a][b] & Config.mask",
         STUBS["ex01_gf_add.py"]],
    ],
    ids=["trials", "shadowed-functions", "every-statement-runs"],
)  # fmt: skip
def test_a_notebook_means_what_python_makes_of_it(cells):
    result = mark_cells("gf_add", *cells, timeout=1)
    assert result.marks == 5, words(result)


@pytest.mark.parametrize(
    "cells",
    [
        [WRONG, "%%time\n" + RIGHT, "%%script false\n" + WRONG, "%%writefile old.py\n" + WRONG],
        [RIGHT + "%prun -l 5 gf_add(1, 2)", "# My first attempt.\n%%script false\n" + WRONG],
        [f"%time TABLE = {TABLE}", "\n    " + LOOK_UP, "!pip list\ngf_add?"],
        [f"%%capture\nTABLE = %time {TABLE}", "if True:\n    !echo\n    " + LOOK_UP],
    ],
)
def test_cells_are_read_as_ipython_reads_them(cells):
    pytest.importorskip("IPython")
    result = mark_cells("gf_add", *cells)
    assert result.marks == 5, words(result)


def test_shell_commands_stay_unrun_and_a_script_can_be_run(tmp_path):
    pytest.importorskip("IPython")
    made = tmp_path / "made"
    cells = [f"!mkdir {made}", f"x = !mkdir {made}", f"%%sh\nmkdir {made}", f"%mkdir {made}"]
    notebook = notebook_of(*cells, "%run -i tables.py", LOOK_UP)
    files = read_upload(write(tmp_path, {"lab.ipynb": notebook, "tables.py": f"TABLE = {TABLE}"}))
    assert next(Grader().grade(files, ["gf_add"])).marks == 5
    assert not made.exists()


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (["def gf_add(a, b)\n  return 1"], "':' (line 1 of its cell: def"),
        (["def gf_add(a, b):\n  return a ^ c"], "(line 2 of its cell: return a ^ c)"),
        (["TABLE = [", LOOK_UP], "because of SyntaxError in Python"),
        (["import scipy", "TABLE = scipy.table", LOOK_UP], "scipy is neither a file"),
        (["TABLE = [0 for _ in iter(int, 1)]", LOOK_UP], "a statement that hung"),
    ],
)
def test_a_notebook_that_fails_is_told_why(cells, reason):
    result = mark_cells("gf_add", *cells)
    assert result.marks == 0
    assert reason in result.summary + " ".join(text for _, text in result.feedback)


@pytest.mark.parametrize("name", ["lab.ipynb", "exported.py"])
def test_the_reference_stands_in_for_cells_that_are_missing(tmp_path, name):
    code = f"check(5)\ndef gf_features(image):\n    {LOOPS['gf_features']}"
    files = read_upload(write(tmp_path, {name: notebook_of(code) if "ipynb" in name else code}))
    (result,) = Grader().grade(files, ["gf_features"])
    assert (result.marks, result.feedback) == (5, [])
