"""The edit between any two blobs, computed when first asked for and then kept in the cache."""

from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache

from astonish.core.cache import Cache
from astonish.core.jobs import Crew
from astonish.core.progress import Progress
from astonish.history.edits.analysis import Pair, analyse, batches
from astonish.history.edits.edit import CodeDelta, Edit
from astonish.history.git.gaps import Gaps
from astonish.history.git.repository import Objects


class Edits:
    def __init__(self, objects: Objects, cache: Cache, gaps: Gaps, crew: Crew, progress: Progress) -> None:
        self._objects, self._gaps, self._crew, self._progress = objects, gaps, crew, progress
        self._stage = cache.stage("edits", __name__)
        self.renamed_locals = cache.stage("renamed-locals", __name__, is_sound=lambda: not gaps)
        self._ready: set[Pair] = set()
        self._uncommitted: set[Pair] = set()
        self._in_memory: dict[str, bytes] = {}  # entries that were read ahead, or that the cache may not keep
        self.edit = lru_cache(maxsize=30_000)(self._edit)
        self.delta = lru_cache(maxsize=200)(self._delta)

    def keep_out_of_cache(self, pairs: Iterable[Pair]) -> None:
        self._uncommitted.update(pairs)

    def prepare(self, pairs: Iterable[Pair], with_renamed_locals: Container[Pair] = ()) -> None:
        """Compute many at once, on all cores. It is quickest if each file's come together, oldest first.

        The pairs in `with_renamed_locals` are searched for those too, which spares a second parse later.
        """
        wanted = [pair for pair in dict.fromkeys(pairs) if pair not in self._ready]
        held = self._stage.holds(map(_edit_key, wanted))
        self._compute([pair for pair in wanted if _edit_key(pair) not in held], with_renamed_locals)
        self._ready.update(wanted)

    @contextmanager
    def in_memory(self, pairs: list[Pair]) -> Iterator[None]:
        """Hold these in memory for a while, which is quicker than reading them one by one."""
        self.prepare(pairs)
        ahead = self._stage.read([*map(_edit_key, pairs), *map(_delta_key, pairs)])
        self._in_memory |= ahead
        try:
            yield
        finally:
            for key in ahead:
                del self._in_memory[key]
            self.edit.cache_clear()
            self.delta.cache_clear()

    def _edit(self, pair: Pair) -> Edit:
        return Edit.from_bytes(self._packed(pair, _edit_key(pair)))

    def _delta(self, pair: Pair) -> CodeDelta:
        return CodeDelta.from_bytes(self._packed(pair, _delta_key(pair)))

    def _packed(self, pair: Pair, key: str) -> bytes:
        while not (packed := self._in_memory.get(key) or self._stage.get(key)):
            self._compute([pair])
        return packed

    def _compute(self, pairs: list[Pair], with_renamed_locals: Container[Pair] = ()) -> None:
        blobs = {blob for pair in pairs for blob in pair.blobs if blob}
        sizes = {blob: size for blob, (_, size) in self._objects.reader.describe(blobs).items()}
        self._gaps.note(missing := blobs - sizes.keys())
        done = 0
        for results in self._crew.run(analyse, batches(self._objects, pairs, sizes, with_renamed_locals)):
            entries: dict[str, bytes] = {}
            renamed: dict[str, bytes] = {}
            for pair, packed in results.items():
                own = {_edit_key(pair): packed.edit, _delta_key(pair): packed.delta}
                if pair in self._uncommitted or not missing.isdisjoint(pair.blobs):
                    self._in_memory |= own
                    continue
                entries |= own
                if packed.renamed_locals:
                    renamed[pair.key] = packed.renamed_locals
            self._stage.write(entries)
            self.renamed_locals.write(renamed)
            done += len(results)
            self._progress("Parsing changes", done, len(pairs))


def _edit_key(pair: Pair) -> str:
    return f"{pair.key} edit"


def _delta_key(pair: Pair) -> str:
    return f"{pair.key} delta"
