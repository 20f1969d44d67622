"""What `treelstm` is shown of a corpus."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array
from astonish.corpus.arrays import Corpus
from astonish.corpus.trees import is_leaf, node_of_token, spanned
from astonish.corpus.vocabulary import END, ranges
from astonish.models.mixture.contexts import mask_signals_of, tree_of
from astonish.models.mixture.shapes import SYNTAX, shapes_of
from astonish.models.neural.copying import candidates, distance_buckets
from astonish.models.neural.forest import Forest
from astonish.models.neural.lexicon import Lexicon
from astonish.models.neural.passes import FIELDS, two_passes
from astonish.models.subwords import subwords

NEIGHBOURS = (-2, -1, 1, 2)
_WORDS, _ANSWERS, _SUBWORDS, _SUBWORDS_PER_WORD = 3000, 1000, 3000, 8
_FEWEST_FILES = 3  # an embedding for a rarer word would only learn its files by heart


class Lexicons(NamedTuple):
    kind: Lexicon
    field: Lexicon
    slot: Lexicon
    shape: Lexicon
    style: Lexicon
    word: Lexicon
    subword: Lexicon
    answer: Lexicon  # the names, numbers and strings that the network can give by itself

    @classmethod
    def of(cls, corpus: Corpus) -> "Lexicons":
        spread, words = corpus.files_using(), corpus.vocabulary
        shapes, parts, tree = (
            shapes_of(words, corpus.language),
            subwords(words, _SUBWORDS_PER_WORD),
            tree_of(corpus),
        )
        content = spread * (shapes.sort != SYNTAX)
        return cls(
            Lexicon.of(tree[0], most=(1 << FIELDS["kind"]) - 1),
            Lexicon.of(tree[1], most=(1 << FIELDS["field"]) - 1),
            Lexicon.of(mask_signals_of(corpus)[:, 0]),
            Lexicon.of(shapes.shape, spread),
            Lexicon.of(shapes.style, spread),
            Lexicon.of(words.hashes, content, _FEWEST_FILES, _WORDS),
            Lexicon.of(parts.values, content.repeat(np.diff(parts.offsets)), _FEWEST_FILES + 1, _SUBWORDS),
            Lexicon.of(words.hashes, content, _FEWEST_FILES + 1, _ANSWERS),
        )


class Trees(NamedTuple):
    """A batch's trees. Words are numbered within the batch, and 0 is none."""

    forest: Forest
    nodes: Array  # whose states are wanted
    words: Array  # the corpus's number for each
    word: Array  # the lexicons' numbers for each
    style: Array
    subwords: Array
    first_subword: Array


class Copies(NamedTuple):
    """One row for each pair of a content token and a word that it might copy."""

    target: Array
    rank: Array
    word: Array
    is_right: Array
    measures: Array
    slots: Array  # of its nearest use on each side
    distances: Array
    styles: Array  # around its nearest use


@dataclass(frozen=True)
class Batch:
    positions: Array  # in the corpus
    trees: Trees
    neighbours: Array
    shape: Array
    content: Array  # which of the tokens are names, numbers or strings
    sort: Array  # of those
    answer: Array
    copies: Copies


class Batcher:
    def __init__(self, corpus: Corpus, lexicons: Lexicons) -> None:
        self.corpus, words, tokens = corpus, corpus.vocabulary, corpus.tokens
        self.shapes = shapes = shapes_of(words, corpus.language)
        self._subwords = parts = subwords(words, _SUBWORDS_PER_WORD)
        self._subword, self._word = lexicons.subword.find(parts.values), lexicons.word.find(words.hashes)
        self._style, self._shape = lexicons.style.find(shapes.style), lexicons.shape.find(shapes.shape)
        self._answer = lexicons.answer.find(words.hashes)
        kind, field, *_ = tree_of(corpus)
        self._kind, self._field = lexicons.kind.find(kind), lexicons.field.find(field)
        self._leaf, self._token = node_of_token(corpus), np.zeros(len(corpus.up), np.int32)
        self._token[is_leaf(corpus)] = tokens[tokens != END]
        bits = np.zeros(len(words), np.uint64)
        owner = np.arange(len(words)).repeat(np.diff(parts.offsets))
        np.bitwise_or.at(bits, owner, np.uint64(1) << (parts.values >> np.uint64(58)))
        bits[shapes.sort == SYNTAX] = 0
        signals = mask_signals_of(corpus)
        self._slot, self._sort = lexicons.slot.find(signals[:, 0]), shapes.sort[tokens]
        setting = signals[:, 0] * np.uint64(31) + signals[:, 1]
        self._for_copying = tokens, self._sort, shapes.style[tokens], self._slot, setting, bits[tokens]

    def trees(self, runs: Array, downward: bool = False, others: Array | None = None) -> Trees:
        """The tree over each run of tokens. `others` are more words to number."""
        nodes, parents = spanned(self.corpus.up, self._leaf[runs[:, 0]], self._leaf[runs[:, 1] - 1])
        words = np.union1d(np.append(self._token[nodes], END), [END] if others is None else others)
        local = np.searchsorted(words, self._token[nodes])
        forest, wanted = two_passes(parents, self._kind[nodes], self._field[nodes], local, downward)
        counts = np.diff(self._subwords.offsets)[words] * (self.shapes.sort[words] != SYNTAX)
        parts = self._subword[ranges(self._subwords.offsets[words], counts)]
        return Trees(
            forest=forest,
            nodes=wanted,
            words=words,
            word=self._word[words],
            style=self._style[words],
            subwords=parts,
            first_subword=counts.cumsum() - counts,
        )

    def batch(self, runs: Array) -> Batch:
        tokens, starts, lengths = self.corpus.tokens, self.corpus.starts, runs[:, 1] - runs[:, 0]
        positions = ranges(runs[:, 0], lengths)
        document = (np.searchsorted(starts, runs[:, 0], "right") - 1).repeat(lengths)
        bounds = np.column_stack([starts[document], starts[document + 1] - 1])
        # Past either edge of a document there is only END.
        around = tokens[np.clip(positions[:, None] + NEIGHBOURS, bounds[:, :1] - 1, bounds[:, 1:])]
        content = np.flatnonzero(self._sort[positions])
        targets = positions[content]
        pairs, nearest, measures = candidates(targets, bounds[content], *self._for_copying)
        target, rank, use = pairs.T
        trees = self.trees(runs, True, np.append(around, tokens[use]))
        beside = use[:, None] + [-1, 1]
        copies = Copies(
            target=target,
            rank=rank,
            word=np.searchsorted(trees.words, tokens[use]),
            is_right=tokens[use] == tokens[targets[target]],
            measures=measures,
            slots=self._slot[nearest] * (nearest >= 0),
            distances=distance_buckets(nearest, targets[target]),
            styles=self._style[tokens[beside]] * (beside != targets[target, None]),
        )
        shape, answer = self._shape[tokens[positions]], self._answer[tokens[targets]]
        neighbours = np.searchsorted(trees.words, around)
        return Batch(
            positions=positions,
            trees=trees,
            neighbours=neighbours,
            shape=shape,
            content=content,
            sort=self._sort[targets],
            answer=answer,
            copies=copies,
        )
