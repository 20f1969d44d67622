"""One spelling for each number and each string."""

import re
import textwrap
from collections.abc import Callable, Sequence
from itertools import groupby

from tree_sitter import Node

from astonish.syntax.layout.notes import Notes, Passage, Rule, Site
from astonish.syntax.outline.nodes import parts

_DECIMAL = re.compile(rb"(?=\.?\d)(\d*)(\.\d*)?(?:e\+?(-?)0*(\d+))?([a-z]\w*)?")
_QUOTED = re.compile(rb"""([A-Za-z0-9]*)(\"\"\"|'''|"|')(.*)\2""", re.DOTALL)
_ESCAPE = re.compile(rb"\\(?:x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8}|.)", re.DOTALL)
_OPEN_ESCAPE = re.compile(rb"\\(?:x[0-9A-Fa-f]+|[0-7]{1,2})\Z")
_MAX_HOLE_DEPTH = 8  # of strings within the code within strings


def number(has_integers: bool = True) -> Rule:
    """The rule for case, digit separators and idle zeros. With integers, `1.0` is not `1`."""

    def apply(site: Site, notes: Notes) -> None:
        if (text := notes.of(site.node)).isdigit():
            return
        text = text.lower().replace(b"_", b"").replace(b"'", b"")
        if (found := _DECIMAL.fullmatch(text)) and (found[2] or found[4]):
            whole, fraction, sign, exponent, suffix = found.groups(b"")
            text = (whole or b"0") + b"." + fraction[1:].rstrip(b"0")
            text = text if has_integers else text.removesuffix(b".")
            text += (b"e" + sign + exponent if exponent.strip(b"0") else b"") + suffix
        notes.spell(site.node, text)

    return apply


def either_quote(text: bytes) -> bytes:
    """Spell a string whose quotes are all alike. Its prefix counts, but not the prefix's case or order."""
    if not (found := _QUOTED.fullmatch(text)):
        return text
    prefix, _, body = found.groups()
    prefix = prefix and bytes(sorted(prefix.lower().replace(b"u", b"")))
    if b"\\" in body and b"r" not in prefix:
        body = _ESCAPE.sub(lambda escape: _plain_escape(escape[0], b"b" in prefix), body)
    return b'%s"%s"' % (prefix, body)


def _plain_escape(escape: bytes, is_bytes: bool) -> bytes:
    if escape in (b"\\'", b'\\"'):
        return escape[1:]
    return escape if is_bytes and escape[1:2] != b"x" else escape[:2] + escape[2:].lower()


def interpolating(special: bytes) -> Callable[[bytes], bytes]:
    """Spells strings whose single and double quotes differ only where the pattern occurs."""
    pattern = re.compile(special)

    def spell(text: bytes) -> bytes:
        plain = re.sub(rb"\\" + re.escape(text[:1]), text[:1], text) if text[:1] in (b"'", b'"') else text
        return text if text[:1] not in (b"'", b'"') or pattern.search(plain) else either_quote(text)

    return spell


def without_margin(text: bytes) -> bytes:
    """Spell a text block, whose lines lose the indentation that they share.

    A line at the margin sets the depth of the others, which an edit to it leaves out of the diff. So the
    last such line is spelt with the sum of their depths.
    """
    first, *rest = text.split(b"\n")
    lines = textwrap.dedent(b"\n".join(rest).decode()).encode().split(b"\n") if rest else []
    depths = {row: len(line) - len(line.lstrip()) for row, line in enumerate(lines) if line}
    if at_margin := [row for row, depth in depths.items() if not depth]:
        lines[at_margin[-1]] += b"\0%d" % sum(depths.values())
    return b"\n".join([first, *lines])


def _as_code(hole: Site, notes: Notes) -> bytes:
    return b" ".join(notes.words(hole))


def string(
    spelling: Callable[[bytes], bytes] = bytes,
    holes: str = "",
    spell_hole: Callable[[Site, Notes], bytes] = _as_code,
) -> Rule:
    """The rule for a string. The children of kind `holes` are code, and have layout of their own."""

    def apply(site: Site, notes: Notes) -> None:
        node = site.node
        notes.spell(node, spelling(text := notes.of(node)))
        if not holes or b"{" not in text or notes.depth > _MAX_HOLE_DEPTH:
            return
        pieces, at = [], node.start_byte
        for hole in node.named_children:
            if hole.type == holes:
                pieces += [notes.text[at : hole.start_byte], spell_hole(Site(hole, site), notes)]
                at = hole.end_byte
        if not pieces:
            return
        key = spelling(b"".join([*pieces, notes.text[at : node.end_byte]]))
        if b"\n" in text and not notes.depth:
            notes.passages.append(Passage(node.start_byte, node.end_byte, key))
        else:
            notes.spell(node, key)

    return apply


def adjacent(spelling: Callable[[bytes], bytes] = bytes) -> Rule:
    """The rule for strings that are joined by standing side by side."""
    return lambda site, notes: _join(parts(site.node), spelling, notes)


def added(site: Site, notes: Notes) -> None:
    """The rule for a string that `+` may join to others."""
    if not _is_sum(site.up.node):
        return
    while _is_sum(site.up.node) and notes.is_new(site.up.node):
        site = site.up
    if _is_sum(site.up.node):
        return  # an earlier string led here
    node, operands = site.node, []
    while _is_sum(node) and len(sides := parts(node)) == 2:
        notes.read.add(node.id)
        node = sides[0]
        operands.append(sides[1])
    _join([node, *reversed(operands)], bytes, notes)


def _is_sum(node: Node) -> bool:
    operator = node.child_by_field_name("operator") if node.type == "binary_expression" else None
    return operator is not None and operator.type == "+"


def _join(nodes: Sequence[Node], spelling: Callable[[bytes], bytes], notes: Notes) -> None:
    spelt = [(node, spelling(notes.of(node)) if "string" in node.type else b"") for node in nodes]
    for opening, group in groupby(spelt, lambda item: item[1][: item[1].find(b'"') + 1]):
        run = list(group)
        if opening and len(run) > 1:
            key = joined([text for _, text in run])
            notes.passages.append(Passage(run[0][0].start_byte, run[-1][0].end_byte, key))


def joined(strings: Sequence[bytes]) -> bytes:
    """Double-quoted strings as one, unless an escape would then swallow a digit."""
    pieces = [strings[0][:-1]]
    for text in strings[1:]:
        body = text[text.index(b'"') + 1 : -1]
        swallows = re.match(rb"[0-9A-Fa-f]", body) and _OPEN_ESCAPE.search(pieces[-1])
        pieces.append(b'""' + body if swallows else body)
    return b"".join(pieces) + b'"'
