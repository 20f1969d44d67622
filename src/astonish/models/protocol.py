"""What every language model offers."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from astonish.core.arrays import Array
from astonish.core.errors import AstonishError
from astonish.core.limits import MAX_ORDER
from astonish.corpus.arrays import Corpus
from astonish.corpus.vocabulary import Vocabulary

MODELS = ("unigram", "ngram", "cache", "mix", "tree")
PROJECT_MODELS = ("cache", "mix", "tree")  # they look at the files nearby, and can forget one
SMOOTHINGS = ("kn", "jm", "mle")
_DEFAULT_ORDERS = {"unigram": 1, "ngram": 5}


def check_choice(what: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise AstonishError(f"{what} must be one of {', '.join(choices)}, not {value!r}")


@dataclass(frozen=True)
class Spec:
    """Which model to fit."""

    name: str
    order: int
    smoothing: str = "kn"
    masked: bool = False
    seed: int = 0

    @property
    def is_ngram(self) -> bool:
        """A back-off model, estimated once; every other is a mixture of counts."""
        return self.name in ("unigram", "ngram") and not self.masked

    @classmethod
    def of(
        cls, name: str, order: int | None = None, smoothing: str = "kn", task: str = "next", seed: int = 0
    ) -> "Spec":
        check_choice("the model", name, MODELS)
        check_choice("smoothing", smoothing, SMOOTHINGS)
        check_choice("the task", task, ("next", "masked"))
        if order is not None and not 1 <= order <= MAX_ORDER:
            raise AstonishError(f"the order must be from 1 to {MAX_ORDER}, not {order}")
        if smoothing != "kn" and (name not in _DEFAULT_ORDERS or task == "masked"):
            raise AstonishError("smoothing can be chosen only for unigram and ngram, on the next-token task")
        order = 1 if name == "unigram" else order or _DEFAULT_ORDERS.get(name, 6)
        return cls(name, order, smoothing, task == "masked" and name != "unigram", seed)


class Bits(NamedTuple):
    """Both run over a corpus's tokens, ENDs included."""

    tokens: Array
    structure: Array | None = None  # what a tree model pays, after each token, for the tree around it

    @property
    def total(self) -> Array:
        return self.tokens if self.structure is None else self.tokens + self.structure

    def mean(self, counted: Array) -> float:
        """All of the structure is charged to the counted tokens, whichever they are."""
        structure = 0.0 if self.structure is None else self.structure.sum(dtype=float)
        return float((self.tokens.sum(where=counted, dtype=float) + structure) / counted.sum())


class Predictor(Protocol):
    """A model made ready for one file of one project."""

    def likely(self, before: Corpus) -> Vocabulary:
        """Tokens that often follow; not all, and in no order."""

    def probabilities(self, before: Corpus, candidates: Vocabulary) -> Array:
        """The probability that each candidate comes after the one document of `before`."""


class Model(Protocol):
    spec: Spec
    language: str | None  # None when it came from someone else's ARPA file
    vocabulary: Vocabulary

    def bits(
        self, corpus: Corpus, project: Corpus | None = None, spell: bool = True, jobs: int | None = None
    ) -> Bits:
        """`project` surrounds the corpus, for models that look at nearby files; no file sees itself there.

        With `spell`, an unseen token pays for its bytes. Without, it costs what `<unk>` costs.
        """

    def predictor(self, file: str, project: Corpus | None = None) -> Predictor: ...

    def to_arrays(self) -> tuple[dict[str, Array], dict[str, Any]]: ...
