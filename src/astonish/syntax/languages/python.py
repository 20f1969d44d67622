"""Python."""

import re
from collections.abc import Iterator
from typing import ClassVar

from tree_sitter import Node

from astonish.syntax.constructs import (
    Assert,
    Block,
    Case,
    Flow,
    Handler,
    If,
    Jump,
    Loop,
    Managed,
    Not,
    ShortCircuit,
    Switch,
    To,
    Try,
    Variables,
)
from astonish.syntax.directives import Directives, batch_options, coding_line, cython_options
from astonish.syntax.languages.records.language import Language
from astonish.syntax.languages.records.locals import Locals
from astonish.syntax.languages.records.naming import Naming
from astonish.syntax.languages.records.reader import Reader
from astonish.syntax.languages.records.traits import Awaiting, Traits
from astonish.syntax.layout import literals
from astonish.syntax.layout.brackets import Grouping, drop_if_empty, drop_own
from astonish.syntax.layout.imports import in_any_order
from astonish.syntax.layout.notes import (
    Layout,
    Notes,
    Site,
    each,
    followed_by,
    under,
)
from astonish.syntax.layout.separators import trailing_comma
from astonish.syntax.outline.nodes import kinds, parts, text_before

_PRECEDENCE = """
    none yield
    none named_expression
    right lambda
    none conditional_expression
    left or
    left and
    right not_operator
    none comparison_operator
    left |
    left ^
    left &
    left << >>
    left + -
    left * / // % @
    right unary_operator
    right **
    none await
    left call attribute subscript
"""
_BARE_TUPLE_HOLDERS = """assignment augmented_assignment return_statement for_statement for_in_clause
    expression_statement delete_statement yield match_statement"""
_IMPORTS = "import_statement import_from_statement"
_TUPLES = """tuple tuple_pattern expression_list pattern_list subscript expression_statement type_parameter
    match_statement case_clause"""


def _lone_target(site: Site, notes: Notes) -> None:
    """Drop the brackets of `(a) = 1`, which the grammar takes for a tuple."""
    if site.node.child_count == 3 and len(parts(site.node)) == 1:
        notes.drop_brackets(site.node)


def _replacement_field(site: Site, notes: Notes) -> bytes:
    """Spell a hole in an f-string. Its format is text, and `{a = }` prints even the expression as written."""
    hole, expression = site.node, site.node.child_by_field_name("expression")
    if expression is None or any(child.type == "=" for child in hole.children):
        return notes.of(hole)
    rest = notes.text[expression.end_byte : hole.end_byte].lstrip()
    return b"{ %s %s" % (b" ".join(notes.words(Site(expression, site))), rest)


def _hides_names(statement: Node) -> bool:
    return statement.children[-1].type == "wildcard_import"


def _bindings(statement: Node, notes: Notes) -> Iterator[tuple[bytes, bytes]]:
    """Each name that an import binds, and to what. `import a.b` binds `a` to itself."""
    module = statement.child_by_field_name("module_name")
    prefix = notes.of(module) + b"." if module else b""
    for item in statement.children_by_field_name("name"):
        original, alias = item.child_by_field_name("name"), item.child_by_field_name("alias")
        if original and alias:
            yield notes.of(alias), prefix + notes.of(original)
        else:
            name = notes.of(item).partition(b".")[0]
            yield name, prefix + name


_grouping = Grouping(
    _PRECEDENCE,
    "binary_operator boolean_operator",
    # A yield in brackets is one value among others, and a comprehension's clauses end at `if`.
    lambda parent, inner: (
        (inner.type == "yield" and parent.type not in _BARE_TUPLE_HOLDERS.split())
        or (inner.type == "conditional_expression" and parent.type in ("for_in_clause", "if_clause"))
    ),
)

_LAYOUT = Layout(
    {
        "parenthesized_expression": _grouping,
        f"with_clause {under(_BARE_TUPLE_HOLDERS, 'tuple tuple_pattern')}": drop_own,
        "tuple_pattern": _lone_target,
        "class_definition/argument_list": drop_if_empty,
        ",": trailing_comma(followed_by(rb"[)\]}]", comment=rb"#[^\n]*"), tuples=_TUPLES),
        "integer float": literals.number(),
        "string": literals.string(literals.either_quote, "interpolation", _replacement_field),
        "concatenated_string": literals.adjacent(literals.either_quote),
        _IMPORTS: each(drop_own, in_any_order(_IMPORTS, _hides_names, bindings=_bindings)),
        "future_import_statement": drop_own,
    },
    optional=";",
    sequences="module block",
    indented="block",
)


_LONE_F_STRING = re.compile(rb"""(?:\A|[\n:;])[ \t]*+((?i:r?[ft]r?)("{3}|'{3}|"|')(?s:\\.|[^\\])*?\2)""")
# The end of its prefix and its quote, read from the quote. A pattern that begins with plain text is quick.
_F_QUOTES = [re.compile(quote + rb"(?:(?<=[fFtT].)|(?<=[fFtT][rR].))") for quote in (b'"', b"'")]


def _lone_f_strings(text: bytes) -> Iterator[tuple[int, int]]:
    """The f-strings that stand alone. They are no docstrings, since their holes run."""
    end = 0
    for quote in sorted(found.start() for pattern in _F_QUOTES for found in pattern.finditer(text)):
        start = quote
        while start and text[start - 1] in b"fFtTrR \t":
            start -= 1
        start = max(start - 1, 0)  # at what may end the statement before
        if start >= end and (found := _LONE_F_STRING.match(text, start)):
            end = found.end()
            yield found.span(1)


