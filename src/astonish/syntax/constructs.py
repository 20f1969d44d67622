"""The terms in which a language's record describes its control flow and its variables.

Every text is a list separated by spaces. A construct's parts are picked from its children by field, by kind,
or by place, as in `#0`. `*` picks all that no other part does.
"""

from dataclasses import dataclass
from enum import Enum, auto


@dataclass(frozen=True)
class Construct:
    kinds: str
    needs: str = ""  # only with a child of one of these kinds, such as an operator
    opens: str = ""  # children of these kinds give their own children as parts


@dataclass(frozen=True)
class Block(Construct):
    """A node whose children run in order."""


@dataclass(frozen=True)
class Not(Construct):
    pass


@dataclass(frozen=True)
class ShortCircuit(Construct):
    stops_on: bool | None = None  # the left side's value; None for "not null"


@dataclass(frozen=True)
class If(Construct):
    setup: str = "initializer"
    test: str = "condition"
    then: str = "consequence body"
    otherwise: str = "alternative"
    negated: bool = False


@dataclass(frozen=True)
class Assert(Construct):
    pass


@dataclass(frozen=True)
class Loop(Construct):
    setup: str = "init initialize initializer"
    source: str = ""  # what it runs over
    test: str = "condition"
    update: str = "update increment"
    body: str = "body"
    otherwise: str = "alternative"
    negated: bool = False
    body_first: str = ""  # kinds of body that run before the first test; * for any


@dataclass(frozen=True)
class Case(Construct):
    pattern: str = ""
    guard: str = "guard"
    body: str = "*"
    falls_through: bool = False


@dataclass(frozen=True)
class Switch(Construct):
    """A choice among cases: its children that are a `Case`, or that `default` picks."""

    setup: str = "initializer"
    subject: str = "condition value subject"
    default: str = ""
    in_order: bool = False  # patterns are tried one by one
    takes_break: bool = True
    takes_continue: bool = False
    must_match: bool = False  # so that nothing runs past all of its cases


@dataclass(frozen=True)
class Try(Construct):
    body: str = "*"
    handlers: str = "catch_clause"
    otherwise: str = ""
    cleanup: str = "finally_clause"


@dataclass(frozen=True)
class Handler(Construct):
    body: str = "body"
    types: str = ""  # without any, it catches everything


@dataclass(frozen=True)
class Managed(Construct):
    """Runs its body, then a step of its own that may swallow an exception."""

    body: str = "body"


@dataclass(frozen=True)
class Labelled(Construct):
    pass


class To(Enum):
    RETURN = auto()
    THROW = auto()
    BREAK = auto()
    CONTINUE = auto()
    YIELD = auto()  # out of a switch that gives a value
    GOTO = auto()
    NEXT_CASE = auto()
    RETRY = auto()
    UNKNOWN = auto()


@dataclass(frozen=True)
class Jump(Construct):
    to: To = To.UNKNOWN
    calls: str = ""  # functions that jump so
    labelled: bool = False  # its child names the target, or counts the levels to it


@dataclass(frozen=True)
class Variables:
    """Where a language reads and writes variables.

    A place is `kind.field`, `kind.#0` for a first child, or `kind` for the children that have no field.
    """

    kinds: str = "identifier"
    assigned: str = ""  # places that write to a variable
    declared: str = ""  # in the nearest block
    local: str = ""  # in the whole function
    named: str = ""  # a function's or class's own name, which belongs to the code around it
    updated: str = ""  # read, then written
    patterns: str = ""  # places that do as their parent does
    read: str = ""  # exceptions to the above
    skipped: str = ""  # places whose names are no variables
    declaring: str = ""  # a word beside an assigned place that makes it a declared one
    blocks: str = ""
    sealed: str = ""  # functions that see no variable around them
    template: str = ""  # a regular expression for the start of a string that may hold code
    hole: str = ""  # and one whose group is that code


@dataclass(frozen=True, eq=False)
class Flow:
    constructs: tuple[Construct, ...]
    variables: Variables
    wrappers: str = "expression_statement parenthesized_expression"  # they stand for their only child
    atomic: str = ""  # expressions that are not looked into, and keep their variables to themselves
    ignored: str = "empty_statement"
    constructor: str = ""  # the method that making an object calls, unless it is named after its class
    bare_calls: bool = False  # a name alone is a call, unless it is a variable
    implicit_self: bool = False  # a method is called without naming its object
