"""The rows of `function_changes`."""

from collections import Counter
from collections.abc import Iterator

from astonish.core.git import as_unicode
from astonish.history.changes import Change, FileChange
from astonish.history.edits.edit import Edit, FunctionChange, Loss
from astonish.history.edits.moves import Moved
from astonish.history.substance import moves_between_files
from astonish.mining.rows import FunctionRow
from astonish.syntax.functions import Function
from astonish.syntax.source import Source


def function_rows(commit: str, change: Change, with_code: bool) -> Iterator[FunctionRow]:
    """A row for each function whose code a commit changed."""
    moves = moves_between_files(change)
    for file in change.files:
        functions = _less_moves(file.edit, moves[file]) if file in moves else file.edit.functions
        if functions:
            yield from _rows_of_file(commit, file, functions, with_code)


def _rows_of_file(
    commit: str, file: FileChange, functions: list[FunctionChange], with_code: bool
) -> Iterator[FunctionRow]:
    old, new = file.old, file.new
    path, old_path = as_unicode(file.path), as_unicode(old.path) if old else None
    old_source, source = (file.source(old), file.source(new)) if with_code else (None, None)
    for before, after, written, removed, moved in functions:
        latest = after or before
        assert latest
        yield FunctionRow(
            commit=commit,
            change="added" if not before else "modified" if after else "deleted",
            path=path,
            name=latest.name,
            start_line=after.start_line if after else None,
            end_line=after.end_line if after else None,
            old_path=old_path,
            old_name=before.name if before else None,
            old_start_line=before.start_line if before else None,
            old_end_line=before.end_line if before else None,
            is_product=file.is_product,
            lines_written=written,
            lines_removed=removed,
            lines_moved=moved,
            blob=new.blob if new else None,
            old_blob=old.blob if old else None,
            code=_code(source, after) if source and after else None,
            old_code=_code(old_source, before) if old_source and before else None,
        )


def _less_moves(edit: Edit, moved: Moved) -> list[FunctionChange]:
    """The edit's functions, with the lines that crossed files counted as moved instead."""
    arrived = Counter(edit.written["function"][moved.written].tolist())
    # A line that moved within its file is counted already.
    gone = edit.removed["row"][moved.removed & (edit.removed["loss"] != Loss.MOVED)]
    owner: dict[int, int] = {}
    spans = [(change.before, index) for index, change in enumerate(edit.functions) if change.before]
    for before, index in sorted(spans, key=lambda span: span[0].start_line - span[0].end_line):
        owner |= dict.fromkeys(range(before.start_line - 1, before.end_line), index)  # the innermost wins
    left = Counter(owner.get(row) for row in gone.tolist())
    return [
        change._replace(
            lines_written=change.lines_written - arrived[index],
            lines_removed=change.lines_removed - left[index],
            lines_moved=change.lines_moved + max(arrived[index], left[index]),
        )
        for index, change in enumerate(edit.functions)
    ]


def _code(source: Source, function: Function) -> str:
    return b"\n".join(map(source.row, range(function.start_line - 1, function.end_line))).decode()
