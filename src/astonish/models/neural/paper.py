"""`treelstm-paper`: Pârțachi and Sugiyama's model, with their mask, head and settings."""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from astonish.core.arrays import Array, compiled, in_batches
from astonish.core.progress import Progress, silent
from astonish.corpus.arrays import Corpus
from astonish.corpus.blocks import function_runs, pieces
from astonish.corpus.trees import is_leaf, node_of_token, spanned
from astonish.corpus.vocabulary import END, UNKNOWN, Vocabulary, ranges
from astonish.models.mixture.contexts import tree_of
from astonish.models.neural.cell import ChildSumTreeLSTM
from astonish.models.neural.forest import Forest
from astonish.models.neural.lexicon import Lexicon
from astonish.models.neural.training import load_weights, seeded, steady, tensor, train_network, weights_of
from astonish.models.protocol import Bits, Described, Spec
from astonish.models.spelling import Speller

EMBEDDING, MEMORY, HEAD, BATCH, RATE, WEIGHT_DECAY = 150, 75, 25, 64, 0.025, 1e-4
EPOCHS = 3  # the paper gives no number
MASK, HIDDEN = range(2)  # labels; those of kinds and then of words follow
_SCORING_PIECE = 256  # each token takes a pass of its own
_NODES_AT_ONCE, _LOGITS_AT_ONCE = 40_000, 4_000_000


class PaperNetwork(nn.Module):
    def __init__(self, labels: int, words: int) -> None:
        super().__init__()
        self.embedding, self.cell = nn.Embedding(labels, EMBEDDING), ChildSumTreeLSTM(EMBEDDING, MEMORY)
        self.head = nn.Sequential(nn.Linear(MEMORY, HEAD), nn.Tanh(), nn.Linear(HEAD, words))

    def forward(self, parents: Array, labels: Array) -> Tensor:
        """The state of each root."""
        forest = Forest.of(parents, labels)
        state: Tensor = self.cell(self.embedding(tensor(forest.labels)), forest, forest.roots)[0]
        return state


