"""Turning pairs of blobs into edits, in batches that workers can take."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from astonish.core.jobs import paused_collection
from astonish.core.limits import MAX_SOURCE_BYTES
from astonish.history.comparison import compare
from astonish.history.diffs import line_diffs
from astonish.history.edits import CodeDelta, Edit
from astonish.history.repository import Objects
from astonish.syntax.detection import SCRIPT, interpreter_of, why_unreadable
from astonish.syntax.document import Document, Hunk
from astonish.syntax.languages import LANGUAGES
from astonish.syntax.source import Source

MISSING = "its content, or the version before it, is not in this clone"
_TOO_LARGE = f"larger than {MAX_SOURCE_BYTES >> 20} MiB"
NOT_A_SCRIPT = "an executable in no known language"

# Work is counted in bytes of a parsed file that changed a little.
_BATCH_WORK, _WORK_PER_EDIT, _WHOLE_FILE_FACTOR = 16_000_000, 30_000, 10
_KEPT_VERSIONS = 24  # branches take turns at a file, and merges return to its older versions


class Request(NamedTuple):
    """An empty blob name stands for a file that does not exist."""

    id: int
    old_blob: str
    old_language: str
    new_blob: str
    new_language: str

    @property
    def sides(self) -> tuple[tuple[str, str], tuple[str, str]]:
        return (self.old_blob, self.old_language), (self.new_blob, self.new_language)


@dataclass(frozen=True)
class Batch:
    objects: Objects
    requests: list[Request]
    unavailable: dict[str, str]  # blob -> why


def batches(objects: Objects, requests: Sequence[Request], sizes: Mapping[str, int]) -> Iterator[Batch]:
    """Split requests, which come file by file and oldest first, into pieces of about equal work."""
    batch, work = Batch(objects, [], {}), 0
    for request in requests:
        batch.requests.append(request)
        for blob in filter(None, (request.old_blob, request.new_blob)):
            if sizes.get(blob, MAX_SOURCE_BYTES + 1) > MAX_SOURCE_BYTES:
                batch.unavailable[blob] = _TOO_LARGE if blob in sizes else MISSING
        size = min(sizes.get(request.new_blob or request.old_blob, 0), MAX_SOURCE_BYTES)
        incremental = request.old_language == request.new_language and request.new_language in LANGUAGES
        work += _WORK_PER_EDIT + size * (1 if incremental else _WHOLE_FILE_FACTOR)
        if work > _BATCH_WORK:
            yield batch
            batch, work = Batch(objects, [], {}), 0
    if batch.requests:
        yield batch


def analyse(batch: Batch) -> list[tuple[bytes, bytes, int]]:
    """The packed edit, the packed code delta and the id of each request."""
    blobs = dict.fromkeys(blob for request in batch.requests for blob in (request.old_blob, request.new_blob))
    contents = batch.objects.reader.read(blob for blob in blobs if blob and blob not in batch.unavailable)
    pairs = [(r.old_blob, r.new_blob) for r in batch.requests if {r.old_blob, r.new_blob} <= contents.keys()]
    hunks = dict(zip(pairs, line_diffs(batch.objects, pairs), strict=True))
    reader = _Reader(contents, batch)
    with paused_collection():
        edits = ((reader.edit(r, hunks.get((r.old_blob, r.new_blob))), r.id) for r in batch.requests)
        return [(edit.to_bytes(), delta.to_bytes(), number) for (edit, delta), number in edits]


class _Version(NamedTuple):
    rows: int
    document: Document | None = None
    skipped: str | None = None
    reread: list[range] | None = None  # if parsed from the version before


class _Reader:
    def __init__(self, contents: Mapping[str, bytes], batch: Batch) -> None:
        self._contents = contents
        self._unavailable = batch.unavailable
        self._uses_left = Counter(side for request in batch.requests for side in request.sides)
        self._recent: dict[tuple[str, str], _Version] = {}

    def edit(self, request: Request, hunks: list[Hunk] | None) -> tuple[Edit, CodeDelta]:
        old = self._recent.get((request.old_blob, request.old_language))
        old = old or self._open(request.old_blob, request.old_language)
        new = self._open(request.new_blob, request.new_language, old.document, hunks)
        for side in request.sides:
            self._uses_left[side] -= 1
            if not self._uses_left[side]:
                self._recent.pop(side, None)
        if hunks is None:
            hunks = [Hunk(0, old.rows, 0, new.rows)]
        reread = [range(new.rows)] if new.reread is None else new.reread
        edit, delta = compare(old.document, new.document, (old.rows, new.rows), hunks, reread)
        unavailable = self._unavailable.get(request.new_blob) or self._unavailable.get(request.old_blob)
        if unavailable or new.skipped:
            # The count models still follow the tree, but nobody is said to have written or removed a line.
            skipped = unavailable or new.skipped
            bare = Edit(new.rows, old.rows, not unavailable, skipped)
            edit = bare if unavailable else replace(bare, hunks=edit.hunks)
            delta = CodeDelta(delta.forgotten, delta.learned, delta.is_written & False)
        return edit, delta

    def _open(
        self, blob: str, language: str, before: Document | None = None, hunks: list[Hunk] | None = None
    ) -> _Version:
        if blob not in self._contents:
            return _Version(0)
        known = self._recent.pop((blob, language), _Version(0)).document
        source = known.source if known else Source.of(self._contents[blob])
        actual = interpreter_of(source.text) if language == SCRIPT else language
        skipped = why_unreadable(source.text, source.line_starts) if actual else NOT_A_SCRIPT
        if skipped or not actual:
            version = _Version(source.rows, skipped=skipped)
        elif before is not None and hunks is not None and before.language == actual:
            document, reread = before.edited(source, hunks, known=known)
            version = _Version(source.rows, document, reread=reread)
        else:
            version = _Version(source.rows, known or Document.of(source, actual))
        self._recent[blob, language] = version
        if len(self._recent) > _KEPT_VERSIONS:
            del self._recent[next(iter(self._recent))]
        return version
