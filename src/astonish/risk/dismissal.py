"""Choosing the few findings that are worth showing in a pull request, and knowing each one again."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence

from astonish.core.findings import Annotation, Finding, LineFinding
from astonish.core.git import encode_path
from astonish.core.settings import Settings
from astonish.syntax.source import Source

CANDIDATE_LINES = 100
_TIMES_THE_USUAL, _HIGHEST_BAR = 1.5, 0.8
_WORTH_SHOWING = 0.5  # of the top line's risk
_MARK = re.compile(
    rb"(?:#|//|/\*|--|;|%|<!--)[ \t]*astonish:[ \t]*ignore\b(?![^\"']*[\"'][\s),;\]]*$)", re.IGNORECASE
)
_PLACE_IN_NAME = re.compile(r"@\d+(?::\d+)?$")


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


def without_place(name: str) -> str:
    return _PLACE_IN_NAME.sub("", name)


def is_marked(source: Source, row: int) -> bool:
    """By a comment on its line, or alone on the line above."""
    return bool(
        _MARK.search(source.row(row)[-500:]) or (row and _MARK.match(source.row(row - 1).lstrip()[:500]))
    )


def allowance(settings: Settings, risk: float, usual_risk: float) -> int:
    """How many findings a change gets: none if it is quiet, and only one if it is little above the usual."""
    bars = [bar for bar in (settings.report_above, settings.fail_above) if bar is not None]
    if settings.report_above is None:
        bars.append(min(_TIMES_THE_USUAL * usual_risk, _HIGHEST_BAR))
    is_notable = settings.report_above is None and risk > usual_risk
    return settings.max_findings if risk > min(bars) else min(int(is_notable), settings.max_findings)


def annotate(findings: Sequence[Finding], settings: Settings, is_gated: bool) -> list[Annotation]:
    """Dismissing a finding brings no other in its place."""
    chosen: dict[str, tuple[Finding, LineFinding]] = {}
    for finding in findings:
        most = settings.max_findings if is_gated else allowance(settings, finding.risk, finding.usual_risk)
        for line in _best_of_each_function(finding.lines)[:most]:
            chosen.setdefault(line.fingerprint, (finding, line))
    best = sorted(chosen.values(), key=lambda pair: -pair[1].risk)[: settings.max_findings]
    return [
        Annotation(line, finding.commit, finding.risk, finding.reasons)
        for finding, line in best
        if not (line.dismissed or line.fingerprint.startswith(settings.dismissed))
    ]


def _best_of_each_function(lines: Sequence[LineFinding]) -> list[LineFinding]:
    best: dict[tuple[str, str | None], LineFinding] = {}
    for line in lines[:CANDIDATE_LINES]:
        if line.risk and line.risk >= _WORTH_SHOWING * lines[0].risk:
            best.setdefault((line.path, line.function), line)
    return list(best.values())
