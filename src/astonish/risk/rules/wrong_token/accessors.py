"""A getter or a setter that touches the field of another one."""

import re
from typing import NamedTuple

from astonish.risk.rules.doubts import Doubt, quoted, shown
from astonish.syntax.outline.definitions import Definition
from astonish.syntax.outline.files import Outline
from astonish.syntax.outline.lines import Line
from astonish.syntax.outline.nodes import bare, rows_of, text_of
from astonish.syntax.outline.words import Subwords, respelled, subwords

_REACH = 600  # rows, between the accessors of one class
_LONGEST_BODY = 400  # bytes
_PLAIN_ACCESS = re.compile(
    r'''\{? \s* (?:""".*?""")? \s* (?: =>\s* | return\s+ )? &? (?: \$?(?P<receiver>\w+) (?:\.|->) )?
    (?P<field> [@#]?[^\W\d]\w* ) (?: \s*=\s* \$? (?P<value>\w+) )? \s* ;? \s* \}?''',
    re.VERBOSE | re.DOTALL,
)


class _Accessor(NamedTuple):
    function: Definition
    name: str  # in C#, that of its property
    field: str
    is_setter: bool
    receiver: str  # in Go it may have any name


def borrowed_field(file: Outline, function: Definition) -> Doubt | None:
    if not (own := _accessor(function)):
        return None
    ours, theirs = _words_of_a_field(own.name), _words_of_a_field(own.field)
    if {*ours} <= {*theirs} or {*theirs} <= {*ours} or not (expected := respelled(own.field, theirs, ours)):
        return None
    above = " ".join(map(file.text, range(function.rows.start - 6, function.row)))
    if len(file.offsets_of(bare(expected))) == 0 or re.search(
        "deprecated|obsolete|alias", above, re.IGNORECASE
    ):
        return None
    near = file.functions(range(function.row - _REACH, function.row + _REACH))
    siblings = [other for other in near if other is not function and other.owner == function.owner]
    accessors = filter(None, map(_accessor, siblings))
    owner = next(
        (
            one
            for one in accessors
            if (one.field, one.is_setter) == (own.field, own.is_setter)
            and _words_of_a_field(one.name) == theirs
        ),
        None,
    )
    use = owner and _use_of(file, expected, siblings, {"self", "this", own.receiver})
    if not (owner and use and function.body):
        return None
    line = next(line for line in reversed(file.lines(rows_of(function.body))) if own.field in line.tokens)
    places = [at for at, token in enumerate(line.tokens) if token == own.field]
    at = next(at for at in places if line.after(at) == "=") if own.is_setter else places[-1]
    reason = f"{quoted(own.name)} touches the field that belongs to {quoted(owner.name)}"
    return Doubt.of_token(
        file, line, at, expected, reason, [shown(file, owner.function.row), shown(file, use.row)]
    )


def _accessor(function: Definition) -> _Accessor | None:
    """A function that only gives a field, or only sets one to its parameter."""
    body = function.body
    if body is None or body.end_byte - body.start_byte > _LONGEST_BODY:
        return None
    if not (found := _PLAIN_ACCESS.fullmatch(text_of(body))):
        return None
    own = function.name, [parameter.name for parameter in function.parameters]
    name, parameters = function.reader.property_of(function.node) or own
    is_plain = parameters == ([found["value"]] if found["value"] else [])
    return (
        _Accessor(function, name, found["field"], bool(found["value"]), found["receiver"] or "")
        if is_plain and name
        else None
    )


def _words_of_a_field(name: str) -> Subwords:
    words = subwords(name)
    return words[1:] if len(words) > 1 and words[0] in ("get", "set", "is", "m") else words


def _declares(function: Definition, name: str) -> bool:
    """Whether a name is that of a parameter or a local variable, which follows its type."""
    declaration = rf"[\w>\]](?<!return) {re.escape(name)}\s*[=,;:)]"
    is_parameter = any(parameter.name == name for parameter in function.parameters)
    return is_parameter or (name[0] != "@" and bool(re.search(declaration, text_of(function.node))))


def _use_of(file: Outline, name: str, functions: list[Definition], receivers: set[str]) -> Line | None:
    """A line that shows the class to have such a field: a use in its methods, or a declaration."""
    for line in filter(None, map(file.line, map(file.row_of, file.offsets_of(bare(name))))):
        around = file.function_at(line.row)
        places = [
            at for at, token in enumerate(line.tokens) if token == name and line.after(at) not in ("(", "{")
        ]
        is_field = any(
            line.tokens[at - 2] in receivers
            if line.is_member(at)
            else not (around and _declares(around, name))
            for at in places
        )
        is_ours = around in functions if around else abs(line.row - functions[0].row) < _REACH
        if is_field and is_ours:
            return line
    return None
