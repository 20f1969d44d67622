"""The layout of C and C++, and of Java, C# and PHP, which took their expressions from C."""

import re
from itertools import groupby

from tree_sitter import Node

from astonish.syntax.layout import literals
from astonish.syntax.layout.brackets import Grouping, drop_if_empty, drop_if_single
from astonish.syntax.layout.imports import in_any_order
from astonish.syntax.layout.notes import Layout, Notes, Passage, Site, as_written, each, under
from astonish.syntax.layout.separators import trailing_comma

_PRECEDENCE = """
    left comma_expression
    left or
    left xor
    left and
    none lambda_expression arrow_function throw_expression yield_expression co_yield_expression
    right assignment_expression augmented_assignment_expression reference_assignment_expression
    {ternary} conditional_expression ternary_expression
    right ??
    left ||
    left &&
    left |
    left ^
    left &
    none == != === !== <>
    none < > <= >= instanceof_expression is_expression is_pattern_expression as_expression
    none <=>
    left .
    left << >> >>>
    left + -
    left * / %
    none switch_expression with_expression range_expression
    right unary_expression unary_op_expression prefix_unary_expression pointer_expression cast_expression
        await_expression
    none update_expression postfix_unary_expression
    left call_expression field_expression subscript_expression field_access method_invocation
        array_access method_reference invocation_expression member_access_expression element_access_expression
        member_call_expression nullsafe_member_call_expression nullsafe_member_access_expression
        scoped_call_expression scoped_property_access_expression class_constant_access_expression
"""
# Prefixes whose reach varies from one language to the next.
_UNRANKED = frozenset(
    """sizeof_expression new_expression delete_expression co_await_expression conditional_access_expression
    array_creation_expression query_expression clone_expression print_intrinsic error_suppression_expression
    include_expression include_once_expression require_expression require_once_expression
    function_call_expression decltype parameter_pack_expansion fold_expression ERROR""".split()  # noqa: SIM905
)
_CONDITIONS = under("if_statement while_statement", "parenthesized_expression")
_LOGICAL_LINE = re.compile(rb"""(?:\\\n|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|[^\n])*+""", re.DOTALL)
_DEFINITION = re.compile(rb"#\s*define(?:\s|\\\n)+\w+\(")
_TOKENS = re.compile(
    rb"""//[^\n]*|/\*.*?\*/|\\$|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[\w\x80-\xff]+
    |\#\#|->|\+\+|--|<<=?|&&|\|\||::|[-+*/%&|^<>=!]=|\S)""",
    re.DOTALL | re.VERBOSE | re.MULTILINE,
)


def _needed(parent: Node, inner: Node) -> bool:
    if inner.type in ("comma_expression", "compound_statement") or parent.type in _UNRANKED:
        return True
    return inner.type in _UNRANKED - {"function_call_expression"} and parent.type.endswith(
        ("expression", "access", "invocation")
    )


def _needed_by_macros(parent: Node, inner: Node) -> bool:
    """A macro may paste its argument among operators, and `(f)(x)` calls no macro."""
    return parent.type in ("argument_list", "call_expression") or _needed(parent, inner)


def _grouping(has_macros: bool = False, ternary: str = "right") -> Grouping:
    table = _PRECEDENCE.format(ternary=ternary)
    return Grouping(table, "binary_expression", _needed_by_macros if has_macros else _needed)


def _preprocessed(text: bytes) -> bytes:
    """Text that the grammar does not parse, as its tokens with a space between."""
    spelt: list[bytes] = []
    for is_string, run in groupby(
        filter(None, _TOKENS.findall(text)), lambda token: token[:1] == b'"' != token
    ):
        tokens = list(run)
        spelt += [literals.joined(tokens)] if is_string else tokens
    return b" ".join(spelt)


def _macro_body(site: Site, notes: Notes) -> None:
    lines = notes.of(site.node).split(b"\n")
    notes.spell(site.node, b"\\\n".join(map(_preprocessed, lines)))


def _directive(site: Site, notes: Notes) -> None:
    """A definition is read from the text, since the grammar loses its way at a comment within one."""
    start = site.node.start_byte
    line = _LOGICAL_LINE.match(notes.text, start)
    assert line is not None
    takes_arguments = b"(" if _DEFINITION.match(line[0]) else b""
    notes.passages.append(Passage(start, line.end(), takes_arguments + _preprocessed(line[0])))


def _directive_name(site: Site, notes: Notes) -> None:
    notes.spell(site.node, name := b"".join(notes.of(site.node).split()))
    if name == b"#define" and not isinstance(site.node, Node):  # hidden, so no node holds the definition
        _directive(site, notes)


def _text_block(site: Site, notes: Notes) -> None:
    if notes.text.startswith(b'"""', site.node.start_byte):
        notes.spell(site.node, literals.without_margin(notes.of(site.node)))


C = Layout(
    {
        "parenthesized_expression": _grouping(has_macros=True),
        _CONDITIONS: as_written,
        ",": trailing_comma(never="argument_list ERROR"),
        "number_literal": literals.number(),
        "concatenated_string": literals.adjacent(),
        "preproc_include using_declaration": in_any_order("preproc_include using_declaration"),
        "preproc_arg": _macro_body,
        "preproc_def preproc_function_def preproc_call": _directive,
        """#define #include #if #ifdef #ifndef #else #elif #elifdef #elifndef #endif
            preproc_directive""": _directive_name,
    },
    starts="preproc_arg",
)
JAVA = Layout(
    {
        "parenthesized_expression": _grouping(),
        ",": trailing_comma(),
        """decimal_integer_literal hex_integer_literal binary_integer_literal
            decimal_floating_point_literal""": literals.number(),
        "string_literal": _text_block,
        "binary_expression/string_literal": each(_text_block, literals.added),
        _CONDITIONS: as_written,
        "inferred_parameters": drop_if_single,
        "import_declaration": in_any_order("import_declaration"),
    }
)
CSHARP = Layout(
    {
        "parenthesized_expression": _grouping(),
        ",": trailing_comma(never="array_rank_specifier type_argument_list"),
        "integer_literal real_literal": literals.number(),
        "binary_expression/string_literal": literals.added,
        "raw_string_literal": literals.string(literals.without_margin),
        "lambda_expression/parameter_list": drop_if_single,
        "using_directive": in_any_order("using_directive"),
    }
)
PHP = Layout(
    {
        "parenthesized_expression": _grouping(ternary="none"),
        ",": trailing_comma(),
        "integer float": literals.number(),
        "string encapsed_string": literals.string(literals.interpolating(rb"[$\\]")),
        "heredoc nowdoc": literals.string(literals.without_margin),
        "text": literals.string(lambda text: b"\n".join(line.strip() for line in text.split(b"\n"))),
        "object_creation_expression/arguments": drop_if_empty,
        "namespace_use_declaration": in_any_order("namespace_use_declaration"),
    }
)
