"""A review's annotations, in the forms that GitHub, GitLab and a commit hook show."""

import re
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from astonish.core.findings import Annotation, Finding, Review
from astonish.core.git import as_unicode, encode_path
from astonish.core.text import counted, printable
from astonish.report.review import percent

RULE = "risky-line"
_TITLE = "Worth a close look"
_DESCRIPTION = (
    "This change is likelier than usual to need a later fix, going by this repository's history, and this "
    "line is among the likeliest places for the fault."
)
_HELP = (
    "Read the line and its function with care. This is a ranking, not a detected bug. To dismiss it, put the "
    "comment `astonish: ignore` on the line, or add its fingerprint to `dismissed` in the settings."
)
_LONGEST_TOKEN, _LONGEST_CODE, _MOST_COMMITS = 40, 120, 10


def message(annotation: Annotation) -> str:
    line = annotation.line
    peak = max(line.surprising, key=lambda token: token.bits, default=None)
    parts = [
        f"This change has a {percent(annotation.change_risk)} risk of needing a fix, and this line is a "
        "likely place",
        *([f"Most surprising here: {_cut(peak.text, _LONGEST_TOKEN)}"] if peak else []),
        *annotation.reasons[:2],
        f"Fingerprint {line.fingerprint}",
    ]
    return printable(". ".join(parts) + ".")


def sarif(review: Review) -> dict[str, Any]:
    rule = {
        "id": RULE,
        "name": "RiskyLine",
        "shortDescription": {"text": _TITLE},
        "fullDescription": {"text": _DESCRIPTION},
        "help": {"text": _HELP, "markdown": _HELP},
        "defaultConfiguration": {"level": "warning"},
    }
    driver = {"name": "Astonish", "semanticVersion": version("astonish"), "rules": [rule]}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": list(map(_sarif_result, review.findings))}],
    }


def _sarif_result(annotation: Annotation) -> dict[str, Any]:
    line = annotation.line
    # Square brackets would make a link, and braces a placeholder.
    text = re.sub(r"[\\\[\]]", r"\\\g<0>", message(annotation)).replace("{", "{{").replace("}", "}}")
    place = {"uri": quote(encode_path(line.path)), "uriBaseId": "%SRCROOT%"}
    return {
        "ruleId": RULE,
        "ruleIndex": 0,
        "level": "warning",
        "message": {"text": text},
        "locations": [{"physicalLocation": {"artifactLocation": place, "region": {"startLine": line.line}}}],
        "partialFingerprints": {
            "primaryLocationLineHash": f"{line.fingerprint}:1",
            "astonish/v1": line.fingerprint,
        },
        "properties": {"risk": line.risk, "changeRisk": annotation.change_risk},
    }


def gitlab(review: Review) -> list[dict[str, Any]]:
    return [
        {
            "description": message(annotation),
            "check_name": f"astonish/{RULE}",
            "fingerprint": annotation.line.fingerprint,
            "severity": "major" if review.tripped else "minor",
            "location": {"path": as_unicode(annotation.line.path), "lines": {"begin": annotation.line.line}},
        }
        for annotation in review.findings
    ]


def github_lines(review: Review) -> Iterator[str]:
    for annotation in review.findings:
        path = _escaped(as_unicode(annotation.line.path), r"[%:,\x00-\x1f\x7f]")
        where = f"file={path},line={annotation.line.line},title=Astonish%3A {_TITLE.lower()}"
        yield f"::warning {where}::{_escaped(message(annotation), '%')}".replace("##", "#%23")


def _escaped(text: str, unsafe: str) -> str:
    return re.sub(unsafe, lambda found: f"%{ord(found[0]):02X}", text)


def brief_lines(review: Review) -> Iterator[str]:
    for annotation in review.findings:
        yield f"{printable(annotation.line.path)}:{annotation.line.line}: {message(annotation)}"


def markdown_lines(review: Review) -> Iterator[str]:
    yield "## Astonish\n"
    if whole := review.overall or (review.commits[0] if review.commits_scored == 1 else None):
        risk, usual = _plain(percent(whole.risk)), _plain(percent(whole.usual_risk))
        yield f"**{risk}** risk of needing a later fix; {usual} is usual here.\n"
        yield from (f"- {_plain(reason)}" for reason in whole.reasons)
        yield ""
    if review.tripped:
        yield f"**The gate tripped:** a commit's risk is above {review.fail_above:g}.\n"
    if review.findings:
        yield f"### {_TITLE}\n\n| Line | Code | Risk | Fingerprint |\n|---|---|--:|---|"
        for line in (annotation.line for annotation in review.findings):
            cells = _code(f"{line.path}:{line.line}"), _code(_cut(line.code.strip(), _LONGEST_CODE))
            yield f"| {' | '.join(cells)} | {_plain(percent(line.risk))} | `{line.fingerprint}` |"
    else:
        yield "No line stands out."
    if review.commits_scored > 1:
        shown = review.commits[:_MOST_COMMITS]
        yield f"\n### The riskiest of {counted(review.commits_scored, 'commit')}\n"
        yield "| Commit | Subject | Risk | Main reason |\n|---|---|--:|---|"
        yield from map(_commit_row, shown)
    yield ""
    yield from (f"<sub>{_plain(note)}</sub><br>" for note in (*review.notes, *review.warnings))


def _commit_row(finding: Finding) -> str:
    subject, risk = _code(_cut(finding.subject, _LONGEST_CODE)), _plain(percent(finding.risk))
    return f"| `{(finding.commit or '')[:10]}` | {subject} | {risk} | {_plain(finding.reasons[0])} |"


def _plain(text: str) -> str:
    """An entity means the same in Markdown and in HTML, inside a table or not."""
    return re.sub(r"[\\`*_{}\[\]<>&|~#@:$!]", lambda found: f"&#{ord(found[0])};", printable(text))


def _code(text: str) -> str:
    """GitHub makes no mentions, links or emoji inside code."""
    return f"<code>{_plain(text.expandtabs(1)).replace('.', '&#46;')}</code>"


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
