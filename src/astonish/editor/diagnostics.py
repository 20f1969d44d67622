"""A buffer's findings as the protocol's diagnostics and quick fixes."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from astonish.core.errors import AstonishError
from astonish.core.files import read_limited
from astonish.core.findings import RISKY_LINE, CodeEvidence, CommitEvidence, Finding, Lines
from astonish.core.limits import MAX_SOURCE_BYTES
from astonish.core.text import printable
from astonish.editor.buffers import Buffer
from astonish.editor.edits import dismissing_comment, lines_now
from astonish.report.findings import wording
from astonish.syntax.source import Source


class OpenDocument(NamedTuple):
    uri: str
    text: str  # with its own line ends


class Diagnosis:
    """The findings in one text of a buffer."""

    def __init__(
        self,
        uri: str,
        text: str,
        buffer: Buffer,
        documents: Mapping[Path, OpenDocument],
        units: Callable[[str], int],
    ) -> None:
        """`documents` are all that are open, and `units` measures a text as the client does."""
        self._uri, self._rows, self._buffer = uri, text.split("\n"), buffer
        self._documents, self._units = documents, units
        self._path, self._root = buffer.change.files[0].path, buffer.opened.root
        findings = [finding for finding in buffer.findings() if finding.line.path == self._path]
        self.other_files = {
            self._root / finding.replaces.path
            for finding in findings
            if finding.replaces and finding.replaces.path != self._path
        }
        self._findings = [*filter(None, map(self._as_it_stands, findings))]

    def diagnostics(self) -> list[types.Diagnostic]:
        return [self._diagnostic(finding) for finding in self._findings]

    def quick_fixes(self, rows: range) -> list[types.CodeAction]:
        """The fixes for the findings on some rows."""
        findings = [finding for finding in self._findings if finding.line.line - 1 in rows]
        return [fix for finding in findings for fix in self._fixes(finding)]

    def _as_it_stands(self, finding: Finding) -> Finding | None:
        """A finding with its suggestion where it now belongs. None if that place has been seen to.

        The review knows other files only as HEAD has them.
        """
        if not finding.replaces or finding.replaces.path == self._path:
            return finding
        now = Source.of(self._content(finding.replaces.path))
        lines = lines_now(self._buffer.opened, finding.replaces, now)
        return replace(finding, replaces=lines) if lines else None

    def _diagnostic(self, finding: Finding) -> types.Diagnostic:
        span = self._range(finding)
        title = wording.title(self._buffer.opened.documentation[finding.rule])
        is_ranking = finding.rule == RISKY_LINE
        return types.Diagnostic(
            span,
            f"{printable(finding.message)}\n{title}",
            types.DiagnosticSeverity.Information if is_ranking else types.DiagnosticSeverity.Warning,
            code=finding.rule,
            source="astonish",
            related_information=[self._related(evidence, span) for evidence in finding.evidence],
            data={"fingerprint": finding.line.fingerprint},
        )

    def _range(self, finding: Finding) -> types.Range:
        row = min(finding.line.line, len(self._rows)) - 1
        text = self._rows[row]
        start, end = len(text) - len(text.lstrip()), len(text)
        if token := finding.token:
            start, end = token.column - 1, token.column - 1 + len(token.text)
        return types.Range(*(types.Position(row, self._units(text[:at])) for at in (start, end)))

    def _related(
        self, evidence: CommitEvidence | CodeEvidence, span: types.Range
    ) -> types.DiagnosticRelatedInformation:
        if isinstance(evidence, CommitEvidence):  # it has no place, so it takes the finding's
            location, message = types.Location(self._uri, span), f"Commit {wording.evidence_text(evidence)}"
        else:
            start = types.Position(evidence.line - 1, 0)
            location = types.Location(self._uri_of(evidence.path), types.Range(start, start))
            message = wording.excerpt(evidence.code)
        return types.DiagnosticRelatedInformation(location, message)

    def _fixes(self, finding: Finding) -> Iterator[types.CodeAction]:
        row = finding.line.line - 1
        if finding.suggestion is not None and (lines := finding.replaces):
            title = f"Apply the edit that {finding.rule} suggests to {wording.place_of(lines)}"
            span = self._whole(lines, with_line_end=not finding.suggestion)
            yield self._action(title, finding, lines.path, types.TextEdit(span, finding.suggestion))
        if comment := dismissing_comment(self._buffer, row):
            span = types.Range(types.Position(row, 0), types.Position(row, 0))
            title = f"Dismiss {finding.rule} here with a comment"
            yield self._action(title, finding, self._path, types.TextEdit(span, f"{comment}\n"))

    def _whole(self, lines: Lines, with_line_end: bool) -> types.Range:
        end = types.Position(lines.end_line, 0)
        if not with_line_end:
            last = Source.of(self._content(lines.path)).row(lines.end_line - 1)
            end = types.Position(lines.end_line - 1, self._units(last.decode()))
        return types.Range(types.Position(lines.start_line - 1, 0), end)

    def _action(self, title: str, finding: Finding, path: str, edit: types.TextEdit) -> types.CodeAction:
        if b"\r\n" in self._content(path):
            edit = types.TextEdit(edit.range, edit.new_text.replace("\n", "\r\n"))
        return types.CodeAction(
            title,
            types.CodeActionKind.QuickFix,
            diagnostics=[self._diagnostic(finding)],
            edit=types.WorkspaceEdit(changes={self._uri_of(path): [edit]}),
        )

    def _uri_of(self, path: str) -> str:
        """The client's own name for a file if it is open, since the client may reach it through a link."""
        document = self._documents.get(self._root / path)
        return document.uri if document else (self._root / path).as_uri()

    def _content(self, path: str) -> bytes:
        """A file as the user sees it: its buffer, or else what is on disk. Empty if it has gone."""
        if document := self._documents.get(self._root / path):
            return document.text.encode(errors="replace")
        try:
            return read_limited(self._root / path, MAX_SOURCE_BYTES)
        except AstonishError:
            return b""
