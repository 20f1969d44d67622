"""A review, for the terminal."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from rich.text import Text

from astonish.core.findings import RISKY_LINE, ChangeReview, RankedLine, Review, Unscored
from astonish.core.text import counted, percent, printable, shortened

_CODE_WIDTH = 110
_SUBJECT_WIDTH = 90
_BRIEF = 3  # functions and lines for each of several commits, unless more are asked for
_LEAST_USUAL = 0.001  # a forest may cast no vote against any recent change
_WORTH_SHOWING = 0.1  # of the top line's risk


def review_lines(review: Review, brief: bool, colour: bool) -> Iterator[Text]:
    """`brief` leaves out what a reviewer would skip. Without colour, carets mark the surprising tokens."""
    several = review.commits_scored > 1
    yield Text(f"Risk of needing a later fix: {review.scope}", "bold")
    for note in review.notes:
        yield Text(note, "dim")
    for finding in review.findings:
        if finding.rule != RISKY_LINE:  # those are among the lines below
            place = f"{finding.line.path}:{finding.line.line}"
            yield Text(printable(f"{place}: {finding.message} [{finding.rule}]"), "bold")
    if review.overall:
        yield Text()
        yield from _change(
            replace(_essentials(review.overall) if brief else review.overall, commit=None), colour
        )
    shown = [f for f in review.commits if f.risk or f.unscored or not (brief and several)]
    for change in shown:
        yield Text()
        yield from _change(_essentials(change, _BRIEF if several else None) if brief else change, colour)
    if hidden := review.commits_scored - len(shown):
        rest = "with no change to code" if len(shown) < len(review.commits) else "with less risk"
        yield Text()
        yield Text(f"Not shown: {counted(hidden, 'commit')} {rest}. --top 0 shows everything.", "dim")


def _essentials(change: ChangeReview, most: int | None = None) -> ChangeReview:
    least = _WORTH_SHOWING * max((item.risk for item in change.lines), default=0)
    by_reason = Counter(file.reason for file in change.unscored)
    summary = [Unscored(counted(count, "file"), reason) for reason, count in by_reason.items()]
    return replace(
        change,
        functions=[
            function for function in change.functions[:most] if function.risk and function.risk >= least
        ],
        lines=[line for line in change.lines[:most] if line.risk >= least],
        unscored=summary if len(change.unscored) > _BRIEF else change.unscored,
    )


def _change(change: ChangeReview, colour: bool) -> Iterator[Text]:
    times = change.risk / max(change.usual_risk, _LEAST_USUAL)
    style = "bold red" if times >= 2 else "bold yellow" if times >= 1 else "bold green"
    name = f"{change.commit[:10]}  " if change.commit else ""
    subject = Text(printable(change.subject), "bold")
    subject.truncate(_SUBJECT_WIDTH, overflow="ellipsis")
    usual = f"  ({times:.1f} times the usual)" if times >= 1.5 and change.standing else ""
    yield Text.assemble((f"{percent(change.risk):>5}", style), "  ", (name, "cyan"), subject, (usual, "dim"))
    if change.standing and change.risk:
        yield Text(f"       {change.standing}", "dim")
    for reason in change.reasons:
        yield Text(f"       - {printable(reason)}")
    for function in change.functions:
        place = f"  {printable(function.path)}:{function.start_line}-{function.end_line}"
        yield Text.assemble(
            f"       {percent(function.risk):>5}  ", (printable(function.name), "magenta"), (place, "dim")
        )
    # Lines that were chosen for their risk are easier to read in file order.
    lines = [line for line in change.lines if not line.dismissed]
    for path in dict.fromkeys(line.path for line in lines):
        yield Text(f"       {printable(path)}", "blue")
        for line in sorted((line for line in lines if line.path == path), key=lambda line: line.line):
            yield from _deletion(line) if line.deleted else _line(line, colour)
    for file in change.unscored:
        yield Text(f"       not scored: {printable(file.path)} ({file.reason})", "yellow")
    if change.parse_errors:
        files = counted(len(change.parse_errors), "file")
        yield Text(f"       {files} parsed only in part, which does not add to the risk", "dim")


def _deletion(line: RankedLine) -> Iterator[Text]:
    margin = f"       {percent(line.risk):>5}    deleted {line.line:>6} | "
    for text in filter(None, map(str.strip, line.deleted)):
        yield Text.assemble((margin, "dim"), (shortened(f"- {_plain(text)}", _CODE_WIDTH), "red"))
        margin = "| ".rjust(len(margin))


def _line(line: RankedLine, colour: bool) -> Iterator[Text]:
    code = Text()
    at = len(line.code) - len(line.code.lstrip())
    for token in line.surprising:
        start = max(token.column - 1, at)
        code.append(_plain(line.code[at:start]))
        at = start + len(token.text)
        code.append(_plain(line.code[start:at]), "bold underline yellow")
    code.append(_plain(line.code[at:].rstrip()))
    code.truncate(_CODE_WIDTH, overflow="ellipsis")
    margin = f"       {percent(line.risk):>5} {line.bits:5.0f} bits {line.line:>6} | "
    yield Text.assemble((margin, "dim"), code)
    if code.spans and not colour:
        carets = ""
        for start, end, _ in code.spans:
            carets = carets.ljust(code[:start].cell_len) + "^" * code[start:end].cell_len
        yield Text(" " * (len(margin) - 2) + "| " + carets)


def _plain(code: str) -> str:
    return printable(code.replace("\t", " "))
