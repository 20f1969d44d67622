"""Choosing the few findings that are worth showing, and knowing each one again."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from astonish.core.findings import RISKY_LINE, ChangeReview, Finding, RankedLine
from astonish.core.git import encode_path
from astonish.core.settings import Settings
from astonish.core.text import percent, shortened
from astonish.syntax.document import Document
from astonish.syntax.functions import Function, undecorated, without_place
from astonish.syntax.source import Source

CANDIDATE_LINES = 100
_TIMES_THE_USUAL, _HIGHEST_BAR = 1.5, 0.8
_WORTH_SHOWING = 0.5  # of the top line's risk
_LONGEST_TOKEN = 40
_MARK = re.compile(
    rb"(?:#|//|/\*|--|;|%|<!--)[ \t]*astonish:[ \t]*ignore\b(?![^\"']*[\"'][\s),;\]]*$)", re.IGNORECASE
)


def fingerprints(path: str, functions: Sequence[str | None], texts: Sequence[int]) -> list[str]:
    """For a file's changed lines, from their functions and the hashes of their tokens.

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


def risky_lines(reviewed: ChangeReview, most: int) -> list[Finding]:
    """Findings for a change's likeliest lines, at most one a function. Dismissed ones keep their places."""
    best: dict[tuple[str, str | None], RankedLine] = {}
    for line in reviewed.lines[:CANDIDATE_LINES]:
        if line.risk and line.risk >= _WORTH_SHOWING * reviewed.lines[0].risk:
            best.setdefault((line.path, line.function), line)
    return [
        Finding(
            rule=RISKY_LINE,
            line=line,
            message=_message(reviewed, line),
            commit=reviewed.commit,
            change_risk=reviewed.risk,
            reasons=reviewed.reasons,
        )
        for line in list(best.values())[:most]
    ]


def allowance(settings: Settings, risk: float, usual_risk: float) -> int:
    """How many risky lines a change gets: none if it is quiet, and one if it is little above the usual."""
    bars = [bar for bar in (settings.report_above, settings.fail_above) if bar is not None]
    if settings.report_above is None:
        bars.append(min(_TIMES_THE_USUAL * usual_risk, _HIGHEST_BAR))
    is_notable = settings.report_above is None and risk > usual_risk
    return settings.max_findings if risk > min(bars) else min(int(is_notable), settings.max_findings)


def worth_showing(findings: Iterable[Finding], settings: Settings) -> list[Finding]:
    """Each finding once: those of rules, and then the riskiest lines. None takes a dismissed one's place."""
    distinct: dict[tuple[str, str], Finding] = {}
    for finding in findings:
        distinct.setdefault((finding.rule, finding.line.fingerprint), finding)
    by_rules = [finding for finding in distinct.values() if finding.rule != RISKY_LINE]
    ranked = sorted((f for f in distinct.values() if f.rule == RISKY_LINE), key=lambda f: -f.line.risk)
    return [finding for finding in by_rules + ranked[: settings.max_findings] if not finding.line.dismissed]


def _message(reviewed: ChangeReview, line: RankedLine) -> str:
    peak = max(line.surprising, key=lambda token: token.bits, default=None)
    place = "the deletion here" if line.deleted else "this line"
    parts = [
        f"This change has a {percent(reviewed.risk)} risk of needing a fix, and {place} is a likely place",
        *([f"Deleted: {shortened(line.deleted[0].strip(), 2 * _LONGEST_TOKEN)}"] if line.deleted else []),
        *([f"Most surprising here: {shortened(peak.text, _LONGEST_TOKEN)}"] if peak else []),
        *reviewed.reasons[:2],
    ]
    return ". ".join(parts) + "."
