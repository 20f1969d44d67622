"""A review's findings, in the forms that GitHub, GitLab and a commit hook show."""

import re
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from astonish.core.findings import RISKY_LINE, ChangeReview, Finding, RankedLine, Review
from astonish.core.git import as_unicode, encode_path
from astonish.core.text import counted, percent, printable, shortened

_TITLE = "Worth a close look"
_DESCRIPTION = (
    "This change is likelier than usual to need a later fix, and this line is among the likeliest places "
    "for the fault."
)
_HELP = (
    "Read the line and its function with care. This is a ranking, not a detected bug. To dismiss it, put the "
    "comment `astonish: ignore` on the line, or add its fingerprint to `dismissed` in the settings."
)
_LONGEST_CODE, _MOST_COMMITS, _MOST_DELETIONS, _MOST_FILES = 120, 10, 3, 20


def message(finding: Finding) -> str:
    return printable(f"{finding.message} Fingerprint {finding.line.fingerprint}.")


def unscored_summary(review: Review) -> list[str]:
    """A sentence for each reason that source was passed over for."""
    by_reason: dict[str, list[str]] = {}
    for file in review.unscored:
        by_reason.setdefault(file.reason, []).append(file.path)
    return [
        printable(
            f"Not scored ({reason}): {', '.join(paths[:3])}"
            + (f" and {len(paths) - 3:,} more." if paths[3:] else ".")
        )
        for reason, paths in by_reason.items()
    ]


def sarif(review: Review) -> dict[str, Any]:
    rules = [_sarif_rule(RISKY_LINE, _TITLE, _DESCRIPTION, _HELP)]
    rules += [_sarif_rule(rule, text.partition("\n")[0], text, text) for rule, text in review.rules.items()]
    driver = {"name": "Astonish", "semanticVersion": version("astonish"), "rules": rules}
    results = [_sarif_result(finding, [RISKY_LINE, *review.rules]) for finding in review.findings]
    notices = [
        {"level": "warning", "message": {"text": _sarif_text(text)}} for text in unscored_summary(review)
    ]
    invocation = {"executionSuccessful": True, "toolExecutionNotifications": notices}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "invocations": [invocation], "results": results}],
    }


def _sarif_text(text: str) -> str:
    """Square brackets would make a link, and braces a placeholder."""
    return re.sub(r"[\\\[\]]", r"\\\g<0>", text).replace("{", "{{").replace("}", "}}")


def _sarif_rule(rule: str, title: str, description: str, advice: str) -> dict[str, Any]:
    return {
        "id": rule,
        "name": rule.title().replace("-", ""),
        "shortDescription": {"text": title},
        "fullDescription": {"text": description},
        "help": {"text": advice, "markdown": advice},
        "defaultConfiguration": {"level": "warning"},
    }


def _sarif_result(finding: Finding, rules: list[str]) -> dict[str, Any]:
    line = finding.line
    place = {"uri": quote(encode_path(line.path)), "uriBaseId": "%SRCROOT%"}
    return {
        "ruleId": finding.rule,
        "ruleIndex": rules.index(finding.rule),
        "level": "warning",
        "message": {"text": _sarif_text(message(finding))},
        "locations": [{"physicalLocation": {"artifactLocation": place, "region": {"startLine": line.line}}}],
        "partialFingerprints": {
            "primaryLocationLineHash": f"{line.fingerprint}:1",
            "astonish/v1": line.fingerprint,
        },
        "properties": {"risk": line.risk, "changeRisk": finding.change_risk},
    }


def gitlab(review: Review) -> list[dict[str, Any]]:
    return [
        {
            "description": message(finding),
            "check_name": f"astonish/{finding.rule}",
            "fingerprint": finding.line.fingerprint,
            "severity": "major" if review.tripped else "minor",
            "location": {"path": as_unicode(finding.line.path), "lines": {"begin": finding.line.line}},
        }
        for finding in review.findings
    ]


