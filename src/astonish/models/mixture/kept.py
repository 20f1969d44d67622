"""A project's counts, kept between runs and brought up to date with the files that changed."""

import os
import zlib
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from astonish.core.build import code_digest, digest
from astonish.core.cache import user_cache
from astonish.core.errors import AstonishError
from astonish.core.progress import Progress, shown
from astonish.core.storage import load_arrays, save_arrays
from astonish.corpus.arrays import Corpus
from astonish.models.counts import CountTable, LayeredTable
from astonish.models.mixture.contexts import Design
from astonish.models.mixture.scopes import Reader

_WORTH_KEEPING = 20_000  # tokens
# Changes are laid over the kept counts on each run, until they come to this many tokens beside the largest
# few.
_WORTH_SAVING, _LARGEST_FEW = 10_000, 3
_KEPT_TABLES, _KEPT_BYTES = 64, 4 << 30


class KeptReader(Reader):
    """A reader whose large tables come from the cache.

    They hold exactly the counts that a fresh one would.
    """

    def __init__(self, design: Design, corpus: Corpus, progress: Progress) -> None:
        super().__init__(design, corpus)
        self._progress = progress

    def table_of(self, indices: Iterable[int]) -> CountTable:
        indices = list(indices)
        entries = [self.corpus.entries[index] for index in indices]
        if sum(entry.tokens for entry in entries) < _WORTH_KEEPING:
            return super().table_of(indices)
        folders = {entry.file.rpartition("/")[0] + "/" for entry in entries}
        place = os.path.commonprefix([*folders])  # noqa: RUF071 - it only names the file
        name = digest(self.design, self.corpus.language, place, len(folders) > 1)
        file = user_cache("counts", _KEPT_TABLES) / name
        with suppress(AstonishError, LookupError, ValueError, OSError):
            if table := self._updated(file, indices):
                return table
        return self._saved(file, super().table_of(shown(self._progress, "Counting", indices)), indices)

    def _updated(self, file: Path, indices: list[int]) -> CountTable | None:
        """The kept table with the changes since, or None if counting afresh is quicker."""
        arrays, facts = load_arrays(file)
        if facts["code"] != code_digest(__name__):
            return None
        old = Corpus.from_arrays(self.corpus.language, arrays)
        keys, old_keys = [self._key(index) for index in indices], facts["keys"]
        gone, new = _lacking(old_keys, keys), [indices[place] for place in _lacking(keys, old_keys)]
        sizes = sorted(
            [*(old.entries[n].tokens for n in gone), *(self.corpus.entries[n].tokens for n in new)]
        )
        if sum(sizes) > len(old.tokens):
            return None
        table = CountTable.from_array(arrays["counts"], int(facts["used"]))
        is_stale = sum(sizes[:-_LARGEST_FEW]) > _WORTH_SAVING
        table = table if is_stale else LayeredTable(table)
        if gone:
            Reader(self.design, old.take(gone).compact()).count_into(table, range(len(gone)), -1)
        self.count_into(table, new)
        os.utime(file)
        return self._saved(file, table, indices) if is_stale else table

    def _saved(self, file: Path, table: CountTable, indices: list[int]) -> CountTable:
        """Keep a table with the documents that it counts, so that those can be forgotten later."""
        counted = self.corpus.take(indices).compact()
        bare = [entry._replace(functions=()) for entry in counted.entries]
        counts, used = table.to_array()
        facts = {
            "code": code_digest(__name__),
            "keys": [*map(self._key, indices)],
            "used": used,
        }
        with suppress(AstonishError, OSError):  # without a cache, the next run is only slower
            if counts.nbytes <= _KEPT_BYTES:
                save_arrays(file, replace(counted, entries=bare).to_arrays() | {"counts": counts}, facts)
                _trim(file.parent)
        return table

    def _key(self, index: int) -> str:
        """All that a document's counts depend on."""
        if not self.design.step:
            return self.corpus.entries[index].digest
        document = self.corpus.document(index)
        tree = np.concatenate([document.label, document.field, document.up])
        return f"{document.entries[0].digest} {zlib.crc32(tree.data)}"


def _lacking(keys: list[str], others: list[str]) -> list[int]:
    """The places of the keys that have no equal left among the others."""
    left, places = Counter(others), []
    for place, key in enumerate(keys):
        left[key] -= 1
        if left[key] < 0:
            places.append(place)
    return places


def _trim(folder: Path) -> None:
    """Delete the tables that were used longest ago, beyond what may be kept."""
    size = 0
    for file in sorted(folder.glob("[!.]*"), key=os.path.getmtime, reverse=True):
        if (size := size + file.stat().st_size) > _KEPT_BYTES:
            file.unlink()
