"""`treelstm`: every token of a document predicted at once, from all the rest of it."""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from astonish.core.arrays import Array, in_batches
from astonish.core.progress import Progress, shown, silent
from astonish.core.storage import prefixed, under
from astonish.corpus.arrays import Corpus
from astonish.corpus.blocks import pieces
from astonish.corpus.trees import flattened
from astonish.corpus.vocabulary import END, Vocabulary, ranges
from astonish.models.counts import CountTable, bits_of
from astonish.models.mixture.contexts import Contexts, Design
from astonish.models.mixture.scopes import Reader, Scopes, files_in_path_order, hide_folder, in_path_order
from astonish.models.mixture.shapes import SYNTAX, shapes_of
from astonish.models.neural.batches import Batcher, Lexicons
from astonish.models.neural.lexicon import Lexicon
from astonish.models.neural.network import Chances, Network, Sizes
from astonish.models.neural.subword_spelling import SubwordSpeller, once_in_document
from astonish.models.neural.training import load_weights, seeded, steady, train_network, weights_of
from astonish.models.protocol import Bits, Described, Spec

_WINDOWS = ("w1 w-1", "w:2 w-1 w-2", "w:2", "w-1 w-2", "w:4 w-1 w-2 w-3 w-4")
_DESIGN = Design(
    word=Contexts(
        (
            "",
            "parent",
            "s1 s-1",
            "w2 s1 s-1",
            "w-2 s1 s-1",
            "w:3",
            "w-1 w-2 w-3",
            "w:5",
            "w3 s:2 s-1",
            "w-3 s1 s-1 s-2",
            *_WINDOWS,
        )
    ),
    shape=Contexts((*_WINDOWS, "parent s:3 s-1 s-2 s-3")),
    reach=5,
)
_CONTEXTS = 3 * len(_DESIGN.word.shared), 3 * len(_DESIGN.channels[1].shared)  # corpus, folder, document
_EPOCHS, _FEWEST_STEPS, _RATE = 2, 150, 0.006
_STEP_TOKENS, _TRAINING_PIECE = 800, 400
_SHARE_WITHOUT_FOLDER = 0.15  # of training documents, so that the gates also cope with a stranger
_COUNTED_AT_ONCE, _SCORED_AT_ONCE, _SCORING_PIECE = 200_000, 2000, 30_000
_FLOOR = 1e-9  # of the escape, so that nothing is impossible
_UNSPELLED = 7  # bits: this share of the escape goes to all strings of bytes alike


