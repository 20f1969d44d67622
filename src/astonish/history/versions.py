"""The versions of source files: one for each file that differs between a commit and its first parent."""

import hashlib
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

from astonish.core.git import decode_path, encode_path
from astonish.core.settings import Settings
from astonish.history.commits import Commit, CommitGraph
from astonish.history.diffs import Entry, FileDiff
from astonish.syntax.detection import language_of
from astonish.syntax.paths import is_product, why_left_out

SCHEMA = """
CREATE TABLE IF NOT EXISTS versions (
    id INTEGER PRIMARY KEY, commit_id INTEGER, path BLOB, steps TEXT, blob TEXT, language TEXT, left_out TEXT,
    is_product INTEGER, lineage INTEGER, changes INTEGER, fixes INTEGER, heat REAL, time INTEGER
);
CREATE INDEX IF NOT EXISTS versions_by_commit ON versions (commit_id);
CREATE INDEX IF NOT EXISTS versions_by_path ON versions (path);
CREATE TABLE IF NOT EXISTS pairs (
    id INTEGER PRIMARY KEY, old_blob TEXT, old_language TEXT, new_blob TEXT, new_language TEXT,
    lineage INTEGER, UNIQUE (old_blob, old_language, new_blob, new_language)
)"""
_HEAT_HALF_LIFE = 90 * 86_400


class Step(NamedTuple):
    """How a version arose from one of its commit's parents. Ids count from 1, and 0 is none."""

    before: int  # a version
    edit: int  # 0 when the content is the same


@dataclass(frozen=True, slots=True, eq=False)
class Version:
    id: int
    commit: Commit
    path: str
    steps: tuple[Step, ...]  # first parent first; none for a path that is left out or was renamed away
    blob: str = ""  # empty when the file is gone
    language: str = ""
    left_out: str | None = None
    is_product: bool = False
    lineage: int = 0  # the same for all versions of a file, through renames
    changes: int = 0  # commits that changed the file, this one included
    fixes: int = 0
    heat: float = 0.0  # changes, fading with time
    time: int = 0

    def heat_at(self, time: int) -> float:
        return float(self.heat * 0.5 ** (max(time - self.time, 0) / _HEAT_HALF_LIFE))


class Kind(NamedTuple):
    language: str  # empty for what is not source
    left_out: str | None
    is_product: bool

    @classmethod
    def of(cls, settings: Settings, path: str, executable: bool = False) -> "Kind":
        if not (language := language_of(path, executable) or ""):
            return cls("", None, False)
        left_out = "excluded by the settings" if settings.excludes(path) else why_left_out(path)
        return cls(language, left_out, is_product(path) and not settings.is_test(path))