def github_lines(review: Review) -> Iterator[str]:
    for finding in review.findings:
        path = _escaped(as_unicode(finding.line.path), r"[%:,\x00-\x1f\x7f]")
        where = f"file={path},line={finding.line.line},title=Astonish%3A {_TITLE.lower()}"
        yield f"::warning {where}::{_escaped(message(finding), '%')}".replace("##", "#%23")
    for text in unscored_summary(review):
        yield f"::notice title=Astonish::{_escaped(text, '%')}".replace("##", "#%23")


def _escaped(text: str, unsafe: str) -> str:
    return re.sub(unsafe, lambda found: f"%{ord(found[0]):02X}", text)


def brief_lines(review: Review) -> Iterator[str]:
    for finding in review.findings:
        yield f"{printable(finding.line.path)}:{finding.line.line}: {message(finding)}"
    yield from unscored_summary(review)


def markdown_lines(review: Review) -> Iterator[str]:
    yield "## Astonish\n"
    if whole := review.overall or (review.commits[0] if review.commits_scored == 1 else None):
        risk, usual = _plain(percent(whole.risk)), _plain(percent(whole.usual_risk))
        comparison = f"; {usual} is usual here. {whole.standing}" if whole.standing and whole.risk else ""
        if whole.risk or not whole.unscored:
            yield f"**{risk}** risk of needing a later fix{comparison}.\n"
        yield from (f"- {_plain(reason)}" for reason in whole.reasons)
        yield ""
    if review.tripped:
        yield f"**The gate tripped:** a commit's risk is above {review.fail_above:g}.\n"
    # A deletion leaves nothing in the new code to catch the eye, so it is listed even in a quiet change.
    lines = [finding.line for finding in review.findings]
    lines += [
        line
        for line in (whole.lines if whole else [])
        if line.deleted and not line.dismissed and line not in lines
    ][:_MOST_DELETIONS]
    if lines:
        yield f"### {_TITLE}\n\n| Line | Code | Risk | Fingerprint |\n|---|---|--:|---|"
        yield from map(_line_row, lines)
    else:
        yield "No line stands out."
    if unscored := review.unscored:
        yield f"\n### Not scored: {counted(len(unscored), 'file')}\n"
        yield from (f"- {_code(file.path)}: {_plain(file.reason)}" for file in unscored[:_MOST_FILES])
    if review.commits_scored > 1:
        shown = review.commits[:_MOST_COMMITS]
        yield f"\n### The riskiest of {counted(review.commits_scored, 'commit')}\n"
        yield "| Commit | Subject | Risk | Main reason |\n|---|---|--:|---|"
        yield from map(_commit_row, shown)
    yield ""
    yield from (f"<sub>{_plain(note)}</sub><br>" for note in (*review.notes, *review.warnings))


def _line_row(line: RankedLine) -> str:
    code = _code(shortened((line.deleted or [line.code])[0].strip(), _LONGEST_CODE))
    cells = _code(f"{line.path}:{line.line}"), f"Deleted: {code}" if line.deleted else code
    return f"| {' | '.join(cells)} | {_plain(percent(line.risk))} | `{line.fingerprint}` |"


def _commit_row(change: ChangeReview) -> str:
    subject, risk = _code(shortened(change.subject, _LONGEST_CODE)), _plain(percent(change.risk))
    return f"| `{(change.commit or '')[:10]}` | {subject} | {risk} | {_plain(change.reasons[0])} |"


def _plain(text: str) -> str:
    """An entity means the same in Markdown and in HTML, inside a table or not."""
    return re.sub(r"[\\`*_{}\[\]<>&|~#@:$!]", lambda found: f"&#{ord(found[0])};", printable(text))


def _code(text: str) -> str:
    """GitHub makes no mentions, links or emoji inside code."""
    return f"<code>{_plain(text.expandtabs(1)).replace('.', '&#46;')}</code>"
