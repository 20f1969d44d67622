"""Reasons to stay quiet about lines of a fix that went."""

import re
import time

from astonish.history.changes import Change
from astonish.history.edits.rewrites import Rewrite
from astonish.history.git.commits import Commit
from astonish.history.past import Touch
from astonish.risk.codebase.likeness import counterpart
from astonish.risk.codebase.reading import EditedFile, Reading
from astonish.risk.rules.undoes_fix.undoings import DECIDES, MARKS, PLAIN_LINE, Undoing
from astonish.syntax.outline.lines import Line, tokens_of
from astonish.syntax.versions import is_about_a_version

_MOST_OTHER_LINES = 12  # changed in the function; past that it is being rewritten
_MOST_LINES_GOING_ALONG = 4
_REVERTS = re.compile(
    r"\brevert|^(?:\S+: )?(?:undo|back(?:ed)? ?out|roll(?:ed)? ?back|restore)\b", re.IGNORECASE | re.MULTILINE
)
_REVERTS_A_CHANGE = re.compile(
    r"\brevert\w*(?: \w+){0,3} (?:commit|change|fix|patch|[0-9a-f]{7}|#\d|\")", re.IGNORECASE
)
_LOADS = frozenset({"require", "require_relative", "require_once"})
_GIVE_A_VALUE = frozenset({"=", "true", "false", "null", "nil", "undefined", "True", "False", "None"})
_JUMPS = ("return", "goto", "break", "continue", "throw", "delete", "yield", "await", "unset")
_A_YEAR = 365 * 24 * 3600
_FOR_A_VERSION = re.compile(
    r"\b(?:php|ruby|python|py|node|java|jdk|go|rust|net|ie) ?v?\d|\d (?:support|compat)", re.IGNORECASE
)
_DEBUGS = re.compile(
    r"\.Debug\(\)|\b(?:Console\.WriteLine|console\.log|System\.out\.print\w*|var_dump|dbg!)\("
)
_ISSUE = re.compile(r"#\d+|\b[A-Z][A-Z0-9]+-\d+")


def is_announced(subject: str, message: str, fix: Commit) -> bool:
    """Whether a message reverts, or names the fix or its issue. In its body, it must say what it reverts."""
    issues = {*_ISSUE.findall(fix.subject)} & {*_ISSUE.findall(message)}
    return (
        bool(_REVERTS.search(subject) or _REVERTS_A_CHANGE.search(message) or issues)
        or fix.hash[:7] in message
    )


def is_outlived(fix: Commit, change: Change) -> bool:
    """Whether a fix was for one version of a language, long ago. Projects drop those all the time."""
    age = (change.commit.time if change.commit else time.time()) - fix.time
    return age > _A_YEAR and bool(_FOR_A_VERSION.search(fix.subject))


def is_excused(
    undoing: Undoing, mends: list[Rewrite], fix: Touch, edited: EditedFile, reading: Reading
) -> bool:
    return (
        not _is_behaviour(undoing, edited)
        or _is_part_of_more(undoing, mends, edited)
        or _is_restated(undoing, mends, edited)
        or _is_made_up_for(undoing, fix, edited, reading)
    )


def is_whole_one_excused(
    undoing: Undoing, mends: list[Rewrite], edited: EditedFile, reading: Reading
) -> bool:
    """Whether to pass over old code that is back to the letter. It is no equivalent of the fix."""
    assert undoing.written
    if undoing.written.is_import:  # it must follow a module that moves
        return len(reading.files) > 1 or reading.moves_files
    return not _is_behaviour(undoing, edited) or _is_part_of_more(
        undoing._replace(is_as_before=True), mends, edited
    )


def _is_part_of_more(undoing: Undoing, mends: list[Rewrite], edited: EditedFile) -> bool:
    """Whether its function is being rewritten, the edit is a sweep, or the lines' users have changed."""
    rewrite, size = undoing.rewrite, sum(max(len(mend.written), len(mend.removed)) for mend in mends)
    if rewrite.function and edited.lines_changed_with(rewrite) > _MOST_OTHER_LINES + size:
        return True
    if sum(other.tokens_changed == rewrite.tokens_changed for other in edited.rewrites) > len(mends) + 1:
        return True
    taken_by_the_fix = {token for mend in mends for line in mend.removed for token in line.tokens}
    names = {name for line in undoing.removed for name in line.names}
    return not undoing.is_as_before and any(
        (other is rewrite or names & other.lost.keys()) and other.gained.keys() - taken_by_the_fix - MARKS
        for other in edited.rewrites
        if other.function == rewrite.function or not rewrite.function
    )


