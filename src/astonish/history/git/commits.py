"""Commits, read from git as they are asked for."""

import heapq
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

from astonish.core.git import GitError, as_lines
from astonish.core.limits import RECENT_COMMITS
from astonish.history.git.gaps import Gaps
from astonish.history.git.repository import Objects

_LAST_SECOND = 253_402_300_799  # of the year 9999
_READ_AHEAD = RECENT_COMMITS + 300  # the changes that a review compares with each have a past of their own
_STAMP = re.compile(rb" *(\d{1,20})")
_WINDOWS_KEPT = 100


@dataclass(frozen=True, slots=True, eq=False)
class Commit:
    """One commit. Within one run there is one object for each commit."""

    hash: str
    parents: tuple[str, ...] = field(repr=False)  # those that this clone holds
    author: str  # an e-mail address as it was recorded; `Authors` knows whose it is
    author_time: int
    time: int
    message: str = field(repr=False)
    is_merge: bool
    is_boundary: bool = False  # its first parent is not in this clone
    author_name: str = field(default="", repr=False)

    @classmethod
    def parse(cls, name: str, raw: bytes) -> "Commit":
        head, _, message = raw.partition(b"\n\n")
        parents, headers = [], {}
        for line in head.split(b"\n"):
            key, _, value = line.partition(b" ")
            if key == b"parent":
                parents.append(value.decode())
            else:
                headers[key] = value
        author, _, author_time = headers.get(b"author", b"").rpartition(b">")
        author_name, _, address = author.rpartition(b"<")
        try:
            text = message.decode(headers.get(b"encoding", b"utf-8").decode(), errors="replace")
        except (LookupError, ValueError):
            text = message.decode(errors="replace")
        return cls(
            hash=name,
            parents=tuple(parents),
            author=address.decode(errors="replace").lower(),
            author_name=author_name.strip().decode(errors="surrogateescape"),
            author_time=_seconds(author_time),
            time=_seconds(headers.get(b"committer", b"").rpartition(b">")[2]),
            message=text,
            is_merge=len(parents) > 1,
        )

    @property
    def subject(self) -> str:
        return self.message.strip().partition("\n")[0][:500].strip()

    @property
    def has_own_change(self) -> bool:
        """Whether its diff is its own work.

        A merge repeats the changes of the commits that it brings, and a boundary's are unknown.
        """
        return not self.is_merge and not self.is_boundary


def _seconds(stamp: bytes) -> int:
    digits = _STAMP.match(stamp)
    return min(int(digits[1]), _LAST_SECOND) if digits else 0


class Commits:
    """Commits by hash. History ends only where a parent is absent, whatever a shallow clone has noted."""

    def __init__(self, objects: Objects, shallow: Collection[str], gaps: Gaps) -> None:
        self._objects, self._shallow, self._gaps = objects, shallow, gaps
        self._known: dict[str, Commit] = {}
        self._times: dict[str, int] = {}  # of the known commits, and of their parents
        self._windows: dict[Commit, list[Commit]] = {}
        self._read(shallow)

    def __getitem__(self, name: str) -> Commit:
        if name not in self._known:
            self._read_behind([name], _READ_AHEAD)
        return self._known[name]

    def named(self, names: Iterable[str]) -> dict[str, Commit]:
        """The commit for each whole or shortened hash that names exactly one here."""
        queries = {
            name: f"{name.lower()}^{{commit}}" for name in names if re.fullmatch(r"[0-9a-fA-F]{7,64}", name)
        }
        found = self._objects.reader.describe(queries.values())
        self._read(full for full, _ in found.values())
        return {name: self._known[found[query][0]] for name, query in queries.items() if query in found}

    def parent_of(self, commit: Commit) -> Commit | None:
        return self[commit.parents[0]] if commit.parents else None

    def recent(self, tip: Commit | None) -> list[Commit]:
        """The tip and its latest ancestors, as `git log` would list them, up to `RECENT_COMMITS`."""
        if tip is None:
            return []
        if tip not in self._windows:
            parent = self.parent_of(tip)
            if len(tip.parents) == 1 and parent in self._windows:
                self._windows[tip] = [tip, *self._windows[parent][: RECENT_COMMITS - 1]]
            else:
                self._windows[tip] = self._walk(tip)
            if len(self._windows) > _WINDOWS_KEPT:
                del self._windows[next(iter(self._windows))]
        return self._windows[tip]

    def between(self, bases: Sequence[Commit], tip: Commit) -> list[Commit]:
        """The tip and its ancestors, but for those of the bases, newest first."""
        names = self._ask("rev-list", "--date-order", tip.hash, "--not", *(base.hash for base in bases))
        self._read(names)
        return [self._known[name] for name in names]

    def merge_bases(self, one: Commit, other: Commit) -> list[Commit]:
        return [self[name] for name in self._ask("merge-base", "--all", one.hash, other.hash)]

    def read_all_behind(self, tips: Iterable[Commit]) -> None:
        """Read a whole history at once, which is quicker than piece by piece."""
        self._read_behind([tip.hash for tip in tips], -1)

    def _walk(self, tip: Commit) -> list[Commit]:
        found, seen, queue, known = list[Commit](), {tip.hash}, [(0, 0, tip.hash)], self._known
        while queue and len(found) < RECENT_COMMITS:
            if queue[0][2] not in known:
                self._read_behind([name for *_, name in queue], _READ_AHEAD - len(found))
            found.append(commit := known[heapq.heappop(queue)[2]])
            for name in commit.parents:
                if name not in seen:
                    seen.add(name)
                    heapq.heappush(queue, (-self._times[name], len(seen), name))
        return found

    def _ask(self, *arguments: str) -> list[str]:
        """The hashes that git lists. Where a commit is missing, history is cut there and git asked again."""
        for is_last_try in (False, True):
            try:
                return self._objects.reader.line(*arguments).split()
            except GitError as error:
                if str(error).endswith("failed with status 1"):  # how merge-base says that there is none
                    break
                if is_last_try:
                    raise
                self._find_every_boundary([name for name in arguments if name in self._known])
        return []

    def _find_every_boundary(self, tips: list[str]) -> None:
        seen = set(tips)
        while tips:
            fresh = set(self[tips.pop()].parents) - seen
            seen |= fresh
            tips += fresh

    def _read_behind(self, tips: Sequence[str], most: int) -> None:
        try:
            listing = self._objects.reader.run(
                "rev-list", f"--max-count={most}", "--stdin", stdin=as_lines(tips)
            )
        except GitError as error:  # a commit is missing, which reading its child will show
            listing = error.output
        self._read([*tips, *listing.decode().split()])

    def _read(self, names: Iterable[str]) -> None:
        texts = self._objects.reader.read({name for name in names if name not in self._known})
        commits = [Commit.parse(name, raw) for name, raw in texts.items()]
        self._times |= {commit.hash: commit.time for commit in commits}
        beyond = {name for commit in commits for name in commit.parents if name not in self._times}
        for name, raw in self._objects.reader.read(beyond).items():
            self._times[name] = Commit.parse(name, raw).time
        absent = beyond.difference(self._times)
        for commit in commits:
            if lacking := absent.intersection(commit.parents):
                self._objects.cut_history_at([commit.hash])
                self._gaps.note(() if commit.hash in self._shallow else lacking)
                is_boundary = commit.parents[0] in lacking
                held = () if is_boundary else tuple(name for name in commit.parents if name not in lacking)
                commit = replace(commit, parents=held, is_boundary=is_boundary)
            self._known[commit.hash] = commit
