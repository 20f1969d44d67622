"""Text as a corpus: a sentence a line, split on white space."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.core.errors import AstonishError
from astonish.core.files import read_limited
from astonish.core.jobs import worker_count
from astonish.core.limits import MAX_TEXT_BYTES
from astonish.corpus.arrays import TEXT, Corpus, Entry, digest_of
from astonish.corpus.encoding import NO_TREE, SPACES
from astonish.corpus.vocabulary import EMPTY_HASH, END, START, Vocabulary, finished, numbered_words, with_byte
from astonish.syntax.code import Category
from astonish.syntax.decoding import as_utf8

_LETTERS = np.array([byte > 127 or bytes([byte]).isalnum() for byte in range(256)])
_NEWLINE = ord("\n")
_TEXT_AT_ONCE = 1 << 21


def read_text(path: Path) -> bytes:
    content = read_limited(path, MAX_TEXT_BYTES)
    if b"\0" in content[:2000] and b"\0" in (content := as_utf8(content))[:2000]:
        raise AstonishError(f"{path} is binary, and not text")
    content = content.removeprefix(b"\xef\xbb\xbf")
    return content if b"\n" in content else content.replace(b"\r", b"\n")


def encode_text(content: bytes, entry: Entry, jobs: int | None = 1) -> Corpus:
    """Encode some text, which must not be empty, as one document."""
    cuts = [0]
    while cuts[-1] < len(content):
        cuts.append(content.find(b"\n", cuts[-1] + _TEXT_AT_ONCE) + 1 or len(content))
    text = np.frombuffer(content, np.uint8)
    with ThreadPoolExecutor(worker_count(jobs)) as threads:
        each = threads.map if len(cuts) > 2 else map
        words, parts, lines = zip(
            *each(_sentences, (text[start:end] for start, end in pairwise(cuts))), strict=True
        )
        vocabulary, numbers = Vocabulary.merge(words)
        starts, first_lines = np.cumsum([0, *map(len, parts)]), np.cumsum([1, *lines])
        tokens, line = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.int32)
        category, categories = (
            np.empty(starts[-1], np.uint8),
            _categories(vocabulary.text, vocabulary.offsets),
        )

        def place(index: int) -> None:
            span = slice(*starts[index : index + 2])
            _renumber(
                parts[index],
                numbers[index],
                categories,
                first_lines[index],
                tokens[span],
                line[span],
                category[span],
            )

        list(each(place, range(len(parts))))
    entry = entry._replace(digest=digest_of(vocabulary, tokens), tokens=len(tokens), lines=sum(lines))
    return Corpus(
        TEXT, [entry], vocabulary, tokens, category, line, np.zeros(len(tokens), np.uint8), *NO_TREE
    )


def _sentences(text: Array) -> tuple[Vocabulary, Array, int]:
    """The vocabulary, the tokens and the number of lines of some whole lines."""
    hashes, ends = _hash_words(text)
    tokens, distinct, first = numbered_words(hashes)
    lines = len(hashes) - int(np.count_nonzero(hashes))
    if (
        np.count_nonzero(tokens <= START) > lines
    ):  # sentences that carry their own markers, which line ends say too
        tokens = tokens[(tokens > START) | (hashes == 0)]
    return (
        Vocabulary.of_first_uses(text, _word_starts(text, ends[first]), ends[first], distinct),
        tokens,
        lines,
    )


@compiled
def _hash_words(text: Array) -> tuple[Array, Array]:
    """Each word's hash and where it ends, with a hash of 0 for the end of each line.

    Nothing here branches, since no processor can guess where a word ends: all is written, and only some kept.
    """
    most = len(text) + 3  # pages that are never written cost nothing
    hashes, ends = np.empty(most, np.uint64), np.empty(most, np.int32)
    count, value, was_in_word, one = np.uint64(0), EMPTY_HASH, False, np.uint64(1)
    for offset in range(len(text)):
        byte = text[offset]
        is_in_word = not SPACES[byte]
        hashes[count], ends[count] = finished(value), offset
        count += np.uint64(was_in_word & (not is_in_word))
        hashes[count] = 0
        count += np.uint64(byte == _NEWLINE)
        value = EMPTY_HASH ^ ((with_byte(value, byte) ^ EMPTY_HASH) & (np.uint64(0) - np.uint64(is_in_word)))
        was_in_word = is_in_word
    if was_in_word:
        hashes[count], ends[count] = finished(value), len(text)
        count += one
    if text[-1] != _NEWLINE:
        hashes[count] = 0
        count += one
    return hashes[:count], ends[:count]


@compiled
def _word_starts(text: Array, ends: Array) -> Array:
    starts = ends.copy()
    for word in range(len(ends)):
        while starts[word] and not SPACES[text[starts[word] - 1]]:
            starts[word] -= 1
    return starts


@compiled
def _categories(text: Array, offsets: Array) -> Array:
    """A word with a letter or a digit is a name, and any other is a separator."""
    categories = np.full(len(offsets) - 1, Category.SEPARATOR.value, np.uint8)
    for word in range(END + 1, len(categories)):
        for offset in range(offsets[word], offsets[word + 1]):
            if _LETTERS[text[offset]]:
                categories[word] = Category.NAME.value
                break
    return categories


@compiled
def _renumber(
    part: Array,
    numbers: Array,
    categories: Array,
    first_line: int,
    tokens: Array,
    line: Array,
    category: Array,
) -> None:
    """Fill in the last three arrays, for a part of the text whose words have new `numbers`."""
    own_categories = categories[numbers]
    for place in range(len(part)):
        word = np.uint32(part[place])
        tokens[place], category[place], line[place] = numbers[word], own_categories[word], first_line
        first_line += word == END
