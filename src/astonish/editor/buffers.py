"""An unsaved buffer, reviewed as a change to its committed file."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from astonish.core.findings import Finding
from astonish.core.limits import MAX_SOURCE_BYTES
from astonish.editor.project import Committed, OpenProject
from astonish.history.changes import Change, Contents, File, FileChange
from astonish.history.edits.comparison import compare
from astonish.risk.features.expectations import Expectations, TokenSurprise
from astonish.risk.findings import shown_and_dismissed
from astonish.risk.pipeline import review, rule_findings
from astonish.risk.risky_lines import CANDIDATE_LINES, reporting_bar
from astonish.syntax.code import NO_CODE
from astonish.syntax.document import Document
from astonish.syntax.source import Source

_UNSAVED = "unsaved"  # in the place of a blob's name


@dataclass(frozen=True)
class Buffer:
    opened: OpenProject
    document: Document
    change: Change

    @classmethod
    def of(cls, opened: OpenProject, committed: Committed, text: str) -> "Buffer | None":
        """A file's unsaved text, compared with HEAD. None for what `risk` would not score."""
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
            unsaved=new,
        )
        file = FileChange(committed.file, unsaved, contents)
        return cls(opened, new, Change("Unsaved changes", opened.head, files=[file], entries=1))

    def findings(self) -> list[Finding]:
        """What `risk` would show if the buffer were saved."""
        opened, project = self.opened, self.opened.project
        with opened.lock:
            if opened.is_closed:
                return []
            if reporting_bar(project.settings) is None:  # the ranking would go unused
                found = rule_findings(self.change, project, opened.rules)
            else:
                found = review(self.change, project, opened.model, opened.rules, CANDIDATE_LINES).findings
        return shown_and_dismissed(found, project.settings)[0]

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