def _is_restated(undoing: Undoing, mends: list[Rewrite], edited: EditedFile) -> bool:
    """Whether its lines are put another way, so that one of them only happens to read as it once did."""
    rewrite = undoing.rewrite
    wrote = {line.tokens for mend in mends for line in mend.written}
    took = {line.tokens for mend in mends for line in mend.removed}
    also_gone = [line for line in rewrite.removed if line.weight and line.tokens not in wrote]
    if len(also_gone) > _MOST_LINES_GOING_ALONG + len(undoing.removed):
        return True
    gained, lost = ({*tokens_of(undoing.removed)}, {*tokens_of(filter(None, [undoing.written]))})
    goes_back = any(
        (gained & mend.gained.keys() & rewrite.lost.keys() | lost & mend.lost.keys() & rewrite.gained.keys())
        - MARKS
        for mend in mends
    )
    is_only_marks = all((mend.gained.keys() | mend.lost.keys()) <= MARKS for mend in mends)
    if not (goes_back or is_only_marks or not (rewrite.gained or rewrite.lost)):
        return True
    names = {name for line in undoing.removed for name in line.names} & rewrite.lost.keys()
    near = (line for other in edited.rewrites if other.function == rewrite.function for line in other.written)
    new = [line for line in near if line.tokens not in took and line is not undoing.written]
    if any(line.tokens == gone.tokens for line in new for gone in undoing.removed if gone.names):
        return True  # it moved within its function
    mentioned = {name for line in undoing.removed for name in line.names}
    in_place = [line for line in new if line in rewrite.written and not counterpart(line, also_gone)]
    return any(mentioned & {*line.names} for line in in_place) or any(names & line.defined for line in new)


def _is_behaviour(undoing: Undoing, edited: EditedFile) -> bool:
    """Whether what is undone does something. A rename does not, nor does a bare declaration."""
    lines = [*undoing.removed, *filter(None, [undoing.written])]
    if any(line.is_directive for line in lines) or all(
        is_about_a_version(line.text.encode()) for line in lines
    ):
        return False
    if undoing.removed and all(_DEBUGS.search(line.text) for line in undoing.removed):
        return bool(
            undoing.written and _DEBUGS.search(undoing.written.text)
        )  # or the fix left it in by mistake
    if all("else" in line.tokens and not line.names for line in lines):
        return False  # an early return takes its place
    if all(_LOADS.intersection(line.tokens) for line in lines) and not undoing.written:
        return False
    if undoing.written and undoing.written.row not in edited.fresh_rows:
        return False
    if undoing.rewrite.function:
        return bool(undoing.written) or not all(
            _only_declares(line) or _sets_an_unused_variable(line, undoing.rewrite, edited) for line in lines
        )
    # A constant goes with its last use, which is the place to look at.
    names = [name for line in undoing.removed for name in line.names]
    is_unused = not undoing.written and any(
        not edited.new.offsets_of(name) and _is_set(name, undoing) for name in names
    )
    return not is_unused and any(
        line.has_literal or _GIVE_A_VALUE.intersection(line.tokens) for line in lines
    )


def _only_declares(line: Line) -> bool:
    """Whether a line is like `int first, last;`, or the end of a signature."""
    if line.tokens[0] == ")" or (line.tokens[0] in ("let", "var") and "=" not in line.tokens):
        return True
    marks = {token for token in line.tokens if not token.isidentifier()}
    return (
        line.text.rstrip().endswith(";")
        and marks <= {",", "*"}
        and line.tokens[0] not in _JUMPS
        and line.weight > 1
    )


def _sets_an_unused_variable(line: Line, rewrite: Rewrite, edited: EditedFile) -> bool:
    """Whether a line sets a variable or a field whose last use goes too. That is the place to look at."""
    if line.tokens[0] in ("self", "this") and line.tokens[3:4] in (("=",), (":",)):
        return (
            not edited.new.offsets_of(line.tokens[2])
            and len(edited.old.offsets_of(line.tokens[2]) if edited.old else ()) > 1
        )
    remaining = {name for other in edited.new.lines(rewrite.new_function_rows) for name in other.mentions}
    return "(" not in line.tokens and bool(line.defined) and remaining.isdisjoint(line.defined)


def _is_set(name: str, undoing: Undoing) -> bool:
    return any(
        name in line.tokens[: line.tokens.index("=")] for line in undoing.removed if "=" in line.tokens
    )


def _is_made_up_for(undoing: Undoing, fix: Touch, edited: EditedFile, reading: Reading) -> bool:
    """Whether what went has moved, has new code in its place, or has lost what it was about."""
    lines = [line for line in undoing.removed if line.weight >= PLAIN_LINE]
    if lines and all(line.tokens in reading.written_tokens for line in lines):
        return True
    if undoing.is_as_before:
        return False
    lost = {name for line in undoing.removed for name in line.names}
    lost -= {*undoing.written.names} if undoing.written else set()
    for file in reading.files:
        for other in file.rewrites:
            is_near = file is edited and other.function == undoing.rewrite.function
            shared = lost & other.gained.keys()
            if (
                is_near
                and (DECIDES | edited.new.traits.checking_words) & other.gained.keys()
                and 2 * len(shared) >= len(lost) > 0
            ):
                return True
            if len(shared) > 1 and 4 * len(shared) >= 3 * len(lost):
                return True
    before_the_fix = fix.file.source(fix.file.old).text
    return any(
        not edited.new.offsets_of(name.lstrip("@$")) and name.encode() in before_the_fix for name in lost
    )
