"""Parallel work in worker processes."""

import gc
import operator
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import chain, islice
from queue import SimpleQueue
from typing import Any, TypeVar

from astonish.core.errors import AstonishError
from astonish.core.limits import MAX_DEFAULT_JOBS

Task = TypeVar("Task")
Result = TypeVar("Result")
Submit = Callable[[Callable[[Any], Any], Any], Future[Any]]
_TASKS_AHEAD = 6  # for each worker, so that one slow task does not leave the others idle
_TASKS_WORTH_A_WORKER = 4
_MOST_WORKERS_ON_WINDOWS = 60  # it can wait for no more handles
_OBJECTS_PER_COLLECTION = 200_000
_IDLE_SECONDS = 30  # after which a crew's worker leaves, until it is needed again


def worker_count(jobs: int | None) -> int:
    if jobs is not None and jobs < 1:
        raise AstonishError(f"jobs must be at least 1, not {jobs}")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    jobs = jobs or min(cores, MAX_DEFAULT_JOBS)
    return min(jobs, _MOST_WORKERS_ON_WINDOWS) if os.name == "nt" else jobs


def run_all(work: Callable[[Task], Result], tasks: Iterable[Task], jobs: int | None) -> Iterator[Result]:
    """Yield each task's result, in order. Tasks are drawn only as workers need them."""
    tasks = iter(tasks)
    first = list(islice(tasks, worker_count(jobs)))
    if len(first) <= 1:
        yield from map(work, chain(first, tasks))
        return
    with _pool(len(first)) as submit:
        running: deque[Future[Result]] = deque()
        for task in chain(first, tasks):
            running.append(submit(work, task))
            if len(running) > _TASKS_AHEAD * len(first):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


class Crew:
    """This process and its workers, for several rounds of short tasks. Get one from `open_crew`.

    A worker takes most of a second to start, so this process sets to work at once, and they join when ready.
    """

    def __init__(self, jobs: int, resources: ExitStack) -> None:
        self._helpers, self._resources = jobs - 1, resources
        self._started: tuple[Submit, Future[object]] | None = None

    def start(self, warm_up: Callable[[], object]) -> None:
        """Start the workers now, for work that is sure to come. `warm_up` loads what that will need."""
        if self._helpers and not self._started:
            submit = self._resources.enter_context(_pool(self._helpers, _IDLE_SECONDS))
            self._started = submit, submit(operator.call, warm_up)

    def run(self, work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """Each task's result, in any order.

        The workers begin at once. This process joins them when it asks for results, so it may do other
        things first.
        """
        pending, finished = deque(tasks), SimpleQueue[Future[Result]]()
        count = len(pending)
        if count >= _TASKS_WORTH_A_WORKER:
            self.start(partial(_receive, work))
        if self._started and count > 1:
            submit, ready = self._started
            # Each worker has a second task waiting, until that would be better done here.
            for left_alone in [1, _TASKS_AHEAD * self._helpers] * self._helpers:
                feed = partial(_feed, partial(submit, work), ready, pending, left_alone, finished)
                threading.Thread(target=feed, daemon=True).start()
        return _results(work, pending, finished, count)


def _feed(
    submit: Callable[[Task], Future[Result]],
    ready: Future[object],
    pending: deque[Task],
    left_alone: int,
    finished: SimpleQueue[Future[Result]],
) -> None:
    """Give the workers one task after another, until only `left_alone` are pending."""
    wait([ready])
    while len(pending) > left_alone:
        try:
            task = pending.popleft()
        except IndexError:  # other threads took the rest
            return
        try:
            future = submit(task)
        except Exception as error:  # the pool is broken or closed, which the main thread must hear of
            future = Future()
            future.set_exception(error)
        has_failed = future.exception() is not None
        finished.put(future)
        if has_failed:
            return


def _results(
    work: Callable[[Task], Result], pending: deque[Task], finished: SimpleQueue[Future[Result]], count: int
) -> Iterator[Result]:
    """Yield what the workers have finished, and do a task whenever they have nothing."""
    try:
        for _ in range(count):
            own: list[Task] = []
            if finished.empty():
                with suppress(IndexError):
                    own.append(pending.popleft())
            yield work(own[0]) if own else finished.get().result()
    finally:
        pending.clear()


@contextmanager
def open_crew(jobs: int | None) -> Iterator[Crew]:
    with ExitStack() as resources:
        yield Crew(worker_count(jobs), resources)


def _receive(work: object) -> None:
    """Do nothing: a worker imports a function's modules just by being sent it."""


@contextmanager
def _pool(workers: int, idle_seconds: float | None = None) -> Iterator[Submit]:
    import loky  # unlike the standard pool, it neither forks nor needs a guard in the caller's script

    pool = loky.ProcessPoolExecutor(
        workers,
        timeout=idle_seconds,
        initializer=_follow_parent,
        initargs=(os.getpid(),),
        env={"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"},  # a worker that imports torch has not leaked
    )
    try:
        yield _submitting_to(pool)
    except BrokenExecutor as error:
        raise AstonishError(
            "a worker process died, perhaps for lack of memory; run again with --jobs 1 to carry on"
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


def _submitting_to(pool: Executor) -> Submit:
    """A way to submit tasks with Ctrl-C masked.

    Workers start on a submission. They inherit its mask, and so hear no Ctrl-C while they load.
    """
    from multiprocessing import resource_tracker

    def submit(work: Callable[[Task], Result], task: Task) -> Future[Result]:
        if not hasattr(signal, "pthread_sigmask"):
            return pool.submit(work, task)
        resource_tracker.ensure_running()  # or its start would lift the mask
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            return pool.submit(work, task)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    return submit


@contextmanager
def paused_collection() -> Iterator[None]:
    """Turn off the garbage collector.

    This is for work that makes millions of short-lived parser nodes, with no cycles among them.
    """
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


@contextmanager
def rare_collection() -> Iterator[None]:
    """Run the garbage collector less often.

    This is for long work that keeps millions of objects, which each full collection would go through.
    """
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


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
