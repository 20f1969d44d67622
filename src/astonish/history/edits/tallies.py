"""Whole files as tallies, parsed when first asked for and then kept in the cache."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from astonish.core.cache import Cache
from astonish.core.jobs import Crew, paused_collection
from astonish.core.limits import MAX_SOURCE_BYTES
from astonish.core.progress import Progress
from astonish.history.edits.analysis import Blob
from astonish.history.git.gaps import Gaps
from astonish.history.git.repository import Objects
from astonish.syntax.code import NO_CODE
from astonish.syntax.document import Document
from astonish.syntax.source import Source
from astonish.syntax.tally import Tally

_BATCH_BYTES = 400_000
_FILES_AT_ONCE = 500


class Tallies:
    def __init__(self, objects: Objects, cache: Cache, gaps: Gaps, crew: Crew, progress: Progress) -> None:
        self._objects, self._gaps, self._crew, self._progress = objects, gaps, crew, progress
        self._stage = cache.stage("tallies", __name__)

    def of(self, blobs: Sequence[Blob]) -> Iterator[list[Tally]]:
        """The tally of each blob, in order, read some hundreds at a time.

        A file that is missing or unreadable has no code.
        """
        for start in range(0, len(blobs), _FILES_AT_ONCE):
            some = blobs[start : start + _FILES_AT_ONCE]
            found = self._stage.read(keys := [blob.key for blob in some])
            if unknown := [blob for blob in some if blob.key not in found]:
                self._compute(unknown)
                found = self._stage.read(keys)
            yield [Tally.from_bytes(found[key]) if key in found else Tally.of(NO_CODE) for key in keys]

    def prepare(self, blobs: Iterable[Blob]) -> None:
        """Parse many at once, on all cores."""
        wanted = list(dict.fromkeys(blobs))
        held = self._stage.holds(blob.key for blob in wanted)
        self._compute([blob for blob in wanted if blob.key not in held])

    def _compute(self, blobs: list[Blob]) -> None:
        sizes = self._objects.reader.describe(names := {blob.name for blob in blobs})
        self._gaps.note(names - sizes.keys())
        batches: list[list[Blob]] = []
        room = done = 0
        for blob in blobs:
            if blob.name in sizes and (size := sizes[blob.name][1]) <= MAX_SOURCE_BYTES:
                if room <= 0:
                    batches.append([])
                    room = _BATCH_BYTES
                batches[-1].append(blob)
                room -= size
        for entries in self._crew.run(_tally, ((self._objects, batch) for batch in batches)):
            self._stage.write(entries)
            done += len(entries)
            self._progress("Reading the project's code", done, len(blobs))


def _tally(task: tuple[Objects, list[Blob]]) -> dict[str, bytes]:
    objects, blobs = task
    contents, entries = objects.reader.read({blob.name for blob in blobs}), {}
    with paused_collection():
        for blob in blobs:
            source = Source.of(contents[blob.name])
            language, skipped = blob.language_to_read(source)
            code = NO_CODE if skipped else Document.of(source, language).read(np.ones(source.rows, bool))[0]
            entries[blob.key] = Tally.of(code).to_bytes()
    return entries
