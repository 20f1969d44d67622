"""The counts that a document is scored with: the model's, its project's, its folders' and its own."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import groupby
from posixpath import dirname
from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array
from astonish.corpus.arrays import Corpus, Entry
from astonish.corpus.vocabulary import ranges
from astonish.models.counts import COUNT, DISTINCT, TOTAL, CountTable, kept_apart
from astonish.models.mixture.contexts import Design, Events, Reading
from astonish.models.mixture.shapes import shapes_of

_TOKENS_AT_ONCE = 4000
_FEWEST_BUNDLES = 100  # so that leaving out a bundle takes little from what a document is scored by


class Reader:
    """Makes the events of a corpus's documents."""

    def __init__(self, design: Design, corpus: Corpus) -> None:
        self.design, self.corpus = design, corpus
        self.shapes = shapes_of(corpus.vocabulary, corpus.language)

    def read(self, indices: Sequence[int]) -> Reading:
        return Reading(self.design, self.corpus.take(indices), self.shapes)

    def batches(self, indices: Iterable[int]) -> Iterator[list[int]]:
        """Runs of documents that are worth reading together."""
        return _bundled(([index] for index in indices), self.corpus.entries, _TOKENS_AT_ONCE)

    def count_into(self, table: CountTable, indices: Iterable[int], times: int = 1) -> CountTable:
        for batch in self.batches(indices):
            count(table, self.read(batch).events(), times)
        return table

    def table_of(self, indices: Iterable[int]) -> CountTable:
        return self.count_into(CountTable(), indices)


class Evidence(NamedTuple):
    """What the counts say of some documents."""

    positions: Array  # of their tokens in the corpus
    reading: Reading
    channels: list[tuple[Events, Array]]


def _bundled(groups: Iterable[list[int]], entries: list[Entry], most: int) -> Iterator[list[int]]:
    """Whole groups of documents, joined while they have at most that many tokens."""
    bundle, size = list[int](), 0
    for group in groups:
        tokens = sum(entries[index].tokens for index in group)
        if bundle and size + tokens > most:
            yield bundle
            bundle, size = [], 0
        bundle += group
        size += tokens
    if bundle:
        yield bundle


def count(table: CountTable, channels: list[Events], times: int) -> None:
    for events in channels:
        table.add(events.shared, events.symbols, times)


def _read(reader: Reader, batch: tuple[int, ...]) -> tuple[Reading, list[Events]]:
    reading = reader.read(batch)
    return reading, reading.events()


def files_in_path_order(corpus: Corpus) -> list[list[int]]:
    return sorted(corpus.by_file(), key=lambda file: corpus.entries[file[0]].file.split("/")[:-1])


def in_path_order(corpus: Corpus) -> list[int]:
    return [index for file in files_in_path_order(corpus) for index in file]


def hide_folder(evidence: Array, shared: int) -> None:
    """Make evidence look as for a file far from anything learned, which a gate must also cope with."""
    wide, folder = evidence[:, :shared], evidence[:, shared : 2 * shared]
    wide[:, :, [COUNT, TOTAL]] -= folder[:, :, [COUNT, TOTAL]]
    np.minimum(wide[:, :, DISTINCT], wide[:, :, TOTAL], out=wide[:, :, DISTINCT])
    folder[:] = 0


