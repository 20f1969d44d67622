"""Commits, and the graph that they form."""

import re
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

SCHEMA = """
CREATE TABLE IF NOT EXISTS commits (
    id INTEGER PRIMARY KEY, hash TEXT, parents TEXT, time INTEGER, author TEXT, subject TEXT,
    fix_evidence TEXT, files INTEGER, is_boundary INTEGER
)"""
_LAST_SECOND = 253_402_300_799  # of the year 9999


class CommitText(NamedTuple):
    has_parents: bool
    author: str
    author_time: int
    time: int
    message: str

    @classmethod
    def parse(cls, raw: bytes) -> "CommitText":
        head, _, message = raw.partition(b"\n\n")
        headers = dict(line.partition(b" ")[::2] for line in head.split(b"\n"))
        author, _, author_time = headers.get(b"author", b"").rpartition(b">")
        try:
            text = message.decode(headers.get(b"encoding", b"utf-8").decode(), errors="replace")
        except (LookupError, ValueError):
            text = message.decode(errors="replace")
        return cls(
            b"parent" in headers,
            author.rpartition(b"<")[2].decode(errors="replace").lower(),
            _seconds(author_time),
            _seconds(headers.get(b"committer", b"").rpartition(b">")[2]),
            text,
        )


def _seconds(stamp: bytes) -> int:
    digits = re.match(rb" *(\d{1,20})", stamp)
    return min(int(digits[1]), _LAST_SECOND) if digits else 0


@dataclass(slots=True, eq=False)
class Commit:
    id: int  # its place in the cache; no result may depend on it
    hash: str
    parents: tuple["Commit", ...] = field(repr=False)
    time: int
    author: str
    subject: str
    fix_evidence: str | None
    files: int
    is_boundary: bool  # what came before it is not in this clone
    depth: int = field(init=False)  # first parents between it and a root
    rank: tuple[int, int, str] = field(init=False)  # see `in_time_order`
    _jump: "Commit" = field(init=False, repr=False)

    def __post_init__(self) -> None:
        time, step, _ = max([parent.rank for parent in self.parents], default=(-1, 0, ""))
        self.rank = (self.time, 0, self.hash) if self.time > time else (time, step + 1, self.hash)
        # Skew-binary jump pointers find any first-parent ancestor in logarithmic time.
        self.depth, self._jump = 0, self
        if parent := self.parent:
            self.depth, far = parent.depth + 1, parent._jump
            self._jump = far._jump if parent.depth - far.depth == far.depth - far._jump.depth else parent

    @property
    def parent(self) -> "Commit | None":
        return self.parents[0] if self.parents else None

    @property
    def is_merge(self) -> bool:
        return len(self.parents) > 1

    @property
    def has_own_change(self) -> bool:
        """A merge repeats the changes of the commits that it brings, and a boundary's are unknown."""
        return not self.is_merge and not self.is_boundary

    def at_depth(self, depth: int) -> "Commit":
        """Its first-parent ancestor at that depth, or itself if it is no deeper."""
        commit = self
        while commit.depth > depth:
            commit = commit._jump if commit._jump.depth >= depth else commit.parents[0]
        return commit


class CommitGraph:
    """Every commit in the cache. A commit comes after its parents."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.by_id: list[Commit] = []
        self.by_hash: dict[str, Commit] = {}
        for number, name, parents, *facts in db.execute("SELECT * FROM commits ORDER BY id"):
            self._remember(Commit(number, name, tuple(self.by_id[int(p)] for p in parents.split()), *facts))

    def add(self, commit: Commit) -> None:
        parents = " ".join(str(parent.id) for parent in commit.parents)
        self._db.execute(
            "INSERT INTO commits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (commit.id, commit.hash, parents, commit.time, commit.author, commit.subject,
             commit.fix_evidence, commit.files, commit.is_boundary),
        )  # fmt: skip
        self._remember(commit)

    def _remember(self, commit: Commit) -> None:
        self.by_id.append(commit)
        self.by_hash[commit.hash] = commit


def ancestors(tips: Iterable[Commit], oldest: int = 0) -> set[Commit]:
    """The tips and all that they descend from, leaving out the commits whose id is below `oldest`."""
    found = set(tips)
    pending = list(found)
    while pending:
        for parent in pending.pop().parents:
            if parent not in found and parent.id >= oldest:
                found.add(parent)
                pending.append(parent)
    return found


def in_time_order(commits: Iterable[Commit]) -> list[Commit]:
    """Oldest first by commit time; a commit dated before one of its ancestors still comes after it."""
    return sorted(set(commits), key=lambda commit: commit.rank)
