"""Splitting a corpus into what is learned and what is tested."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array
from astonish.core.build import digest
from astonish.core.errors import AstonishError
from astonish.core.text import counted
from astonish.corpus.arrays import TEXT, Corpus
from astonish.corpus.blocks import within_limit

DEFAULT_FOLDS = 5
_NEVER_TESTED = -1


class Neighbours(Enum):
    """Where a tested document's neighbours come from, for the models that look at them."""

    TRAINED = auto()
    TESTED = auto()  # the test files are a project of their own
    CONTEXT = auto()  # they are rows, so only those that share a context


class Split(NamedTuple):
    train: Corpus
    test: Corpus
    neighbours: Neighbours


@dataclass(frozen=True)
class Folds:
    corpus: Corpus
    fold_of: Array  # each document's
    neighbours: Neighbours = Neighbours.TRAINED
    shares_words: bool = True  # the training part's vocabulary also lists the test part's words

    @classmethod
    def of(cls, corpus: Corpus, folds: int | None = None, by: str = "file", seed: int = 0) -> "Folds":
        return cls(
            corpus,
            _assign_folds(corpus, folds, by, seed),
            Neighbours.TESTED if by == "project" else Neighbours.TRAINED,
        )

    @classmethod
    def across(cls, train: Corpus, test: Corpus) -> "Folds":
        train = train.without_copies_of(test)
        if not (train and test):
            raise AstonishError("nothing is left to learn from once duplicates of the test files are removed")
        return cls(
            corpus=Corpus.join([train, test]),
            fold_of=np.repeat([_NEVER_TESTED, 0], [len(train), len(test)]),
            neighbours=Neighbours.CONTEXT if test.entries[-1].row else Neighbours.TESTED,
            shares_words=False,
        )

    @cached_property
    def digest(self) -> str:
        documents = [(entry.file, entry.digest, entry.nodes) for entry in self.corpus.entries]
        return digest(documents, self.corpus.up.tobytes(), self.fold_of.tolist())

    def first(self, count: int) -> "Folds":
        """Test only that many of the folds."""
        return Folds(
            self.corpus, np.where(self.fold_of < count, self.fold_of, _NEVER_TESTED), self.neighbours
        )

    def usable(self, limit: int | None) -> list[int]:
        """The folds that have documents within the length limit, both to test and to learn from."""
        present = np.unique(self.fold_of[within_limit(self.corpus, limit)])
        return present[present != _NEVER_TESTED].tolist() if len(present) > 1 else []

    def split(self, fold: int, limit: int | None) -> Split:
        short = np.flatnonzero(within_limit(self.corpus, limit))
        corpus, is_tested = self.corpus.take(short).compact(), self.fold_of[short] == fold
        train, test = (corpus.take(np.flatnonzero(part)) for part in (~is_tested, is_tested))
        return Split(train if self.shares_words else train.compact(), test, self.neighbours)


def _assign_folds(corpus: Corpus, folds: int | None, by: str, seed: int) -> Array:
    """Give each document a fold, by content and seed and not by name."""
    group_of = [entry.project if by == "project" else entry.group or entry.file for entry in corpus.entries]
    groups = list(
        dict.fromkeys(
            group for _, group in sorted(zip((e.digest for e in corpus.entries), group_of, strict=True))
        )
    )
    if len(groups) < (folds or 2):
        what = by
        if by == "file" and corpus.entries[0].row:
            what = "group of rows"
        elif by == "file" and corpus.language == TEXT:
            what = "sentence"
        raise AstonishError(
            f"there is too little for {folds or 2} folds: without duplicates and near-copies, only "
            f"{counted(len(groups), what, 'groups of rows' if 'rows' in what else None)}"
        )
    place = dict(zip(groups, np.random.default_rng(seed).permutation(len(groups)).tolist(), strict=True))
    return np.array([place[group] % (folds or DEFAULT_FOLDS) for group in group_of])
