"""Keeping the count models at the tree of whichever commit is asked for."""

import os
import zipfile
from collections.abc import Collection
from pathlib import Path

import numpy as np

from astonish.history.commits import Commit
from astonish.history.mining import History
from astonish.models.counts import CountTable
from astonish.models.project import ProjectModel

_EDITS_WORTH_SAVING = 300


class MovingModel:
    """Walks first-parent links, forgetting and learning each commit's edits on the way."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._file: Path = history.cache.folder / "counts.npz"
        self._edits_since_save = 0
        self._at: Commit | None
        try:
            with np.load(self._file) as saved:
                self._at = history.graph.by_hash[str(saved["commit"])]
                self._model = ProjectModel(CountTable(saved["entries"]))
        except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile):
            self._at, self._model = None, ProjectModel()

    def at(self, target: Commit | None) -> ProjectModel:
        """The model of that commit's tree, valid until the next call. None is the empty tree."""
        here, there = self._at, target
        ahead = []
        while here is not there:
            if here is not None and (there is None or here.depth >= there.depth):
                self._apply(here, -1)
                here = here.parent
            elif there is not None:
                ahead.append(there)
                there = there.parent
        for commit in reversed(ahead):
            self._apply(commit, 1)
        self._at = target
        return self._model

    def save(self) -> None:
        """Leave a starting point for the next run, if the last one is now far away."""
        if self._at is None or self._edits_since_save < _EDITS_WORTH_SAVING:
            return
        unfinished = self._file.with_suffix(".tmp")
        with unfinished.open("wb") as stream:
            np.savez(stream, commit=self._at.hash, entries=self._model.table.entries())
        os.replace(unfinished, self._file)
        self._edits_since_save = 0

    def _apply(self, commit: Commit, times: int) -> None:
        versions = self._history.versions
        for version in versions.tracked_in(commit):
            delta, before = self._history.delta(version), versions.before(version)
            if before:
                self._model.learn(delta.forgotten, before.lineage, before.language, -times)
            self._model.learn(delta.learned, version.lineage, version.language, times)
            self._edits_since_save += 1


def in_walking_order(history: History, commits: Collection[Commit]) -> list[Commit]:
    """Depth first over first-parent links, longest branch last, so that no edit is undone twice."""
    if len(commits) < 2:
        return list(commits)
    everything = history.graph.by_id
    size = [1] * len(everything)
    children: dict[Commit | None, list[Commit]] = {}
    for commit in reversed(everything):
        children.setdefault(commit.parent, []).append(commit)
        if commit.parent:
            size[commit.parent.id] += size[commit.id]
    order = []
    pending: list[Commit | None] = [None]
    while pending:
        current = pending.pop()
        if current is not None and current in commits:
            order.append(current)
        pending += sorted(children.get(current, ()), key=lambda child: -size[child.id])
    return order
