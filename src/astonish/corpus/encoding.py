"""One file of code as a corpus of one document."""

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.corpus.arrays import TABS, Corpus, Entry, digest_of
from astonish.corpus.vocabulary import RESERVED, UNKNOWN, Vocabulary
from astonish.syntax.antlr import AntlrParser, located
from astonish.syntax.code import classify
from astonish.syntax.document import Document
from astonish.syntax.functions import Function, distinct, locate
from astonish.syntax.languages import LANGUAGES, roles
from astonish.syntax.lexing import lex
from astonish.syntax.source import Source
from astonish.syntax.tree import SyntaxTree

NO_TREE = np.empty(0, np.uint16), np.empty(0, np.uint16), np.empty(0, np.int32), np.empty(0, np.int32)
SPACES = np.isin(np.arange(256), list(b"\0\t\n\v\f\r "))
_TAB, _SPACE = b"\t "


def encode_code(
    source: Source,
    language: str,
    entry: Entry,
    body: tuple[int, int] | None = None,
    spans: list[tuple[int, int]] | None = None,
) -> Corpus:
    """Parse a file into a corpus of one document.

    With `body`, only the nodes within those offsets. With `spans`, only the nodes that reach into them.
    """
    if language not in LANGUAGES:
        role, start, end = lex(source, language)
        up = np.arange(len(role) + 1, dtype=np.int32)  # a root, and every token its child
        label = np.append(0, role + 1).astype(np.uint16)
        return corpus_of_spans(
            source, language, entry, role, start, end, (label, label * 0, up, np.maximum(up - 1, 0))
        )
    document = Document.of(source, language)
    whole = (0, len(source.text))
    tree, named = document.flattened(spans or [whole], fields=True)
    kept, is_token = _nodes_with_tokens(tree, body or whole)
    found = locate(tree, {node: parsed for node, parsed in named.items() if kept[node]})
    nodes = [node for node in named if kept[node] and tree.is_function(node)]
    functions = list(zip(distinct(found), nodes, strict=True))
    return _encode_tree(tree, functions, entry._replace(has_error=document.has_error), kept, is_token)


def encode_by_antlr(source: Source, parser: AntlrParser, entry: Entry, is_snippet: bool = False) -> Corpus:
    """Parse a file or a snippet with the user's grammar.

    A snippet is a function, whatever its start rule is called.
    """
    tree, functions = parser.parse(source)
    if is_snippet and len(tree) > 1:
        functions = [(distinct([located(tree, 0)])[0], 0)]
    return _encode_tree(tree, functions, entry, np.ones(len(tree), bool), tree.is_leaf)


def _encode_tree(
    tree: SyntaxTree, functions: list[tuple[Function, int]], entry: Entry, kept: Array, is_token: Array
) -> Corpus:
    number = kept.cumsum() - 1
    parents = np.where(kept[tree.parent], number[tree.parent], 0)
    parents[0] = 0
    columns = (
        tree.label[kept].astype(np.uint16),
        tree.field[kept].astype(np.uint16),
        (number - parents)[kept].astype(np.int32),
        (is_token.cumsum() - is_token)[kept].astype(np.int32),
    )
    entry = entry._replace(functions=tuple((*function, int(number[node])) for function, node in functions))
    tokens = roles(tree.language)[tree.label[is_token]], tree.start[is_token], tree.end[is_token]
    return corpus_of_spans(tree.source, tree.language.name, entry, *tokens, columns)


def token_mask(tree: SyntaxTree, body: tuple[int, int]) -> Array:
    """The leaves within these offsets that are not white space."""
    found: Array = tree.is_leaf & (tree.start >= body[0]) & (tree.end <= body[1])
    text = tree.source.text
    leaves = np.flatnonzero(found)
    for leaf in leaves[SPACES[np.frombuffer(text, np.uint8)[tree.start[leaves]]]].tolist():
        found[leaf] = not text[tree.start[leaf] : tree.end[leaf]].isspace()
    return found


def _nodes_with_tokens(tree: SyntaxTree, body: tuple[int, int]) -> tuple[Array, Array]:
    """Which nodes to keep, and which of them are tokens. White space and emptied nodes go."""
    inside = (tree.start >= body[0]) & (tree.end <= body[1])
    is_token = token_mask(tree, body)
    kept = inside & has_token(tree.parent, is_token)
    kept[0] = True
    return kept, is_token


def corpus_of_spans(
    source: Source,
    language: str,
    entry: Entry,
    role: Array,
    start: Array,
    end: Array,
    tree: tuple[Array, ...] = NO_TREE,
) -> Corpus:
    text = np.frombuffer(source.text, np.uint8)
    vocabulary, tokens = Vocabulary.of_spans(text, np.append(start, 0), np.append(end, 0))
    tokens[:-1][tokens[:-1] < len(RESERVED)] = UNKNOWN  # code that happens to spell a marker
    line = np.searchsorted(source.line_starts, np.append(start, start[-1:] if len(start) else 0), "right")
    entry = entry._replace(
        digest=digest_of(vocabulary, tokens),
        tokens=len(tokens),
        nodes=len(tree[0]),
        lines=entry.lines or source.rows,
    )
    return Corpus(
        language,
        [entry],
        vocabulary,
        tokens,
        _categories(text, start, end, role),
        line.astype(np.int32),
        _gaps(text, start),
        *tree,
    )


@compiled
def has_token(parent: Array, is_token: Array) -> Array:
    """For each node, whether it is or holds a token."""
    found = is_token.copy()
    for node in range(len(parent) - 1, 0, -1):
        found[parent[node]] |= found[node]
    return found


@compiled
def _categories(text: Array, start: Array, end: Array, role: Array) -> Array:
    categories = np.zeros(len(start) + 1, np.uint8)
    for token in range(len(start)):
        categories[token] = classify(text, start[token], end[token], role[token])
    return categories


@compiled
def _gaps(text: Array, start: Array) -> Array:
    gaps = np.zeros(len(start) + 1, np.uint8)
    for token, offset in enumerate(start):
        blank = _TAB if offset and text[offset - 1] == _TAB else _SPACE
        while gaps[token] < min(offset, TABS - 1) and text[offset - 1 - gaps[token]] == blank:
            gaps[token] += 1
        if blank == _TAB:
            gaps[token] += TABS
    return gaps