class Scopes:
    """The tables around each document.

    A folder's is built on entering it, so take documents in path order.
    """

    def __init__(
        self, learned: CountTable, digests: frozenset[str], project: Reader | None, design: Design
    ) -> None:
        self._learned, self._digests, self._project, self._design = learned, digests, project, design
        self._folders: dict[str, CountTable] = {}
        self._members: defaultdict[str, list[int]] = defaultdict(list)
        self._first: dict[str, int] = {}  # by digest: a copy of a file must not speak for it
        entries = project.corpus.entries if project and design.folders else []
        for index, entry in enumerate(entries):
            if self._first.setdefault(entry.digest, index) == index and "/" in entry.file:
                for folder in self._around(entry.file):
                    self._members[folder].append(index)
        unlearned = [index for digest, index in self._first.items() if digest not in digests]
        self._rest = project.table_of(unlearned) if project and unlearned else None

    def tables_for(self, file: str) -> list[CountTable]:
        """The tables of the folders around a file, widest first."""
        self._folders = {folder: self._table(folder) for folder in self._around(file)}
        return [self._folders[folder] for folder in self._around(file)]

    def read(self, reader: Reader, indices: Iterable[int], forget_learned: bool) -> Iterator[Evidence]:
        """The documents' events and their evidence. The documents of one file are left out together."""
        corpus = reader.corpus
        for together in self._left_out_together(corpus, indices, forget_learned):
            folders = self.tables_for(corpus.entries[together[0]].file)
            read = lru_cache(maxsize=1)(partial(_read, reader))
            self._recount(reader, read, together, forget_learned, -1)
            try:
                for batch in reader.batches(together):
                    reading, channels = read(tuple(batch))
                    found = [(e, self.evidence(e, folders, self._own(e, reading))) for e in channels]
                    yield Evidence(
                        ranges(corpus.starts[batch], np.diff(reading.documents.starts)), reading, found
                    )
            finally:
                self._recount(reader, read, together, forget_learned, 1)

    def _left_out_together(
        self, corpus: Corpus, indices: Iterable[int], forget_learned: bool
    ) -> Iterator[list[int]]:
        """Each file's documents. For speed, small files with no neighbours go in bundles."""
        entries = corpus.entries

        def can_be_bundled(file: list[int]) -> bool:
            if self._project and "/" in entries[file[0]].file:
                return False
            return forget_learned or not any(entries[index].digest in self._first for index in file)

        most = (
            min(_TOKENS_AT_ONCE, len(corpus.tokens) // _FEWEST_BUNDLES) if forget_learned else _TOKENS_AT_ONCE
        )
        files = (list(file) for _, file in groupby(indices, lambda index: entries[index].file))
        for are_bundled, run in groupby(files, can_be_bundled):
            yield from _bundled(run, entries, most if are_bundled else 0)

    def _own(self, events: Events, reading: Reading) -> Array | None:
        """The evidence from each event's own document."""
        if not self._design.uses_file:
            return None
        contexts = kept_apart(events.contexts, reading.owner[events.tokens])
        return CountTable().evidence_in_turn(contexts, events.symbols, self._design.reach)

    def _recount(
        self,
        reader: Reader,
        read: Callable[[tuple[int, ...]], tuple[Reading, list[Events]]],
        indices: list[int],
        forget_learned: bool,
        times: int,
    ) -> None:
        """Take these documents, or their copies, out of every table that holds them; or put them back."""
        held: defaultdict[CountTable, list[int]] = defaultdict(list)
        entries = reader.corpus.entries
        for digest, index in {entries[index].digest: index for index in indices}.items():
            for table in self._holders(digest, forget_learned):
                held[table].append(index)
        for table, members in held.items():
            twins = [self._first.get(entries[index].digest, -1) for index in members]
            # The same tokens can make another tree.
            if self._design.step and self._project and self._project is not reader and -1 not in twins:
                self._project.count_into(table, twins, times)
                continue
            for batch in reader.batches(members):
                count(table, read(tuple(batch))[1], times)

    def _holders(self, digest: str, forget_learned: bool) -> list[CountTable]:
        holders = [self._learned] if forget_learned and digest in self._digests else []
        if self._project and digest in self._first:
            twin = self._project.corpus.entries[self._first[digest]]
            if "/" in twin.file:
                holders += [self._folders[name] for name in {*self._around(twin.file)} & self._folders.keys()]
            if self._rest and digest not in self._digests:
                holders.append(self._rest)
        return holders

    def evidence(self, events: Events, folders: list[CountTable], own: Array | None) -> Array:
        wide = self._learned.evidence(events.shared, events.symbols)
        if self._rest:
            wide += self._rest.evidence(events.shared, events.symbols)
        nearer = [table.evidence(events.shared, events.symbols) for table in folders]
        return np.concatenate([wide, *nearer, *([] if own is None else [own])], axis=1)

    def _around(self, file: str) -> list[str]:
        """The folders around a file, widest first. A file in no folder has nameless ones, which are empty."""
        if "/" not in file:
            return [""] * self._design.folders
        folders = []
        for level in range(self._design.folders):
            file = dirname(file)
            is_root = file == dirname(file)  # and so its own parent
            folders.append(f"{file}\0{level}" if is_root else file)
        return folders[::-1]

    def _table(self, folder: str) -> CountTable:
        if folder in self._folders:
            return self._folders[folder]
        return self._project.table_of(self._members.get(folder, ())) if self._project else CountTable()
