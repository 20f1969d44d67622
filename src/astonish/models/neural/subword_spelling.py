"""Spelling a masked token that is new to its document, from the subwords of all the code around it."""

from collections.abc import Iterator
from posixpath import dirname

import numpy as np

from astonish.core.arrays import Array, compiled, in_batches
from astonish.corpus.arrays import Corpus
from astonish.corpus.vocabulary import Vocabulary, ranges
from astonish.models.counts import CountTable, bits_of, combine
from astonish.models.mixture.gates import LearnedGate, mix
from astonish.models.mixture.shapes import SYNTAX, shapes_of
from astonish.models.subwords import BREAK, LOWER, SYMBOLS, spell_out

_CONTEXTS, _WITHOUT_PLACE = 14, 12  # a place tells of its neighbours, one of which may be the masked token
_LONGEST_EXAMPLE, _LONGEST_WORD, _BYTES_AT_ONCE = 400, 10_000, 30_000
_LEARNED_BYTES, _FOLDER_BYTES, _GATE_SYMBOLS = 1_500_000, 300_000, 250_000


class _Text:
    """A corpus's tokens as symbols in contexts."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus, self._spelled = corpus, spell_out(corpus.vocabulary)
        shapes = shapes_of(corpus.vocabulary, corpus.language)
        self.sort, self._style = shapes.sort, shapes.style
        self.lengths = np.diff(corpus.vocabulary.offsets)
        self.is_example = (self.sort != SYNTAX) & (self.lengths <= _LONGEST_EXAMPLE)

    def positions(self, documents: list[int]) -> Array:
        return ranges(self.corpus.starts[documents], np.diff(self.corpus.starts)[documents])

    def first_uses(self, positions: Array, budget: int) -> Array:
        """Find where words are first used.

        Of the words that are worth learning from, up to so many bytes; a fair sample, by their hashes.
        """
        words, first = np.unique(self.corpus.tokens[positions], return_index=True)
        words, first = words[self.is_example[words]], first[self.is_example[words]]
        order = np.argsort(self.corpus.vocabulary.hashes[words])
        chosen: Array = positions[first[order][self.lengths[words[order]].cumsum() <= budget]]
        return chosen

    def places(self, positions: Array) -> Array:
        """The styles of the tokens on either side. An END stands before the first and after the last."""
        tokens = self.corpus.tokens
        return self._style[tokens.take(positions[:, None] + [-1, 1], mode="wrap")]

    def events(self, positions: Array) -> tuple[Array, Array, Array, Array]:
        words = self.corpus.tokens[positions]
        return _events(*self._spelled, words, self.sort[words], self.places(positions))


class SubwordSpeller:
    def __init__(self, words: Vocabulary, sort: Array, places: Array, gate: LearnedGate) -> None:
        self._words, self._sort, self._places, self._gate = words, sort, places, gate
        self._spelled, self._table = spell_out(words), CountTable()
        for part in np.array_split(np.arange(len(words)), len(words) // 5000 + 1):
            self._count(part, 1)

    @classmethod
    def fit(cls, corpus: Corpus, random: np.random.Generator) -> "SubwordSpeller":
        """The gate learns on words that only one file has, with that file left out."""
        text, files = _Text(corpus), corpus.by_file()
        learned = text.first_uses(np.arange(len(corpus.tokens)), _LEARNED_BYTES)
        words = corpus.tokens[learned]
        speller = cls(corpus.vocabulary.take(words), text.sort[words], text.places(learned), LearnedGate([]))
        number = np.full(len(corpus.vocabulary), -1)
        number[words] = np.arange(len(words))
        spread = corpus.files_using()
        wanted = (spread == 1)[corpus.tokens] & text.is_example[corpus.tokens] & once_in_document(corpus)
        examples = [(np.zeros((0, 2 * _CONTEXTS + _WITHOUT_PLACE, 3), np.int32), np.zeros(0, np.uint8))]
        share = _GATE_SYMBOLS / max(1.4 * text.lengths[corpus.tokens[wanted]].sum(), 1)
        sample = [file for file in files if random.random() < share]
        for file, folder in _with_folders(text, sample, text):
            own = np.unique(corpus.tokens[text.positions(file)])
            own = number[own[(spread[own] == 1) & (number[own] >= 0)]]
            speller._count(own, -1)
            folder = folder if random.random() < 0.85 else CountTable()  # as for a file far from any other
            examples += [found[2:] for found in speller._evidence(text, file, wanted, folder)]
            speller._count(own, 1)
        evidence, side = map(np.concatenate, zip(*examples, strict=True))
        speller._gate = LearnedGate.fit(evidence[: 2 * _GATE_SYMBOLS], side[: 2 * _GATE_SYMBOLS], random)
        return speller

    def bits(self, corpus: Corpus, wanted: Array, project: Corpus | None) -> Array:
        """Give the bits to spell tokens.

        For each wanted token, whose word must occur only once in its document; infinite for the rest.

        A word of more than 10,000 bytes is not spelled either.
        """
        text, bits = _Text(corpus), np.full(len(corpus.tokens), np.inf)
        around = text if project is corpus else _Text(project) if project else None
        for file, folder in _with_folders(text, corpus.by_file(), around):
            for positions, starts, evidence, side in self._evidence(text, file, wanted, folder):
                each = bits_of(*mix(self._gate, evidence, side), np.log2(SYMBOLS))
                bits[positions] = np.add.reduceat(each, starts[:-1])
        return bits

    def _count(self, words: Array, times: int) -> None:
        self._table.add(*_events(*self._spelled, words, self._sort[words], self._places[words])[:2], times)

    def _evidence(
        self, text: _Text, documents: list[int], wanted: Array, folder: CountTable
    ) -> Iterator[tuple[Array, Array, Array, Array]]:
        tokens = text.corpus.tokens
        for index in documents:
            everywhere = text.positions([index])
            everywhere = everywhere[text.lengths[tokens[everywhere]] <= _LONGEST_WORD]
            if not len(positions := everywhere[wanted[everywhere]]):
                continue
            own, distinct = CountTable(), everywhere[np.unique(tokens[everywhere], return_index=True)[1]]
            for part in in_batches(distinct, text.lengths[tokens[distinct]], _BYTES_AT_ONCE):
                contexts, symbols, _, _ = text.events(part)
                own.add(np.ascontiguousarray(contexts[:, :_WITHOUT_PLACE]), symbols, 1)
            for part in in_batches(positions, text.lengths[tokens[positions]], _BYTES_AT_ONCE):
                contexts, symbols, side, starts = text.events(part)
                local, in_turn = np.ascontiguousarray(contexts[:, :_WITHOUT_PLACE]), []
                for word in map(slice, starts[:-1].tolist(), starts[1:].tolist()):
                    # The word is taken out, and comes back a symbol at a time.
                    own.add(local[word], symbols[word], -1)
                    in_turn.append(own.evidence_in_turn(local[word], symbols[word]))
                    own.add(local[word][-1:], symbols[word][-1:], 1)
                wider = [table.evidence(contexts, symbols) for table in (self._table, folder)]
                yield part, starts, np.concatenate([*wider, np.concatenate(in_turn)], axis=1), side

    def to_arrays(self) -> dict[str, Array]:
        arrays = self._words.to_arrays() | {"sort": self._sort, "places": self._places}
        return arrays | {f"gate{number}": layer for number, layer in enumerate(self._gate.layers)}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array]) -> "SubwordSpeller":
        words = Vocabulary(*(arrays[f"words.{name}"] for name in ("text", "offsets", "hashes")))
        return cls(
            words, arrays["sort"], arrays["places"], LearnedGate([arrays[f"gate{n}"] for n in range(3)])
        )


def once_in_document(corpus: Corpus) -> Array:
    keys = np.arange(len(corpus)).repeat(np.diff(corpus.starts)) * len(corpus.vocabulary) + corpus.tokens
    _, which, counts = np.unique(keys, return_inverse=True, return_counts=True)
    once: Array = counts[which] == 1
    return once


def _with_folders(
    text: _Text, files: list[list[int]], project: _Text | None
) -> Iterator[tuple[list[int], CountTable]]:
    """Each file, with the counts of the project's other files in its folder, less any copies of it."""
    theirs: dict[str, list[int]] = {}
    for index, entry in enumerate(project.corpus.entries if project else ()):
        theirs.setdefault(dirname(entry.file), []).append(index)
    ours: dict[str, list[list[int]]] = {}
    for file in files:
        ours.setdefault(dirname(text.corpus.entries[file[0]].file), []).append(file)
    for folder, members in ours.items():
        table = CountTable()
        if not (project and folder in theirs):
            yield from ((file, table) for file in members)
            continue
        corpus, everywhere = project.corpus, project.positions(theirs[folder])
        learned = project.first_uses(everywhere, _FOLDER_BYTES)
        table.add(*project.events(learned)[:2], 1)
        for file in members:
            own = [text.corpus.entries[index] for index in file]
            digests = {entry.digest for entry in own}
            same = [
                n
                for n in theirs[folder]
                if corpus.entries[n].file == own[0].file or corpus.entries[n].digest in digests
            ]
            # Words first seen in this file go. Those that another file has too come back from there.
            gone = learned[np.isin(learned, project.positions(same))] if same else learned[:0]
            rest = project.positions(sorted({*theirs[folder]} - {*same})) if same else learned[:0]
            back = project.first_uses(rest[np.isin(corpus.tokens[rest], corpus.tokens[gone])], _FOLDER_BYTES)
            swaps = [(project.events(positions)[:2], times) for positions, times in ((gone, -1), (back, 1))]
            for events, times in swaps:
                table.add(*events, times)
            yield file, table
            for events, times in swaps:
                table.add(*events, -times)


