"""Finding the commit whose deletion a fix undoes."""

from astonish.history.edits.edit import Edit
from astonish.history.szz.causes import Action, Clue
from astonish.history.szz.file_versions import Version, Versions
from astonish.history.szz.line_history import Excused, Place, Trails
from astonish.syntax.functions import Function, without_place

_VERSIONS_SEARCHED = 40
_Line = tuple[str, int]  # the name of its function, which is empty outside any, and its text


def undone_deletion(
    versions: Versions, trails: Trails, fixed: Version, excused: Excused
) -> tuple[Version, list[Clue]] | None:
    """The latest version that deleted all the lines that a fix writes in a file, each from the same function.

    The same text in another function is another line: `return -1;` stands in many.
    """
    wanted = _under_old_names(_written(trails, fixed), fixed.edit)
    current = versions.before(fixed)
    for _ in range(_VERSIONS_SEARCHED):
        if current is None or not wanted:
            break
        sought = _under_old_names(wanted, current.edit)
        deleted = _deleted(trails, current) if len(current.edit.removed) >= len(sought) else {}
        if excused(current.commit) or not sought.keys() <= deleted.keys():
            wanted, current = sought, versions.before(current)
        elif branch := _taken_from_branch(versions, current):
            current = branch
        else:
            places = ((Place(current, deleted[line]), row) for line, row in sought.items())
            return current, [Clue.of(Action.PUT_BACK, place, fixed, row) for place, row in places]
    return None


def _taken_from_branch(versions: Versions, version: Version) -> Version | None:
    """The version that a merge took unchanged from a branch. Such a merge deleted nothing itself."""
    return next((step.before for step in versions.steps(version)[1:] if not step.pair), None)


def _written(trails: Trails, version: Version) -> dict[_Line, int]:
    functions = [change.after for change in version.edit.functions if change.after]
    return _by_function(trails.lines_of(version).texts_written(), functions)


def _deleted(trails: Trails, version: Version) -> dict[_Line, int]:
    """The lines that a version deleted, with their rows.

    A line that only went to another place in its function was not deleted.
    """
    functions = [change.before for change in version.edit.functions if change.before]
    moved = set(version.edit.echoes[:, 1].tolist())
    gone = [(text, row) for text, row in trails.lines_of(version).texts_deleted if row not in moved]
    if not gone:
        return {}
    rewritten = _under_old_names(_written(trails, version), version.edit)
    return {line: row for line, row in _by_function(gone, functions).items() if line not in rewritten}


def _by_function(texts: list[tuple[int, int]], functions: list[Function]) -> dict[_Line, int]:
    """The first row of each text in each function. A line belongs to the innermost."""
    name_at: dict[int, str] = {}
    for name, start, end in sorted(functions, key=lambda function: function.start_line - function.end_line):
        name_at |= dict.fromkeys(range(start - 1, end), without_place(name))
    return {(name_at.get(row, ""), text): row for text, row in reversed(texts)}


def _under_old_names(lines: dict[_Line, int], edit: Edit) -> dict[_Line, int]:
    """The same lines, with their functions named as they were before an edit."""
    old_name = {
        without_place(after.name): without_place(before.name)
        for before, after, *_ in edit.functions
        if before and after
    }
    return {(old_name.get(name, name), text): row for (name, text), row in lines.items()}
