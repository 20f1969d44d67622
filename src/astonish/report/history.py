"""The results of `mine` and `szz`."""

from collections.abc import Iterator
from typing import Any

from astonish.core.text import counted, printable, shortened
from astonish.history.szz.causes import Action
from astonish.history.szz.commands import Tracing
from astonish.history.szz.explaining import Evidence
from astonish.mining.export import Mined

_MOST_LINES, _MOST_COLUMNS = 5, 160  # shown for a commit; JSON has them all
_WHAT_THE_FIX_DID = {
    Action.PUT_BACK: "it deleted this line, and the fix put it back",
    Action.CHANGED: "the fix changed it to",
    Action.REMOVED: "the fix removed it",
    Action.MOVED: "the fix moved it",
    Action.ADDED_BESIDE: "the fix added beside it",
}


def mined_json(mined: Mined) -> dict[str, Any]:
    counts = {name: len(table) for name, table in mined.tables.items()}
    return counts | {name: value for name, value in vars(mined).items() if name != "tables"}


def mined_lines(mined: Mined) -> Iterator[str]:
    commits, functions, fixes, links, features = map(len, mined.tables.values())
    yield f"{counted(commits, 'commit')}, {mined.bulk_commits:,} of them bulk"
    yield counted(functions, "function change")
    yield counted(fixes, "fix", "fixes")
    yield f"{counted(links, 'link')} from fixes to {counted(mined.inducing_commits, 'inducing commit')}"
    yield f"{counted(features, 'commit')} with features and a label"
    for reason, count in mined.files_left_out.items():
        yield f"{counted(count, 'file change')} left out: {reason}"
    if mined.parse_errors:
        yield f"{counted(mined.parse_errors, 'file version')} parsed only in part"


def tracing_lines(tracing: Tracing) -> Iterator[str]:
    for traced in tracing.fixes:
        yield f"{traced.fix}  {printable(tracing.subjects[traced.fix])}"
        chances = {candidate.commit: f" ({candidate.chance:.0%})" for candidate in traced.candidates}
        for commit in traced.inducing:
            yield f"  induced by {commit}{chances.get(commit, '')}  {printable(tracing.subjects[commit])}"
            if traced.named_by_message:
                yield "    The fix's message names this commit."
            yield from _evidence_lines([line for line in traced.evidence if line.commit == commit])
        if traced.note:
            yield f"  cannot tell the cause: {traced.note}"


def _evidence_lines(evidence: list[Evidence]) -> Iterator[str]:
    for line in evidence[:_MOST_LINES]:
        yield f"    {printable(line.path)}:{line.line}  {_code(line.code)}"
        done = _WHAT_THE_FIX_DID[Action(line.action)]
        is_new = line.fix_code is not None and line.action not in (Action.PUT_BACK, Action.MOVED)
        yield f"      {done}: {_code(line.fix_code or '')}" if is_new else f"      {done}"
    if len(evidence) > _MOST_LINES:
        yield f"    and {counted(len(evidence) - _MOST_LINES, 'more line')}"


def _code(text: str) -> str:
    return printable(shortened(text.expandtabs(1), _MOST_COLUMNS))
