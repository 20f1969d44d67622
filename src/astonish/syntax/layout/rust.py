"""The layout of Rust."""

import re

from tree_sitter import Node

from astonish.syntax.layout import literals
from astonish.syntax.layout.brackets import Grouping
from astonish.syntax.layout.imports import in_any_order
from astonish.syntax.layout.notes import Layout, Notes, Passage, Site, followed_by, parts
from astonish.syntax.layout.separators import CLOSER, drop_if_first, trailing_comma

_PRECEDENCE = """
    right return_expression break_expression closure_expression
    right assignment_expression compound_assignment_expr
    none range_expression
    left || let_chain
    left &&
    none let_condition
    none == != < > <= >=
    left |
    left ^
    left &
    left << >>
    left + -
    left * / %
    left type_cast_expression
    right unary_expression reference_expression
    left call_expression field_expression index_expression try_expression await_expression
"""
_IMPORTS = "use_declaration extern_crate_declaration mod_item"
_JUMPS = ("return_expression", "break_expression", "continue_expression")
_CONTINUATION = re.compile(rb"\\\\|\\\n\s*")
_END_OF_BLOCK, _END_OF_ITEM = followed_by(rb"\}"), followed_by(rb"[,)\]}]")


def _comma_in_macro(site: Site, notes: Notes) -> None:
    if CLOSER.match(notes.text, site.node.end_byte) and not _is_lone_tuple(site.up, notes):
        notes.drop(site.node)


def _is_lone_tuple(site: Site, notes: Notes) -> bool:
    """Whether brackets among a macro's arguments are like `(a,)`, and are no call."""
    start = site.node.start_byte
    is_call = re.match(rb"[\w!>)\]]", notes.text[start - 1 : start])
    commas = sum(child.type == "," for child in site.node.children)
    return notes.text.startswith(b"(", start) and not is_call and commas == 1


def _semicolon(site: Site, notes: Notes) -> None:
    """It changes nothing on its own, after a macro's rule, or after a jump that ends a block."""
    statement = site.up.node
    if statement.type in ("empty_statement", "macro_definition") or (
        _END_OF_BLOCK.match(notes.text, site.node.end_byte) and statement.children[0].type in _JUMPS
    ):
        notes.drop(site.node)


def _block(site: Site, notes: Notes) -> None:
    """The braces around the one expression of an arm or a closure."""
    holder = site.up
    while holder.node.type == "block" and len(parts(holder.node)) == 1:
        holder = holder.up
    if holder.node.type in ("match_arm", "closure_expression") and len(held := parts(site.node)) == 1:
        is_statement = notes.of(held[0]).endswith(b";") and held[0].children[0].type not in _JUMPS
        if not is_statement:
            notes.drop_brackets(site.node)


def _block_in_macro(site: Site, notes: Notes) -> None:
    """The same braces among a macro's arguments, which the grammar does not parse."""
    node = site.node
    if not notes.text.startswith(b"{", node.start_byte):
        return
    before = node.prev_sibling
    if before is None or before.type not in ("|", "||", "=>") or any(c.type == ";" for c in node.children):
        return
    if before.type != "=>" or _END_OF_ITEM.match(notes.text, node.end_byte):
        notes.drop_brackets(node)
    else:
        notes.drop(node)
        notes.spellings[node.end_byte - 1] = b","  # it ends the arm


def _string(site: Site, notes: Notes) -> None:
    """A backslash at the end of a line swallows the next one's indentation."""
    if b"\\\n" in (text := notes.of(site.node)):
        key = _CONTINUATION.sub(lambda found: found[0] if found[0] == b"\\\\" else b"", text)
        notes.spell(site.node, _CONTINUATION.sub(lambda found: re.sub(rb"[ \t]", b"", found[0]), text))
        notes.passages.append(Passage(site.node.start_byte, site.node.end_byte, key))


def _macro(site: Site, notes: Notes) -> None:
    """A macro's brackets may be of any shape."""
    if (arguments := site.node.children[-1]).type == "token_tree":
        notes.spellings[arguments.start_byte], notes.spellings[arguments.end_byte - 1] = b"(", b")"


def _abi(site: Site, notes: Notes) -> None:
    notes.drop(*(name for name in parts(site.node) if notes.of(name) == b'"C"'))


def _keeps_place(item: Node) -> bool:
    return item.child_by_field_name("body") is not None


RUST = Layout(
    {
        "parenthesized_expression": Grouping(
            _PRECEDENCE,
            "binary_expression",
            # `(a.f)()` calls a field, and `a.f()` a method.
            lambda parent, inner: parent.type == "call_expression" and inner.type == "field_expression",
        ),
        "block": _block,
        "token_tree/token_tree": _block_in_macro,
        ",": trailing_comma(tuples="tuple_expression tuple_type tuple_pattern"),
        "token_tree/,": _comma_in_macro,
        ";": _semicolon,
        "or_pattern/|": drop_if_first,
        "integer_literal float_literal": literals.number(),
        "string_literal": _string,
        "macro_invocation": _macro,
        "extern_modifier": _abi,
        f"{_IMPORTS} attribute_item": in_any_order(_IMPORTS, _keeps_place),
    }
)
