"""How to find calls, definitions and checks among a grammar's nodes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from astonish.syntax.outline.nodes import (
    ancestors,
    bare,
    field,
    first_part,
    kinds,
    one_line,
    parts,
    squeezed,
    text_of,
)

# Where a qualified, indexed or generic name keeps the part that says what it is.
_LAST_PART = ("field", "property", "attribute", "method", "name", "function", "argument", "operand", "value")


class Parameter(NamedTuple):
    name: str  # empty for a pattern
    type: str  # empty where none is declared
    is_optional: bool
    gathers: bool = False  # the rest of the arguments, so that none after it goes by position


class Branch(NamedTuple):
    conditions: Sequence[Node]  # all must hold
    body: Node  # what it guards, or what it leaves by
    has_alternative: bool


class Joint(NamedTuple):
    """Two conditions, and the `and` or `or` between them."""

    left: Node
    operator: str
    right: Node


class Reader:
    """A language lists its node kinds here, and replaces the methods that its grammar does not suit.

    The methods go by the fields that most grammars have, such as `name`, `body` and `condition`.
    """

    # Names
    names = kinds("identifier")
    reserved_words = kinds("")  # that the grammar takes for names
    defining_words = kinds("def fn func function private protected public static void")  # start a function
    measures = kinds("Count Length length size")  # members that only say how much there is
    interpolation_marks: tuple[str, ...] = ("{", "$")  # a string without any has no names in it
    wrappers = kinds("")  # they stand for their only part
    named_by_first_part = kinds("")  # as `a<T>` is
    named_by_last_part = kinds("")  # as `await a` is
    nameless = kinds("")  # though they hold a name

    # Calls
    constructions = kinds("")  # calls that make an object
    argument_lists = kinds("")
    arguments = kinds("")  # they hold one argument
    not_positional = kinds("")  # arguments that are named or spread
    entry_lists = kinds("")  # calls and literals whose values may have names
    computed_keys = kinds("")  # those of them in which a bare key is an expression

    # What may be done with a call's result
    awaits = kinds("")
    passing = kinds("")  # they hand it on as it is
    value_lists = kinds("")  # they do so if it is their only item
    casts = kinds("")
    statements = kinds("")  # they drop it
    assignments = kinds("")
    subscripts = kinds("")
    tests = kinds("")  # they test it, compare it or compute with it
    returns = kinds("")
    discarding = kinds("")  # they drop it on purpose

    # Checks and blocks
    ifs = kinds("")
    else_ifs = kinds("")  # those of them that continue another
    choices = kinds("")  # as `a ? b : c` is
    assertions = kinds("")
    # A pattern for the start of a statement that fails, though it is no `throw` or the like.
    failure = r"return (?:\S+, )*(?:errors\.New|fmt\.Errorf|Err\(|(?:\w+\.)?Err[A-Z])"
    blocks = kinds("")
    tries = kinds("")
    deferrals = kinds("")  # they run when the function ends
    cleanups = kinds("")  # they run however their block ends
    managers = kinds("")  # they release what they are given
    locks = kinds("")  # statements that run under one

    # Definitions
    classes = kinds("")
    constructors: tuple[str, ...] = ("__init__", "constructor", "__construct", "initialize")  # by name
    classes_have_parameters = False  # so a class is its own constructor
    signatures = kinds("")  # they declare a function's parameters, but have no body
    plain_functions = kinds("")  # unless they say so, they hardly ever give a promise
    not_parameters = kinds("")  # though they stand in the list
    gathering_parameters = kinds("")
    optional_parameters = kinds("")  # beyond those with a default
    parameter_wrappers = kinds("")  # their first part has the name

    def unwrapped(self, node: Node) -> Node:
        """A node without the brackets and wrappers around its only part."""
        while node.type in self.wrappers and len(inner := parts(node)) == 1:
            node = inner[0]
        return node

    def last_name(self, node: Node | None) -> Node | None:
        """The name that an expression goes by: `c` in `a.b.c`, `&a->c`, `a::c<T>` and `a.c()`."""
        while node is not None and node.type not in self.names:
            node = self.naming_part(node)
        return node

    def is_type(self, leaf: Node) -> bool:
        return "type" in leaf.type

    def naming_part(self, node: Node) -> Node | None:
        """The child that has an expression's last name."""
        if node.type in self.wrappers or node.type in self.named_by_last_part:
            return next(reversed(parts(node)), None)
        if node.type in self.named_by_first_part:
            return first_part(node)
        return None if node.type in self.nameless else field(node, *_LAST_PART)

    def called_name(self, call: Node) -> Node | None:
        """The name of what is called. None if it has none, as the result of another call has not."""
        callee = field(call, "function", "method", "name", "constructor", "macro", "type")
        if callee is None and call.type in self.constructions:
            callee = first_part(call)
        return None if callee is None or callee.type.startswith("call") else self.last_name(callee)

    def start_of_receiver(self, call: Node) -> int:
        return call.start_byte

    def argument_list(self, call: Node) -> Node | None:
        listed = field(call, "arguments")
        return listed or next((part for part in parts(call) if part.type in self.argument_lists), None)

    def is_positional(self, argument: Node) -> bool:
        inner = self.unwrapped(argument)
        is_named = inner.type in self.arguments and field(argument, "name") is not None
        return not is_named and inner.type not in self.not_positional

    def call_taking(self, argument_list: Node) -> Node | None:
        return argument_list.parent

    def holds_its_await(self, call: Node) -> bool:
        """Whether the grammar has put the `await` of a call inside it."""
        return False

    def handed_on(self, parent: Node, value: Node) -> Node | None:
        """The expression that has a value as its own, if the value's parent only hands it on."""
        is_only_item = parent.type in self.value_lists and parent.named_child_count == 1
        return parent if is_only_item or parent.type in self.passing else None

    def drops(self, parent: Node, value: Node) -> bool:
        """Whether a value is a statement, and surely not the result of its block."""
        return parent.type in self.statements

    def discards(self, parent: Node) -> bool:
        return parent.type in self.discarding

    def target(self, assignment: Node) -> Node | None:
        return field(assignment, "left", "name", "declarator", "pattern")

    def member_taken(self, parent: Node, value: Node) -> str:
        """The name of the member that a node takes of a value, if it takes one."""
        if parent.type in self.assignments or parent.type in self.arguments:
            return ""
        receiver = field(parent, "object", "receiver", "operand", "expression", "argument", "value")
        member = field(parent, "property", "attribute", "field", "method", "name")
        return text_of(member) if member is not None and receiver == value else ""

    def is_tested_by(self, parent: Node, value: Node) -> bool:
        return parent.type in self.tests

    def is_return(self, node: Node) -> bool:
        return node.type in self.returns

    def is_in_a_condition(self, assignment: Node) -> bool:
        outer = assignment.parent
        return outer is not None and outer.type in ("parenthesized_expression", "if_statement")

    def enters(self, holder: Node) -> bool:
        """Whether a node waits for what it is given, as `async with` and `for await` do."""
        is_loop_or_with = holder.type.startswith(("for", "with"))
        return is_loop_or_with and any(child.type in ("async", "await") for child in holder.children[:2])

    def only_passes_failure_on(self, holder: Node) -> bool:
        """Whether a node is a statement that does nothing with a result but to return its error."""
        return False

    def is_tried(self, statement: Node) -> bool:
        """Whether a statement is among the first of a `try`."""
        block = statement.parent
        if block is None or block.parent is None or block.parent.type not in self.tries:
            return False
        return statement in parts(block)[:3]

    def always_runs(self, node: Node) -> bool:
        return node.type in self.deferrals or node.type in self.cleanups

    def holds_a_lock(self, node: Node) -> bool:
        """Whether what is inside a node runs under a lock."""
        return node.type in self.locks

    def branch(self, node: Node) -> Branch | None:
        """The parts of one of the `ifs`."""
        if (condition := field(node, "condition")) is None:
            return None
        has_alternative = field(node, "alternative") is not None or node.type in self.else_ifs
        return Branch([condition], field(node, "consequence", "body") or parts(node)[-1], has_alternative)

    def asserted(self, call: Node, name: str) -> Node | None:
        """The condition that a call of one of the language's own assertions is given."""
        return None

    def joint(self, node: Node) -> Joint | None:
        operator, left, right = (field(node, name) for name in ("operator", "left", "right"))
        if operator and left and right and operator.type in ("&&", "||", "and", "or"):
            return Joint(left, operator.type, right)
        return None

    def is_conjunct(self, condition: Node) -> bool:
        """Whether `and` joins a condition to the next."""
        joint = next((outer for outer in ancestors(condition) if field(outer, "right")), None)
        operator = joint and field(joint, "operator")
        return operator is not None and operator.type in ("&&", "and")

    def header(self, function: Node) -> Node:
        """The node that has a function's name and parameters."""
        return function

    def own_name(self, header: Node) -> Node | None:
        return field(header, "name", "declarator")

    def bound_name(self, closure: Node) -> Node | None:
        """What a closure is assigned to."""
        parent = closure.parent
        if parent is None or field(parent, "value", "right") != closure:
            return None
        return field(parent, "name", "key", "left", "pattern", "declarator", "property")

    def may_define(self, node: Node) -> Iterator[Node]:
        """The nodes that could be the function which a name inside this one names."""
        yield node
        if value := field(node, "value", "right"):
            yield value

    def body(self, function: Node) -> Node | None:
        return field(function, "body")

    def decorators(self, function: Node) -> list[Node]:
        """Those that may wrap a function in another."""
        return []

    def receiver_name(self, function: Node) -> str:
        """What a method calls its own object, where it may choose."""
        return ""

    def property_of(self, function: Node) -> tuple[str, list[str]] | None:
        """For a property's getter or setter: the property's name, and the names of its parameters."""
        return None

    def parameter_text(self, header: Node) -> str:
        listed = field(header, "parameters")
        return one_line(listed) if listed else ""

    def parameters(self, header: Node) -> list[Parameter]:
        listed, found = field(header, "parameters"), []
        for node in filter(self.is_parameter, parts(listed) if listed else []):
            text, declared = text_of(node), field(node, "type")
            kind = squeezed(declared) + "*" * text.count("*") if declared else ""
            is_optional = "=" in text or node.type in self.optional_parameters
            gathers = node.type in self.gathering_parameters or text.startswith(("*", "..."))
            found += [Parameter(name, kind, is_optional, gathers) for name in self.names_in(node)]
        return found

    def is_parameter(self, node: Node) -> bool:
        return node.type not in self.not_parameters

    def names_in(self, parameter: Node) -> list[str]:
        node: Node | None = parameter
        while node is not None and node.type not in self.names:
            inner = field(node, "name", "pattern", "declarator", "left")
            node = inner or (first_part(node) if node.type in self.parameter_wrappers else None)
        return [bare(text_of(node)) if node else ""]
