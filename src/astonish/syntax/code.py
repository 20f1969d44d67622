"""Code as lines of hashed tokens and tree contexts: what the count models read.

Nothing about a line depends on its neighbours, only on its text and its ancestors in the tree. So a change
to a file is exactly some lines to forget and some to learn. For the same reason a string that spans several
lines gives one token on each.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.syntax.directives import Directive
from astonish.syntax.languages import Role, roles
from astonish.syntax.source import Source
from astonish.syntax.tree import SyntaxTree


class Category(IntEnum):
    """The class of a token. The first three are syntax tokens, and the rest content tokens."""

    SEPARATOR = 0
    OPERATOR = 1
    KEYWORD = 2
    NAME = 3
    NUMBER = 4
    STRING = 5


LINE = np.dtype(
    [
        ("signature", "u8"),  # of its tokens and their contexts
        ("text", "u8"),  # of its tokens alone
        ("row", "i4"),
        ("tokens", "i4"),
        ("nodes", "i4"),
        ("level", "u2"),  # depth of its first token in the tree
        ("nesting", "u1"),  # branches around its first token, within the function
        ("branches", "u1"),
        ("calls", "u1"),
        ("words", "u1"),  # tokens that are not separators
        ("is_import", "?"),
        ("has_error", "?"),
    ]
)
TOKEN = np.dtype(
    [
        ("symbol", "u4"),
        ("spelling", "u4"),  # the cost of its bytes, in sixteenths of a bit
        ("column", "u2"),
        ("width", "u2"),
        ("category", "u1"),
        ("optional", "?"),  # a trailing comma, which formatters add and remove
        ("is_directive", "?"),  # edits compare it, and no model reads it
    ]
)
# What comparison needs of a token, and no model does. It is not stored.
TERM = np.dtype(
    [
        ("exact", "i8"),  # a hash of its bytes, with a string's quotes and white space
        ("start", "i4"),
        ("leaf_start", "i4"),  # a leaf that spans lines has several tokens
        ("leaf_end", "i4"),
    ],
    align=True,
)
# A node's kind, then those of its elder sibling on the same line, its parent and its grandparent.
NODE = np.dtype([("kind", "u2"), ("sibling", "u2"), ("parent", "u2"), ("grandparent", "u2")])


def _spelling_costs() -> Array:
    """A fixed distribution over bytes and, last, the end of the token."""
    share = np.full(257, 0.01 / 161)
    share[32:127] = 0.14 / 33
    share[48:58], share[65:91], share[97:123], share[256] = 0.05 / 10, 0.10 / 26, 0.60 / 26, 0.10
    costs: Array = np.ceil(-16 * np.log2(share)).astype(np.uint32)
    return costs


def _leading_categories() -> Array:
    table = np.full(256, Category.NAME, np.uint8)
    table[list(b"!%&*+-/<=>?^|~\\#")] = Category.OPERATOR
    table[list(b"()[]{},;.:")] = Category.SEPARATOR
    table[list(b"0123456789")] = Category.NUMBER
    return table


SPELLING_COSTS = _spelling_costs()
_CATEGORY_BY_BYTE = _leading_categories()
_SEPARATOR, _OPERATOR, _KEYWORD, _NAME, _NUMBER, _STRING = map(int, Category)
_IS_FUNCTION, _IS_STRING, _IS_BRANCH = int(Role.FUNCTION), int(Role.STRING), int(Role.BRANCH)
_IS_CALL, _IS_IMPORT, _IS_KEYWORD, _IS_ERROR = (
    int(Role.CALL),
    int(Role.IMPORT),
    int(Role.KEYWORD),
    int(Role.ERROR),
)
_DOLLAR, _AT, _COMMA, _QUOTE, _APOSTROPHE, _NEWLINE, _SPACE, *_CLOSERS = b"$@,\"'\n )]}"
_CLOSES = np.isin(np.arange(256), _CLOSERS)
_PRIME, _BASIS = np.uint64(0x100000001B3), np.uint64(0xCBF29CE484222325)


@dataclass(frozen=True, eq=False)
class Code:
    """Lines that hold code, in order, and the tokens and nodes of those lines end to end."""

    lines: Array
    tokens: Array
    nodes: Array
    terms: Array = field(default_factory=lambda: np.empty(0, TERM))  # one a token; the cache keeps none
    tree: SyntaxTree | None = field(default=None, kw_only=True)  # that it was just read from

    def select(self, chosen: Array) -> "Code":
        """The lines where `chosen` is true."""
        if np.count_nonzero(chosen) == len(chosen):
            return self
        tokens = chosen.repeat(self.lines["tokens"])
        return Code(
            self.lines.compress(chosen),
            self.tokens.compress(tokens),
            self.nodes.compress(chosen.repeat(self.lines["nodes"])),
            self.terms.compress(tokens[: len(self.terms)]),
        )


NO_CODE = Code(np.empty(0, LINE), np.empty(0, TOKEN), np.empty(0, NODE))


def code_of_tree(tree: SyntaxTree, wanted: Array) -> Code:
    """The code on the rows where `wanted` is true."""
    role = roles(tree.language).take(tree.label)
    columns = tree.label, role, tree.parent, tree.start, tree.end, tree.is_leaf
    return Code(*_code(tree.source, wanted, *columns), tree=tree)


def code_of_tokens(source: Source, role: Array, start: Array, end: Array) -> Code:
    """The code of a file that has tokens but no tree."""
    count = len(role)
    label, parent = np.zeros(count, np.int32), np.full(count, -1, np.int32)
    columns = label, role, parent, start, end, np.ones(count, bool)
    return Code(*_code(source, np.ones(source.rows, bool), *columns))


def with_directives(code: Code, source: Source, directives: Sequence[Directive]) -> Code:
    """The same code, with one more token for each directive. They have no nodes."""
    if not directives:
        return code
    rows, starts, ends = np.array([directive[:3] for directive in directives]).T
    exact = np.array([digest(directive.spelling) for directive in directives])
    tokens, terms = np.zeros(len(rows), TOKEN), np.zeros(len(rows), TERM)
    tokens["symbol"], tokens["category"], tokens["is_directive"] = exact, Category.KEYWORD.value, True
    tokens["column"] = np.minimum(starts - source.line_starts[rows], 65535)
    tokens["width"] = np.minimum(ends - starts, 65535)
    terms["exact"], terms["start"], terms["leaf_start"], terms["leaf_end"] = exact, starts, starts, ends

    own_rows = np.array(sorted({*rows.tolist()}.difference(code.lines["row"].tolist())), np.int32)
    own_lines = np.zeros(len(own_rows), LINE)
    own_lines["row"], own_lines["words"] = own_rows, 1
    lines = _inserted(code.lines, code.lines["row"].searchsorted(own_lines["row"]), own_lines)
    line_of = lines["row"].searchsorted(rows)
    np.add.at(lines["tokens"], line_of, 1)
    for name in ("text", "signature"):
        np.add.at(lines[name], line_of, exact.astype(np.uint64))
    places = code.terms["start"].searchsorted(terms["start"])
    tokens, terms = _inserted(code.tokens, places, tokens), _inserted(code.terms, places, terms)
    return Code(lines, tokens, code.nodes, terms, tree=code.tree)


def _inserted(records: Array, places: Array, added: Array) -> Array:
    """Like `np.insert`, which would copy the records field by field."""
    whole = np.dtype((np.void, records.itemsize))
    return np.insert(records.view(whole), places, added.view(whole)).view(records.dtype)


def _code(source: Source, wanted: Array, label: Array, *columns: Array) -> tuple[Array, Array, Array, Array]:
    rows = int(np.count_nonzero(wanted))
    lines, tokens, nodes = (
        np.zeros(rows + 1, LINE),
        np.zeros(len(label) + rows, TOKEN),
        np.empty(len(label), NODE),
    )
    text, terms = np.frombuffer(source.text, np.uint8), np.empty(len(tokens), TERM)
    counts = _fill(lines, tokens, nodes, terms, text, source.line_starts, wanted, label, *columns)
    return lines[: counts[0]], tokens[: counts[1]], nodes[: counts[2]], terms[: counts[1]]


@compiled
def digest(text: bytes | Array) -> int:
    """A hash that is never 0."""
    state = _BASIS
    for byte in text:
        state = (state ^ np.uint64(byte)) * _PRIME
    return int(np.int64((state ^ state >> np.uint64(32)) >> np.uint64(5)) + 1)


@compiled
def _with_spaces(text: Array, first: int, last: int, start: int, end: int) -> Array:
    """One line of the string at `start:end`, with its white space and with the blank lines after it."""
    while first > start and text[first - 1] != _NEWLINE:
        first -= 1
    offset = last
    while offset < end and text[offset] <= _SPACE:
        last = offset if text[offset] == _NEWLINE else last
        offset += 1
    return text[first : end if offset == end else last]


@compiled
def classify(text: Array, start: int, end: int, role: int) -> int:
    """The `Category` of a leaf."""
    if role == _IS_STRING:
        return _STRING
    first, last = _CATEGORY_BY_BYTE[text[start]], _CATEGORY_BY_BYTE[text[end - 1]]
    if last <= _OPERATOR and first <= _OPERATOR:
        return int(max(first, last))
    if role == _IS_KEYWORD:
        return _SEPARATOR if text[end - 1] == _DOLLAR or text[end - 1] == _AT else _KEYWORD
    if first == _NUMBER or (first <= _OPERATOR and _CATEGORY_BY_BYTE[text[start + 1]] == _NUMBER):
        return _NUMBER
    return _NAME


@compiled
def _closes_below(text: Array, offset: int) -> bool:
    """Whether the line ends here and a closing bracket comes next."""
    below = False
    while offset < len(text) and text[offset] <= _SPACE:
        below |= text[offset] == _NEWLINE
        offset += 1
    return below and offset < len(text) and _CLOSES[text[offset]]


@compiled
def _fill(
    lines: Array,
    tokens: Array,
    nodes: Array,
    terms: Array,
    text: Array,
    line_starts: Array,
    wanted: Array,
    label: Array,
    role: Array,
    parent: Array,
    start: Array,
    end: Array,
    is_leaf: Array,
) -> tuple[int, int, int]:
    # The last slot stands for the parent of the root.
    level, nesting = np.zeros(len(label) + 1, np.int32), np.zeros(len(label) + 1, np.int32)
    in_import, last_child = np.zeros(len(label) + 1, np.int32), np.full(len(label) + 1, -1, np.int32)
    line_count = token_count = node_count = 0
    done = np.zeros(len(label) + 1, np.int32)  # nodes already given to a line
    row = 0
    for leaf in range(len(label)):
        above = parent[leaf]
        level[leaf] = level[above] + 1
        nesting[leaf] = 0 if role[leaf] == _IS_FUNCTION else nesting[above] + (role[leaf] == _IS_BRANCH)
        in_import[leaf] = in_import[above] | (role[leaf] == _IS_IMPORT)
        if not is_leaf[leaf]:
            continue
        while line_starts[row + 1] <= start[leaf]:
            row += 1
        piece_row = row
        while line_starts[piece_row] < end[leaf]:
            first, last = max(start[leaf], line_starts[piece_row]), min(end[leaf], line_starts[piece_row + 1])
            piece_row += 1
            if not wanted[piece_row - 1]:
                continue
            while first < last and text[first] <= _SPACE:
                first += 1
            while first < last and text[last - 1] <= _SPACE:
                last -= 1
            if first == last:
                continue
            line_start = line_starts[piece_row - 1]
            if line_count == 0 or lines[line_count - 1]["row"] != piece_row - 1:
                lines[line_count]["row"] = piece_row - 1
                lines[line_count]["level"] = min(level[leaf], 65535)
                lines[line_count]["nesting"] = min(nesting[leaf], 255)
                lines[line_count]["is_import"] = in_import[leaf]
                line_count += 1
            line, token, term = lines[line_count - 1], tokens[token_count], terms[token_count]
            token_count += 1
            term["start"], term["leaf_start"], term["leaf_end"] = first, start[leaf], end[leaf]
            if role[leaf] == _IS_STRING:
                term["exact"] = digest(_with_spaces(text, first, last, start[leaf], end[leaf]))
            else:
                term["exact"] = digest(text[first:last])

            symbol, spelling = _BASIS, SPELLING_COSTS[256]
            for offset in range(first, last):
                byte = _QUOTE if text[offset] == _APOSTROPHE else text[offset]  # one word to a model
                symbol = (symbol ^ np.uint64(byte)) * _PRIME
                spelling += SPELLING_COSTS[byte]
            token["symbol"], token["spelling"] = symbol ^ (symbol >> np.uint64(32)), spelling
            token["column"], token["width"] = min(first - line_start, 65535), min(last - first, 65535)
            token["category"] = classify(text, first, last, role[leaf])
            line["tokens"] += 1
            line["words"] = min(np.int64(line["words"]) + (token["category"] != _SEPARATOR), 255)
            token["optional"] = last - first == 1 and text[first] == _COMMA and _closes_below(text, last)
            if not token["optional"]:
                line["text"] = (line["text"] ^ symbol) * _PRIME
            line["signature"] = (line["signature"] ^ symbol) * _PRIME

            # The nodes that begin with this token: the leaf, and its ancestors that are new on this line.
            node = leaf
            while parent[node] >= 0 and not done[node] and start[node] >= line_start:
                done[node] = 1
                above, elder = parent[node], last_child[parent[node]]
                last_child[above] = node
                line["branches"] = min(np.int64(line["branches"]) + (role[node] == _IS_BRANCH), 255)
                line["calls"] = min(np.int64(line["calls"]) + (role[node] == _IS_CALL), 255)
                sibling = label[elder] if elder >= 0 and start[elder] >= line_start else 0
                grandparent = label[parent[above]] if parent[above] >= 0 else 0
                context = np.uint64(0)
                if max(label[node], sibling, label[above], grandparent) >= 0xFFFE:
                    line["has_error"] = True  # the parser's guess says nothing about the code
                else:
                    event = nodes[node_count]
                    event["kind"], event["sibling"] = label[node], sibling
                    event["parent"], event["grandparent"] = label[above], grandparent
                    node_count += 1
                    line["nodes"] += 1
                    context = np.uint64(label[node]) | np.uint64(sibling) << np.uint64(16)
                    context |= np.uint64(label[above]) << np.uint64(32)
                    context |= np.uint64(grandparent) << np.uint64(48)
                line["signature"] = (line["signature"] ^ context) * _PRIME
                line["signature"] ^= line["signature"] >> np.uint64(32)
                node = above
    return line_count, token_count, node_count
