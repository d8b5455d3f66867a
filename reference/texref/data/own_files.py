"""Tell our own output from a user's file, so that a command replaces only the first."""

import mmap
import re
from pathlib import Path

from texref.data.files import PathLike, is_taken

BOM = rb"(\xef\xbb\xbf)?"
ZIP = rb"PK\x03\x04.{26}"  # The name of the first member follows.
# How each kind of output starts, as a regular expression.
SIGNATURES = {
    "database": ZIP + rb"texref\.npy",
    "features.csv": rb"image,tile,f0[,\n]",
    "features.json": rb'\[\n\{"image": "[^\n]*", "tile": 0, "features": ',
    "features.npy": rb"(?!)",  # The format has no room to say whose it is.
    "tile": rb"\x89PNG.{0,64}texref tile ",  # The digest of its scan follows.
    "figure": rb".*texref figure",  # A PDF says so at its end.
    "results.json": rb'\{\s*"texref": "results"',
    "results.md": BOM + rb"<!-- texref reproduce",
    "vectors": rb'\{"texref": "(vectors|filters)"',
    "protocol": rb'\{"id": 1, "(operation|result|invalid|error)": ',
    "junit": rb'<\?xml[^>]*>\s*<testsuites name="texref conform"',
    "marks": BOM + rb"student,total,out of,(\w+,)+remarks\r?\n",
    "marks for Canvas": rb"Student,ID,Section,Texture lab\n",
    "marks for Moodle": rb"Identifier,Full name,Grade,Last modified \(grade\)\n",
    "feedback": BOM + rb"Texture lab: feedback for ",
    "gradescope.json": rb'\{\n  "output": "Marked by texref',
    "gradescope.zip": ZIP + rb"marked-by-texref\.txt",
}


def check_target(path: PathLike, kind: str, force: bool = False) -> None:
    """Refuse a name that is taken, unless the file is empty or has this kind's signature."""
    path = Path(path)
    if not is_taken(path) or force or not path.stat().st_size:
        return
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        is_ours = bool(re.match(SIGNATURES[kind], content, re.DOTALL))
    if not is_ours:
        raise ValueError(
            f"{path} exists and is not known to be this command's own output. "
            "Choose another name, or replace it with --force (force=True in Python)"
        )
