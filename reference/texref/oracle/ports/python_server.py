"""The port's side of the protocol, for ports that are Python functions.

``texref conform --python`` runs this module, with the port's file or module as its argument.
"""

import importlib
import importlib.util
import io
import json
import os
import sys
import sysconfig
import time
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from texref.oracle.model import Array
from texref.oracle.operations import OPERATIONS, PROTOCOL_VERSION, SPEC_VERSION, Inputs, call
from texref.oracle.ports import pack, unpack
from texref.oracle.values import arrays_in, as_json


class TimedResult(NamedTuple):
    """A result, and the time of the port's own function alone."""

    result: Any
    seconds: float


class WatchedFunction:
    """Calls one function of a port, and adds to ``notes`` if it changes arrays that it shares."""

    def __init__(self, function: Callable[..., Any], operation: str, notes: list[str]) -> None:
        self.function, self.operation, self.notes = function, operation, notes
        self.frames: dict[int, Array] = {}
        self.returned: list[Array] = []

    def __call__(self, inputs: Inputs) -> Any:
        return call(self._run if "layout" in inputs else self._refill, self.operation, inputs)

    def _refill(self, *arguments: Any, **options: Any) -> TimedResult:
        """Call with the last call's arrays and new contents, as a loop over video frames does."""
        for n, new in enumerate(arguments):
            old = self.frames.pop(n, None)
            if isinstance(new, np.ndarray):
                fits = old is not None and (old.shape, old.dtype) == (new.shape, new.dtype)
                self.frames[n] = old if old is not None and fits and old.flags.writeable else new
                self.frames[n][...] = new
        return self._run(*(self.frames.get(n, new) for n, new in enumerate(arguments)), **options)

    def _run(self, *arguments: Any, **options: Any) -> TimedResult:
        given, held = ([(a, a.tobytes()) for a in arrays_in(x)] for x in (arguments, self.returned))
        start = time.perf_counter()
        result = self.function(*arguments, **options)
        seconds = time.perf_counter() - start
        if any(array.tobytes() != before for array, before in given):
            self.notes.append(f"{self.operation} changes its arguments, unlike the reference")
        if any(array.tobytes() != before for array, before in held):
            self.notes.append(f"{self.operation} overwrites the array that it returned before")
        self.returned = arrays_in(result) if self.operation != "select_coefficients" else []
        return TimedResult(result, seconds)


Answer = Callable[[Inputs], Any]
LIBRARIES = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
LIBRARIES.append(str(Path(__file__).parents[2]))
LIBRARY_ENDINGS = (".so", ".dll", ".dylib", ".pyd")


class _Printed(io.TextIOBase):
    """Stands in for standard output, and keeps the start of what is printed."""

    text = ""

    def write(self, text: str) -> int:
        self.text += text[: 200 - len(self.text)]
        return len(text)


def serve(load: Callable[[], tuple[dict[str, Answer], str]], notes: Sequence[str] = ()) -> None:
    """Answer requests until the input ends. ``load`` gives the answers and their precision.

    The last of ``notes``, to which the answers may add, goes with each reply.
    """
    # Keep the real streams to ourselves, so that the port can neither read nor spoil them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = printed = _Printed()
    send = partial(print, file=replies, flush=True)
    handshake: dict[str, Any] = {"protocol": PROTOCOL_VERSION, "spec": SPEC_VERSION}
    try:
        answers, precision = load()
    except BaseException as error:
        send(json.dumps(handshake | {"error": describe_error(error)}))
        return
    handshake["texref_arrays"] = True
    send(json.dumps(handshake | {"precision": precision, "operations": list(answers)}))
    for line in requests:
        request = json.loads(line, object_hook=unpack)
        reply = _attempt(answers[request["operation"]], request["input"], "packed" in request)
        reply |= {"id": request["id"], "printed": printed.text, "note": "".join(notes[-1:])}
        send(json.dumps(reply, default=pack))


def load_module(name: str) -> ModuleType:
    """Import a file or a module, with its neighbours importable as if it were run."""
    path = Path(name)
    if path.suffix != ".py" and set(path.suffixes) & set(LIBRARY_ENDINGS):
        raise ImportError(
            f"{path.name} is a compiled library. Give --python a .py file that calls it through "
            "ctypes: see 'A C library' in spec/guides/porting.md. A Python extension is given "
            "by its module's name"
        )
    if path.suffix != ".py":
        sys.path.insert(0, str(Path.cwd()))
        return importlib.import_module(name)
    sys.path.insert(0, str(path.resolve().parent))
    spec = importlib.util.spec_from_file_location(path.stem, path)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(path.stem, module)
    spec.loader.exec_module(module)
    return module


def _port_line(file: str, line: int) -> str | None:
    """Name a line of a file, unless the file belongs to Python, a library or texref."""
    path = Path(file)
    if path.is_file() and not any(map(path.is_relative_to, LIBRARIES)):
        return f"({path.name}, line {line})"
    return None


def describe_error(
    error: BaseException,
    locate: Callable[[str, int], str | None] = _port_line,
    summary: str | None = None,
) -> str:
    """Say what was raised, and at which line of the code that is being checked.

    ``locate`` turns a file and a line into words, or into None for a file of someone else's.
    A ``summary`` replaces the error's own type and message.
    """
    places = [
        (frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    what = f"{type(error).__name__}: {error}"[:400].removesuffix(": ")
    if isinstance(error, SyntaxError) and error.filename:
        what = f"{type(error).__name__}: {error.msg}"
        places.append((error.filename, error.lineno or 1))
    elif isinstance(error, SystemExit):
        what = "it called exit(); return a value instead"
    elif isinstance(error, EOFError):
        what = "it called input(), but nobody is there to type; use the arguments"
    for file, line in reversed(places):
        if where := locate(file, line):
            return f"{summary or what} {where}"
    return summary or what


def _attempt(answer: Answer, inputs: Inputs, packed: bool) -> dict[str, Any]:
    """Call one function of the port, and turn its result or its exception into a reply."""
    try:
        start = time.perf_counter()
        result = answer(inputs)
        seconds = time.perf_counter() - start
        if isinstance(result, TimedResult):
            result, seconds = result
        return {"result": as_json(result, packed), "seconds": seconds}
    except NotImplementedError:
        return {"unsupported": True}
    except (ValueError, TypeError) as error:
        return {"invalid": describe_error(error)}
    except BaseException as error:
        return {"error": describe_error(error)}


def _load_port(name: str, notes: list[str]) -> tuple[dict[str, Answer], str]:
    module = load_module(name)
    offered = [each for each in OPERATIONS if callable(getattr(module, each, None))]
    answers: dict[str, Answer] = {n: WatchedFunction(getattr(module, n), n, notes) for n in offered}
    return answers, getattr(module, "PRECISION", "float64")


if __name__ == "__main__":
    remarks: list[str] = []
    serve(partial(_load_port, sys.argv[1], remarks), remarks)
