"""A commit's diff as the report shows it: its riskiest hunks, with each new token's surprise."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array
from astonish.history.commits import Commit
from astonish.history.versions import Version
from astonish.risk.expectations import Expectations, TokenSurprise
from astonish.risk.facts import Facts
from astonish.syntax.detection import SCRIPT, interpreter_of
from astonish.syntax.document import Document, Hunk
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


def shaded_diff(facts: Facts, commit: Commit, line_risks: Array) -> list[FileDiff]:
    lines, history = facts.lines(commit).lines, facts.history
    windows = []
    for version, edit in history.changes(commit):
        own = lines["version"] == version.id
        by_row = np.zeros(edit.rows + 1)
        by_row[lines["row"][own]] = line_risks[own]
        for hunk in map(Hunk._make, edit.hunks.tolist() if own.any() else ()):
            for start in range(hunk.new_start, hunk.new_end, _ROWS_OF_A_HUNK):
                end = min(start + _ROWS_OF_A_HUNK, hunk.new_end)
                removed = range(hunk.old_start, hunk.old_end)[
                    : _ROWS_OF_A_HUNK // 2 * (start == hunk.new_start)
                ]
                windows.append((float(by_row[start:end].max()), version, range(start, end), removed, by_row))
    chosen: dict[Version, list[tuple[range, range]]] = {}
    risks, room = {}, _MOST_ROWS
    for risk, version, added, removed, by_row in sorted(windows, key=lambda window: -window[0]):
        if (
            risk > _WORTH_SHOWING * line_risks.max()
            and room > 0
            and (version in chosen or len(chosen) < _MOST_FILES)
        ):
            chosen.setdefault(version, []).append((added, removed))
            risks[version], room = by_row, room - len(added) - len(removed) - 2 * _CONTEXT
    return [_file_diff(facts, version, parts, risks[version]) for version, parts in chosen.items()]


def _file_diff(facts: Facts, version: Version, parts: list[tuple[range, range]], risks: Array) -> FileDiff:
    history, before = facts.history, facts.history.versions.before(version)
    contents = history.objects.reader.read([version.blob, *([before.blob] if before else [])])
    new, old = (Source.of(contents.get(side.blob, b"") if side else b"") for side in (version, before))
    delta, is_added = history.delta(version), np.zeros(new.rows, bool)
    for *_, start, end in history.edit(version.steps[0].edit).hunks.tolist():
        is_added[start:end] = True
    written = delta.learned.select(delta.is_written)
    shown = np.isin(written.lines["row"], [row for added, _ in parts for row in added]).repeat(
        written.lines["tokens"]
    )
    language = interpreter_of(new.text) if version.language == SCRIPT else version.language
    expectations = Expectations(Document.of(new, str(language)), version.lineage, version.language)
    tokens: dict[int, list[TokenSurprise]] = {}
    for token in expectations.of(facts.model.at(version.commit.parent), written, np.flatnonzero(shown)):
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
    return FileDiff(version.path, rows)


def _pieces(source: Source, row: int, tokens: list[TokenSurprise]) -> list[Piece]:
    text, at = source.row(row).decode(), 0
    text = text if len(text) <= _WIDEST else f"{text[:_WIDEST]}…"
    pieces: list[Piece] = []
    for token in tokens:
        pieces += [(text[at : token.start],), (text[token.start : token.end], token.bits, token.expected)]
        at = token.end
    return [piece for piece in (*pieces, (text[at:],)) if piece[0]]
