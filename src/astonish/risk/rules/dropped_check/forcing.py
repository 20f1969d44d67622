"""A value that was checked for being there, and is now unwrapped by force, as with Kotlin's `!!`."""

import re
from collections.abc import Iterator

from astonish.history.edits.rewrites import Rewrite
from astonish.risk.codebase.reading import EditedFile
from astonish.risk.rules.doubts import Doubt, Suggestion, quoted, shown
from astonish.syntax.outline.files import Outline
from astonish.syntax.outline.lines import Line, tokens_of
from astonish.syntax.outline.nodes import one_line, squeezed

_MOST_LINES = 8  # changed in the function; past that it is being rewritten


def forced_values(edited: EditedFile) -> Iterator[Doubt]:
    """A doubt for each rewrite that forces a value whose check its function has lost."""
    old, new = edited.old, edited.new
    if old is None or not new.traits.forcing_mark:
        return
    for rewrite in edited.rewrites:
        if not rewrite.function or edited.lines_changed_with(rewrite) > _MOST_LINES:
            continue
        if _gains_a_check(edited, rewrite):
            continue
        before, after = _text(old, rewrite.old_function_rows), _text(new, rewrite.new_function_rows)
        for line, value, words in _forced_on(new, rewrite.written):
            check = re.compile(new.traits.checked_unwrapping % re.escape(value))
            if len(check.findall(after)) < len(check.findall(before)):
                as_it_was = Suggestion.of(new, rewrite.new_rows, "\n".join(map(old.text, rewrite.old_rows)))
                is_all = len(rewrite.written) == 1 and check.search(_text(old, rewrite.old_rows))
                yield Doubt(
                    file=new,
                    row=line.row,
                    subject=value,
                    message=f"The check that {quoted(words)} has a value is gone, and it is now forced.",
                    evidence=[shown(new, line.row)],
                    suggestion=as_it_was if is_all and edited.stands_alone(rewrite) else None,
                )
                break


def _gains_a_check(edited: EditedFile, rewrite: Rewrite) -> bool:
    words = edited.new.traits.checking_words | {"if", "assert"}
    return any(words & other.gained.keys() for other in edited.rewrites if other.function == rewrite.function)


def _text(file: Outline, rows: range) -> str:
    return "".join(tokens_of(file.lines(rows))).replace(" ", "")


def _forced_on(file: Outline, lines: list[Line]) -> Iterator[tuple[Line, str, str]]:
    """Each value that the forcing mark follows: its line, its text without white space, and its text."""
    for line in lines:
        for at, token in enumerate(line.tokens):
            mark = file.node_of(line, at) if token == file.traits.forcing_mark else None
            if mark and (value := mark.prev_sibling or (mark.parent and mark.parent.prev_sibling)):
                yield line, squeezed(value), one_line(value)
