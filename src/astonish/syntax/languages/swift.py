"""Swift. Its grammar does not rank operators, so `a + f(b)` is a call of `a + f`."""

import re
from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from astonish.core.arrays import Array
from astonish.syntax.directives import Directives, anywhere
from astonish.syntax.languages.c_like import plain_tokens
from astonish.syntax.languages.records.language import BARE, IN_A_CLASS, NO_SPANS, Language, Mask
from astonish.syntax.languages.records.locals import Locals
from astonish.syntax.languages.records.naming import Naming, spelled
from astonish.syntax.languages.records.reader import Branch, Joint, Parameter, Reader
from astonish.syntax.languages.records.traits import Awaiting, Traits
from astonish.syntax.layout import literals
from astonish.syntax.layout.brackets import drop_if_empty, drop_if_single
from astonish.syntax.layout.imports import in_any_order
from astonish.syntax.layout.notes import Layout, Notes, Site, under
from astonish.syntax.layout.separators import trailing_comma
from astonish.syntax.outline.nodes import (
    ancestors,
    field,
    first_part,
    kinds,
    next_part,
    one_line,
    part_of_kind,
    parts,
    text_of,
)

_EMPTY_TUPLE = re.compile(
    rb"\(\)(?:(?<=\w\(\(\))(?=\))|(?<=value: \(\))|(?<=returning: \(\))|(?<=return \(\)))"
)


def _without_empty_tuples(text: bytes) -> tuple[bytes, Array]:
    """Show the grammar `[]` for the value `()`, which it does not know."""
    return _EMPTY_TUPLE.sub(b"[]", text), NO_SPANS


_skipped_tokens = partial(
    plain_tokens, string="raw_string_literal", number="integer_literal", name="simple_identifier"
)


def _arguments(site: Site, notes: Notes) -> None:
    """Drop empty brackets before a trailing closure."""
    if part_of_kind(site.up.node, "lambda_literal"):
        drop_if_empty(site, notes)


_TAKE_ONE_VALUE = "if_statement guard_statement while_statement switch_statement control_transfer_statement"
_LAYOUT = Layout(
    {
        under(_TAKE_ONE_VALUE, "tuple_expression"): drop_if_single,
        ",": trailing_comma(),
        "integer_literal real_literal hex_literal bin_literal oct_literal": literals.number(),
        "multi_line_string_literal": literals.string(literals.without_margin),
        "call_suffix/value_arguments": _arguments,
        "import_declaration": in_any_order("import_declaration"),
    },
    sequences="source_file statements",
    starts="ternary_expression",
)

_ACCESSORS = {
    "computed_getter": "get",
    "computed_setter": "set",
    "computed_modify": "_modify",
    "willset_clause": "willSet",
    "didset_clause": "didSet",
}
_OPERATIONS = kinds(
    """additive_expression bitwise_operation comparison_expression conjunction_expression
    disjunction_expression equality_expression infix_expression multiplicative_expression
    nil_coalescing_expression prefix_expression range_expression ternary_expression"""
)


def _variable(declaration: Node | None) -> Node | None:
    """The name that a property's declaration gives."""
    is_property = declaration is not None and declaration.type == "property_declaration"
    pattern = field(declaration, "name") if declaration and is_property else None
    return pattern and (field(pattern, "bound_identifier") or pattern)


def _own_name(function: Node) -> Node | None:
    return field(function, "name") or part_of_kind(function, "deinit")


def _listed(function: Node) -> list[Node]:
    return [part for part in function.named_children if part.type == "parameter"]


def _labels(function: Node, text: bytes) -> str:
    """A function's argument labels, which are part of its name: `(_:from:)`."""
    labels = (spelled(field(parameter, "external_name", "name"), text) for parameter in _listed(function))
    return f"({''.join(f'{label}:' for label in labels)})"


def _suffix(call: Node) -> Node:
    """What has a call's arguments and its trailing closures."""
    return part_of_kind(call, "call_suffix", "constructor_suffix") or call


def _is_subscript(call: Node) -> bool:
    listed = first_part(_suffix(call))
    return listed is not None and part_of_kind(listed, "[") is not None


def _callee(call: Node) -> Node:
    """What is called, without the operations that the grammar puts inside the call."""
    callee = call.children[0]
    while callee.type in _OPERATIONS and callee.children[0].type != "." and (held := parts(callee)):
        callee = held[-1]
    return callee


