"""Parallel work in worker processes."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, as_completed
from typing import TypeVar

from astonish.core.errors import AstonishError
from astonish.core.limits import MAX_DEFAULT_JOBS

Task = TypeVar("Task")
Result = TypeVar("Result")


def run_all(work: Callable[[Task], Result], tasks: Sequence[Task], jobs: int | None) -> Iterator[Result]:
    """Yield the result of each task as it finishes. `jobs=None` fits the machine."""
    if len(tasks) <= 1 or jobs == 1:
        yield from map(work, tasks)
        return
    import loky  # unlike the standard pool, it neither forks nor needs a guard in the caller's script

    workers = min(jobs or min(loky.cpu_count(), MAX_DEFAULT_JOBS), len(tasks))
    pool = loky.ProcessPoolExecutor(workers, initializer=_follow_parent, initargs=(os.getpid(),))
    try:
        for future in as_completed(pool.submit(work, task) for task in tasks):
            yield future.result()
    except BrokenExecutor as error:
        raise AstonishError(
            "a worker process died, perhaps for lack of memory; run again with --jobs 1 to carry on"
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive a parent that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.getppid() == parent:  # a launcher may stand in between
        threading.Thread(target=watch, daemon=True).start()
