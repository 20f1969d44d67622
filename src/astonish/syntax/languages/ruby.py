"""Ruby."""

import re
from typing import ClassVar

from tree_sitter import Node

from astonish.syntax.constructs import (
    Block,
    Case,
    Flow,
    Handler,
    If,
    Jump,
    Loop,
    Not,
    ShortCircuit,
    Switch,
    To,
    Try,
    Variables,
)
from astonish.syntax.directives import Directives, anywhere, coding_line
from astonish.syntax.languages.records.language import Language
from astonish.syntax.languages.records.locals import Locals
from astonish.syntax.languages.records.naming import Naming, spelled
from astonish.syntax.languages.records.reader import Reader
from astonish.syntax.languages.records.traits import Traits
from astonish.syntax.layout import literals
from astonish.syntax.layout.notes import (
    Layout,
    Notes,
    Site,
    followed_by,
)
from astonish.syntax.layout.separators import trailing_comma
from astonish.syntax.outline.nodes import field, kinds, next_part, text_before


def _heredoc(site: Site, notes: Notes) -> None:
    """Spell a heredoc. `<<~` takes the margin off, and the last line may be indented in any case."""
    body, newline, last = notes.of(site.node).rpartition(b"\n")
    start = site.node.start_byte
    is_squiggly = b"<<~" in notes.text[notes.text.rfind(b"\n", 0, start) + 1 : start]
    notes.spell(site.node, (literals.without_margin(body) if is_squiggly else body) + newline + last.strip())


_LAYOUT = Layout(
    {
        ",": trailing_comma(
            followed_by(rb"[)\]}]", comment=rb"#[^\n]*"),
            tuples="left_assignment_list destructured_left_assignment",
        ),
        "integer float": literals.number(),
        "string": literals.string(literals.interpolating(rb"\\|#[{$@]"), holes="interpolation"),
        "heredoc_body": _heredoc,
    },
    optional=";",
    sequences="program body_statement block_body then else do begin ensure parenthesized_statements",
    starts="unary splat_argument hash_splat_argument block_argument array parenthesized_statements",
)


_magic_comments = anywhere(
    rb"#(?: *| *-\*-.*)(?i:frozen.string.literal|shareable.constant.value|warn.indent) *:.*"
)

_FLOW = Flow(
    (
        Block("then else do block do_block block_body body_statement begin parenthesized_statements ensure"),
        If("if elsif if_modifier conditional"),
        If("unless unless_modifier", negated=True),
        Not("unary unless_guard", needs="! not unless"),
        ShortCircuit("binary", needs="&& and", stops_on=False),
        ShortCircuit("binary", needs="|| or", stops_on=True),
        Loop("while while_modifier for", source="value", body_first="begin"),
        Loop("until until_modifier", negated=True, body_first="begin"),
        Loop("call", needs="block do_block", opens="block do_block", source="receiver method arguments"),
        Switch("case", default="else", takes_break=False),
        Switch("case_match", default="else", in_order=True, takes_break=False, must_match=True),
        Case("when in_clause", pattern="pattern"),
        Try("begin body_statement", "rescue ensure", handlers="rescue", otherwise="else", cleanup="ensure"),
        Try("rescue_modifier", handlers="handler"),
        Handler("rescue", types="exceptions"),
        Jump("return", to=To.RETURN),
        Jump("", to=To.THROW, calls="raise fail"),
        Jump("break", to=To.BREAK),
        Jump("next", to=To.CONTINUE),
        Jump("retry", to=To.RETRY),
        Jump("redo"),
    ),
    Variables(
        kinds="identifier instance_variable class_variable global_variable",
        assigned="""assignment.left operator_assignment.left for.pattern exception_variable in_clause.pattern
            test_pattern.pattern match_pattern.pattern""",
        declared="method_parameters lambda_parameters block_parameters block_parameters.locals",
        patterns="""left_assignment_list destructured_left_assignment rest_assignment destructured_parameter
            optional_parameter.name splat_parameter.name keyword_parameter.name hash_splat_parameter.name
            block_parameter.name array_pattern find_pattern hash_pattern keyword_pattern.value as_pattern.name
            as_pattern.value""",
        skipped="call.method method.name singleton_method.name setter.name alias.name alias.alias",
        blocks="block do_block",
        sealed="method singleton_method",
        template="[^']",
        hole=r"#\{([^}]*)",
    ),
    wrappers="parenthesized_statements if_guard",
    ignored="empty_statement heredoc_body uninterpreted",
    constructor="initialize",
    bare_calls=True,
    implicit_self=True,
)


class _Naming(Naming):
    bindings: ClassVar = {"assignment": "left", "pair": "key"}

    def function(self, node: Node, parent: Node, text: bytes) -> str | None:
        """A method is named after the object that it is defined on."""
        name = super().function(node, parent, text)
        owner = re.findall(r"\w+", spelled(field(node, "object"), text).partition("[")[0])
        return None if name is None else ".".join([*owner[-1:], name])


class _Locals(Locals):
    members = kinds("call.method keyword_parameter.name")
    declarations = kinds("assignment")
    parameters = kinds("block_parameter exception_variable splat_parameter")
    groups = kinds("left_assignment_list")


class _Reader(Reader):
    names = kinds("class_variable constant global_variable identifier instance_variable")
    wrappers = kinds("parenthesized_statements")
    argument_lists = kinds("argument_list")
    not_positional = kinds("hash_splat_argument hash_splat_nil pair splat_argument")
    entry_lists = kinds("argument_list hash")
    passing = kinds("as_pattern parenthesized_statements")
    assignments = kinds("assignment")
    tests = kinds("if unless")
    returns = kinds("return")
    ifs = kinds("elsif if if_modifier unless unless_modifier")
    else_ifs = kinds("elsif")
    choices = kinds("conditional")
    blocks = kinds("block body_statement then")
    cleanups = kinds("ensure")
    classes = kinds("class")
    gathering_parameters = kinds("block_parameter hash_splat_parameter keyword_parameter splat_parameter")
    optional_parameters = kinds("optional_parameter")
    statements = kinds("begin block_body body_statement do else program then")

    def called_name(self, call: Node) -> Node | None:
        """`Box.new` goes by its class."""
        name = super().called_name(call)
        if name is not None and name.text == b"new" and (made := field(call, "receiver")):
            return self.last_name(made)
        return name

    def drops(self, parent: Node, value: Node) -> bool:
        """The last expression of a body is its value."""
        following = next_part(value) if parent.type in self.statements else None
        return following is not None and following.type not in ("rescue", "ensure", "else")

    def is_tried(self, statement: Node) -> bool:
        return statement.type == "begin"

    def holds_a_lock(self, node: Node) -> bool:
        return node.type == "call" and "synchronize" in text_before(node, "block")


RUBY = Language(
    name="ruby",
    grammar="tree_sitter_ruby:language",
    extensions=".rb .rake .gemspec .ru .jbuilder .podspec .thor",
    file_names="rakefile",
    interpreters="ruby",
    functions="lambda method singleton_method",
    scopes="class module",
    strings="character delimited_symbol heredoc_body regex string subshell uninterpreted",
    keywords="false nil self super true",
    branches="""conditional elsif for if if_modifier in_clause rescue rescue_modifier unless
        unless_modifier until until_modifier when while while_modifier""",
    calls="call",
    naming=_Naming(),
    layout=_LAYOUT,
    locals=_Locals(),
    reader=_Reader(),
    directives=Directives((coding_line, _magic_comments)),
    traits=Traits(brackets_are_optional=True, results_are_incidental=True, body_starts_below=True),
    flow=_FLOW,
)