class _Naming(Naming):
    imposed = ("init", "deinit")

    def scope(self, node: Node, text: bytes) -> str:
        if node.type == "willset_didset_block":
            return spelled(_variable(node.parent), text)
        return super().scope(node, text).partition("<")[0]

    def function(self, node: Node, parent: Node, text: bytes) -> str | None:
        if node.type in _ACCESSORS:
            return _ACCESSORS[node.type]
        if node.type == "computed_property":
            is_subscript = parent.type == "subscript_declaration"
            return f"subscript{_labels(parent, text)}" if is_subscript else spelled(_variable(parent), text)
        if node.type == "deinit_declaration":
            return "deinit"
        name = None if node.type == "lambda_literal" else field(node, "name")
        return None if name is None else spelled(name, text).strip("`") + _labels(node, text)

    def bound_name(self, parent: Node, text: bytes) -> str:
        if parent.type == "call_expression":  # as in `lazy var label = { ... }()`
            return spelled(_variable(parent.parent), text)
        return spelled(field(parent, "target") if parent.type == "assignment" else _variable(parent), text)

    def label(self, parent: Node, grandparent: Node) -> tuple[Node | None, Node | None]:
        listed = part_of_kind(parent, "value_arguments") if parent.type == "call_suffix" else None
        first = listed and first_part(listed)
        return first_part(grandparent), first and first_part(first)


class _Locals(Locals):
    def is_passed_by_name(self, leaf: Node, parent: str) -> bool:
        """A parameter's name is its label, unless it has another."""
        return parent == "parameter" and leaf.prev_sibling is None

    def is_variable(self, leaf: Node, parent: str, field: str | None) -> bool:
        if leaf.type != "simple_identifier" or field in ("suffix", "external_name"):
            return False
        if parent in ("prefix_expression", "pattern"):  # `.a` is a member
            return leaf.prev_sibling is None or leaf.prev_sibling.type != "."
        return parent != "value_argument_label"

    def declares(self, kind: str, field: str | None, is_declared: bool) -> bool:
        return field == "bound_identifier" or (kind in ("parameter", "lambda_parameter") and field == "name")


_LOCKING = re.compile(r"sync|synchronized|with\w*Lock\w*|locked|around")
_ASSERTIONS = ("assert", "precondition")


class _Reader(Reader):
    names = kinds("deinit init simple_identifier type_identifier")
    reserved_words = kinds("defer")
    measures = Reader.measures | {"count", "isEmpty"}
    interpolation_marks = ("\\(",)
    wrappers = kinds("tuple_expression value_argument")
    named_by_first_part = kinds("postfix_expression")
    named_by_last_part = kinds("await_expression navigation_expression navigation_suffix try_expression")
    constructions = kinds("constructor_expression")
    argument_lists = kinds("value_arguments")
    arguments = kinds("value_argument")
    entry_lists = kinds("value_arguments")
    awaits = kinds("await_expression")
    passing = kinds("as_expression postfix_expression try_expression")
    value_lists = kinds("tuple_expression")
    statements = kinds("source_file statements")
    assignments = kinds("assignment property_declaration")
    tests = _OPERATIONS | kinds("guard_statement if_statement switch_statement while_statement")
    ifs = kinds("guard_statement if_statement")
    choices = kinds("ternary_expression")
    failure = r"(?:precondition|assertion)Failure\("
    blocks = kinds("statements")
    tries = kinds("do_statement")
    classes = kinds("class_declaration")
    constructors = ("init",)
    signatures = kinds("protocol_function_declaration")

    def naming_part(self, node: Node) -> Node | None:
        if node.type == "call_expression":
            return self.called_name(node)
        if node.type == "prefix_expression":
            return field(node, "target")
        if node.type == "user_type":
            return next((part for part in reversed(node.children) if part.type in self.names), None)
        is_plain = node.type not in _OPERATIONS and (node.type != "tuple_expression" or len(parts(node)) == 1)
        return super().naming_part(node) if is_plain else None

    def called_name(self, call: Node) -> Node | None:
        """To the grammar, a subscript and a `defer` are calls too."""
        callee = _callee(call)
        if callee.type == "call_expression" or callee.text == b"defer" or _is_subscript(call):
            return None
        return self.last_name(callee)

    def start_of_receiver(self, call: Node) -> int:
        return _callee(call).start_byte

    def argument_list(self, call: Node) -> Node | None:
        return part_of_kind(_suffix(call), "value_arguments")

    def is_positional(self, argument: Node) -> bool:
        return field(argument, "name") is None

    def call_taking(self, argument_list: Node) -> Node | None:
        return argument_list.parent and argument_list.parent.parent

    def drops(self, parent: Node, value: Node) -> bool:
        """An expression that is alone in its body may be the body's value."""
        return parent.type in self.statements and len(parts(parent)) > 1

    def target(self, assignment: Node) -> Node | None:
        return field(assignment, "target") or _variable(assignment)

    def member_taken(self, parent: Node, value: Node) -> str:
        if parent.type == "call_expression":
            return "[]"
        suffix = field(parent, "suffix") if parent.type == "navigation_expression" else None
        return text_of(suffix).lstrip(".") if suffix else ""

    def is_return(self, node: Node) -> bool:
        return node.type == "control_transfer_statement" and node.children[0].type == "return"

    def always_runs(self, node: Node) -> bool:
        return node.type == "call_expression" and node.children[0].text == b"defer"

    def holds_a_lock(self, node: Node) -> bool:
        has_block = node.type == "call_expression" and part_of_kind(_suffix(node), "lambda_literal")
        name = self.called_name(node) if has_block else None
        return name is not None and bool(_LOCKING.fullmatch(text_of(name)))

    def branch(self, node: Node) -> Branch | None:
        """A clause that binds a name is left out, since the code that uses the name cannot lose it."""
        opening = part_of_kind(node, "{")
        if opening is None:
            return None
        following = next_part(opening)
        body = following if following and following.type == "statements" else opening
        conditions = [clause[0] for clause in _clauses(node) if len(clause) == 1]
        has_alternative = node.type == "if_statement" and part_of_kind(node, "else") is not None
        return Branch(conditions, body, has_alternative)

    def asserted(self, call: Node, name: str) -> Node | None:
        listed = self.argument_list(call) if name in _ASSERTIONS else None
        return listed and first_part(listed)

    def joint(self, node: Node) -> Joint | None:
        left, operator, right = (field(node, name) for name in ("lhs", "op", "rhs"))
        if left and operator and right and operator.type in ("&&", "||"):
            return Joint(left, operator.type, right)
        return None

    def is_conjunct(self, condition: Node) -> bool:
        """A comma is an `and`. A `guard` leaves where its condition fails, which reverses that."""
        holder = next((outer for outer in ancestors(condition) if outer.type not in self.wrappers), condition)
        statement = next((outer for outer in ancestors(condition) if outer.type in self.ifs), None)
        is_and = holder.type != "disjunction_expression"
        return not is_and if statement and statement.type == "guard_statement" else is_and

    def own_name(self, header: Node) -> Node | None:
        """An accessor goes by its property."""
        if header.type in _ACCESSORS:
            return _variable(header.parent and header.parent.parent)
        if header.type == "computed_property":
            return _variable(header.parent)
        return None if header.type == "lambda_literal" else _own_name(header)

    def bound_name(self, closure: Node) -> Node | None:
        return _variable(closure.parent)

    def body(self, function: Node) -> Node | None:
        return part_of_kind(field(function, "body") or function, "statements")

    def parameter_text(self, header: Node) -> str:
        return f"({', '.join(map(one_line, _listed(header)))})"

    def parameters(self, header: Node) -> list[Parameter]:
        if header.type == "computed_setter":
            name = part_of_kind(header, "simple_identifier")
            return [Parameter(text_of(name) if name else "newValue", "", is_optional=False)]
        return list(map(_parameter, _listed(header)))


