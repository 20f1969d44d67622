"""Bash, and the shells like it. White space parts a command's arguments."""

import re

from astonish.syntax.directives import Directives, batch_options
from astonish.syntax.languages.records.language import Language
from astonish.syntax.languages.records.reader import Reader
from astonish.syntax.languages.records.traits import Traits
from astonish.syntax.layout import literals
from astonish.syntax.layout.notes import (
    Layout,
    Notes,
    Site,
    under,
)
from astonish.syntax.layout.separators import keep_semicolons
from astonish.syntax.outline.nodes import kinds

_either_shell_quote = literals.interpolating(rb"[\\$`]")


def _here_document(site: Site, notes: Notes) -> None:
    """Spell a here-document with the margin that the grammar leaves out. Only `<<-` takes tabs off."""
    start = site.node.start_byte
    before = notes.text[site.up.node.start_byte : start]
    margin = before[len(before.rstrip()) :].partition(b"\n")[2].replace(b"\n", b"\\n")
    text = margin + notes.of(site.node)
    notes.spell(site.node, re.sub(rb"(?m)^\t+", b"", text) if b"<<-" in before else text)


def _expansion(site: Site, notes: Notes) -> None:
    """Spell the first token of `${a:- b}` as all of it, since every space in it is text."""
    if b" " in (text := notes.of(site.node)):
        notes.spell(site.node, text.replace(b"\n", b" "))


def _backticks(site: Site, notes: Notes) -> None:
    """Spell backticks as `$( )`, unless they hold a backslash."""
    if re.fullmatch(rb"`[^`\\]*`", notes.of(site.node)):
        notes.spellings[site.node.start_byte], notes.spellings[site.node.end_byte - 1] = b"$(", b")"


def _shell_string(text: bytes) -> bytes:
    if text.startswith(b'"') and b"\\`" not in text:
        text = re.sub(
            rb"`([^`]*)`", lambda found: found[0] if b"\\" in found[0] else b"$(%s)" % found[1], text
        )
    return _either_shell_quote(text)


def _test_bracket(site: Site, notes: Notes) -> None:
    """Tell `[a]` from `[ a ]`. The grammar takes both for tests, and the shell only the second."""
    node = site.node
    inside = node.end_byte if node.type.startswith("[") else node.start_byte - 1
    if notes.text[inside : inside + 1] not in b" \t\n()":
        notes.spell(node, b"unspaced " + notes.of(node))


_LAYOUT = Layout(
    {
        "c_style_for_statement": keep_semicolons,
        "string raw_string": literals.string(_shell_string),
        "command_substitution": _backticks,
        under("test_command", "[ ] [[ ]]"): _test_bracket,
        "expansion": _expansion,
        "heredoc_body": _here_document,
    },
    optional=";",
    sequences="""command declaration_command unset_command for_statement array file_redirect test_command
        binary_expression unary_expression ERROR""",
    starts="command declaration_command unset_command variable_assignment variable_assignments file_redirect",
    keeps_carriage_returns=True,
)


class _Reader(Reader):
    names = kinds("variable_name word")
    wrappers = kinds("command_name parenthesized_expression")
    nameless = kinds("subscript")
    passing = kinds("parenthesized_expression")
    subscripts = kinds("subscript")
    tests = kinds("binary_expression elif_clause if_statement unary_expression while_statement")
    ifs = kinds("elif_clause if_statement")
    else_ifs = kinds("elif_clause")
    choices = kinds("ternary_expression")
    blocks = kinds("compound_statement")
    plain_functions = kinds("function_definition")


BASH = Language(
    name="bash",
    grammar="tree_sitter_bash:language",
    extensions=".sh .bash .ksh .zsh",
    interpreters="sh bash dash ksh zsh",
    functions="function_definition",
    strings="ansi_c_string heredoc_body raw_string string translated_string",
    branches="c_style_for_statement case_item elif_clause for_statement if_statement while_statement",
    calls="command",
    layout=_LAYOUT,
    directives=Directives((batch_options,)),
    reader=_Reader(),
    traits=Traits(
        brackets_are_optional=True, results_are_statuses=True, variable_in_strings=r"\$\{?([A-Za-z_]\w*)"
    ),
    former_lexer="bash",
)
