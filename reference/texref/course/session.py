"""The grader's side of the talk with a worker."""

import os
import pickle
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from texref.course.uploads import File
from texref.course.worker import EXPIRED, JOB
from texref.oracle.outcomes import Outcome, Status, judge
from texref.oracle.ports import Port, python_command
from texref.oracle.ports.process import HangError, PortError
from texref.oracle.suite.case import Case

STEPS, STEPS_PER_VALUE = 10_000_000, 1000  # For one call: room for a bubble sort, and worse.
STEPS_AFTER_A_STOP = 250_000
SMALL_INPUT = 5000  # Values.
STUCK = "it did not return. Look for a wait, or a loop that never ends"
# The order of a set of names, and of a sum in threads, must not differ between runs.
ENVIRONMENT = {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


@dataclass
class Session:
    """Requests to one worker, which starts again after a crash."""

    port: Port
    seconds: float
    stuck: bool = False
    try_own: bool = True  # Until the student's own earlier exercises hang.
    steps: int = 0  # Of the last call.
    refusal: str = ""  # Of a stand-in, on a fixed input that failed.

    def ask(self, request: str, patience: float = 1, **inputs: Any) -> Any:
        """Return the worker's answer, or raise ``PortError`` with words for the student."""
        try:
            reply = self.port.ask(request, inputs | {"seconds": patience * self.seconds})
        except PortError as error:
            if isinstance(error, HangError) or EXPIRED in str(error):
                raise HangError(STUCK) from None
            raise
        if "result" not in reply:
            raise PortError(str(reply.get("error") or reply.get("invalid")))
        return reply["result"]

    def put(self, case: Case, own: bool = False) -> Outcome:
        """Judge one case. If it fails with the stand-ins, try the student's own exercises."""
        # Once one input has hung, full marks are gone, and the others need not take as long.
        allowed = (STEPS_AFTER_A_STOP if self.stuck else STEPS) + STEPS_PER_VALUE * case.size
        patience = 0.1 if self.stuck and case.size <= SMALL_INPUT else 1
        request = {"operation": case.operation, "inputs": case.inputs, "steps": allowed, "own": own}
        try:
            reply = self.ask("call", patience, **request)
        except PortError as error:
            reply = {"error": str(error), "stopped": True}
        if reply.get("stopped"):
            self.stuck |= not own
            return Outcome(case, Status.HUNG, reply["error"])
        self.steps = reply["steps"]
        outcome = judge(case, reply, "float64")
        if outcome.status == Status.WRONG and case.name != "random":
            self.refusal = self.refusal or reply.get("refusal", "")
        if outcome.failed and reply["stood in"] and self.try_own and not own:
            again = self.put(case, own=True)
            self.try_own = again.status != Status.HUNG
            return outcome if again.failed else again
        return outcome


@contextmanager
def started(
    files: Sequence[File], file: File, part: str, seconds: float, scratch: str | None
) -> Iterator[Session]:
    """Start a worker for one of a student's files, in a new folder within ``scratch``."""
    with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
        job = [each for each in files if each.cells], file, part, seconds
        Path(folder, JOB).write_bytes(pickle.dumps(job))
        # The worker keeps its own time. The wall clock stops only one that cannot.
        wall = 60 + 10 * seconds
        command = python_command("texref.course.worker")
        with Port(command, wall, cwd=folder, env=os.environ | ENVIRONMENT) as port:
            yield Session(port, seconds)
