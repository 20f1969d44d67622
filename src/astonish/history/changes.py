"""What is under review, in one shape: a commit, a range, the index, the work tree or an editor's buffer."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from astonish.core.cache import Stage
from astonish.core.findings import Unscored
from astonish.core.limits import BULK_FILES, BULK_LINES
from astonish.history.edits.analysis import Blob, Pair
from astonish.history.edits.edit import CodeDelta, Edit
from astonish.history.edits.renamed_locals import RenamedLocals, may_rename_locals, renamed_locals
from astonish.history.edits.rewrites import Rewrite, rewrites_of
from astonish.history.edits.store import Edits
from astonish.history.git.commits import Commit, Commits
from astonish.history.git.diffs import Entry, FileDiff, TreeDiffs
from astonish.history.kinds import Kinds
from astonish.syntax.detection import language_in
from astonish.syntax.document import Document
from astonish.syntax.languages import record_of
from astonish.syntax.source import Source

_NO_BLOB = Blob()


class File(NamedTuple):
    """A source file in a tree."""

    path: str
    blob: str
    language: str
    is_product: bool
    is_vouched_for: bool

    @property
    def content(self) -> Blob:
        return Blob(self.blob, self.language, self.is_vouched_for)


class Contents(NamedTuple):
    """Where the edits and the text of changed files come from."""

    edit: Callable[[Pair], Edit]
    delta: Callable[[Pair], CodeDelta]
    blob: Callable[[str], bytes | None]
    is_at_hand: bool = False  # there is nothing left to parse
    unsaved: Document | None = None  # the new version, if it is an editor's buffer
    renamed_locals: Stage | None = None  # where they are cached, if both versions are committed


class FileChange:
    """One source file before and after. A side is None where there is no such file."""

    __slots__ = ("contents", "is_only_renamed", "is_product", "language", "new", "old", "pair", "path")

    def __init__(self, old: File | None, new: File | None, contents: Contents) -> None:
        self.old, self.new, self.contents = old, new, contents
        latest = new or old
        assert latest
        self.path, self.language, self.is_product = latest.path, latest.language, latest.is_product
        self.pair = pair_of(old, new)
        self.is_only_renamed = self.pair.old == self.pair.new
        # An edit does not escape review by moving its file in among the tests.
        self.is_product |= bool(old and old.is_product and not self.is_only_renamed)

    @property
    def edit(self) -> Edit:
        return self.contents.edit(self.pair)

    @property
    def delta(self) -> CodeDelta:
        return self.contents.delta(self.pair)

    def renamed_locals(self) -> RenamedLocals:
        """The lines whose only change is that local variables have new names."""
        old, new, edit, delta = self.old, self.new, self.edit, self.delta
        if not (old and new and may_rename_locals(edit, delta)):
            return RenamedLocals.none_of(edit)
        stage = self.contents.renamed_locals
        if stage and (packed := stage.get(self.pair.key)):
            return RenamedLocals.from_bytes(packed)
        found = renamed_locals(
            edit, delta, self.source(old), self.source(new), lambda: (self.document(old), self.document(new))
        )
        if stage:
            stage.write({self.pair.key: found.to_bytes()})
        return found

    def rewrites(self) -> list[Rewrite]:
        if not self.edit.changes_code:
            return []
        old, new = self.source(self.old), self.source(self.new)
        text, blob = (new.text, self.pair.new) if self.new else (old.text, self.pair.old)
        reader = record_of(language_in(text, blob.language) or "").reader
        return rewrites_of(self.edit, self.delta, old, new, reader)

    def source(self, side: File | None) -> Source:
        """The text of `old` or `new`; empty if there is none."""
        return Source.of((self.contents.blob(side.blob) if side else None) or b"")

    def document(self, side: File) -> Document:
        """`old` or `new`, parsed whole."""
        if self.contents.unsaved and side is self.new:
            return self.contents.unsaved
        source = self.source(side)
        return Document.of(source, side.content.language_to_read(source)[0])


def pair_of(old: File | None, new: File | None) -> Pair:
    return Pair(old.content if old else _NO_BLOB, new.content if new else _NO_BLOB)


@dataclass(eq=False, slots=True, weakref_slot=True)
class Change:
    """What differs between a base and a later tree. Its files are parsed when their edits are asked for."""

    title: str
    base: Commit | None  # None for the empty tree
    end: Commit | None = None  # None for uncommitted work
    commit: Commit | None = None  # set if the change is exactly one commit
    files: list[FileChange] = field(default_factory=list)  # the source whose content differs, in path order
    renames: list[FileChange] = field(default_factory=list)  # the source that only moved
    left_out: list[Unscored] = field(default_factory=list)  # by their paths
    moved_out: list[Unscored] = field(default_factory=list)  # product code, edited and put where none is read
    outside: list[FileChange] = field(default_factory=list)  # changed too, but not among the paths asked for
    part: str = ""  # what tells it from the whole difference between its ends, if it is less than that
    entries: int = 0  # files of any kind
    is_known: bool = True  # false if its base is not in this clone; all of its tree then looks new

    @property
    def key(self) -> str | None:
        """A name for the cache. Uncommitted work has none."""
        return f"{self.base and self.base.hash} {self.end.hash} {self.part}" if self.end else None

    @property
    def is_own(self) -> bool:
        """Whether it is what one commit itself did: see `Commit.has_own_change`."""
        return self.is_known and self.commit is not None and self.commit.has_own_change

    @property
    def product_files(self) -> list[FileChange]:
        return [file for file in self.files if file.is_product]

    @property
    def is_bulk(self) -> bool:
        edits = [edit for file in self.files if (edit := file.edit).changes_code]
        return len(edits) > BULK_FILES or sum(len(edit.written) for edit in edits) > BULK_LINES

    @property
    def unscored(self) -> list[Unscored]:
        skipped = [Unscored(file.path, reason) for file in self.files if (reason := file.edit.skipped)]
        return sorted(self.left_out + skipped, key=lambda file: file.path)


class Changes:
    """Makes changes, with one idea of what is source and what is the product."""

    def __init__(
        self,
        commits: Commits,
        diffs: TreeDiffs,
        edits: Edits,
        read_blob: Callable[[str], bytes | None],
        kinds: Kinds,
    ) -> None:
        self._commits, self._diffs, self._edits = commits, diffs, edits
        self._contents = Contents(edits.edit, edits.delta, read_blob, renamed_locals=edits.renamed_locals)
        self._kind = kinds.of
        self._of_commit: dict[Commit, Change] = {}

    def of(self, commit: Commit) -> Change:
        """What a commit changes against its first parent."""
        return self._of_commit.get(commit) or self.of_each([commit])[0]

    def of_each(self, commits: Sequence[Commit]) -> list[Change]:
        if unknown := [commit for commit in commits if commit not in self._of_commit]:
            ends = [(self._commits.parent_of(commit), commit) for commit in unknown]
            for commit, change in zip(unknown, self.between(ends), strict=True):
                change.title, change.commit = commit.subject, commit
                change.is_known &= not commit.is_boundary
                self._of_commit[commit] = change
        return [self._of_commit[commit] for commit in commits]

    def between(self, ends: Sequence[tuple[Commit | None, Commit]], title: str = "") -> list[Change]:
        """What differs between the trees of each pair of commits."""
        found = self._diffs.between([(base.hash if base else None, end.hash) for base, end in ends])
        return [
            self._filled(Change(title, base, end), diffs, end.hash)
            for (base, end), diffs in zip(ends, found, strict=True)
        ]

    def uncommitted(self, base: Commit | None, tree: str, title: str) -> Change:
        diffs = self._diffs.to_uncommitted(base.hash if base else None, tree)
        return self._filled(Change(title, base), diffs, tree)

    def of_diffs(self, change: Change, diffs: list[FileDiff]) -> Change:
        """Fill an empty change with these differences."""
        change.entries = len(diffs)
        contents = self._contents if change.end else self._contents._replace(renamed_locals=None)
        for old_entry, new_entry in diffs:
            old, new = self._file(old_entry), self._file(new_entry)
            if old != new:
                file = FileChange(old, new, contents)
                (change.renames if file.is_only_renamed else change.files).append(file)
            if (
                new_entry
                and not new
                and (reason := self._kind(new_entry.path, new_entry.executable).left_out)
            ):
                change.left_out.append(Unscored(new_entry.path, reason))
            if old and old.is_product and new_entry and not new and new_entry.blob != old.blob:
                change.moved_out.append(Unscored(new_entry.path, f"moved from {old.path}, and edited"))
        if change.end is None:
            self._edits.keep_out_of_cache(file.pair for file in change.files)
        return change

    def files_in(self, commit: Commit | None) -> list[File]:
        """The source in a commit's tree."""
        return [*filter(None, map(self._file, self._diffs.files_of(commit.hash)))] if commit else []

    def paths_in(self, commit: Commit) -> list[str]:
        """Every file in a commit's tree."""
        return [entry.path for entry in self._diffs.files_of(commit.hash)]

    def parse(self, files: Iterable[FileChange]) -> None:
        """Compute many edits at once, which is quicker than one by one. The oldest should come first."""
        unparsed = (file for file in files if not file.contents.is_at_hand)
        self._edits.prepare(file.pair for file in sorted(unparsed, key=lambda file: file.path))

    def _filled(self, change: Change, diffs: list[FileDiff] | None, end: str) -> Change:
        if diffs is None:
            change.is_known, diffs = False, [FileDiff(None, entry) for entry in self._diffs.files_of(end)]
        return self.of_diffs(change, diffs)

    def _file(self, entry: Entry | None) -> File | None:
        if entry is None:
            return None
        kind = self._kind(entry.path, entry.executable)
        if not kind.language or kind.left_out:
            return None
        return File(entry.path, entry.blob, kind.language, kind.is_product, kind.is_vouched_for)
