import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import permutations
from typing import NamedTuple

from astonish.core.findings import CommitEvidence, Finding
from astonish.core.text import counted
from astonish.history.changes import Change
from astonish.history.edits.rewrites import Rewrite
from astonish.history.git.commits import Commit
from astonish.risk.codebase.copies import copies_of
from astonish.risk.codebase.copies.lookalikes import Reach
from astonish.risk.codebase.copies.matching import Match
from astonish.risk.codebase.copies.original import Original
from astonish.risk.codebase.copies.porting import edited_text
from astonish.risk.codebase.reading import EditedFile, Reading
from astonish.risk.codebase.search import Codebase
from astonish.risk.project import Project
from astonish.risk.rules.doubts import Doubt, Suggestion, named, quoted, shown
from astonish.risk.rules.intent import speaks_of
from astonish.risk.rules.protocol import Documented, Snapshot
from astonish.syntax.functions import short_name
from astonish.syntax.outline.files import Outline
from astonish.syntax.outline.inline_checks import all_checks
from astonish.syntax.outline.words import subwords

_MOST_REWRITES = 300  # of a change that are searched for
_MOST_OTHER_LINES = 3  # changed in an edit's function, if its copy is a clone; otherwise 1
_MOST_COPIES_SHOWN = 3
_MOST_MISSES = 3  # in one other file; past that the change is not meant for it
_UNSEEN = frozenset({"final", "const", "let", "var", "{", "}", "(", ")", "this", ".", "await"})  # in copies
_GUARDS = frozenset({"if", "unless", "assert", "?.", "&.", "?->", "??"})
_TIDIES = re.compile(
    r"\b(?:type[- ](?:hint|annotation)s?|typing|mypy|lint(?:er|ing)?|code ?style|whitespace|warnings)\b",
    re.IGNORECASE,
)
_CONVERSES = [
    ({"read", "readable", "recv", "receive"}, {"write", "writable", "send"}),
    ({"commit"}, {"rollback"}),
    ({"before"}, {"after"}),
    ({"encode", "serialize", "marshal"}, {"decode", "deserialize", "unmarshal"}),
]
_SPEAKS_OF_ASYNC = re.compile(r"\ba?sync", re.IGNORECASE)


class _Edit(NamedTuple):
    """A rewrite, with what the rest of its change says about it."""

    rewrite: Rewrite
    edited: EditedFile
    is_fix: bool
    times_made: int  # by the change, here and elsewhere
    other_lines: int  # that changed in its function

    @property
    def reach(self) -> Reach:
        if not self.is_fix:
            return Reach.SAME_FUNCTION
        return Reach.SAME_LINE if self.rewrite.removed else Reach.SAME_PASSAGE

    @property
    def drops_a_check(self) -> bool:
        """Whether its function is left with fewer conditions, or fewer of the words that guard."""
        old, new, rewrite = self.edited.old, self.edited.new, self.rewrite
        assert old
        before, after = (
            sum(len(check.conditions) for check in all_checks(file, rows))
            for file, rows in ((old, rewrite.old_function_rows), (new, rewrite.new_function_rows))
        )
        words = _GUARDS | new.traits.checking_words
        return after < before or sum(rewrite.lost[word] - rewrite.gained[word] for word in words) > 0


