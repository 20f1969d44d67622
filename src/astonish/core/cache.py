"""A repository's cache: results by stage in one SQLite database, which several runs may share at once.

A stage is named by the code that it depends on, and an entry by its inputs. So nothing is ever stale or
migrated, and an entry that is absent or damaged is computed again.
"""

import os
import re
import shutil
import sqlite3
import tempfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import platformdirs
from filelock import FileLock, Timeout

from astonish.core.build import code_digest
from astonish.core.errors import AstonishError
from astonish.core.files import remove_folder

_LAYOUT = 1
_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
CREATE TABLE entries (stage TEXT, key TEXT, checksum INTEGER, value BLOB, PRIMARY KEY (stage, key));
PRAGMA user_version = {_LAYOUT};
"""
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_READONLY_DBMOVED")
_KEYS_AT_ONCE = 900
_WAIT_SECONDS = 600  # for another run's write
_OBJECT_NAME = re.compile(r"\b[0-9a-f]{40}(?:[0-9a-f]{24})?\b")
Item = TypeVar("Item")


def user_cache_root() -> Path:
    return Path(os.environ.get("ASTONISH_CACHE") or platformdirs.user_cache_dir("astonish")).absolute()


def user_cache(name: str, keep: int) -> Path:
    """A private folder for files that belong to no repository, cleared of all but its newest."""
    folder = user_cache_root() / name
    with suppress(OSError):  # without a cache, the next run is only slower
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for old in sorted(folder.iterdir(), key=os.path.getmtime)[:-keep]:
            with suppress(OSError):  # Windows keeps a file that another run has open
                old.unlink()
    return folder


def object_names(text: str) -> list[str]:
    """The full hashes of git objects in a key, or in a complaint of git's."""
    return _OBJECT_NAME.findall(text)


class Cache:
    """An open cache, from `open_cache`. `scratch` is an empty folder for this run's own files."""

    def __init__(self, folder: Path, scratch: Path) -> None:
        self.folder, self.scratch = folder, scratch
        self._db = self._connect()

    def stage(self, name: str, *modules: str, is_sound: Callable[[], bool] = lambda: True) -> "Stage":
        """The results that these modules compute. What other code stored under that name is dropped.

        Nothing is written to it while `is_sound` says no.
        """
        stage = f"{name} {code_digest(*modules)[:12]}"
        for bounds in ((f"{name} ", stage), (stage, f"{name} ~")):
            if self.run("SELECT 1 FROM entries WHERE stage > ? AND stage < ? LIMIT 1", bounds):
                self.run("DELETE FROM entries WHERE stage > ? AND stage < ?", bounds)
        return Stage(self, stage, is_sound)

    def shed(self, existing: Callable[[set[str]], Collection[str]]) -> None:
        """Erase every entry whose key names a git object that is gone."""
        rows = self.run("SELECT rowid, CAST(key AS BLOB) FROM entries")
        named = {row: object_names(key.decode(errors="replace")) for row, key in rows}
        kept = set(existing({name for names in named.values() for name in names}))
        gone = [(row,) for row, names in named.items() if not kept.issuperset(names)]
        if gone:
            self.run("DELETE FROM entries WHERE rowid = ?", *gone)

    def run(self, statement: str, *rows: Sequence[Any]) -> list[Any]:
        """Run a statement for each row of values, in one transaction. A damaged database starts anew."""
        try:
            with self._db:
                return [found for values in rows or [()] for found in self._db.execute(statement, values)]
        except sqlite3.DatabaseError as error:
            if not getattr(error, "sqlite_errorname", "").startswith(_DAMAGE):
                raise _unusable(self.folder, error) from error
            self._db.close()
            self._db = self._connect(is_damaged=True)
            return []

    def close(self) -> None:
        self._db.close()

    def _connect(self, is_damaged: bool = False) -> sqlite3.Connection:
        data = self.folder / "data"

        def connection() -> sqlite3.Connection:
            data.mkdir(exist_ok=True)
            return sqlite3.connect(data / "cache.sqlite", _WAIT_SECONDS, check_same_thread=False)

        with _naming_the_remedy(self.folder), FileLock(self.folder / "lock"):
            db = connection()
            if is_damaged or not _has_our_layout(db):
                db.close()
                shutil.rmtree(data)
                db = connection()
                db.executescript(_SCHEMA)
            # Checksums catch what a power cut may do, so there is no need to wait for the disk.
            db.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON")
        return db


