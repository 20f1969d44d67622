"""The results of `mine` and `szz`."""

from collections.abc import Iterator
from typing import Any

from astonish.core.text import counted, printable
from astonish.history.export import Mined
from astonish.history.szz.commands import Tracing


def mined_json(mined: Mined) -> dict[str, Any]:
    counts = {name: len(table) for name, table in mined.tables.items()}
    return counts | {name: value for name, value in vars(mined).items() if name != "tables"}


def mined_lines(mined: Mined) -> Iterator[str]:
    commits, functions, fixes, links = map(len, mined.tables.values())
    yield f"{counted(commits, 'commit')}, {mined.bulk_commits:,} of them bulk"
    yield counted(functions, "function change")
    yield counted(fixes, "fix", "fixes")
    yield f"{counted(links, 'link')} from fixes to {counted(mined.inducing_commits, 'inducing commit')}"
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
        if traced.note:
            yield f"  no inducing commit: {traced.note}"
