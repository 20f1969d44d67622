"""Bare snippets as documents. Each is parsed alone, and all else is done for many at once."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np
import tree_sitter

from astonish.core.arrays import Array, in_batches
from astonish.corpus.arrays import Corpus, Entry, digest_of
from astonish.corpus.encoding import corpus_of_spans, encode_code, has_token, token_mask
from astonish.syntax.functions import Located, distinct, locate
from astonish.syntax.languages import LANGUAGES, Language, Role, grammar, record_of, roles
from astonish.syntax.masking import Masked
from astonish.syntax.source import Source
from astonish.syntax.tree import Lineage, SyntaxTree, flatten_together

_BYTES_AT_ONCE = 20_000  # the nodes of many more would not stay in the processor's cache


def encode_snippet(snippet: str, language: str, entry: Entry) -> Corpus:
    """Encode one bare, perhaps indented, snippet. What is put around it to make it parse is not kept."""
    text, attempts = _tidied(snippet, record_of(language)), []
    for before, after in record_of(language).wrappers_for(snippet):
        source = Source.of(before.encode() + text + f"{after}\n".encode())
        attempts.append(encode_code(source, language, entry, (len(before), len(before) + len(text))))
        if not attempts[-1].entries[0].has_error:
            return attempts[-1]
    return attempts[0]


def encode_snippets(snippets: Sequence[str], language: str, entries: Sequence[Entry]) -> list[Corpus]:
    """What `encode_snippet` gives for those that have tokens, in a few corpora and in any order."""
    record = record_of(language)
    corpora: list[Corpus] = []
    pending: list[tuple[bytes, Entry]] = []
    for snippet, entry in zip(snippets, entries, strict=True):
        text = _tidied(snippet, record)
        if language in LANGUAGES and not Masked.may_hide(text, LANGUAGES[language]):
            pending.append((text, entry))
        elif len((alone := encode_snippet(snippet, language, entry)).tokens) > 1:
            corpora.append(alone)
    attempt = 0
    while pending:
        sizes, rejected = np.array([len(text) + 1 for text, _ in pending]), []
        for chosen in in_batches(np.arange(len(pending)), sizes, _BYTES_AT_ONCE):
            batch = _Batch(language, pending[chosen[0] : chosen[-1] + 1], attempt)
            corpora += batch.encoded()
            rejected += batch.rejected
        pending, attempt = rejected, attempt + 1
    return corpora


def _tidied(snippet: str, language: Language) -> bytes:
    snippet = snippet.replace("\xa0", " ")  # as code that was pasted from a page has
    if "\r" in snippet or snippet.startswith("\ufeff"):
        snippet = Source.of(snippet.encode(errors="replace")).text.decode()
    if snippet[:1].isspace() and (language.layout.indented or not language.grammar):
        snippet = textwrap.dedent(snippet)
    return snippet.encode(errors="replace")


class _Batch:
    """Snippets in one text, each in the wrapper for this attempt. If none helped, it is the first again."""

    def __init__(self, language: str, snippets: list[tuple[bytes, Entry]], attempt: int) -> None:
        self._language = LANGUAGES[language]
        choices = [self._language.wrappers_for(text[:200].decode(errors="ignore")) for text, _ in snippets]
        wrappers = [wrappers[attempt % len(wrappers)] for wrappers in choices]
        pieces = [
            b"%s%s%s\n" % (before.encode(), text, after.encode())
            for (text, _), (before, after) in zip(snippets, wrappers, strict=True)
        ]
        self._source = Source.of(b"".join(pieces))
        offsets = [0, *accumulate(map(len, pieces))]
        rows = np.searchsorted(self._source.line_starts, offsets).tolist()
        parser = tree_sitter.Parser(grammar(self._language))
        self._parts: list[tuple[tree_sitter.Tree, tuple[int, int]]] = []
        self._entries: list[Entry] = []
        self._first_rows: list[int] = []
        self.rejected: list[tuple[bytes, Entry]] = []
        for index, (text, entry) in enumerate(snippets):
            start, end = offsets[index : index + 2]
            parser.included_ranges = [tree_sitter.Range((rows[index], 0), (rows[index + 1], 0), start, end)]
            parsed = parser.parse(self._source.text)
            has_error = parsed.root_node.has_error
            if has_error and attempt < len(choices[index]) > 1:
                self.rejected.append((text, entry))
                continue
            start += len(wrappers[index][0])
            self._parts.append((parsed, (start, start + len(text))))
            self._entries.append(entry._replace(has_error=True) if has_error else entry)
            self._first_rows.append(rows[index])

    def encoded(self) -> list[Corpus]:
        if not self._parts:
            return []
        tree, named = flatten_together(self._parts, self._language, self._source)
        bodies, first_rows = np.array([body for _, body in self._parts]), np.array(self._first_rows)
        owner = np.maximum(np.searchsorted(self._source.line_starts[first_rows], tree.start, "right") - 1, 0)
        is_root = tree.parent == 0
        is_inside = (tree.start >= bodies[owner, 0]) & (tree.end <= bodies[owner, 1]) & ~is_root
        is_token = token_mask(tree, (0, len(self._source.text))) & is_inside
        kept = (is_inside | is_root) & has_token(tree.parent, is_token)
        kept[0] = False
        if not is_token.any():
            return []

        roots = np.flatnonzero(is_root & kept)
        root_of = roots[np.maximum(np.searchsorted(roots, np.arange(len(tree)), "right") - 1, 0)]
        number, tokens_before = kept.cumsum() - 1, is_token.cumsum() - is_token
        up = number - number[np.where(kept[tree.parent], tree.parent, root_of)]
        token_starts = np.append(tokens_before[roots], is_token.sum())
        corpus = replace(
            self._tokens(tree, is_token, token_starts, first_rows[owner[roots]]),
            label=tree.label[kept].astype(np.uint16),
            field=tree.field[kept].astype(np.uint16),
            up=up[kept].astype(np.int32),
            first_token=(tokens_before - tokens_before[root_of])[kept].astype(np.int32),
        )
        functions = _functions(tree, named, kept, owner, number - number[root_of])
        starts = (token_starts + np.arange(len(token_starts))).tolist()
        sizes = np.diff(number[roots], append=kept.sum()).tolist()
        entries = [
            self._entries[index]._replace(
                digest=digest_of(corpus.vocabulary, corpus.tokens[start:end]),
                tokens=end - start,
                nodes=nodes,
                functions=_numbered(functions.get(index, []), self._first_rows[index]),
            )
            for index, start, end, nodes in zip(
                owner[roots].tolist(), starts, starts[1:], sizes, strict=False
            )
        ]
        return [replace(corpus, entries=entries)]

    def _tokens(self, tree: SyntaxTree, is_token: Array, starts: Array, first_rows: Array) -> Corpus:
        """The tokens, with an END after each snippet, and lines counted within it."""
        spans = roles(tree.language)[tree.label[is_token]], tree.start[is_token], tree.end[is_token]
        whole = corpus_of_spans(self._source, tree.language.name, self._entries[0], *spans)
        ended = whole.part([], np.insert(np.arange(starts[-1]), starts[1:], starts[-1]), slice(0))
        ends = starts[1:] + np.arange(len(first_rows))
        ended.line[ends] = ended.line[ends - 1]
        ended.line[:] -= first_rows.repeat(np.diff(starts) + 1).astype(np.int32)
        return ended


def _functions(
    tree: SyntaxTree, named: dict[int, Lineage], kept: Array, owner: Array, place: Array
) -> dict[int, list[tuple[Located, int]]]:
    """For each snippet, its functions and their nodes."""
    nodes = np.fromiter(named, np.intp, len(named))
    nodes = nodes[kept[nodes]]
    located = locate(tree, {node: named[node] for node in nodes.tolist()})
    nodes = nodes[roles(tree.language)[tree.label[nodes]] == Role.FUNCTION.value]
    found: dict[int, list[tuple[Located, int]]] = {}
    for function, index, node in zip(located, owner[nodes].tolist(), place[nodes].tolist(), strict=True):
        found.setdefault(index, []).append((function, node))
    return found


def _numbered(functions: list[tuple[Located, int]], first_row: int) -> tuple[tuple[str, int, int, int], ...]:
    """As an `Entry` lists them, with lines counted from the snippet's start."""
    moved = [
        Located(name, first - first_row, last - first_row, column, inline)
        for (name, first, last, column, inline), _ in functions
    ]
    return tuple([(*function, node) for function, (_, node) in zip(distinct(moved), functions, strict=True)])
