"""PHP."""

from typing import ClassVar

from tree_sitter import Node

from astonish.syntax.constructs import Block, Case, Flow, Handler, Jump, Loop, Switch, To, Try, Variables
from astonish.syntax.languages.c_like import STATEMENTS, grouping
from astonish.syntax.languages.records.language import Language
from astonish.syntax.languages.records.locals import Locals
from astonish.syntax.languages.records.naming import Naming
from astonish.syntax.languages.records.reader import Reader
from astonish.syntax.languages.records.traits import Traits
from astonish.syntax.layout import literals
from astonish.syntax.layout.brackets import drop_if_empty
from astonish.syntax.layout.imports import in_any_order
from astonish.syntax.layout.notes import Layout
from astonish.syntax.layout.separators import trailing_comma
from astonish.syntax.outline.nodes import kinds

_LAYOUT = Layout(
    {
        "parenthesized_expression": grouping(ternary="none"),
        ",": trailing_comma(),
        "integer float": literals.number(),
        "string encapsed_string": literals.string(literals.interpolating(rb"[$\\]")),
        "heredoc nowdoc": literals.string(literals.without_margin),
        "text": literals.string(lambda text: b"\n".join(line.strip() for line in text.split(b"\n"))),
        "object_creation_expression/arguments": drop_if_empty,
        "namespace_use_declaration": in_any_order("namespace_use_declaration"),
    }
)


_FLOW = Flow(
    (
        *STATEMENTS,
        Block(
            "compound_statement colon_block else_clause finally_clause namespace_definition declare_statement"
        ),
        Loop("for_statement"),
        Loop("foreach_statement", source="#0"),
        Switch("switch_statement", opens="switch_block", default="default_statement", takes_continue=True),
        Case("case_statement default_statement", pattern="value", falls_through=True),
        Switch("match_expression", opens="match_block", takes_break=False, must_match=True),
        Case("match_conditional_expression match_default_expression", pattern="conditional_expressions"),
        Try("try_statement"),
        Handler("catch_clause", types="type"),
        Jump("", to=To.RETURN, calls="die exit"),
    ),
    Variables(
        kinds="variable_name",
        declared="simple_parameter.name variadic_parameter.name property_promotion_parameter.name",
        local="""assignment_expression.left reference_assignment_expression.left foreach_statement
            augmented_assignment_expression.left catch_clause.name static_variable_declaration.name
            global_declaration unset_statement""",
        updated="update_expression.argument",
        patterns="list_literal pair by_ref",
        read="foreach_statement.#0",
        sealed="function_definition method_declaration",
        template="\"|`|<<<[^']",
        hole=r"(?<!\\)\$(\w+)",
    ),
    ignored="empty_statement php_tag text text_interpolation namespace_name",
    constructor="__construct",
)


class _Naming(Naming):
    bindings: ClassVar = {"assignment_expression": "left", "pair": "key"}


class _Locals(Locals):
    declarations = kinds("arrow_function assignment_expression")
    parameters = kinds("foreach_statement")
    groups = kinds("variable_name")

    def is_variable(self, leaf: Node, parent: str, field: str | None) -> bool:
        return parent == "variable_name" and leaf.is_named


class _Reader(Reader):
    names = kinds("name variable_name")
    wrappers = kinds("argument parenthesized_expression")
    named_by_last_part = kinds("qualified_name")
    nameless = kinds("subscript_expression")
    constructions = kinds("object_creation_expression")
    argument_lists = kinds("arguments")
    arguments = kinds("argument")
    not_positional = kinds("pair variadic_placeholder variadic_unpacking")
    entry_lists = kinds("arguments array_creation_expression")
    computed_keys = kinds("array_creation_expression")
    passing = kinds("cast_expression error_suppression_expression parenthesized_expression")
    casts = kinds("cast_expression")
    statements = kinds("expression_statement")
    assignments = kinds("assignment_expression")
    subscripts = kinds("subscript_expression")
    tests = kinds("binary_expression if_statement match_expression unary_op_expression while_statement")
    returns = kinds("return_statement")
    ifs = kinds("else_if_clause if_statement")
    else_ifs = kinds("else_if_clause")
    choices = kinds("conditional_expression")
    blocks = kinds("colon_block compound_statement")
    tries = kinds("try_statement")
    cleanups = kinds("finally_clause")
    classes = kinds("class_declaration")
    plain_functions = kinds("function_definition")
    gathering_parameters = kinds("variadic_parameter")


PHP = Language(
    name="php",
    grammar="tree_sitter_php:language_php",
    extensions=".php .phtml",
    interpreters="php",
    functions="anonymous_function arrow_function function_definition method_declaration",
    scopes="class_declaration enum_declaration interface_declaration trait_declaration",
    strings="encapsed_string heredoc nowdoc shell_command_expression string text",
    keywords="""boolean bottom_type break_statement cast_type continue_statement null php_end_tag
        php_tag primitive_type""",
    branches="""case_statement catch_clause conditional_expression do_statement for_statement
        foreach_statement if_statement match_conditional_expression while_statement""",
    calls="""function_call_expression member_call_expression nullsafe_member_call_expression
        object_creation_expression scoped_call_expression""",
    imports="namespace_use_declaration",
    snippet_wrappers=(("<?php ", ""), ("<?php class C { ", "\n}")),
    opening_tag="<?",
    naming=_Naming(),
    layout=_LAYOUT,
    locals=_Locals(),
    reader=_Reader(),
    traits=Traits(enforces_type_hints=True, dot_joins_strings=True),
    flow=_FLOW,
)
