"""Findings as GitLab's Code Quality report."""

from itertools import starmap
from typing import Any

from astonish.core.build import digest
from astonish.core.findings import CodeEvidence, Finding, Inspection
from astonish.core.git import as_unicode
from astonish.core.text import printable
from astonish.report.findings import wording
from astonish.report.findings.markdown import finding_lines


def code_quality(result: Inspection) -> list[dict[str, Any]]:
    """The report's issues. It has no place for anything else, so each reason for not scoring is one too."""
    first_paths: dict[str, str] = {}
    for file in result.unscored:
        first_paths.setdefault(file.reason, file.path)
    notices = zip(first_paths.values(), wording.not_scored(result), strict=True)
    return [*(_issue(result, finding) for finding in result.findings), *starmap(_notice, notices)]


def _notice(path: str, sentence: str) -> dict[str, Any]:
    return {
        "description": sentence,
        "check_name": "astonish/not-scored",
        "fingerprint": digest(sentence),
        "severity": "info",
        "location": _location(path, 1),
    }


def _issue(result: Inspection, finding: Finding) -> dict[str, Any]:
    line = finding.line
    # A merge request shows only the description, so the rule and the evidence are there too.
    sentences = [
        f"[{finding.rule}] {printable(finding.message)}",
        *(f"Evidence: {wording.evidence_text(evidence)}." for evidence in finding.evidence),
        f"Fingerprint: {line.fingerprint}.",
    ]
    body = [*finding_lines(result, finding), result.rules[finding.rule], "", wording.HOW_TO_DISMISS]
    return {
        "description": " ".join(sentences),
        "check_name": f"astonish/{finding.rule}",
        "fingerprint": line.fingerprint,
        "severity": "major" if finding.rule in result.fail_on else "minor",
        "location": _location(line.path, line.line),
        "other_locations": [
            _location(evidence.path, evidence.line)
            for evidence in finding.evidence
            if isinstance(evidence, CodeEvidence)
        ],
        "content": {"body": "\n".join(body)},
    }


def _location(path: str, line: int) -> dict[str, Any]:
    return {"path": as_unicode(path), "lines": {"begin": line}}
