"""Units of work whose results are kept, so that a study can be killed and run again."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from astonish.core.build import code_digest, digest
from astonish.core.errors import AstonishError
from astonish.core.extras import require
from astonish.core.files import replacing
from astonish.core.jobs import run_all
from astonish.core.progress import Progress, silent

_STUDY = "astonish.study.run"
_CONNECT_SECONDS = 15

Work = Callable[[int | None, Progress], Any]
"""Takes a number of jobs and a way to show progress, and returns plain JSON."""


class Cell(NamedTuple):
    title: str
    inputs: str  # a digest of all that the result depends on
    work: Work
    is_parallel: bool = False  # it can use several cores by itself


class Outcome(NamedTuple):
    result: Any = None
    problem: str | None = None


def run_cells(
    cells: Sequence[Cell], folder: Path, client: Any, jobs: int | None, progress: Progress
) -> list[Outcome]:
    """Run the cells that have no kept result, and give every outcome.

    In the cells' order. A cell that meets bad input reports it, and is tried again next time.
    """
    files = [folder / f"{digest(cell.title, cell.inputs, code_digest(_STUDY))}.json" for cell in cells]
    outcomes = {}
    for index, file in enumerate(files):
        with suppress(OSError, ValueError):
            outcomes[index] = Outcome(json.loads(file.read_bytes()))
    pending = {index: (cells[index], files[index]) for index in range(len(cells)) if index not in outcomes}
    progress("Running cells", len(outcomes), len(cells))
    for index, outcome in _on_cluster(pending, client) if client else _locally(pending, jobs, progress):
        outcomes[index] = outcome
        progress("Running cells", len(outcomes), len(cells))
    return [outcomes[index] for index in range(len(cells))]


@contextmanager
def connected(scheduler: str | None) -> Iterator[Any]:
    """A Dask client, or None."""
    if scheduler is None:
        yield None
        return
    require("cluster")
    from distributed import Client

    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise AstonishError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from error
    with client:
        yield client


def _locally(
    pending: dict[int, tuple[Cell, Path]], jobs: int | None, progress: Progress
) -> Iterator[tuple[int, Outcome]]:
    serial = [index for index, (cell, _) in pending.items() if not cell.is_parallel]
    yield from zip(serial, run_all(_run_and_keep, map(pending.__getitem__, serial), jobs), strict=True)
    for index in sorted(pending.keys() - {*serial}):
        yield index, _run_and_keep(pending[index], jobs, progress)


def _on_cluster(pending: dict[int, tuple[Cell, Path]], client: Any) -> Iterator[tuple[int, Outcome]]:
    """Dask gives a lost worker's cells to another. Only the client writes to the study's folder."""
    from distributed import KilledWorker, as_completed

    run = partial(_run_remotely, code_digest(_STUDY))
    futures = {
        client.submit(run, cell.work, pure=False, priority=int(cell.is_parallel)): index
        for index, (cell, _) in pending.items()
    }
    for future in as_completed(futures, loop=client.loop):
        cell, file = pending[futures[future]]
        try:
            yield futures[future], _keep(future.result(), file)
        except KilledWorker:
            yield futures[future], Outcome(problem="several workers died on it, perhaps for lack of memory")
        except AstonishError:
            raise
        except Exception as error:  # a cluster fails in its own ways
            raise AstonishError(f"the cluster failed on {cell.title}: {error!r}") from error


def _run_remotely(code: str, work: Work) -> Outcome:
    if code_digest(_STUDY) != code:
        raise AstonishError("a Dask worker has another version of Astonish or of a grammar; install the same")
    return _run(work, 1, silent)


def _run_and_keep(task: tuple[Cell, Path], jobs: int | None = 1, progress: Progress = silent) -> Outcome:
    return _keep(_run(task[0].work, jobs, progress), task[1])


def _run(work: Work, jobs: int | None, progress: Progress) -> Outcome:
    try:
        return Outcome(json.loads(json.dumps(work(jobs, progress))))
    except AstonishError as error:
        return Outcome(problem=str(error))


def _keep(outcome: Outcome, file: Path) -> Outcome:
    if outcome.problem is None:
        with replacing(file) as unfinished:
            unfinished.write_text(json.dumps(outcome.result), encoding="utf-8")
    return outcome
