"""Write an autograder for Gradescope, and the results that it reports."""

import io
import json
import zipfile
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

from texref.course.handout import fill
from texref.course.reports import fates, title, total
from texref.course.scoring import Mark
from texref.course.settings import FILE, Settings
from texref.course.uploads import File
from texref.oracle import published
from texref.oracle.reports.failure import format_lines
from texref.text import table

FIRST = "marked-by-texref.txt"
WITHHELD = "An input that was drawn at random fails. It is shown when the marks are published."


def as_results(marks: Sequence[Mark], files: Sequence[File]) -> str:
    """Return the text of results.json. What shows a random input waits for publication."""
    tests: list[dict[str, Any]] = []
    for mark in marks:
        feedback = WITHHELD if mark.secret else format_lines(mark.feedback)
        scores = {"score": mark.marks, "max_score": mark.out_of}
        tests.append(_test(title(mark), f"{mark.summary}\n{feedback}", "visible") | scores)
    for mark in (mark for mark in marks if mark.secret):
        tests.append(
            _test(f"{title(mark)}: details", format_lines(mark.feedback), "after_published")
        )
    listing = table(["file", ""], fates(files, marks).items(), left=2)
    head = {"output": f"Marked by texref.\n\n{listing}", "output_format": "text"}
    rest = {"score": total(marks), "stdout_visibility": "hidden", "tests": tests}
    return json.dumps(head | rest, indent=2)


def as_bundle(settings: Settings, seed: int) -> bytes:
    """Return the zip file to upload: two scripts, the settings, and this copy of texref."""
    texts = {
        FIRST: "An autograder for Gradescope. It holds the secret seed: keep it from students.\n",
        "setup.sh": fill("setup.sh"),
        "run_autograder": fill("run_autograder", seed=seed),
        "requirements.txt": _requirements(),
        FILE: settings.as_toml(),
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
    text = {"output": output.rstrip(), "output_format": "text"}
    return {"name": name, **text, "visibility": visibility}


def _requirements() -> str:
    """Ask for the versions that are installed here, as far as an older Python allows."""
    try:
        lines = [f"{name}<={metadata.version(name)}" for name in ("numpy", "hypothesis")]
    except metadata.PackageNotFoundError:
        raise ImportError("the bundle needs Hypothesis: pip install hypothesis pytest") from None
    return "\n".join([*lines, "Pillow", "tqdm", "pytest", ""])
