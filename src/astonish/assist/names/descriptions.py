"""Functions as weighted words, without their names."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from astonish.assist.names.functions import Functions, bags, stems


@dataclass(frozen=True)
class Descriptions:
    """All that is known of functions apart from their names."""

    functions: Functions
    terms: dict[str, int]
    places: dict[str, sparse.csr_array]  # the stems in each part of a function
    views: dict[str, sparse.csr_array]  # weighted features, in rows of length 1

    @classmethod
    def of(cls, functions: Functions) -> "Descriptions":
        terms, listed = dict[str, int](), functions.listed
        used = np.zeros(len(functions.vocabulary), bool)
        used[functions.header.indices] = used[functions.body.indices] = True
        words = [word if is_used else "" for word, is_used in zip(functions.vocabulary, used, strict=True)]
        parts = bags(map(stems, words), terms)
        grams = bags((letter_runs(word) for word in words), terms)
        places = {
            "header": functions.header @ parts,
            "body": functions.body @ parts,
            "ends": bags(([stem for word in f.roles[:4] for stem in stems(word)] for f in listed), terms),
            "owner": bags((stems(f.owner) for f in listed), terms),
            "letters": (functions.header + functions.body) @ grams,
        }
        shapes = bags((f.shape for f in listed), {})
        views = {
            "subject": _weighted(sparse.hstack([functions.body, places["body"]])),
            "signature": _weighted(sparse.hstack([functions.header, places["header"], shapes])),
        }
        return cls(functions, terms, places, views)

    def mentioned(self, rows: Sequence[int]) -> dict[int, set[str]]:
        """The stems in each function's header and body."""
        terms, places = list(self.terms), (self.places["header"], self.places["body"])
        return {
            row: {terms[at] for p in places for at in p.indices[p.indptr[row] : p.indptr[row + 1]].tolist()}
            for row in rows
        }


def letter_runs(word: str) -> list[str]:
    """Each run of four letters in a word, marked so that it equals no stem."""
    letters = word.lower().replace("_", "")[:40]
    return [f"~{letters[start : start + 4]}" for start in range(max(len(letters) - 3, 1))]


def _weighted(counts: sparse.sparray) -> sparse.csr_array:
    """Counts as TF-IDF weights, in rows of length 1."""
    matrix = in_order(counts)
    spread = np.bincount(matrix.indices, minlength=matrix.shape[1])
    matrix.data = (np.log1p(matrix.data) * np.log1p(matrix.shape[0] / spread[matrix.indices])).astype(
        np.float32
    )
    matrix.data /= np.sqrt(matrix.power(2).sum(axis=1)).repeat(np.diff(matrix.indptr))
    return matrix


def in_order(matrix: sparse.sparray) -> sparse.csr_array:
    """The matrix by rows, with the columns of each row in order."""
    result = sparse.csr_array(matrix)
    result.sum_duplicates()
    return result
