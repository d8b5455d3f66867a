"""Write a file whole or not at all, and replace only what is our own output."""

import mmap
import os
import re
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from texref.core.checks import InputError

PathLike = str | os.PathLike[str]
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


def real_path(path: PathLike) -> Path:
    """Follow links. Unlike ``Path.resolve``, treat a loop alike in every version of Python."""
    return Path(os.path.realpath(path))


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file that takes the given name only once it is complete and on the disk."""
    taken, target = is_taken(Path(path)), real_path(path)
    draft = target.with_name(f".texref-{os.urandom(4).hex()}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if taken and os.name != "nt":  # Windows' one mode is read-only, which bars replacing.
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        reason = error.strerror or str(error)
        if taken and isinstance(error, PermissionError):
            reason += ". If it is open in another program, close it"
        raise OSError(error.errno, reason, str(path)) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_text(path: PathLike, text: str) -> None:
    """Replace a file by some text, in UTF-8."""
    with replacing(path) as file:
        file.write(text.encode(errors="backslashreplace"))


def is_taken(path: Path) -> bool:
    """Tell whether a file exists. Refuse what cannot be one, such as a loop of links."""
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise InputError(f"{path} is a folder or a device. Name a file to write")
    except (FileNotFoundError, NotADirectoryError):
        if file := next((parent for parent in path.parents if parent.is_file()), None):
            raise InputError(f"{file} is a file, so nothing can be written inside it") from None
        return False
    return True


def check_target(path: PathLike, kind: str, force: bool = False) -> None:
    """Refuse a name that is taken, unless the file is empty or has this kind's signature."""
    path = Path(path)
    if not is_taken(path) or force or not path.stat().st_size:
        return
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        is_ours = bool(re.match(SIGNATURES[kind], content, re.DOTALL))
    if not is_ours:
        raise InputError(
            f"{path} exists and is not known to be this command's own output. "
            "Choose another name, or replace it with --force (force=True in Python)"
        )
