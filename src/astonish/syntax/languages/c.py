"""C and C++. Their preprocessor is kept from the grammars by `syntax.macros`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import ClassVar

from tree_sitter import Node

from astonish.syntax.languages.c_like import CONDITIONS, grouping, parameter_types
from astonish.syntax.languages.records.language import Language, Mask
from astonish.syntax.languages.records.locals import Locals
from astonish.syntax.languages.records.naming import Naming, spelled
from astonish.syntax.languages.records.reader import Reader
from astonish.syntax.languages.records.traits import Traits
from astonish.syntax.layout import literals
from astonish.syntax.layout.imports import in_any_order
from astonish.syntax.layout.notes import (
    Layout,
    Notes,
    Passage,
    Site,
    as_written,
)
from astonish.syntax.layout.separators import trailing_comma
from astonish.syntax.macros.lexing import tokens_in
from astonish.syntax.macros.masking import without_macros
from astonish.syntax.outline.nodes import ancestors, field, kinds

_LOGICAL_LINE = re.compile(rb"""(?:\\\n|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|[^\n])*+""", re.DOTALL)
_DEFINITION = re.compile(rb"#\s*define(?:\s|\\\n)+\w+\(")
_TOKENS = re.compile(
    rb"""//[^\n]*|/\*.*?\*/|\\$|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[\w\x80-\xff]+
    |\#\#|->|\+\+|--|<<=?|&&|\|\||::|[-+*/%&|^<>=!]=|\S)""",
    re.DOTALL | re.VERBOSE | re.MULTILINE,
)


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
    """Read a definition from the text, since the grammar loses its way at a comment within one."""
    start = site.node.start_byte
    line = _LOGICAL_LINE.match(notes.text, start)
    assert line is not None
    takes_arguments = b"(" if _DEFINITION.match(line[0]) else b""
    notes.passages.append(Passage(start, line.end(), takes_arguments + _preprocessed(line[0])))


def _directive_name(site: Site, notes: Notes) -> None:
    notes.spell(site.node, name := b"".join(notes.of(site.node).split()))
    if name == b"#define" and not isinstance(site.node, Node):  # hidden, so no node holds the definition
        _directive(site, notes)


_LAYOUT = Layout(
    {
        "parenthesized_expression": grouping(has_macros=True),
        CONDITIONS: as_written,
        ",": trailing_comma(never="argument_list ERROR"),
        "number_literal": literals.number(),
        "concatenated_string": literals.adjacent(),
        "preproc_include using_declaration": in_any_order(
            "preproc_include using_declaration", include="preproc_include"
        ),
        "preproc_arg": _macro_body,
        "preproc_def preproc_function_def preproc_call": _directive,
        """#define #include #if #ifdef #ifndef #else #elif #elifdef #elifndef #endif
            preproc_directive""": _directive_name,
    },
    starts="preproc_arg",
)


class _Naming(Naming):
    bindings: ClassVar = {"assignment_expression": "left", "init_declarator": "declarator"}

    def function(self, node: Node, parent: Node, text: bytes) -> str | None:
        name, _ = _name_and_header(node)
        return None if name is None else spelled(name, text).replace("::", ".")


class _OverloadedNaming(_Naming):
    def function(self, node: Node, parent: Node, text: bytes) -> str | None:
        name = super().function(node, parent, text)
        return None if name is None else name + parameter_types(_name_and_header(node)[1], text)


def _name_and_header(function: Node) -> tuple[Node | None, Node]:
    """A function's name, which lies at the bottom of a chain of declarators, and what has its parameters."""
    name, header = field(function, "declarator") if function.type == "function_definition" else None, function
    while name is not None and name.type.endswith("declarator") and name.named_children:
        header = name if name.type == "function_declarator" else header
        name = field(name, "declarator") or name.named_children[-1]
    return name, header


class _Locals(Locals):
    members = kinds("qualified_identifier.name")
    declarations = kinds("init_declarator lambda_expression")
    groups = kinds("array_declarator pointer_declarator reference_declarator")


