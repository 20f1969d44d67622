"""Kotlin. Its grammar has few fields, so most parts are found by their kinds."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from astonish.core.arrays import Array
from astonish.syntax.languages.c_like import plain_tokens
from astonish.syntax.languages.records.language import BARE, IN_A_CLASS, Language, Mask, blanked
from astonish.syntax.languages.records.locals import Locals
from astonish.syntax.languages.records.naming import Naming, spelled
from astonish.syntax.languages.records.reader import Branch, Parameter, Reader
from astonish.syntax.languages.records.traits import Awaiting, Traits
from astonish.syntax.layout import literals
from astonish.syntax.layout.brackets import Grouping
from astonish.syntax.layout.imports import in_any_order
from astonish.syntax.layout.notes import Layout, Notes, Site, each, followed_by
from astonish.syntax.layout.separators import trailing_comma
from astonish.syntax.outline.nodes import (
    field,
    first_part,
    kinds,
    next_part,
    one_line,
    part_of_kind,
    parts,
    text_of,
)

# Valid code that the grammar fails at, or half-typed code that it would never finish.
_ONE_LINE_CLASS = re.compile(rb"\b(?:class|object|interface) [^{\n]{0,200}+\{.{0,200}?\b(?:fun|val|var) .*")
_DOLLARS_BEFORE_A_STRING = re.compile(rb'(?<=[\s(])\$\$+(?=")')
_CONSTRUCTOR_BELOW = re.compile(
    rb"""^(?P<indent>[ \t]*+) [\w ]{0,80}? class\ \w+ (?:<.{0,200}>)? \n (?:\s*//.*\n)* \s*
    (?P<hidden> (?P<modifiers> (?:(?:@[\w.]+(?:\(.*\))? | public|internal|protected|private|actual)
        \s+){0,9} )
    constructor\( (?: [^()] | \( (?: [^()] | \([^()]*+\) )*+ \) )*+ \) )""",
    re.MULTILINE | re.VERBOSE,
)
_GUARD_IN_WHEN = re.compile(
    rb"""(?:^|[{;]) [ \t]*+ (?: !?i[sn]\ [^\n{};"]{1,200}? | [\w.]++ | "[^"\n]*+" ) [ ]
    (?P<hidden> if\b (?: "(?:\\.|[^"\\\n])*+" | \{[^{}\n]*+\} | (?!//)[^"{};\n] ){1,300}? ) [ ]->""",
    re.MULTILINE | re.VERBOSE,
)
_CONTEXT_PARAMETERS = re.compile(
    rb"""^[ \t]*+ (?P<hidden> context\( \s*+ (?:\w+\s*:|[A-Z]) (?: [^()"] | \([^()"]*+\) ){0,400}+ \) )
    (?= \s++ (?: (?:@[\w.]+(?:\(.*\))? | [a-z]+) \s+ ){0,9}? (?:fun|val|var|class)\b )""",
    re.MULTILINE | re.VERBOSE,
)
_MODIFIER_AS_A_NAME = re.compile(
    rb"""(?:^|[{;]|->) [ \t]*+ (?P<name> abstract|crossinline|external|final|infix|inline|internal|lateinit
        |noinline|open|override|private|protected|public|sealed|suspend(?!\s*\()|tailrec|vararg )
    (?= \s*+[.?}] | [ \t]*+ (?: [-+*%!=&|>(\[{] | :: | /(?![/*]) ) ) (?!.{0,200},$)""",
    re.MULTILINE | re.VERBOSE,
)
_COMMENT_OR_STRING = re.compile(
    rb'//[^\n]*|/\*.*?(?:\*/|\Z)|"{3}.*?(?:"{3}|\Z)|"(?:\\.|[^"\\\n])*+"|\'\\?.\'', re.DOTALL
)
_STARTS_WITH_ANNOTATION = re.compile(rb'(?:.*(?:\*/|\r))?[^\w"/@]*@')


def _for_the_grammar(text: bytes) -> tuple[bytes, Array]:
    """End the last member of a class on one line with a `;`, and hide what the grammar cannot follow."""
    text = _ONE_LINE_CLASS.sub(lambda line: re.sub(rb"(?<=[^\s{;]) \}", b";}", line[0]), text)
    text = _MODIFIER_AS_A_NAME.sub(_as_a_plain_name, text)
    return blanked(text, sorted(_hidden_spans(text)))


def _as_a_plain_name(found: re.Match[bytes]) -> bytes:
    """Capitalise a variable such as `open` that begins a statement, where the grammar expects a modifier."""
    return found[0].removesuffix(found["name"]) + found["name"].capitalize()


def _hidden_spans(text: bytes) -> Iterator[tuple[int, int]]:
    end = len(text)
    last_line = text.rfind(b"\n") + 1
    # The scanner never stops in an annotation that has a line end before it and no line feed after it.
    if (last_line or b"\r" in text) and _STARTS_WITH_ANNOTATION.match(text, last_line):
        yield last_line, end
        end = last_line
    constructors = [
        found.span("hidden")
        for found in (_CONSTRUCTOR_BELOW.finditer(text, 0, end) if b"constructor(" in text else ())
        if found["indent"] or b"actual" in found["modifiers"]
    ]
    dollars = _DOLLARS_BEFORE_A_STRING.finditer(text, 0, end) if b'$$"' in text else ()
    reached = 0
    for start, stop in sorted(
        [*constructors, *_newer_syntax(text, end), *(found.span() for found in dollars)]
    ):
        if start >= reached:
            reached = stop
            yield start, stop


def _newer_syntax(text: bytes, end: int) -> list[tuple[int, int]]:
    """The guards in `when` and the context parameters, outside comments and strings."""
    patterns = [
        pattern
        for pattern, sign in ((_GUARD_IN_WHEN, b"when"), (_CONTEXT_PARAMETERS, b"context("))
        if sign in text
    ]
    spans = [found.span("hidden") for pattern in patterns for found in pattern.finditer(text, 0, end)]
    if not spans:
        return []
    edges = [edge for found in _COMMENT_OR_STRING.finditer(text) for edge in found.span()]
    return [span for span in spans if bisect_right(edges, span[0]) % 2 == 0]


# No layout rule reads a character, and so none looks for holes in a hidden string.
_hidden_tokens = partial(plain_tokens, string="character_literal", number="number_literal", name="identifier")

_PRECEDENCE = """
    none if_expression return_expression throw_expression annotated_expression labeled_expression
        anonymous_function
    right spread_expression
    left ||
    left &&
    left == != === !==
    left < > <= >=
    left in_expression is_expression
    left ?:
    left infix_expression
    left range_expression
    left + -
    left * / %
    left as_expression
    none unary_expression
    left call_expression navigation_expression index_expression
"""
_TRIMMED = followed_by(rb"\.trim(?:Indent|Margin)\b")
_BLOCK_FOLLOWS = re.compile(rb"[ \t]*\{")


def _hole(site: Site, notes: Notes) -> bytes:
    """Spell a hole in a string. `${a}` is `$a`, unless a letter follows."""
    code = b" ".join(word for part in parts(site.node) for word in notes.words(Site(part, site)))
    following = notes.text[site.node.end_byte : site.node.end_byte + 1]
    return (
        b"$" + code
        if re.fullmatch(rb"\w+", code) and not re.match(rb"[\w\x80-\xff]", following)
        else b"${%s}" % code
    )


def _raw_string(site: Site, notes: Notes) -> None:
    """Spell a raw string without its indentation, if the code trims that off."""
    if _TRIMMED.match(notes.text, site.node.end_byte):
        body, line_feed, last = notes.of(site.node).rpartition(b"\n")
        notes.spell(site.node, literals.without_margin(body) + line_feed + last.strip())


def _arguments(site: Site, notes: Notes) -> None:
    """Drop empty brackets before a trailing lambda."""
    has_lambda = _BLOCK_FOLLOWS.match(notes.text, site.node.end_byte)
    if has_lambda and not parts(site.node) and site.up.up.node.type == "call_expression":
        notes.drop_brackets(site.node)


def _negation(site: Site, notes: Notes) -> None:
    """Spell `!is` in full, since the grammar may leave the `!` out of the token."""
    notes.spell(site.node, b"!is")


_LAYOUT = Layout(
    {
        "parenthesized_expression": Grouping(_PRECEDENCE, "binary_expression"),
        ",": trailing_comma(followed_by(rb"[)\]}>;]|->")),
        "number_literal float_literal": literals.number(),
        "string_literal": literals.string(holes="interpolation", spell_hole=_hole),
        "binary_expression/string_literal": each(
            literals.string(holes="interpolation", spell_hole=_hole), literals.added
        ),
        "multiline_string_literal": _raw_string,
        "call_expression/value_arguments": _arguments,
        "!is": _negation,
        "import": in_any_order("import"),
    },
    optional=";",
    sequences="source_file block lambda_literal",
)

_TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type", "non_nullable_type")
_KEYWORD_OF = {"getter": "get", "setter": "set", "anonymous_initializer": "init"}


def _variable(declaration: Node | None) -> Node | None:
    """The name that a property's declaration gives."""
    if declaration is None or declaration.type != "property_declaration":
        return None
    variable = part_of_kind(declaration, "variable_declaration")
    return variable and part_of_kind(variable, "identifier")


def _parameter_list(function: Node) -> Node | None:
    holder = part_of_kind(function, "primary_constructor") or function
    return part_of_kind(holder, "function_value_parameters", "class_parameters")


def _parameters(function: Node) -> list[Parameter]:
    """Read a function's or a class's parameters. Only a class has `vararg` and a default inside each."""
    listed, found, gathers = _parameter_list(function), [], False
    for node in parts(listed) if listed else []:
        if modifiers := node if node.type == "parameter_modifiers" else part_of_kind(node, "modifiers"):
            gathers = "vararg" in text_of(modifiers).split()
        if node.type in ("parameter", "class_parameter"):
            name, declared = part_of_kind(node, "identifier"), part_of_kind(node, *_TYPES)
            has_default = part_of_kind(node, "=") or (node.next_sibling and node.next_sibling.type == "=")
            is_block = declared is not None and declared.type == "function_type"  # it may follow the brackets
            kind = one_line(declared) if declared else ""
            found.append(Parameter(text_of(name or node), kind, bool(has_default or is_block), gathers))
            gathers = False
    return found


def _receiver_type(declaration: Node, text: bytes) -> list[str]:
    """What an extension extends, if it is one."""
    dot = part_of_kind(declaration, ".")
    receiver = spelled(dot.prev_sibling, text).partition("<")[0] if dot else ""
    return [receiver] if re.fullmatch(r"[\w.?]+", receiver) else []


class _Naming(Naming):
    imposed = ("get", "set", "invoke")

    def function(self, node: Node, parent: Node, text: bytes) -> str | None:
        if node.type in _KEYWORD_OF:
            name = _variable(parent)
            owner = [*_receiver_type(parent, text), spelled(name, text)] if name else []
            return ".".join([*owner, _KEYWORD_OF[node.type]])
        if (name := field(node, "name") or part_of_kind(node, "constructor")) is None:
            return None
        types = (one.type + "..." if one.gathers else one.type for one in _parameters(node))
        own = ".".join([*_receiver_type(node, text), spelled(name, text).strip("`")])
        return f"{own}({', '.join(types)})"

    def scope(self, node: Node, text: bytes) -> str:
        return spelled(field(node, "name") or part_of_kind(node, "identifier"), text).strip("`")

    def bound_name(self, parent: Node, text: bytes) -> str:
        if parent.type == "assignment":
            return spelled(field(parent, "left"), text)
        if text.endswith(b"by lazy ", 0, parent.start_byte) and parent.parent and parent.parent.parent:
            return spelled(_variable(parent.parent.parent.parent), text)
        return spelled(_variable(parent), text)

    def label(self, parent: Node, grandparent: Node) -> tuple[Node | None, Node | None]:
        call = first_part(grandparent) if parent.type == "annotated_lambda" else None
        listed = call and part_of_kind(call, "value_arguments")
        first = listed and first_part(listed)
        return (first_part(call), first_part(first)) if call and first else (None, None)


class _Locals(Locals):
    passes_by_name = True

    def is_variable(self, leaf: Node, parent: str, field: str | None) -> bool:
        if parent == "navigation_expression":
            return leaf.type == "identifier" and leaf.next_sibling is not None
        if parent == "value_argument":
            return leaf.type == "identifier" and leaf.next_sibling is None
        return leaf.type == "identifier" and parent not in ("user_type", "callable_reference")

    def declares(self, kind: str, field: str | None, is_declared: bool) -> bool:
        return kind in ("parameter", "variable_declaration", "catch_block", "setter")


_LOCKING = re.compile(r"synchronized|with\w*Lock|withPermit|locked")


class _Reader(Reader):
    names = kinds("constructor identifier init")
    reserved_words = kinds("break continue false null true")
    defining_words = Reader.defining_words | {"fun"}
    wrappers = kinds("parenthesized_expression value_argument")
    named_by_first_part = kinds("call_expression")
    named_by_last_part = kinds("navigation_expression")
    nameless = kinds("binary_expression")
    argument_lists = kinds("value_arguments")
    arguments = kinds("value_argument")
    entry_lists = kinds("value_arguments")
    passing = kinds("as_expression parenthesized_expression")
    statements = kinds("block lambda_literal source_file")
    assignments = kinds("assignment property_declaration")
    subscripts = kinds("index_expression")
    tests = kinds("binary_expression in_expression is_expression unary_expression when_subject")
    returns = kinds("function_body return_expression")
    ifs = kinds("if_expression")
    failure = r"(?:error|TODO|exitProcess)\("
    blocks = kinds("block")
    tries = kinds("try_expression")
    cleanups = kinds("finally_block")
    classes = kinds("class_declaration object_declaration")
    constructors = ("constructor", "init")
    classes_have_parameters = True
    signatures = kinds("class_declaration")

    def is_type(self, leaf: Node) -> bool:
        return leaf.parent is not None and leaf.parent.type == "user_type"

    def called_name(self, call: Node) -> Node | None:
        """`f(a) { }` is two nodes, of which the inner one counts."""
        callee = first_part(call)
        return None if callee is None or callee.type == "call_expression" else self.last_name(callee)

    def is_positional(self, argument: Node) -> bool:
        return part_of_kind(argument, "=", "spread_expression") is None

    def handed_on(self, parent: Node, value: Node) -> Node | None:
        is_forced = parent.type == "unary_expression" and parent.children[-1].type == "!!"
        is_given_a_block = parent.type == "call_expression" and part_of_kind(parent, "annotated_lambda")
        return parent if is_forced or is_given_a_block else super().handed_on(parent, value)

    def drops(self, parent: Node, value: Node) -> bool:
        """The last expression of a lambda, a branch or a `try` may be its value."""
        if parent.type not in self.statements:
            return False
        is_a_body = parent.parent is not None and parent.parent.type in (
            "function_body",
            "for_statement",
            "while_statement",
        )
        return is_a_body or next_part(value) is not None

    def target(self, assignment: Node) -> Node | None:
        return (
            field(assignment, "left")
            or _variable(assignment)
            or part_of_kind(assignment, "multi_variable_declaration")
        )

    def member_taken(self, parent: Node, value: Node) -> str:
        return text_of(parent.children[-1]) if parent.type == "navigation_expression" else ""

    def is_tested_by(self, parent: Node, value: Node) -> bool:
        return field(parent, "condition") == value or super().is_tested_by(parent, value)

    def holds_a_lock(self, node: Node) -> bool:
        if node.type == "call_expression" and part_of_kind(node, "annotated_lambda"):
            name = self.last_name(node)
            return name is not None and bool(_LOCKING.fullmatch(text_of(name)))
        modifiers = part_of_kind(node, "modifiers") if node.type == "function_declaration" else None
        return modifiers is not None and "@Synchronized" in text_of(modifiers)

    def branch(self, node: Node) -> Branch | None:
        condition = field(node, "condition")
        body = condition and next_part(condition)
        has_alternative = part_of_kind(node, "else") is not None
        return Branch([condition], body, has_alternative) if condition and body else None

    def asserted(self, call: Node, name: str) -> Node | None:
        is_assertion = name in ("require", "check", "assert") and call.children[0].type == "identifier"
        listed = self.argument_list(call) if is_assertion else None
        return listed and first_part(listed)

    def own_name(self, header: Node) -> Node | None:
        """An accessor goes by its property."""
        if header.type in ("getter", "setter"):
            return _variable(header.parent)
        return field(header, "name") or part_of_kind(header, "constructor", "init")

    def bound_name(self, closure: Node) -> Node | None:
        return _variable(closure.parent)

    def body(self, function: Node) -> Node | None:
        if function.type == "lambda_literal":
            return function
        body = part_of_kind(function, "function_body")
        return next(iter(parts(body)), None) if body else part_of_kind(function, "block")

    def parameter_text(self, header: Node) -> str:
        listed = _parameter_list(header)
        return one_line(listed) if listed else ""

    def parameters(self, header: Node) -> list[Parameter]:
        if header.type == "setter" and (name := part_of_kind(header, "identifier")):
            return [Parameter(text_of(name), "", is_optional=False)]
        return _parameters(header)


KOTLIN = Language(
    name="kotlin",
    grammar="tree_sitter_kotlin:language",
    extensions=".kt .kts",
    auxiliary_paths=r"(?:^|/)src/\w+Test/|\.gradle\.kts$",  # source sets such as `commonTest`, and the build
    functions="""anonymous_function anonymous_initializer function_declaration getter lambda_literal
        secondary_constructor setter""",
    bodies="function_body",
    parameter_lists="function_value_parameters",
    scopes="class_declaration enum_entry object_declaration",
    strings="character_literal multiline_string_literal string_literal",
    keywords="reification_modifier",
    branches="catch_block do_while_statement for_statement if_expression when_entry while_statement",
    calls="call_expression",
    imports="import package_header",
    comments="block_comment line_comment shebang",
    overloads=True,
    mask=Mask(_for_the_grammar, _hidden_tokens, skips_after_errors=True),
    snippet_wrappers=(BARE, IN_A_CLASS),
    former_lexer="kotlin",
    naming=_Naming(),
    layout=_LAYOUT,
    locals=_Locals(),
    reader=_Reader(),
    traits=Traits(
        awaiting=Awaiting(is_enforced=True),
        checks_argument_types=True,
        implicit_self=True,
        is_null_safe=True,
        forcing_mark="!!",
        checked_unwrapping=r"%s\?:",
        may_be_dropped=r"@(?:CanIgnoreReturnValue|IgnorableReturnValue)\b|= (?:apply|also) \{",
        disposal=r"\??\.use\b",
        before_an_extension=rb"\bfun\b[^(=]*\.$",
        optional_words=kinds("val"),
        checking_words=kinds("?: check checkNotNull error require requireNotNull takeIf takeUnless when"),
    ),
)
