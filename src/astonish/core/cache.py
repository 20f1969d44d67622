"""The cache: one locked folder with one SQLite database. It is never migrated, only rebuilt."""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout
from zstandard import ZstdError

from astonish.core.errors import AstonishError
from astonish.core.progress import Progress

_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB")


def user_cache(name: str, keep: int) -> Path:
    """A private folder for files that belong to no repository, cleared of all but its newest."""
    folder = Path(os.environ.get("ASTONISH_CACHE") or platformdirs.user_cache_dir("astonish")) / name
    with suppress(OSError):  # without a cache, the next run is only slower
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        keep_newest(folder, keep)
    return folder


def keep_newest(folder: Path, files: int) -> None:
    for old in sorted(folder.iterdir(), key=os.path.getmtime)[:-files]:
        old.unlink()


class Cache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(exist_ok=True)
        self.db = sqlite3.connect(folder / "cache.sqlite")
        self._provisional = False

    def save(self) -> None:
        """Make the work so far survive a kill."""
        if not self._provisional:
            self.db.commit()

    @contextmanager
    def provisional(self) -> Iterator[None]:
        """Nothing written inside is kept."""
        self.save()
        self._provisional = True
        try:
            yield
        finally:
            self._provisional = False
            self.db.rollback()


@contextmanager
def locked(folder: Path, progress: Progress) -> Iterator[Path]:
    """Hold a cache folder against other runs. Yields an empty subfolder for this run's own files."""
    scratch = folder / "scratch"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / "lock")
        try:
            lock.acquire(timeout=0.5)
        except Timeout:
            progress("Waiting for another run on this repository", 0, 1)
            lock.acquire()
        try:
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir(exist_ok=True)
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
            lock.release()
    except (OSError, sqlite3.OperationalError) as error:
        raise AstonishError(
            f"cannot use the cache in {folder}: {error}. Free some space, or set ASTONISH_CACHE to "
            "a writable folder"
        ) from error


@contextmanager
def open_cache(folder: Path, key: str, is_current: Callable[[Cache], bool]) -> Iterator[Cache]:
    """Open the cache in a `locked` folder, emptied first unless it was built for `key` and is current."""
    folder = folder / "data"
    cache = Cache(folder)
    try:
        usable = cache.db.execute("SELECT key FROM built_for").fetchall() == [(key,)] and is_current(cache)
    except sqlite3.DatabaseError:
        usable = False
    if not usable:
        cache.db.close()
        shutil.rmtree(folder)
        cache = Cache(folder)
        cache.db.execute("CREATE TABLE built_for AS SELECT ? AS key", (key,))
    try:
        with closing(cache.db):
            yield cache
            cache.save()
    except (sqlite3.DatabaseError, ZstdError) as error:
        if isinstance(error, sqlite3.Error) and not getattr(error, "sqlite_errorname", "").startswith(
            _DAMAGE
        ):
            raise
        shutil.rmtree(folder)
        raise AstonishError(f"the cache in {folder} was damaged and has been removed; run again") from error
