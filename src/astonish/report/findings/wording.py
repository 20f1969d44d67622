"""What every format says of findings. Each format escapes these texts in its own way."""

import difflib
import textwrap

from astonish.core.findings import ChangeReview, CodeEvidence, CommitEvidence, Finding, Inspection, Lines
from astonish.core.text import counted, percent, printable, shortened

HOW_TO_DISMISS = (
    "To dismiss a finding, put the comment `astonish: ignore` on its line, or add its fingerprint to "
    "`dismissed` in the settings."
)
HASH_DIGITS = 10
_LONGEST_EXCERPT, _LONGEST_DIFF_LINE, _MOST_DIFF_LINES = 110, 300, 20
_MOST_DELETED, _MOST_PATHS = 5, 3


def headline(result: Inspection) -> str:
    count = counted(len(result.findings), "finding") if result.findings else "No findings"
    unread = f", apart from {counted(len(result.unscored), 'file')} not scored" if result.unscored else ""
    return printable(f"{count} in {result.scope}{unread}.")


def title(documentation: str) -> str:
    """The line of a rule's documentation that says what it finds."""
    return documentation.partition("\n")[0]


def rules_that_fired(result: Inspection) -> dict[str, str]:
    """The documentation of each rule that has a finding."""
    return {finding.rule: result.rules[finding.rule] for finding in result.findings}


def place(path: str, start: int, end: int = 0) -> str:
    return printable(f"{path}:{start}-{end}" if end > start else f"{path}:{start}")


def place_of(lines: Lines) -> str:
    return place(lines.path, lines.start_line, lines.end_line)


def excerpt(text: str) -> str:
    """A line of code or a subject, made short and safe to print."""
    return printable(shortened(text.strip().replace("\t", " "), _LONGEST_EXCERPT))


def deleted_code(deleted: list[str]) -> list[str]:
    """The first lines of a deletion that are not blank."""
    return _aligned([line for line in deleted if line.strip()][:_MOST_DELETED])


def evidence_text(evidence: CommitEvidence | CodeEvidence) -> str:
    if isinstance(evidence, CommitEvidence):
        return f"{evidence.commit[:HASH_DIGITS]} {excerpt(evidence.subject)}"
    return f"{place(evidence.path, evidence.line)}: {excerpt(evidence.code)}"


def origin(result: Inspection, finding: Finding) -> CommitEvidence | None:
    """The commit that a finding is in, where several were reviewed one by one."""
    if finding.commit and finding.commit in result.subjects:
        return CommitEvidence(finding.commit, result.subjects[finding.commit])
    return None


def suggested_diff(result: Inspection, finding: Finding) -> list[str]:
    """A finding's suggestion as lines that start with `-`, `+` or a space. Empty if it has none."""
    if finding.suggestion is None or finding.replaces is None:
        return []
    replaced = result.replaced.get((finding.commit, finding.replaces))
    old = [] if replaced is None else replaced.split("\n")
    new = finding.suggestion.split("\n") if finding.suggestion else []
    # The first two lines name the files, and the third starts the first hunk.
    diff = list(difflib.unified_diff(old, new, n=1, lineterm=""))[3:]
    shown = diff[:_MOST_DIFF_LINES]
    code = _aligned(["" if line.startswith("@@") else line[1:] for line in shown])
    lines = [
        "  …" if line.startswith("@@") else f"{line[0]} {text}".rstrip()
        for line, text in zip(shown, code, strict=True)
    ]
    if len(diff) > len(shown):
        lines.append(f"  … and {counted(len(diff) - len(shown), 'more line')}")
    return lines


def details(result: Inspection, finding: Finding) -> list[str]:
    """The lines that follow a finding's message in the plain formats."""
    lines = [f"In commit {evidence_text(commit)}"] if (commit := origin(result, finding)) else []
    lines += [f"Deleted: {excerpt(code)}" for code in deleted_code(finding.line.deleted)[:1]]
    lines += [f"Evidence: {evidence_text(evidence)}" for evidence in finding.evidence]
    if finding.replaces and (diff := suggested_diff(result, finding)):
        lines += [f"Suggested edit to {place_of(finding.replaces)}:", *diff]
    return [*lines, f"Fingerprint: {finding.line.fingerprint}"]


def dismissals(result: Inspection) -> list[str]:
    """A sentence that counts the dismissed findings, if there are any."""
    count = len(result.dismissed)
    return [f"{counted(count, 'finding is', 'findings are')} dismissed."] if count else []


def not_scored(result: Inspection) -> list[str]:
    """A sentence for each reason that source was passed over for."""
    by_reason: dict[str, list[str]] = {}
    for file in result.unscored:
        by_reason.setdefault(file.reason, []).append(file.path)
    return [printable(f"Not scored ({reason}): {_some_of(paths)}") for reason, paths in by_reason.items()]


def partly_parsed(result: Inspection) -> list[str]:
    """A sentence on the files in which the rules may have missed something, if there are any."""
    paths = result.partly_parsed
    return (
        [printable(f"Parsed only in part (the grammar rejects some code): {_some_of(paths)}")]
        if paths
        else []
    )


def passed_over(result: Inspection) -> list[str]:
    """Sentences on all the code and history that was not read, and why."""
    return [*not_scored(result), *partly_parsed(result), *map(printable, result.warnings)]


def risk_of(change: ChangeReview) -> str:
    """A change's risk as a percentage, or "?" if nothing was read to go by."""
    return "?" if change.is_unread else percent(change.risk)


def gate(result: Inspection) -> list[str]:
    """A sentence on what tripped the gate, if anything did."""
    return [printable(f"The gate tripped: {'; '.join(result.tripped_by)}.")] if result.tripped else []


def _some_of(paths: list[str]) -> str:
    more = paths[_MOST_PATHS:]
    return ", ".join(paths[:_MOST_PATHS]) + (f" and {len(more):,} more." if more else ".")


def _aligned(lines: list[str]) -> list[str]:
    """Lines of code without the indentation that they share, safe to print."""
    text = textwrap.dedent("\n".join(line.expandtabs(4).rstrip() for line in lines))
    return [printable(shortened(line, _LONGEST_DIFF_LINE)) for line in text.split("\n")] if lines else []
