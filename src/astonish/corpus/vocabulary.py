"""Distinct tokens, numbered in order of first appearance."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from astonish.core.arrays import Array, compiled

END, START, UNKNOWN = range(3)
RESERVED = (b"</s>", b"<s>", b"<unk>")  # every vocabulary begins with these, in KenLM's spelling
_RESERVED_TEXT = np.frombuffer(b"".join(RESERVED), np.uint8)
_RESERVED_OFFSETS = np.cumsum([0, *map(len, RESERVED)])


@dataclass(frozen=True)
class Vocabulary:
    text: Array  # the tokens' bytes, end to end
    offsets: Array
    hashes: Array  # 64 bits, by which tokens are compared

    @classmethod
    def of(cls, tokens: Iterable[bytes]) -> tuple["Vocabulary", Array]:
        tokens = list(tokens)
        offsets = np.cumsum([0, *map(len, tokens)])
        return cls.of_spans(np.frombuffer(b"".join(tokens), np.uint8), offsets[:-1], offsets[1:])

    @classmethod
    def of_spans(cls, text: Array, starts: Array, ends: Array) -> tuple["Vocabulary", Array]:
        """The vocabulary of `text[start:end]` for each span, and each span's number. An empty span is END."""
        starts, ends = starts.astype(np.int64, copy=False), ends.astype(np.int64, copy=False)
        text = text.view()
        text.flags.writeable = False  # one array type, and so one compilation
        reserved = _hash_spans(_RESERVED_TEXT, _RESERVED_OFFSETS[:-1], _RESERVED_OFFSETS[1:])
        numbers, hashes, first = _number(reserved, _hash_spans(text, starts, ends))
        lengths = ends[first] - starts[first]
        offsets = np.append(_RESERVED_OFFSETS, _RESERVED_OFFSETS[-1] + lengths.cumsum())
        return cls(np.append(_RESERVED_TEXT, text[ranges(starts[first], lengths)]), offsets, hashes), numbers

    @classmethod
    def merge(cls, parts: Sequence["Vocabulary"]) -> tuple["Vocabulary", list[Array]]:
        """One vocabulary, and for each part the new numbers of its tokens."""
        lengths = np.concatenate([np.diff(part.offsets) for part in parts])
        ends = lengths.cumsum()
        merged, numbers = cls.of_spans(np.concatenate([part.text for part in parts]), ends - lengths, ends)
        return merged, np.split(numbers, np.cumsum([len(part) for part in parts[:-1]]))

    def __len__(self) -> int:
        return len(self.hashes)

    def __getitem__(self, number: int) -> bytes:
        return self.text[self.offsets[number] : self.offsets[number + 1]].tobytes()

    def words(self) -> list[bytes]:
        text, offsets = self.text.tobytes(), self.offsets.tolist()
        return [text[start:end] for start, end in pairwise(offsets)]

    def take(self, numbers: Array) -> "Vocabulary":
        lengths = self.offsets[numbers + 1] - self.offsets[numbers]
        text = self.text[ranges(self.offsets[numbers], lengths)]
        return Vocabulary(text, np.append(0, lengths.cumsum()), self.hashes[numbers])

    def used_by(self, tokens: Array) -> tuple["Vocabulary", Array]:
        """Only the words that occur, and the tokens numbered anew."""
        used = np.zeros(len(self), bool)
        used[: len(RESERVED)] = used[tokens] = True
        if used.all():
            return self, tokens
        return self.take(np.flatnonzero(used)), (used.cumsum() - 1).astype(np.int32)[tokens]

    def find(self, hashes: Array) -> Array:
        """The number of each hashed token, or UNKNOWN."""
        order, ordered = self._by_hash
        place = np.minimum(np.searchsorted(ordered, hashes), len(self) - 1)
        return np.where(ordered[place] == hashes, order[place], UNKNOWN).astype(np.int32)

    def numbers_of(self, words: Iterable[bytes]) -> Array:
        """The numbers of those of the words that it has."""
        wanted = Vocabulary.of(words)[0].hashes[len(RESERVED) :]
        return np.flatnonzero(np.isin(self.hashes, wanted))

    def starting_with(self, prefix: bytes) -> Array:
        numbers = np.arange(len(RESERVED), len(self))
        numbers = numbers[np.diff(self.offsets)[numbers] >= len(prefix)]
        for position, byte in enumerate(prefix):
            numbers = numbers[self.text[self.offsets[numbers] + position] == byte]
        return numbers

    @cached_property
    def _by_hash(self) -> tuple[Array, Array]:
        order = np.argsort(self.hashes)
        return order, self.hashes[order]

    def to_arrays(self) -> dict[str, Array]:
        return {"words.text": self.text, "words.offsets": self.offsets, "words.hashes": self.hashes}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array]) -> "Vocabulary":
        text, offsets, hashes = (arrays[f"words.{name}"] for name in ("text", "offsets", "hashes"))
        in_order = offsets[0] == 0 and offsets[-1] == len(text) and (np.diff(offsets) >= 0).all()
        if not in_order or len(hashes) != len(offsets) - 1 or len(hashes) < len(RESERVED):
            raise ValueError("its vocabulary does not add up")
        return cls(text, offsets, hashes)


def ranges(starts: Array, lengths: Array) -> Array:
    """`arange(start, start + length)` for each pair, end to end."""
    ends = lengths.cumsum()
    indices: Array = np.arange(ends[-1] if len(ends) else 0) + (starts - ends + lengths).repeat(lengths)
    return indices


def numbered(hashes: Array) -> tuple[Array, Array, Array]:
    """Each hash's number, the distinct hashes, and where each first occurs. None may be 0."""
    return _number(np.empty(0, np.uint64), hashes)


@compiled
def _hash_spans(text: Array, starts: Array, ends: Array) -> Array:
    hashes = np.zeros(len(starts), np.uint64)
    for span in range(len(starts)):
        if starts[span] < ends[span]:
            value = np.uint64(0xCBF29CE484222325)
            for offset in range(starts[span], ends[span]):
                value = (value ^ np.uint64(text[offset])) * np.uint64(0x100000001B3)
            hashes[span] = (value ^ (value >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15) | np.uint64(1)
    return hashes


@compiled
def _number(reserved: Array, hashes: Array) -> tuple[Array, Array, Array]:
    """Each hash's number, the distinct hashes, and where those after the reserved ones first occur."""
    numbers, first = np.zeros(len(hashes), np.int32), np.empty(len(hashes), np.int64)
    distinct = np.empty(len(hashes) + len(reserved), np.uint64)
    count = len(reserved)
    distinct[:count] = reserved
    slots, mask = np.empty(0, np.int32), 0
    for span in range(len(hashes)):
        if 2 * count >= len(slots):
            slots = np.full(max(4 * len(slots), 1024), -1, np.int32)
            mask = len(slots) - 1
            for number in range(count):
                slot = int(np.int64(distinct[number] >> np.uint64(33))) & mask
                while slots[slot] >= 0:
                    slot = (slot + 1) & mask
                slots[slot] = number
        if hashes[span]:
            slot = int(np.int64(hashes[span] >> np.uint64(33))) & mask
            while slots[slot] >= 0 and distinct[slots[slot]] != hashes[span]:
                slot = (slot + 1) & mask
            if slots[slot] < 0:
                slots[slot], distinct[count], first[count - len(reserved)] = count, hashes[span], span
                count += 1
            numbers[span] = slots[slot]
    return numbers, distinct[:count].copy(), first[: count - len(reserved)].copy()
