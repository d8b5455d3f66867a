"""Choose the plain or the compiled loops for a job, and spread it over the cores."""

import logging
import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from texref.core.checks import as_choice, as_integer
from texref.core.loop import Function
from texref.engine.progress import with_bar

ENGINES = ("auto", "plain", "fast")
WORTH_STARTING = 1.0  # Seconds of plain work that repay loading numba or starting processes.
LONG_JOB = 20.0  # Seconds.

Item = TypeVar("Item")
Result = TypeVar("Result")
Prepare = Callable[[Callable[..., Any]], Callable[..., Any]]
"""Turns a function into the version that an engine runs."""

log = logging.getLogger(__name__)


def all_cores() -> int:
    """Count the cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def uncompiled(function: Function) -> Function:
    """Prepare a function for the plain engine."""
    return function


@dataclass(frozen=True)
class Engine:
    """How batch work runs. No setting here changes a result.

    ``name`` is "plain", "fast", or "auto" for fast where it is installed and pays.
    ``jobs`` is the number of workers: threads when fast, processes when plain.
    ``progress`` shows a bar on long work, if standard error is a terminal.
    """

    name: str = "plain"
    jobs: int = 1
    progress: bool = False

    def __post_init__(self) -> None:
        as_choice(self.name, "engine", ENGINES)
        as_integer(self.jobs, "jobs", 1, 1024)

    def preparer(self, plain_seconds: float) -> Prepare:
        """Choose the loops for a job that would take so long on the plain ones."""
        pays = plain_seconds > WORTH_STARTING or "texref.engine.compiler" in sys.modules
        if self.name == "plain" or (self.name == "auto" and not pays):
            return uncompiled
        try:
            from texref.engine.compiler import compiled
        except ImportError:
            if self.name == "fast":
                raise
            return uncompiled
        return compiled

    def map(
        self,
        work: Callable[[Prepare, Item], Result],
        items: Sequence[Item],
        plain_seconds: float,
        title: str,
    ) -> Generator[Result, None, None]:
        """Yield ``work(prepare, item)`` for each item, in order, holding only a few at a time."""
        prepare = self.preparer(plain_seconds)
        jobs = min(self.jobs, len(items)) if plain_seconds > WORTH_STARTING else 1
        if prepare is uncompiled and plain_seconds / jobs > LONG_JOB:
            self._warn_of_wait(title, plain_seconds / jobs)
        task = partial(work, prepare)
        if jobs <= 1:
            results = (task(item) for item in items)
        elif prepare is uncompiled:
            results = _in_processes(task, items, jobs)
        else:
            results = _in_order(ThreadPoolExecutor(jobs), task, items, jobs)
        try:
            yield from with_bar(results, len(items), title, self.progress)
        finally:
            results.close()

    def _warn_of_wait(self, title: str, seconds: float) -> None:
        wait = f"{seconds / 60:.0f} minutes" if seconds > 100 else f"{seconds:.0f} seconds"
        remedy = "choose the fast engine" if self.name == "plain" else "pip install numba"
        log.warning(
            f"{title} may take about {wait} on the plain loops. "
            f"The compiled loops give the same result over ten times faster: {remedy}"
        )


PLAIN = Engine()


def _in_order(
    pool: Executor, task: Callable[[Item], Result], items: Sequence[Item], jobs: int
) -> Generator[Result, None, None]:
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(task, item))
            if len(pending) > 4 * jobs:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=not pending, cancel_futures=True)


def _in_processes(
    task: Callable[[Item], Result], items: Sequence[Item], jobs: int
) -> Generator[Result, None, None]:
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start_worker, (task,))
    try:
        yield from _in_order(pool, _run_in_worker, items, jobs)
    finally:
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()


_worker_task: Callable[[Any], Any]


def _start_worker(task: Callable[[Any], Any]) -> None:
    """Receive the task once, since it may hold a whole database, and leave Ctrl-C to the parent."""
    global _worker_task
    _worker_task = task
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _run_in_worker(item: Any) -> Any:
    return _worker_task(item)
