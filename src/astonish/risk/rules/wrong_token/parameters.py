"""A parameter that is never used, while its sibling is used twice."""

from astonish.risk.rules.doubts import Doubt, quoted, shown
from astonish.syntax.languages.records.reader import Parameter
from astonish.syntax.outline.definitions import Definition
from astonish.syntax.outline.files import Outline
from astonish.syntax.outline.lines import Line
from astonish.syntax.outline.nodes import holds, rows_of, text_of
from astonish.syntax.outline.words import WORD, are_opposites, difference, subwords

_MOST_ROWS = 40  # a longer function has other reasons to leave a parameter alone
_BETWEEN_OPERANDS = frozenset(
    {"==", "!=", "===", "!==", "<", ">", "<=", ">=", "-", "&&", "||", "and", "or", ","}
)

Use = tuple[Line, int]


def unused_parameter(file: Outline, function: Definition) -> Doubt | None:
    if function.body is None or len(function.rows) > _MOST_ROWS or len(function.parameters) < 2:
        return None
    words = WORD.findall(text_of(function.body))
    # A field of the same name, as in `self.height = width`, is no use of it.
    rare = [one for one in function.parameters if one.name[:1].isalpha() and words.count(one.name) <= 1]
    for unused in rare if {"super", "arguments", "locals", "func_get_args"}.isdisjoint(words) else ():
        for sibling in function.parameters:
            if sibling.type != unused.type or words.count(sibling.name) not in (2, 3):
                continue
            uses = _uses(file, function, sibling.name)
            if (
                len(uses) == 2
                and _is_unused(file, function, unused)
                and (use := _meant_for(unused, sibling, uses[0], uses[1], function))
            ):
                one, other = quoted(unused.name), quoted(sibling.name)
                reason = f"the parameter {one} is never used, and {other} is used twice"
                return Doubt.of_token(file, *use, unused.name, reason, [shown(file, function.row)])
    return None


def _uses(file: Outline, function: Definition, name: str) -> list[Use]:
    body = function.body
    assert body
    return [
        (line, at)
        for line in file.lines(rows_of(body))
        for at, token in enumerate(line.tokens)
        if token == name and not line.is_member(at) and not _is_key(line, at)
        if (node := file.node_of(line, at)) and holds(body, node)
    ]


def _is_key(line: Line, at: int) -> bool:
    """Whether a name is a key, as in `f(width=1)` and `{width: 1}`."""
    return line.after(at) in ("=", ":") and (at == 0 or line.tokens[at - 1] in ("(", ",", "{"))


def _is_unused(file: Outline, function: Definition, parameter: Parameter) -> bool:
    lines = file.lines(function.rows)
    in_a_string = any(parameter.name in line.mentions - {*line.names} for line in lines)
    is_assigned = any(line.tokens[:2] == (parameter.name, "=") and line.tokens[-1] != "," for line in lines)
    return not (in_a_string or is_assigned or _uses(file, function, parameter.name))


def _meant_for(
    unused: Parameter, sibling: Parameter, first: Use, second: Use, function: Definition
) -> Use | None:
    """Which use of a sibling should be of the unused parameter, if something tells that one should."""
    for line, at in (first, second):  # as in `self.height = width`
        if (
            at > 1
            and line.tokens[at - 1] in ("=", ":")
            and subwords(line.tokens[at - 2]) == subwords(unused.name)
        ):
            return line, at
    is_first_meant = function.parameters.index(unused) < function.parameters.index(sibling)
    (line, start), (other, end) = first, second
    if line is other and line.tokens[end - 1] in _BETWEEN_OPERANDS:  # as in `a.size == a.size`
        operand = line.tokens[start : end - 1]
        if line.tokens[end : end + len(operand)] == operand and line.after(end + len(operand) - 1) not in (
            ".",
            "[",
            "(",
            *("<", "<=", ">", ">=", "==", "!="),
        ):
            return first if is_first_meant else second
    # A callback takes whatever it is given, and a key without its value is common.
    are_a_pair = are_opposites(*difference(unused.name, sibling.name)) and "key" not in (
        unused.name,
        sibling.name,
    )
    if are_a_pair and not function.is_closure and (line is other or line.shape == other.shape):
        return first if is_first_meant else second
    return None
