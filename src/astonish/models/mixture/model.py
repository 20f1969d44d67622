"""Count models that mix many contexts and scopes: `cache`, `mix`, `tree`, and all masked-token models."""

from collections.abc import Iterator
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
from astonish.models.mixture.contexts import Events, Reading, design_of
from astonish.models.mixture.gates import ConfidenceGate, Gate, LearnedGate, mix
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
        proposer: NgramModel,
    ) -> None:
        self.spec, self.vocabulary, self.design = spec, vocabulary, design_of(spec)
        self.language: str | None = language
        self._language, self._table, self.digests, self._gates = language, table, digests, gates
        self._proposer = proposer  # the table cannot list what follows a context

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
        model._gates = (
            [ConfidenceGate(spec.order)] if _has_fixed_gate(spec) else model._fit_gates(reader, progress)
        )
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
        scopes = self._scopes(
            reader if project is corpus else Reader(self.design, project) if project else None
        )
        bits = Bits(np.zeros(len(corpus.tokens)), np.zeros(len(corpus.tokens)) if self.design.step else None)
        indices = shown(progress, "Scoring", in_path_order(corpus))
        for positions, reading, channels in scopes.read(reader, indices, left_out):
            spelling = self._spelling(speller, reading) if speller else None
            for channel, (events, evidence) in enumerate(channels):
                seen, escape = mix(self._gates[channel], evidence, events.side)
                places = positions[events.tokens]
                if bits.structure is not None and channel == 2:
                    bits.structure[places] = bits_of(
                        seen, escape, BITS_PER_NODE * reading.step_sizes[events.tokens]
                    )
                    continue
                sort = reading.shapes.sort[events.tokens]
                base = self._uniform_bits(channel, sort)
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

    def _uniform_bits(self, channel: int, sort: Array) -> Array:
        """With no counts, the known symbols and one unknown are equally likely."""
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
        return np.bincount(shapes_of(self.vocabulary, self._language).sort, minlength=4)

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self.vocabulary)

    def _scopes(self, project: Reader | None) -> Scopes:
        return Scopes(self._table, self.digests, project, self.design)

    def _fit_gates(self, reader: Reader, progress: Progress) -> list[Gate]:
        """On a sample of the training files, each left out of the counts in turn."""
        random, scopes = np.random.default_rng(self.spec.seed), self._scopes(reader)
        examples: list[list[tuple[Array, Array]]] = [[] for _ in self.design.channels]
        indices = shown(progress, "Weighing contexts", _sample(reader.corpus, random))
        for _, reading, found in scopes.read(reader, indices, True):
            is_stranger = self.design.folders and random.random() < 0.25
            for channel, (events, evidence) in zip(examples, found, strict=True):
                kept = np.flatnonzero(reading.place[events.tokens] < _GATE_TOKENS_PER_DOCUMENT)
                if is_stranger:
                    hide_folder(evidence, events.shared.shape[1])
                channel.append((evidence[kept], events.side[kept]))
        gates: list[Gate] = []
        for channel in examples:
            evidence, side = map(np.concatenate, zip(*channel, strict=True))
            gates.append(LearnedGate.fit(evidence, side, random))
        return gates

    def predictor(self, file: str, project: Corpus | None = None) -> "_Predictor":
        return _Predictor(self, file, project)

    def to_arrays(self) -> tuple[dict[str, Array], dict[str, Any]]:
        arrays = self._proposer.to_arrays()[0]
        arrays["counts"], used = self._table.to_array()
        arrays["digests"] = np.frombuffer(" ".join(sorted(self.digests)).encode(), np.uint8)
        for channel, gate in enumerate(self._gates):
            arrays |= {f"gate{channel}.{n}": layer for n, layer in enumerate(getattr(gate, "layers", ()))}
        return arrays, {"used": used}

    @classmethod
    def from_arrays(
        cls,
        spec: Spec,
        language: str | None,
        vocabulary: Vocabulary,
        arrays: dict[str, Array],
        facts: dict[str, Any],
    ) -> "MixtureModel":
        gates: list[Gate] = [ConfidenceGate(spec.order)]
        if not _has_fixed_gate(spec):
            channels = range(len(design_of(spec).channels))
            gates = [LearnedGate([arrays[f"gate{channel}.{n}"] for n in range(3)]) for channel in channels]
        table = CountTable.from_array(arrays["counts"], int(facts["used"]))
        digests = frozenset(arrays["digests"].tobytes().decode().split())
        proposer = NgramModel.from_arrays(_PROPOSER, language, vocabulary, arrays)
        return cls(spec, str(language), vocabulary, table, digests, gates, proposer)


class _Predictor:
    """Keeps the file's counts between calls, and changes them only from where the text differs."""

    def __init__(self, model: MixtureModel, file: str, project: Corpus | None) -> None:
        self._model = model
        self._scopes = model._scopes(Reader(model.design, project) if project else None)
        self._folders = self._scopes.tables_for(file)
        self._proposers = [model._proposer]
        if project and any(entry.digest not in model.digests for entry in project.entries):
            self._proposers.append(NgramModel.fit(_PROPOSER, project))
        self._own = CountTable()
        self._counted: list[tuple[Array, Array]] = []

    def likely(self, before: Corpus) -> Vocabulary:
        return Vocabulary.merge([before.vocabulary, *(model.likely(before) for model in self._proposers)])[0]

    def probabilities(self, before: Corpus, candidates: Vocabulary) -> Array:
        model, last = self._model, len(before.tokens) - 1
        reading = Reader(model.design, before).read([0])
        shapes = shapes_of(candidates, before.language)
        past = np.arange(last)
        self._recount(
            reading.token_events(past, reading.word[:last], type(shapes)(*(s[:last] for s in reading.shapes)))
        )
        probability = np.ones(len(candidates))
        for channel, events in enumerate(
            reading.token_events(np.full(len(candidates), last), candidates.hashes, shapes)
        ):
            evidence = self._scopes.evidence(
                events, self._folders, self._own.evidence(events.contexts, events.symbols)
            )
            base = model._uniform_bits(channel, shapes.sort[events.tokens])
            probability[events.tokens] *= np.exp2(
                -bits_of(*mix(model._gates[channel], evidence, events.side), base)
            )
        return probability

    def _recount(self, channels: list[Events]) -> None:
        now = [(events.contexts, events.symbols) for events in channels]
        for (contexts, symbols), (old_contexts, old_symbols) in zip(
            now, self._counted or [(c[:0], s[:0]) for c, s in now], strict=True
        ):
            size = min(len(symbols), len(old_symbols))
            same = np.append(
                (symbols[:size] == old_symbols[:size]) & (contexts[:size] == old_contexts[:size]).all(axis=1),
                False,
            ).argmin()
            self._own.add(old_contexts[same:], old_symbols[same:], -1)
            self._own.add(contexts[same:], symbols[same:], 1)
        self._counted = now


def _has_fixed_gate(spec: Spec) -> bool:
    return spec.name == "cache" and not spec.masked


def _sample(corpus: Corpus, random: np.random.Generator) -> Iterator[int]:
    """Folder by folder, so that each folder is counted once."""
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
