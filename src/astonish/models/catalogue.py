"""Fitting, saving and loading models by name."""

import os
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from astonish.core.errors import AstonishError
from astonish.core.extras import require
from astonish.core.files import check_replaceable, first_bytes
from astonish.core.progress import Progress, silent
from astonish.core.storage import load_arrays, save_arrays
from astonish.core.types import StrPath
from astonish.corpus.arrays import TEXT, Corpus
from astonish.corpus.blocks import in_functions, within_limit
from astonish.corpus.loading import Code, Reading, load_corpus
from astonish.corpus.vocabulary import Vocabulary
from astonish.models.ngram.model import NgramModel
from astonish.models.protocol import (
    HF_PREFIX,
    MODELS,
    PAPER_MODEL,
    PROJECT_MODELS,
    Encoder,
    Model,
    Scorer,
    Spec,
)
from astonish.syntax.languages import LANGUAGES, as_lexed

if TYPE_CHECKING:
    from astonish.models.mixture.model import MixtureModel
    from astonish.models.neural.paper import PaperModel
    from astonish.models.neural.treelstm import TreeLSTMModel

FORMAT = 2


def fit(spec: Spec, corpus: Corpus, progress: Progress = silent) -> Model:
    if spec.is_pretrained:
        raise AstonishError(f"{spec.name} is trained already; use it with score or entropy")
    if spec.is_ngram:
        return NgramModel.fit(spec, corpus)
    if spec.is_neural and corpus.language == TEXT:
        raise AstonishError(f"text has no syntax trees, which {spec.name} needs; use the model mix")
    return _class_of(spec).fit(spec, corpus, progress)


@lru_cache(maxsize=1)
def pretrained(spec: Spec, progress: Progress = silent) -> Scorer:
    require("neural")
    from astonish.models.neural.pretrained import PretrainedModel

    return PretrainedModel(spec, progress)


def chosen_scorer(model: Model | StrPath | None, seed: int, progress: Progress = silent) -> Scorer | Spec:
    """The model that a user gave or named, or else which one to fit to their code."""
    if isinstance(model, str) and model.startswith(HF_PREFIX):
        return pretrained(Spec.of(model), progress)
    return chosen_model(model, seed)


def chosen_model(model: Model | StrPath | None, seed: int) -> Model | Spec:
    """As `chosen_scorer`, for our own models only."""
    if model is None:
        return Spec.of("mix", seed=seed)
    if isinstance(model, str) and model.startswith(HF_PREFIX):
        raise AstonishError(f"{model} only scores; use it with score, compare or entropy")
    if isinstance(model, str) and model in MODELS and not Path(model).is_file():
        if model not in PROJECT_MODELS:
            raise AstonishError(
                f"train {model} first, and give its file; or name one of {', '.join(PROJECT_MODELS)}"
            )
        return Spec.of(model, seed=seed)
    return load_model(model) if isinstance(model, str | os.PathLike) else model


def _class_of(spec: Spec) -> "type[MixtureModel | PaperModel | TreeLSTMModel]":
    if spec.name == PAPER_MODEL:
        from astonish.models.neural.paper import PaperModel

        return PaperModel
    if spec.is_neural:
        from astonish.models.neural.treelstm import TreeLSTMModel

        return TreeLSTMModel
    from astonish.models.mixture.model import MixtureModel

    return MixtureModel


def train(
    source: Code,
    model: str = "ngram",
    *,
    order: int | None = None,
    smoothing: str = "kn",
    epochs: int | None = None,
    limit: int | None = None,
    column: str | None = None,
    language: Reading = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Model:
    """Fit a model to a corpus, or to the commonest language in some paths.

    With `limit`, it learns only from the functions that have at most that many tokens.
    """
    spec = Spec.of(model, order, smoothing, None, seed, epochs, limit)
    corpus = (
        source
        if isinstance(source, Corpus)
        else load_corpus(source, language, column=column, jobs=jobs, progress=progress).only()[0]
    )
    return fit(spec, learned_from(spec, corpus), progress)


def learned_from(spec: Spec, corpus: Corpus) -> Corpus:
    if spec.limit is None:
        return corpus
    functions = in_functions(corpus).without_duplicates()
    short = functions.take(np.flatnonzero(within_limit(functions, spec.limit)))
    if not short:
        raise AstonishError(f"no {corpus.language} function has at most {spec.limit} tokens; raise the limit")
    return short.compact()


def save_model(model: Model, path: StrPath) -> None:
    """A name that ends in .arpa or .arpa.gz gives an ARPA file."""
    path = Path(path)
    check_output(model.spec, path)
    if isinstance(model, NgramModel) and _is_arpa_name(path):
        from astonish.models.ngram.arpa import write_arpa

        write_arpa(model, path)
        return
    arrays, facts = model.to_arrays()
    header = {"format": FORMAT, "spec": asdict(model.spec), "language": model.language, **facts}
    header["is_parsed"] = model.language in LANGUAGES
    save_arrays(path, arrays | model.vocabulary.to_arrays(), header)


def check_output(spec: Spec, path: Path) -> None:
    if _is_arpa_name(path) and not spec.is_ngram:
        raise AstonishError(f"only unigram and ngram models can be written as ARPA, not {spec.name}")
    check_replaceable(path, "a model file", _looks_like_a_model)


def load_model(path: StrPath) -> Model:
    path = Path(path)
    if not path.is_file():
        raise AstonishError(f"{path} is not a model file; make one with `astonish train`")
    if _is_arpa(path):
        from astonish.models.ngram.arpa import read_arpa

        return read_arpa(path)
    arrays, facts = load_arrays(path)
    try:
        if facts["format"] > FORMAT:
            raise AstonishError(
                f"{path} is in model format {facts['format']}, newer than {FORMAT}; upgrade Astonish"
            )
        if facts["format"] < FORMAT:
            raise ValueError(f"no release wrote format {facts['format']}")
        if "is_parsed" not in facts and any(
            facts["language"] == one.former_lexer for one in LANGUAGES.values()
        ):
            facts["language"] = as_lexed(facts["language"])  # it was trained before there was a grammar
        stored = Spec(**facts["spec"])
        task = "masked" if stored.masked else "next"
        spec = Spec.of(
            stored.name, stored.order, stored.smoothing, task, stored.seed, stored.epochs, stored.limit
        )
        parts = spec, facts["language"], Vocabulary.from_arrays(arrays), arrays
        if spec.is_ngram:
            return NgramModel.from_arrays(*parts)
        return _class_of(spec).from_arrays(*parts, facts)
    except (LookupError, TypeError, ValueError) as error:
        raise AstonishError(f"{path} is damaged, or not a model file ({error})") from error


def load_encoder(model: Model | StrPath) -> Encoder:
    loaded = load_model(model) if isinstance(model, str | os.PathLike) else model
    if not isinstance(loaded, Encoder):
        raise AstonishError(f"{loaded.spec.name} gives no embeddings; train treelstm or treelstm-paper")
    return loaded


def _is_arpa_name(path: Path) -> bool:
    return path.name.lower().endswith((".arpa", ".arpa.gz"))


def _is_arpa(path: Path) -> bool:
    return _is_arpa_name(path) or b"\\data\\" in first_bytes(path)


def _looks_like_a_model(path: Path) -> bool:
    return _is_arpa(path) or b'"astonish"' in first_bytes(path)[8:200]
