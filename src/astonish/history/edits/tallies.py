"""Whole files as tallies, parsed when first asked for and then kept in the cache."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from astonish.core.cache import Cache
from astonish.core.jobs import Crew, paused_collection
from astonish.core.limits import MAX_SOURCE_BYTES
from astonish.core.progress import Progress
from astonish.history.edits.analysis import language_to_read
from astonish.history.git.gaps import Gaps
from astonish.history.git.repository import Objects
from astonish.syntax.code import NO_CODE
from astonish.syntax.document import Document
from astonish.syntax.source import Source
from astonish.syntax.tally import Tally

_BATCH_BYTES = 400_000
_FILES_AT_ONCE = 500

Blob = tuple[str, str]  # its name and its language


class Tallies:
    def __init__(self, objects: Objects, cache: Cache, gaps: Gaps, crew: Crew, progress: Progress) -> None:
        self._objects, self._gaps, self._crew, self._progress = objects, gaps, crew, progress
        self._stage = cache.stage("tallies", __name__)

    def of(self, blobs: Sequence[Blob]) -> Iterator[list[Tally]]:
        """In order, some hundreds at a time. A file that is missing or unreadable has no code."""
        for start in range(0, len(blobs), _FILES_AT_ONCE):
            some = blobs[start : start + _FILES_AT_ONCE]
            found = self._stage.read(map(_key, some))
            if unknown := [blob for blob in some if _key(blob) not in found]:
                self._compute(unknown)
                found = self._stage.read(map(_key, some))
            yield [
                Tally.from_bytes(found[key]) if key in found else Tally.of(NO_CODE) for key in map(_key, some)
            ]

    def prepare(self, blobs: Iterable[Blob]) -> None:
        """Parse many at once, on all cores."""
        wanted = list(dict.fromkeys(blobs))
        held = self._stage.holds(map(_key, wanted))
        self._compute([blob for blob in wanted if _key(blob) not in held])

    def _compute(self, blobs: list[Blob]) -> None:
        sizes = self._objects.reader.describe(names := {name for name, _ in blobs})
        self._gaps.note(names - sizes.keys())
        batches: list[list[Blob]] = []
        room = done = 0
        for name, language in blobs:
            if name in sizes and sizes[name][1] <= MAX_SOURCE_BYTES:
                if room <= 0:
                    batches.append([])
                    room = _BATCH_BYTES
                batches[-1].append((name, language))
                room -= sizes[name][1]
        for entries in self._crew.run(_tally, ((self._objects, batch) for batch in batches)):
            self._stage.write(entries)
            done += len(entries)
            self._progress("Reading the project's code", done, len(blobs))


def _key(blob: Blob) -> str:
    return " ".join(blob)


def _tally(task: tuple[Objects, list[Blob]]) -> dict[str, bytes]:
    objects, blobs = task
    contents, entries = objects.reader.read({name for name, _ in blobs}), {}
    with paused_collection():
        for blob in blobs:
            source = Source.of(contents[blob[0]])
            language, skipped = language_to_read(source, blob[1])
            code = NO_CODE if skipped else Document.of(source, language).read(np.ones(source.rows, bool))[0]
            entries[_key(blob)] = Tally.of(code).to_bytes()
    return entries
