"""Measuring a commit and the lines that it writes, from its ancestors alone."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from astonish.core.arrays import Array, pack, unpack
from astonish.history.commits import Commit
from astonish.history.mining import History
from astonish.history.origins import UNKNOWN
from astonish.history.tracing import Tracer
from astonish.history.versions import Version
from astonish.risk.measuring import (
    CHANGE,
    LINE,
    MARK,
    FileChange,
    FilePast,
    LineFacts,
    join_records,
    measure_change,
)
from astonish.risk.naturalness import MovingModel, in_walking_order

_SAVE_EVERY = 500


class Facts:
    """The measurements of commits, computed once and kept in the cache."""

    def __init__(self, history: History) -> None:
        self.history = history
        self.tracer = Tracer(history)

    @cached_property
    def model(self) -> MovingModel:
        return MovingModel(self.history)

    def measure(self, commits: Sequence[Commit]) -> None:
        history = self.history
        known = history.kept("change")
        missing = in_walking_order(history, {commit for commit in commits if commit.id not in known})
        for done, commit in enumerate(missing):
            if done % 20 == 0:
                history.progress("Measuring surprise", done, len(missing))
            change, found = self._measure(commit)
            history.keep("change", commit.id, change.tobytes())
            history.keep("lines", commit.id, pack(found.lines, found.marks))
            if done % _SAVE_EVERY == _SAVE_EVERY - 1:
                history.cache.save()
        history.cache.save()
        if "model" in vars(self):
            self.model.save()

    def changes(self, commits: Sequence[Commit]) -> Array:
        return np.frombuffer(b"".join(self.history.recall("change", c.id) or b"" for c in commits), CHANGE)

    def lines(self, commit: Commit) -> LineFacts:
        return LineFacts(*unpack(self.history.recall("lines", commit.id) or b"", (LINE, MARK)))

    def product_lines(self, commits: Sequence[Commit]) -> tuple[Array, Array]:
        """End to end, and for each line its commit's place among these."""
        each = [self.lines(commit).lines for commit in commits]
        lines, owner = join_records(each, LINE), np.arange(len(each)).repeat([len(part) for part in each])
        is_product = lines["is_product"] > 0
        return lines.compress(is_product), owner[is_product]

    def past_of(self, before: Version | None, now: int) -> FilePast:
        if before is None:
            return FilePast()
        return FilePast(before.changes, before.fixes, before.heat_at(now), partial(self._fixes_in, before))

    def _measure(self, commit: Commit) -> tuple[Array, LineFacts]:
        # Time runs to the parent, so that a change scores the same before and after it is committed.
        history, now = self.history, commit.parent.time if commit.parent else 0
        files = [
            FileChange(
                version.id,
                version.lineage,
                version.language,
                version.is_product,
                edit,
                partial(history.delta, version),
                self.past_of(history.versions.before(version) if edit.changes_code else None, now),
            )
            for version, edit in history.changes(commit)
        ]
        change, lines = measure_change(files, lambda: self.model.at(commit.parent))
        change["says_fix"], change["is_bulk"] = commit.fix_evidence is not None, history.is_bulk(commit)
        return change, lines

    def _fixes_in(self, version: Version, rows: slice) -> int:
        return len(set(self.fixers(version, rows)) - {None})

    def fixers(self, version: Version, rows: slice = slice(None)) -> list[int | None]:
        """For each row, the commit that wrote it, if that was a fix."""
        writers, versions = (self.tracer.origins.of(version)[rows] >> 32).tolist(), self.history.versions
        fixes = {n for n in set(writers) if n != UNKNOWN and versions[n].commit.fix_evidence}
        return [versions[n].commit.id if n in fixes else None for n in writers]
