"""Go."""

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from astonish.syntax.constructs import (
    Block,
    Case,
    Flow,
    Jump,
    Loop,
    Switch,
    To,
    Variables,
)
from astonish.syntax.directives import Directives, anywhere
from astonish.syntax.languages.c_like import STATEMENTS
from astonish.syntax.languages.records.language import Language
from astonish.syntax.languages.records.locals import Locals
from astonish.syntax.languages.records.naming import Naming, spelled
from astonish.syntax.languages.records.reader import Reader
from astonish.syntax.layout import literals
from astonish.syntax.layout.brackets import Grouping
from astonish.syntax.layout.notes import (
    Import,
    Layout,
    Notes,
    Site,
)
from astonish.syntax.layout.separators import keep_semicolons, trailing_comma
from astonish.syntax.outline.nodes import field, kinds, parts, text_of

_GO_COMMENTS = re.compile(
    rb'((?:(?://[^\n]*|/\*.*?(?:\*/|\Z))[ \t]*\n?[ \t]*)++)((?:import[\s(]*)?"C")?', re.S
)
_PRECEDENCE = """
    left ||
    left &&
    left == != < <= > >=
    left + - | ^
    left * / % << >> & &^
    right unary_expression
    left call_expression selector_expression index_expression slice_expression type_assertion_expression
"""
_TYPES = """
    none function_type channel_type
    right pointer_type slice_type array_type
    left type_conversion_expression
"""


def _results(site: Site, notes: Notes) -> None:
    """Drop the brackets around no result, or around one without a name."""
    if site.up.node.child_by_field_name("result") == site.node:
        results = parts(site.node)
        if not results or (len(results) == 1 and results[0].child_by_field_name("name") is None):
            notes.drop_brackets(site.node)


def _import(site: Site, notes: Notes) -> None:
    """All of a file's imports stand together, so neither their order nor their grouping counts."""
    node = site.node
    path = b" ".join(notes.of(part) for part in parts(node))
    notes.imports.append(lambda _: Import(node.start_byte, node.end_byte, frozenset([path])))


_LAYOUT = Layout(
    {
        "parenthesized_expression": Grouping(_PRECEDENCE, "binary_expression"),
        "parenthesized_type": Grouping(_TYPES, ""),
        "parameter_list": _results,
        "for_clause": keep_semicolons,
        ",": trailing_comma(),
        "int_literal float_literal imaginary_literal": literals.number(),
        "import_spec": _import,
    },
    optional="; import_declaration/import import_spec_list/( import_spec_list/)",
    sequences="""source_file block statement_list field_declaration_list interface_type const_declaration
        var_spec_list type_declaration""",
)


def _cgo_preambles(text: bytes) -> Iterator[tuple[int, int]]:
    """The comments right above `import "C"`, which are compiled as C."""
    if b'"C"' in text:
        yield from (found.span(1) for found in _GO_COMMENTS.finditer(text) if found[2])


_old_constraints = anywhere(rb"// ?\+build .*")


def _build_constraints(text: bytes) -> Iterable[tuple[int, int]]:
    """Find the `// +build` lines, which Go ignores in a file that has `//go:build`."""
    return () if b"//go:build" in text else _old_constraints(text)


def _as_go_build(line: bytes) -> bytes:
    """The `//go:build` line that gofmt writes for a `// +build` line. Any other stays as it is."""
    if not re.match(rb"// ?\+build ", line):
        return line
    options = [option.replace(b",", b" && ") for option in line.partition(b"+build")[2].split()]
    if len(options) > 1:
        options = [b"(%s)" % option if b"&&" in option else option for option in options]
    return b"//go:build " + b" || ".join(options)


_DIRECTIVES = Directives(
    (anywhere(rb"//(?:go:[a-z]|export |extern |line \S+:\d).*"), _build_constraints, _cgo_preambles),
    respell=_as_go_build,
)

_FLOW = Flow(
    (
        *STATEMENTS,
        Block("block statement_list"),
        Loop("for_statement", opens="for_clause range_clause", source="right", test="condition #0"),
        Switch(
            "expression_switch_statement type_switch_statement", subject="alias value", default="default_case"
        ),
        Switch("select_statement", default="default_case", must_match=True),
        Case("expression_case type_case communication_case default_case", pattern="value type communication"),
        Jump("fallthrough_statement", to=To.NEXT_CASE),
        Jump("", to=To.THROW, calls="panic"),
    ),
    Variables(
        assigned="""assignment_statement.left short_var_declaration.left range_clause.left
            receive_statement.left type_switch_statement.alias""",
        declared="""var_spec.name const_spec.name parameter_declaration.name
            variadic_parameter_declaration.name""",
        updated="inc_statement dec_statement",
        patterns="expression_list",
        skipped="function_declaration.name",
        declaring=":=",
        blocks="""block if_statement for_statement expression_switch_statement type_switch_statement
            expression_case type_case communication_case default_case""",
    ),
    atomic="function_type interface_type",
)


class _Naming(Naming):
    def function(self, node: Node, parent: Node, text: bytes) -> str | None:
        """A method is named after its receiver's type."""
        name = super().function(node, parent, text)
        owner = re.findall(r"\w+", spelled(field(node, "receiver"), text).partition("[")[0])
        return None if name is None else ".".join([*owner[-1:], name])


class _Locals(Locals):
    declarations = kinds("range_clause var_spec")
    groups = kinds("expression_list")


class _Reader(Reader):
    names = kinds("field_identifier identifier type_identifier")
    wrappers = kinds("expression_list parenthesized_expression")
    named_by_first_part = kinds("generic_type")
    argument_lists = kinds("argument_list")
    not_positional = kinds("variadic_argument")
    entry_lists = kinds("argument_list literal_value")
    passing = kinds("parenthesized_expression")
    value_lists = kinds("expression_list")
    statements = kinds("expression_statement")
    assignments = kinds("assignment_statement short_var_declaration var_spec")
    tests = kinds("binary_expression if_statement unary_expression")
    returns = kinds("return_statement")
    discarding = kinds("defer_statement go_statement")
    ifs = kinds("if_statement")
    blocks = kinds("block statement_list")
    deferrals = kinds("defer_statement")
    signatures = kinds("method_elem")
    gathering_parameters = kinds("variadic_parameter_declaration")

    def receiver_name(self, function: Node) -> str:
        receiver = field(function, "receiver")
        return text_of(receiver).strip("()").split(" ")[0] if receiver else ""

    def names_in(self, parameter: Node) -> list[str]:
        names = parameter.children_by_field_name("name")  # several may share a type
        return [text_of(name) for name in names] if len(names) > 1 else super().names_in(parameter)


GO = Language(
    name="go",
    grammar="tree_sitter_go:language",
    extensions=".go",
    functions="func_literal function_declaration method_declaration",
    strings="interpreted_string_literal raw_string_literal rune_literal",
    keywords="break_statement continue_statement false iota nil true",
    branches="communication_case expression_case for_statement if_statement type_case",
    calls="call_expression",
    imports="import_declaration package_clause",
    naming=_Naming(),
    layout=_LAYOUT,
    locals=_Locals(),
    reader=_Reader(),
    directives=_DIRECTIVES,
    flow=_FLOW,
)