class PaperModel(Described):
    digests = frozenset[str]()

    def __init__(self, spec: Spec, language: str, vocabulary: Vocabulary, kinds: Lexicon) -> None:
        self.spec, self.vocabulary, self._kinds = spec, vocabulary, kinds
        self.language: str | None = language
        labels = HIDDEN + 1 + len(kinds) + len(vocabulary)
        self.network = seeded(lambda: PaperNetwork(labels, len(vocabulary)), spec.seed)

    @classmethod
    def fit(cls, spec: Spec, corpus: Corpus, progress: Progress = silent) -> "PaperModel":
        """Train the paper's model.

        One token of each function is drawn, once. The vocabulary keeps the corpus's unused words.
        """
        model = cls(
            spec, corpus.language, corpus.vocabulary, Lexicon.of(tree_of(corpus)[0][~is_leaf(corpus)])
        )
        network, trees, random = model.network, _Trees(corpus, model), np.random.default_rng(spec.seed)
        runs = function_runs(corpus)
        runs = runs if len(runs) else pieces(corpus, _SCORING_PIECE)
        targets = np.asarray(random.integers(runs[:, 0], runs[:, 1]))

        def loss(chosen: Array, _: np.random.Generator) -> Tensor:
            logits = network.head(network(*trees.masked(runs[chosen], targets[chosen])))
            return nn.functional.cross_entropy(logits, tensor(trees.words[targets[chosen]]))

        orders = (random.permutation(len(runs)) for _ in range(spec.epochs or EPOCHS))
        batches = [order[at : at + BATCH] for order in orders for at in range(0, len(order), BATCH)]
        optimiser = torch.optim.Adam(network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
        train_network(spec, corpus, network, optimiser, batches, np.full(len(batches), RATE), loss, progress)
        return model

    def bits(
        self, corpus: Corpus, project: Corpus | None = None, spell: bool = True, jobs: int | None = None
    ) -> Bits:
        trees, bits = _Trees(corpus, self), np.zeros(len(corpus.tokens))
        runs = pieces(corpus, _SCORING_PIECE, function_runs(corpus).ravel())
        lengths = runs[:, 1] - runs[:, 0]
        targets, owner = ranges(runs[:, 0], lengths), np.arange(len(runs)).repeat(lengths)
        work = np.maximum(2 * lengths[owner], _NODES_AT_ONCE * len(self.vocabulary) // _LOGITS_AT_ONCE)
        with steady():
            for chosen in in_batches(np.arange(len(targets)), work, _NODES_AT_ONCE):
                logits = self.network.head(self.network(*trees.masked(runs[owner[chosen]], targets[chosen])))
                nats = nn.functional.cross_entropy(
                    logits, tensor(trees.words[targets[chosen]]), reduction="none"
                )
                bits[targets[chosen]] = nats.cpu().numpy() / np.log(2)
        if spell and len(unseen := np.flatnonzero(trees.words == UNKNOWN)):
            words, which = np.unique(corpus.tokens[unseen], return_inverse=True)
            bits[unseen] += self._speller.bits(corpus.vocabulary.take(words))[which]
        return Bits(bits)

    def embed(self, functions: Corpus) -> Array:
        """The state of each document's root."""
        trees, runs = _Trees(functions, self), pieces(functions, len(functions.tokens))
        found = [np.empty((0, MEMORY), np.float32)]
        with steady():
            for chosen in in_batches(runs, runs[:, 1] - runs[:, 0], _NODES_AT_ONCE // 4):
                found.append(self.network(*trees.whole(chosen)[1:]).cpu().numpy())
        return np.concatenate(found)

    def labels(self, corpus: Corpus) -> Array:
        """Number the nodes' labels. Of each node: its word if it is a leaf, and otherwise its kind."""
        labels = HIDDEN + 1 + self._kinds.find(tree_of(corpus)[0])
        words = self.vocabulary.find(corpus.vocabulary.hashes)[corpus.tokens[corpus.tokens != END]]
        labels[is_leaf(corpus)] = HIDDEN + 1 + len(self._kinds) + words
        return labels

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self.vocabulary)

    def to_arrays(self) -> tuple[dict[str, Array], dict[str, Any]]:
        return weights_of(self.network) | {"kinds": self._kinds.hashes}, {}

    @classmethod
    def from_arrays(
        cls,
        spec: Spec,
        language: str,
        vocabulary: Vocabulary,
        arrays: dict[str, Array],
        facts: dict[str, Any],
    ) -> "PaperModel":
        model = cls(spec, language, vocabulary, Lexicon(arrays["kinds"]))
        load_weights(model.network, arrays)
        return model


class _Trees:
    def __init__(self, corpus: Corpus, model: PaperModel) -> None:
        self._up, self._leaf, self._labels = corpus.up, node_of_token(corpus), model.labels(corpus)
        self.words = model.vocabulary.find(corpus.vocabulary.hashes)[corpus.tokens].astype(np.int64)

    def whole(self, runs: Array) -> tuple[Array, Array, Array]:
        nodes, parents = spanned(self._up, self._leaf[runs[:, 0]], self._leaf[runs[:, 1] - 1])
        return nodes, parents, self._labels[nodes]

    def masked(self, runs: Array, targets: Array) -> tuple[Array, Array]:
        nodes, parents, labels = self.whole(runs)
        tree = (parents < 0).cumsum() - 1
        return mask(parents, labels, np.flatnonzero(nodes == self._leaf[targets][tree]))


@compiled
def mask(parents: Array, labels: Array, leaves: Array) -> tuple[Array, Array]:
    """Mask one leaf of each pre-order tree, and hang the tree from it, so that its state sees the rest.

    The leaf's first branching ancestor loses its label and all the structure below it, but keeps the tokens.
    """
    children = np.bincount(parents + 1, minlength=len(parents) + 1)[1:]
    above, labels, kept = parents.copy(), labels.copy(), np.ones(len(parents), np.bool_)
    for leaf in leaves:
        top = leaf
        while parents[top] >= 0 and children[top] < 2:
            top = parents[top]
        node = top + 1
        while node < len(parents) and parents[node] >= top:
            above[node], kept[node] = top, children[node] == 0
            node += 1
        labels[top], labels[leaf] = HIDDEN, MASK
        below, node = -1, leaf
        while node >= 0:
            above[node], below, node = below, node, above[node]
    number = kept.cumsum() - 1
    return np.where(above < 0, -1, number[above])[kept], labels[kept]
