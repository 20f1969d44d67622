"""One record per parsed language."""

import importlib
import zlib
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache

import numpy as np
import tree_sitter

from astonish.core.arrays import Array
from astonish.syntax import flows
from astonish.syntax.constructs import Flow
from astonish.syntax.layout import c, go, javascript, python, rust, scripts
from astonish.syntax.layout.notes import Layout


@dataclass(frozen=True)
class Language:
    """A grammar, and which of its node kinds play which part. Each list is separated by spaces."""

    name: str
    extensions: str
    grammar: str  # module:function
    functions: str
    scopes: str  # nodes that qualify the names of the functions inside them
    strings: str  # one token, whatever they contain
    branches: str
    calls: str
    imports: str
    comments: str = "comment"
    docstring_holder: str = ""  # a string alone in this node is a comment
    overloads: bool = False  # parameter types are part of a function's name
    layout: Layout = field(default_factory=Layout, compare=False)  # what a formatter may change
    flow: Flow | None = field(default=None, compare=False)  # without it there are no graphs
    kinds: tuple[tuple[str, bool], ...] = ()  # for another parser's grammar; see `kinds_of`


class Role(IntEnum):
    PLAIN = 0
    FUNCTION = 1
    SCOPE = 2
    STRING = 3
    BRANCH = 4
    CALL = 5
    IMPORT = 6
    COMMENT = 7
    DOCSTRING_HOLDER = 8
    KEYWORD = 9  # also operators and separators
    ERROR = 10


# Grammars name these leaves, but they are reserved words all the same.
_KEYWORDS = """
    auto boolean boolean_type bottom_type cast_type crate false implicit_type inferred_type iota
    mutable_specifier nil none null null_literal primitive_type self super this true undefined void_type
    attribute_target_specifier break_statement continue_statement modifier php_tag php_end_tag predefined_type
"""

_C_BRANCHES = "if_statement for_statement while_statement do_statement"
_JS_FUNCTIONS = """
    function_declaration function_expression generator_function generator_function_declaration arrow_function
    method_definition
"""


def _javascript(name: str, extensions: str, grammar: str, scopes: str = "") -> Language:
    return Language(
        name,
        extensions,
        grammar,
        functions=_JS_FUNCTIONS,
        scopes=f"class class_declaration {scopes}",
        strings="string template_string regex" + ("" if name == "typescript" else " jsx_text"),
        branches=f"{_C_BRANCHES} for_in_statement switch_case catch_clause ternary_expression",
        calls="call_expression new_expression",
        imports="import_statement",
        comments="comment html_comment hash_bang_line",
        layout=javascript.JAVASCRIPT,
        flow=flows.JAVASCRIPT,
    )


_TS_SCOPES = "abstract_class_declaration internal_module"

