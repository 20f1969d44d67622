"""An unsaved buffer, reviewed as a change to its committed file."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from astonish.core.findings import RISKY_LINE, ChangeReview, RankedLine
from astonish.core.limits import MAX_SOURCE_BYTES
from astonish.core.text import percent, printable
from astonish.editor.project import Committed, OpenProject
from astonish.history.changes import Change, Contents, File, FileChange
from astonish.history.edits.comparison import compare
from astonish.risk.features.expectations import Expectations, TokenSurprise
from astonish.risk.findings import CANDIDATE_LINES, worth_showing
from astonish.risk.pipeline import review
from astonish.syntax.code import NO_CODE
from astonish.syntax.document import Document
from astonish.syntax.source import Source

_ODD_Z = 2.0  # a line this unusual is pointed out even in a quiet change
_UNSAVED = "unsaved"  # in the place of a blob's name


@dataclass(frozen=True)
class Mark:
    row: int
    message: str
    fingerprint: str
    is_finding: bool  # and not merely an odd line


@dataclass(frozen=True)
class Buffer:
    opened: OpenProject
    document: Document
    change: Change

    @classmethod
    def of(cls, opened: OpenProject, committed: Committed, text: str) -> "Buffer | None":
        """None for what `risk` would not score."""
        source, old, kind = Source.of(text.encode(errors="replace")), committed.document, committed.kind
        if not kind.language or kind.left_out or len(source.text) > MAX_SOURCE_BYTES:
            return None
        unsaved = File(committed.path, _UNSAVED, kind.language, kind.is_product, kind.is_vouched_for)
        language, skipped = unsaved.content.language_to_read(source)
        if skipped:
            return None
        old_source = old.source if old else Source.of(b"")
        hunks = opened.hunks(old_source, source)
        # Text is often broken in mid-edit, and parsing it afresh each time would be slow.
        if old and old.language == language:
            new, reread = old.edited(source, hunks, exact=False)
        else:
            new, reread = Document.of(source, language), [range(source.rows)]
        edit, delta = compare(old, new, (old_source.rows, source.rows), hunks, reread)
        contents = Contents(
            edit=lambda _: edit,
            delta=lambda _: delta,
            blob=lambda name: source.text if name == _UNSAVED else old_source.text,
            is_at_hand=True,
        )
        file = FileChange(committed.file, unsaved, contents)
        return cls(opened, new, Change("Unsaved changes", opened.head, files=[file], entries=1))

    def marks(self) -> list[Mark]:
        """The review's findings, and then the oddest of its other lines."""
        project = self.opened.project
        with self.opened.lock:
            if self.opened.is_closed:
                return []
            reviewed = review(self.change, project, self.opened.model, top=CANDIDATE_LINES)
        findings = worth_showing(reviewed.findings, project.settings)
        marks = [
            _mark(f.line, _ranked(reviewed, f.line) if f.rule == RISKY_LINE else f.message, is_finding=True)
            for f in findings
        ]
        taken = {finding.line.line for finding in reviewed.findings}
        odd = [line for line in reviewed.lines if _is_odd(line) and line.line not in taken]
        room = max(project.settings.max_findings - len(taken), 0) if self.change.product_files else 0
        return marks + [
            _mark(line, _ranked(reviewed, line), is_finding=False)
            for line in odd[:room]
            if not line.dismissed
        ]

    def surprise_at(self, row: int, character: int) -> tuple[TokenSurprise, float] | None:
        """The token there, and the bits of its whole line."""
        (file,) = self.change.files
        is_new = row in file.edit.written["row"]
        whole = self._expectations.code
        code = file.delta.written if is_new else whole.select(whole.lines["row"] == row)
        wanted = np.flatnonzero(code.lines["row"].repeat(code.lines["tokens"]) == row)
        with self.opened.lock:
            if self.opened.is_closed or not len(wanted):
                return None
            model = self.opened.project.counts.model_for(self.change, file)
            with model.without(NO_CODE if is_new else code):
                tokens = list(self._expectations.of(model, code, wanted))
        token = next((token for token in tokens if token.start <= character < token.end), None)
        return token and (token, sum(each.bits for each in tokens))

    @cached_property
    def _expectations(self) -> Expectations:
        return Expectations(self.document)


def _is_odd(line: RankedLine) -> bool:
    return bool(line.surprising) and line.z >= _ODD_Z


def _ranked(reviewed: ChangeReview, line: RankedLine) -> str:
    what = "Unusual for this project" if _is_odd(line) else "A likely place for a fault"
    return (
        f"{what} ({line.bits:.0f} bits). This file's change has a {percent(reviewed.risk)} risk of needing a "
        f"fix. {'. '.join(reviewed.reasons[:2])}."
    )


def _mark(line: RankedLine, message: str, is_finding: bool) -> Mark:
    return Mark(line.line - 1, printable(message), line.fingerprint, is_finding)
