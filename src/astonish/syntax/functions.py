"""Functions and their qualified names."""

import re
from collections import Counter
from typing import NamedTuple

from astonish.syntax.languages import Role, roles
from astonish.syntax.languages.records.naming import spelled
from astonish.syntax.tree import Lineage, SyntaxTree

ANONYMOUS = "<anonymous>"
_MAX_NAME_DEPTH = 12  # names of deeply nested closures would otherwise take quadratic space
_PLACE = re.compile(r"@\d+(?::\d+)?$")
_BLANK_STRING = re.compile(r"""[\w@$]*["'`][\s"'`]*""")
_DECORATIONS = re.compile(r"\(.*|@\d+(?::\d+)?$", re.DOTALL)


class Function(NamedTuple):
    name: str
    start_line: int
    end_line: int


class Located(NamedTuple):
    """A function as the tree has it, before its name is made distinct."""

    name: str
    first_row: int
    last_row: int
    column: int
    inline: bool  # a one-line closure in another function, which keeps the line


def locate(tree: SyntaxTree, nodes: dict[int, Lineage]) -> list[Located]:
    """The functions among the nodes that `flatten` returned, outer before inner."""
    role, naming = roles(tree.language), tree.language.naming
    located = []
    around: list[tuple[int, str, bool]] = []  # end offset, name, within a function
    for lineage in nodes.values():
        node = lineage.node
        while around and around[-1][0] <= node.start_byte:
            around.pop()
        is_function = bool(role[node.kind_id] == Role.FUNCTION.value)
        nested = bool(around) and around[-1][2]
        name = _function_name(lineage, tree) if is_function else naming.scope(node, tree.source.text)
        around.append((node.end_byte, name, nested or is_function))
        if is_function:
            (first_row, column), (last_row, _) = node.start_point, node.end_point
            outer = (part for _, part, _ in around[-_MAX_NAME_DEPTH:-1] if part and part != ANONYMOUS)
            qualified = ".".join([*outer, name])
            inline = nested and first_row == last_row and name == ANONYMOUS
            located.append(Located(qualified, first_row, last_row, column, inline=inline))
    return located


def distinct(functions: list[Located]) -> list[Function]:
    """Add the line, and if need be the column, to the names of closures and of functions that share one."""
    if len(functions) == 1 and not functions[0].name.endswith(ANONYMOUS):  # most edits and most snippets
        return [Function(functions[0].name, functions[0].first_row + 1, functions[0].last_row + 1)]
    names = Counter(function.name for function in functions)
    places = Counter((function.name, function.first_row) for function in functions)
    named = []
    for name, first_row, last_row, column, _ in functions:
        if places[name, first_row] > 1:
            name = f"{name}@{first_row + 1}:{column + 1}"
        elif names[name] > 1 or name.endswith(ANONYMOUS):
            name = f"{name}@{first_row + 1}"
        named.append(Function(name, first_row + 1, last_row + 1))
    return named


def without_place(name: str) -> str:
    return _PLACE.sub("", name)


def undecorated(name: str) -> str:
    """A function's name without parameter types or a place."""
    return _DECORATIONS.sub("", name)


def short_name(name: str) -> str:
    return undecorated(name).rpartition(".")[2]


def _function_name(lineage: Lineage, tree: SyntaxTree) -> str:
    naming, text = tree.language.naming, tree.source.text
    if (name := naming.function(lineage.node, lineage.parent, text)) is not None:
        return name
    return naming.bound_name(lineage.parent, text) or _label(lineage, tree) or ANONYMOUS


def _label(lineage: Lineage, tree: SyntaxTree) -> str:
    """The name of a test or a route that is known by its label, as in `it("adds", () => ...)`."""
    callee, label = tree.language.naming.label(lineage.parent, lineage.grandparent)
    if label is None or roles(tree.language)[label.kind_id] != Role.STRING.value:
        return ""
    called, said = spelled(callee, tree.source.text), spelled(label, tree.source.text)
    return (
        f"{called}({said})" if re.fullmatch(r"[\w.$]+", called) and not _BLANK_STRING.fullmatch(said) else ""
    )
