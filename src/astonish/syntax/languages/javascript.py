"""JavaScript, TypeScript and JSX."""

import re
from dataclasses import replace
from typing import ClassVar

from tree_sitter import Node

from astonish.syntax.constructs import (
    Block,
    Case,
    Flow,
    Handler,
    Loop,
    Switch,
    Try,
    Variables,
)
from astonish.syntax.directives import Directives, anywhere
from astonish.syntax.languages.c_like import STATEMENTS
from astonish.syntax.languages.records.language import BARE, IN_A_CLASS, Language
from astonish.syntax.languages.records.locals import Locals
from astonish.syntax.languages.records.naming import Naming
from astonish.syntax.languages.records.reader import Reader
from astonish.syntax.languages.records.traits import Awaiting, Traits
from astonish.syntax.layout import literals
from astonish.syntax.layout.brackets import Grouping, drop_if_empty, drop_if_single
from astonish.syntax.layout.imports import in_any_order
from astonish.syntax.layout.notes import (
    Layout,
    Notes,
    Passage,
    Site,
    as_written,
    under,
)
from astonish.syntax.layout.separators import drop_if_first, keep, keep_semicolons, trailing_comma
from astonish.syntax.outline.nodes import field, kinds, parts, text_of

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
_MEMBER_LISTS = "object_type interface_body class_body"
_KEYED = """pair pair_pattern method_definition field_definition public_field_definition property_signature
    method_signature enum_assignment enum_body"""
_BODIED = """if_statement else_clause while_statement for_statement for_in_statement do_statement
    with_statement labeled_statement"""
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
            return parent.type == "call_expression" and inner.child_by_field_name("arguments") is None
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


def _new(site: Site, notes: Notes) -> None:
    """Spell `new` with how far it reaches. Its brackets are optional, and `new A.b` is not `new A().b`."""
    if constructor := site.up.node.child_by_field_name("constructor"):
        while constructor.type == "parenthesized_expression" and (held := parts(constructor)):
            constructor = held[0]
        notes.spell(site.node, b"new %d" % len(_chain(constructor)))


def _attribute(text: bytes) -> bytes:
    """Spell a JSX attribute, which has entities in the place of escapes."""
    return b'"%s"' % text[1:-1].replace(b"&quot;", b'"').replace(b"&apos;", b"'")


def _key(site: Site, notes: Notes) -> None:
    spelling = literals.either_quote(notes.of(site.node))
    if site.up.node.child_by_field_name("value") != site.node and (bare := _BARE_KEY.fullmatch(spelling)):
        spelling = bare[1]
    notes.spell(site.node, spelling)


def _regex(text: bytes) -> bytes:
    pattern, slash, flags = text.rpartition(b"/")
    return pattern + slash + bytes(sorted(flags))


_trailing_comma = trailing_comma()


def _comma_in_array(site: Site, notes: Notes) -> None:
    before = site.node.prev_sibling if isinstance(site.node, Node) else None  # or it is in markup
    if before is not None and before.type not in (",", "["):  # else it makes a hole
        _trailing_comma(site, notes)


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


_LAYOUT = Layout(
    {
        "parenthesized_expression": Grouping(_EXPRESSIONS, "binary_expression", _needed),
        under("if_statement while_statement", "parenthesized_expression"): as_written,
        "parenthesized_type": Grouping(_TYPES, ""),
        "for_statement": keep_semicolons,
        under(_BODIED, "empty_statement"): keep,
        ",": _trailing_comma,
        "array/, array_pattern/,": _comma_in_array,
        "union_type/| intersection_type/&": drop_if_first,
        "number": literals.number(has_integers=False),
        "string": literals.string(literals.either_quote),
        "jsx_attribute/string": literals.string(_attribute),
        under(_KEYED, "string"): _key,
        "template_string": literals.string(holes="template_substitution"),
        "regex": literals.string(_regex),
        "arrow_function/formal_parameters": drop_if_single,
        "new_expression/arguments": drop_if_empty,
        "new_expression/new": _new,
        "jsx_element": _jsx_children,
        "import_statement": in_any_order("import_statement", _runs_for_effect, braces_count=True),
    },
    optional=f"; {under(_MEMBER_LISTS, ',')}",
    sequences=f"program statement_block switch_case switch_default {_MEMBER_LISTS}",
)


_DIRECTIVE = anywhere(
    rb"/(?:// *<(?:reference|amd-module|amd-dependency)\s.*"
    rb"|(?:/|\*+) *@jsx(?:Frag|ImportSource|Runtime)? .*?(?:\*/|$)"
    rb"|\* *(?:webpack[A-Z]\w+ *:|@vite-ignore|[#@]__(?:PURE|NO_SIDE_EFFECTS)__).*?\*/)"
)