class MissedCopy(Documented):
    """An edit was made in one place, and not in its copy, its overload, or its sync or async twin.

    The finding stands on the edited line. It shows the copy, and suggests the edit that the copy would need.
    If the edit removes a check, it says that the copy still has the check, and suggests nothing.

    ```diff
      def read(self):
    -     except ConnectionError:
    +     except (ConnectionError, OSError):

      async def read(self):
          except ConnectionError:   # not edited
    ```

    For any edit, a copy is a function that is nearly the same. For a fix, a long passage that is the same
    counts too. So does a single line in the fix's own file, if it is the only one left that reads as the
    fixed line did, and the two functions are much alike. The edit must be all but alone in its function.

    It is quiet where the copy has other constants or lacks a name that the edit needs, for changes
    to signatures and to the wording of messages, for code that moves, for opposites such as `read` and
    `write`, and where the commit's subject is about types, lint, or only one of the two.

    `astonish check` lists the recent fixes that a copy still lacks.
    """

    id = "missed-copy"

    def check(self, change: Change, project: Project) -> Iterator[Finding]:
        reading = project.reading(change)

        def is_fix(edited: EditedFile) -> bool:
            return any(map(project.past.is_small, reading.fixes_to(edited)))

        missed = list(_missed(reading, reading.code, is_fix))
        left_behind = Counter(copies[0].file for _, copies in missed)
        for edit, copies in missed:
            is_abandoned = (
                copies[0].file is not edit.edited.new and left_behind[copies[0].file] > _MOST_MISSES
            )
            if edit.is_fix or not is_abandoned:
                yield _doubt(edit, copies).finding(self.id)

    def inspect(self, snapshot: Snapshot) -> Iterator[Finding]:
        project, wanted = snapshot.project, set(snapshot.files)
        fixes = project.past.small_fixes(snapshot.work)
        reported = set[tuple[Outline, int]]()
        for done, fix in enumerate(fixes):
            project.history.progress("Following fixes to their copies", done, len(fixes))
            reading = project.reading(project.history.changes.of(fix))
            for edit, copies in _missed(reading, snapshot.code, lambda _: True, must_stand=True):
                for copy in copies:
                    if copy.file in wanted and (copy.file, copy.rows.start) not in reported:
                        reported.add((copy.file, copy.rows.start))
                        yield _standing_doubt(edit, copy, fix).finding(self.id)


def _missed(
    reading: Reading, code: Codebase, is_fix: Callable[[EditedFile], bool], must_stand: bool = False
) -> Iterator[tuple[_Edit, list[Match]]]:
    """Each edit with the copies that lack it, closest first. With `must_stand`, it must still be there."""
    rewrites = [(one, edited) for edited in reading.files for one in edited.rewrites]
    times = Counter(rewrite.tokens_changed for rewrite, _ in rewrites)
    reported = set[tuple[str, int]]()
    for rewrite, edited in [pair for pair in rewrites if _could_be_copied(*pair)][:_MOST_REWRITES]:
        others = [
            one
            for one in edited.rewrites
            if one.function == rewrite.function and one.tokens_changed != rewrite.tokens_changed
        ]
        other_lines = sum(max(len(one.removed), len(one.written)) for one in others)
        edit = _Edit(rewrite, edited, is_fix(edited), times[rewrite.tokens_changed], other_lines)
        if other_lines > _MOST_OTHER_LINES or (must_stand and not _stands(edit, code)):
            continue
        subject = reading.subjects_for(edited)
        if (_TIDIES.search(subject) and not edit.is_fix) or _is_part_of_more(edit):
            continue
        assert edited.old
        copies = copies_of(Original(rewrite, edited.old, edited.new), code, edit.reach)
        copies = [copy for copy in copies if not (copy.has_other_constants or _was_seen(copy, reading))]
        if _SPEAKS_OF_ASYNC.search(subject):  # its author had one of the two forms in mind
            copies = [copy for copy in copies if not copy.is_in_the_other_form]
        left = len([copy for copy in copies if edit.is_fix or copy.function_share >= 0.5])
        missed = [copy for copy in copies if _needs(copy, edit, left, reading)]
        missed = [copy for copy in missed if (copy.file.path, copy.function.row) not in reported]
        are_few = len(missed) <= max(_MOST_COPIES_SHOWN, edit.times_made)
        missed = [copy for copy in missed if not _differs_on_purpose(copy, edit, subject)]
        if missed and are_few:
            reported.update((copy.file.path, copy.function.row) for copy in missed)
            yield edit, sorted(missed, key=lambda copy: (-copy.function_share, -copy.weight))