class Versions:
    """The versions in the cache, read as they are needed."""

    def __init__(self, db: sqlite3.Connection, graph: CommitGraph, settings: Settings) -> None:
        self._classify = cache(partial(Kind.of, settings))
        self._db = db
        self._graph = graph
        self._by_id: dict[int, Version] = {}
        self._by_path: dict[str, list[Version]] = {}
        self._by_commit: dict[int, list[Version]] = {}
        self._count: int = db.execute("SELECT coalesce(max(id), 0) FROM versions").fetchone()[0]

    def __getitem__(self, number: int) -> Version:
        return self._by_id.get(number) or self._select("id", number)[0]

    def before(self, version: Version) -> Version | None:
        """The file as the first parent had it."""
        return self[version.steps[0].before] if version.steps and version.steps[0].before else None

    def of_commit(self, commit: Commit) -> list[Version]:
        if commit.id not in self._by_commit:
            self._by_commit[commit.id] = self._select("commit_id", commit.id)
        return self._by_commit[commit.id]

    def tracked_in(self, commit: Commit) -> list[Version]:
        """The source files whose content differs from the first parent's, in path order."""
        return [version for version in self.of_commit(commit) if version.steps and version.steps[0].edit]

    def at(self, commit: Commit, path: str) -> Version | None:
        """The version that a commit's tree holds at a path."""
        for version in reversed(self._of_path(path)):
            if commit.at_depth(version.commit.depth) is version.commit:
                return version if version.blob else None
        return None

    def add(
        self, commit: Commit, diffs: Sequence[FileDiff], renames_from: Callable[[Commit], dict[str, str]]
    ) -> None:
        """Record a commit's changes. `renames_from(parent)` maps the commit's paths to that parent's."""
        self._by_commit[commit.id] = []
        parent = commit.parent
        for old, new in diffs:
            before = self.at(parent, old.path) if parent and old and self._is_tracked(old) else None
            if new and self._is_tracked(new):
                if before and before.path != new.path:
                    self._store(commit, before.path, ())
                others = [self._in_other_parent(p, new, before, renames_from) for p in commit.parents[1:]]
                self._add_file(commit, new, before, [other for other in others if other])
                continue
            if before:
                step = Step(before.id, self._pair(before, "", "", before.lineage))
                self._store(
                    commit, before.path, (step,), is_product=before.is_product, lineage=before.lineage
                )
            if new and (left_out := self._classify(new.path, new.executable)[1]):
                self._store(commit, new.path, (), left_out=left_out)

    def _is_tracked(self, entry: Entry) -> bool:
        language, left_out, _ = self._classify(entry.path, entry.executable)
        return bool(language) and not left_out

    def _in_other_parent(
        self,
        parent: Commit,
        new: Entry,
        before: Version | None,
        renames_from: Callable[[Commit], dict[str, str]],
    ) -> Version | None:
        if found := self.at(parent, new.path) or (before and self.at(parent, before.path)):
            return found
        old_path = renames_from(parent).get(new.path)
        return self.at(parent, old_path) if old_path else None

    def _add_file(self, commit: Commit, new: Entry, before: Version | None, others: list[Version]) -> None:
        language, _, product = self._classify(new.path, new.executable)
        if before:
            lineage = before.lineage
        else:
            # Two files in one tree must never share a lineage, so one that a merge brings in starts anew.
            digest = hashlib.blake2b(encode_path(f"{commit.depth} {new.path}"), digest_size=7).digest()
            lineage = int.from_bytes(digest)
        others = [other for other in others if other.blob == new.blob][:1] or others
        steps = tuple(
            Step(source.id if source else 0, self._pair(source, new.blob, language, lineage))
            for source in (before, *others)
        )
        earlier = [source for source in (before, *others) if source]
        counts = not commit.is_merge and (before is None or before.blob != new.blob)
        self._store(
            commit,
            new.path,
            steps,
            blob=new.blob,
            language=language,
            is_product=product,
            lineage=lineage,
            changes=max((source.changes for source in earlier), default=0) + counts,
            fixes=max((source.fixes for source in earlier), default=0)
            + (counts and bool(commit.fix_evidence)),
            heat=max((source.heat_at(commit.time) for source in earlier), default=0.0) + counts,
            time=commit.time,
        )

    def _pair(self, before: Version | None, blob: str, language: str, lineage: int) -> int:
        key = (*((before.blob, before.language) if before else ("", "")), blob, language)
        if key[:2] == key[2:]:
            return 0
        known = self._db.execute(
            "SELECT id FROM pairs WHERE (old_blob, old_language, new_blob, new_language) = (?, ?, ?, ?)", key
        ).fetchone()
        if known:
            return int(known[0])
        return (
            self._db.execute("INSERT INTO pairs VALUES (NULL, ?, ?, ?, ?, ?)", (*key, lineage)).lastrowid or 0
        )

    def _store(self, commit: Commit, path: str, steps: tuple[Step, ...], **facts: Any) -> None:
        self._count += 1
        version = Version(self._count, commit, path, steps, **facts)
        self._of_path(path).append(version)
        self._by_id[version.id] = version
        self._by_commit[commit.id].append(version)
        self._db.execute(
            "INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (version.id, commit.id, encode_path(path), " ".join(str(n) for step in steps for n in step),
             version.blob, version.language, version.left_out, version.is_product, version.lineage,
             version.changes, version.fixes, version.heat, version.time),
        )  # fmt: skip

    def _of_path(self, path: str) -> list[Version]:
        if path not in self._by_path:
            self._by_path[path] = self._select("path", encode_path(path))
        return self._by_path[path]

    def _select(self, column: str, value: int | bytes) -> list[Version]:
        rows = self._db.execute(f"SELECT * FROM versions WHERE {column} = ? ORDER BY id", (value,)).fetchall()
        for number, commit, path, packed_steps, *facts in rows:
            if number not in self._by_id:
                numbers = list(map(int, packed_steps.split()))
                steps = tuple(map(Step, numbers[::2], numbers[1::2]))
                self._by_id[number] = Version(
                    number, self._graph.by_id[commit], decode_path(path), steps, *facts
                )
        return [self._by_id[row[0]] for row in rows]
