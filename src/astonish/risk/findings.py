"""Knowing a finding again, dismissing it, and choosing those to show."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from astonish.core.findings import RISKY_LINE, Finding, ReplacedCode
from astonish.core.git import encode_path
from astonish.core.settings import Settings
from astonish.syntax.document import Document
from astonish.syntax.functions import Function, undecorated, without_place
from astonish.syntax.source import Source

DISMISSAL = "astonish: ignore"
_MARK = re.compile(
    rb"(?:#|//|/\*|--|;|%|<!--)[ \t]*astonish:[ \t]*ignore\b(?![^\"']*[\"'][\s),;\]]*$)", re.IGNORECASE
)


def fingerprints(path: str, functions: Sequence[str | None], texts: Sequence[int]) -> list[str]:
    """The fingerprints of a file's changed lines, from their functions and their tokens' hashes.

    No line number or commit goes in, so they outlast a rebase. Users store them: never change the recipe.
    """
    seen, found = Counter[str](), []
    for function, text in zip(functions, texts, strict=True):
        key = f"{path}\0{without_place(function or '')}\0{text}"
        found.append(hashlib.sha256(encode_path(f"{key}\0{seen[key]}")).hexdigest()[:16])
        seen[key] += 1
    return found


def names_to_fingerprint(path: str, source: Source, functions: Sequence[Function | None]) -> list[str | None]:
    """The functions' names. Stored fingerprints spell those in a C header as C++ does, with their types."""
    starts = [f.start_line - 1 for f in functions if f and path.lower().endswith(".h") and "(" not in f.name]
    found = Document.of(source, "cpp").read(np.isin(np.arange(source.rows), starts))[1] if starts else []
    as_cpp = {(f.first_row + 1, undecorated(f.name)): f.name for f in found}
    return [f and as_cpp.get((f.start_line, without_place(f.name)), f.name) for f in functions]


def is_dismissed(settings: Settings, fingerprint: str, source: Source, row: int) -> bool:
    """Whether the settings list a line's fingerprint, or a comment on it or alone above it dismisses it."""
    if fingerprint.startswith(settings.dismissed):
        return True
    return row < source.rows and bool(
        _MARK.search(source.row(row)[-500:]) or (row and _MARK.match(source.row(row - 1).lstrip()[:500]))
    )


def with_dismissal(finding: Finding, settings: Settings, source: Source) -> Finding:
    """The finding, marked as dismissed if it is. `source` is the file that its line is in."""
    line = finding.line
    dismissed = is_dismissed(settings, line.fingerprint, source, line.line - 1)
    return replace(finding, line=replace(line, dismissed=dismissed))


def shown_and_dismissed(
    findings: Iterable[Finding], settings: Settings
) -> tuple[list[Finding], list[Finding]]:
    """Each finding once: those of rules, and then the riskiest lines. None takes a dismissed one's place."""
    distinct: dict[tuple[str, str], Finding] = {}
    for finding in findings:
        distinct.setdefault((finding.rule, finding.line.fingerprint), finding)
    by_rules = [finding for finding in distinct.values() if finding.rule != RISKY_LINE]
    ranked = sorted((f for f in distinct.values() if f.rule == RISKY_LINE), key=lambda f: -f.line.risk)
    chosen = by_rules + ranked[: settings.max_findings]
    return [f for f in chosen if not f.line.dismissed], [f for f in chosen if f.line.dismissed]


def replaced_code(findings: Iterable[Finding], source_of: Callable[[str], Source]) -> ReplacedCode:
    """The text that the findings' suggestions would replace. `source_of` gives a file by its path."""
    found: ReplacedCode = {}
    for finding in findings:
        if (lines := finding.replaces) and lines.start_line <= (source := source_of(lines.path)).rows:
            text = source.text_of((lines.start_line, lines.end_line))
            found[finding.commit, lines] = text.decode(errors="replace").removesuffix("\n")
    return found
