"""Write the lab, as files or as one notebook, from the core's docstrings and the chapters."""

import inspect
import json
import re
import textwrap
from collections.abc import Collection, Iterable
from importlib import resources
from pathlib import Path
from string import Template
from typing import get_type_hints

from numpy.typing import ArrayLike

from texref import __version__
from texref.course import grader, program, properties, scoring
from texref.course.exercises import (
    EXERCISES,
    FAST,
    LAB_FILE,
    PORT,
    PORTED,
    PROPERTIES,
    Lab,
    module_name,
    number_of,
)
from texref.data.files import replacing
from texref.oracle.operations import CLAUSES, OPERATIONS, STAGES
from texref.oracle.published import SPEC
from texref.text import markdown_table

WHEEL = f"texref-{__version__}-py3-none-any.whl"
TITLES = {PROPERTIES: "catch bugs with properties", PORT: "make it fast"}
ARRAYS = "import numpy as np\nfrom numpy.typing import ArrayLike, NDArray"
PYTEST = "Try them yourself with:  python -m pytest ex13_properties.py\n"
BUILDS_ON = STAGES | {"dwt": ("filter_pair",), PORT: ("filter_pair",)}
NOTES = {  # What an exercise's docstring does not say.
    "gf_operator": "The image has at least 3 rows and 3 columns.",
    "normalized_cumulative": "Counts can be so large that their squares overflow int64.",
    "dwt": 'lo, hi = filter_pair(wavelet) gives the L taps of "haar" and of "db1" to "db10".\n'
    "The signal may be shorter than they are.",
    "wavedec2": "Sides may be odd. Pixels arrive as uint8, whose arithmetic wraps round at 256.",
    "select_coefficients": "Rows and columns count from 0. Keys can exceed int64.",
    "patch_energy": "The patch is odd, and may be larger than the band.",
    "euclidean_distance": "The vectors may arrive as uint8, which wraps round at 256.",
    "knn_classify": "Labels may be numbers or names. "
    'np.argsort keeps ties in order only with kind="stable".',
}
PLAIN_TYPES = {  # The stubs cannot import the core's names for types.
    r"Bytes": "NDArray[np.uint8]",
    r"Integers": "NDArray[np.int64]",
    r"Floats": "NDArray[np.float64]",
    r"Sequence\[Label\]|list\[Any\]": "list",
    r"Label": "object",
    r"Wavelet|Mode|Energy|Pooling": "str",
}
# An editor that saves in a Windows code page would spoil any sign outside ASCII.
SIGNS = {
    "×": "x", "·": "*", "−": "-", "…": "...", "′": "'", "½": "0.5", "⊕": "XOR", "Σ": "sum",
    "√": "sqrt", "⌊": "floor(", "⌋": ")",
}  # fmt: skip
POWERS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")


def write_lab(folder: Path, lab: Lab, notebook: bool = False) -> dict[Path, bool]:
    """Write the files that are missing, and say of each file whether it was written."""
    texts = {"lab.ipynb": lab_notebook(lab)} if notebook else lab_files(lab)
    texts[LAB_FILE] = lab.as_toml()
    contents = {name: text.encode() for name, text in texts.items()} | chapters()
    written = {}
    for name, content in contents.items():
        path = folder / name
        written[path] = not (path.exists() or path.is_symlink())
        if written[path]:
            with replacing(path) as file:
                file.write(content)
    return written


def chapters() -> dict[str, bytes]:
    """Return each chapter's teaching and its pictures. The clauses, below it, quote solutions."""
    files = {}
    for path in sorted(SPEC.glob("[1-6]-*.md")):
        teaching = path.read_text("utf-8").partition("\n## Clauses")[0]
        teaching = re.sub(r"\s\(\[Skip to the clauses\.\]\(#clauses\)\)", "", teaching)
        paragraphs = [each for each in teaching.strip().split("\n\n") if "clause" not in each]
        files[f"chapters/{path.name}"] = ("\n\n".join(paragraphs) + "\n").encode()
        for picture in re.findall(r"\]\((figures/[^)]+)\)", teaching):
            files[f"chapters/{picture}"] = (SPEC / picture).read_bytes()
    return files


def fill(template: str, **values: object) -> str:
    """Return a template with its values in place."""
    text = (resources.files("texref.course") / "templates" / f"{template}.txt").read_text("utf-8")
    return Template(text).substitute(values)