def _could_be_copied(rewrite: Rewrite, edited: EditedFile) -> bool:
    """Whether it changes what the body of one function does, and can be carried over by itself."""
    if not (edited.old and rewrite.function) or rewrite.new_rows.stop > rewrite.new_function_rows.stop:
        return False
    if rewrite.written and edited.fresh_rows.isdisjoint(rewrite.new_rows):
        return False
    if any(line.is_directive for line in (*rewrite.removed, *rewrite.written)):
        return False  # it is about one platform or one build
    if rewrite.gained["{"] != rewrite.gained["}"] or rewrite.lost["{"] != rewrite.lost["}"]:
        return False
    unseen = _UNSEEN | edited.new.traits.optional_words
    changed = [token for token in (*rewrite.gained, *rewrite.lost) if token not in unseen]
    is_qualification = "::" in changed and not (rewrite.gained and rewrite.lost) and len(changed) <= 3
    return not (is_qualification or all(map(_is_wording, changed)))


def _is_part_of_more(edit: _Edit) -> bool:
    """Whether it makes sense only with other edits: code that moves, or a deletion made up for."""
    rewrite, edited = edit.rewrite, edit.edited
    is_made_up_for = not (rewrite.written or edit.is_fix) and len(edited.rewrites) > edit.times_made
    return is_made_up_for or edited.moves_lines_of(rewrite)


def _is_wording(token: str) -> bool:
    return token.lstrip("f")[:1] in ("'", '"', "`") and token.count(" ") > 1


def _stands(edit: _Edit, code: Codebase) -> bool:
    file = code.file_at(edit.edited.new.path)
    return file is not None and all(
        line.text.strip().encode() in file.source.text for line in edit.rewrite.written
    )


def _was_seen(copy: Match, reading: Reading) -> bool:
    """Whether the change itself wrote in the copy or next to it."""
    return any(
        rewrite.new_rows.start <= copy.rows.stop + 1 and copy.rows.start <= rewrite.new_rows.stop + 1
        for edited in reading.files
        if edited.new is copy.file
        for rewrite in edited.rewrites
    )


def _differs_on_purpose(copy: Match, edit: _Edit, subject: str) -> bool:
    """Whether the two do opposite things, or the edit is about what tells its own place from the copy's."""
    if copy.function.name in edit.rewrite.gained:
        return True  # the edited function now hands on to the copy
    own = {*subwords(short_name(edit.rewrite.function_name))}
    theirs = {*subwords(copy.function.name)}
    if any(own & one and theirs & other for pair in _CONVERSES for one, other in permutations(pair)):
        return True
    telling = {*subwords(edit.edited.new.path)} - {*subwords(copy.file.path)}
    if not edit.is_fix and speaks_of(subject, telling | own - theirs):
        return True
    gained = {word for token in edit.rewrite.gained for word in subwords(token) if len(word) > 3}
    return any(word.encode() not in copy.file.source.text.lower() for word in gained & telling)


def _needs(copy: Match, edit: _Edit, left: int, reading: Reading) -> bool:
    """Whether a copy is close enough for the edit to be meant for it too. `left` counts all such copies."""
    is_a_clone = copy.function_share >= 0.85 and copy.weight >= 20 and not copy.is_renamed
    if copy.is_in_the_same_function or (copy.is_specialised and not (is_a_clone and edit.is_fix)):
        return False  # branches and special cases differ on purpose
    if edit.other_lines > (_MOST_OTHER_LINES if is_a_clone and copy.is_twin else 1) or _lacks_its_names(
        copy, edit
    ):
        return False
    is_a_sibling = copy.file.path == edit.edited.new.path and edit.times_made == 1
    if is_a_sibling and copy.function_share < (0.55 if edit.rewrite.removed else 0.7):
        return False  # functions of one file have idioms in common
    is_one_of_few = left <= max(2, edit.times_made)
    is_same_function = copy.function_share >= (0.75 if copy.is_twin else 0.85) and copy.weight >= 10
    if not edit.is_fix:
        return is_same_function and is_one_of_few and not _is_part_of_a_feature(edit, reading)
    if all(token.isdigit() for token in (*edit.rewrite.gained, *edit.rewrite.lost)) and copy.core_weight < 3:
        return False  # a count that goes with its own code
    is_same_passage = copy.weight >= 25 and (copy.function_share >= 0.5 or copy.is_twin or is_one_of_few)
    return is_same_function or is_same_passage or (left == 1 and _is_the_very_line(copy, edit, reading))