_DIRECTIVES = Directives((coding_line, cython_options, batch_options, _lone_f_strings))

_FLOW = Flow(
    (
        Block("block else_clause finally_clause"),
        If("if_statement elif_clause"),
        If("conditional_expression", then="#0", test="#1", otherwise="#2"),
        Not("not_operator"),
        ShortCircuit("boolean_operator", needs="and", stops_on=False),
        ShortCircuit("boolean_operator", needs="or", stops_on=True),
        Loop("for_statement while_statement", source="right"),
        Switch("match_statement", opens="block", in_order=True, takes_break=False),
        Case("case_clause", pattern="case_pattern"),
        Try("try_statement", handlers="except_clause", otherwise="else_clause"),
        Handler("except_clause", body="block", types="value"),
        Managed("with_statement"),
        Assert("assert_statement"),
        Jump("return_statement", to=To.RETURN),
        Jump("raise_statement", to=To.THROW),
        Jump("break_statement", to=To.BREAK),
        Jump("continue_statement", to=To.CONTINUE),
    ),
    Variables(
        declared="parameters lambda_parameters for_in_clause.left",
        local="""assignment.left augmented_assignment.left for_statement.left named_expression.name
            as_pattern_target case_pattern import_statement.name import_from_statement.name
            aliased_import.alias""",
        named="function_definition.name class_definition.name",
        patterns="""pattern_list tuple_pattern list_pattern list_splat_pattern dictionary_splat_pattern tuple
            list default_parameter.name typed_default_parameter.name typed_parameter dotted_name union_pattern
            splat_pattern dict_pattern as_pattern keyword_pattern class_pattern""",
        skipped="""keyword_argument.name keyword_pattern.#0 global_statement nonlocal_statement
            import_from_statement.module_name aliased_import.name""",
        template="(?i)r?[ft]",
        hole=r"\{\{|\{([^{}]*)",
    ),
    wrappers="expression_statement parenthesized_expression if_clause",
    atomic="list_comprehension set_comprehension dictionary_comprehension generator_expression",
    constructor="__init__",
)


class _Naming(Naming):
    bindings: ClassVar = {"assignment": "left", "pair": "key"}


class _Locals(Locals):
    members = kinds("attribute.attribute keyword_argument.name")
    declarations = kinds("assignment")
    parameters = kinds("as_pattern_target typed_parameter")
    groups = kinds("expression_list")
    globals = kinds("global_statement nonlocal_statement")
    passes_by_name = True


_LOCK = re.compile(r"(?<![bBcC])lock|mutex|\bcond|semaphore|(?-i:synchronize)", re.IGNORECASE)


class _Reader(Reader):
    wrappers = kinds("expression_list parenthesized_expression")
    named_by_first_part = kinds("generic_type")
    named_by_last_part = kinds("await")
    nameless = kinds("subscript")
    argument_lists = kinds("argument_list")
    arguments = kinds("keyword_argument")
    not_positional = kinds("dictionary_splat keyword_argument list_splat pair parenthesized_list_splat")
    entry_lists = kinds("argument_list dictionary")
    computed_keys = kinds("dictionary")
    awaits = kinds("await")
    passing = kinds("as_pattern parenthesized_expression")
    value_lists = kinds("expression_list")
    statements = kinds("expression_statement")
    assignments = kinds("assignment")
    subscripts = kinds("subscript")
    tests = kinds(
        """assert_statement boolean_operator comparison_operator elif_clause if_statement not_operator
        while_statement"""
    )
    returns = kinds("return_statement")
    discarding = kinds("decorator")
    ifs = kinds("elif_clause if_statement")
    else_ifs = kinds("elif_clause")
    choices = kinds("conditional_expression")
    assertions = kinds("assert_statement")
    blocks = kinds("block")
    tries = kinds("try_statement")
    cleanups = kinds("finally_clause")
    managers = kinds("with_item")
    classes = kinds("class_definition")
    plain_functions = kinds("function_definition")
    not_parameters = kinds("positional_separator")
    gathering_parameters = kinds(
        "dictionary_splat_pattern keyword_separator list_splat_pattern splat_pattern"
    )
    parameter_wrappers = kinds("typed_parameter")

    def enters(self, holder: Node) -> bool:
        if holder.type == "with_item" and holder.parent and holder.parent.parent:
            holder = holder.parent.parent
        return super().enters(holder)

    def holds_a_lock(self, node: Node) -> bool:
        return node.type == "with_statement" and bool(_LOCK.search(text_before(node, "body")))

    def decorators(self, function: Node) -> list[Node]:
        outer = function.parent
        if outer is None or outer.type != "decorated_definition":
            return []
        return [part for part in outer.children if part.type == "decorator"]


PYTHON = Language(
    name="python",
    grammar="tree_sitter_python:language",
    extensions=".py .pyi .pyw",
    interpreters="python",
    functions="function_definition lambda",
    scopes="class_definition",
    strings="string",
    keywords="break_statement continue_statement false none true",
    branches="""case_clause conditional_expression elif_clause except_clause for_in_clause
        for_statement if_clause if_statement while_statement""",
    calls="call",
    imports="future_import_statement import_from_statement import_statement",
    comments="comment line_continuation",
    docstring_holder="expression_statement",
    naming=_Naming(),
    layout=_LAYOUT,
    locals=_Locals(),
    reader=_Reader(),
    directives=_DIRECTIVES,
    traits=Traits(
        awaiting=Awaiting(is_lazy=True, is_immediate=True), passes_the_receiver=True, body_starts_below=True
    ),
    flow=_FLOW,
)
