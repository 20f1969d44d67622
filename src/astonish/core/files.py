"""Reading files within a limit, and writing them whole or not at all."""

import glob
import gzip
import io
import os
import shutil
import stat
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from astonish.core.errors import AstonishError

_PIECE = 1 << 22


@contextmanager
def reading(path: Path) -> Iterator[io.BufferedIOBase]:
    """Open a file, through gzip if its name says so."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            yield stream
    except (OSError, EOFError, zlib.error) as error:
        raise AstonishError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error


def read_limited(path: Path, most: int) -> bytes:
    """Read a whole file, or refuse it.

    A file is measured before any of it is kept, so that a refusal takes no memory. A pipe cannot be.
    """
    with reading(path) as stream:
        if stream.seekable():
            if stream.seek(most) == most and stream.read(1):
                raise _too_large(path, most)
            stream.seek(0)
            return stream.read()
        content = io.BytesIO()
        while piece := stream.read(_PIECE):  # asking for the limit at once would reserve that much
            if content.write(piece) and content.tell() > most:
                raise _too_large(path, most)
    return content.getvalue()


def _too_large(path: Path, most: int) -> AstonishError:
    return AstonishError(f"{path} is larger than {most >> 20:,} MiB")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a file to write, which takes the place of `path` only once it is whole."""
    unfinished = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _remove_abandoned(path)
        try:
            yield unfinished
            os.replace(unfinished, path)
        finally:
            unfinished.unlink(missing_ok=True)
    except OSError as error:
        raise AstonishError(f"cannot write {path}: {error.strerror or error}") from error


def check_replaceable(path: Path, what: str, is_ours: Callable[[Path], bool]) -> None:
    """Raise unless the path is free, an empty file, or an earlier output of the same kind."""
    if path.exists() and not (path.is_file() and (not path.stat().st_size or is_ours(path))):
        raise AstonishError(f"{path} exists and is not {what}; choose another name")


def first_bytes(path: Path, count: int = 1000) -> bytes:
    with path.open("rb") as stream:
        return stream.read(count)


def remove_folder(folder: Path) -> None:
    """Delete as much of a folder as can be. Git's objects are read-only, and Windows keeps such files."""
    for parent, _, names in os.walk(folder):
        for file in (Path(parent, name) for name in names):
            with suppress(OSError):
                if not file.lstat().st_mode & stat.S_IWRITE:
                    file.chmod(stat.S_IREAD | stat.S_IWRITE)
    shutil.rmtree(folder, ignore_errors=True)


def claim_folder(folder: Path, manifest: str, version: int) -> None:
    """Mark a folder as ours to write in. Raises if it holds anything else."""
    if not (folder / manifest).is_file():
        if folder.exists() and not (
            folder.is_dir() and all(f.name.startswith(".") for f in folder.iterdir())
        ):
            raise AstonishError(f"{folder} exists and is not from an earlier run; choose another --output")
        with replacing(folder / manifest) as unfinished:
            unfinished.write_text(f'{{"format": {version}}}\n', encoding="utf-8", newline="")


def _remove_abandoned(path: Path) -> None:
    """What runs that were killed had written of this file."""
    for file in path.parent.glob(f".{glob.escape(path.name)}.*.tmp"):
        import psutil

        with suppress(OSError, ValueError, OverflowError):
            if not psutil.pid_exists(int(file.suffixes[-2][1:])):
                file.unlink()