def lab_files(lab: Lab) -> dict[str, str]:
    """Return the text of each file. Exercises that are left out come from supplied.py."""
    parts = lab.marks
    supplied = [*_from_texref(n for n in EXERCISES if n not in parts)]
    supplied.append("from texref.core.filters import filter_pair")
    first = next(iter(parts))
    working = fill(
        "files.md",
        python=lab.python,
        install=lab.install or WHEEL,
        first=module_name(first),
        number=number_of(first),
    )
    imports = _imports([*PORTED, "knn_classify"], parts)
    files = {
        "README.md": "\n".join([_introduction(lab, "file"), working, _rules(lab)]),
        "supplied.py": fill("supplied", imports="\n".join(supplied)),
        "try_it.py": f'"""{fill("try_it.md")}"""\n\n' + fill("try_it", imports=f"\n{imports}\n"),
    }
    for part in parts:
        words = _instructions(part, parts, "").rstrip()
        docstring = f'"""Exercise {_title(part)}.\n\n{words}\n"""'
        if part == PROPERTIES:
            files["subject.py"] = fill("subject", imports="\n".join(_from_texref(EXERCISES)))
            head = fill("properties", subject="\nimport subject\n")
        else:
            uses = _imports(BUILDS_ON.get(part, ()), parts)
            code = _stubs(part, "")
            head = "\n\n".join(filter(None, [ARRAYS if "ArrayLike" in code else "", uses]))
            head = f"{head}\n\n\n{code}" if head else f"\n{code}"
        files[f"{module_name(part)}.py"] = f"{docstring}\n\n{head}"
    return files


def lab_notebook(lab: Lab) -> str:
    """Return the text of the notebook, which has the same stubs and words as the files."""
    parts = lab.marks
    setup = fill(
        "notebook",
        install=json.dumps(lab.install or WHEEL),
        imports="\n".join([ARRAYS, *_from_texref(n for n in EXERCISES if n not in parts)]),
        marks="\n".join(f'    "{part}": {marks:g},' for part, marks in parts.items()),
    )
    cells = [("markdown", _introduction(lab, "function")), ("markdown", fill("notebook.md"))]
    cells += [("code", setup), ("markdown", _rules(lab))]
    for part in parts:
        words = _instructions(part, parts, FAST)
        code = fill("properties", subject="") if part == PROPERTIES else _stubs(part, FAST)
        cells += [("markdown", f"## Exercise {_title(part)}\n\n{words}"), ("code", code)]
        cells.append(("code", f"check({number_of(part)})"))
    cells.append(("markdown", f"## Try it\n\n{fill('try_it.md')}"))
    cells.append(("code", fill("try_it", imports="")))
    cells += [("markdown", fill("hand_in.md")), ("code", "check()")]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    head = {"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": kernel}}
    return json.dumps(
        {"cells": [_cell(n, *cell) for n, cell in enumerate(cells)], **head}, indent=1
    )


def stub(name: str, prefix: str = "") -> str:
    """Return a function to be filled in, with the signature and docstring of the reference's."""
    function = OPERATIONS[name]
    signature = inspect.getsource(function).partition('"""')[0].rstrip()
    for ours, plain in PLAIN_TYPES.items():
        signature = re.sub(rf"(?<!\w)({ours})(?!\w)", plain, signature)
    docstring = re.sub(r"\s\(clauses?\s[^)]*\)", "", inspect.getdoc(function) or "")
    hints = get_type_hints(function)
    if hints["return"] is float:  # A right answer may be NumPy's, which prints as np.float64(5.0).
        docstring = re.sub(rf"(?s)>>> ({name}\(.*\))", r">>> float(\1)", docstring)
        docstring = docstring.replace("\n... ", "\n... " + " " * len("float("))
    arrays = [each for each, kind in hints.items() if kind == ArrayLike]
    # The examples pass lists. These lines give them the types that the grader passes.
    kinds = {"signal": ", float", "band": ", float"}
    kinds["image"] = "" if name in ("wavedec2", "pbe_features") else ", np.uint8"
    lines = [f"{each} = np.asarray({each}{kinds.get(each, '')})" for each in arrays]
    body = [f'"""{_in_ascii(docstring)}\n"""', *lines]
    body.append("raise NotImplementedError  # Replace this line with your code.\n")
    text = f"{signature}\n" + textwrap.indent("\n".join(body), "    ")
    text = text.replace("\n    ... ", "\n    ... " + " " * len(prefix))
    return text.replace(f"{name}(", f"{prefix}{name}(")


