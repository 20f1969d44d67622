"""The layout of JavaScript, TypeScript and JSX."""

import re

from tree_sitter import Node

from astonish.syntax.layout import literals
from astonish.syntax.layout.brackets import Grouping, when_empty
from astonish.syntax.layout.imports import in_any_order
from astonish.syntax.layout.notes import Layout, Notes, Passage, Site, parts
from astonish.syntax.layout.separators import leading, semicolon, trailing_comma

_EXPRESSIONS = """
    left sequence_expression
    right assignment_expression augmented_assignment_expression arrow_function yield_expression
        ternary_expression
    left ??
    left ||
    left &&
    left |
    left ^
    left &
    left == != === !==
    left < > <= >= in instanceof as_expression satisfies_expression
    left << >> >>>
    left + -
    left * / %
    right **
    right unary_expression await_expression type_assertion
    none update_expression
    left call_expression member_expression subscript_expression non_null_expression new_expression
"""
_TYPES = """
    right conditional_type function_type constructor_type
    left union_type
    left intersection_type
    right index_type_query readonly_type infer_type
    none type_query
    left array_type lookup_type optional_type
"""
_LISTS = ("arguments", "array", "pair", "variable_declarator", "assignment_pattern", "spread_element")
_MEMBER_LISTS = ("object_type", "interface_body", "class_body")
_KEYED = (
    *("pair", "pair_pattern", "method_definition", "field_definition", "public_field_definition"),
    *("property_signature", "method_signature", "enum_assignment", "enum_body"),
)
_BARE_KEY = re.compile(rb'"((?![0-9])[\w$\x80-\xff]+|(?:0|[1-9][0-9]{0,14})(?:\.[0-9]{0,5}[1-9])?)"')
_JSX_SPACE = re.compile(rb"""\{\s*(?:" "|' ')\s*\}""")
_JSX_BREAK = re.compile(rb"\A\s*\n\s*|\s*\n\s*\Z")
_SPACES = re.compile(rb"\s+")


def _needed(parent: Node, inner: Node) -> bool:
    if inner.type == "sequence_expression":
        return parent.type in _LISTS
    if inner.type == "object":
        return parent.type == "arrow_function"  # else it would be a block
    if parent.type == "new_expression":
        return any(link.type == "call_expression" for link in _chain(inner))
    if parent.type in ("member_expression", "call_expression", "subscript_expression"):
        if parent.child_by_field_name("index") is not None and parent.start_byte + 1 < inner.start_byte:
            return False
        if inner.type == "new_expression":
            return inner.child_by_field_name("arguments") is None
        return not _is_optional(parent) and any(map(_is_optional, _chain(inner)))  # brackets end its reach
    return False


def _chain(node: Node) -> list[Node]:
    """The links of `a.b(c)[d]`, from the last."""
    links = [node]
    while head := links[-1].child_by_field_name("object") or links[-1].child_by_field_name("function"):
        links.append(head)
    return links


def _is_optional(link: Node) -> bool:
    return any(child.type in ("optional_chain", "?.") for child in link.children)


def _string(site: Site, notes: Notes) -> None:
    node, holder = site.node, site.up.node
    if not node.is_named:
        return  # TypeScript's keyword
    text = notes.of(node)
    if holder.type == "jsx_attribute":  # which has entities in the place of escapes
        spelling = b'"%s"' % text[1:-1].replace(b"&quot;", b'"').replace(b"&apos;", b"'")
    else:
        spelling = literals.either_quote(text)
    if holder.type in _KEYED and holder.child_by_field_name("value") != node:
        spelling = bare[1] if (bare := _BARE_KEY.fullmatch(spelling)) else spelling
    notes.spell(node, spelling)


def _regex(text: bytes) -> bytes:
    pattern, slash, flags = text.rpartition(b"/")
    return pattern + slash + bytes(sorted(flags))


_trailing_comma = trailing_comma()


def _comma(site: Site, notes: Notes) -> None:
    holder = site.up.node.type
    if holder in _MEMBER_LISTS:
        notes.drop(site.node)
        return
    _trailing_comma(site, notes)
    if holder in ("array", "array_pattern") and site.node.start_byte in notes.dropped:
        before = site.node.prev_sibling
        if before is not None and before.type in (",", "["):  # a hole
            notes.dropped.remove(site.node.start_byte)


def _lone_parameter(site: Site, notes: Notes) -> None:
    if site.up.node.type == "arrow_function" and len(parts(site.node)) == 1:
        notes.drop_brackets(site.node)


def _jsx_children(site: Site, notes: Notes) -> None:
    """Read the text between an element's tags and expressions as React does."""
    run: list[Node] = []
    at = site.node.start_byte
    for child in site.node.children:
        is_space = child.type == "jsx_expression" and _JSX_SPACE.fullmatch(notes.of(child))
        if is_space or child.type in ("jsx_text", "html_character_reference"):
            run.append(child)
            continue
        if at < child.start_byte:
            _jsx_text(at, child.start_byte, run, notes)
        at, run = child.end_byte, []


def _jsx_text(start: int, end: int, run: list[Node], notes: Notes) -> None:
    pieces = _JSX_SPACE.split(notes.text[start:end])
    text = _SPACES.sub(b" ", b" ".join(_JSX_BREAK.sub(b"", piece) for piece in pieces))
    if text == b" ":  # which may have no token of its own
        notes.spaces += [start - 1, end]
        notes.drop(*(leaf for space in run for leaf in space.children))
    elif text:
        notes.passages.append(Passage(start, end, b">" + text))


def _runs_for_effect(statement: Node) -> bool:
    return not any(child.type == "import_clause" for child in statement.children)


JAVASCRIPT = Layout(
    {
        "parenthesized_expression": Grouping(_EXPRESSIONS, "binary_expression", _needed),
        "parenthesized_type": Grouping(_TYPES, ""),
        ";": semicolon(
            headers="for_statement",
            bodies="if_statement else_clause while_statement for_statement for_in_statement do_statement",
        ),
        ",": _comma,
        "| &": leading("union_type", "intersection_type"),
        "number": literals.number(has_integers=False),
        "string": _string,
        "template_string": literals.string(holes="template_substitution"),
        "regex": literals.string(_regex),
        "formal_parameters": _lone_parameter,
        "arguments": when_empty("new_expression"),
        "jsx_element": _jsx_children,
        "import_statement": in_any_order("import_statement", _runs_for_effect, braces_count=True),
    },
    sequences=f"program statement_block switch_case switch_default {' '.join(_MEMBER_LISTS)}",
)
