from collections import Counter
from collections.abc import Iterator

from astonish.core.findings import CommitEvidence, Finding
from astonish.core.text import counted
from astonish.history.changes import Change
from astonish.history.edits.rewrites import Rewrite
from astonish.history.git.commits import Commit
from astonish.history.past import Touch
from astonish.risk.codebase.reading import EditedFile, Reading
from astonish.risk.project import Project
from astonish.risk.rules.doubts import Doubt, Suggestion, named, quoted, shown
from astonish.risk.rules.intent import says_it_removes
from astonish.risk.rules.protocol import Documented
from astonish.risk.rules.undoes_fix.excuses import is_announced, is_excused, is_outlived, is_whole_one_excused
from astonish.risk.rules.undoes_fix.extent import is_worth_telling
from astonish.risk.rules.undoes_fix.order import rows_put_back
from astonish.risk.rules.undoes_fix.undoings import Undoing, undoing_of, whole_undoing
from astonish.syntax.outline.lines import Line, tokens_of

Place = tuple[EditedFile, Undoing]


class UndoesFix(Documented):
    """The change removes or reverses what an earlier fix wrote.

    A line that a fix put in often looks needless to whoever comes later, and a stale branch or a bad merge
    can take it out unseen. The finding names the fix, so that you can read why the line was there.
    A fix that only put lines in another order is known too.

    ```diff
    - if index >= len(items):   # written by "Fix a crash on the last item"
    + if index > len(items):
    ```

    It is quiet if the code moved, if other code takes its place, if the code around it goes too, or if the
    commit's message says that it reverts or names the fix. It is also quiet about a commit that is no fix and
    whose subject shares words with the changed code or with the fix's subject. A subject that calls the code
    needless, as "Remove unused code" does, silences the rule too, unless the code is a condition.

    Where only a part of a fix goes, that part must be a condition or about half of the fix, and the change
    must be no fix itself, nor speak of that code.

    The rule knows the fixes of up to 40 lines among the latest 2,000 commits, apart from those that were for
    one version of a language and are over a year old. It loses track of a line that has been rewritten since,
    or whose variables are renamed.
    """

    id = "undoes-fix"

    def check(self, change: Change, project: Project) -> Iterator[Finding]:
        reading = project.reading(change)
        places, reported = dict[Commit, list[Place]](), set[Rewrite]()
        for edited in reading.files:
            subject, message = reading.subjects_for(edited), reading.message_for(edited)
            for fix in project.past.fixes_to(change, edited.file) if edited.old else ():
                if not project.past.is_small(fix.commit) or is_announced(subject, message, fix.commit):
                    continue
                if is_outlived(fix.commit, change):
                    continue
                if rows := rows_put_back(fix.file, edited.file):
                    yield _doubt_of_order(edited, rows[0], fix.commit).finding(self.id)
                    continue
                for undoing in _undoings(project.rewrites(fix.file), fix, edited, reading):
                    # A backport wrote the same lines as its original, and is not named too.
                    if undoing.rewrite in reported or says_it_removes(message, undoing.rewrite):
                        continue
                    files = project.history.changes.of(fix.commit).product_files
                    mends = [mend for file in files for mend in project.rewrites(file)]
                    if is_worth_telling(undoing, edited, fix.commit, mends, reading):
                        reported.add(undoing.rewrite)
                        places.setdefault(fix.commit, []).append((edited, undoing))
        for commit, found in places.items():
            yield _doubt(found, commit).finding(self.id)


def _undoings(mends: list[Rewrite], fix: Touch, edited: EditedFile, reading: Reading) -> list[Undoing]:
    found = [
        undoing
        for rewrite in edited.rewrites
        for mend in mends
        if mend.function_name == rewrite.function_name
        and (undoing := undoing_of(mend, rewrite, edited))
        and not is_excused(undoing, mends, fix, edited, reading)
    ]
    whole = None if found else whole_undoing(mends, edited)
    return [whole] if whole and not is_whole_one_excused(whole, mends, edited, reading) else found


def _doubt(places: list[Place], fix: Commit) -> Doubt:
    """One finding for a fix, at the first place where it is undone."""
    (edited, undoing), others = places[0], places[1:]
    rewrite, removed, written, _ = undoing
    also = f" It is undone in {counted(len(others), 'other place')} too." if others else ""
    return Doubt(
        file=edited.new,
        row=_row_of(edited, undoing),
        subject=" ".join((removed[0] if removed else rewrite.written[0]).tokens),
        message=_in_words(undoing, fix) + also,
        evidence=[
            CommitEvidence(fix.hash, fix.subject),
            *(shown(file.new, _row_of(file, other)) for file, other in others),
        ],
        suggestion=_restoring(undoing, edited) if edited.stands_alone(rewrite) else None,
        deleted=() if written else removed,
    )


def _doubt_of_order(edited: EditedFile, row: int, fix: Commit) -> Doubt:
    return Doubt(
        file=edited.new,
        row=row,
        subject="order",
        message=f"This puts these lines back in the order that they had before {named(fix)}.",
        evidence=[CommitEvidence(fix.hash, fix.subject)],
    )


def _row_of(edited: EditedFile, undoing: Undoing) -> int:
    return undoing.written.row if undoing.written else edited.nearest_row(undoing.rewrite)


def _in_words(undoing: Undoing, fix: Commit) -> str:
    _, removed, written, is_as_before = undoing
    if written is None:
        telling = next((line for line in removed if line.weight > 1), removed[0])
        return f"This removes {quoted(telling.text)}, which was added by {named(fix)}."
    if not removed:
        return f"This brings back {quoted(written.text)}, which was removed by {named(fix)}."
    if is_as_before:
        return (
            f"This puts the line back as it was before {named(fix)}, which wrote {quoted(removed[0].text)}."
        )
    return f"This takes back part of {named(fix)}, which wrote {quoted(removed[0].text)}."


def _restoring(undoing: Undoing, edited: EditedFile) -> Suggestion | None:
    """What puts the fix back, where that takes none of the change's other edits with it."""
    rewrite, removed, written, _ = undoing
    assert edited.old
    if removed and removed[0] not in rewrite.removed:
        return None
    if not removed and any(other.removed for other in edited.rewrites if other is not rewrite):
        return None  # what the fix had in their place may have gone too
    old_lines, new_lines = edited.old.lines(rewrite.old_rows), edited.new.lines(rewrite.new_rows)
    # Lines that were only wrapped anew are not among a rewrite's own, yet they hold part of its statement.
    is_rewrapped = len(old_lines) - len(rewrite.removed) != len(new_lines) - len(rewrite.written)
    is_one_line = not is_rewrapped and len(rewrite.removed) in (1, len(rewrite.written))
    if written and removed and is_one_line and _can_replace(removed[0], written):
        rows = range(written.row, written.row + 1)
        return Suggestion.of(edited.new, rows, written.indent + removed[0].text.lstrip())
    if _left_open(old_lines) != _left_open(new_lines) or (written is None and rewrite.gained):
        return None
    return Suggestion.of(edited.new, rewrite.new_rows, "\n".join(map(edited.old.text, rewrite.old_rows)))


def _can_replace(line: Line, other: Line) -> bool:
    """Whether both close the round and square brackets that they open, and leave as many braces open."""
    left_open = _left_open([line])
    return left_open == _left_open([other]) and not (left_open["("] or left_open["["])


def _left_open(lines: list[Line]) -> dict[str, int]:
    """How many more brackets of each kind some lines open than they close."""
    counts = Counter(tokens_of(lines))
    return {pair[0]: counts[pair[0]] - counts[pair[1]] for pair in ("()", "[]", "{}")}
