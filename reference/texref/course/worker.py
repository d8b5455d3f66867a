"""The process in which a student's code runs, for one part of the lab.

The grader starts ``python -m texref.course.worker`` in a scratch folder that holds the job.
"""

import os
import pickle
import random
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from texref.course.exercises import FAST, PORT, PROPERTIES
from texref.course.properties import Hunt, tests_in
from texref.course.steps import Budget, OutOfSteps
from texref.course.student_code import Program, describe
from texref.course.uploads import File
from texref.oracle.operations import Inputs, call
from texref.oracle.ports.python_server import Answer, serve
from texref.oracle.values import as_json

JOB = "job.pickle"
EXPIRED = "timer expired"  # As the system describes its own signal.
MOST_MEMORY = 2**30
TICK = 0.1


class Backstop(threading.Thread):
    """Ends the process when steps cannot: in a sleep, or in one endless call of a library.

    It counts the processor's time and the time asleep, but not the wait on a busy machine.
    """

    left = float("inf")

    def allow(self, seconds: float) -> None:
        """Begin a new count."""
        self.left = seconds
        if sys.platform != "win32":  # This one needs no turn of the interpreter.
            signal.setitimer(signal.ITIMER_PROF, min(seconds + 1, 10**6))

    def run(self) -> None:
        before = time.process_time()
        while self.left > 0:
            time.sleep(TICK)
            used = (now := time.process_time() - time.thread_time()) - before
            self.left -= used if used > TICK / 500 else TICK
            before = now
        with suppress(OSError):
            os.write(2, f"\n{EXPIRED}\n".encode())
        os._exit(1)


class Worker:
    """Answers the grader's requests about one file."""

    def __init__(self, files: list[File], file: File, part: str) -> None:
        self.file, self.part, self.budget = file, part, Budget()
        self.hunt = Hunt(self.budget)
        subject = self.hunt.subject if part == PROPERTIES else None
        self.program = cache(lambda own: Program(files, file, part, self.budget, own, subject))

    def load(self, _: Inputs) -> dict[str, Any]:
        """Run the file, and list what it defines and what went wrong."""
        module = self.program(False).load(self.file)
        tests = [name for name, _ in tests_in(module)] if self.part == PROPERTIES else []
        names = [name for name, value in vars(module).items() if callable(value)]
        errors = list(self.program(False).errors.values())
        return {"names": names, "tests": tests, "errors": errors}

    def call(self, request: Inputs) -> dict[str, Any]:
        """Call one of the student's functions on one input."""
        program, name = self.program(request["own"]), request["operation"]
        names = vars(program.load(self.file))
        random.seed(0)
        program.refusal = ""
        self.budget.allow(request["steps"])
        try:
            function = (self.part == PORT and names.get(FAST + name)) or names[name]
            result = as_json(call(function, name, request["inputs"]))
            reply = {"result": repr(result) if isinstance(result, dict) else result}
        except BaseException as error:
            stopped = isinstance(error, OutOfSteps | MemoryError)
            reply = {"error": describe(error), "stopped": stopped}
        reply |= {"stood in": program.stood_in, "refusal": program.refusal}
        return reply | {"steps": request["steps"] - self.budget.left}

    def test(self, request: Inputs) -> dict[str, Any]:
        """Run one of the student's properties."""
        tests = dict(tests_in(self.program(False).load(self.file)))
        return self.hunt.run(tests[request["test"]], request["mistakes"])


def _answers() -> tuple[dict[str, Answer], str]:
    files, file, part, seconds = pickle.loads(Path(JOB).read_bytes())
    worker, backstop = Worker(files, file, part), Backstop(daemon=True)
    backstop.start()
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

    def timed(answer: Callable[[Inputs], Any]) -> Answer:
        def within_time(request: Inputs) -> Any:
            try:
                backstop.allow(seconds)
                worker.program(request.get("own", False)).load(file)
                backstop.allow(request["seconds"])
                return answer(request)
            finally:
                backstop.allow(float("inf"))

        return within_time

    answers = worker.load, worker.call, worker.test
    return {each.__name__: timed(each) for each in answers}, "float64"


if __name__ == "__main__":
    serve(_answers)
