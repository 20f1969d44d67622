"""Imports, whose order is layout among their neighbours."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice, takewhile
from operator import attrgetter

from tree_sitter import Node

from astonish.syntax.layout.literals import either_quote
from astonish.syntax.layout.notes import Import, Notes, Rule, Site

_WORDS = re.compile(
    rb"""("[^"\n]*"|'[^'\n]*'|<[^>\n]*>|\#\s*include|\#\[|[\w\x80-\xff]+)|//[^\n]*|/\*.*?\*/|\#[^\n]*|([^\s;\\])""",
    re.DOTALL,
)
_NAME = re.compile(rb"\w+")


Bindings = Callable[[Node, Notes], Iterable[tuple[bytes, bytes]]]  # each name, and what it is bound to


def in_any_order(
    kinds: str,
    keeps_place: Callable[[Node], bool] = lambda node: False,
    braces_count: bool = False,
    bindings: Bindings | None = None,
    attribute: str = "",
    include: str = "",
) -> Rule:
    """The rule for imports of these kinds. One may move, but not past other code or out of its block.

    Give `bindings` if a later import may take a name from an earlier one. A node of the kind `attribute`
    belongs to the statement after it. One of the kind `include` may move only by being sorted.
    """
    import_kinds = frozenset(kinds.split())

    def is_import(node: Node) -> bool:
        return node.type in import_kinds and not keeps_place(node)

    def apply(site: Site, notes: Notes) -> None:
        if site.node.type == attribute or is_import(site.node):
            notes.imports.append(partial(read, site))

    def read(site: Site, notes: Notes) -> Import | None:
        holder = site.up.node
        if (siblings := notes.children.get(holder.id)) is None:
            siblings = notes.children[holder.id] = holder.named_children
        first = last = bisect_left(siblings, site.node.start_byte, key=attrgetter("start_byte"))
        while last + 1 < len(siblings) and (siblings[last].type == attribute or siblings[last].is_extra):
            last += 1
        if last == len(siblings) or not is_import(siblings[last]) or not notes.is_new(siblings[last]):
            return None
        start, before = siblings[first].start_byte, first - 1
        while before >= 0 and (siblings[before].type == attribute or siblings[before].is_extra):
            start = start if siblings[before].is_extra else siblings[before].start_byte
            before -= 1
        while before >= 0 and (
            (node := siblings[before]).type == attribute or is_import(node) or node.is_extra
        ):
            before -= 1
        place = _header(site.up, notes), _opening(siblings[before], notes) if before >= 0 else b""
        end = siblings[last].end_byte
        paths = _paths(notes.text[start:end], braces_count) or [b""]
        if bindings:
            run = takewhile(lambda node: node.is_extra or is_import(node), islice(siblings, before + 1, None))
            paths += _overridden(siblings[last], [node for node in run if not node.is_extra], bindings, notes)
        included = notes.includes.get(start) if site.node.type == include else None
        return Import(start, end, frozenset(b"\n".join([*place, path]) for path in paths), included)

    return apply


def _overridden(statement: Node, run: Sequence[Node], bindings: Bindings, notes: Notes) -> list[bytes]:
    """A path for each of a statement's bindings that a later one in its run of imports replaces."""
    if (winners := notes.bindings.get(run[0].start_byte)) is None:
        winners = notes.bindings[run[0].start_byte] = dict(
            pair for node in run for pair in bindings(node, notes)
        )
    return [b"overridden " + target for name, target in bindings(statement, notes) if winners[name] != target]


def _header(holder: Site, notes: Notes) -> bytes:
    """The words that say which block this is."""
    if holder.up is holder:
        return b""
    if holder.node.type.startswith("preproc"):
        return _opening(holder.node, notes)
    return b" ".join(_NAME.findall(notes.text, holder.up.node.start_byte, holder.node.start_byte))


def _opening(node: Node, notes: Notes) -> bytes:
    """Enough of a node's first words to know it again."""
    words = _NAME.finditer(notes.text, node.start_byte, node.end_byte)
    return b" ".join(word[0] for word, _ in zip(words, range(2), strict=False))


def _paths(statement: bytes, braces_count: bool) -> list[bytes]:
    """What a statement imports: `use a::{b, c}` gives `use a : : b` and `use a : : c`."""
    paths: list[bytes] = []
    prefixes: list[list[bytes]] = [[]]
    words: list[bytes] = []
    for quoted, mark in _WORDS.findall(statement):
        word = b"".join(quoted.split()) if quoted.startswith(b"#") else either_quote(quoted) or mark
        if word in (b"{", b"import"):
            prefixes.append([*prefixes[-1], *words, *([word] if braces_count or word != b"{" else [])])
            words = []
        elif word in (b",", b"}") and len(prefixes) > 1:
            paths += [b" ".join([*prefixes[-1], *words])] if words else []
            words = []
            if word == b"}":
                prefixes.pop()
        elif word not in (b"", b"(", b")"):
            words.append(word)
    if braces_count and b"from" in words:  # the module comes last, and belongs to every name
        cut = words.index(b"from")
        paths += [b" ".join([*prefixes[-1], *words[:cut]])] if cut else []
        return [b" ".join([path, *words[cut:]]) for path in paths or [b""]]
    return [*paths, b" ".join([*prefixes[-1], *words])] if words else paths
