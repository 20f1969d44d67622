"""One version of one file, parsed afresh or from the version before it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import tree_sitter

from astonish.core.arrays import Array
from astonish.syntax.code import Code, code_of_tokens, code_of_tree
from astonish.syntax.detection import language_in
from astonish.syntax.directives import Directive, Directives
from astonish.syntax.functions import Located, locate
from astonish.syntax.languages import LANGUAGES, Language, Role, grammar, record_of, roles
from astonish.syntax.lexing import lex
from astonish.syntax.masking import Masked
from astonish.syntax.source import Source
from astonish.syntax.tree import Lineage, SyntaxTree, flatten

NODE_KINDS = 1024  # no grammar has more
_ROWS_OF_A_RECOVERY = 10  # on each side of an error, that may bear on how the parser gets over it


class Hunk(NamedTuple):
    """Rows `old_start:old_end` became rows `new_start:new_end`."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


@cache
def _parser(language: Language) -> tree_sitter.Parser:
    return tree_sitter.Parser(grammar(language))


@dataclass(frozen=True)
class Document:
    language: str
    source: Source
    syntax: tree_sitter.Tree | Code  # a language without a grammar is lexed whole
    masked: Masked  # the text that was parsed

    @classmethod
    def of(cls, source: Source, language: str) -> "Document":
        """Parse a file. Where `language_of` left the language open, the content settles it."""
        language = language_in(source.text, language) or "text"
        masked = Masked.of(source.text, record_of(language))
        if language in LANGUAGES:
            tree = _parser(LANGUAGES[language]).parse(masked.text)
            if _may_skip_text(tree, LANGUAGES[language]):
                masked = masked.with_skipped(tree.root_node)
            return cls(language, source, tree, masked)
        return cls(language, source, code_of_tokens(source, *lex(source, language)), masked)

    @property
    def has_error(self) -> bool:
        """Whether the grammar rejects some of the code, or a script is in a language that it cannot read."""
        if not isinstance(self.syntax, tree_sitter.Tree):
            return False
        return self.syntax.root_node.has_error or self._first_unread is not None

    @property
    def first_faulty_row(self) -> int:
        """Where the first code is that was not parsed. Only for a document that has an error."""
        assert isinstance(self.syntax, tree_sitter.Tree)
        node = self.syntax.root_node
        offsets = [] if self._first_unread is None else [self._first_unread]
        if node.has_error:
            while faulty := next((child for child in node.children if child.has_error), None):
                node = faulty
            offsets.append(node.start_byte)
        return min(self.source.text.count(b"\n", 0, min(offsets)), self.source.rows - 1)

    @cached_property
    def _first_unread(self) -> int | None:
        mask = record_of(self.language).mask
        return mask.first_unread(self.source.text) if mask else None

    @cached_property
    def directives(self) -> list[Directive]:
        """The comments that act, which `read` leaves out."""
        record = LANGUAGES.get(self.language)
        directives = record.directives if record else Directives.of_lexed(self.language)
        return directives.found_in(self.source, self._is_dropped)

    def _is_dropped(self, offset: int) -> bool:
        """Whether a comment or a docstring begins there. Without a grammar: whether no token lies there."""
        if isinstance(self.syntax, Code):
            terms = self.syntax.terms
            token = terms["start"].searchsorted(offset, "right") - 1
            return bool(token < 0 or terms["leaf_end"][token] <= offset)
        role, node = roles(LANGUAGES[self.language]), self.syntax.root_node
        leaf = node.descendant_for_byte_range(offset, offset + 1) or node
        while child := node.child_with_descendant(leaf) if node != leaf else None:
            if role[child.kind_id] == Role.STRING.value:
                is_alone = role[node.kind_id] == Role.DOCSTRING_HOLDER.value and node.child_count == 1
                return bool(is_alone) and child.start_byte == offset
            if role[child.kind_id] == Role.COMMENT.value:
                return child.start_byte == offset
            node = child
        return False

    def edited(
        self, source: Source, hunks: Sequence[Hunk], exact: bool = True, known: "Document | None" = None
    ) -> tuple["Document", list[range]]:
        """The next version, and its rows that may read differently though their text is the same.

        Recovery from errors depends on what was reused, so if `exact` a text with an error near the edit
        is parsed afresh. `known` is that version, if it was read before.
        """
        record = record_of(self.language)
        has_markup = record.mask is not None and record.mask.hides_markup
        if isinstance(self.syntax, Code) or has_markup or _may_skip_text(self.syntax, record):
            return known or Document.of(source, self.language), [range(source.rows)]
        masked = known.masked if known else Masked.of(source.text, record)
        remasked = list(self._remasked(source, masked, hunks))
        old_tree, hunk_ends = self.syntax.copy(), []
        for old_start, old_end, new_start, new_end in sorted([*hunks, *remasked]):
            # Earlier hunks are already applied, so the edit starts at its new place.
            start, point = _place(source, new_start)
            old_first, old_first_point = _place(self.source, old_start)
            old_last, old_last_point = _place(self.source, old_end)
            new_last, new_last_point = _place(source, new_end)
            old_end_point = (point[0] + old_last_point[0] - old_first_point[0], old_last_point[1])
            old_tree.edit(start, start + old_last - old_first, new_last, point, old_end_point, new_last_point)
            hunk_ends.append((old_last, new_last))
        parser = _parser(record)
        edited_rows = [range(hunk.new_start, hunk.new_end) for hunk in (*hunks, *remasked)]
        tree, moved = None, []
        if not (exact and _has_error_near(old_tree, edited_rows)):
            tree = parser.parse(masked.text, old_tree)
            if _may_skip_text(tree, record):
                return known or Document.of(source, self.language), [range(source.rows)]
            moved = _changed_rows(old_tree, tree)
        if tree is None or (
            exact and any(_has_error_near(one, edited_rows + moved) for one in (old_tree, tree))
        ):
            tree = known.syntax if known and not isinstance(known.syntax, Code) else parser.parse(masked.text)
            moved = _changed_rows(old_tree, tree)
        moved += _rows_with_new_beginnings(self.syntax.root_node, tree.root_node, hunk_ends)
        moved += [range(hunk.new_start, hunk.new_end) for hunk in remasked]
        return Document(self.language, source, tree, masked), moved

    def flattened(
        self, spans: Sequence[tuple[int, int]], fields: bool = False
    ) -> tuple[SyntaxTree, dict[int, Lineage]]:
        """The nodes that overlap the sorted byte spans, and the functions and scopes among them."""
        assert isinstance(self.syntax, tree_sitter.Tree)
        tree, named = flatten(self.syntax, LANGUAGES[self.language], self.source, spans, fields)
        return self.masked.restored(tree, named, spans)

    def read(self, wanted: Array) -> tuple[Code, list[Located]]:
        """The code on the rows where `wanted` is true, and the functions that reach into those rows."""
        if isinstance(self.syntax, Code):
            return self.syntax.select(wanted[self.syntax.lines["row"]]), []
        tree, named = self.flattened(self.source.spans(wanted))
        code = code_of_tree(tree, wanted)
        # Grammars number their kinds alike, and a file's path need not tell which one read it.
        code.nodes["parent"] += NODE_KINDS * list(LANGUAGES).index(self.language)
        return code, locate(tree, named)

    def _remasked(self, source: Source, masked: Masked, hunks: Sequence[Hunk]) -> Iterator[Hunk]:
        """The rows between the hunks that the parser sees differently, since an edit moved a mask."""
        if self.masked.text == self.source.text and masked.text == source.text:
            return
        old_row = new_row = 0
        for hunk in [*hunks, Hunk(self.source.rows, 0, source.rows, 0)]:
            start = source.line_starts[new_row]
            old = self.masked.text[self.source.line_starts[old_row] : self.source.line_starts[hunk.old_start]]
            new = masked.text[start : source.line_starts[hunk.new_start]]
            if old != new:
                differs = np.flatnonzero(np.frombuffer(old, np.uint8) != np.frombuffer(new, np.uint8))
                for row in np.unique(
                    np.searchsorted(source.line_starts, start + differs, "right") - 1
                ).tolist():
                    yield Hunk(row - new_row + old_row, row - new_row + old_row + 1, row, row + 1)
            old_row, new_row = hunk.old_end, hunk.new_end


