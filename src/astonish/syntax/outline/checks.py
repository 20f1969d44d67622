"""Checks: conditions that guard other code, assertions, and calls that validate."""

import re
from enum import Enum, auto
from typing import NamedTuple

from tree_sitter import Node

from astonish.syntax.languages.records.reader import Reader
from astonish.syntax.outline.calls import Call, Fate
from astonish.syntax.outline.nodes import parts, text_of
from astonish.syntax.outline.words import subwords

_LEAVES = re.compile(r"(return|continue|break|next|goto)\b")
_FAILS = re.compile(
    r"(throw|raise|fail|panic|bail|unreachable|abort|die|(?:sys\.|os\.)?[Ee]xit|BUG|\w*[Ff]atal)"
)
_VALIDATES = frozenset(
    {"assert", "check", "validate", "verify", "ensure", "require", "authorize", "authenticate"}
)


class Exit(Enum):
    NONE = auto()
    LEAVES = auto()  # the function, or a turn of a loop
    FAILS = auto()


class Check(NamedTuple):
    node: Node  # the whole statement
    conditions: list[Node]  # the parts that `and` and `or` join; for a validating call, the call
    body: Node | None  # what runs if the condition holds
    exit: Exit  # how that ends
    has_alternative: bool = False


def check_of(node: Node, reader: Reader) -> Check | None:
    """The check that a branch, an assertion or a call is, if it is one."""
    if node.type in reader.ifs and (branch := reader.branch(node)):
        conditions = [part for whole in branch.conditions for part in conditions_in(whole, reader)]
        return Check(node, conditions, branch.body, exit_of(branch.body, reader), branch.has_alternative)
    if node.type in reader.assertions:
        return Check(node, conditions_in(parts(node)[0], reader), None, Exit.FAILS)
    if (call := Call.of(node, reader)) is None:
        return None
    if condition := reader.asserted(node, call.name):
        return Check(node, conditions_in(condition, reader), None, Exit.FAILS)
    if _is_validation(call) and _stands_alone(call):
        return Check(node, [node], None, Exit.FAILS)
    return None


def exit_of(body: Node, reader: Reader) -> Exit:
    """How the last statement of a body ends it."""
    while body.type in reader.blocks and (statements := parts(body)):
        body = statements[-1]
    start = text_of(body)[:40]
    if _FAILS.match(start) and "=" not in start.partition("(")[0].partition(" ")[0]:
        return Exit.FAILS
    if re.match(reader.failure, start):
        return Exit.FAILS
    return Exit.LEAVES if _LEAVES.match(start) else Exit.NONE


def _is_validation(call: Call) -> bool:
    words = subwords(call.name)
    if words == ("require",):  # in Ruby and JavaScript it loads a file
        return False
    return bool(words) and (
        words[0] in _VALIDATES
        or "assert" in words
        or words[:2] == ("throw", "if")
        or call.owner in _VALIDATES
    )


def _stands_alone(call: Call) -> bool:
    return call.use.fate is Fate.DROPPED or call.reader.only_passes_failure_on(call.use.holder)


def conditions_in(condition: Node, reader: Reader) -> list[Node]:
    """The parts that `and` and `or` join."""
    found, pending = [], [condition]
    while pending:
        node = reader.unwrapped(pending.pop())
        if joint := reader.joint(node):
            pending += [joint.right, joint.left]
        else:
            found.append(node)
    return found