def _parameter(node: Node) -> Parameter:
    kind = one_line(node).partition(":")[2].strip()
    has_default = node.next_sibling is not None and node.next_sibling.type == "="
    is_optional = has_default or "->" in kind  # a closure may follow the brackets
    return Parameter(text_of(field(node, "name") or node), kind, is_optional, gathers=kind.endswith("..."))


def _clauses(statement: Node) -> Iterator[list[Node]]:
    """The nodes between the commas of an `if` or a `guard`."""
    clause: list[Node] = []
    for child in statement.children[1:]:
        if child.type in (",", "{", "else"):
            yield clause
            clause = []
            if child.type != ",":
                return
        elif not child.is_extra:
            clause.append(child)


SWIFT = Language(
    name="swift",
    grammar="tree_sitter_swift:language",
    extensions=".swift",
    interpreters="swift",
    auxiliary_paths=r"(?:^|/)[^/]+(?: Tests|\.playground|\.docc)/",
    functions="""computed_getter computed_modify computed_property computed_setter deinit_declaration
        didset_clause function_declaration init_declaration lambda_literal willset_clause""",
    scopes="class_declaration protocol_declaration willset_didset_block",
    strings="diagnostic line_string_literal multi_line_string_literal raw_string_literal regex_literal",
    keywords="catch_keyword default_keyword else nil_literal throw_keyword throws where_keyword",
    branches="""catch_block for_statement guard_statement if_statement repeat_while_statement switch_entry
        ternary_expression while_statement""",
    calls="call_expression constructor_expression",
    imports="import_declaration",
    comments="comment multiline_comment shebang_line",
    mask=Mask(_without_empty_tuples, _skipped_tokens, skips_after_errors=True),
    snippet_wrappers=(BARE, IN_A_CLASS),
    former_lexer="swift",
    naming=_Naming(),
    layout=_LAYOUT,
    directives=Directives((anywhere(rb"\A// *swift-tools-version.*"),)),
    locals=_Locals(),
    reader=_Reader(),
    traits=Traits(
        awaiting=Awaiting(is_enforced=True),
        checks_argument_types=True,
        implicit_self=True,
        has_implicit_members=True,
        is_null_safe=True,
        forcing_mark="!",
        checked_unwrapping=r"(?:let|var)(?:\w+(?::[^=]+)?=)?%s(?:else|[,{])",
        may_be_dropped=r"@discardableResult\b",
        body_starts_below=True,
        optional_words=kinds("return self"),
        checking_words=kinds("guard precondition where"),
    ),
)
