"""Count models that mix many contexts and scopes: `cache`, `mix`, `tree`, and all masked-token models."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from astonish.core.arrays import Array
from astonish.core.errors import AstonishError
from astonish.core.progress import Progress, shown, silent
from astonish.corpus.arrays import TEXT, Corpus
from astonish.corpus.blocks import in_blocks
from astonish.corpus.vocabulary import END, Vocabulary
from astonish.models.counts import CountTable, bits_of
from astonish.models.mixture.contexts import Reading, design_of
from astonish.models.mixture.gates import ConfidenceGate, Gate, LearnedGate, mix
from astonish.models.mixture.prediction import Followers, MixturePredictor
from astonish.models.mixture.scopes import Reader, Scopes, hide_folder, in_path_order
from astonish.models.mixture.shapes import SYNTAX, shapes_of
from astonish.models.mixture.signals import BITS_PER_NODE
from astonish.models.ngram.model import NgramModel
from astonish.models.protocol import Bits, Described, Spec
from astonish.models.spelling import Speller

_GATE_TOKENS, _GATE_TOKENS_PER_DOCUMENT, _GATE_TOKENS_PER_FOLDER = 150_000, 5000, 30_000
_PROPOSER = Spec("ngram", 3)


class MixtureModel(Described):
    def __init__(
        self,
        spec: Spec,
        language: str,
        vocabulary: Vocabulary,
        table: CountTable,
        digests: frozenset[str],
        gates: list[Gate],
        proposer: NgramModel | Followers,
        project: Reader | None = None,
    ) -> None:
        self.spec, self.vocabulary, self.design = spec, vocabulary, design_of(spec)
        self.language: str | None = language
        self._language, self._table, self.digests, self.gates = language, table, digests, gates
        self.proposer = proposer  # the table cannot list what follows a context
        self._project = project  # a reader of the corpus that it counts, to use again

    @classmethod
    def fit(cls, spec: Spec, corpus: Corpus, progress: Progress = silent) -> "MixtureModel":
        if spec.name == "tree" and corpus.language == TEXT:
            raise AstonishError("text has no syntax trees; use the model mix")
        proposer = NgramModel.fit(_PROPOSER, corpus)
        reader = Reader(
            design_of(spec), in_blocks(corpus) if corpus.language == TEXT and len(corpus) < 5 else corpus
        )
        table = reader.table_of(shown(progress, "Counting", range(len(reader.corpus))))
        digests = frozenset(entry.digest for entry in reader.corpus.entries)
        model = cls(spec, corpus.language, proposer.vocabulary, table, digests, [], proposer)
        if _has_fixed_gate(spec):
            model.gates = [ConfidenceGate(spec.order)]
        else:
            random = np.random.default_rng(spec.seed)
            examples = model.gate_examples(reader, random, progress)
            model.gates = [LearnedGate.fit(evidence, side, random) for evidence, side in examples]
        model.digests |= {entry.digest for entry in corpus.entries}
        return model

    def learn(self, corpus: Corpus, times: int = 1) -> None:
        """Add documents to the counts. The vocabulary and the gates stay as they were fitted."""
        Reader(self.design, corpus).count_into(self._table, range(len(corpus)), times)
        digests = {entry.digest for entry in corpus.entries}
        self.digests = self.digests | digests if times > 0 else self.digests - digests

    def forget(self, corpus: Corpus) -> None:
        self.learn(corpus, -1)

    def bits(
        self, corpus: Corpus, project: Corpus | None = None, spell: bool = True, jobs: int | None = None
    ) -> Bits:
        return self._score(corpus, project, self._speller if spell else None, False, silent)

    def bits_left_out(
        self, corpus: Corpus, project: Corpus, spell: bool = True, progress: Progress = silent
    ) -> Bits:
        """Score documents of the project that the model was fitted to, each as if it had not been."""
        spread = project.files_using()
        # A word in one file alone must not teach the speller to spell it.
        speller = Speller(project.vocabulary.used_by(np.flatnonzero(spread > 1))[0]) if spell else None
        return self._score(corpus, project, speller, True, progress)

    def _score(
        self,
        corpus: Corpus,
        project: Corpus | None,
        speller: Speller | None,
        left_out: bool,
        progress: Progress,
    ) -> Bits:
        reader = Reader(self.design, corpus)
        scopes = self._scopes(reader) if project is corpus else self.scopes(project)
        bits = Bits(np.zeros(len(corpus.tokens)), np.zeros(len(corpus.tokens)) if self.design.step else None)
        indices = shown(progress, "Scoring", in_path_order(corpus))
        for positions, reading, channels in scopes.read(reader, indices, left_out):
            spelling = self._spelling(speller, reading) if speller else None
            for channel, (events, evidence) in enumerate(channels):
                seen, escape = mix(self.gates[channel], evidence, events.side)
                places = positions[events.tokens]
                if bits.structure is not None and channel == 2:
                    bits.structure[places] = bits_of(
                        seen, escape, BITS_PER_NODE * reading.step_sizes[events.tokens]
                    )
                    continue
                sort = reading.shapes.sort[events.tokens]
                base = self.uniform_bits(channel, sort)
                if spelling is not None:
                    # A shape that stands for a whole class needs no spelling, and neither does END.
                    spelled = ((sort == SYNTAX) | (channel == 0)) & (corpus.tokens[places] != END)
                    base = np.where(spelled, spelling[events.tokens] + 1, np.maximum(base, 3))
                bits.tokens[places] += bits_of(seen, escape, base)
        return bits

    def _spelling(self, speller: Speller, reading: Reading) -> Array:
        """Bits to spell each token. Where the file's own spellings help, only first uses have a price."""
        tokens, vocabulary = reading.documents.tokens, reading.documents.vocabulary
        if self.design.shape and not self.spec.masked:
            first = np.sort(np.unique(reading.owner * len(vocabulary) + tokens, return_index=True)[1])
            bits = np.full(len(tokens), np.inf)
            bits[first] = speller.bits(vocabulary.take(tokens[first]), reading.owner[first])
            return bits
        words, which = np.unique(tokens, return_inverse=True)
        costs: Array = speller.bits(vocabulary.take(words))[which]
        return costs

    def uniform_bits(self, channel: int, sort: Array) -> Array:
        """The bits of a symbol with no counts, where the known symbols and one unknown are equally likely."""
        if not self.design.shape:
            return np.full(len(sort), np.log2(len(self.vocabulary) - 1))  # START is never predicted
        choices = (
            self._words_of_sort[sort] + 1
            if channel == 0
            else np.full(len(sort), self._words_of_sort[SYNTAX] + 2)
        )
        bits: Array = np.log2(choices)
        return bits

    @cached_property
    def _words_of_sort(self) -> Array:
        if self._project and self._project.corpus.vocabulary is self.vocabulary:
            return np.bincount(self._project.shapes.sort, minlength=4)
        return np.bincount(shapes_of(self.vocabulary, self._language).sort, minlength=4)

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self.vocabulary)

    def scopes(self, project: Corpus | None) -> Scopes:
        """The tables to score with, within a project."""
        if self._project and project is self._project.corpus:
            return self._scopes(self._project)
        return self._scopes(Reader(self.design, project) if project else None)

    def _scopes(self, project: Reader | None) -> Scopes:
        return Scopes(self._table, self.digests, project, self.design)

    def gate_examples(
        self, reader: Reader, random: np.random.Generator, progress: Progress = silent
    ) -> list[tuple[Array, Array]]:
        """Each channel's evidence and sides, for a sample of the training files that are left out in turn."""
        scopes = self._scopes(reader)
        examples: list[list[tuple[Array, Array]]] = [[] for _ in self.design.channels]
        indices = shown(progress, "Weighing contexts", _sample(reader.corpus, random))
        for _, reading, found in scopes.read(reader, indices, True):
            is_stranger = self.design.folders and random.random() < 0.25
            for channel, (events, evidence) in zip(examples, found, strict=True):
                kept = np.flatnonzero(reading.place[events.tokens] < _GATE_TOKENS_PER_DOCUMENT)
                if is_stranger:
                    hide_folder(evidence, events.shared.shape[1])
                channel.append((evidence[kept], events.side[kept]))
        return [
            (np.concatenate([e for e, _ in channel]), np.concatenate([s for _, s in channel]))
            for channel in examples
        ]

    def predictor(self, file: str, project: Corpus | None = None) -> MixturePredictor:
        return MixturePredictor(self, file, project)

    def to_arrays(self) -> tuple[dict[str, Array], dict[str, Any]]:
        assert isinstance(self.proposer, NgramModel)
        arrays = self.proposer.to_arrays()[0]
        arrays["counts"], used = self._table.to_array()
        arrays["digests"] = np.frombuffer(" ".join(sorted(self.digests)).encode(), np.uint8)
        return arrays | gate_arrays(self.gates), {"used": used}

    @classmethod
    def from_arrays(
        cls,
        spec: Spec,
        language: str | None,
        vocabulary: Vocabulary,
        arrays: dict[str, Array],
        facts: dict[str, Any],
    ) -> "MixtureModel":
        gates = stored_gates(spec, arrays)
        table = CountTable.from_array(arrays["counts"], int(facts["used"]))
        digests = frozenset(arrays["digests"].tobytes().decode().split())
        proposer = NgramModel.from_arrays(_PROPOSER, language, vocabulary, arrays)
        return cls(spec, str(language), vocabulary, table, digests, gates, proposer)


