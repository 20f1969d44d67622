"""The edits that quick fixes make, fitted to files as they are now."""

from dataclasses import replace

from astonish.core.findings import Lines
from astonish.editor.buffers import Buffer
from astonish.editor.project import OpenProject
from astonish.history.edits.comparison import compare
from astonish.risk.findings import DISMISSAL
from astonish.syntax.document import Hunk
from astonish.syntax.source import Source

_COMMENTS = ("// {}", "# {}", "-- {}", "; {}", "% {}", "/* {} */")


def lines_now(opened: OpenProject, lines: Lines, now: Source) -> Lines | None:
    """Where some lines of HEAD are in their file's present text. None once an edit has touched them."""
    with opened.lock:
        if opened.is_closed:
            return None
        committed = opened.source_at_head(lines.path)
    shift = 0
    for hunk in opened.hunks(committed, now) if committed.text != now.text else ():
        if hunk.old_end < lines.start_line - 1:
            shift = hunk.new_end - hunk.old_end
        elif hunk.old_start <= lines.end_line:  # next to them counts, since a suggestion may add a line
            return None
    return replace(lines, start_line=lines.start_line + shift, end_line=lines.end_line + shift)


def dismissing_comment(buffer: Buffer, row: int) -> str | None:
    """A line to put above a row to dismiss its findings. None where any would be code, as in a string."""
    document, source = buffer.document, buffer.document.source
    if row >= source.rows or (row and source.row(row - 1).endswith(b"\\")):
        return None
    code, start, hunks = source.row(row), source.line_starts[row], [Hunk(row, row, row, row + 1)]
    indentation = code[: len(code) - len(code.lstrip())].decode()
    for form in _COMMENTS:
        comment = indentation + form.format(DISMISSAL)
        commented = Source.of(source.text[:start] + f"{comment}\n".encode() + source.text[start:])
        after, reread = document.edited(commented, hunks, exact=False)
        edit, _ = compare(document, after, (source.rows, commented.rows), hunks, reread)
        if not edit.changes_code and after.has_error <= document.has_error:
            return comment
    return None
