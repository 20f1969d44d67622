"""A possible cause of a defect, and what ties it to the fix: its lines, and what the fix did to them."""

from enum import StrEnum
from typing import NamedTuple

from astonish.history.git.commits import Commit
from astonish.history.szz.file_versions import Version
from astonish.history.szz.line_history import Place

_NO_ROW = -1  # what a commit deleted from a file has no row there, and counts as one line


class Action(StrEnum):
    """What a fix did, most telling first."""

    PUT_BACK = "put back"  # the commit had deleted the line
    CHANGED = "changed"
    REMOVED = "removed"
    MOVED = "moved"
    ADDED_BESIDE = "added beside"


class Clue(NamedTuple):
    action: Action
    path: str
    row: int  # as the commit left the file; for a line that it deleted, as it found the file
    fix_path: str
    fix_row: int | None  # of the line that the fix wrote, if it wrote one

    @classmethod
    def of(cls, action: Action, place: Place, fixed: Version, fix_row: int | None) -> "Clue":
        return cls(action, place.version.path, place.row, fixed.path, fix_row)


class Cause(NamedTuple):
    """A commit that may have induced what a fix mends."""

    commit: Commit
    chance: float  # that it is the cause, if one of the candidates is
    clues: list[Clue]
    doubt: str | None = None  # why it is not named as inducing

    @property
    def is_likely(self) -> bool:
        return self.doubt is None

    @property
    def lines(self) -> list[tuple[str, int]]:
        """The paths and rows, in its own version, that the fix changed or added to."""
        places = ((c.path, _NO_ROW if c.action is Action.PUT_BACK else c.row) for c in self.clues)
        return list(dict.fromkeys(places))
