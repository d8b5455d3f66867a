"""Put an error in a student's code into words that the student can act on."""

import linecache
import re

from texref.course.exercises import THIS_PYTHON
from texref.course.limits import OverLimit
from texref.oracle.ports.python_server import describe_error

TAG = "<lab> "  # Starts the name of each of the student's files in a traceback.
ADVICE = {  # Each pattern matches a message of Python's that does not name the slip.
    r"'bitwise_xor' not supported|for \^: '[\w.]*float": (
        "^ is XOR, and takes only integers. A power is **, and np.zeros(shape) holds floats"
    ),
    r"integers or slices, not [\w.]*float|only integers, slices|float\d*' object cannot be int": (
        "A float cannot count or index. / always gives one, and // keeps integers"
    ),
}


def describe(error: BaseException) -> str:
    """Say what was raised, and at which line of the student's code."""
    summary = None
    if isinstance(error, OverLimit):
        summary = f"{error}. Look for a loop that never ends"
    elif isinstance(error, NotImplementedError):
        summary = "it raises NotImplementedError, and no code below that runs. Delete that line"
    elif isinstance(error, MemoryError):
        summary = "it ran out of memory. Look for a list or an array that grows without end"
    elif advice := [ADVICE[pattern] for pattern in ADVICE if re.search(pattern, str(error))]:
        summary = f"{type(error).__name__}: {str(error)[:400].rstrip('.')}. {advice[0]}"
    return describe_error(error, locate, summary)


def locate(file: str, line: int) -> str | None:
    """Name a line of the student's code. A notebook shows no numbers, so its line is quoted."""
    if re.fullmatch(rf"{TAG}cell \d+", file):
        code = linecache.getline(file, line).split("#")[0].strip()
        return f"(line {line} of its cell: {code[:80]})"
    return f"({file.removeprefix(TAG)}, line {line})" if file.startswith(TAG) else None


def describe_syntax_error(error: SyntaxError, cell: str, title: str) -> str:
    """Say why the file or cell with this ``title`` cannot be parsed, and by which Python."""
    if "\0" in cell or "\ufffd" in (error.text or ""):
        return f"{title.removeprefix(TAG)} is not UTF-8 text. Save it as UTF-8"
    where = locate(title, error.lineno or 1)
    return f"{type(error).__name__} in Python {THIS_PYTHON}: {error.msg} {where}"