def _lacks_its_names(copy: Match, edit: _Edit) -> bool:
    """Whether the edit leans on names that its own file had and the copy's has not."""
    old = copy.original.old
    names = {name for line in edit.rewrite.written for name in line.names if name in edit.rewrite.gained}
    return sum(bool(old.offsets_of(name)) and not copy.file.offsets_of(name) for name in names) > 1


def _is_the_very_line(copy: Match, edit: _Edit, reading: Reading) -> bool:
    """Whether it has, in the same file, a long line that was edited, or one that was edited several times."""
    is_as_it_was = not copy.is_renamed and copy.file.path == edit.edited.new.path
    edits_there = [one for file in reading.files if file.new is copy.file for one in file.rewrites]
    was_read = any(one.new_rows.start in copy.function.rows for one in edits_there)
    return is_as_it_was and not was_read and copy.core_weight >= (4 if edit.times_made > 1 else 6)


def _is_part_of_a_feature(edit: _Edit, reading: Reading) -> bool:
    """Whether it uses a new name that the change also writes elsewhere. A feature starts in one place."""
    old = edit.edited.old
    unknown = {
        name for line in edit.rewrite.written for name in line.names if old and not old.offsets_of(name)
    }
    return any(unknown & {*line.names} for line in reading.written if line not in edit.rewrite.written)


def _suggestion(edit: _Edit, copy: Match) -> Suggestion | None:
    """The edit for the copy. None if the copy would lose a check, or need the edits beside this one too."""
    if edit.drops_a_check or not edit.edited.stands_alone(edit.rewrite):
        return None
    return Suggestion.of(copy.file, copy.rows, edited_text(copy))


def _doubt(edit: _Edit, copies: list[Match]) -> Doubt:
    best, rewrite = copies[0], edit.rewrite
    made = f"is made in {edit.times_made} places, but not" if edit.times_made > 1 else "is not made"
    name = quoted(".".join(filter(None, [best.function.owner, best.function.name])))
    where = (
        f"its twin {name}"
        if best.is_twin
        else f"the like code of {name}"
        if best.function.name
        else "the like code"
    )
    place = f"{where} at {best.file.path}:{best.first.row + 1}"
    others = counted(len(copies) - 1, "other place")
    if edit.drops_a_check:
        message = f"This removes a check that is still in {place}" + (
            f", and in {others}." if copies[1:] else "."
        )
    else:
        message = f"This edit {made} in {place}" + (f", nor in {others}." if copies[1:] else ".")
    return Doubt(
        file=edit.edited.new,
        row=edit.edited.nearest_row(rewrite),
        subject=f"{best.file.path} {best.function.name}",
        message=message,
        evidence=[shown(copy.file, copy.first.row) for copy in copies[:_MOST_COPIES_SHOWN]],
        suggestion=_suggestion(edit, best),
        deleted=() if rewrite.written else rewrite.removed,
    )


def _standing_doubt(edit: _Edit, copy: Match, fix: Commit) -> Doubt:
    original = f"{quoted(edit.rewrite.function_name)} in {edit.edited.new.path}"
    return Doubt(
        file=copy.file,
        row=copy.first.row,
        subject=fix.subject,
        message=f"This is like the code of {original}, and never got {named(fix)}.",
        evidence=[CommitEvidence(fix.hash, fix.subject)],
        suggestion=_suggestion(edit, copy),
    )
