"""Distinct tokens, numbered in order of first appearance."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

import numpy as np

from astonish.core.arrays import Array, compiled, helper, inlined, prefetch

END, START, UNKNOWN = range(3)
RESERVED = (b"</s>", b"<s>", b"<unk>")  # every vocabulary begins with these, in KenLM's spelling
_RESERVED_TEXT = np.frombuffer(b"".join(RESERVED), np.uint8)
_RESERVED_OFFSETS = np.cumsum([0, *map(len, RESERVED)])
EMPTY_HASH = np.uint64(0xCBF29CE484222325)  # of a word before its first byte
_AHEAD = 8  # words whose slots are being fetched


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
        text = read_only(text)
        numbers, hashes, first = numbered_words(_hash_spans(text, starts, ends))
        return cls.of_first_uses(text, starts[first], ends[first], hashes), numbers

    @classmethod
    def of_first_uses(cls, text: Array, starts: Array, ends: Array, hashes: Array) -> "Vocabulary":
        """The vocabulary whose words, after the reserved ones, are these spans. `hashes` has them all."""
        offsets = np.append(_RESERVED_OFFSETS, _RESERVED_OFFSETS[-1] + (ends - starts).cumsum())
        return cls(np.append(_RESERVED_TEXT, _joined(text, starts, ends)), offsets, hashes)

    @classmethod
    def merge(cls, parts: Sequence["Vocabulary"]) -> tuple["Vocabulary", list[Array]]:
        """One vocabulary, and for each part the new numbers of its tokens."""
        lengths = np.concatenate([np.diff(part.offsets) for part in parts])
        numbers, hashes, first = numbered_words(np.concatenate([part.hashes for part in parts]))
        ends, text = lengths.cumsum()[first], np.concatenate([part.text for part in parts])
        merged = cls.of_first_uses(text, ends - lengths[first], ends, hashes)
        return merged, np.split(numbers, np.cumsum([len(part) for part in parts[:-1]]))

    def __len__(self) -> int:
        return len(self.hashes)

    def __getitem__(self, number: int) -> bytes:
        return self.text[self.offsets[number] : self.offsets[number + 1]].tobytes()

    def words(self) -> list[bytes]:
        text, offsets = self.text.tobytes(), self.offsets.tolist()
        return [text[start:end] for start, end in pairwise(offsets)]

    def take(self, numbers: Array) -> "Vocabulary":
        starts, ends = self.offsets[numbers], self.offsets[numbers + 1]
        text = _joined(self.text, starts, ends)
        return Vocabulary(text, np.append(0, (ends - starts).cumsum()), self.hashes[numbers])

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


def numbered_words(hashes: Array) -> tuple[Array, Array, Array]:
    """As `numbered`, but the reserved words come first and have no first occurrence. A hash of 0 is END."""
    return _number(_reserved_hashes(), hashes)


def read_only(array: Array) -> Array:
    """A view that cannot be written to, so that a loop is compiled for one type of array and not for two."""
    view = array.view()
    view.flags.writeable = False
    return view


@cache
def _reserved_hashes() -> Array:
    return _hash_spans(_RESERVED_TEXT, _RESERVED_OFFSETS[:-1], _RESERVED_OFFSETS[1:])


@inlined
def with_byte(unfinished: np.uint64, byte: int) -> np.uint64:
    """One step of a word's hash, which is FNV-1a."""
    return (unfinished ^ np.uint64(byte)) * np.uint64(0x100000001B3)


@inlined
def finished(unfinished: np.uint64) -> np.uint64:
    """A word's hash, once it has all its bytes. It is never 0."""
    return (unfinished ^ (unfinished >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15) | np.uint64(1)


@compiled
def _hash_spans(text: Array, starts: Array, ends: Array) -> Array:
    hashes = np.zeros(len(starts), np.uint64)
    for span in range(len(starts)):
        if starts[span] < ends[span]:
            value = EMPTY_HASH
            for offset in range(starts[span], ends[span]):
                value = with_byte(value, text[offset])
            hashes[span] = finished(value)
    return hashes


def _joined(text: Array, starts: Array, ends: Array) -> Array:
    return _copy_spans(
        read_only(text), starts.astype(np.int64, copy=False), ends.astype(np.int64, copy=False)
    )


@compiled
def _copy_spans(text: Array, starts: Array, ends: Array) -> Array:
    joined, size = np.empty((ends - starts).sum(), np.uint8), 0
    for span in range(len(starts)):
        for offset in range(starts[span], ends[span]):
            joined[size] = text[offset]
            size += 1
    return joined


@compiled
def _number(reserved: Array, hashes: Array) -> tuple[Array, Array, Array]:
    """Each hash's number, the distinct hashes, and where those after the reserved ones first occur."""
    numbers, first = np.empty(len(hashes), np.int32), np.empty(len(hashes) + len(reserved), np.int64)
    distinct = np.empty(len(first), np.uint64)
    done, count, size = 0, len(reserved), 256
    distinct[:count] = reserved
    while size < len(hashes) // 8:  # few texts have fewer distinct words than that calls for
        size *= 2
    while done < len(hashes):
        slots = np.zeros((size, 2), np.uint64)  # a hash and its number
        for number in range(count):
            slot = _slot_of(slots, distinct[number])
            slots[slot, 0], slots[slot, 1] = distinct[number], number
        done, count = _number_until_full(slots, hashes, done, count, numbers, distinct, first)
        size *= 4
    return numbers, distinct[:count].copy(), first[len(reserved) : count].copy()


@inlined
def _home(slots: Array, key: np.uint64) -> np.uint64:
    return (key >> np.uint64(33)) & np.uint64(len(slots) - 1)


@inlined
def _slot_of(slots: Array, key: np.uint64) -> np.uint64:
    slot = _home(slots, key)
    while slots[slot, 0] != key and slots[slot, 0] != 0:
        slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
    return slot


@helper
def _number_until_full(
    slots: Array, hashes: Array, start: int, count: int, numbers: Array, distinct: Array, first: Array
) -> tuple[int, int]:
    """Number the hashes from `start` on. Returns how many are done, and how many are distinct."""
    end_hash = distinct[END]
    for place in range(start, len(hashes)):
        prefetch(slots, _home(slots, hashes[min(place + _AHEAD, len(hashes) - 1)]))
        key = hashes[place] if hashes[place] else end_hash
        slot = _slot_of(slots, key)
        if not slots[slot, 0]:
            if 2 * count >= len(slots):
                return place, count
            slots[slot, 0], slots[slot, 1], distinct[count], first[count] = key, count, key, place
            count += 1
        numbers[place] = slots[slot, 1]
    return len(hashes), count
