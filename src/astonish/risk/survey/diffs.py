"""A commit's diff as the report shows it: its riskiest hunks, with each new token's surprise."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array
from astonish.core.findings import ChangeReview
from astonish.history.changes import Change, FileChange
from astonish.models.project import FileModel
from astonish.risk.features.expectations import Expectations, TokenSurprise
from astonish.risk.project import Project
from astonish.syntax.document import Hunk
from astonish.syntax.source import Source

_MOST_ROWS, _MOST_FILES, _ROWS_OF_A_HUNK, _CONTEXT, _WIDEST = 120, 6, 40, 2, 240
_WORTH_SHOWING = 0.05  # of the top line's risk

Piece = (
    tuple[str] | tuple[str, float, list[tuple[str, float]]]
)  # text; or a token, its bits, and the expected


class DiffRow(NamedTuple):
    mark: str  # "+", "-", " ", or "…" for a gap
    line: int
    risk: float
    pieces: list[Piece]


@dataclass(frozen=True)
class FileDiff:
    path: str
    rows: list[DiffRow]


def shaded_diff(change: Change, project: Project, reviewed: ChangeReview) -> list[FileDiff]:
    """From a review that lists all of the change's lines."""
    risks = {file.path: np.zeros(file.edit.rows + 1) for file in change.files}
    for line in reviewed.lines:
        risks[line.path][line.line - 1] += line.risk
    windows = []
    for file in change.files:
        edit, by_row = file.edit, risks[file.path]
        for hunk in map(Hunk._make, edit.hunks.tolist() if len(edit.written) else ()):
            for start in range(hunk.new_start, hunk.new_end, _ROWS_OF_A_HUNK):
                end = min(start + _ROWS_OF_A_HUNK, hunk.new_end)
                removed = range(hunk.old_start, hunk.old_end)[
                    : _ROWS_OF_A_HUNK // 2 * (start == hunk.new_start)
                ]
                windows.append((float(by_row[start:end].max()), file, range(start, end), removed))
    chosen: dict[FileChange, list[tuple[range, range]]] = {}
    room = _MOST_ROWS
    for risk, file, added, removed in sorted(windows, key=lambda window: -window[0]):
        fits = room > 0 and (file in chosen or len(chosen) < _MOST_FILES)
        if fits and risk > _WORTH_SHOWING * reviewed.lines[0].risk:
            chosen.setdefault(file, []).append((added, removed))
            room -= len(added) + len(removed) + 2 * _CONTEXT
    return [
        _file_diff(file, project.counts.model_for(change, file), parts, risks[file.path])
        for file, parts in chosen.items()
    ]


def _file_diff(
    file: FileChange, model: FileModel, parts: list[tuple[range, range]], risks: Array
) -> FileDiff:
    assert file.new
    new, old = file.source(file.new), file.source(file.old)
    written, is_added = file.delta.written, file.edit.is_added
    shown = np.isin(written.lines["row"], [row for added, _ in parts for row in added]).repeat(
        written.lines["tokens"]
    )
    expectations = Expectations(file.document(file.new))
    tokens: dict[int, list[TokenSurprise]] = {}
    for token in expectations.of(model, written, np.flatnonzero(shown)):
        tokens.setdefault(token.row, []).append(token)
    removed_above = {added.start: removed for added, removed in parts}
    wanted = {
        row
        for added, _ in parts
        for row in range(max(added.start - _CONTEXT, 0), min(added.stop + _CONTEXT, new.rows))
    }
    rows: list[DiffRow] = []
    for row in sorted(wanted):
        if rows and row - 1 not in wanted:
            rows.append(DiffRow("…", 0, 0, []))
        rows += [DiffRow("-", gone + 1, 0, _pieces(old, gone, [])) for gone in removed_above.get(row, ())]
        mark, risk = "+" if is_added[row] else " ", round(float(risks[row]), 4)
        rows.append(DiffRow(mark, row + 1, risk, _pieces(new, row, tokens.get(row, []))))
    return FileDiff(file.path, rows)


def _pieces(source: Source, row: int, tokens: list[TokenSurprise]) -> list[Piece]:
    text, at = source.row(row).decode(), 0
    text = text if len(text) <= _WIDEST else f"{text[:_WIDEST]}…"
    pieces: list[Piece] = []
    for token in tokens:
        pieces += [(text[at : token.start],), (text[token.start : token.end], token.bits, token.expected)]
        at = token.end
    return [piece for piece in (*pieces, (text[at:],)) if piece[0]]
