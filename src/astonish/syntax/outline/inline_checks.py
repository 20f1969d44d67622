"""Checks inside expressions, as in `a and a.size` and `a ? a.size : 0`."""

from tree_sitter import Node

from astonish.syntax.languages.records.reader import Reader
from astonish.syntax.outline.checks import Check, Exit, conditions_in
from astonish.syntax.outline.files import Outline
from astonish.syntax.outline.nodes import field, parts

_JOINS = ("&&", "and", "||", "or")


def all_checks(file: Outline, rows: range) -> list[Check]:
    """The statements that check, and the expressions outside their conditions that do."""
    found = file.checks(rows)
    known = {condition.id for check in found for condition in check.conditions}
    for line in file.lines(rows):
        for at, token in enumerate(line.tokens):
            leaf = file.node_of(line, at) if token in (*_JOINS, "?", "if") else None
            check = _check_of(leaf.parent, file.reader) if leaf and leaf.parent else None
            if check and (fresh := [one for one in check.conditions if one.id not in known]):
                known.update(condition.id for condition in fresh)
                found.append(check._replace(conditions=fresh))
    return found


def _check_of(node: Node, reader: Reader) -> Check | None:
    if node.type in reader.choices:
        return Check(node, conditions_in(field(node, "condition") or parts(node)[1], reader), node, Exit.NONE)
    return Check(node, conditions_in(node, reader), node, Exit.NONE) if reader.joint(node) else None
