"""The counts that a document is scored with: the model's, its project's, its folders' and its own."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from posixpath import dirname

import numpy as np

from astonish.core.arrays import Array
from astonish.corpus.arrays import Corpus
from astonish.models.contexts import Design, Events, Reading
from astonish.models.counts import CountTable
from astonish.models.shapes import shapes_of


class Reader:
    """Makes the events of a corpus's documents."""

    def __init__(self, design: Design, corpus: Corpus) -> None:
        self.design, self.corpus = design, corpus
        self.shapes = shapes_of(corpus.vocabulary, corpus.language)

    def read(self, index: int) -> Reading:
        return Reading(self.design, self.corpus.document(index), self.shapes)

    def table_of(self, indices: Iterable[int]) -> CountTable:
        table = CountTable()
        for index in indices:
            count(table, self.read(index).events(), 1)
        return table


def count(table: CountTable, channels: list[Events], times: int) -> None:
    for events in channels:
        table.add(events.shared, events.symbols, times)


class Scopes:
    """Tables for folders are built as they are entered, so documents are best taken in path order."""

    def __init__(
        self, learned: CountTable, digests: frozenset[str], project: Reader | None, design: Design
    ) -> None:
        self._learned, self._digests, self._project, self._design = learned, digests, project, design
        self._folders: dict[str, CountTable] = {}
        self._members: defaultdict[str, list[int]] = defaultdict(list)
        self._first: dict[str, int] = {}  # by digest: a copy of a file must not speak for it
        entries = project.corpus.entries if project and design.folders else []
        for index, entry in enumerate(entries):
            if self._first.setdefault(entry.digest, index) == index:
                for folder in self._around(entry.file):
                    self._members[folder].append(index)
        unlearned = [index for digest, index in self._first.items() if digest not in digests]
        self._rest = project.table_of(unlearned) if project and unlearned else None

    def tables_for(self, file: str) -> list[CountTable]:
        """Widest first."""
        self._folders = {folder: self._table(folder) for folder in self._around(file)}
        return [self._folders[folder] for folder in self._around(file)]

    @contextmanager
    def without(
        self, file: str, digest: str, channels: list[Events], forget_learned: bool
    ) -> Iterator[list[CountTable]]:
        """The folder tables for a document, with it or its copy taken out of every table meanwhile."""
        folders = self.tables_for(file)
        holders = [self._learned] if forget_learned and digest in self._digests else []
        index = self._first.get(digest)
        if index is not None and self._project:
            twin = self._project.corpus.entries[index]
            holders += [self._folders[name] for name in set(self._around(twin.file)) & self._folders.keys()]
            holders += [self._rest] if self._rest and digest not in self._digests else []
            if self._design.step:  # the same tokens can make another tree
                channels = self._project.read(index).events()
        for table in holders:
            count(table, channels, -1)
        try:
            yield folders
        finally:
            for table in holders:
                count(table, channels, 1)

    def evidence(self, events: Events, folders: list[CountTable], own: Array | None) -> Array:
        wide = self._learned.evidence(events.shared, events.symbols)
        if self._rest:
            wide += self._rest.evidence(events.shared, events.symbols)
        nearer = [table.evidence(events.shared, events.symbols) for table in folders]
        return np.concatenate([wide, *nearer, *([] if own is None else [own])], axis=1)

    def _around(self, file: str) -> list[str]:
        folders = []
        for level in range(self._design.folders):
            file = dirname(file)
            folders.append(
                f"{file}\0{level}" if file == dirname(file) else file
            )  # the root is its own parent
        return folders[::-1]

    def _table(self, folder: str) -> CountTable:
        if folder in self._folders:
            return self._folders[folder]
        return self._project.table_of(self._members.get(folder, ())) if self._project else CountTable()
