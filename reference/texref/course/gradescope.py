"""Write an autograder for Gradescope, and the results that it reports."""

import io
import json
import zipfile
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

from texref.course.exercises import LAB_FILE, Lab
from texref.course.handout import fill
from texref.course.reports import table_of_files, title, total, versions
from texref.course.scoring import Mark
from texref.course.uploads import File
from texref.oracle import published
from texref.oracle.reports.failure import format_lines

SIGNATURE_FILE = "marked-by-texref.txt"  # It comes first in the zip, which shows that it is ours.
WITHHELD = "An input that was drawn at random fails. It is shown when the marks are published."
OUT_OF_TIME = (
    "not marked: the time ran out. Look for an endless loop in this or an earlier exercise"
)


def as_results(lab: Lab, marks: Sequence[Mark], files: Sequence[File]) -> str:
    """Return the text of results.json, given the marks of the lab's first few parts or of all.

    Feedback that shows a random input stays hidden until the marks are published.
    """
    waiting = [Mark(0, OUT_OF_TIME, part=part, out_of=worth) for part, worth in lab.marks.items()]
    tests: list[dict[str, Any]] = []
    for mark in [*marks, *waiting[len(marks) :]]:
        feedback = WITHHELD if mark.secret else format_lines(mark.feedback)
        scores = {"score": mark.marks, "max_score": mark.out_of}
        tests.append(_test(title(mark), f"{mark.summary}\n{feedback}", "visible") | scores)
    for mark in (mark for mark in marks if mark.secret):
        details = format_lines(mark.feedback)
        tests.append(_test(f"{title(mark)}: details", details, "after_published"))
    output = f"Marked by {versions()}.\n\n{table_of_files(files, marks)}"
    head = {"output": output, "output_format": "text"}
    rest = {"score": total(marks), "stdout_visibility": "hidden", "tests": tests}
    return json.dumps(head | rest, indent=2)


def as_bundle(lab: Lab, seed: int) -> bytes:
    """Return the zip file to upload: two scripts, the settings, and this copy of texref."""
    texts = {
        SIGNATURE_FILE: "This autograder holds the secret seed: keep it from students.\n",
        "setup.sh": fill("setup.sh", python=lab.python),
        "run_autograder": fill("run_autograder", seed=seed),
        "requirements.txt": _requirements(),
        LAB_FILE: lab.as_toml(),
    }
    contents = {name: text.encode() for name, text in texts.items()}
    package = Path(__file__).parents[1]
    for path in sorted(package.rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            contents[path.relative_to(package.parent).as_posix()] = path.read_bytes()
    for path in sorted(published.FOLDER.glob("*.json")):  # In a checkout, they lie outside it.
        contents[f"texref/spec/vectors/{path.name}"] = path.read_bytes()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as bundle:
        for name, content in contents.items():
            info = zipfile.ZipInfo(name)
            info.create_system = 3  # Unix, so that the scripts can be run wherever they were made.
            info.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            bundle.writestr(info, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _test(name: str, output: str, visibility: str) -> dict[str, Any]:
    """Return one entry of the results, as plain text so that a student's words are no markup."""
    text = {"output": output.rstrip(), "output_format": "text"}
    return {"name": name, **text, "visibility": visibility}


def _requirements() -> str:
    """Ask for the versions that are installed here, as far as the lab's Python allows."""
    try:
        lines = [f"{name}<={metadata.version(name)}" for name in ("numpy", "hypothesis")]
    except metadata.PackageNotFoundError:
        raise ImportError("the bundle needs Hypothesis: pip install hypothesis pytest") from None
    return "\n".join([*lines, "Pillow", "tqdm", "pytest", "ipython", ""])