def _has_our_layout(db: sqlite3.Connection) -> bool:
    with suppress(sqlite3.DatabaseError, UnicodeDecodeError):
        db.execute("SELECT stage, key, checksum, value FROM entries LIMIT 0")
        return bool(db.execute("PRAGMA user_version").fetchone()[0] == _LAYOUT)
    return False


@dataclass(frozen=True)
class Stage:
    """One kind of result. A key spells out in full the git objects that its result comes from."""

    cache: Cache
    name: str
    is_sound: Callable[[], bool]

    def read(self, keys: Iterable[str]) -> dict[str, bytes]:
        """The entries that are there and whole."""
        return {
            key: value
            for key, checksum, value in self._select("key, checksum, value", keys)
            if isinstance(value, bytes) and checksum == _checksum(key, value)
        }

    def get(self, key: str) -> bytes | None:
        return self.read([key]).get(key)

    def holds(self, keys: Iterable[str]) -> set[str]:
        """The keys that have an entry, without reading any."""
        return {key for (key,) in self._select("key", keys)}

    def write(self, entries: Mapping[str, bytes]) -> None:
        """Store the entries so that they survive a kill."""
        if entries and self.is_sound():
            rows = [(self.name, key, _checksum(key, value), value) for key, value in entries.items()]
            self.cache.run("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", *rows)

    def read_or_compute(
        self,
        keys: Mapping[Item, str | None],
        compute: Callable[[list[Item]], Iterable[bytes]],
        per_save: int,
    ) -> dict[Item, bytes]:
        """Each item's entry. `compute` is given the items that have none, and yields theirs in that order.

        They are saved in batches, so that a killed run loses little. An item without a key is never saved.
        """
        stored = self.read(filter(None, keys.values()))
        found = {item: stored[key] for item, key in keys.items() if key and key in stored}
        missing = [item for item in keys if item not in found]
        unsaved: dict[str, bytes] = {}
        for item, value in zip(missing, compute(missing), strict=True):
            found[item] = value
            if key := keys[item]:
                unsaved[key] = value
            if len(unsaved) == per_save:
                self.write(unsaved)
                unsaved = {}
        self.write(unsaved)
        return {item: found[item] for item in keys}

    def trim(self, most_bytes: int) -> None:
        """Drop the oldest entries, until the rest take no more than this."""
        totals = "SELECT rowid, sum(length(value)) OVER (ORDER BY rowid DESC) AS total FROM entries"
        oldest = f"SELECT rowid FROM ({totals} WHERE stage = ?) WHERE total > ?"
        self.cache.run(f"DELETE FROM entries WHERE rowid IN ({oldest})", (self.name, most_bytes))

    def _select(self, columns: str, keys: Iterable[str]) -> Iterator[Any]:
        listed = list(keys)
        for start in range(0, len(listed), _KEYS_AT_ONCE):
            some = listed[start : start + _KEYS_AT_ONCE]
            where = f"stage = ? AND key IN ({', '.join('?' * len(some))})"
            yield from self.cache.run(f"SELECT {columns} FROM entries WHERE {where}", (self.name, *some))


def _checksum(key: str, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key.encode()))


@contextmanager
def open_cache(folder: Path, is_private: bool) -> Iterator[Cache]:
    """Open the cache in a folder, and remove the scratch files of runs that were killed."""
    with ExitStack() as stack:
        with _naming_the_remedy(folder):
            folder.mkdir(0o700 if is_private else 0o777, parents=True, exist_ok=True)
            with FileLock(folder / "lock"):
                for other in folder.glob("scratch*"):
                    with suppress(Timeout, OSError):
                        with FileLock(other / "lock", blocking=False):
                            pass
                        remove_folder(other)
                scratch = Path(tempfile.mkdtemp(prefix="scratch-", dir=folder))
                stack.callback(remove_folder, scratch)
                stack.enter_context(FileLock(scratch / "lock", thread_local=False))
        cache = Cache(folder, scratch)
        stack.callback(cache.close)
        yield cache


@contextmanager
def _naming_the_remedy(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.DatabaseError) as error:
        raise _unusable(folder, error) from error


def _unusable(folder: Path, error: Exception) -> AstonishError:
    return AstonishError(
        f"cannot use the cache in {folder}: {error}. Free some space, or set ASTONISH_CACHE to a writable "
        "folder"
    )
