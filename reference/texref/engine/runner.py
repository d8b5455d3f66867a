"""Choose the plain or the compiled loops for a job, and spread it over the cores."""

import logging
import os
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Literal, get_args

from texref.core.checks import as_choice, as_integer
from texref.core.loop import Function
from texref.engine.workers import Item, Result, in_processes, in_threads
from texref.text import with_bar

EngineName = Literal["auto", "plain", "fast"]
ENGINES = get_args(EngineName)
WORTH_STARTING = 1.0  # Seconds of plain work that repay loading numba or starting workers.
LONG_JOB = 20.0  # Seconds.

_plain_seconds_so_far = 0.0  # What this process's jobs took, or would have, on the plain loops.

log = logging.getLogger(__name__)


def all_cores() -> int:
    """Count the cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Engine:
    """How batch work runs. No setting here changes a result.

    ``name`` is "plain", "fast", or "auto" for fast where it is installed and pays.
    ``jobs`` is the number of workers: threads when fast, processes when plain. The default is
    a thread for each core and no processes, since those need a script to have a main guard.
    ``progress`` shows a bar on long work, if standard error is a terminal.
    """

    name: EngineName = "auto"
    jobs: int | None = None
    progress: bool = False

    def __post_init__(self) -> None:
        as_choice(self.name, "engine", ENGINES)
        if self.jobs is not None:
            as_integer(self.jobs, "jobs", 1, 1024)

    def compiles(self, plain_seconds: float) -> bool:
        """Choose the loops for a job that would take so long on the plain ones.

        Earlier jobs count too, so that many small calls are compiled as one large one is.
        """
        pays = _plain_seconds_so_far + plain_seconds > WORTH_STARTING
        if self.name == "plain" or (self.name == "auto" and not pays):
            return False
        try:
            import texref.engine.compiler  # noqa: F401
        except ImportError:
            if self.name == "fast":
                raise
            return False
        return True

    def prepare(self, function: Function, plain_seconds: float) -> Function:
        """Return a function as it is, or its compiled twin."""
        if not self.compiles(plain_seconds):
            return function
        from texref.engine.compiler import compiled

        return compiled(function)

    def map(
        self,
        work: Callable[[Item], Result],
        items: Sequence[Item],
        plain_seconds: float,
        title: str,
    ) -> Generator[Result, None, None]:
        """Yield ``work(item)`` for each item, in order, holding only a few results at a time."""
        global _plain_seconds_so_far
        fast, start = self.compiles(plain_seconds), time.perf_counter()
        jobs = min(self.jobs or (all_cores() if fast else 1), len(items))
        if not fast and plain_seconds > LONG_JOB * jobs:
            self._warn_of_wait(title, plain_seconds / jobs)
        work = self.prepare(work, plain_seconds)
        if jobs <= 1 or plain_seconds <= WORTH_STARTING:
            results = (work(item) for item in items)
        else:
            results = (in_threads if fast else in_processes)(work, items, jobs)
        with closing(results):
            yield from with_bar(results, len(items), title, self.progress)
        _plain_seconds_so_far += max(plain_seconds, time.perf_counter() - start)

    def _warn_of_wait(self, title: str, seconds: float) -> None:
        wait = f"{seconds / 60:.0f} minutes" if seconds > 100 else f"{seconds:.0f} seconds"
        remedy = "choose the fast engine" if self.name == "plain" else "pip install numba"
        log.warning(
            f"{title} may take about {wait} on the plain loops. "
            f"The compiled loops give the same result over ten times faster: {remedy}"
        )


AUTO = Engine()


def as_engine(engine: object) -> Engine:
    """Return ``engine`` if it is an ``Engine``."""
    if not isinstance(engine, Engine):
        raise TypeError(f'engine must be an Engine, such as Engine("fast"), not {engine!r}')
    return engine
