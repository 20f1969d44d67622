"""What a condition asks about."""

import re

from tree_sitter import Node

from astonish.syntax.outline.files import Outline
from astonish.syntax.outline.lines import Line, Tokens
from astonish.syntax.outline.nodes import holds, rows_of, text_of

_OWN = ("self", "this")


def subjects_of(file: Outline, condition: Node) -> list[Tokens]:
    """Each variable in a condition, with the fields that are taken of it: `a.b` in `a.b.isEmpty()`."""
    if pattern := file.traits.variable_in_strings:
        return [(name,) for name in dict.fromkeys(re.findall(pattern, text_of(condition)))]
    found = []
    for line in file.lines(rows_of(condition)):
        for at in range(len(line.tokens)):
            if _starts_a_variable(line, at) and (node := file.node_of(line, at)) and holds(condition, node):
                end = at + 1
                while _is_field(line, end + 1):
                    end += 2
                if _is_constant_key(line, end):
                    end += 3
                found.append(line.tokens[at:end])
    own = (*_OWN, _receiver_around(file, condition))
    return [subject for subject in dict.fromkeys(found) if subject[-1] not in own]


def place_of(subject: Tokens, line: Line, start: int = 0) -> int | None:
    """The index at which a line next has a subject."""
    for at in range(start, len(line.tokens)):
        if line.tokens[at : at + len(subject)] == subject and not line.is_member(at):
            return at
    return None


def _receiver_around(file: Outline, node: Node) -> str:
    """The name that a method chose for its `self`. Alone, as in `t == nil`, that is a subject after all."""
    function = file.function_around(node)
    name = file.reader.receiver_name(function.node) if function else ""
    return name if f"{name}." in text_of(node) else ""


def _starts_a_variable(line: Line, at: int) -> bool:
    token = line.tokens[at]
    is_name = (line.is_name(at) and not token[0].isupper() and token != "nullptr") or token in _OWN
    return is_name and not line.is_member(at) and line.after(at) != "("


def _is_constant_key(line: Line, at: int) -> bool:
    """Whether a constant key follows, as in `env["HOST"]`, which is as much a field as `env.host` is."""
    opening, key, closing = (*line.tokens[at : at + 3], "", "", "")[:3]
    return (opening, closing) == ("[", "]") and (key[0] in "\"':" or key.isupper())


def _is_field(line: Line, at: int) -> bool:
    if at >= len(line.tokens) or not line.is_member(at):
        return False
    return (
        line.after(at) != "("
        and line.tokens[at] not in line.reader.measures
        and not line.tokens[at].endswith("?")
    )
