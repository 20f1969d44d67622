"""N-gram models in the ARPA text format."""

import gzip
import re
from pathlib import Path
from urllib.parse import unquote_to_bytes

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.core.errors import AstonishError
from astonish.core.files import replacing
from astonish.core.limits import MAX_ORDER
from astonish.corpus.arrays import TEXT
from astonish.corpus.encoding import SPACES
from astonish.corpus.text import read_text
from astonish.corpus.vocabulary import RESERVED, START, UNKNOWN, Vocabulary
from astonish.models.ngram.estimation import Level
from astonish.models.ngram.model import NgramModel
from astonish.models.protocol import Spec

_LOG10_OF_2 = np.log10(2)
_NEVER = -99.0  # the format's logarithm of zero
_UNLISTED = -100.0  # as KenLM prices <unk> when a file lacks it
_ROWS_AT_ONCE = 200_000
# Tokens of code can hold white space, which the format cannot. This comment says that they are escaped.
_CODE_NOTE = re.compile(rb"^# Tokens of (\S+), percent-encoded", re.MULTILINE)


def write_arpa(model: NgramModel, path: Path) -> None:
    words = model.vocabulary.words()
    note = ""
    if model.language not in (TEXT, None):
        words = [re.sub(rb"[\x00-\x20%]", lambda found: b"%%%02X" % found[0][0], word) for word in words]
        note = f"# Tokens of {model.language}, percent-encoded\n"
    spelled = np.array(words, object)
    levels = [model.level(order)[1] for order in range(1, model.spec.order + 1)]
    counts = "".join(f"ngram {order}={len(level.word)}\n" for order, level in enumerate(levels, 1))
    with (
        replacing(path) as unfinished,
        gzip.open(unfinished, "wb", 3) if path.suffix == ".gz" else unfinished.open("wb") as out,
    ):
        out.write(f"{note}\\data\\\n{counts}".encode())
        for order, level in enumerate(levels, 1):
            out.write(b"\n\\%d-grams:\n" % order)
            row = b"%.7g\t" + b" ".join([b"%s"] * order) + (b"\t%.7g\n" if order < len(levels) else b"\n")
            for start in range(0, len(level.word), _ROWS_AT_ONCE):
                context, word, probability, backoff = (part[start : start + _ROWS_AT_ONCE] for part in level)
                columns = [spelled[word], *([_to_text(backoff)] if order < len(levels) else [])]
                for table in reversed(model.tables[: order - 1]):
                    context, word = table[context, :2].T
                    columns.insert(0, spelled[word])
                out.write(b"".join(map(row.__mod__, zip(_to_text(probability), *columns, strict=True))))
        out.write(b"\n\\end\\\n")


def _to_text(log2: Array) -> list[float]:
    values: list[float] = np.maximum(log2 * _LOG10_OF_2, _NEVER).tolist()
    return values


def read_arpa(path: Path) -> NgramModel:
    content = read_text(path)
    marks = list(re.finditer(rb"\n[ \t]*\\(?:(\d+)-grams:|end\\)[ \t\r]*(?=\n|\Z)", content))
    header = content[: marks[0].start()] if marks else content[:10_000]
    counts = [int(count) for count in re.findall(rb"ngram +\d+ *= *(\d{1,12})", header)]
    if b"\\data\\" not in header or not 1 <= len(counts) <= MAX_ORDER:
        raise AstonishError(f"{path} has no ARPA header with orders 1 to at most {MAX_ORDER}")
    if [mark[1] for mark in marks] != [*(b"%d" % order for order in range(1, len(counts) + 1)), None]:
        raise AstonishError(
            f"{path} is truncated, or lacks a section: it needs orders 1 to {len(counts)} and \\end\\"
        )
    note = _CODE_NOTE.search(header)
    for order, count in enumerate(counts, 1):
        section = _Section(path, content, marks[order - 1].end(), marks[order].start(), order, count)
        if order == 1:
            written, numbers = section.words(0)
            vocabulary = Vocabulary.of(map(unquote_to_bytes, written.words()))[0] if note else written
            section.require(np.unique(numbers, return_index=True)[1], "this word is listed twice")
            if len(vocabulary) != len(written):
                raise AstonishError(f"{path} lists one token under two spellings")
            model = NgramModel(
                Spec("ngram", len(counts)), note[1].decode(errors="replace") if note else None, vocabulary, []
            )
            probability, backoff = np.zeros((2, len(written)), np.float32)
            probability[: len(RESERVED)] = _UNLISTED / _LOG10_OF_2
            probability[numbers], backoff[numbers] = section.probability, section.backoff
            probability[START] = -np.inf
            model.add_level(
                Level(
                    np.zeros(len(written), np.int32),
                    np.arange(len(written), dtype=np.int32),
                    probability,
                    backoff,
                )
            )
            continue
        context = section.known_words(0, written)
        for length in range(2, order):
            context = model.find(length, context, section.known_words(length - 1, written))
        section.require(np.flatnonzero(context >= 0), "its context is not among the shorter n-grams")
        model.add_level(
            Level(context, section.known_words(order - 1, written), section.probability, section.backoff)
        )
    return model