def _in_ascii(text: str) -> str:
    """Spell a formula's signs as a programmer would type them."""
    text = re.sub(r"√(Σ .*?²)(?=$|  )", r"√(\1)", text, flags=re.MULTILINE)
    text = re.sub(r"√(\w+)", r"√(\1)", text)
    text = re.sub(r"GF\(2⁸\)", "GF(256)", text)
    text = re.sub(r"Σ (.+?)(?= / N|  |$|\)$)", r"sum(\1)", text, flags=re.MULTILINE)
    text = re.sub(r"⊕ (I\[.*?\])", r"XOR of \1", text)
    text = re.sub(r"⌊(.+?)/2⌋", r"\1 // 2", text)
    text = re.sub(r"\b([Ln])/2", r"\1 // 2", text)  # A float could neither index nor count.
    text = re.sub(r"\b2k\b", "2 * k", text).replace(") mod n", ") % n")
    text = re.sub(r"\|c\|", "abs(c)", text)
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda power: "**" + power[0].translate(POWERS), text)
    return text.translate(str.maketrans(SIGNS)).replace("``", "`")


def _cell(n: int, kind: str, text: str) -> dict[str, object]:
    """Return a notebook's cell, whose kind is "markdown" or "code"."""
    common = {"cell_type": kind, "id": f"cell-{n}", "metadata": {}}
    unrun: dict[str, object] = {"execution_count": None, "outputs": []} if kind == "code" else {}
    return {**common, "source": text.strip().splitlines(True), **unrun}


def _introduction(lab: Lab, unit: str) -> str:
    """Return the handout's first section. Its table lists each "file" or each "function"."""
    rows = []
    for part, marks in lab.marks.items():
        name = f"{module_name(part)}.py" if unit == "file" else TITLES.get(part, part)
        chapter = _chapter_of(part) if part in EXERCISES else "all six"
        rows.append([number_of(part), name, chapter, f"{marks:g}"])
    return fill(
        "introduction.md", table=markdown_table(["exercise", unit, "chapter", "marks"], rows, 3)
    )


def _rules(lab: Lab) -> str:
    """Return the handout's rules of marking, with the grader's own numbers in them."""
    own_rules = "- Exercises 13 and 14 state their own rules.\n"
    return fill(
        "rules.md",
        random=scoring.RANDOM_CASES,
        few=scoring.RANDOM_FOR_HALF,
        steps=f"{scoring.STEPS:,}",
        after=f"{scoring.STEPS_AFTER_A_STOP:,}",
        per_value=f"{scoring.STEPS_PER_VALUE:,}",
        seconds=f"{grader.TIMEOUT:g}",
        to_lose=f"{grader.TIMEOUT * scoring.TIMEOUTS_TO_LOSE:g}",
        statement=f"{program.STATEMENT_STEPS:,}",
        python=lab.python,
        others=own_rules if TITLES.keys() & lab.marks else "",
    )


def _title(part: str) -> str:
    return f"{number_of(part)}: {TITLES.get(part, part)}"


def _instructions(part: str, parts: Collection[str], prefix: str) -> str:
    """Return what a student needs to know beyond the docstrings. A notebook gives a prefix."""
    if part == PORT:
        limits = {"no_loop": scoring.NO_LOOP, "one_loop": scoring.ONE_LOOP}
        return fill("port.md", prefix=prefix, side=scoring.MEASURED_SIDE, **limits)
    if part == PROPERTIES:
        mistakes = properties.mistakes_for(parts)
        names = ", ".join(dict.fromkeys(mistake.operation for mistake in mistakes))
        return fill(
            "properties.md",
            mistakes=len(mistakes),
            enough=properties.needed_for_full_marks(mistakes),
            examples=properties.EXAMPLES,
            fewest=properties.FEWEST_INPUTS,
            operations=textwrap.indent(textwrap.fill(names, 84), "    "),
            trial="" if prefix else PYTEST,
        )
    words = f"Background reading: `chapters/{_chapter_of(part)}`."
    if part in BUILDS_ON:
        words += f"\nBuild on {', '.join(f'`{name}`' for name in BUILDS_ON[part])}."
    return f"{words}\n\n{NOTES.get(part, '')}"


def _chapter_of(exercise: str) -> str:
    """Return the file name of the chapter that has an exercise's clauses."""
    return next(SPEC.glob(f"{CLAUSES[exercise][0][0]}-*.md")).name


def _stubs(part: str, prefix: str) -> str:
    return "\n\n".join(stub(name, prefix) for name in PORTED) if part == PORT else stub(part)


def _imports(names: Iterable[str], parts: Collection[str]) -> str:
    """Import each function from its exercise's file or, if that is not set, from supplied.py."""
    modules = {name: module_name(name) if name in parts else "supplied" for name in names}
    return "\n".join(f"from {module} import {name}" for name, module in modules.items())


def _from_texref(names: Iterable[str]) -> list[str]:
    return [f"from texref import {name}" for name in names]
