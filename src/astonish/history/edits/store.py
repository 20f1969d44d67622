"""The edit between any two blobs, computed when first asked for and then kept in the cache."""

from collections.abc import Iterable
from functools import lru_cache

from astonish.core.cache import Cache
from astonish.core.jobs import Crew
from astonish.core.progress import Progress
from astonish.history.edits.analysis import Pair, analyse, batches
from astonish.history.edits.edit import CodeDelta, Edit
from astonish.history.git.gaps import Gaps
from astonish.history.git.repository import Objects

_EDIT, _DELTA = range(2)


class Edits:
    def __init__(self, objects: Objects, cache: Cache, gaps: Gaps, crew: Crew, progress: Progress) -> None:
        self._objects, self._gaps, self._crew, self._progress = objects, gaps, crew, progress
        self._stage = cache.stage("edits", __name__)
        self._ready: set[Pair] = set()
        self._uncommitted: set[Pair] = set()
        self._unkept: dict[Pair, tuple[bytes, bytes]] = {}  # uncommitted, or lacking a blob
        self.edit = lru_cache(maxsize=30_000)(self._edit)

    def delta(self, pair: Pair) -> CodeDelta:
        return CodeDelta.from_bytes(self._packed(pair, _DELTA))

    def keep_out_of_cache(self, pairs: Iterable[Pair]) -> None:
        self._uncommitted.update(pairs)

    def prepare(self, pairs: Iterable[Pair]) -> None:
        """Compute many at once, on all cores. It is quickest if each file's come together, oldest first."""
        wanted = [pair for pair in dict.fromkeys(pairs) if pair not in self._ready]
        held = self._stage.holds(_key(pair, _EDIT) for pair in wanted)
        self._compute([pair for pair in wanted if _key(pair, _EDIT) not in held])
        self._ready.update(wanted)

    def _edit(self, pair: Pair) -> Edit:
        return Edit.from_bytes(self._packed(pair, _EDIT))

    def _packed(self, pair: Pair, part: int) -> bytes:
        while pair not in self._unkept:
            if packed := self._stage.get(_key(pair, part)):
                return packed
            self._compute([pair])
        return self._unkept[pair][part]

    def _compute(self, pairs: list[Pair]) -> None:
        blobs = {blob for pair in pairs for blob in pair.blobs if blob}
        sizes = {blob: size for blob, (_, size) in self._objects.reader.describe(blobs).items()}
        self._gaps.note(missing := blobs - sizes.keys())
        done = 0
        for results in self._crew.run(analyse, batches(self._objects, pairs, sizes)):
            entries: dict[str, bytes] = {}
            for pair, parts in results.items():
                if pair in self._uncommitted or not missing.isdisjoint(pair.blobs):
                    self._unkept[pair] = parts
                else:
                    entries |= {_key(pair, part): packed for part, packed in enumerate(parts)}
            self._stage.write(entries)
            done += len(results)
            self._progress("Parsing changes", done, len(pairs))


def _key(pair: Pair, part: int) -> str:
    return f"{pair.old.key} {pair.new.key} {part}"
