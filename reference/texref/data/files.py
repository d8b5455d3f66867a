"""Write files whole or not at all."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

PathLike = str | os.PathLike[str]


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
            raise ValueError(f"{path} is a folder or a device. Name a file to write")
    except (FileNotFoundError, NotADirectoryError):
        if file := next((parent for parent in path.parents if parent.is_file()), None):
            raise ValueError(f"{file} is a file, so nothing can be written inside it") from None
        return False
    return True
