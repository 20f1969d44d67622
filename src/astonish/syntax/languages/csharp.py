"""C#."""

from typing import ClassVar

from tree_sitter import Node

from astonish.syntax.languages.c_like import grouping, parameter_types
from astonish.syntax.languages.records.language import BARE, IN_A_CLASS, Language
from astonish.syntax.languages.records.locals import Locals
from astonish.syntax.languages.records.naming import Naming, spelled
from astonish.syntax.languages.records.reader import Reader
from astonish.syntax.languages.records.traits import Traits
from astonish.syntax.layout import literals
from astonish.syntax.layout.brackets import drop_if_single
from astonish.syntax.layout.imports import in_any_order
from astonish.syntax.layout.notes import Layout
from astonish.syntax.layout.separators import trailing_comma
from astonish.syntax.outline.nodes import field, kinds, text_of

_LAYOUT = Layout(
    {
        "parenthesized_expression": grouping(),
        ",": trailing_comma(never="array_rank_specifier type_argument_list"),
        "integer_literal real_literal": literals.number(),
        "binary_expression/string_literal": literals.added,
        "raw_string_literal": literals.string(literals.without_margin),
        "lambda_expression/parameter_list": drop_if_single,
        "using_directive": in_any_order("using_directive"),
    }
)


class _Naming(Naming):
    bindings: ClassVar = {"assignment_expression": "left", "variable_declarator": "name"}

    def function(self, node: Node, parent: Node, text: bytes) -> str | None:
        if (name := field(node, "name", "operator")) is None:
            return None
        prefix = {"operator_declaration": "operator", "destructor_declaration": "~"}.get(node.type, "")
        return prefix + spelled(name, text) + parameter_types(node, text)


class _Locals(Locals):
    members = kinds("argument.name member_access_expression.name member_binding_expression.name")
    declarations = kinds("declaration_expression lambda_expression")
    parameters = kinds("foreach_statement")
    passes_by_name = True


class _Reader(Reader):
    wrappers = kinds("argument parenthesized_expression")
    named_by_first_part = kinds("generic_name")
    named_by_last_part = kinds("await_expression qualified_name")
    constructions = kinds("object_creation_expression")
    argument_lists = kinds("argument_list")
    arguments = kinds("argument")
    not_positional = kinds("spread_element")
    entry_lists = kinds("argument_list array_creation_expression initializer_expression")
    computed_keys = kinds("array_creation_expression")
    awaits = kinds("await_expression")
    passing = kinds("as_expression cast_expression conditional_access_expression parenthesized_expression")
    casts = kinds("cast_expression")
    statements = kinds("expression_statement")
    assignments = kinds("assignment_expression variable_declarator")
    tests = kinds("binary_expression if_statement unary_expression while_statement")
    returns = kinds("return_statement")
    ifs = kinds("if_statement")
    choices = kinds("conditional_expression")
    blocks = kinds("block")
    tries = kinds("try_statement")
    cleanups = kinds("finally_clause")
    managers = kinds("using_statement")
    locks = kinds("lock_statement")
    classes = kinds("class_declaration struct_declaration")
    not_parameters = kinds("receiver_parameter")

    def handed_on(self, parent: Node, value: Node) -> Node | None:
        if self.member_taken(parent, value) == "ConfigureAwait":
            return parent.parent
        return super().handed_on(parent, value)

    def property_of(self, function: Node) -> tuple[str, list[str]] | None:
        listed = function.parent if function.type == "accessor_declaration" else None
        if listed is None or listed.parent is None:
            return None
        is_getter = text_of(field(function, "name") or function) == "get"
        return text_of(field(listed.parent, "name") or listed), [] if is_getter else ["value"]

    def is_parameter(self, node: Node) -> bool:
        return not text_of(node).startswith("this ")  # which an extension method is called on


CSHARP = Language(
    name="csharp",
    grammar="tree_sitter_c_sharp:language",
    extensions=".cs .csx",
    functions="""accessor_declaration anonymous_method_expression constructor_declaration
        conversion_operator_declaration destructor_declaration lambda_expression
        local_function_statement method_declaration operator_declaration""",
    scopes="""class_declaration interface_declaration property_declaration record_declaration
        struct_declaration""",
    strings="""character_literal interpolated_string_expression raw_string_literal string_literal
        verbatim_string_literal""",
    keywords="""attribute_target_specifier break_statement continue_statement implicit_type modifier
        null_literal predefined_type""",
    branches="""catch_clause conditional_expression do_statement for_statement foreach_statement
        if_statement switch_expression_arm switch_section while_statement""",
    calls="invocation_expression object_creation_expression",
    imports="using_directive",
    comments="comment documentation_comment shebang_directive",
    overloads=True,
    snippet_wrappers=(IN_A_CLASS, BARE),
    naming=_Naming(),
    layout=_LAYOUT,
    locals=_Locals(),
    reader=_Reader(),
    traits=Traits(arity_tells_overloads=True, implicit_self=True),
)
