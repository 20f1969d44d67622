"""Findings for the terminal, followed by a review's ranking."""

from collections.abc import Iterator

from rich.cells import cell_len
from rich.text import Text

from astonish.core.findings import Finding, Inspection, Review, WrongToken
from astonish.core.text import printable, shortened
from astonish.report.findings import wording
from astonish.report.findings.terminal_ranking import ranking_lines

_AROUND_TOKEN = 70  # characters on each side
_DIFF_STYLES = {"-": "red", "+": "green"}


def terminal_lines(result: Inspection, is_short: bool = True) -> Iterator[Text]:
    """The whole view. `is_short` leaves out of the ranking what a reviewer would skip."""
    yield Text(" ".join([wording.headline(result), *wording.dismissals(result)]), "bold")
    for finding in result.findings:
        yield Text()
        yield from _finding(result, finding)
    if result.findings:
        yield Text()
        for rule, documentation in wording.rules_that_fired(result).items():
            yield Text(f"[{rule}] {wording.title(documentation)}", "dim")
        yield Text(wording.HOW_TO_DISMISS, "dim")
    if isinstance(result, Review):
        yield from ranking_lines(result, is_short)
    if result.unscored or result.partly_parsed or result.notes:
        yield Text()
    if is_short:
        yield from (Text(sentence, "yellow") for sentence in wording.not_scored(result))
    else:
        yield from (Text(printable(f"Not scored ({f.reason}): {f.path}"), "yellow") for f in result.unscored)
    yield from (Text(sentence, "yellow") for sentence in wording.partly_parsed(result))
    yield from (Text(printable(note), "dim") for note in result.notes)


def _finding(result: Inspection, finding: Finding) -> Iterator[Text]:
    line = finding.line
    yield Text.assemble(
        (wording.place(line.path, line.line), "bold blue"),
        (f" [{finding.rule}]", "bold red" if finding.rule in result.fail_on else "bold yellow"),
        (f" in {printable(line.function)}" if line.function else "", "magenta"),
    )
    if commit := wording.origin(result, finding):
        yield Text(f"  In commit {wording.evidence_text(commit)}", "cyan")
    yield Text(f"  {printable(finding.message)}", "bold")
    for code in wording.deleted_code(line.deleted):
        yield Text.assemble(("  deleted | ", "dim"), (code, "red"))
    margin = f"  {line.line:>7} | "
    if finding.token:
        yield from _marked(margin, line.code, finding.token)
    else:
        yield Text.assemble((margin, "dim"), wording.excerpt(line.code))
    for evidence in finding.evidence:
        yield Text.assemble(("  Evidence: ", "dim"), wording.evidence_text(evidence))
    if finding.replaces and (diff := wording.suggested_diff(result, finding)):
        yield Text(f"  Suggested edit to {wording.place_of(finding.replaces)}:", "dim")
        yield from (Text(f"    {text}", _DIFF_STYLES.get(text[:1], "")) for text in diff)
    yield Text(f"  Fingerprint: {line.fingerprint}", "dim")


def _marked(margin: str, code: str, token: WrongToken) -> Iterator[Text]:
    """A line of code, and under it carets that say what was expected."""
    start = token.column - 1
    before, after = code[:start].lstrip(), code[start + len(token.text) :].rstrip()
    if len(before) > _AROUND_TOKEN:
        before = f"…{before[-_AROUND_TOKEN:]}"
    before, text, after = (
        printable(part.replace("\t", " ")) for part in (before, token.text, shortened(after, _AROUND_TOKEN))
    )
    yield Text.assemble((margin, "dim"), before, (text, "bold yellow"), after)
    carets = f"{' ' * cell_len(before)}{'^' * cell_len(text)} expected `{printable(token.expected)}`"
    yield Text.assemble(("| ".rjust(len(margin)), "dim"), (carets, "yellow"))