class _Reader(Reader):
    names = kinds("field_identifier identifier type_identifier")
    wrappers = kinds("condition_clause parenthesized_expression")
    nameless = kinds(
        "subscript_argument_list subscript_designator subscript_expression subscript_range_designator"
    )
    constructions = kinds("new_expression")
    argument_lists = kinds("argument_list")
    entry_lists = kinds("argument_list field_initializer_list initializer_list")
    awaits = kinds("co_await_expression")
    passing = kinds("cast_expression parenthesized_expression")
    casts = kinds("cast_expression")
    statements = kinds("expression_statement")
    assignments = kinds("assignment_expression init_declarator")
    subscripts = kinds(
        "subscript_argument_list subscript_designator subscript_expression subscript_range_designator"
    )
    tests = kinds("binary_expression condition_clause if_statement unary_expression while_statement")
    returns = kinds("return_statement")
    ifs = kinds("if_statement")
    choices = kinds("conditional_expression")
    blocks = kinds("compound_statement")
    tries = kinds("try_statement")
    classes = kinds("class_specifier struct_specifier")
    signatures = kinds("function_declarator")
    plain_functions = kinds("function_definition")
    gathering_parameters = kinds(
        "variadic_parameter variadic_parameter_declaration variadic_type_parameter_declaration"
    )
    optional_parameters = kinds("optional_parameter_declaration optional_type_parameter_declaration")
    parameter_wrappers = kinds("parenthesized_declarator reference_declarator")

    def handed_on(self, parent: Node, value: Node) -> Node | None:
        return None if self.discards(parent) else super().handed_on(parent, value)

    def discards(self, parent: Node) -> bool:
        kind = field(parent, "type") if parent.type in self.casts else None
        return kind is not None and kind.text == b"void"

    def header(self, function: Node) -> Node:
        node: Node | None = function
        while node is not None and field(node, "parameters") is None:
            node = (
                node.named_children[-1] if node.type == "reference_declarator" else field(node, "declarator")
            )
        return node or function

    def may_define(self, node: Node) -> Iterator[Node]:
        if node.type == "function_declarator":  # it is a prototype, unless it is part of a definition
            outer = next((outer for outer in ancestors(node) if "declarator" not in outer.type), node)
            node = outer if outer.type == "function_definition" else node
        return super().may_define(node)

    def is_parameter(self, node: Node) -> bool:
        return node.text != b"void"


_TRAITS = Traits(
    checks_argument_types=True,
    has_global_functions=True,
    results_are_incidental=True,  # any pointer may be filled
    casts_are_unchecked=True,
    has_raw_handles=True,
)

C = Language(
    name="c",
    grammar="tree_sitter_c:language",
    extensions=".c",
    family="cpp",
    functions="function_definition",
    strings="char_literal string_literal system_lib_string",
    keywords="break_statement continue_statement false null primitive_type true",
    branches="""case_statement conditional_expression do_statement for_statement if_statement
        while_statement""",
    calls="call_expression",
    imports="preproc_include",
    mask=Mask(partial(without_macros, is_cpp=False), tokens_in),
    naming=_Naming(),
    layout=_LAYOUT,
    locals=_Locals(),
    reader=_Reader(),
    traits=_TRAITS,
)

CPP = Language(
    name="cpp",
    grammar="tree_sitter_cpp:language",
    extensions=".cc .cpp .cxx .c++ .h .hh .hpp .hxx .h++ .inl .ipp .tpp .tcc .txx",
    functions="function_definition lambda_expression",
    scopes="class_specifier namespace_definition struct_specifier union_specifier",
    strings="char_literal raw_string_literal string_literal system_lib_string",
    keywords="auto break_statement continue_statement false null primitive_type this true",
    branches="""case_statement catch_clause conditional_expression do_statement for_range_loop
        for_statement if_statement while_statement""",
    calls="call_expression new_expression",
    imports="preproc_include using_declaration",
    overloads=True,
    mask=Mask(partial(without_macros, is_cpp=True), tokens_in),
    naming=_OverloadedNaming(),
    layout=_LAYOUT,
    locals=_Locals(),
    reader=_Reader(),
    traits=replace(_TRAITS, implicit_self=True),
)
