"""A review's ranking for the terminal: the risk of each change, and the order to read it in."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.text import Text

from astonish.core.findings import ChangeReview, Review
from astonish.core.text import counted, percent, printable
from astonish.report.findings import wording
from astonish.report.findings.reading_order import SHORT, Stop, deletions, reading_order

_LEAST_USUAL = 0.001  # a forest may cast no vote against any recent change
_INDENT = " " * 7


class _Room(NamedTuple):
    """How much is shown of one change. None is no limit."""

    has_reasons: bool
    stops: int | None
    fixes: int | None  # of each function
    deletions: int | None


_ALL = _Room(has_reasons=True, stops=None, fixes=None, deletions=None)
_ALONE = _Room(has_reasons=True, stops=SHORT, fixes=2, deletions=3)
_ONE_OF_SEVERAL = _Room(has_reasons=False, stops=2, fixes=1, deletions=1)


def ranking_lines(review: Review, is_short: bool) -> Iterator[Text]:
    if not review.commits:
        return
    yield Text()
    yield Text("Reading order, by the risk of needing a later fix:", "bold")
    is_one = review.commits_scored == 1
    shown = [change for change in review.commits if change.risk or change.unscored or is_one or not is_short]
    if review.overall:
        yield _heading(review.overall, name=None)
        yield from _body(review, review.overall, _ALONE if is_short else _ALL)
        yield Text()
        yield Text("Its commits:", "bold")
    for change in shown:
        yield _heading(change, change.commit)
        if not is_short:
            yield from _body(review, change, _ALL)
        elif not review.overall:
            yield from _body(review, change, _ALONE if is_one else _ONE_OF_SEVERAL)
    if hidden := review.commits_scored - len(shown):
        rest = "with no change to code" if len(shown) < len(review.commits) else "with less risk"
        yield Text(f"Not shown: {counted(hidden, 'commit')} {rest}. --top 0 shows everything.", "dim")


def _heading(change: ChangeReview, name: str | None) -> Text:
    times = change.risk / max(change.usual_risk, _LEAST_USUAL)
    style = "bold red" if times >= 2 else "bold yellow" if times >= 1 else "bold green"
    return Text.assemble(
        (f"{wording.risk_of(change):>5}  ", style),
        (f"{name[: wording.HASH_DIGITS]}  " if name else "", "cyan"),
        (wording.excerpt(change.subject), "bold"),
        (f"  ({times:.1f} times the usual)" if times >= 1.5 and change.standing else "", "dim"),
    )


def _body(review: Review, change: ChangeReview, room: _Room) -> Iterator[Text]:
    if room.has_reasons:
        if change.standing and change.risk:
            yield Text(f"{_INDENT}{change.standing}", "dim")
        yield from (Text(f"{_INDENT}- {printable(reason)}") for reason in change.reasons)
    for stop in reading_order(change, room.stops):
        yield from _stop(stop, room.fixes)
    for line in deletions(change, review.findings)[: room.deletions]:
        place = wording.place(line.path, line.line)
        yield Text.assemble(f"{_INDENT}{percent(line.risk):>5}  deleted at ", (place, "blue"))
        for code in wording.deleted_code(line.deleted)[: room.deletions]:
            yield Text(f"{_INDENT * 2}- {code}", "red")


def _stop(stop: Stop, most_fixes: int | None) -> Iterator[Text]:
    yield Text.assemble(
        f"{_INDENT}{percent(stop.risk):>5}  ",
        (printable(stop.name), "magenta") if stop.name else "outside functions",
        (f"  {wording.place_of(stop.lines)}", "blue"),
    )
    fixes = stop.fixes[:most_fixes]
    yield from (Text(f"{_INDENT * 2}past fix: {wording.evidence_text(fix)}", "dim") for fix in fixes)
    if more := len(stop.fixes) - len(fixes):
        yield Text(f"{_INDENT * 2}and {counted(more, 'earlier fix', 'earlier fixes')}", "dim")
