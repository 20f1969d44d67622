"""Asking git which files differ between commits."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from astonish.core.cache import Cache
from astonish.core.git import GitError, as_lines, decode_path
from astonish.core.progress import Progress
from astonish.history.git.gaps import Gaps
from astonish.history.git.repository import Objects

_RAW = ("diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--ignore-submodules")
# A commit's hash, and then its records: each has one path, or two for a rename.
_LISTING = re.compile(rb"[0-9a-f]+\0((?::[0-9a-f ]+(?:R\d*\0[^\0]+|[A-Z])\0[^\0]+\0)*+)")
_COMMITS_PER_SAVE = 2500

Ends = tuple[str | None, str]  # the older commit, or None for the empty tree, and the newer


class Entry(NamedTuple):
    """A regular file in a tree."""

    path: str
    blob: str
    executable: bool


class FileDiff(NamedTuple):
    old: Entry | None
    new: Entry | None


class TreeDiffs:
    """The files that differ between commits, with renames found. They are kept in the cache."""

    def __init__(self, objects: Objects, cache: Cache, gaps: Gaps, progress: Progress) -> None:
        self._objects, self._gaps, self._progress = objects, gaps, progress
        self._stage = cache.stage("diffs", __name__)

    def between(self, pairs: Sequence[Ends]) -> list[list[FileDiff] | None]:
        """For each pair of commits, what differs; None where a tree is missing."""
        found = self._stage.read(map(_key, pairs))
        unknown = [pair for pair in dict.fromkeys(pairs) if _key(pair) not in found]
        for start in range(0, len(unknown), _COMMITS_PER_SAVE):
            self._progress("Reading commits", start, len(unknown))
            exact, rough = self._compare(unknown[start : start + _COMMITS_PER_SAVE])
            self._stage.write(exact)
            found |= rough | exact
        return [_parse(found[key]) if key in found else None for key in map(_key, pairs)]

    def to_uncommitted(self, base: str | None, tree: str) -> list[FileDiff] | None:
        """What differs between a commit and a tree of the index or the work tree. It is not kept."""
        raw = self._alone(base, tree, "-M")
        raw = self._alone(base, tree, "-M100%") if raw is None else raw
        return None if raw is None else _parse(raw)

    def files_of(self, commit: str) -> list[Entry]:
        return [new for _, new in _parse(self._alone(None, commit, "--no-renames") or b"") if new]

    def _compare(self, pairs: list[Ends]) -> tuple[dict[str, bytes], dict[str, bytes]]:
        """Git's listings by key: the exact ones, and those that lack renames for want of the content."""
        exact = {
            _key((old, new)): raw
            for old, new in pairs
            if old is None and (raw := self._alone(None, new, "-M")) is not None
        }
        pairs = [pair for pair in pairs if pair[0]]
        exact |= (listed := self._together(pairs, "-M"))
        if not (pairs := pairs[len(listed) :]):
            return exact, {}
        # Git stops at a missing object. Asking first what is here spares a process for each such commit.
        trees = self._objects.reader.describe({f"{name}^{{tree}}" for pair in pairs for name in pair})
        pairs = [pair for pair in pairs if all(f"{name}^{{tree}}" in trees for name in pair)]
        rough: dict[str, bytes] = {}
        pending = pairs
        while pending:
            rough |= (listed := self._together(pending, "-M100%"))
            pending = pending[len(listed) + 1 :]
        needed = {key: _blobs_to_find_renames(raw) for key, raw in rough.items()}
        present = self._objects.reader.describe(set().union(*needed.values())).keys()
        whole = [pair for pair in pairs if _key(pair) in needed and needed[_key(pair)] <= present]
        return exact | self._together(whole, "-M"), rough

    def _together(self, pairs: list[Ends], renames: str) -> dict[str, bytes]:
        """Git's listings, up to the first pair that needs a missing object."""
        if not pairs:
            return {}
        request = as_lines(f"{new} {old}" for old, new in pairs)
        try:
            output = self._objects.reader.run(*_RAW, renames, "--stdin", "--always", stdin=request)
        except GitError as error:
            self._gaps.note_complaint(error)
            output = error.output
        return dict(zip(map(_key, pairs), _LISTING.findall(output), strict=False))

    def _alone(self, old: str | None, new: str, renames: str) -> bytes | None:
        try:
            return self._objects.reader.run(*_RAW, renames, old or self._objects.writer.line("mktree"), new)
        except GitError as error:
            self._gaps.note_complaint(error)
            return None


def _key(pair: Ends) -> str:
    return f"{pair[0]} {pair[1]}"


def _blobs_to_find_renames(raw: bytes) -> set[str]:
    diffs = _parse(raw)
    deleted = {old.blob for old, new in diffs if old and not new}
    added = {new.blob for old, new in diffs if new and not old}
    return deleted | added if deleted and added else set()


def _parse(raw: bytes) -> list[FileDiff]:
    diffs = []
    fields = iter(decode_path(raw).split("\0")[:-1])
    for field in fields:
        old_mode, new_mode, old_blob, new_blob, status = field[1:].split()
        old_path = next(fields)
        new_path = next(fields) if status[0] == "R" else old_path
        diffs.append(FileDiff(entry_of(old_path, old_blob, old_mode), entry_of(new_path, new_blob, new_mode)))
    return diffs


def entry_of(path: str, blob: str, mode: str) -> Entry | None:
    """The entry for a file. None for what is absent, or is no regular file."""
    return Entry(path, blob, mode == "100755") if mode.startswith("100") else None
