"""A text of the same length that the grammar can follow, and the tokens that it lacks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from tree_sitter import Node

from astonish.core.arrays import Array, compiled
from astonish.syntax.languages import Language, kinds_of
from astonish.syntax.languages.records.language import NO_SPANS
from astonish.syntax.tree import Lineage, SyntaxTree


@dataclass(frozen=True)
class Masked:
    text: bytes  # what the parser is given
    spans: Array  # the start and end of each part that differs from the file

    @classmethod
    def of(cls, text: bytes, language: Language) -> "Masked":
        return cls(*language.mask.apply(text)) if language.mask else cls(text, NO_SPANS)

    @classmethod
    def may_hide(cls, text: bytes, language: Language) -> bool:
        """Whether the grammar alone might not give this text its whole tree."""
        return language.mask is not None and (
            language.mask.skips_after_errors or cls.of(text, language).text is not text
        )

    def with_skipped(self, root: Node) -> "Masked":
        """Hide as well the text that a parser left out of its tree while it recovered from an error."""
        gaps, pending = [(0, root.start_byte), (root.end_byte, len(self.text))], [root]
        while pending:
            children = (node := pending.pop()).children
            ends = [node.start_byte, *(child.end_byte for child in children)]
            gaps += zip(ends, [*(child.start_byte for child in children), node.end_byte], strict=True)
            pending += [child for child in children if child.has_error and child.child_count]
        skipped = [(start, end) for start, end in gaps if self.text[start:end].strip(b" \t\r\n;")]
        spans: list[tuple[int, int]] = []
        for start, end in sorted([*skipped, *map(tuple, self.spans.tolist())]):
            if spans and start < spans[-1][1]:
                start, end = spans[-1][0], max(spans.pop()[1], end)
            spans.append((start, end))
        return Masked(self.text, np.array(spans, np.int32).reshape(-1, 2))

    def restored(
        self, tree: SyntaxTree, named: dict[int, Lineage], spans: Sequence[tuple[int, int]]
    ) -> tuple[SyntaxTree, dict[int, Lineage]]:
        """What `flatten` gave for these spans, with each hidden token as a leaf of the node around it."""
        if not len(self.spans):
            return tree, named
        tokens = np.array(list(self.hidden_tokens(tree.source.text, tree.language, spans)), np.int32).reshape(
            -1, 3
        )
        is_real = ~self.hides(tree.start, tree.end)
        is_real[0] = True
        if is_real.all() and not len(tokens):
            return tree, named
        real = np.flatnonzero(is_real)
        places = np.searchsorted(tree.start[real[1:]], tokens[:, 1], "right") + 1
        before = real[places - 1]
        is_free = ~tree.is_leaf[before] | (tree.end[before] <= tokens[:, 1])  # an open string may run over it
        (label, start, end), places = tokens[is_free].T, places[is_free]
        owners = _owners(tree.parent, tree.end, tree.is_leaf, real[places - 1], start.copy())
        number = np.full(len(tree) + 1, -1, np.int32)  # the last slot stands for the parent of the root
        number[real] = np.arange(len(real)) + np.searchsorted(places, np.arange(len(real)), "right")
        whole = replace(
            tree,
            label=np.insert(tree.label[real], places, label),
            parent=number[np.insert(tree.parent[real], places, owners)],
            start=np.insert(tree.start[real], places, start),
            end=np.insert(tree.end[real], places, end),
            is_leaf=np.insert(tree.is_leaf[real], places, True),
            field=np.insert(tree.field[real], places, 0),
            kept=None if tree.kept is None else np.insert(tree.kept[real], places, -1),
        )
        whole.start[0], whole.end[0] = whole.start.min(), whole.end.max()
        return whole, {int(number[node]): lineage for node, lineage in named.items() if is_real[node]}

    def hides(self, start: Array, end: Array) -> Array:
        """For each of these nodes, whether it only stands in for hidden text."""
        around = np.searchsorted(self.spans[:, 0], start, "right")
        is_inside: Array = end <= np.append(-1, self.spans[:, 1])[around]
        return is_inside

    def hidden_tokens(
        self, text: bytes, language: Language, spans: Sequence[tuple[int, int]]
    ) -> Iterator[tuple[int, int, int]]:
        """The label, start and end of each hidden token that reaches into the spans."""
        if language.mask is None:
            return
        wanted = np.array(spans, np.int64).reshape(-1, 2)
        starts, ends = [*wanted[:, 0].tolist(), len(self.text)], [*wanted[:, 1].tolist(), len(self.text)]
        reached = (
            np.array(starts)[np.searchsorted(wanted[:, 1], self.spans[:, 0], "right")] < self.spans[:, 1]
        )
        (marks, kinds), span = _labels(language), 0
        for first, last in self.spans[reached].tolist():
            for kind, start, end in language.mask.tokens_in(text, first, last):
                while ends[span] <= start:
                    span += 1
                if starts[span] < end:
                    mark = None if kind in language.mask.own_kinds else marks.get(text[start:end])
                    yield mark or kinds[kind], start, end


@cache
def _labels(language: Language) -> tuple[dict[bytes, int], dict[str, int]]:
    """The grammar's number for each keyword or mark, and for each named kind."""
    numbered = list(enumerate(kinds_of(language)))[::-1]
    marks = {name.encode(): number for number, (name, is_named) in numbered if not is_named}
    return marks, {name: number for number, (name, is_named) in numbered if is_named}


@compiled
def _owners(parent: Array, end: Array, is_leaf: Array, before: Array, start: Array) -> Array:
    """For each token, the innermost node around it, given the last node that starts before it."""
    owners = np.empty(len(start), np.int32)
    for token in range(len(start)):
        node = before[token]
        while node > 0 and (is_leaf[node] or end[node] <= start[token]):
            node = parent[node]
        owners[token] = node
    return owners
