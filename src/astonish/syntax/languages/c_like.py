"""What C++, Java, C#, PHP, JavaScript and Go took from C. It is no language of its own."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from astonish.syntax.constructs import (
    If,
    Jump,
    Labelled,
    Loop,
    Not,
    ShortCircuit,
    To,
)
from astonish.syntax.languages.records.naming import spelled
from astonish.syntax.layout.brackets import Grouping
from astonish.syntax.layout.notes import (
    under,
)
from astonish.syntax.outline.nodes import field

STATEMENTS = (
    If("if_statement else_if_clause ternary_expression conditional_expression"),
    Loop("do_statement", body_first="*"),
    Loop("while_statement"),
    Not("unary_expression unary_op_expression", needs="!"),
    ShortCircuit("binary_expression", needs="&& and", stops_on=False),
    ShortCircuit("binary_expression", needs="|| or", stops_on=True),
    ShortCircuit("binary_expression", needs="??"),
    Labelled("labeled_statement named_label_statement"),
    Jump("return_statement exit_statement", to=To.RETURN),
    Jump("throw_statement throw_expression", to=To.THROW),
    Jump("break_statement", to=To.BREAK, labelled=True),
    Jump("continue_statement", to=To.CONTINUE, labelled=True),
    Jump("goto_statement", to=To.GOTO, labelled=True),
)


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
CONDITIONS = under("if_statement while_statement", "parenthesized_expression")


def _needed(parent: Node, inner: Node) -> bool:
    if inner.type in ("comma_expression", "compound_statement") or parent.type in _UNRANKED:
        return True
    return inner.type in _UNRANKED - {"function_call_expression"} and parent.type.endswith(
        ("expression", "access", "invocation")
    )


def _needed_by_macros(parent: Node, inner: Node) -> bool:
    """Whether brackets count. A macro may paste its argument among operators, and `(f)(x)` calls none."""
    return parent.type in ("argument_list", "call_expression") or _needed(parent, inner)


def grouping(has_macros: bool = False, ternary: str = "right") -> Grouping:
    """The rule for brackets around an expression."""
    table = _PRECEDENCE.format(ternary=ternary)
    return Grouping(table, "binary_expression", _needed_by_macros if has_macros else _needed)


def parameter_types(header: Node, text: bytes) -> str:
    """The types of a function's parameters, which tell it from its overloads: `(int, char*)`."""
    if (parameters := field(header, "parameters")) is None:
        return ""
    types = []
    for parameter in parameters.named_children:
        if parameter.is_extra:
            continue
        if (kind := parameter.child_by_field_name("type")) is None:  # varargs
            kind = next((child for child in parameter.named_children if "type" in child.type), parameter)
        whole = spelled(parameter, text).partition("=")[0]
        name = spelled(kind, text)
        marks = re.findall(r"\.\.\.|\[\]|[*&]", whole.partition(name)[2]) if name else []
        types.append(name + "".join(marks))
    return f"({', '.join(types)})"


_TOKEN = re.compile(
    rb"""//[^\n]* | /\*.*?(?:\*/|\Z)
    | (?P<string> "{3}.*?(?:"{3}|\Z) | "(?:\\.|[^"\\\n])*+"? | '\\?[^\n]' )
    | (?P<number> \d\w*(?:\.\d\w*)? )
    | (?P<name> [\w\x80-\xff]+ | [=!]==? | [-+*/%<>]= | -> | && | \|\| | \?[?.:] | !! | :: | \+\+ | --
        | [^\s;] )""",
    re.DOTALL | re.VERBOSE,
)


def plain_tokens(text: bytes, start: int, end: int, **kinds: str) -> Iterator[tuple[str, int, int]]:
    """Cut text that a grammar did not read into tokens, given its kinds of `string`, `number` and `name`."""
    for found in _TOKEN.finditer(text, start, end):
        if found.lastgroup:
            yield kinds[found.lastgroup], *found.span()
