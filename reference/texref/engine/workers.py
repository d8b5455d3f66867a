"""Map a function over some items, in order, on threads or on processes."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_task: Callable[[Any], Any]  # In a worker process.


def in_threads(
    task: Callable[[Item], Result], items: Iterable[Item], jobs: int
) -> Generator[Result, None, None]:
    """Use threads, which run side by side only in compiled code."""
    return _in_order(ThreadPoolExecutor(jobs), task, items, jobs)


def in_processes(
    task: Callable[[Item], Result], items: Iterable[Item], jobs: int
) -> Generator[Result, None, None]:
    """Use new processes, which end with the work or with this process."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    context = multiprocessing.get_context("spawn")
    stop, tell_to_stop = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(jobs, context, _start_worker, (task, stop))
    with stop, tell_to_stop:
        try:
            yield from _in_order(pool, _run_in_worker, items, jobs)
        finally:
            tell_to_stop.send(None)


def _in_order(
    pool: Executor, task: Callable[[Item], Result], items: Iterable[Item], jobs: int
) -> Generator[Result, None, None]:
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(task, item))
            if len(pending) > 4 * jobs:
                yield _awaited(pending[0])
                pending.popleft()
        while pending:
            yield _awaited(pending[0])
            pending.popleft()
    finally:
        pool.shutdown(wait=not pending, cancel_futures=True)


def _awaited(future: Future[Result]) -> Result:
    """Wait in short spells, since on Windows Ctrl-C cannot end a wait."""
    while not future.done():
        wait([future], 0.2)
    return future.result()


def _start_worker(task: Callable[[Any], Any], stop: Any) -> None:
    """Receive the task once, since it may hold a whole database, and leave Ctrl-C to the parent."""
    global _task
    _task = task
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_when_told, args=(stop,), daemon=True).start()


def _end_when_told(stop: Any) -> None:
    """End this worker once the parent writes to the pipe ``stop``, or dies and so closes it."""
    with suppress(OSError):
        stop.poll(None)
    os._exit(1)


def _run_in_worker(item: Any) -> Any:
    return _task(item)
