"""Parallel work in worker processes."""

import gc
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager, suppress
from itertools import chain, islice
from typing import TypeVar

from astonish.core.errors import AstonishError
from astonish.core.limits import MAX_DEFAULT_JOBS

Task = TypeVar("Task")
Result = TypeVar("Result")
_TASKS_AHEAD = 6  # for each worker, so that one slow task does not leave the others idle


def worker_count(jobs: int | None) -> int:
    if jobs is not None and jobs < 1:
        raise AstonishError(f"jobs must be at least 1, not {jobs}")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return jobs or min(cores, MAX_DEFAULT_JOBS)


def run_all(work: Callable[[Task], Result], tasks: Iterable[Task], jobs: int | None) -> Iterator[Result]:
    """Yield each task's result, in order. Tasks are drawn only as workers need them."""
    tasks = iter(tasks)
    first = list(islice(tasks, worker_count(jobs)))
    if len(first) <= 1:
        yield from map(work, chain(first, tasks))
        return
    import loky  # unlike the standard pool, it neither forks nor needs a guard in the caller's script

    pool = loky.ProcessPoolExecutor(
        len(first),
        initializer=_follow_parent,
        initargs=(os.getpid(),),
        env={"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"},  # a worker that imports torch has not leaked
    )
    running: deque[Future[Result]] = deque()
    try:
        for task in chain(first, tasks):
            running.append(pool.submit(work, task))
            if len(running) > _TASKS_AHEAD * len(first):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    except BrokenExecutor as error:
        raise AstonishError(
            "a worker process died, perhaps for lack of memory; run again with --jobs 1 to carry on"
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def paused_collection() -> Iterator[None]:
    """For work that makes millions of short-lived parser nodes, with no cycles among them."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive a parent that is killed."""
    import psutil

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
