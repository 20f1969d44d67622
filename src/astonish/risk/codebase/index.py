"""Which files of a tree may hold some words. Nothing is parsed to find that out."""

from collections.abc import Iterable
from functools import cached_property, lru_cache

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.core.limits import MAX_SOURCE_BYTES
from astonish.history.changes import File
from astonish.history.edits.analysis import MISSING, TOO_LARGE
from astonish.history.git.commits import Commit
from astonish.history.opening import History
from astonish.syntax.document import Document
from astonish.syntax.outline.files import Outline
from astonish.syntax.source import Source

_BITS = 1 << 14  # of a file's Bloom filter, which has two for each word
_FILES_AT_ONCE, _FILES_WORTH_A_PROCESS = 500, 50
_IS_WORD = np.array([chr(byte).isalnum() or byte == ord("_") or byte > 127 for byte in range(256)])


class Text:
    """One version of a file."""

    def __init__(self, file: File, source: Source, document: Document | None = None) -> None:
        self.file, self.source, self._document = file, source, document

    @cached_property
    def language_to_read(self) -> tuple[str, str | None]:
        return self.file.content.language_to_read(self.source)

    @cached_property
    def outline(self) -> Outline | None:
        """Its outline, unless it is generated or otherwise left unread."""
        language, skipped = self.language_to_read
        return None if skipped else Outline(self.file.path, self.source, language, self._document)


class WordIndex:
    """Holds the product's files in one tree, and gets to another by replacing those that differ."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._tree: Commit | None = None
        self._slots: dict[str, int] = {}  # by path
        self._texts: list[Text | None] = []
        self._filters = np.zeros((_BITS // 8, 0), np.uint8)  # a column for each slot
        self._recent = lru_cache(maxsize=200)(self._read_one)

    def texts(self, tree: Commit | None) -> list[Text]:
        self._move_to(tree)
        return [text for text in self._texts if text]

    def holding(self, tree: Commit | None, words: Iterable[str]) -> list[Text]:
        """The files that have all the words, and a few that do not."""
        self._move_to(tree)
        is_held = np.ones(len(self._texts), bool)
        for word in words:
            for bit in _bits_of(word):
                is_held &= self._filters[bit // 8, : len(self._texts)] & (1 << bit % 8) > 0
        return [text for slot in np.flatnonzero(is_held).tolist() if (text := self._texts[slot])]

    def text_at(self, tree: Commit | None, path: str) -> Text | None:
        self._move_to(tree)
        return self._texts[self._slots[path]] if path in self._slots else None

    def text_of(self, file: File) -> Text | None:
        """Any version of a file. None if it is missing or too large."""
        text = self._texts[self._slots[file.path]] if file.path in self._slots else None
        return text if text and text.file == file else self._recent(file)

    def why_unread(self, file: File) -> str | None:
        if text := self.text_of(file):
            return text.language_to_read[1]
        if self._history.clone.read_blob(file.blob) is not None:
            return TOO_LARGE
        self._history.clone.gaps.note([file.blob])
        return MISSING

    def _read_one(self, file: File) -> Text | None:
        return _text(file, self._history.clone.read_blob(file.blob))

    def _move_to(self, tree: Commit | None) -> None:
        if tree is self._tree:
            return
        changes = self._history.changes
        if tree and self._tree and (move := changes.between([(self._tree, tree)])[0]).is_known:
            moved = (*move.files, *move.renames)
            gone, come = [file.old.path for file in moved if file.old], [file.new for file in moved]
        else:
            gone, come = list(self._slots), [*changes.files_in(tree)]
        for path in gone:
            if path in self._slots:
                self._texts[self._slots[path]] = None
        self._read([file for file in come if file and file.is_product])
        self._tree = tree

    def _read(self, files: list[File]) -> None:
        for start in range(0, len(files), _FILES_AT_ONCE):
            some = files[start : start + _FILES_AT_ONCE]
            if len(some) < _FILES_WORTH_A_PROCESS:
                texts = [self._recent(file) for file in some]
            else:
                contents = self._history.clone.objects.reader.read({file.blob for file in some})
                texts = [_text(file, contents.get(file.blob)) for file in some]
            for text in filter(None, texts):
                self._put(text)

    def _put(self, text: Text) -> None:
        slot = self._slots.setdefault(text.file.path, len(self._slots))
        if slot == len(self._texts):
            self._texts.append(None)
        if slot == self._filters.shape[1]:
            self._filters = np.pad(self._filters, ((0, 0), (0, max(slot, 64))))
        self._texts[slot], self._filters[:, slot] = text, _filter_of(text.source.text)


def _text(file: File, content: bytes | None) -> Text | None:
    return None if content is None or len(content) > MAX_SOURCE_BYTES else Text(file, Source.of(content))


@lru_cache(maxsize=100_000)
def _bits_of(word: str) -> list[int]:
    bits: list[int] = np.flatnonzero(np.unpackbits(_filter_of(word.encode()), bitorder="little")).tolist()
    return bits


def _filter_of(text: bytes) -> Array:
    return _fill(np.zeros(_BITS // 8, np.uint8), np.frombuffer(text, np.uint8), _IS_WORD)


@compiled
def _fill(bits: Array, text: Array, is_word: Array) -> Array:
    state = 0
    for offset in range(len(text) + 1):
        if offset < len(text) and is_word[text[offset]]:
            state = (state * 1_000_003 + int(text[offset])) & 0xFFFFFFFF | 1 << 32
        elif state:
            mixed = (state & 0xFFFFFFFF) * 0x61C88647 >> 20
            for bit in (mixed % _BITS, mixed // _BITS % _BITS):
                bits[bit // 8] |= 1 << bit % 8
            state = 0
    return bits