def _may_skip_text(tree: tree_sitter.Tree, language: Language) -> bool:
    return language.mask is not None and language.mask.skips_after_errors and tree.root_node.has_error


def _changed_rows(edited: tree_sitter.Tree, parsed: tree_sitter.Tree) -> list[range]:
    return [range(part.start_point[0], part.end_point[0] + 1) for part in edited.changed_ranges(parsed)]


def _has_error_near(tree: tree_sitter.Tree, rows: Sequence[range]) -> bool:
    pending = [tree.root_node] if tree.root_node.has_error else []
    while pending:
        node = pending.pop()
        first, last = node.start_point[0] - _ROWS_OF_A_RECOVERY, node.end_point[0] + _ROWS_OF_A_RECOVERY
        if any(first <= span.stop and span.start <= last for span in rows):
            inner = [child for child in node.children if child.has_error]
            if node.is_error or not inner:  # a missing token may have no node of its own
                return True
            pending += inner
    return False


def _rows_with_new_beginnings(
    old: tree_sitter.Node, new: tree_sitter.Node, hunk_ends: list[tuple[int, int]]
) -> Iterator[range]:
    """The rows after hunks that now continue a node, as a header does below a new annotation."""
    for old_end, new_end in hunk_ends:
        was_open = old.descendant_for_byte_range(max(old_end - 1, 0), old_end + 1) or old
        is_open = new.descendant_for_byte_range(max(new_end - 1, 0), new_end + 1) or new
        if was_open.kind_id != is_open.kind_id or not (old_end and new_end):
            following = is_open.first_child_for_byte(new_end)
            while following is not None and following.is_extra:
                following = following.next_sibling
            if following is not None:
                yield range(following.start_point[0], following.start_point[0] + 1)


def _place(source: Source, row: int) -> tuple[int, tuple[int, int]]:
    """The offset and the (row, column) at which a row starts, or the text ends."""
    offset = int(source.line_starts[row])
    if row and row == source.rows and not source.text.endswith(b"\n"):
        return offset, (row - 1, offset - int(source.line_starts[row - 1]))
    return offset, (row, 0)
