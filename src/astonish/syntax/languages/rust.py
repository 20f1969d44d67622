"""Rust."""

import re
from typing import ClassVar

from tree_sitter import Node

from astonish.syntax.languages.records.language import Language
from astonish.syntax.languages.records.locals import Locals
from astonish.syntax.languages.records.naming import Naming, spelled
from astonish.syntax.languages.records.reader import Reader
from astonish.syntax.languages.records.traits import Awaiting, Traits
from astonish.syntax.layout import literals
from astonish.syntax.layout.brackets import Grouping
from astonish.syntax.layout.imports import in_any_order
from astonish.syntax.layout.notes import (
    Layout,
    Notes,
    Passage,
    Site,
    followed_by,
)
from astonish.syntax.layout.separators import CLOSER, drop_if_first, trailing_comma
from astonish.syntax.outline.nodes import field, kinds, parts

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
    """Drop one that stands alone, after a macro's rule, or after a jump that ends a block."""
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
    """Spell a string without the indentation that a backslash at the end of a line swallows."""
    if b"\\\n" in (text := notes.of(site.node)):
        key = _CONTINUATION.sub(lambda found: found[0] if found[0] == b"\\\\" else b"", text)
        notes.spell(site.node, _CONTINUATION.sub(lambda found: re.sub(rb"[ \t]", b"", found[0]), text))
        notes.passages.append(Passage(site.node.start_byte, site.node.end_byte, key))


def _macro(site: Site, notes: Notes) -> None:
    """Spell a macro's brackets as round ones, since they may be of any shape."""
    if (arguments := site.node.children[-1]).type == "token_tree":
        notes.spellings[arguments.start_byte], notes.spellings[arguments.end_byte - 1] = b"(", b")"


def _abi(site: Site, notes: Notes) -> None:
    notes.drop(*(name for name in parts(site.node) if notes.of(name) == b'"C"'))


def _keeps_place(item: Node) -> bool:
    return item.child_by_field_name("body") is not None


_LAYOUT = Layout(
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
        f"{_IMPORTS} attribute_item": in_any_order(_IMPORTS, _keeps_place, attribute="attribute_item"),
    }
)


class _Naming(Naming):
    bindings: ClassVar = {"assignment_expression": "left", "let_declaration": "pattern"}

    def scope(self, node: Node, text: bytes) -> str:
        if node.type != "impl_item":
            return super().scope(node, text)
        owner, trait = spelled(field(node, "type"), text), spelled(field(node, "trait"), text)
        return f"<{owner} as {trait}>" if trait else owner.partition("<")[0]


class _Locals(Locals):
    members = kinds("scoped_identifier.name")
    declarations = kinds("let_condition")


class _Reader(Reader):
    names = kinds("field_identifier identifier type_identifier")
    wrappers = kinds("parenthesized_expression")
    named_by_first_part = kinds("generic_type")
    named_by_last_part = kinds("await_expression scoped_type_identifier")
    argument_lists = kinds("arguments")
    entry_lists = kinds("arguments field_initializer_list")
    awaits = kinds("await_expression")
    passing = kinds("parenthesized_expression")
    statements = kinds("expression_statement")
    assignments = kinds("assignment_expression let_declaration")
    tests = kinds(
        "binary_expression if_expression let_condition match_expression try_expression unary_expression"
    )
    returns = kinds("return_expression")
    ifs = kinds("if_expression")
    blocks = kinds("block")
    classes = kinds("struct_expression struct_item")
    signatures = kinds("function_signature_item")
    not_parameters = kinds("self_parameter")
    gathering_parameters = kinds("variadic_parameter")

    def only_passes_failure_on(self, holder: Node) -> bool:
        return (
            holder.type == "try_expression"
            and holder.parent is not None
            and holder.parent.type in self.statements
        )


RUST = Language(
    name="rust",
    grammar="tree_sitter_rust:language",
    extensions=".rs",
    functions="closure_expression function_item",
    scopes="impl_item mod_item trait_item",
    strings="char_literal raw_string_literal string_literal",
    keywords="crate mutable_specifier primitive_type self super",
    branches="for_expression if_expression loop_expression match_arm while_expression",
    calls="call_expression macro_invocation",
    imports="extern_crate_declaration use_declaration",
    comments="block_comment line_comment shebang",
    naming=_Naming(),
    layout=_LAYOUT,
    locals=_Locals(),
    reader=_Reader(),
    traits=Traits(
        awaiting=Awaiting(is_lazy=True, is_suffix=True, is_often_passed=True),
        passes_the_receiver=True,
        inline_tests=rb"(?m)^#\[cfg\((?:all\()?test\b.*\]\s*(?:#.*\s*)*mod \w+ \{",
    ),
)