_FLOW = Flow(
    (
        *STATEMENTS,
        Block("statement_block else_clause finally_clause with_statement"),
        Loop("for_statement for_in_statement", source="right"),
        Switch("switch_statement", opens="switch_body", default="switch_default"),
        Case("switch_case switch_default", pattern="value", falls_through=True),
        Try("try_statement"),
        Handler("catch_clause"),
    ),
    Variables(
        kinds="identifier shorthand_property_identifier shorthand_property_identifier_pattern",
        assigned="assignment_expression.left augmented_assignment_expression.left for_in_statement.left",
        declared="lexical_declaration formal_parameters arrow_function.parameter catch_clause.parameter",
        local="""variable_declaration import_clause namespace_import import_specifier.name
            import_specifier.alias""",
        named="function_declaration.name generator_function_declaration.name class_declaration.name",
        updated="update_expression.argument",
        patterns="""variable_declarator.name object_pattern array_pattern rest_pattern pair_pattern.value
            assignment_pattern.left object_assignment_pattern.left required_parameter.pattern
            optional_parameter.pattern""",
        skipped="function_expression.name generator_function.name",
        declaring="let const",
        blocks="statement_block for_statement for_in_statement catch_clause switch_body",
        template="`",
        hole=r"\$\{([^}]*)",
    ),
    constructor="constructor",
)


class _Naming(Naming):
    bindings: ClassVar = {
        "assignment_expression": "left",
        "field_definition": "property",
        "pair": "key",
        "public_field_definition": "name",
        "variable_declarator": "name",
    }

    def bound_name(self, parent: Node, text: bytes) -> str:
        """Svelte's `$derived.by` hands its closure's value on to a variable."""
        is_derived = parent.type == "arguments" and text.endswith(b"$derived.by", 0, parent.start_byte)
        holder = parent.parent.parent if is_derived and parent.parent else None
        return super().bound_name(holder or parent, text)


class _Locals(Locals):
    declarations = kinds("arrow_function")


class _Reader(Reader):
    names = kinds(
        """identifier private_property_identifier property_identifier shorthand_property_identifier
        type_identifier"""
    )
    wrappers = kinds("non_null_expression parenthesized_expression")
    named_by_first_part = kinds("generic_type")
    named_by_last_part = kinds("await_expression")
    nameless = kinds("function_expression method_definition subscript_expression")
    constructions = kinds("new_expression")
    argument_lists = kinds("arguments")
    not_positional = kinds("pair spread_element")
    entry_lists = kinds("arguments object")
    awaits = kinds("await_expression")
    passing = kinds("as_expression non_null_expression parenthesized_expression")
    statements = kinds("expression_statement")
    assignments = kinds("assignment_expression variable_declarator")
    subscripts = kinds("subscript_expression")
    tests = kinds("binary_expression if_statement unary_expression while_statement")
    returns = kinds("return_statement")
    discarding = kinds("decorator")
    ifs = kinds("if_statement")
    choices = kinds("ternary_expression")
    blocks = kinds("statement_block")
    tries = kinds("try_statement")
    cleanups = kinds("finally_clause")
    classes = kinds("abstract_class_declaration class class_declaration")
    signatures = kinds("abstract_method_signature function_signature method_signature")
    gathering_parameters = kinds("rest_pattern")
    optional_parameters = kinds("optional_parameter")

    def holds_its_await(self, call: Node) -> bool:
        """TypeScript's grammar does that with a generic call."""
        callee = field(call, "function")
        return callee is not None and callee.type in self.awaits and callee.start_byte == call.start_byte

    def discards(self, parent: Node) -> bool:
        is_void = parent.type == "unary_expression" and text_of(parent).startswith("void")
        return is_void or super().discards(parent)


JAVASCRIPT = Language(
    name="javascript",
    grammar="tree_sitter_javascript:language",
    extensions=".js .jsx .mjs .cjs",
    interpreters="node",
    functions="""arrow_function function_declaration function_expression generator_function
        generator_function_declaration method_definition""",
    scopes="class class_declaration",
    strings="jsx_text regex string template_string",
    keywords="break_statement continue_statement false null super this true undefined",
    branches="""catch_clause do_statement for_in_statement for_statement if_statement switch_case
        ternary_expression while_statement""",
    calls="call_expression new_expression",
    imports="import_statement",
    comments="comment hash_bang_line html_comment",
    snippet_wrappers=(BARE, IN_A_CLASS, ("(", "\n)"), ("({ ", "\n})")),
    naming=_Naming(),
    layout=_LAYOUT,
    locals=_Locals(),
    reader=_Reader(),
    directives=Directives((_DIRECTIVE,)),
    traits=Traits(
        awaiting=Awaiting(handlers=("catch",), blocking_objects=("localstorage", "sessionstorage")),
        ignores_arity=True,
    ),
    flow=_FLOW,
)

TYPESCRIPT = replace(
    JAVASCRIPT,
    name="typescript",
    grammar="tree_sitter_typescript:language_typescript",
    family="javascript",
    extensions=".ts .mts .cts",
    interpreters="",
    scopes="abstract_class_declaration class class_declaration internal_module",
    strings="regex string template_string",
    keywords="break_statement continue_statement false null predefined_type super this true undefined",
    snippet_wrappers=(BARE, IN_A_CLASS),
)
TSX = replace(
    TYPESCRIPT,
    name="tsx",
    grammar="tree_sitter_typescript:language_tsx",
    extensions=".tsx",
    strings=JAVASCRIPT.strings,
    snippet_wrappers=(BARE,),
)
