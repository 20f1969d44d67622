"""The terminal: results on standard output, progress and warnings on standard error."""

import json
import os
import re
import signal
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from astonish.core.frames import public_fields
from astonish.core.progress import Progress
from astonish.core.text import printable

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

_QUIET_SECONDS = 2.0  # quick work shows no progress
_LOG_EVERY_SECONDS = 10.0
_COMMAND = re.compile(r"^[^\S\n]*::|##(?:vso)?\[", re.MULTILINE)


def _stop_when_the_reader_does() -> None:
    """End quietly when the pipe closes.

    As tools do under `head`. Python's way would end in status 1, which means that a gate tripped.
    """
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)


def print_json(value: object) -> None:
    _stop_when_the_reader_does()
    print(json.dumps(value, default=public_fields, allow_nan=False).replace("##", "#\\u0023"))


def print_lines(lines: Iterable["str | Text"], are_commands: bool = False) -> None:
    _stop_when_the_reader_does()
    console = cache(_console)
    for line in lines:
        if isinstance(line, str):
            print(line if are_commands else _inert(line))
        else:
            line.plain = _inert(line.plain)
            console().print(line, soft_wrap=True)


def _inert(text: str) -> str:
    """A CI runner obeys a line that starts with "::", and "##[" or "##vso[" anywhere."""
    return _COMMAND.sub(lambda found: f"{found[0][:-1]}\\x{ord(found[0][-1]):02x}", text)


def warn(messages: Iterable[str], label: str = "warning") -> None:
    for message in messages:
        _say(_inert(f"astonish: {label}: {' '.join(map(printable, message.splitlines()))}"))


def _say(line: str) -> None:
    """A standard error that takes nothing must not change the exit status, now or on the way out."""
    try:
        print(line, file=sys.stderr)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def _console(stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """A bar on a terminal; in a CI log, a line now and then; in a pipe, only why it waits."""
    if not sys.stderr.isatty():
        due = time.monotonic() + _QUIET_SECONDS

        def log(stage: str, done: int, total: int) -> None:
            nonlocal due
            if (os.environ.get("CI") and time.monotonic() >= due) or stage.startswith("Waiting"):
                due = time.monotonic() + _LOG_EVERY_SECONDS
                _say(f"astonish: {stage}" + (f": {done:,} of {total:,}" if total > 1 else ""))

        yield log
        return

    from rich import progress

    columns = progress.TextColumn("{task.description}"), progress.BarColumn(), progress.MofNCompleteColumn()
    with progress.Progress(
        *columns, progress.TimeElapsedColumn(), console=_console(stderr=True), transient=True
    ) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda stage, done, total: bar.update(task, description=stage, completed=done, total=total)
