"""Turning pairs of blobs into edits, in batches that workers can take."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from astonish.core.jobs import paused_collection
from astonish.core.limits import MAX_SOURCE_BYTES
from astonish.history.edits.comparison import compare
from astonish.history.edits.edit import CodeDelta, Edit
from astonish.history.edits.hunks import text_diffs
from astonish.history.edits.renamed_locals import may_rename_locals, renamed_locals
from astonish.history.git.repository import Objects
from astonish.syntax.code import digest
from astonish.syntax.detection import SCRIPT, UNKNOWN_LANGUAGE, language_in, why_unreadable
from astonish.syntax.document import Document, Hunk
from astonish.syntax.languages import LANGUAGES
from astonish.syntax.source import Source

MISSING = "its content, or the version before it, is not in this clone"
TOO_LARGE = f"larger than {MAX_SOURCE_BYTES >> 20} MiB"
NOT_A_SCRIPT = "an executable in no known language"

# Work is counted in bytes of a parsed file that changed a little.
_WORK_PER_EDIT, _WHOLE_FILE_FACTOR = 30_000, 10
_LEAST_BATCH_WORK, _MOST_BATCH_WORK = 1_500_000, 32_000_000
_BATCHES_IN_THE_REST = 10  # batches shrink with the work that is left, so that all cores end together
_PAIRS_IN_STEP = 50  # that go through each step together, which keeps its code in the processor's cache
_BYTES_IN_STEP = 1_000_000
_KEPT_VERSIONS = 24  # branches take turns at a file, and merges return to its older versions


class Blob(NamedTuple):
    """One version of a file, and how to read it. An empty name stands for a file that does not exist."""

    name: str = ""
    language: str = ""
    is_vouched_for: bool = False  # the project says that it wrote it, whatever the content looks like

    @property
    def key(self) -> str:
        return f"{self.name} {self.language} {self.is_vouched_for:d}"

    def language_to_read(self, source: Source) -> tuple[str, str | None]:
        """The language that its content is in, and why that is not read, if it is not."""
        if actual := language_in(source.text, self.language):
            return actual, why_unreadable(source.text, source.line_starts, self.is_vouched_for)
        return "", NOT_A_SCRIPT if self.language == SCRIPT else UNKNOWN_LANGUAGE


class Pair(NamedTuple):
    """Two versions of a file."""

    old: Blob
    new: Blob

    @property
    def blobs(self) -> tuple[str, str]:
        return self.old.name, self.new.name

    @property
    def key(self) -> str:
        return f"{self.old.key} {self.new.key}"


@dataclass(frozen=True)
class Batch:
    objects: Objects
    pairs: list[Pair]
    unavailable: dict[str, str]  # blob -> why
    with_renamed_locals: set[Pair]


class Packed(NamedTuple):
    """What the cache keeps of one pair."""

    edit: bytes
    delta: bytes
    renamed_locals: bytes | None  # if they were asked for, and there may be any


def batches(
    objects: Objects, pairs: Sequence[Pair], sizes: Mapping[str, int], with_renamed_locals: Container[Pair]
) -> Iterator[Batch]:
    """Split pairs, which come file by file and oldest first, into pieces for the workers."""
    costs = [_work(pair, sizes) for pair in pairs]
    first, work, work_left = 0, 0, sum(costs)
    for end, cost in enumerate(costs, 1):
        work += cost
        room = min(max(work_left // _BATCHES_IN_THE_REST, _LEAST_BATCH_WORK), _MOST_BATCH_WORK)
        if work > room or end == len(pairs):
            own = list(pairs[first:end])
            renaming = {pair for pair in own if pair in with_renamed_locals}
            yield Batch(objects, own, _unavailable(own, sizes), renaming)
            first, work, work_left = end, 0, work_left - work


def _unavailable(pairs: list[Pair], sizes: Mapping[str, int]) -> dict[str, str]:
    blobs = {blob for pair in pairs for blob in pair.blobs if blob}
    too_large = {blob: TOO_LARGE for blob in blobs if sizes.get(blob, 0) > MAX_SOURCE_BYTES}
    return too_large | {blob: MISSING for blob in blobs if blob not in sizes}


def _work(pair: Pair, sizes: Mapping[str, int]) -> int:
    size = min(sizes.get(pair.new.name or pair.old.name, 0), MAX_SOURCE_BYTES)
    is_incremental = pair.old.language == pair.new.language and pair.new.language in (*LANGUAGES, ".h")
    return _WORK_PER_EDIT + size * (1 if is_incremental else _WHOLE_FILE_FACTOR)


def warm_up() -> None:
    """Call a compiled loop, since Numba takes a while to load the first."""
    digest(b"")


def analyse(batch: Batch) -> dict[Pair, Packed]:
    """Parse, compare and pack each pair."""
    blobs = dict.fromkeys(blob for pair in batch.pairs for blob in pair.blobs)
    contents = batch.objects.reader.read(blob for blob in blobs if blob and blob not in batch.unavailable)
    sources = {blob: Source.of(contents.pop(blob)) for blob in list(contents)}
    readable = [pair.blobs for pair in batch.pairs if {*pair.blobs} <= sources.keys()]
    hunks = dict(zip(readable, text_diffs(batch.objects, readable, sources), strict=True))
    parser, found = _Parser(sources, batch.pairs), dict[Pair, Packed]()
    with paused_collection():
        for pairs in _in_steps(batch.pairs, sources):
            parsed = [parser.parse(pair, hunks.get(pair.blobs)) for pair in pairs]
            compared = [_compare(one, batch.unavailable) for one in parsed]
            for one, (edit, delta) in zip(parsed, compared, strict=True):
                renamed = _renamed_locals(one, edit, delta) if one.pair in batch.with_renamed_locals else None
                found[one.pair] = Packed(edit.to_bytes(), delta.to_bytes(), renamed)
    return found


def _in_steps(pairs: list[Pair], sources: Mapping[str, Source]) -> Iterator[list[Pair]]:
    """A few pairs at a time, and fewer of large files, whose trees would fill the memory."""
    step, size = list[Pair](), 0
    for pair in pairs:
        step.append(pair)
        size += sum(len(sources[blob].text) for blob in pair.blobs if blob in sources)
        if len(step) == _PAIRS_IN_STEP or size > _BYTES_IN_STEP:
            yield step
            step, size = [], 0
    yield step


class _Version(NamedTuple):
    rows: int
    document: Document | None = None
    skipped: str | None = None
    reread: list[range] | None = None  # if parsed from the version before


class _Parsed(NamedTuple):
    pair: Pair
    old: _Version
    new: _Version
    hunks: list[Hunk]


def _compare(parsed: _Parsed, unavailable: Mapping[str, str]) -> tuple[Edit, CodeDelta]:
    pair, old, new, hunks = parsed
    reread = [range(new.rows)] if new.reread is None else new.reread
    edit, delta = compare(old.document, new.document, (old.rows, new.rows), hunks, reread)
    if why := unavailable.get(pair.new.name) or unavailable.get(pair.old.name):
        edit = Edit(rows=new.rows, old_rows=old.rows, comparable=False, skipped=why)
    elif new.skipped:
        edit = Edit(rows=new.rows, old_rows=old.rows, skipped=new.skipped, hunks=edit.hunks)
    else:
        return edit, delta
    # The count models still follow the tree, but nobody is said to have written or removed a line.
    return edit, CodeDelta(delta.forgotten, delta.learned, is_written=np.zeros_like(delta.is_written))


def _renamed_locals(parsed: _Parsed, edit: Edit, delta: CodeDelta) -> bytes | None:
    old, new = parsed.old.document, parsed.new.document
    if old and new and may_rename_locals(edit, delta):
        return renamed_locals(edit, delta, old.source, new.source, lambda: (old, new)).to_bytes()
    return None


class _Parser:
    """Parses each version from the one before it, and keeps the recent ones that are still needed."""

    def __init__(self, sources: Mapping[str, Source], pairs: list[Pair]) -> None:
        self._sources = sources
        self._uses_left = Counter(side for pair in pairs for side in pair)
        self._recent: dict[Blob, _Version] = {}

    def parse(self, pair: Pair, hunks: list[Hunk] | None) -> _Parsed:
        old = self._recent.get(pair.old) or self._open(pair.old)
        new = self._open(pair.new, old.document, hunks)
        for side in pair:
            self._uses_left[side] -= 1
            if not self._uses_left[side]:
                self._recent.pop(side, None)
        return _Parsed(pair, old, new, [Hunk(0, old.rows, 0, new.rows)] if hunks is None else hunks)

    def _open(self, blob: Blob, before: Document | None = None, hunks: list[Hunk] | None = None) -> _Version:
        if blob.name not in self._sources:
            return _Version(0)
        known = self._recent.pop(blob, _Version(0)).document
        source = self._sources[blob.name]
        actual, skipped = blob.language_to_read(source)
        if skipped:
            version = _Version(source.rows, skipped=skipped)
        elif before is not None and hunks is not None and before.language == actual:
            document, reread = before.edited(source, hunks, known=known)
            version = _Version(source.rows, document, reread=reread)
        else:
            version = _Version(source.rows, known or Document.of(source, actual))
        self._recent[blob] = version
        if len(self._recent) > _KEPT_VERSIONS:
            del self._recent[next(iter(self._recent))]
        return version
