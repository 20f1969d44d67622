"""The one module that runs git."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from astonish.core.errors import AstonishError

_FIXED_ENVIRONMENT = {
    "ASTONISH_EMPTY": "",  # unlike -c, --config-env takes a name with "=" in it
    "GIT_ALLOW_PROTOCOL": "none",  # with the next one: a partial clone never fetches
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_GRAFT_FILE": "",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",  # `status` must not refresh the index
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
_NOT_FOUND = "git was not found; install git 2.32 or newer"


class GitError(AstonishError):
    """Git failed. `output` is what it had printed by then."""

    def __init__(self, message: str, output: bytes = b"") -> None:
        super().__init__(message)
        self.output = output


@dataclass(frozen=True)
class Git:
    """Runs git in a folder, as bytes, with none of the caller's GIT_* variables."""

    folder: Path
    environment: Mapping[str, str]
    cleared: tuple[str, ...] = ("core.fsmonitor",)  # settings that name programs

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        # With the output as the only pipe, it is read in one go and not in small polled pieces.
        with TemporaryFile() as request, TemporaryFile() as complaints:
            request.write(stdin)
            request.seek(0)
            with self._start(arguments, request, complaints) as process:
                assert process.stdout
                output = process.stdout.read()
            complaints.seek(0)
            message = complaints.read().decode(errors="replace").strip()
        if "unknown option: --config-env" in message:
            raise AstonishError("this git is too old; install git 2.32 or newer")
        if process.returncode:
            raise GitError(message or f"git {arguments[0]} failed with status {process.returncode}", output)
        return output

    @contextmanager
    def serving_objects(self) -> Iterator[Callable[[str], bytes | None]]:
        """Yields a way to read objects one at a time from one process. It gives None for a missing one."""
        with self._start(("cat-file", "--batch"), subprocess.PIPE, subprocess.DEVNULL) as process:

            def read(name: str) -> bytes | None:
                assert process.stdin
                assert process.stdout
                os.write(process.stdin.fileno(), as_lines([name]))
                if not (header := process.stdout.readline().split()):
                    raise GitError(f"git cannot read the object {name}; `git fsck` may say why")
                return process.stdout.read(int(header[-1]) + 1)[:-1] if header[-1].isdigit() else None

            yield read

    def _start(
        self, arguments: Iterable[str], stdin: IO[bytes] | int, stderr: IO[bytes] | int
    ) -> "subprocess.Popen[bytes]":
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GIT_") or name == "GIT_EXEC_PATH"
        }
        settings = [f"--config-env={name}=ASTONISH_EMPTY" for name in self.cleared]
        try:
            return subprocess.Popen(
                [_program(), "-C", str(self.folder), *settings, *arguments],
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=stderr,
                env={**inherited, **_FIXED_ENVIRONMENT, **self.environment},
            )
        except FileNotFoundError as error:
            raise AstonishError(_NOT_FOUND) from error

    def line(self, *arguments: str, stdin: bytes = b"") -> str:
        return decode_native(self.run(*arguments, stdin=stdin).removesuffix(b"\n"))

    def with_environment(self, **variables: str) -> "Git":
        return replace(self, environment={**self.environment, **variables})

    def without(self, settings: Iterable[str]) -> "Git":
        return replace(self, cleared=(*self.cleared, *settings))

    def describe(self, names: Iterable[str]) -> dict[str, tuple[str, int]]:
        """The full hash and size of each named object that exists."""
        names = list(names)
        if not names:
            return {}
        answers = self.run("cat-file", "--batch-check", "--buffer", stdin=as_lines(names)).splitlines()
        return {
            name: (fields[0].decode(), int(fields[2]))
            for name, fields in zip(names, map(bytes.split, answers), strict=True)
            if fields[-1].isdigit()
        }

    def read(self, names: Iterable[str]) -> dict[str, bytes]:
        """The content of each named object that exists."""
        names = list(names)
        if not names:
            return {}
        output = self.run("cat-file", "--batch", "--buffer", stdin=as_lines(names))
        contents, position = {}, 0
        for name in names:
            start = output.index(b"\n", position) + 1
            size = output[position:start].split()[-1]
            position = start
            if size.isdigit():
                contents[name] = output[start : start + int(size)]
                position += int(size) + 1
        return contents


def _program() -> str:
    """Git's full path. Given a bare name, Windows would run a git.exe in the folder under review."""
    name = "git.exe" if sys.platform == "win32" else "git"
    for folder in filter(os.path.isabs, os.get_exec_path()):
        if found := shutil.which(os.path.join(folder, name)):
            return found
    raise AstonishError(_NOT_FOUND)


def as_lines(items: Iterable[str]) -> bytes:
    return "".join(f"{item}\n" for item in items).encode()


def quote(path: bytes) -> str:
    """A path in git's C-style quotes, for the places where git takes no NUL-separated list."""
    return (
        '"'
        + "".join(chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:03o}" for byte in path)
        + '"'
    )


def decode_path(path: bytes) -> str:
    """Decode a path as UTF-8. Other bytes survive as surrogates."""
    return path.decode(errors="surrogateescape")


def decode_native(name: bytes) -> str:
    """A name as the system spells it. On Windows, `os.fsdecode` would fail on what is not UTF-8."""
    return name.decode(sys.getfilesystemencoding(), "surrogateescape")


def encode_path(path: str) -> bytes:
    return path.encode(errors="surrogateescape")


def as_unicode(path: str) -> str:
    """A path that a UTF-8 file can hold. One that is not UTF-8 is quoted as git quotes it."""
    try:
        path.encode()
    except UnicodeEncodeError:
        return quote(encode_path(path))
    return path
