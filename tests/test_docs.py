"""Every example runs, every link leads somewhere, and generated tables have not drifted."""

import ast
import doctest
import importlib
import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import texref
from tests.regenerate.results import results_page
from tests.support import PACKAGE, ROOT

PAGES = [
    ROOT / "README.md",
    ROOT / "reference" / "README.md",
    *sorted((ROOT / "spec").rglob("*.md")),
]
TOUR = ROOT / "spec" / "tour.ipynb"
MODULES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(PACKAGE.rglob("*.py"))
    if re.search(r"^ *>>> ", path.read_text("utf-8"), re.M)
]
BLOCK = re.compile(r"^(?:<!-- (needs|file|quote) ([^\n]*) -->\n)?```(\w+)\n(.*?)^```", re.M | re.S)
PROGRESS = re.compile(r"^(note: compiling|materials \d/\d: |the results are in ).*\n", re.M)
WINDOWS = os.name == "nt"
SHELLS = ("sh", "powershell", "bat")
PROGRAM = r"(?:texref|python3?|pip) "


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def text_of(name):
    return (ROOT / "spec" / name).read_text("utf-8")


@pytest.mark.parametrize("name", MODULES)
def test_docstring_examples(name):
    failed, attempted = doctest.testmod(importlib.import_module(name))
    assert attempted > failed == 0


def installed(name):
    return shutil.which(name) if name == "node" else importlib.util.find_spec(name)


class Checker(doctest.OutputChecker):
    """The pages print paths with slashes, and Windows prints them with backslashes."""

    def check_output(self, want, got, flags):
        forms = [got, re.sub(r"\\+", "/", got)] if WINDOWS else [got]
        return any(doctest.OutputChecker.check_output(self, want, form, flags) for form in forms)


@pytest.fixture(scope="module")
def shell_environment(tmp_path_factory):
    """Make `python` and `texref` mean this interpreter, as an activated environment does."""
    folders = [Path(sys.executable).parent, tmp_path_factory.mktemp("commands")]
    if WINDOWS:  # Outside a virtual environment, texref.exe is not beside python.exe.
        (folders[1] / "texref.bat").write_text("@python -m texref %*\n", "utf-8")
    path = os.pathsep.join([*map(str, folders), os.environ["PATH"]])
    return os.environ | {"PATH": path, "PYTHONIOENCODING": "utf-8"}


def run_session(text, environment):
    """Give each line that starts with $ to sh or cmd, and compare. ... stands for anything."""
    for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
        finished = subprocess.run(
            command,
            shell=True,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=240,
        )
        assert not PROGRESS.sub("", finished.stderr), f"{command}\n{finished.stderr}"
        same = Checker().check_output(expected, finished.stdout, doctest.ELLIPSIS)
        assert same, f"{command}\n{finished.stdout}"


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_page_examples(page, tmp_path, monkeypatch, shell_environment):
    monkeypatch.chdir(tmp_path)
    blocks = BLOCK.findall(page.read_text("utf-8"))
    for folder in ("reference", "spec"):  # Examples are run from the top of a checkout.
        if any(f"{folder}/" in text for *_, text in blocks):
            shutil.copytree(ROOT / folder, folder, ignore=shutil.ignore_patterns("__pycache__"))
    names, missing = {}, set()
    for kind, words, language, text in blocks:
        needs = words.split() if kind == "needs" else []
        if absent := {n for n in needs if not installed(n)}:
            missing |= absent
        elif kind == "file":
            Path(words).parent.mkdir(parents=True, exist_ok=True)
            Path(words).write_text(text, "utf-8")
        elif language == "console":
            run_session(text, shell_environment)
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
            assert doctest.DocTestRunner(Checker()).run(example, clear_globs=False).failed == 0
            names = example.globs
        elif kind != "quote":  # test_chapters.py compares a quotation with its source.
            assert language in ("text", "json", "csv", *SHELLS), f"nothing checks this:\n{text}"
    if missing:
        pytest.skip(f"the other examples passed; some need {missing}")


def commands_in(text):
    """Find the commands of a page or a help text: in blocks, on lines of their own, and inline."""
    found = re.findall(rf"^(?:\$ | *(?={PROGRAM}))(.*)", text, re.M)
    found += re.findall(rf"`((?:{PROGRAM}|--?[a-z])[^`]*)`", BLOCK.sub("", text))
    for *_, language, block in BLOCK.findall(text):
        found += block.splitlines() if language in SHELLS else []
    return [command.split(" # ")[0] for command in found]


@pytest.mark.parametrize(
    "text",
    ["$ node 'a'", "```sh\nls 'a'\n```", "Add `--only 'a'`.", "Help.\n\n  texref train 'a'"],
)
def test_commands_are_found_wherever_they_stand(text):
    assert any("'a'" in command for command in commands_in(f"The user's `x['b']`.\n{text}"))
    assert not any("'b'" in command for command in commands_in(f"The user's `x['b']`.\n{text}"))


def test_no_command_has_single_quotes_which_cmd_passes_on():
    texts = [prose_of(page) for page in [*PAGES, TOUR, ROOT / "CHANGELOG.md"]]
    texts += [path.read_text("utf-8") for path in PACKAGE.rglob("*.md.txt")]
    for path in (PACKAGE / "cli").glob("*.py"):
        texts.append(ast.get_docstring(ast.parse(path.read_text("utf-8"))) or "")
    assert not [command for text in texts for command in commands_in(text) if "'" in command]


def prose_of(page):
    text = page.read_text("utf-8")
    if page != TOUR:
        return text
    cells = json.loads(text)["cells"]
    return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, TOUR], ids=name_of)
def test_links(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose_of(page)):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), anchor


def test_every_clause_that_no_paper_states_has_its_reason():
    chapters = "".join(page.read_text("utf-8") for page in PAGES if page.name[0].isdigit())
    clauses = re.findall(r"^\*\*(\d\.\d) [^*]*\*\* \(\*([a-z ]+)\*\)", chapters, re.M)
    assert {mark for _, mark in clauses} == {"paper", "inferred", "our choice"}
    rows = " ".join(re.findall(r"^\| ([\d., ]+) \|", text_of("decisions.md"), re.M))
    assert set(re.findall(r"\d\.\d", rows)) == {n for n, mark in clauses if mark != "paper"}


def test_the_readme_names_loops_and_tests_that_exist():
    readme = (ROOT / "README.md").read_text("utf-8")
    links = re.findall(r"(`[^|\[]*) in \[\w+\.py\]\((.*?)\)", readme)
    loops = [(name, file) for names, file in links for name in re.findall(r"`(\w+)`", names)]
    tests = [(name, "tests/core/test_paper_1.py") for name in re.findall(r"`(test_\w+)`", readme)]
    assert (len(loops), len(tests)) == (12, 4)
    for name, file in loops + tests:
        assert f"def {name}(" in (ROOT / file).read_text("utf-8")


def test_every_method_is_described():
    described = set(
        re.findall(r"^\| `([\w-]+)` \|", text_of("9-baselines.md").split("##")[0], re.M)
    )
    assert described == set(texref.METHODS) - {"gf", "pbe"}


def test_the_published_tables_come_from_the_published_results():
    assert text_of("results/README.md") == results_page()
