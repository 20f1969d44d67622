"""Fitting a model at fixed places in history, so that a score depends on nothing but a change's ancestors."""

from functools import cache, cached_property
from hashlib import sha256

from astonish.history.changes import Change
from astonish.history.git.commits import Commit
from astonish.risk.labels import Labeller
from astonish.risk.models.protocol import RiskModel
from astonish.risk.project import Project

_STEP, _MAX_STEP = 20, 320
_MOST_BYTES = 256 * 1024 * 1024  # of fitted models of one kind in the cache; a forest takes tens of MiB


def checkpoint_depth(depth: int) -> int:
    """The first-parent depth of the checkpoint for a commit at `depth`, or -1. They thin out with depth."""
    step = _STEP
    while step < _MAX_STEP and 32 * step <= depth:
        step *= 2
    return depth // step * step - 1


class Checkpoints:
    """Gives each change its fitted model, from the cache where it can."""

    def __init__(self, model: RiskModel, project: Project) -> None:
        self._model, self._project, self._history = model, project, project.history
        self._fitted_at = cache(self._fit_or_load)

    def model_for(self, change: Change) -> RiskModel:
        """The model as fitted at the last checkpoint before a change. A shallow clone has none."""
        if not (self._model.learns and change.base) or self._history.clone.repository.shallow:
            return self._model
        ancestry = self._history.ancestry
        depth = checkpoint_depth(ancestry.depth(change.base) + 1)
        return self._fitted_at(ancestry.at_depth(change.base, depth)) if depth >= 0 else self._model

    @cached_property
    def _labeller(self) -> Labeller:
        return Labeller(self._history)

    def _fit_or_load(self, checkpoint: Commit) -> RiskModel:
        model, kind = self._model, type(self._model)
        stage = self._history.stage(f"fitted-{kind.__name__}", __name__, kind.__module__)
        key = f"{checkpoint.hash} {sha256(model.save()).hexdigest()[:32]} {self._history.labels_key}"
        key += f" {self._history.authors.key}"
        if (saved := stage.get(key)) is None:
            labelled = self._labeller.known_at(checkpoint)
            self._history.progress("Fitting the model", 0, 1)
            stage.write({key: (saved := model.fit(labelled, self._project).save())})
            stage.trim(_MOST_BYTES)
        # Loaded even when fresh, so that a cold run equals a warm one to the last bit.
        return model.load(saved)
