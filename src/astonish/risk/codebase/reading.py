"""A change as rules read it: its rewrites, its files before and after, and the code around them."""

from dataclasses import dataclass
from functools import cached_property

from astonish.history.changes import Change, File, FileChange
from astonish.history.edits.rewrites import Rewrite
from astonish.history.git.commits import Commit
from astonish.history.opening import History
from astonish.history.substance import Substance
from astonish.risk.codebase.index import Text, WordIndex
from astonish.risk.codebase.search import Codebase
from astonish.syntax.functions import ANONYMOUS
from astonish.syntax.outline.files import Outline
from astonish.syntax.outline.lines import Line, Tokens


@dataclass(frozen=True, eq=False)
class EditedFile:
    file: FileChange
    old: Outline | None  # None for a new file
    new: Outline
    rewrites: list[Rewrite]
    fresh_rows: frozenset[int]  # written, and not merely moved or renamed

    def nearest_row(self, rewrite: Rewrite) -> int:
        """The first row that a rewrite wrote or, for a deletion, the nearest that remains."""
        if rewrite.written:
            return rewrite.written[0].row
        start = min(rewrite.new_rows.start, self.new.rows[-1])
        return start + (not self.new.text(start).strip() and bool(self.new.text(start + 1).strip()))

    def stands_alone(self, rewrite: Rewrite) -> bool:
        """Whether it could be made, or taken back, without the file's other rewrites.

        It cannot if one of them defines a name that it uses, or uses one that it defines, or has its lines.
        """
        near = (
            other
            for other in self.rewrites
            if other is not rewrite
            and (other.function == rewrite.function or not (other.function and rewrite.function))
        )
        is_tied = any(_defines_for(other, rewrite) or _defines_for(rewrite, other) for other in near)
        return not (is_tied or self.moves_lines_of(rewrite))

    def moves_lines_of(self, rewrite: Rewrite) -> bool:
        """Whether another rewrite puts in a line that this one takes out, or the reverse."""
        return any(
            _shared(rewrite.removed, other.written) or _shared(rewrite.written, other.removed)
            for other in self.rewrites
            if other is not rewrite
        )

    def deletes_function_at(self, old_row: int) -> bool:
        gone = (before for before, after, *_ in self.file.edit.functions if before and not after)
        return any(
            one.start_line <= old_row + 1 <= one.end_line and ANONYMOUS not in one.name for one in gone
        )

    def lines_changed_with(self, rewrite: Rewrite) -> int:
        """How many lines the change writes or removes in a rewrite's function, or outside all functions."""
        same = [other for other in self.rewrites if other.function == rewrite.function]
        return sum(max(len(other.removed), len(other.written)) for other in same)


def _defines_for(rewrite: Rewrite, user: Rewrite) -> bool:
    """Whether one rewrite adds or removes a name that another starts or stops using."""
    before, after = (
        {name for line in side for name in line.defined} for side in (rewrite.removed, rewrite.written)
    )
    return bool((before - after) & user.lost.keys() or (after - before) & user.gained.keys())


def _shared(lines: list[Line], others: list[Line]) -> bool:
    return not {line.tokens for line in lines if line.weight > 2}.isdisjoint(line.tokens for line in others)


class Reading:
    """A change's edits to the product's code, in the files whose substance is given."""

    def __init__(
        self, change: Change, history: History, index: WordIndex, substance: dict[FileChange, Substance]
    ) -> None:
        self._change, self._history, self._index, self._substance = change, history, index, substance
        self._outlines: dict[File, Outline | None] = {}

    @cached_property
    def files(self) -> list[EditedFile]:
        found = []
        for file in self._change.product_files:
            new = self._outline(file, file.new) if file in self._substance else None
            if new and new.rows:
                written = file.edit.written["row"][self._substance[file].weights > 0].tolist()
                fresh = frozenset(row for row in written if row in new.product_rows)
                rewrites = [one for one in file.rewrites() if one.new_rows.start <= new.product_rows.stop]
                found.append(EditedFile(file, self._outline(file, file.old), new, rewrites, fresh))
        return found

    @cached_property
    def code(self) -> Codebase:
        """The product as the change leaves it."""
        files = [*self._change.files, *self._change.renames, *self._change.outside]
        changed = [self._outline(file, file.new) for file in files if file.is_product]
        replaced = {file.old.path for file in files if file.old}
        return Codebase(self._index, self._change.base, replaced, filter(None, changed))

    @cached_property
    def written(self) -> list[Line]:
        """The lines that it writes in all its files, those outside the paths under review too."""
        outside = [rewrite for file in self._change.outside if file.is_product for rewrite in file.rewrites()]
        own = [rewrite for file in self.files for rewrite in file.rewrites]
        return [line for rewrite in (*own, *outside) for line in rewrite.written]

    @property
    def moves_files(self) -> bool:
        return bool(self._change.renames) or any(
            not (file.old and file.new) for file in self._change.product_files
        )

    @cached_property
    def written_tokens(self) -> set[Tokens]:
        return {line.tokens for line in self.written}

    def message_for(self, file: EditedFile) -> str:
        """What the commits that edit a file say. Uncommitted work says nothing."""
        return "\n".join(commit.message for commit in self._commits_to(file))

    def subjects_for(self, file: EditedFile) -> str:
        return "\n".join(commit.subject for commit in self._commits_to(file))

    def fixes_to(self, file: EditedFile) -> list[Commit]:
        """The fixes among the commits that edit a file."""
        return list(self._history.fixes.among(self._commits_to(file)))

    def _commits_to(self, file: EditedFile) -> list[Commit]:
        return [
            change.commit
            for change in self._commits
            if change.commit
            and (change is self._change or any(f.path == file.new.path for f in change.files))
        ]

    @cached_property
    def _commits(self) -> list[Change]:
        change = self._change
        if change.commit and not (change.commit.is_merge and not change.part):
            return [change]
        if change.end is None or change.base is None:
            return []
        commits = self._history.commits.between([change.base], change.end)
        return self._history.changes.of_each([commit for commit in commits if commit.has_own_change])

    def _outline(self, file: FileChange, side: File | None) -> Outline | None:
        if side and side not in self._outlines:
            unsaved = file.contents.unsaved if side is file.new else None
            text = Text(side, unsaved.source, unsaved) if unsaved else self._index.text_of(side)
            self._outlines[side] = text.outline if text else None
        return self._outlines[side] if side else None
