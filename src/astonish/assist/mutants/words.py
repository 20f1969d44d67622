"""Names and code as subwords."""

import re
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from astonish.assist.mutants.matrix import Mutant, Test
from astonish.core.arrays import Array
from astonish.corpus.vocabulary import Vocabulary
from astonish.models.subwords import subwords

TOKEN = re.compile(r"\w+|[=!<>+\-*/%&|^?]+|\S")
WORD = re.compile(r"\w+")
_MOST_SUBWORDS = 16


def hashed(texts: Iterable[str], pattern: re.Pattern[str] = TOKEN) -> list[Array]:
    """For each text, the hashes of its subwords. A token without letters stands for itself."""
    tokens = [pattern.findall(text) for text in texts]
    words, numbers = Vocabulary.of(token.encode(errors="replace") for text in tokens for token in text)
    values, offsets = subwords(words, _MOST_SUBWORDS)
    parts = [
        values[start:end] if end > start else words.hashes[word : word + 1]
        for word, (start, end) in enumerate(pairwise(offsets))
    ]
    return [
        np.concatenate([words.hashes[:0], *(parts[word] for word in numbers[start:end])])
        for start, end in pairwise(np.cumsum([0, *map(len, tokens)]))
    ]


def source_name(mutant: Mutant) -> str:
    return f"{_stem(mutant.path)} {mutant.function}"


def full_name(test: Test) -> str:
    return f"{_stem(test.file)} {test.name}"


def _stem(path: str) -> str:
    """The bare name of a file, or of a class that is written with its package."""
    *rest, last = path.rpartition("/")[2].split(".")
    return rest[0] if rest and last.islower() else last
