"""Telling which fixes are one and the same, made on several branches."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cache

import numpy as np

from astonish.history.changes import Change, Changes, FileChange
from astonish.history.git.commits import Commit, Commits
from astonish.syntax.functions import without_place

_PICKED = re.compile(r"\bcherry[- ]picked from commit ([0-9a-f]{40,64})\b", re.IGNORECASE)
_MOST_REPEATS = 4  # of one fix that a backport is compared with, for each comparison runs git


class Backports:
    def __init__(self, commits: Commits, changes: Changes) -> None:
        self._changes = changes
        self._merge_bases = cache(commits.merge_bases)

    def among(self, fixes: Sequence[Commit]) -> set[Commit]:
        """The fixes that repeat another of these fixes on another branch.

        A fix that descends from its twin is no backport: the first was undone, and this one was needed too.
        """
        shapes = {fix: _shape(self._changes.of(fix)) for fix in fixes}
        alike = Counter(shapes.values())
        by_sign: defaultdict[Hashable, list[list[Commit]]] = defaultdict(list)
        found = set()
        for fix in sorted(shapes, key=_originals_first):
            signs = list(self._signs(fix, shapes[fix], with_patch=alike[shapes[fix]] > 1))
            groups = (group for sign in signs for group in by_sign[sign][-_MOST_REPEATS:])
            twins = next((group for group in groups if all(self._are_apart(fix, twin) for twin in group)), [])
            if twins:
                found.add(fix)
            twins.append(fix)
            for sign in signs:
                if twins not in by_sign[sign]:
                    by_sign[sign].append(twins)
        return found

    def _signs(self, fix: Commit, shape: Hashable, with_patch: bool) -> Iterator[Hashable]:
        """What a fix may have in common with its twins. Any one is enough."""
        files = self._changes.of(fix).product_files
        yield from (fix.hash, *_PICKED.findall(fix.message))
        # A cherry-pick keeps these, even if a conflict changed its lines.
        yield fix.author, fix.author_time, fix.subject, frozenset().union(*map(_places, files))
        if with_patch:
            yield shape, tuple(map(_patch, files))

    def _are_apart(self, one: Commit, other: Commit) -> bool:
        return {one, other}.isdisjoint(self._merge_bases(one, other))


def _originals_first(fix: Commit) -> tuple[bool, int, str]:
    return bool(_PICKED.search(fix.message)), fix.time, fix.hash


def _places(file: FileChange) -> frozenset[str]:
    """The names of the functions that it changes, or else of the file."""
    sides = (function.before or function.after for function in file.edit.functions)
    return frozenset([without_place(side.name) for side in sides if side] or [file.path.rpartition("/")[2]])


def _shape(change: Change) -> Hashable:
    """The same for equal patches, and quicker to get."""
    return tuple(
        (file.path, _places(file), len(file.edit.written), len(file.edit.removed))
        for file in change.product_files
    )


def _patch(file: FileChange) -> tuple[bytes, bytes]:
    """The code of the lines that it removes and writes, wherever they stand."""
    delta = file.delta
    removed = delta.forgotten.lines[np.isin(delta.forgotten.lines["row"], file.edit.removed["row"])]
    return removed["text"].tobytes(), delta.written.lines["text"].tobytes()
