"""The process in which a student's code runs, and the grader's handle on it.

The grader starts ``python -m texref.course.worker`` in a scratch folder that holds the student's
files, and talks to it as ``texref conform`` talks to a port.
"""

import inspect
import math
import os
import pickle
import random
import sys
import threading
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from texref.course.limits import EXPIRED, Limits, OverLimit
from texref.course.program import RUNNING, Function, Program
from texref.course.properties import PropertyRunner, tests_in
from texref.course.uploads import File
from texref.oracle.operations import PARAMETERS, Inputs, call
from texref.oracle.ports import Port, python_command
from texref.oracle.ports.process import HangError, PortError
from texref.oracle.ports.python_server import Answer, serve
from texref.oracle.values import as_json

JOB = "job.pickle"  # The grader leaves the student's files in it for the worker.
STUCK = "it did not return. Look for a wait, or a loop that never ends"
MOST_MEMORY = 500 * 10**6  # With the grader's own, this stays under Gradescope's 768 MB.
STATEMENT_SHARE = 1 / 3  # A statement outside a function gets this share of a call's time.
# The order of a set of names, and of a sum in threads, must not differ between runs.
ENVIRONMENT = {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


class Worker:
    """Sends requests about a student's files to a process, and starts a new one for each file."""

    def __init__(self, files: Sequence[File], timeout: float, folder: Path) -> None:
        self.files, self.timeout, self.folder = files, timeout, folder
        self._file: File | None = None
        # The process keeps its own time. The wall clock stops only one that cannot.
        wall, command = 60 + 30 * timeout, python_command("texref.course.worker")
        self._port = Port(command, wall, cwd=folder, env=os.environ | ENVIRONMENT)

    def ask(self, file: File, request: str, **inputs: Any) -> Any:
        """Return the answer to a request, or raise ``PortError`` with words for the student."""
        if file != self._file:
            self.stop()
            job = [each for each in self.files if each.cells], file, self.timeout
            (self.folder / JOB).write_bytes(pickle.dumps(job))
            self._file = file
        while True:
            try:
                reply = self._port.ask(request, inputs)
                break
            except PortError as error:
                running = self.folder / RUNNING
                if running.exists() and (statement := running.read_text()):
                    running.replace(self.folder / statement)  # The next process will skip it.
                elif isinstance(error, HangError) or EXPIRED in str(error):
                    raise HangError(STUCK) from None
                else:
                    raise
        if "result" not in reply:
            raise PortError(str(reply.get("error") or reply.get("invalid")))
        return reply["result"]

    def stop(self) -> None:
        """End the process. The next request starts a new one."""
        self._port.restart()


class _Server:
    """Answers the grader's requests about one file, inside the worker's process."""

    def __init__(self, files: list[File], file: File, timeout: float) -> None:
        self.limits = Limits()
        threading.Thread(target=self.limits.keep_time, daemon=True).start()
        self.runner = PropertyRunner(self.limits)
        seconds = max(timeout * STATEMENT_SHARE, 1)
        self.program = Program(files, file, self.limits, seconds, self.runner.subject)
        self.module = self.program.load(file)

    def load(self, _: Inputs) -> dict[str, Any]:
        """List the file's exercises and tests, and what went wrong when it was run."""
        return {
            "functions": list(self.program.functions),
            "tests": [name for name, _ in tests_in(self.module)],
            "errors": self.program.errors,
            "why missing": self.program.why_missing,
        }

    def call(self, request: Inputs) -> dict[str, Any]:
        """Call one of the student's functions on one input."""
        program, operation = self.program, request["operation"]
        program.earlier, program.stands_in = request["earlier"], request["stands in"]
        program.stood_in, program.refusal = set(), ""
        program.in_property, self.runner.barred = False, True
        random.seed(0)
        with self.limits.of(request["steps"], request["seconds"]):
            try:
                function = _with_our_keywords(program.functions[request["function"]], operation)
                result = as_json(call(function, operation, request["inputs"]))
                reply = {"result": repr(result) if isinstance(result, dict) else result}
            except BaseException as error:
                stopped = isinstance(error, OverLimit | MemoryError)
                reply = {"error": program.describe(error), "stopped": stopped}
            reply["steps"] = request["steps"] - self.limits.steps_left
            reply["seconds"] = request["seconds"] - self.limits.seconds_left
        return reply | {"stood in": sorted(program.stood_in), "refusal": program.refusal}

    def test(self, request: Inputs) -> dict[str, Any]:
        """Run one of the student's property tests."""
        self.program.in_property, self.runner.barred = True, False
        with self.limits.of(math.inf, request["seconds"]):
            test = dict(tests_in(self.module))[request["test"]]
            found = self.runner.run(test, request["mistakes"])
            stopped = self.runner.stopped or self.limits.seconds_left < 0
            seconds = request["seconds"] - self.limits.seconds_left
        return found | {"seconds lost": seconds if stopped else 0}


def _with_our_keywords(function: Function, operation: str) -> Function:
    """Let a function take an option by the stub's name, though the student has renamed it."""
    try:
        names = inspect.signature(function).parameters
    except ValueError:  # Some of NumPy's functions have no signature.
        return function
    ordinary = [name for name, each in names.items() if each.kind == each.POSITIONAL_OR_KEYWORD]
    pairs = zip(PARAMETERS[operation], ordinary, strict=False)
    renamed = {ours: own for ours, own in pairs if ours not in names}
    return lambda *arguments, **options: function(
        *arguments, **{renamed.get(name, name): value for name, value in options.items()}
    )


def _answers() -> tuple[dict[str, Answer], str]:
    """Prepare this process, run the student's file, and return what ``serve`` needs."""
    job = pickle.loads(Path(JOB).read_bytes())
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # The limit is lower already.
            resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    # Hypothesis draws constants from the modules that it sees, which differ between installs.
    for name in [name for name in sys.modules if name.partition(".")[0] == "texref"]:
        del sys.modules[name]
    sys.modules["__main__"] = ModuleType("__main__")
    server = _Server(*job)
    return {"load": server.load, "call": server.call, "test": server.test}, "float64"


if __name__ == "__main__":
    serve(_answers)
