import re
from collections import Counter
from collections.abc import Iterator

from astonish.core.findings import Finding
from astonish.history.changes import Change
from astonish.risk.codebase.reading import EditedFile, Reading
from astonish.risk.project import Project
from astonish.risk.rules.doubts import Doubt, Suggestion, quoted, shown
from astonish.risk.rules.dropped_check.excuses import is_a_small_fix, is_excused, is_slip_in_a_guard
from astonish.risk.rules.dropped_check.forcing import forced_values
from astonish.risk.rules.dropped_check.losses import Exposure, Loss
from astonish.risk.rules.intent import NEEDLESS
from astonish.risk.rules.protocol import Documented
from astonish.syntax.languages import LANGUAGES
from astonish.syntax.outline.inline_checks import all_checks
from astonish.syntax.outline.nodes import first_row, one_line, squeezed

_MOST_SLIPS = 3  # a change that drops more checks, or one check twice, means to
_ROWS_OF_A_CONDITION = 3  # a check may start that far above the line that went
_ON_PURPOSE = re.compile(
    rf"""{NEEDLESS.pattern} | \b(?: revert | dead\ code | deprecat | overhead
    | (?:remov|dropp?|delet|skip|avoid|disabl|don'?t|do\ not|no\ longer|stop|relax|loosen|duplicate)\w*[ ]
      (?:\S+\ ){{0,5}}?
      (?:check|guard|assert|valid|condition|verif|throw|rais|exception|limit|restrict|fail) )
    | ^(?:\S+:\ )? (?:allow|permit)\ """,
    re.IGNORECASE | re.VERBOSE,
)


class DroppedCheck(Documented):
    """A guard, a validation or an error check goes, and what it protected is still reached.

    The finding shows the check, and the line that now runs without it or whose result is now unused. A
    guard inside an expression counts, as does one that gives a missing value its default. So does
    a `guard let` or an `if let` in Swift, or a `?:` in Kotlin, that gives way to `!` or `!!`.

    ```diff
      user = find_user(name)
    - if user is None:
    -     raise NotFound(name)
      return user.email
    ```

    It is quiet if the check moved or was rewritten, if the same check remains above, if the value now comes
    from elsewhere, if the function is being rewritten, or if the check goes on purpose: the message says
    so, or the change is a small fix.
    """

    id = "dropped-check"

    def check(self, change: Change, project: Project) -> Iterator[Finding]:
        reading = project.reading(change)
        parsed = [edited for edited in reading.files if edited.new.language in LANGUAGES]
        doubts = [(edited, doubt) for edited in parsed for doubt in _doubts(edited, reading)]
        times = Counter(doubt.subject for _, doubt in doubts)
        for edited, doubt in doubts if len(doubts) <= _MOST_SLIPS else ():
            if times[doubt.subject] == 1 and not _ON_PURPOSE.search(reading.message_for(edited)):
                yield doubt.finding(self.id)


def _doubts(edited: EditedFile, reading: Reading) -> Iterator[Doubt]:
    """The doubts about a file's lost checks, at most one for each rewrite."""
    yield from (doubt for doubt in forced_values(edited) if not is_a_small_fix(edited, reading))
    for rewrite in edited.rewrites:
        if edited.old and rewrite.function and rewrite.removed:
            removed, rows = {line.row for line in rewrite.removed}, rewrite.old_rows
            losses = (
                Loss(check, condition, rewrite, edited, edited.old)
                for check in all_checks(edited.old, range(rows.start - _ROWS_OF_A_CONDITION, rows.stop))
                for condition in check.conditions
                if first_row(condition) in removed
            )
            for loss in filter(is_slip_in_a_guard, losses):
                if (exposure := loss.exposure()) and not is_excused(loss, exposure.line, reading):
                    yield _doubt(loss, exposure)
                    break


def _doubt(loss: Loss, exposure: Exposure) -> Doubt:
    new, rewrite = loss.edited.new, loss.rewrite
    as_it_was = Suggestion.of(new, rewrite.new_rows, "\n".join(map(loss.old.text, rewrite.old_rows)))
    check = quoted(one_line(loss.condition))
    return Doubt(
        file=new,
        row=loss.edited.nearest_row(rewrite),
        subject=squeezed(loss.condition),
        message=f"The check {check} is gone, and {exposure.words} on line {exposure.line.row + 1}.",
        evidence=[shown(new, exposure.line.row)],
        suggestion=as_it_was if loss.is_all_of_its_rewrite and loss.edited.stands_alone(rewrite) else None,
        deleted=() if rewrite.written else rewrite.removed,
    )