def gate_arrays(gates: Sequence[Gate]) -> dict[str, Array]:
    learned = ((channel, gate) for channel, gate in enumerate(gates) if isinstance(gate, LearnedGate))
    return {f"gate{channel}.{n}": layer for channel, gate in learned for n, layer in enumerate(gate.layers)}


def stored_gates(spec: Spec, arrays: dict[str, Array]) -> list[Gate]:
    """Undo `gate_arrays`."""
    if _has_fixed_gate(spec):
        return [ConfidenceGate(spec.order)]
    channels = range(len(design_of(spec).channels))
    return [LearnedGate([arrays[f"gate{channel}.{n}"] for n in range(3)]) for channel in channels]


def _has_fixed_gate(spec: Spec) -> bool:
    return spec.name == "cache" and not spec.masked


def _sample(corpus: Corpus, random: np.random.Generator) -> Iterator[int]:
    """Draw documents for the gates to learn from, folder by folder so that each folder is counted once."""
    folders: dict[str, list[list[int]]] = {}
    files = corpus.by_file()
    for number in random.permutation(len(files)).tolist():
        folders.setdefault(corpus.entries[files[number][0]].file.rpartition("/")[0], []).append(files[number])
    budget = _GATE_TOKENS
    for members in folders.values():
        share = max(_GATE_TOKENS_PER_FOLDER, _GATE_TOKENS // len(folders))
        for file in members:
            if min(share, budget) > 0:
                size = sum(min(corpus.entries[index].tokens, _GATE_TOKENS_PER_DOCUMENT) for index in file)
                share, budget = share - size, budget - size
                yield from file