class TreeLSTMModel(Described):
    def __init__(
        self,
        spec: Spec,
        language: str,
        vocabulary: Vocabulary,
        lexicons: Lexicons,
        sizes: Sizes,
        table: CountTable,
        digests: frozenset[str],
        spelling: dict[str, Array],
    ) -> None:
        self.spec, self.vocabulary = spec, vocabulary
        self.language: str | None = language
        self._lexicons, self._sizes, self._table, self.digests = lexicons, sizes, table, digests
        self._spelling = spelling
        self.network = seeded(lambda: Network(lexicons, _CONTEXTS, sizes), spec.seed)

    @classmethod
    def fit(
        cls, spec: Spec, corpus: Corpus, progress: Progress = silent, sizes: Sizes | None = None
    ) -> "TreeLSTMModel":
        """Train a model.

        The network learns with each file left out of the counts, as a new file would find them.
        """
        corpus, random = _as_seen(spec, corpus), np.random.default_rng(spec.seed)
        reader, lexicons = Reader(_DESIGN, corpus), Lexicons.of(corpus)
        model = cls(
            spec,
            corpus.language,
            corpus.vocabulary,
            lexicons,
            sizes or Sizes(),
            reader.table_of(shown(progress, "Counting", range(len(corpus)))),
            frozenset(entry.digest for entry in corpus.entries),
            SubwordSpeller.fit(corpus, random).to_arrays(),
        )
        batcher, runs = Batcher(corpus, lexicons), pieces(corpus, _TRAINING_PIECE)
        answers = lexicons.answer.find(corpus.vocabulary.hashes)
        sorts = np.zeros(len(lexicons.answer), np.uint8)
        sorts[answers] = batcher.shapes.sort * (answers > 0)
        model.network.answer_sort.copy_(torch.from_numpy(sorts))
        counts = _Counts(model._scopes(reader), reader, in_path_order(corpus), progress, random)

        def loss(chosen: Array, random: np.random.Generator) -> Tensor:
            batch = batcher.batch(runs[chosen])
            parts: tuple[Chances, Chances] = model.network(batch, *counts.at(batch.positions), random)
            chances = torch.cat([seen + escape * torch.where(seen > 0, 1e-6, 1.0) for seen, escape in parts])
            return -(chances + _FLOOR).log().sum() / _STEP_TOKENS

        lengths = runs[:, 1] - runs[:, 0]
        epochs = spec.epochs or min(max(_EPOCHS, round(_FEWEST_STEPS * _STEP_TOKENS / lengths.sum())), 20)
        orders = (random.permutation(len(runs)) for _ in range(epochs))
        batches = [batch for order in orders for batch in in_batches(order, lengths[order], _STEP_TOKENS)]
        done = (np.arange(len(batches)) + 0.5) / len(batches)
        rates = _RATE * np.minimum(done / 0.03, 1 - done)
        optimiser = torch.optim.AdamW(
            model.network.parameters(), betas=(0.9, 0.98), weight_decay=0.05, fused=True
        )
        train_network(spec, corpus, model.network, optimiser, batches, rates, loss, progress)
        return model

    def bits(
        self, corpus: Corpus, project: Corpus | None = None, spell: bool = True, jobs: int | None = None
    ) -> Bits:
        seen = _as_seen(self.spec, corpus)
        corpus, project = seen, seen if project is corpus else project and _as_seen(self.spec, project)
        batcher = Batcher(corpus, self._lexicons)
        chances = self._chances(batcher, project)
        chances[:, 1] = np.maximum(chances[:, 1], _FLOOR)
        (word_seen, word_escape), (shape_seen, shape_escape) = chances
        sort = batcher.shapes.sort[corpus.tokens]
        is_content = sort != SYNTAX
        if spell:
            rare = np.where(is_content, word_seen, shape_seen) < 2.0**-12
            spelled = self._speller.bits(
                corpus, rare & once_in_document(corpus) & (corpus.tokens != END), project
            )
            raw = np.log2(257) * (np.diff(corpus.vocabulary.offsets)[corpus.tokens] + 1) + _UNSPELLED
            unseen = -np.logaddexp2(-raw, np.log2(1 - 2.0**-_UNSPELLED) - spelled)
        else:
            unseen = np.log2(self._words_of_sort[sort] + 1)
        word_bits = np.where(is_content, bits_of(word_seen, word_escape, unseen), 0)
        shape_bits = bits_of(shape_seen, shape_escape, np.where(is_content, 3, unseen + 1))
        return Bits(np.where(corpus.tokens != END, np.maximum(word_bits + shape_bits, 0), 0))

    def _chances(self, batcher: Batcher, project: Corpus | None) -> Array:
        """Run the network over a corpus.

        For the word and the shape of each token: what is seen, and the escape.
        """
        corpus, reader = batcher.corpus, Reader(_DESIGN, batcher.corpus)
        scopes = self._scopes(reader if project is corpus else Reader(_DESIGN, project) if project else None)
        runs, files = pieces(corpus, _SCORING_PIECE), files_in_path_order(corpus)
        owner = np.searchsorted(corpus.starts, runs[:, 0], "right") - 1
        sizes = np.array([sum(corpus.entries[index].tokens for index in file) for file in files])
        chances = np.ones((2, 2, len(corpus.tokens)))
        with steady():
            for group in in_batches(np.arange(len(files)), sizes, _COUNTED_AT_ONCE):
                indices = [index for file in group for index in files[file]]
                counts, own = _Counts(scopes, reader, indices, silent, None), runs[np.isin(owner, indices)]
                for chosen in in_batches(own, own[:, 1] - own[:, 0], _SCORED_AT_ONCE):
                    batch = batcher.batch(chosen)
                    word, shape = self.network(batch, *counts.at(batch.positions))
                    chances[0][:, batch.positions[batch.content]] = torch.stack(word).cpu().numpy()
                    chances[1][:, batch.positions] = torch.stack(shape).cpu().numpy()
        return chances

    def embed(self, functions: Corpus) -> Array:
        """The state of each document's root."""
        functions = _as_seen(self.spec, functions)
        batcher, runs = Batcher(functions, self._lexicons), pieces(functions, len(functions.tokens))
        found = [np.empty((0, self._sizes.memory), np.float32)]
        with steady():
            for chosen in in_batches(np.arange(len(runs)), runs[:, 1] - runs[:, 0], 2 * _SCORED_AT_ONCE):
                found.append(self.network.states(batcher.trees(runs[chosen]))[0].cpu().numpy())
        return np.concatenate(found)

    @cached_property
    def _speller(self) -> SubwordSpeller:
        return SubwordSpeller.from_arrays(self._spelling)

    @cached_property
    def _words_of_sort(self) -> Array:
        return np.bincount(shapes_of(self.vocabulary, str(self.language)).sort, minlength=4)

    def _scopes(self, project: Reader | None) -> Scopes:
        return Scopes(self._table, self.digests, project, _DESIGN)

    def to_arrays(self) -> tuple[dict[str, Array], dict[str, Any]]:
        arrays = weights_of(self.network) | prefixed("spelling.", self._spelling)
        arrays |= {f"lexicon.{name}": lexicon.hashes for name, lexicon in self._lexicons._asdict().items()}
        arrays["counts"], used = self._table.to_array()
        arrays["digests"] = np.frombuffer(" ".join(sorted(self.digests)).encode(), np.uint8)
        return arrays, {"used": used, "sizes": self._sizes._asdict()}

    @classmethod
    def from_arrays(
        cls,
        spec: Spec,
        language: str,
        vocabulary: Vocabulary,
        arrays: dict[str, Array],
        facts: dict[str, Any],
    ) -> "TreeLSTMModel":
        model = cls(
            spec,
            language,
            vocabulary,
            Lexicons(*(Lexicon(arrays[f"lexicon.{name}"]) for name in Lexicons._fields)),
            Sizes(**facts["sizes"]),
            CountTable.from_array(arrays["counts"], int(facts["used"])),
            frozenset(arrays["digests"].tobytes().decode().split()),
            under("spelling.", arrays),
        )
        load_weights(model.network, arrays)
        return model


