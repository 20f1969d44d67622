"""A cause's clues as a reader checks them: with the code of each line, and the code that the fix wrote."""

from dataclasses import dataclass
from functools import cache

from astonish.history.changes import Change
from astonish.history.szz.causes import Action, Clue
from astonish.syntax.source import Source


@dataclass(frozen=True)
class Evidence:
    """A line that an inducing commit wrote or deleted, and what the fix did to it."""

    commit: str
    path: str
    line: int  # as that commit left the file; for a line that it deleted, as it found the file
    code: str
    action: str  # "changed", "removed", "moved", "added beside" or "put back"
    fix_path: str
    fix_line: int | None  # None if the fix wrote nothing in its place
    fix_code: str | None


def read_evidence(clues: list[Clue], cause: Change, fix: Change) -> list[Evidence]:
    """The evidence for each line of the clues, the most telling first."""
    assert cause.commit
    source_of, found = cache(_source), dict[tuple[str, int, bool], Evidence]()
    for clue in sorted(clues, key=lambda clue: (list(Action).index(clue.action), clue.path, clue.row)):
        was_deleted, fix_row = clue.action is Action.PUT_BACK, clue.fix_row
        evidence = Evidence(
            commit=cause.commit.hash,
            path=clue.path,
            line=clue.row + 1,
            code=_code(source_of(cause, clue.path, was_deleted), clue.row),
            action=clue.action.value,
            fix_path=clue.fix_path,
            fix_line=None if fix_row is None else fix_row + 1,
            fix_code=None if fix_row is None else _code(source_of(fix, clue.fix_path, False), fix_row),
        )
        found.setdefault((clue.path, clue.row, was_deleted), evidence)
    return list(found.values())


def _source(change: Change, path: str, as_found: bool) -> Source:
    file = next(file for file in (*change.files, *change.renames) if file.path == path)
    return file.source(file.old if as_found else file.new)


def _code(source: Source, row: int) -> str:
    """The text of a row, which is empty if this clone lacks the file."""
    return source.row(row).decode().strip() if row < source.rows else ""
