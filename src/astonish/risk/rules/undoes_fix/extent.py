"""How much of a fix is undone. Most changes that touch a part of one are only working on the same code."""

from collections.abc import Sequence

from astonish.history.edits.rewrites import Rewrite
from astonish.history.git.commits import Commit
from astonish.risk.codebase.reading import EditedFile, Reading
from astonish.risk.rules.intent import NEEDLESS, speaks_of
from astonish.risk.rules.undoes_fix.undoings import DECIDES, Undoing
from astonish.syntax.outline.lines import Tokens

_WHOLE, _MUCH = 0.9, 0.4  # of a fix's lines
_MOST_OTHER_LINES = 3  # changed in the function, where only a part is undone


def is_worth_telling(
    undoing: Undoing, edited: EditedFile, fix: Commit, mends: Sequence[Rewrite], reading: Reading
) -> bool:
    """Whether enough of a fix goes, and by accident. `mends` are the fix's rewrites in all its files."""
    wrote, took = _net_lines(mends)
    writes, takes = _net_lines([rewrite for file in reading.files for rewrite in file.rewrites])
    share = (len(wrote & takes) + len(took & writes)) / max(len(wrote) + len(took), 1)
    rewrite = undoing.rewrite
    if _lives_on(undoing, took, reading):
        return False
    subject, changed = reading.subjects_for(edited), [*rewrite.lost, *rewrite.gained]
    decides = not (DECIDES | edited.new.traits.checking_words).isdisjoint(changed)
    if NEEDLESS.search(subject) and not decides:  # a fix's condition often looks needless, and is not
        return False
    if share >= _WHOLE or not (wrote or took):
        return bool(reading.fixes_to(edited)) or not speaks_of(subject, [*changed, fix.subject], least=2)
    is_clean = all(
        line is undoing.written or line.tokens in took for line in rewrite.written if line.weight
    ) and all(line in undoing.removed or line.tokens in wrote for line in rewrite.removed if line.weight)
    is_telling = share >= _MUCH or decides
    other_lines = edited.lines_changed_with(rewrite) - max(len(rewrite.removed), len(rewrite.written))
    is_deliberate = reading.fixes_to(edited) or speaks_of(subject, [*changed, fix.subject])
    return is_clean and is_telling and other_lines <= _MOST_OTHER_LINES and not is_deliberate


def _lives_on(undoing: Undoing, took: set[Tokens], reading: Reading) -> bool:
    """Whether new code, and not the code from before the fix, has most of the names that went."""
    rewrite = undoing.rewrite
    lost = {name for line in undoing.removed for name in line.names if name in rewrite.lost and len(name) > 3}
    new = [
        line
        for line in reading.written
        if line.weight and line.tokens not in took and line is not undoing.written
    ]
    is_near = [
        line for line in new if line in rewrite.written or len(lost & {*line.names}) >= min(len(lost), 2)
    ]
    return bool(lost) and 5 * len(lost & {name for line in is_near for name in line.names}) >= 3 * len(lost)


def _net_lines(rewrites: Sequence[Rewrite]) -> tuple[set[Tokens], set[Tokens]]:
    written = {
        line.tokens for rewrite in rewrites for line in rewrite.written if line.weight and not line.is_import
    }
    removed = {
        line.tokens for rewrite in rewrites for line in rewrite.removed if line.weight and not line.is_import
    }
    return written - removed, removed - written