class _Counts:
    """The evidence for the words and shapes of some documents. With `random`, it is for training."""

    def __init__(
        self,
        scopes: Scopes,
        reader: Reader,
        indices: list[int],
        progress: Progress,
        random: np.random.Generator | None,
    ) -> None:
        corpus, chosen = reader.corpus, np.sort(indices)
        self._positions = ranges(corpus.starts[chosen], np.diff(corpus.starts)[chosen])
        self._is_content = reader.shapes.sort[corpus.tokens[self._positions]] != SYNTAX
        self._row = self._is_content.cumsum() - 1
        self._word = np.zeros((self._is_content.sum(), _CONTEXTS[0], 3), np.int32)
        self._shape = np.zeros((len(self._positions), _CONTEXTS[1], 3), np.int32)
        for positions, _, found in scopes.read(
            reader, shown(progress, "Looking up counts", indices), random is not None
        ):
            if random is not None and random.random() < _SHARE_WITHOUT_FOLDER:
                for events, evidence in found:
                    hide_folder(evidence, events.shared.shape[1])
            (words, word_evidence), (shapes, shape_evidence) = found
            places = np.searchsorted(self._positions, positions)
            self._word[self._row[places[words.tokens]]] = word_evidence
            self._shape[places[shapes.tokens]] = shape_evidence

    def at(self, positions: Array) -> tuple[Array, Array]:
        places = np.searchsorted(self._positions, positions)
        return self._word[self._row[places[self._is_content[places]]]], self._shape[places]


def _as_seen(spec: Spec, corpus: Corpus) -> Corpus:
    return (flattened(corpus) if spec.name == "treelstm-flat" else corpus).compact()
