"""How the command ends: its exit status, and what it says of a failure."""

import gc
import io
import os
import signal
import sys
import traceback
from enum import IntEnum
from types import FrameType
from typing import NoReturn

from astonish.core.errors import AstonishError
from astonish.report.console import warn

_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # at Python's few hundred, a tenth of the start goes on collecting


class Status(IntEnum):
    DONE = 0
    GATE_TRIPPED = 1
    BAD_INPUT = 2
    OUR_FAULT = 3
    INTERRUPTED = 130


class GateTripped(SystemExit):
    """The only way to status 1. Libraries exit with it for reasons of their own."""

    def __init__(self) -> None:
        super().__init__(Status.GATE_TRIPPED.value)


class _CtrlC:
    """Remembers an interruption, which a library may turn into any other error, or swallow."""

    def __init__(self) -> None:
        self.was_pressed = False

    def listen(self) -> None:
        if signal.getsignal(signal.SIGINT) is signal.SIG_DFL:
            signal.signal(signal.SIGINT, self._interrupt)
            sys.unraisablehook = self._unraisable

    def stop_listening(self) -> None:
        if signal.getsignal(signal.SIGINT) == self._interrupt:
            signal.signal(signal.SIGINT, signal.SIG_DFL)

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        self.was_pressed = True
        self.stop_listening()  # a second press does not wait for the tidying up
        sys.stderr = io.StringIO()  # for what threads and destructors have to say of being cut short
        raise KeyboardInterrupt

    def _unraisable(self, unraisable: "sys.UnraisableHookArgs") -> None:
        if unraisable.exc_type is KeyboardInterrupt:  # in a destructor or a callback, where it stops nothing
            os._exit(Status.INTERRUPTED)
        sys.__unraisablehook__(unraisable)


def run_guarded() -> NoReturn:
    ctrl_c = _CtrlC()
    try:
        try:
            _run(ctrl_c)
        finally:
            ctrl_c.stop_listening()
            gc.freeze()  # collecting Numba's objects on the way out takes longer than many commands
    except BaseException as error:
        sys.exit(Status.INTERRUPTED if ctrl_c.was_pressed else _reported(error))
    sys.exit(Status.DONE)


def _run(ctrl_c: _CtrlC) -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    from astonish.cli.main import app

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(
            encoding="utf-8" if os.name == "nt" else None, errors="backslashreplace", newline="\n"
        )
    ctrl_c.listen()
    try:
        app(prog_name="astonish", windows_expand_args=False)  # wildcards are for us to match
    finally:
        _flush_output()


def _flush_output() -> None:
    """Output that cannot be written is a failure, and must not be tried again on the way out."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def _reported(error: BaseException) -> int:
    """Say what went wrong, if anything did, and give the status."""
    if isinstance(error, SystemExit):
        if isinstance(error, GateTripped) or error.code in (None, Status.DONE, Status.BAD_INPUT):
            return int(error.code or 0)
        while error.__context__ and not isinstance(error, (OSError, EOFError)):
            error = error.__context__
    if isinstance(error, (AstonishError, OSError)):
        warn([str(error)], "error")
        return Status.BAD_INPUT
    if isinstance(error, MemoryError):
        warn(["out of memory; try a smaller input, or --jobs 1"], "error")
        return Status.BAD_INPUT
    if os.environ.get("ASTONISH_TRACEBACK"):
        traceback.print_exception(error)
    what = f"{type(error).__name__}: {str(error)[:300]}"
    advice = "This is a fault in Astonish. To get a traceback to report, run again with ASTONISH_TRACEBACK=1."
    warn([what, advice], "internal error")
    return Status.OUR_FAULT
