"""Lines whose only change is that local variables have new names."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array, pack, unpack
from astonish.history.edits.alignment import common_runs
from astonish.history.edits.edit import CodeDelta, Edit
from astonish.syntax.code import Category, Code
from astonish.syntax.document import Document
from astonish.syntax.functions import Function
from astonish.syntax.locals import Words, words_of
from astonish.syntax.source import Source

_FLAG, _ROW = np.dtype("?"), np.dtype("i4")
_FEWEST_USES = 2  # of a variable: where it is declared, and where it is read
_BARE_NAME = re.compile(rb"(?<![\w.])[A-Za-z_]\w*")


class RenamedLocals(NamedTuple):
    """The lines of one edit in which only variables have new names."""

    written: Array  # which of its written lines differ only by such names
    removed: Array  # and which of its removed lines
    keyword_rows: list[int]  # of the new parameters that callers may pass by name

    @classmethod
    def none_of(cls, edit: Edit) -> "RenamedLocals":
        return cls(np.zeros(len(edit.written), _FLAG), np.zeros(len(edit.removed), _FLAG), [])

    def to_bytes(self) -> bytes:
        return pack(self.written, self.removed, np.array(self.keyword_rows, _ROW))

    @classmethod
    def from_bytes(cls, packed: bytes) -> "RenamedLocals":
        written, removed, keyword_rows = unpack(packed, (_FLAG, _FLAG, _ROW))
        return cls(written, removed, keyword_rows.tolist())


def may_rename_locals(edit: Edit, delta: CodeDelta) -> bool:
    """Whether `renamed_locals` is worth asking. This needs neither version's text."""
    return bool(_rewritten_functions(edit)) and _has_lines_alike_but_for_names(delta)


def renamed_locals(
    edit: Edit, delta: CodeDelta, old: Source, new: Source, parse: Callable[[], tuple[Document, Document]]
) -> RenamedLocals:
    """Find the lines that only rename variables. `parse` gives both versions, and is called only if need be.

    A variable is renamed only if every use of it in its function is, and to a name that was free there.
    """
    functions = [
        (before, after)
        for before, after in _rewritten_functions(edit)
        if _trades_names(old.text_of(before[1:]), new.text_of(after[1:]))
    ]
    if not functions:
        return RenamedLocals.none_of(edit)
    old_document, new_document = parse()
    old_nesting, new_nesting = _nesting_by_row(delta.forgotten), _nesting_by_row(delta.learned)
    old_rows, new_rows, keyword_rows = set[int](), set[int](), list[int]()
    for before, after in functions:
        old_words, new_words = words_of(old_document, before), words_of(new_document, after)
        for old_row, new_row in _rows_only_renamed(old_words, new_words):
            if old_nesting.get(old_row) == new_nesting.get(new_row):  # a dedent changes no word
                old_rows.add(old_row)
                new_rows.add(new_row)
        keyword_rows += [row for name, row in new_words.keywords.items() if name not in old_words.keywords]
    return RenamedLocals(
        written=np.array([row in new_rows for row in edit.written["row"].tolist()], _FLAG),
        removed=np.array([row in old_rows for row in edit.removed["row"].tolist()], _FLAG),
        keyword_rows=keyword_rows,
    )


def _rewritten_functions(edit: Edit) -> list[tuple[Function, Function]]:
    return [
        (change.before, change.after)
        for change in edit.functions
        if change.before and change.after and change.lines_written and change.lines_removed
    ]


def _nesting_by_row(code: Code) -> dict[int, int]:
    return dict(zip(code.lines["row"].tolist(), code.lines["nesting"].tolist(), strict=True))


def _has_lines_alike_but_for_names(delta: CodeDelta) -> bool:
    def shapes(code: Code) -> set[bytes]:
        masked = np.where(code.tokens["category"] == Category.NAME.value, 0, code.tokens["symbol"])
        ends = (code.lines["tokens"].cumsum() * masked.itemsize).tolist()
        text = masked.tobytes()
        return {text[start:end] for start, end in pairwise([0, *ends])}

    return not shapes(delta.forgotten).isdisjoint(shapes(delta.written))


def _trades_names(old: bytes, new: bytes) -> bool:
    """Whether a name's uses went, and another's came. This spares most functions a closer reading."""
    gained = Counter(_BARE_NAME.findall(new))
    gained.subtract(Counter(_BARE_NAME.findall(old)))
    return min(gained.values(), default=0) <= -_FEWEST_USES and max(gained.values()) >= _FEWEST_USES


def _rows_only_renamed(old: Words, new: Words) -> list[tuple[int, int]]:
    old_names, new_names = ({word.text for word in side.words if word.is_variable} for side in (old, new))
    gone, fresh = (old_names - new_names) & old.declared, (new_names - old_names) & new.declared
    if not (gone and fresh):
        return []
    numbers: dict[bytes, int] = {}
    old_keys, new_keys = (
        [
            0 if w.is_variable and w.text in names else numbers.setdefault(w.text, len(numbers) + 1)
            for w in side.words
        ]
        for side, names in ((old, gone), (new, fresh))
    )
    pairs = [(a + n, b + n) for a, b, size in common_runs(old_keys, new_keys) for n in range(size)]
    traded = [(old.words[a].text, new.words[b].text) for a, b in pairs if not old_keys[a]]
    # Where one name became two, or two became one, the uses have changed.
    partners: defaultdict[bytes, set[bytes]] = defaultdict(set)
    for before, after in traded:
        partners[before].add(after)
        partners[after].add(before)
    pairs = [
        (a, b)
        for a, b in pairs
        if old_keys[a] or len(partners[old.words[a].text] | partners[new.words[b].text]) == 2
    ]
    old_matched, new_matched = {a for a, _ in pairs}, {b for _, b in pairs}
    old_changed = {word.row for a, word in enumerate(old.words) if a not in old_matched}
    new_changed = {word.row for b, word in enumerate(new.words) if b not in new_matched}
    rows = [(old.words[a].row, new.words[b].row, not old_keys[a]) for a, b in pairs]
    spoiled = [(a, b) for a, b, _ in rows if a in old_changed or b in new_changed]
    old_spoiled, new_spoiled = {a for a, _ in spoiled}, {b for _, b in spoiled}
    return [(a, b) for a, b, is_traded in rows if is_traded and a not in old_spoiled and b not in new_spoiled]
