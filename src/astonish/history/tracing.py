"""SZZ: from the lines that a fix changes to the commits that wrote them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array
from astonish.core.errors import AstonishError
from astonish.history.commits import Commit, in_time_order
from astonish.history.edits import Edit
from astonish.history.mining import History
from astonish.history.origins import UNKNOWN, Origins, split
from astonish.history.versions import Version

VARIANTS = ("default", "b", "r", "l")
IGNORE_FILE = ".git-blame-ignore-revs"


class Blamed(NamedTuple):
    """A line that a fix changed, where it was first written."""

    version: Version
    row: int


class Tracer:
    def __init__(self, history: History, variant: str = "default") -> None:
        if variant not in VARIANTS:
            raise AstonishError(f"there is no SZZ variant {variant!r}; choose one of {', '.join(VARIANTS)}")
        self._history = history
        self._variant = variant
        self.origins = Origins(history, through_layout=variant != "b")

    def is_fix(self, commit: Commit) -> bool:
        """Its message says so, it changes the product's code, and it is no sweep."""
        return (
            self._history.fix_evidence(commit) is not None
            and any(
                version.is_product and edit.changes_code for version, edit in self._history.changes(commit)
            )
            and not self._history.is_bulk(commit)
        )

    def trace(self, fix: Commit, ignored: Collection[Commit] = ()) -> list[Blamed]:
        kind = "blamed lines" if self._variant != "b" else "blamed lines, plain"
        packed = self._history.recall(kind, fix.id)
        if packed is None:
            packed = np.array(self._suspects(fix), np.int64).tobytes()
            self._history.keep(kind, fix.id, packed)
        found = (self._look_past(origin, ignored) for origin in np.frombuffer(packed, np.int64).tolist())
        blamed = list(dict.fromkeys(line for line in found if line))
        if self._variant in ("r", "l") and blamed:
            lines = Counter(line.version.commit for line in blamed)
            latest_first = in_time_order(lines)[::-1]
            chosen = latest_first[0] if self._variant == "r" else max(latest_first, key=self._size)
            return [line for line in blamed if line.version.commit is chosen]
        return blamed

    def _size(self, commit: Commit) -> int:
        return sum(edit.lines_added + edit.lines_deleted for _, edit in self._history.changes(commit))

    def _suspects(self, fix: Commit) -> list[int]:
        changes = [(version, edit) for version, edit in self._history.changes(fix) if version.is_product]
        telling = max((edit.removed["loss"].max() for _, edit in changes if len(edit.removed)), default=0)
        suspects = []
        for version, edit in changes:
            if not (before := self._history.versions.before(version)):
                continue
            rows = (
                _deleted_rows(edit)
                if self._variant == "b"
                else edit.removed["row"][edit.removed["loss"] == telling]
            )
            if len(rows):
                suspects += self.origins.of(before)[rows].tolist()
            elif self._variant != "b" and self.origins.restored(version) and edit.changes_code:
                # Undoing a deletion removes no line, yet names the commit at fault.
                suspects += [] if before.commit.is_merge else [(before.id << 32) + _NO_ROW]
        return suspects

    def _look_past(self, origin: int, ignored: Collection[Commit]) -> Blamed | None:
        while origin != UNKNOWN:
            number, row = split(origin)
            version = self._history.versions[number]
            if version.commit not in ignored:
                return Blamed(version, row)
            before = self._history.versions.before(version)
            old_row = _guess_old_row(self._history.edit(version.steps[0].edit), row) if before else None
            if before is None or old_row is None:
                break
            origin = int(self.origins.of(before)[old_row])
        return None


_NO_ROW = (1 << 31) - 1


def _deleted_rows(edit: Edit) -> Array:
    return np.array([row for start, end, *_ in edit.hunks.tolist() for row in range(start, end)], np.intp)


def _guess_old_row(edit: Edit, row: int) -> int | None:
    """The line that an ignored commit rewrote into this one: by its tokens, or else by its place."""
    sources = edit.written["source"][edit.written["row"] == row]
    if len(sources) and sources[0] >= 0:
        return int(sources[0])
    if row < edit.rows and (echoed := int(edit.old_row_of(through_layout=True)[row])) >= 0:
        return echoed
    for old_start, old_end, new_start, new_end in edit.hunks.tolist():
        if new_start <= row < new_end and old_start < old_end:
            return int(min(old_start + row - new_start, old_end - 1))
    return None


def ignored_commits(history: History, at: str, use_work_tree: bool = False) -> tuple[set[Commit], list[str]]:
    """The commits listed in `.git-blame-ignore-revs`, and a warning if it lists anything else."""
    work_tree = history.repository.work_tree
    file = work_tree / IGNORE_FILE if use_work_tree and work_tree else None
    if file and file.is_file() and not file.is_symlink():
        content = file.read_bytes()
    else:
        content = b"".join(history.objects.reader.read([f"{at}:{IGNORE_FILE}"]).values())
    lines = content.decode("utf-8-sig", errors="replace").splitlines()
    names = [words[0] for line in lines if (words := line.partition("#")[0].split())]
    found = full_hashes(history, names)
    unknown = [name for name in names if name not in found]
    warnings = (
        [f"{IGNORE_FILE} lists {len(unknown)} unknown commit(s), such as {unknown[0][:64]}."]
        if unknown
        else []
    )
    return {history.graph.by_hash[full] for full in found.values() if full in history.graph.by_hash}, warnings


def full_hashes(history: History, names: Iterable[str]) -> dict[str, str]:
    """The full hash for each whole or shortened hash that names one commit here."""
    queries = {
        name: f"{name.lower()}^{{commit}}" for name in names if re.fullmatch(r"[0-9a-fA-F]{7,64}", name)
    }
    found = history.objects.reader.describe(queries.values())
    return {name: found[query][0] for name, query in queries.items() if query in found}