class _Section:
    def __init__(self, path: Path, content: bytes, start: int, end: int, order: int, count: int) -> None:
        self._path, self._first_line = path, content.count(b"\n", 0, start)
        self._text = np.frombuffer(content, np.uint8)[start:end]
        starts, ends, lines = _split_words(self._text)
        self._starts, self._ends = starts[starts < ends], ends[starts < ends]
        self._lines, self._first, fields = np.unique(
            lines[starts < ends], return_index=True, return_counts=True
        )
        self.require(
            np.flatnonzero((fields == order + 1) | (fields == order + 2)),
            f"expected a number and {order} word(s)",
        )
        if len(fields) != count:
            raise AstonishError(f"{path} promises {count:,} {order}-grams and has {len(fields):,}")
        self.probability = self._numbers(self._first)
        self.require(np.flatnonzero(self.probability <= 1e-4), "a probability is above 1, or not a number")
        self.backoff = np.where(
            fields == order + 2, self._numbers(self._first + fields - 1, fields == order + 2), np.float32(0)
        )
        self.require(np.flatnonzero(self.backoff < np.inf), "the back-off is not a number")

    def require(self, good_rows: Array, problem: str) -> None:
        if len(good_rows) < len(self._lines):
            line = self._first_line + np.delete(self._lines, good_rows)[0]
            raise AstonishError(f"{self._path}, line {line}: {problem}")

    def words(self, column: int) -> tuple[Vocabulary, Array]:
        return self._fields(self._first + 1 + column)

    def known_words(self, column: int, vocabulary: Vocabulary) -> Array:
        found, numbers = self.words(column)
        known: Array = vocabulary.find(found.hashes)[numbers]
        self.require(
            np.flatnonzero((known != UNKNOWN) | (numbers == UNKNOWN)), "a word is not among the unigrams"
        )
        return known

    def _fields(self, places: Array) -> tuple[Vocabulary, Array]:
        return Vocabulary.of_spans(self._text, self._starts[places], self._ends[places])

    def _numbers(self, places: Array, present: Array | bool = True) -> Array:
        found, numbers = self._fields(np.where(present, places, self._first))
        with np.errstate(over="ignore"):
            values: Array = (np.array(list(map(_to_number, found.words()))) / _LOG10_OF_2).astype(np.float32)[
                numbers
            ]
        return values


def _to_number(text: bytes) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan


@compiled
def _split_words(text: Array) -> tuple[Array, Array, Array]:
    """Each word's start, end and line. Each line ends with an empty span."""
    most = len(text) + 2  # pages that are never written cost nothing
    starts, ends, lines = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.int32)
    count, line, offset = 0, 1, 0
    while offset < len(text):
        start = offset
        while offset < len(text) and not SPACES[text[offset]]:
            offset += 1
        if offset > start:
            starts[count], ends[count], lines[count] = start, offset, line
            count += 1
        if offset >= len(text) - 1 or text[offset] == ord("\n"):
            starts[count], ends[count], lines[count] = 0, 0, line
            count += 1
            line += 1
        offset += 1
    return starts[:count], ends[:count], lines[:count]
