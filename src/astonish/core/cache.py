"""The cache: one locked folder with one SQLite database. It is never migrated, only rebuilt."""

import os
import shutil
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout
from zstandard import ZstdError

from astonish.core.errors import AstonishError
from astonish.core.files import replacing
from astonish.core.progress import Progress

_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB")


def user_cache_root() -> Path:
    return Path(os.environ.get("ASTONISH_CACHE") or platformdirs.user_cache_dir("astonish")).absolute()


def user_cache(name: str, keep: int) -> Path:
    """A private folder for files that belong to no repository, cleared of all but its newest."""
    folder = user_cache_root() / name
    with suppress(OSError):  # without a cache, the next run is only slower
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        keep_newest(folder, keep)
    return folder


def keep_newest(folder: Path, files: int) -> None:
    for old in sorted(folder.iterdir(), key=os.path.getmtime)[:-files]:
        old.unlink()


class Cache:
    def __init__(self, folder: Path) -> None:
        self.folder, self.file = folder, folder / "cache.sqlite"
        folder.mkdir(exist_ok=True)
        self.db = sqlite3.connect(self.file)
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
        # In the git folder, whoever may read the code may read this.
        folder.mkdir(0o777 if folder.name == "astonish" else 0o700, parents=True, exist_ok=True)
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
    cache, seal = Cache(folder), folder / "seal"
    # A run that ends well leaves a checksum. After one that is killed, SQLite's journal has to do.
    checksum = seal.read_bytes() if seal.exists() else b""
    seal.unlink(missing_ok=True)
    try:
        usable = not checksum or checksum == _checksum(cache.file)
        usable = usable and cache.db.execute("SELECT key FROM built_for").fetchall() == [(key,)]
        usable = usable and is_current(cache)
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
            is_unchanged = usable and not cache.db.total_changes
        with replacing(seal) as unfinished:
            unfinished.write_bytes(checksum if checksum and is_unchanged else _checksum(cache.file))
    except (sqlite3.DatabaseError, ZstdError) as error:
        if isinstance(error, sqlite3.Error) and not getattr(error, "sqlite_errorname", "").startswith(
            _DAMAGE
        ):
            raise
        shutil.rmtree(folder)
        raise AstonishError(f"the cache in {folder} was damaged and has been removed; run again") from error


def _checksum(file: Path) -> bytes:
    value = 0
    with file.open("rb") as stream:
        while piece := stream.read(1 << 20):
            value = zlib.crc32(piece, value)
    return b"%d" % value
