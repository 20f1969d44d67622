"""A condition that a change removed, and the code that it leaves exposed."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

from tree_sitter import Node

from astonish.history.edits.rewrites import Rewrite
from astonish.risk.codebase.likeness import counterpart
from astonish.risk.codebase.reading import EditedFile
from astonish.risk.rules.doubts import quoted
from astonish.syntax.outline.checks import Check, Exit
from astonish.syntax.outline.files import Outline
from astonish.syntax.outline.inline_checks import all_checks
from astonish.syntax.outline.lines import MEMBER_MARKS, Line, Tokens
from astonish.syntax.outline.nodes import ancestors, first_row, last_row, rows_of, squeezed
from astonish.syntax.outline.subjects import place_of, subjects_of

ASSIGNS = ("=", ":=")
_OPENS = (*MEMBER_MARKS, "[", "(")


class Exposure(NamedTuple):
    line: Line
    words: str


@dataclass(frozen=True)
class Loss:
    """One condition of a check, on a line that a rewrite inside a function removed."""

    check: Check
    condition: Node
    rewrite: Rewrite
    edited: EditedFile
    old: Outline

    @cached_property
    def subjects(self) -> list[Tokens]:
        return subjects_of(self.old, self.condition)

    @property
    def names(self) -> set[str]:
        """The last of each subject."""
        return {subject[-1] for subject in self.subjects}

    @cached_property
    def old_conditions(self) -> Counter[str]:
        """All those of its function."""
        return _conditions_on(self.old, self.rewrite.old_function_rows)

    @cached_property
    def new_conditions(self) -> Counter[str]:
        return _conditions_on(self.edited.new, self.rewrite.new_function_rows)

    @cached_property
    def kept(self) -> dict[int, Line]:
        """The function's lines that were there before, rewritten or not, by their old rows."""
        edit = self.edited.file.edit
        old_rows = edit.old_row_of(through_layout=True)
        old_rows[edit.written["row"]] = edit.written["source"]
        lines = self.edited.new.lines(self.rewrite.new_function_rows)
        return {int(old_rows[line.row]): line for line in lines if old_rows[line.row] >= 0}

    @cached_property
    def names_on_its_lines(self) -> set[str]:
        """All those on the lines of the condition, whether or not they are its subjects."""
        return {name for line in self.old.lines(rows_of(self.condition)) for name in line.names}

    @cached_property
    def is_narrowed(self) -> bool:
        """Whether the statement stays, with the rest of its conditions."""
        others = [squeezed(node) for node in self.check.conditions if node != self.condition]
        return any(self.new_conditions[text] >= self.old_conditions[text] for text in others)

    @property
    def is_all_of_its_rewrite(self) -> bool:
        """Whether putting the rewrite's lines back would restore the check, and nothing else."""
        rows = rows_of(self.check.node)
        is_whole = self.is_narrowed or rows[-1] in self.rewrite.old_rows
        is_only_lost = not self.rewrite.gained.keys() - {"(", ")"}
        return is_whole and is_only_lost and all(line.row in rows for line in self.rewrite.removed)

    def exposure(self) -> Exposure | None:
        return self._unused_result() or self._use() or self._still_reached()

    @cached_property
    def _protected(self) -> list[Line]:
        """What remains of the code that ran only if the check allowed it."""
        node, body = self.check.node, self.check.body
        if self.check.has_alternative:
            rows = range(first_row(self.condition), last_row(self.check.conditions[-1]) + 1)
        elif body is not None and not self.gives_a_default and self._must_be_opened:
            rows = range(min(first_row(self.condition), first_row(body)), last_row(body) + 1)
        else:
            block = next((outer for outer in ancestors(node) if rows_of(outer) != rows_of(node)), node)
            rows = range(last_row(node) + 1, last_row(block) + 1)
        lines = [self.kept[row] for row in rows if row in self.kept]
        return [line for line in lines if line.weight and line.row >= self.rewrite.new_rows.start]

    @cached_property
    def gives_a_default(self) -> bool:
        """Whether it only sets its subject, as `if table is None: table = {}` does, and all of it goes."""
        body = self.check.body
        if body is None or body == self.check.node or self.check.exit is not Exit.NONE or self.is_narrowed:
            return False
        text = squeezed(body).replace("$", "").lstrip("{")
        is_set = any(text.startswith("".join(subject) + "=") for subject in self.subjects)
        return is_set and not any(line.weight for row, line in self.kept.items() if row in rows_of(body))

    @property
    def _must_be_opened(self) -> bool:
        """Whether only taking a part of the subject, or calling it, can go wrong without the check."""
        return self.check.exit is Exit.NONE or self.is_a_precondition

    @property
    def is_a_precondition(self) -> bool:
        """Whether it guards only the other conditions, as `a` does in `if a and a.is_stale: return`."""
        return self.is_narrowed and self.is_joined_by_and

    @property
    def is_joined_by_and(self) -> bool:
        return self.old.reader.is_conjunct(self.condition)

    def _use(self) -> Exposure | None:
        for line in self._protected:
            for subject in self.subjects:
                at = place_of(subject, line)
                if at is None and not (len(subject) == 1 and subject[0] in line.mentions - {*line.names}):
                    continue
                follower = "" if at is None else line.after(at + len(subject) - 1)
                is_set = follower in ASSIGNS or "".join(subject) in line.defined
                if is_set and place_of(subject, line, (at or 0) + 1) is None:
                    return None  # it gets another value before it is used
                if at is not None and _asks_again(line, at, at + len(subject)):
                    return None
                if follower in _OPENS or not self._must_be_opened:
                    return Exposure(line, f"{quoted(''.join(subject))} is still used")
        return None

    def _unused_result(self) -> Exposure | None:
        start, names = first_row(self.check.node), [name for name, *fields in self.subjects if not fields]
        if self.check.exit is Exit.NONE or self.is_narrowed:
            return None
        above = self.old.lines(range(start - 5, start + 1))[::-1][:3]
        for name, before in product(names, above):
            if name in before.defined and "(" in before.tokens and "for" not in before.tokens:
                line = self.kept.get(before.row) or counterpart(before, self.rewrite.written)
                is_same_call = (
                    line and "return" not in line.tokens and {*before.names} - before.defined <= {*line.names}
                )
                if line and is_same_call and not (name in line.tokens and self._is_read_after(name, line)):
                    return Exposure(line, f"nothing looks at what {quoted(name)} gets from the call")
                break
        return None

    def _is_read_after(self, name: str, line: Line) -> bool:
        later = self.edited.new.lines(range(line.row + 1, self.rewrite.new_function_rows.stop))
        first = next((other for other in later if name in other.mentions), None)
        if first is None:
            return False
        # As in `if err := close(); err != nil`, a line may set it anew and then look at that.
        call = (
            first.tokens[: len(first.tokens) - first.tokens[::-1].index(")")]
            if ")" in first.tokens
            else first.tokens
        )
        return name not in first.defined or call.count(name) > 1

    def _still_reached(self) -> Exposure | None:
        """For a refusal that goes alone, such as a check of permission, whose subject is not used again."""
        is_alone = not self.rewrite.written and self.is_all_of_its_rewrite
        if self.check.exit is Exit.FAILS and is_alone and self._protected:
            return Exposure(self._protected[0], "what it stood before is still reached")
        return None


def _asks_again(line: Line, start: int, stop: int) -> bool:
    """Whether a line starts by testing that the subject is there, as in `if (user)`."""
    before, after = [token for token in line.tokens[:start] if token != "("], line.tokens[stop : stop + 1]
    return before == ["if"] and after in ((), (")",), (":",), ("&&",), ("and",))


def _conditions_on(file: Outline, rows: range) -> Counter[str]:
    return Counter(squeezed(node) for check in all_checks(file, rows) for node in check.conditions)
