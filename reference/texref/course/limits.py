"""Stop a student's code when it has taken too many steps, or too long.

A step is one pass of a loop or a comprehension, or one call of a function that the student
wrote. Steps are the same on every machine. What NumPy or Python does inside one call takes no
steps, so there is a time limit too.
"""

import __future__

import ast
import copy
import math
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import CodeType
from typing import TypeVar

COUNTER = "__step__"  # The name by which a student's code calls Limits.spend.
# The system describes SIGPROF as "Profiling timer expired". We end with the same words.
EXPIRED = "timer expired"
TICK = 0.1  # Seconds between two looks at the clock.
GRACE = 0.5  # Seconds that code may run past its limit before its process is ended.
ASLEEP = TICK / 50  # Code that uses less of the processor in a tick is taken to be asleep.
Body = TypeVar("Body", ast.For, ast.While, ast.FunctionDef)


class OverLimit(BaseException):
    """A limit was reached. This is no ``Exception``, so that ``except Exception`` lets it by."""


class Limits:
    """Counts down the steps and the seconds that the running code may take."""

    def __init__(self) -> None:
        self.steps_allowed = self.steps_left = self.seconds_left = math.inf

    @contextmanager
    def of(self, steps: float, seconds: float) -> Iterator[None]:
        """Apply new limits within a block, and then go back to those from before."""
        before = self.steps_allowed, self.steps_left, self.seconds_left
        self._set(steps, steps, seconds)
        try:
            yield
        finally:
            self._set(*before)

    def spend(self, steps: int = 1) -> bool:
        """Count some steps. Return True, so that a comprehension's ``if`` can make this call."""
        self.steps_left -= steps
        if self.steps_left < 0:
            reason = "too long" if self.seconds_left < 0 else f"{self.steps_allowed:,} steps"
            raise OverLimit(f"it was stopped after {reason}")
        return True

    def keep_time(self) -> None:
        """Count the seconds down, and end the process if its code overruns. Run this in a thread.

        Time on the processor and time asleep count, but not the wait on a busy machine.
        """
        before = time.process_time()
        while self.seconds_left > -GRACE:
            time.sleep(TICK)
            used = (now := time.process_time() - time.thread_time()) - before
            self.seconds_left -= used if used > ASLEEP else TICK
            before = now
            if self.seconds_left < 0:
                self.steps_left = -1  # The next step raises OverLimit.
        with suppress(OSError):
            os.write(2, f"\n{EXPIRED}\n".encode())
        os._exit(1)

    def _set(self, steps_allowed: float, steps_left: float, seconds: float) -> None:
        self.seconds_left, self.steps_allowed, self.steps_left = seconds, steps_allowed, steps_left
        if sys.platform != "win32":  # SIGPROF kills even if a library call starves our thread.
            signal.setitimer(signal.ITIMER_PROF, min(max(seconds, 0) + 1, 10**6))


def compile_counting(statement: ast.stmt, file: str) -> CodeType:
    """Compile a statement so that it calls the function named ``COUNTER`` at every step."""
    module = ast.Module([_Counting().visit(copy.deepcopy(statement))], [])
    lazy = __future__.annotations.compiler_flag  # Annotations are not evaluated.
    code: CodeType = compile(ast.fix_missing_locations(module), file, "exec", lazy, optimize=0)
    return code


class _Counting(ast.NodeTransformer):
    """Adds a call of the counter to each loop, comprehension, function and lambda."""

    def _before_body(self, node: Body) -> Body:
        self.generic_visit(node)
        node.body.insert(0, ast.Expr(_step()))
        return node

    visit_For = visit_While = visit_FunctionDef = _before_body

    def visit_comprehension(self, node: ast.comprehension) -> ast.comprehension:
        self.generic_visit(node)
        node.ifs.insert(0, _step())
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.Lambda:
        self.generic_visit(node)
        node.body = ast.BoolOp(ast.And(), [_step(), node.body])
        return node


def _step() -> ast.Call:
    return ast.Call(ast.Name(COUNTER, ast.Load()), [], [])
