"""The classifiers that judge a commit: the shipped prior, refitted at the last checkpoint before it."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from astonish.core.arrays import Array
from astonish.core.errors import AstonishError
from astonish.core.extras import require
from astonish.core.findings import Training
from astonish.core.types import StrPath
from astonish.history.commits import Commit
from astonish.history.mining import History
from astonish.models.protocol import Encoder
from astonish.risk.classifier import Classifier
from astonish.risk.facts import Facts
from astonish.risk.features import HAZARD, LINE_MODEL, PAPER_MODELS, RISK_MODELS
from astonish.risk.kamei import kamei_measures
from astonish.risk.labels import Labelled, change_examples, line_examples, own_labels
from astonish.risk.line_model import LineModel
from astonish.risk.measuring import LINE
from astonish.risk.norms import fit_norms

MIN_INDUCING = 20  # with fewer known inducing commits, the prior is used as it is
_CHECKPOINT_STEP, _MAX_CHECKPOINT_STEP = 20, 320
_COMMITS_FOR_NORMS, _COMMITS_AT_ONCE = 300, 500


@dataclass(frozen=True)
class Judge:
    change: Classifier
    line: LineModel
    norms: Array
    usual_risk: float
    is_own: bool = False
    training: Training = Training()  # noqa: RUF009  (frozen)

    def change_risk(self, measures: Array, changes: Array) -> Array:
        """A change to no code has no risk."""
        return np.where(changes["changes_code"] > 0, self.change.probability(measures), 0.0)

    def to_json(self) -> dict[str, Any]:
        return {
            "change": self.change.to_json(),
            "line": self.line.to_json(),
            "norms": self.norms.round(6).tolist(),
            "usual_risk": round(self.usual_risk, 6),
            "is_own": self.is_own,
            "training": asdict(self.training),
        }

    @classmethod
    def from_json(cls, model: str, stored: dict[str, Any]) -> "Judge":
        return cls(
            Classifier.from_json(model, stored["change"]),
            LineModel.from_json(LINE_MODEL, stored["line"]),
            np.array(stored["norms"]),
            stored["usual_risk"],
            stored["is_own"],
            Training(**stored["training"]),
        )


def check_model(model: str, embeddings: StrPath | None) -> Encoder | None:
    """Returns the encoder in the file, if one is given."""
    if model not in (known := (*RISK_MODELS, *PAPER_MODELS)):
        raise AstonishError(f"there is no risk model {model!r}; choose one of {', '.join(known)}")
    if model in PAPER_MODELS:
        require("neural")
    elif embeddings:
        raise AstonishError(f"embeddings are for the models {' and '.join(PAPER_MODELS)}, not {model}")
    if not embeddings:
        return None
    from astonish.models.catalogue import load_encoder

    return load_encoder(embeddings)


@cache
def prior(model: str) -> Judge:
    stored = json.loads(files(__package__).joinpath("prior.json").read_text())
    return Judge.from_json(model, {**stored["shared"], **stored["models"][model]})


def change_facts(facts: Facts, model: str, commits: Sequence[Commit]) -> Array:
    """What the model sees. Hazards always come from the prior's line model, which has seen none of these."""
    if model == "kamei":
        return kamei_measures(facts.history, commits)
    changes = facts.changes(commits).copy()
    for start in range(0, len(commits) * (model == "default"), _COMMITS_AT_ONCE):
        part = commits[start : start + _COMMITS_AT_ONCE]
        changes[HAZARD][start : start + len(part)] = prior(model).line.hazards(
            *facts.product_lines(part), len(part)
        )
    return changes


def checkpoint_depth(depth: int) -> int:
    """The first-parent depth of the checkpoint for a commit at `depth`, or -1. They thin out with depth."""
    step = _CHECKPOINT_STEP
    while step < _MAX_CHECKPOINT_STEP and 32 * step <= depth:
        step *= 2
    return depth // step * step - 1


def checkpoint_for_child_of(parent: Commit | None) -> Commit | None:
    depth = checkpoint_depth(parent.depth + 1) if parent else -1
    return parent.at_depth(depth) if parent and depth >= 0 else None


def _kind(history: History, model: str) -> str:
    return f"judge {model} {history.fixes_key}"


def needs_fitting(history: History, model: str, checkpoint: Commit) -> bool:
    return not history.repository.shallow and history.recall(_kind(history, model), checkpoint.id) is None


def judge_at(facts: Facts, model: str, checkpoint: Commit | None) -> Judge:
    history = facts.history
    if checkpoint and needs_fitting(history, model, checkpoint):
        labelled = own_labels(facts, checkpoint)
        history.progress("Fitting the classifier", 0, 1)
        judge = fit(facts, model, labelled, change_facts(facts, model, labelled.commits))
        history.keep(_kind(history, model), checkpoint.id, json.dumps(judge.to_json()).encode())
        history.cache.save()
    # Read back even when fresh, so that a cold run equals a warm one to the last bit.
    stored = checkpoint and history.recall(_kind(history, model), checkpoint.id)
    return Judge.from_json(model, json.loads(stored)) if stored else prior(model)


def fit(facts: Facts, model: str, labelled: Labelled, measures: Array) -> Judge:
    start = replace(prior(model), training=labelled.training)
    examples = change_examples(measures, labelled)
    # Where labels are final, that few commits are buggy is itself worth learning.
    informative = len(measures) if examples.are_final else labelled.is_buggy.sum()
    if informative < MIN_INDUCING or labelled.training.is_patchy:
        return start
    change, recent = start.change.following(examples), slice(-_COMMITS_FOR_NORMS, None)
    return Judge(
        change,
        start.line.refitted(line_examples(facts, labelled)),
        fit_norms(recent_lines(facts, labelled), start.norms),
        usual_risk(change, measures[recent], facts.changes(labelled.commits[recent])),
        True,
        labelled.training,
    )


def recent_lines(facts: Facts, labelled: Labelled) -> Array:
    recent = labelled.commits[-_COMMITS_FOR_NORMS:]
    return np.concatenate([np.empty(0, LINE), *(facts.lines(commit).lines for commit in recent)])


def usual_risk(change: Classifier, measures: Array, changes: Array, weight: Array | float = 1) -> float:
    """The mean risk of a change that writes product code."""
    return float(np.average(change.probability(measures), weights=weight * (changes["written"] > 0) + 1e-12))