@compiled
def _events(
    spelled: Array, offsets: Array, words: Array, sort: Array, places: Array
) -> tuple[Array, Array, Array, Array]:
    """Contexts, symbols, a hint for the gate, and where each word's events begin."""
    starts = np.zeros(len(words) + 1, np.int64)
    starts[1:] = (offsets[words + 1] - offsets[words]).cumsum()
    contexts, symbols = np.empty((starts[-1], _CONTEXTS), np.uint64), np.empty(starts[-1], np.uint64)
    side, zero, one = np.empty(starts[-1], np.uint8), np.uint64(0), np.uint64(1)
    for number, word in enumerate(words):
        kind = np.uint64(sort[number])
        whole = recent = marks = letters = before = earlier = opening = zero
        state = 0  # at the start, between subwords, at a subword's first letter, or further in
        for at in range(starts[number], starts[number + 1]):
            row, inside = contexts[at], state >= 2
            case = zero if inside else marks & np.uint64(0x3FFFF)
            row[0] = combine(kind, np.uint64(state))
            row[1] = (recent & np.uint64(0x1FF)) if state != 2 else zero
            row[2] = recent & np.uint64(0x3FFFF)
            row[3] = recent & np.uint64(0x7FFFFFF)
            row[4] = recent & np.uint64(0x1FFFFFFFFFFF)
            row[5] = letters if inside else combine(case, kind)
            row[6] = combine(combine(letters, before), zero if inside else marks & np.uint64(0x1FF))
            row[7] = combine(combine(row[6], earlier), case)
            row[8] = combine(whole, kind)
            row[9] = combine(combine(letters, kind), marks & np.uint64(0x3FFFF))
            row[10] = combine(combine(opening, marks & np.uint64(0xFFFFFFFFF)), np.uint64(state))
            row[11] = recent
            row[12] = combine(row[8], places[number, 0])
            row[13] = combine(
                combine(combine(row[9], places[number, 0]), places[number, 1]), np.uint64(before == 0)
            )
            for context in range(_CONTEXTS):
                row[context] = combine(combine(np.uint64(context), np.uint64(inside)), row[context])
            symbol = spelled[offsets[word] + at - starts[number]]
            symbols[at], side[at] = symbol, 4 * sort[number] + state
            whole = combine(whole, symbols[at])
            opening = opening if opening else symbols[at]
            if symbol == BREAK:
                letters, before, earlier, state = zero, letters, before, 1
            elif inside:
                letters, state = combine(letters, symbols[at]), 3
            else:
                marks, state = marks << np.uint64(9) | symbols[at], 2 if symbol >= LOWER else 1
            if symbol < LOWER or symbol == BREAK:
                recent = (recent << np.uint64(10) >> one) | symbols[at]
    return contexts, symbols, side, starts
