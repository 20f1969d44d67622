"""Fitting, saving and loading models by name."""

from dataclasses import asdict
from pathlib import Path

from astonish.core.errors import AstonishError
from astonish.core.progress import Progress, silent
from astonish.core.storage import load_arrays, save_arrays
from astonish.core.types import Paths, StrPath
from astonish.corpus.arrays import Corpus
from astonish.corpus.loading import load_corpus
from astonish.corpus.vocabulary import Vocabulary
from astonish.models.ngram import NgramModel
from astonish.models.protocol import Model, Spec

FORMAT = 1


def fit(spec: Spec, corpus: Corpus, progress: Progress = silent) -> Model:
    if spec.is_ngram:
        return NgramModel.fit(spec, corpus)
    from astonish.models.mixture import MixtureModel

    return MixtureModel.fit(spec, corpus, progress)


def train(
    source: Paths | Corpus,
    model: str = "ngram",
    *,
    order: int | None = None,
    smoothing: str = "kn",
    language: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Model:
    """Fit a next-token model to a corpus, or to the commonest language in some paths."""
    spec = Spec.of(model, order, smoothing, seed=seed)
    corpus = (
        source
        if isinstance(source, Corpus)
        else load_corpus(source, language, jobs=jobs, progress=progress).only()[0]
    )
    return fit(spec, corpus, progress)


def save_model(model: Model, path: StrPath) -> None:
    """A name that ends in .arpa or .arpa.gz gives an ARPA file."""
    path = Path(path)
    check_output(model.spec, path)
    if isinstance(model, NgramModel) and _is_arpa_name(path):
        from astonish.models.arpa import write_arpa

        write_arpa(model, path)
        return
    arrays, facts = model.to_arrays()
    header = {"format": FORMAT, "spec": asdict(model.spec), "language": model.language, **facts}
    save_arrays(path, arrays | model.vocabulary.to_arrays(), header)


def check_output(spec: Spec, path: Path) -> None:
    if _is_arpa_name(path) and not spec.is_ngram:
        raise AstonishError(f"only unigram and ngram models can be written as ARPA, not {spec.name}")
    if path.exists() and not (path.is_file() and (not path.stat().st_size or _looks_like_a_model(path))):
        raise AstonishError(f"{path} exists and is not a model file; choose another name")


def load_model(path: StrPath) -> Model:
    path = Path(path)
    if not path.is_file():
        raise AstonishError(f"{path} is not a model file; make one with `astonish train`")
    if _is_arpa(path):
        from astonish.models.arpa import read_arpa

        return read_arpa(path)
    arrays, facts = load_arrays(path)
    try:
        if facts["format"] > FORMAT:
            raise AstonishError(
                f"{path} is in model format {facts['format']}, newer than {FORMAT}; upgrade Astonish"
            )
        stored = Spec(**facts["spec"])
        spec = Spec.of(
            stored.name, stored.order, stored.smoothing, "masked" if stored.masked else "next", stored.seed
        )
        parts = spec, facts["language"], Vocabulary.from_arrays(arrays), arrays
        if spec.is_ngram:
            return NgramModel.from_arrays(*parts)
        from astonish.models.mixture import MixtureModel

        return MixtureModel.from_arrays(*parts, facts)
    except (LookupError, TypeError, ValueError) as error:
        raise AstonishError(f"{path} is damaged, or not a model file ({error})") from error


def _is_arpa_name(path: Path) -> bool:
    return path.name.lower().endswith((".arpa", ".arpa.gz"))


def _is_arpa(path: Path) -> bool:
    return _is_arpa_name(path) or b"\\data\\" in _head(path)


def _looks_like_a_model(path: Path) -> bool:
    return _is_arpa(path) or b'"astonish"' in _head(path)[8:200]


def _head(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(1000)
