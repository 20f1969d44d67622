"""An unsaved buffer, judged as a change to its committed file, without git or the disk."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from astonish.core.limits import MAX_SOURCE_BYTES
from astonish.core.text import printable
from astonish.editor.project import Committed, Project
from astonish.history.alignment import common_runs
from astonish.history.comparison import compare
from astonish.history.edits import CodeDelta, Edit
from astonish.risk.dismissal import allowance, fingerprints, is_marked
from astonish.risk.expectations import Expectations, TokenSurprise
from astonish.risk.features import HAZARD
from astonish.risk.measuring import FileChange, measure_change
from astonish.risk.norms import z_scores
from astonish.risk.ranking import function_names
from astonish.risk.reasons import explain
from astonish.risk.training import prior
from astonish.syntax.detection import why_unreadable
from astonish.syntax.document import Document, Hunk
from astonish.syntax.source import Source

_ODD_Z = 2.0  # a line this unusual is marked even in a quiet change


@dataclass(frozen=True)
class Mark:
    row: int
    message: str
    fingerprint: str
    is_loud: bool  # the whole change is riskier than usual


@dataclass(frozen=True)
class Buffer:
    project: Project
    committed: Committed
    document: Document
    edit: Edit
    delta: CodeDelta

    @classmethod
    def of(cls, project: Project, committed: Committed, text: str) -> "Buffer | None":
        """None for what `risk` would not score."""
        source, old, kind = Source.of(text.encode(errors="replace")), committed.document, committed.kind
        if not kind.language or kind.left_out or len(source.text) > MAX_SOURCE_BYTES:
            return None
        if why_unreadable(source.text, source.line_starts):
            return None
        hunks = _hunks(old.source if old else Source.of(b""), source)
        # Text is often broken in mid-edit, and parsing it afresh each time would be slow.
        new, reread = (
            old.edited(source, hunks, exact=False) if old else (Document.of(source, kind.language), [])
        )
        return cls(
            project,
            committed,
            new,
            *compare(old, new, (old.source.rows if old else 0, source.rows), hunks, reread),
        )

    def marks(self) -> list[Mark]:
        (judge, settings), file = (self.project.judge, self.project.settings), self.committed
        changed = FileChange(
            0,
            file.lineage,
            file.kind.language,
            file.kind.is_product,
            self.edit,
            lambda: self.delta,
            file.past,
        )
        change, found = measure_change([changed], lambda: self.project.model)
        if not len(lines := found.lines) or not file.kind.is_product:
            return []
        change[HAZARD] = prior("default").line.hazards(lines, np.zeros(len(lines), np.intp), 1)
        risk, z = float(judge.change_risk(change, change)[0]), z_scores(lines, judge.norms)
        likeliest = allowance(settings, risk, judge.usual_risk)
        is_odd = np.isin(np.arange(len(lines)), found.marks["line"]) & (z >= _ODD_Z)
        order = np.argsort(-judge.line.shares(lines), kind="stable")
        chosen = [*dict.fromkeys([*order[:likeliest].tolist(), *order[is_odd[order]].tolist()])][
            : settings.max_findings
        ]
        reasons = explain(judge.change, change, change, lines, False)[:2] if chosen else []
        prints = fingerprints(file.path, function_names(self.edit, lines), lines["text"].tolist())
        return [
            Mark(
                int(lines["row"][index]),
                printable(
                    f"{'Unusual for this project' if is_odd[index] else 'A likely place for a fault'} "
                    f"({lines['bits'][index]:.0f} bits). This file's change has a {risk:.0%} risk of "
                    f"needing a fix. {'. '.join(reasons)}."
                ),
                prints[index],
                likeliest > 0,
            )
            for index in chosen
            if not is_marked(self.document.source, int(lines["row"][index]))
            and not prints[index].startswith(settings.dismissed)
        ]

    def surprise_at(self, row: int, character: int) -> tuple[TokenSurprise, float] | None:
        """The token there, and the bits of its whole line."""
        model, file = self.project.model, (self.committed.lineage, self.committed.kind.language)
        is_new = row in self.edit.written["row"]
        code = self.delta.learned.select(self.delta.is_written) if is_new else self._expectations.code
        code = code if is_new else code.select(code.lines["row"] == row)
        wanted = np.flatnonzero(code.lines["row"].repeat(code.lines["tokens"]) == row)
        # A committed line must not vouch for itself.
        model.learn(code, *file, -1 * (not is_new))
        try:
            tokens = list(self._expectations.of(model, code, wanted)) if len(wanted) else []
        finally:
            model.learn(code, *file, int(not is_new))
        token = next((token for token in tokens if token.start <= character < token.end), None)
        return token and (token, sum(each.bits for each in tokens))

    @cached_property
    def _expectations(self) -> Expectations:
        return Expectations(self.document, self.committed.lineage, self.committed.kind.language)


def _hunks(old: Source, new: Source) -> list[Hunk]:
    numbers: dict[bytes, int] = {}
    before, after = (
        [numbers.setdefault(side.text[a:b], len(numbers)) for a, b in pairwise(side.line_starts.tolist())]
        for side in (old, new)
    )
    hunks, old_at, new_at = [], 0, 0
    for old_start, new_start, size in [*common_runs(before, after), (len(before), len(after), 0)]:
        if (old_at, new_at) != (old_start, new_start):
            hunks.append(Hunk(old_at, old_start, new_at, new_start))
        old_at, new_at = old_start + size, new_start + size
    return hunks
