"""What every language model offers."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, runtime_checkable

from astonish.core.arrays import Array
from astonish.core.errors import AstonishError, check_choice
from astonish.core.limits import MAX_ORDER
from astonish.corpus.arrays import Corpus
from astonish.corpus.vocabulary import Vocabulary

COUNT_MODELS = ("unigram", "ngram", "cache", "mix", "tree")
PAPER_MODEL = "treelstm-paper"
NEURAL_MODELS = ("treelstm", "treelstm-flat", PAPER_MODEL)  # they predict masked tokens only
MODELS = COUNT_MODELS + NEURAL_MODELS
HF_PREFIX = "hf:"
PROJECT_MODELS = ("cache", "mix", "tree")  # they look at the files nearby, and can forget one
SMOOTHINGS = ("kn", "jm", "mle")
_DEFAULT_ORDERS = {"unigram": 1, "ngram": 5}


@dataclass(frozen=True)
class Spec:
    """Which model to fit."""

    name: str
    order: int
    smoothing: str = "kn"
    masked: bool = False
    seed: int = 0
    epochs: int | None = None  # for neural models; None lets the model choose
    limit: int | None = None  # learn only from functions of at most this many tokens

    @property
    def is_neural(self) -> bool:
        return self.name in NEURAL_MODELS

    @property
    def is_pretrained(self) -> bool:
        return self.name.startswith(HF_PREFIX)

    @property
    def is_ngram(self) -> bool:
        """A back-off model, estimated once."""
        return self.name in ("unigram", "ngram") and not self.masked

    @classmethod
    def of(
        cls,
        name: str,
        order: int | None = None,
        smoothing: str = "kn",
        task: str | None = None,
        seed: int = 0,
        epochs: int | None = None,
        limit: int | None = None,
    ) -> "Spec":
        """Check a choice of model, and fill in its defaults. With no task, it has the model's own."""
        if name.startswith(HF_PREFIX):
            if task == "masked":
                raise AstonishError(f"{name} predicts the next token, not masked ones")
            return cls(name, 1, limit=limit)
        check_choice("the model", name, (*MODELS, f"{HF_PREFIX}NAME"))
        check_choice("smoothing", smoothing, SMOOTHINGS)
        is_neural = name in NEURAL_MODELS
        task = task or ("masked" if is_neural else "next")
        check_choice("the task", task, ("next", "masked"))
        if is_neural and task == "next":
            raise AstonishError(f"{name} predicts masked tokens, not the next one; give --task masked")
        for what, value in (("epochs", epochs), ("the length limit", limit)):
            if value is not None and value < 1:
                raise AstonishError(f"{what} must be at least 1, not {value}")
        if order is not None and not 1 <= order <= MAX_ORDER:
            raise AstonishError(f"the order must be from 1 to {MAX_ORDER}, not {order}")
        if smoothing != "kn" and (name not in _DEFAULT_ORDERS or task == "masked"):
            raise AstonishError("smoothing can be chosen only for unigram and ngram, on the next-token task")
        order = 1 if name == "unigram" or is_neural else order or _DEFAULT_ORDERS.get(name, 6)
        masked = task == "masked" and name != "unigram"
        return cls(name, order, smoothing, masked, seed, epochs if is_neural else None, limit)


class Bits(NamedTuple):
    """What each token costs. Both run over a corpus's tokens, ENDs included."""

    tokens: Array
    structure: Array | None = None  # what a tree model pays, after each token, for the tree around it

    @property
    def total(self) -> Array:
        return self.tokens if self.structure is None else self.tokens + self.structure

    def mean(self, counted: Array) -> float:
        """Bits for each counted token. All of the structure is charged to those, whichever they are."""
        structure = 0.0 if self.structure is None else self.structure.sum(dtype=float)
        return float((self.tokens.sum(where=counted, dtype=float) + structure) / counted.sum())


class Described:
    """Gives a model a short repr."""

    spec: Spec
    language: str | None
    vocabulary: Vocabulary

    def __repr__(self) -> str:
        return (
            f"<{self.spec.name} model of {self.language or 'any language'}, {len(self.vocabulary):,} words>"
        )


class Predictor(Protocol):
    """A model made ready for one file of one project."""

    def likely(self, before: Corpus) -> Vocabulary:
        """Tokens that often follow; not all, and in no order."""

    def probabilities(self, before: Corpus, candidates: Vocabulary) -> Array:
        """The probability that each candidate comes after the one document of `before`."""


class Scorer(Protocol):
    spec: Spec
    language: str | None  # None when it came from someone else's ARPA file, or is pretrained
    digests: frozenset[str]  # of the documents that it learned from, if it keeps a record of them

    def bits(
        self, corpus: Corpus, project: Corpus | None = None, spell: bool = True, jobs: int | None = None
    ) -> Bits:
        """Give the bits of each token.

        `project` surrounds the corpus, for models that look at nearby files; no file sees itself there.

        With `spell`, an unseen token pays for its bytes. Without, it costs what `<unk>` costs.
        """


class Model(Scorer, Protocol):
    vocabulary: Vocabulary

    def to_arrays(self) -> tuple[dict[str, Array], dict[str, Any]]: ...


@runtime_checkable
class NextTokenModel(Model, Protocol):
    def predictor(self, file: str, project: Corpus | None = None) -> Predictor: ...


@runtime_checkable
class Encoder(Model, Protocol):
    def embed(self, functions: Corpus) -> Array:
        """A vector for each document."""
