"""Findings as the workflow commands that GitHub Actions turns into annotations."""

import re
from collections.abc import Iterator

from astonish.core.findings import Finding, Inspection
from astonish.core.git import as_unicode
from astonish.core.text import printable
from astonish.report.findings import wording

_MOST_SHOWN = 10  # warnings of one step, and as many errors
_OLDER_COMMAND = re.compile(r"(##(?:vso)?)\[")  # some runners obey it anywhere in a line


def annotation_lines(result: Inspection) -> Iterator[str]:
    for finding in result.findings:
        yield _annotation(result, finding)
    notices = wording.dismissals(result) + wording.passed_over(result)
    if len(result.findings) > _MOST_SHOWN:
        notices.append(f"{wording.headline(result)} GitHub annotates only the first few; the log has all.")
    for text in notices:
        yield f"::notice title=Astonish::{_message(text)}"
    for text in wording.gate(result):
        yield f"::error title=Astonish::{_message(text)}"


def _annotation(result: Inspection, finding: Finding) -> str:
    line = finding.line
    properties = {"file": as_unicode(line.path), "line": str(line.line)}
    if token := finding.token:
        properties |= {"col": str(token.column), "endColumn": str(token.column + len(token.text) - 1)}
    properties["title"] = f"Astonish [{finding.rule}] {wording.title(result.rules[finding.rule])}"
    level = "error" if finding.rule in result.fail_on else "warning"
    where = ",".join(f"{name}={_property(value)}" for name, value in properties.items())
    lines = [printable(finding.message), *wording.details(result, finding), wording.HOW_TO_DISMISS]
    return f"::{level} {where}::{'%0A'.join(map(_message, lines))}"


def _message(text: str) -> str:
    return _OLDER_COMMAND.sub(r"\1\\x5b", text.replace("%", "%25"))


def _property(text: str) -> str:
    """Escape a property's value. The runner decodes only these five characters."""
    escaped = re.sub(r"[%:,\r\n]", lambda found: f"%{ord(found[0]):02X}", text)
    return _OLDER_COMMAND.sub(r"\1\\x5b", printable(escaped))
