"""One file or snippet as a corpus of one document."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.core.errors import AstonishError
from astonish.core.files import read_limited
from astonish.core.jobs import worker_count
from astonish.core.limits import MAX_TEXT_BYTES
from astonish.corpus.arrays import TABS, TEXT, Corpus, Entry, digest_of
from astonish.corpus.vocabulary import END, RESERVED, START, UNKNOWN, Vocabulary
from astonish.syntax.antlr import AntlrParser, located
from astonish.syntax.code import Category, classify
from astonish.syntax.decoding import as_utf8
from astonish.syntax.document import Document
from astonish.syntax.functions import Function, distinct, locate
from astonish.syntax.languages import LANGUAGES, roles
from astonish.syntax.lexing import lex
from astonish.syntax.source import Source
from astonish.syntax.tree import SyntaxTree

_NO_TREE = np.empty(0, np.uint16), np.empty(0, np.uint16), np.empty(0, np.int32), np.empty(0, np.int32)
_SPACES = np.isin(np.arange(256), list(b"\0\t\n\v\f\r "))
_LETTERS = np.array([byte > 127 or bytes([byte]).isalnum() for byte in range(256)])
_TAB, _NEWLINE, _SPACE = b"\t\n "
_TEXT_AT_ONCE = 1 << 20


def read_text(path: Path) -> bytes:
    content = read_limited(path, MAX_TEXT_BYTES)
    if b"\0" in content[:2000] and b"\0" in (content := as_utf8(content))[:2000]:
        raise AstonishError(f"{path} is binary, and not text")
    content = content.removeprefix(b"\xef\xbb\xbf")
    return content if b"\n" in content else content.replace(b"\r", b"\n")


def encode_text(content: bytes, entry: Entry, jobs: int | None = 1) -> Corpus:
    """One sentence a line, split on white space."""
    cuts = [0]
    while cuts[-1] < len(content):
        cuts.append(content.find(b"\n", cuts[-1] + _TEXT_AT_ONCE) + 1 or len(content))
    text = np.frombuffer(content, np.uint8)
    with ThreadPoolExecutor(worker_count(jobs)) as threads:
        parts = list(threads.map(_encode_sentences, (text[start:end] for start, end in pairwise(cuts))))
    lines = 0
    for part in parts:
        part.line[:] += lines
        lines = int(part.line[-1])
    whole = Corpus.join(parts)
    entry = entry._replace(
        digest=digest_of(whole.vocabulary, whole.tokens), tokens=len(whole.tokens), lines=lines
    )
    return replace(whole, entries=[entry])


def _encode_sentences(text: Array) -> Corpus:
    starts, ends, line = split_words(text)
    vocabulary, tokens = Vocabulary.of_spans(text, starts, ends)
    if ((tokens == START) | ((tokens == END) & (starts < ends))).any():
        # Sentences that carry their own markers: the line ends say the same.
        keep = (tokens > START) | (starts == ends)
        tokens, line = tokens[keep], line[keep]
    has_letter = np.logical_or.reduceat(_LETTERS[vocabulary.text], vocabulary.offsets[:-1])
    has_letter[END] = False
    category = np.where(has_letter, Category.NAME.value, Category.SEPARATOR.value).astype(np.uint8)[tokens]
    return Corpus(TEXT, [], vocabulary, tokens, category, line, np.zeros_like(category), *_NO_TREE)


def encode_code(
    source: Source,
    language: str,
    entry: Entry,
    body: tuple[int, int] | None = None,
    spans: list[tuple[int, int]] | None = None,
) -> Corpus:
    """With `body`, only the nodes within those offsets. With `spans`, only the nodes that reach into them."""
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
    """A snippet is a function, whatever its start rule is called."""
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
    for leaf in leaves[_SPACES[np.frombuffer(text, np.uint8)[tree.start[leaves]]]].tolist():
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
    tree: tuple[Array, ...] = _NO_TREE,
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
        gaps[token] += TABS * (blank == _TAB)
    return gaps


@compiled
def split_words(text: Array) -> tuple[Array, Array, Array]:
    """Spans and line numbers. Each line ends with an empty span."""
    most = len(text) + 2  # pages that are never written cost nothing
    starts, ends, lines = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.int32)
    count, line, offset = 0, 1, 0
    while offset < len(text):
        start = offset
        while offset < len(text) and not _SPACES[text[offset]]:
            offset += 1
        if offset > start:
            starts[count], ends[count], lines[count] = start, offset, line
            count += 1
        if offset >= len(text) - 1 or text[offset] == _NEWLINE:
            starts[count], ends[count], lines[count] = 0, 0, line
            count += 1
            line += 1
        offset += 1
    return starts[:count], ends[:count], lines[:count]
