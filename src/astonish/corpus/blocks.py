"""Cutting documents into smaller ones: text into blocks of sentences, and code into functions."""

from itertools import pairwise

import numpy as np

from astonish.core.arrays import Array
from astonish.corpus.arrays import Corpus, digest_of
from astonish.corpus.treebanks import TREEBANKS
from astonish.corpus.vocabulary import END, ranges

_FEWEST_BLOCKS, _MOST_SENTENCES = 50, 200
_FEWEST_DOCUMENTS = 5


def in_blocks(text: Corpus, distinct: bool = False) -> Corpus:
    """Runs of sentences, each a file of its own. With `distinct`, a sentence that came before is dropped."""
    ends = np.flatnonzero(text.tokens == END) + 1
    starts = np.append(0, ends[:-1])
    if distinct:
        data, width = text.tokens.tobytes(), text.tokens.itemsize
        first = {
            data[width * a : width * b]: n
            for n, (a, b) in reversed(list(enumerate(zip(starts.tolist(), ends.tolist(), strict=True))))
        }
        kept = np.sort(list(first.values()))
        starts, ends = starts[kept], ends[kept]
    owner = np.searchsorted(text.starts, starts, "right") - 1
    size = min(max(len(starts) // _FEWEST_BLOCKS, 1), _MOST_SENTENCES)
    cuts = np.union1d(np.arange(0, len(starts), size), np.flatnonzero(np.diff(owner, prepend=-1, append=-1)))
    chosen, offsets = ranges(starts, ends - starts), np.append(0, (ends - starts).cumsum())
    tokens = text.tokens[chosen]
    entries = []
    for first_sentence, end in pairwise(cuts.tolist()):
        entry, block = text.entries[owner[first_sentence]], tokens[offsets[first_sentence] : offsets[end]]
        file, digest = f"{entry.file}/{first_sentence}", digest_of(text.vocabulary, block)
        entries.append(
            entry._replace(file=file, digest=digest, tokens=len(block), lines=end - first_sentence)
        )
    return text.part(entries, chosen, slice(0))


def _functions(document: Corpus, nested: bool = False) -> list[tuple[int, range, range]]:
    """For each function of one document: its index, its nodes and its tokens."""
    found: list[tuple[int, range, range]] = []
    parents = np.arange(len(document.up)) - document.up
    for index, (*_, node) in enumerate(document.entries[0].functions):
        if nested or not found or node >= found[-1][1].stop:
            end = _subtree_end(parents, node)
            last = document.first_token[end] if end < len(parents) else len(document.tokens) - 1
            found.append((index, range(node, end), range(document.first_token[node], last)))
    return found


def _subtree_end(parents: Array, node: int) -> int:
    span = 256
    while True:
        outside = np.flatnonzero(parents[node + 1 : node + 1 + span] < node)
        if len(outside) or node + 1 + span >= len(parents):
            return node + 1 + int(outside[0]) if len(outside) else len(parents)
        span *= 4


def in_functions(code: Corpus, nested: bool = False) -> Corpus:
    """Each outermost function, or with `nested` every one, as a document. Duplicates stay."""
    entries, token_parts, node_parts = [], [np.empty(0, np.intp)], [np.empty(0, np.intp)]
    for index, entry in enumerate(code.entries):
        for which, nodes, tokens in _functions(code.document(index), nested):
            name, first, last, _ = entry.functions[which]
            token_parts.append(code.starts[index] + np.append(tokens, entry.tokens - 1))
            node_parts.append(code.node_starts[index] + np.array(nodes))
            digest = digest_of(code.vocabulary, code.tokens[token_parts[-1]])
            sizes = {"tokens": len(tokens) + 1, "nodes": len(nodes), "lines": last - first + 1}
            entries.append(entry._replace(digest=digest, functions=((name, first, last, 0),), **sizes))  # type: ignore[arg-type]
    functions = code.part(entries, np.concatenate(token_parts), np.concatenate(node_parts))
    roots = functions.node_starts[:-1]
    functions.up[roots] = 0
    functions.first_token[:] -= functions.first_token[roots].repeat(np.diff(functions.node_starts))
    return functions


def with_files_to_fold(corpus: Corpus) -> Corpus:
    """The corpus; or, for a treebank of very few documents, its sentences, each as a file of its own."""
    if corpus.language not in TREEBANKS or len({entry.file for entry in corpus.entries}) >= _FEWEST_DOCUMENTS:
        return corpus
    sentences = in_functions(corpus).without_duplicates()
    return sentences.with_files(f"{entry.file}:{entry.functions[0][1]}" for entry in sentences.entries)


def function_runs(code: Corpus) -> Array:
    """The tokens of each outermost function: rows of start and stop."""
    runs = [
        (code.starts[index] + tokens.start, code.starts[index] + tokens.stop)
        for index in range(len(code))
        for _, _, tokens in _functions(code.document(index))
    ]
    return np.array(runs, np.int64).reshape(-1, 2)


def pieces(code: Corpus, most: int, cuts: Array | None = None) -> Array:
    """All tokens but END, in even runs of at most `most` that cross no document's edge and no cut."""
    edges = np.unique(np.concatenate([code.starts, code.starts[1:] - 1, *([] if cuts is None else [cuts])]))
    is_code = code.tokens[edges[:-1]] != END
    starts, lengths = edges[:-1][is_code], np.diff(edges)[is_code]
    counts = -(-lengths // max(most, 1))
    owner = np.arange(len(starts)).repeat(counts)[:, None]
    place = ranges(np.zeros(len(starts), np.int64), counts)[:, None] + [0, 1]
    runs: Array = starts[owner] + place * lengths[owner] // counts[owner]
    return runs


def within_limit(functions: Corpus, limit: int | None) -> Array:
    """Which documents have at most that many tokens."""
    return np.diff(functions.starts) - 1 <= (limit or np.inf)