_RECORDS = (
    Language(
        "bash",
        ".sh .bash .ksh .zsh",
        "tree_sitter_bash:language",
        functions="function_definition",
        scopes="",
        strings="string raw_string ansi_c_string translated_string heredoc_body",
        branches="if_statement elif_clause for_statement c_style_for_statement while_statement case_item",
        calls="command",
        imports="",
        layout=scripts.SHELL,
    ),
    Language(
        "c",
        ".c",
        "tree_sitter_c:language",
        functions="function_definition",
        scopes="",
        strings="string_literal char_literal system_lib_string",
        branches=f"{_C_BRANCHES} case_statement conditional_expression",
        calls="call_expression",
        imports="preproc_include",
        layout=c.C,
    ),
    Language(
        "cpp",
        ".cc .cpp .cxx .c++ .h .hh .hpp .hxx .h++ .inl .ipp .tpp",
        "tree_sitter_cpp:language",
        functions="function_definition lambda_expression",
        scopes="class_specifier struct_specifier union_specifier namespace_definition",
        strings="string_literal char_literal system_lib_string raw_string_literal",
        branches=f"{_C_BRANCHES} for_range_loop case_statement catch_clause conditional_expression",
        calls="call_expression new_expression",
        imports="preproc_include using_declaration",
        layout=c.C,
        overloads=True,
    ),
    Language(
        "csharp",
        ".cs .csx",
        "tree_sitter_c_sharp:language",
        functions="""method_declaration constructor_declaration destructor_declaration operator_declaration
            conversion_operator_declaration local_function_statement accessor_declaration lambda_expression
            anonymous_method_expression""",
        scopes="""class_declaration struct_declaration interface_declaration record_declaration
            property_declaration""",
        strings="""string_literal verbatim_string_literal raw_string_literal interpolated_string_expression
            character_literal""",
        branches=f"""{_C_BRANCHES} foreach_statement switch_section switch_expression_arm catch_clause
            conditional_expression""",
        calls="invocation_expression object_creation_expression",
        imports="using_directive",
        comments="comment documentation_comment shebang_directive",
        layout=c.CSHARP,
        overloads=True,
    ),
    Language(
        "go",
        ".go",
        "tree_sitter_go:language",
        functions="function_declaration method_declaration func_literal",
        scopes="",
        strings="interpreted_string_literal raw_string_literal rune_literal",
        branches="if_statement for_statement expression_case type_case communication_case",
        calls="call_expression",
        imports="import_declaration package_clause",
        layout=go.GO,
        flow=flows.GO,
    ),
    Language(
        "java",
        ".java",
        "tree_sitter_java:language",
        functions="""method_declaration constructor_declaration compact_constructor_declaration
            lambda_expression""",
        scopes="class_declaration interface_declaration enum_declaration record_declaration enum_constant",
        strings="string_literal character_literal",
        branches=f"""{_C_BRANCHES} enhanced_for_statement switch_block_statement_group switch_rule
            catch_clause ternary_expression""",
        calls="method_invocation object_creation_expression explicit_constructor_invocation",
        imports="import_declaration package_declaration",
        comments="line_comment block_comment",
        overloads=True,
        layout=c.JAVA,
        flow=flows.JAVA,
    ),
    _javascript("javascript", ".js .jsx .mjs .cjs", "tree_sitter_javascript:language"),
    _javascript("typescript", ".ts .mts .cts", "tree_sitter_typescript:language_typescript", _TS_SCOPES),
    _javascript("tsx", ".tsx", "tree_sitter_typescript:language_tsx", _TS_SCOPES),
    Language(
        "php",
        ".php .phtml",
        "tree_sitter_php:language_php",
        functions="function_definition method_declaration anonymous_function arrow_function",
        scopes="class_declaration interface_declaration trait_declaration enum_declaration",
        strings="string encapsed_string heredoc nowdoc shell_command_expression text",
        branches=f"""{_C_BRANCHES} foreach_statement case_statement match_conditional_expression catch_clause
            conditional_expression""",
        calls="""function_call_expression member_call_expression nullsafe_member_call_expression
            scoped_call_expression object_creation_expression""",
        imports="namespace_use_declaration",
        layout=c.PHP,
        flow=flows.PHP,
    ),
    Language(
        "python",
        ".py .pyi .pyw",
        "tree_sitter_python:language",
        functions="function_definition lambda",
        scopes="class_definition",
        strings="string",
        branches="""if_statement elif_clause for_statement while_statement except_clause case_clause
            conditional_expression for_in_clause if_clause""",
        calls="call",
        imports="import_statement import_from_statement future_import_statement",
        comments="comment line_continuation",
        docstring_holder="expression_statement",
        layout=python.PYTHON,
        flow=flows.PYTHON,
    ),
    Language(
        "ruby",
        ".rb .rake .gemspec .ru",
        "tree_sitter_ruby:language",
        functions="method singleton_method lambda",
        scopes="class module",
        strings="string heredoc_body regex subshell delimited_symbol character uninterpreted",
        branches="""if unless elsif while until for when in_clause rescue conditional if_modifier
            unless_modifier while_modifier until_modifier rescue_modifier""",
        calls="call",
        imports="",
        layout=scripts.RUBY,
        flow=flows.RUBY,
    ),
    Language(
        "rust",
        ".rs",
        "tree_sitter_rust:language",
        functions="function_item closure_expression",
        scopes="impl_item trait_item mod_item",
        strings="string_literal raw_string_literal char_literal",
        branches="if_expression for_expression while_expression loop_expression match_arm",
        calls="call_expression macro_invocation",
        imports="use_declaration extern_crate_declaration",
        comments="line_comment block_comment shebang",
        layout=rust.RUST,
    ),
)

LANGUAGES = {language.name: language for language in _RECORDS}


@cache
def grammar(language: Language) -> tree_sitter.Language:
    module, function = language.grammar.split(":")
    return tree_sitter.Language(getattr(importlib.import_module(module), function)())


@cache
def kinds_of(language: Language) -> tuple[tuple[str, bool], ...]:
    """By number: each kind's name, and whether it is named rather than a keyword or a mark."""
    if language.kinds:
        return language.kinds
    names = grammar(language)
    numbers = range(names.node_kind_count)
    return tuple((names.node_kind_for_id(kind) or "", names.node_kind_is_named(kind)) for kind in numbers)


@cache
def roles(language: Language) -> Array:
    """The `Role` of each node kind, by the grammar's kind number."""
    listed = {
        Role.KEYWORD: _KEYWORDS,
        Role.FUNCTION: language.functions,
        Role.SCOPE: language.scopes,
        Role.STRING: language.strings,
        Role.BRANCH: language.branches,
        Role.CALL: language.calls,
        Role.IMPORT: language.imports,
        Role.COMMENT: language.comments,
        Role.DOCSTRING_HOLDER: language.docstring_holder,
    }
    by_name = {name: role for role, names in listed.items() for name in names.split()}
    table = np.full(1 << 16, Role.ERROR, np.uint8)  # error nodes are numbered from the top
    for kind, (name, is_named) in enumerate(kinds_of(language)):
        table[kind] = by_name.get(name, Role.PLAIN) if is_named else Role.KEYWORD
    return table


@cache
def name_hashes(language: Language) -> tuple[Array, Array]:
    """For each kind and each field, a hash of its name. Unlike its number, that outlasts a release."""
    names = grammar(language)
    kinds = np.zeros(1 << 16, np.uint64)
    for kind in range(names.node_kind_count):
        kinds[kind] = zlib.crc32(f"{names.node_kind_is_named(kind)} {names.node_kind_for_id(kind)}".encode())
    fields = [zlib.crc32((names.field_name_for_id(n + 1) or "").encode()) for n in range(names.field_count)]
    return kinds, np.array([0, *fields], np.uint64)
