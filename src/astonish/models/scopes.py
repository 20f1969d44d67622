"""The counts that a document is scored with: the model's, its project's, its folders' and its own."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import groupby
from posixpath import dirname

import numpy as np

from astonish.core.arrays import Array
from astonish.corpus.arrays import Corpus
from astonish.models.contexts import Design, Events, Reading
from astonish.models.counts import COUNT, DISTINCT, TOTAL, CountTable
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


def files_in_path_order(corpus: Corpus) -> list[list[int]]:
    return sorted(corpus.by_file(), key=lambda file: corpus.entries[file[0]].file.split("/")[:-1])


def in_path_order(corpus: Corpus) -> list[int]:
    return [index for file in files_in_path_order(corpus) for index in file]


def hide_folder(evidence: Array, shared: int) -> None:
    """Make it look as it would for a file far from anything learned, which a gate must also cope with."""
    wide, folder = evidence[:, :shared], evidence[:, shared : 2 * shared]
    wide[:, :, [COUNT, TOTAL]] -= folder[:, :, [COUNT, TOTAL]]
    np.minimum(wide[:, :, DISTINCT], wide[:, :, TOTAL], out=wide[:, :, DISTINCT])
    folder[:] = 0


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

    def read(
        self, reader: Reader, indices: Iterable[int], forget_learned: bool
    ) -> Iterator[tuple[int, Reading, list[tuple[Events, Array]]]]:
        """Each document's events and their evidence. Neighbours from one file are left out together."""
        entries = reader.corpus.entries
        for file, group in groupby(indices, lambda index: entries[index].file):
            readings = {index: reader.read(index) for index in group}
            channels = {index: reading.events() for index, reading in readings.items()}
            with ExitStack() as left_out:
                for digest, index in {entries[index].digest: index for index in readings}.items():
                    folders = left_out.enter_context(
                        self._without(file, digest, channels[index], forget_learned)
                    )
                found = [
                    (index, reading, [(e, self.evidence(e, folders, self._own(e))) for e in channels[index]])
                    for index, reading in readings.items()
                ]
            yield from found

    def _own(self, events: Events) -> Array | None:
        if not self._design.uses_file:
            return None
        return CountTable().evidence_in_turn(events.contexts, events.symbols, self._design.reach)

    @contextmanager
    def _without(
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
