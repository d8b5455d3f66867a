"""Make the labs that students hand in."""

import io
import json
import re
import textwrap
import zipfile
from pathlib import Path

from tests.course.answers import LOOPS, WHOLE_ARRAYS
from texref.course.exercises import Lab, module_name
from texref.course.grader import Grader
from texref.course.handout import lab_files
from texref.course.uploads import File

PROPERTIES = Path(__file__).with_name("model_properties.py").read_text("utf-8")
STUBS = lab_files(Lab.usual())
RIGHT, WRONG = "def gf_add(a, b): return a ^ b\n", "def gf_add(a, b): return -1\n"


def filled(stub, *bodies):
    """Put each body in place of a stub's next raise."""
    for body in bodies:
        lines = textwrap.indent(body.strip("\n"), "    ")
        stub = stub.replace(re.search(r"    raise NotImplementedError  #.*", stub)[0], lines, 1)
    return stub


def answer(part, *bodies, stubs=STUBS):
    """Return a part's file, by name, with the given bodies or else the right ones."""
    name = f"{module_name(part)}.py"
    if part == "properties":
        return {name: bodies[0] if bodies else PROPERTIES}
    bodies = bodies or (WHOLE_ARRAYS.values() if part == "port" else [LOOPS[part]])
    return {name: filled(stubs[name], *bodies)}


def finished(stubs=STUBS):
    files = dict(stubs)
    for part in [*LOOPS, "properties", "port"]:
        files |= answer(part, stubs=stubs)
    return files


def finished_notebook(text, bodies=LOOPS):
    notebook = json.loads(text)
    for cell in notebook["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] == "code" and (name := re.match(r"def (\w+)", source)):
            ported = name[1].startswith("fast_")
            source = filled(source, *(WHOLE_ARRAYS.values() if ported else [bodies[name[1]]]))
        cell["source"] = source.replace(
            "# Your tests go here.", PROPERTIES[PROPERTIES.index("@") :]
        )
    return json.dumps(notebook)


def notebook_of(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})


def mark(part, files, **options):
    """Mark one part of a lab that has these files in place of the stubs."""
    lab = [File(tuple(name.split("/")), (text,)) for name, text in (STUBS | files).items()]
    (result,) = Grader(**options).grade([file for file in lab if str(file).endswith(".py")], [part])
    return result


def mark_cells(part, *cells, **options):
    """Mark one part of a notebook."""
    (result,) = Grader(**options).grade([File(("lab.ipynb",), cells)], [part])
    return result


def words(result):
    return f"{result.summary} {result.feedback}"


def write(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(folder)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
