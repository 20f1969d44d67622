"""Java."""

from typing import ClassVar

from tree_sitter import Node

from astonish.syntax.constructs import (
    Assert,
    Block,
    Case,
    Flow,
    Handler,
    Jump,
    Loop,
    Switch,
    To,
    Try,
    Variables,
)
from astonish.syntax.languages.c_like import CONDITIONS, STATEMENTS, grouping, parameter_types
from astonish.syntax.languages.records.language import BARE, IN_A_CLASS, Language
from astonish.syntax.languages.records.locals import Locals
from astonish.syntax.languages.records.naming import Naming
from astonish.syntax.languages.records.reader import Reader
from astonish.syntax.languages.records.traits import Traits
from astonish.syntax.layout import literals
from astonish.syntax.layout.brackets import drop_if_single
from astonish.syntax.layout.imports import in_any_order
from astonish.syntax.layout.notes import Layout, Notes, Site, as_written, each
from astonish.syntax.layout.separators import trailing_comma
from astonish.syntax.outline.nodes import kinds, text_before


def _text_block(site: Site, notes: Notes) -> None:
    if notes.text.startswith(b'"""', site.node.start_byte):
        notes.spell(site.node, literals.without_margin(notes.of(site.node)))


_LAYOUT = Layout(
    {
        "parenthesized_expression": grouping(),
        ",": trailing_comma(),
        """decimal_integer_literal hex_integer_literal binary_integer_literal
            decimal_floating_point_literal""": literals.number(),
        "string_literal": _text_block,
        "binary_expression/string_literal": each(_text_block, literals.added),
        CONDITIONS: as_written,
        "inferred_parameters": drop_if_single,
        "import_declaration": in_any_order("import_declaration"),
    }
)


_FLOW = Flow(
    (
        *STATEMENTS,
        Block("block constructor_body finally_clause resource_specification synchronized_statement"),
        Loop("for_statement enhanced_for_statement", source="value"),
        Switch("switch_expression", opens="switch_block"),
        Case("switch_block_statement_group", pattern="switch_label", falls_through=True),
        Case("switch_rule", pattern="switch_label"),
        Try("try_statement try_with_resources_statement"),
        Handler("catch_clause", types="catch_formal_parameter"),
        Assert("assert_statement"),
        Jump("yield_statement", to=To.YIELD),
    ),
    Variables(
        assigned="assignment_expression.left",
        declared="""variable_declarator.name formal_parameter.name catch_formal_parameter.name resource.name
            enhanced_for_statement.name instanceof_expression.name lambda_expression.parameters
            inferred_parameters type_pattern record_pattern_component""",
        updated="update_expression",
        skipped="""method_invocation.name method_declaration.name constructor_declaration.name annotation.name
            element_value_pair.key labeled_statement.#0 break_statement continue_statement""",
        blocks="""block for_statement enhanced_for_statement catch_clause try_with_resources_statement
            switch_block""",
    ),
    implicit_self=True,
)


class _Naming(Naming):
    bindings: ClassVar = {"assignment_expression": "left", "variable_declarator": "name"}

    def function(self, node: Node, parent: Node, text: bytes) -> str | None:
        name = super().function(node, parent, text)
        return None if name is None else name + parameter_types(node, text)


class _Locals(Locals):
    members = kinds("field_access.field method_invocation.name scoped_identifier.name")
    declarations = kinds("enhanced_for_statement lambda_expression")


class _Reader(Reader):
    names = kinds("identifier type_identifier")
    wrappers = kinds("parenthesized_expression")
    named_by_first_part = kinds("generic_type")
    named_by_last_part = kinds("scoped_type_identifier")
    constructions = kinds("object_creation_expression")
    argument_lists = kinds("argument_list")
    entry_lists = kinds("argument_list")
    passing = kinds("cast_expression parenthesized_expression")
    casts = kinds("cast_expression")
    statements = kinds("expression_statement")
    assignments = kinds("assignment_expression variable_declarator")
    tests = kinds("assert_statement binary_expression if_statement unary_expression while_statement")
    returns = kinds("return_statement")
    ifs = kinds("if_statement")
    choices = kinds("ternary_expression")
    assertions = kinds("assert_statement")
    blocks = kinds("block")
    tries = kinds("try_statement")
    cleanups = kinds("finally_clause")
    managers = kinds("resource")
    locks = kinds("synchronized_statement")
    classes = kinds("class_declaration")
    not_parameters = kinds("receiver_parameter")
    gathering_parameters = kinds("spread_parameter")

    def holds_a_lock(self, node: Node) -> bool:
        is_synchronized = node.type == "method_declaration" and "synchronize" in text_before(node, "body")
        return is_synchronized or super().holds_a_lock(node)


JAVA = Language(
    name="java",
    grammar="tree_sitter_java:language",
    extensions=".java",
    functions="""compact_constructor_declaration constructor_declaration lambda_expression
        method_declaration""",
    scopes="class_declaration enum_constant enum_declaration interface_declaration record_declaration",
    strings="character_literal string_literal",
    keywords="boolean_type break_statement continue_statement false null_literal super this true void_type",
    branches="""catch_clause do_statement enhanced_for_statement for_statement if_statement
        switch_block_statement_group switch_rule ternary_expression while_statement""",
    calls="explicit_constructor_invocation method_invocation object_creation_expression",
    imports="import_declaration package_declaration",
    comments="block_comment line_comment",
    overloads=True,
    snippet_wrappers=(IN_A_CLASS, BARE),
    naming=_Naming(),
    layout=_LAYOUT,
    locals=_Locals(),
    reader=_Reader(),
    traits=Traits(arity_tells_overloads=True, implicit_self=True),
    flow=_FLOW,
)
