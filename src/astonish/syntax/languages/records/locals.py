"""Which of a function's names are its own variables."""

import re

from tree_sitter import Node

from astonish.syntax.outline.nodes import kinds

# Most grammars name these nodes alike.
_GROUPS = re.compile(r"\w*pattern(?:_list)?|pair")
_PARAMETERS = re.compile(r"\w*parameters")
_DECLARATIONS = re.compile(r"\w*(?:parameter|variable_declarator|declaration|resource)|for\w*|catch_clause")
_FUNCTIONS = re.compile("function_decl|method|constructor")  # a function's own name is no local of it
_DECLARING_FIELDS = ("name", "declarator", "pattern", "left", "parameter", "parameters")


class Locals:
    """Finds declarations. The lists hold the kinds that the usual names of such nodes do not cover."""

    members = kinds("")  # as `kind.field`: where a name is a member, a label or a keyword argument
    declarations = kinds("")  # they declare the name in a field such as `name` or `left`
    parameters = kinds("")  # they declare all the names directly inside them
    groups = kinds("")  # they pass the declaring on, from what holds them to the names inside
    globals = kinds("")  # the names in them are no locals, though they are assigned
    passes_by_name = False  # callers may use a parameter's name

    def is_variable(self, leaf: Node, parent: str, field: str | None) -> bool:
        """Whether a leaf is a bare name, which may be a local, a global or a function."""
        return leaf.type == "identifier" and f"{parent}.{field}" not in self.members

    def is_passed_by_name(self, leaf: Node, parent: str) -> bool:
        """Whether callers may use a declared name."""
        return self.passes_by_name and "parameter" in parent

    def declares(self, kind: str, field: str | None, is_declared: bool) -> bool:
        """Whether a node declares its child in a field. `is_declared` is the answer for the node itself."""
        is_group = is_declared and (kind in self.groups or _GROUPS.fullmatch(kind))
        if is_group or kind in self.parameters or _PARAMETERS.fullmatch(kind):
            return field not in ("type", "value", "right", "body")
        if field not in _DECLARING_FIELDS:
            return False
        return kind in self.declarations or bool(
            _DECLARATIONS.fullmatch(kind) and not _FUNCTIONS.search(kind)
        )
