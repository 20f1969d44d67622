"""The paper's predictor in `risk`: fitted at the default model's checkpoints, and kept in the cache."""

from contextlib import suppress
from functools import cache
from pathlib import Path

from astonish.core.build import build_digest, digest
from astonish.core.cache import keep_newest
from astonish.core.errors import AstonishError
from astonish.core.storage import load_arrays, save_arrays
from astonish.history.commits import Commit
from astonish.history.function_trees import FunctionTrees
from astonish.models.catalogue import load_encoder, save_model
from astonish.models.protocol import Encoder
from astonish.risk.facts import Facts
from astonish.risk.features import PAPER_MODELS
from astonish.risk.labels import own_labels
from astonish.risk.paper.forest import RandomForest
from astonish.risk.paper.predictor import Encoders, Examples, train_encoders
from astonish.risk.paper.verdict import Verdict

_KEPT_FILES = 24


class PaperJudge:
    def __init__(self, facts: Facts, model: str, given: Encoder | None, seed: int) -> None:
        self._facts, self._model, self._given, self._seed = facts, model, given, seed
        self.warnings: list[str] = []
        self._folder = facts.history.cache.folder / "paper"
        self._folder.mkdir(exist_ok=True)
        keep_newest(self._folder, _KEPT_FILES)
        self._fitted = cache(self._fit_or_load)

    def is_fitted(self, checkpoint: Commit | None) -> bool:
        return self._fitted(checkpoint) is not None

    def verdict(self, checkpoint: Commit | None, commit: Commit) -> Verdict | None:
        """None where the checkpoint had too little to learn from."""
        history = self._facts.history
        if not (fitted := self._fitted(checkpoint)):
            return None
        examples = Examples(history, FunctionTrees.of(history, [commit]), fitted[0])
        self.warnings += [warning for warning in examples.warnings if warning not in self.warnings]
        return examples.verdicts(fitted[1], [commit])[0]

    def _fit_or_load(self, checkpoint: Commit | None) -> tuple[Encoders, RandomForest] | None:
        history, given = self._facts.history, self._given
        if checkpoint is None or history.repository.shallow:
            return None
        weights = given and [digest(array.tobytes()) for _, array in sorted(given.to_arrays()[0].items())]
        code = build_digest("corpus")
        file = self._folder / digest(
            checkpoint.hash, self._model, self._seed, weights, history.fixes_key, code
        )
        encoders = {str(given.language): given} if given else {}
        with suppress(AstonishError):
            arrays, facts = load_arrays(file)
            stored = {language: load_encoder(f"{file}.{language}") for language in facts["languages"]}
            return encoders | stored, RandomForest(**arrays)
        labelled = own_labels(self._facts, checkpoint)
        if not labelled.is_buggy.any() or labelled.training.is_patchy:
            return None
        trees = FunctionTrees.of(history, labelled.commits)
        own = {} if given else train_encoders(history, trees, labelled.commits, self._seed)
        examples = Examples(history, trees, encoders | own)
        history.progress("Growing the forest", 0, 1)
        if not (forest := examples.fit(labelled, PAPER_MODELS[self._model], self._seed)):
            return None
        for language, encoder in own.items():
            save_model(encoder, Path(f"{file}.{language}"))
        save_arrays(file, forest._asdict(), {"languages": list(own)})
        return encoders | own, forest
