"""Fitting the prior that ships with Astonish."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from astonish.core.arrays import Array
from astonish.core.findings import Training
from astonish.core.types import StrPath
from astonish.history.mining import open_history
from astonish.history.repository import Repository
from astonish.risk.classifier import HELD, Classifier, Examples
from astonish.risk.facts import Facts
from astonish.risk.features import FEATURES, HAZARD, LINE_MODEL, RISK_MODELS
from astonish.risk.kamei import kamei_measures
from astonish.risk.labels import Labelled, line_examples, own_labels
from astonish.risk.line_model import LineExamples, LineModel
from astonish.risk.norms import fit_norms
from astonish.risk.training import recent_lines, usual_risk

FORMAT = 2
_WEIGHT_OF_A_REPOSITORY = 2000  # so that the largest does not speak for all
_CHANGE_PULL, _LINE_PULL = 200.0, 5.0  # towards zero


@dataclass(frozen=True)
class Sample:
    """One repository's labelled commits, measured."""

    labelled: Labelled
    changes: Array
    lines: Array
    owner: Array  # of each line
    line_examples: LineExamples

    @classmethod
    def of(cls, facts: Facts, labelled: Labelled) -> "Sample":
        commits = labelled.commits
        return cls(
            labelled, facts.changes(commits), *facts.product_lines(commits), line_examples(facts, labelled)
        )

    def measures(self, line_model: LineModel) -> Array:
        changes = self.changes.copy()
        changes[HAZARD] = line_model.hazards(self.lines, self.owner, len(changes))
        return changes


def fit_prior(clones: Mapping[str, tuple[StrPath, str]], jobs: int | None = None) -> dict[str, Any]:
    """The content of prior.json, from our own SZZ labels. `clones` maps a name to a folder and a revision."""
    samples, kamei, lines, sources = [], [], [], {}
    for name, (path, revision) in clones.items():
        repository = Repository.find(path)
        with open_history(repository, jobs) as history:
            (tip,) = history.read([repository.resolve(revision)])
            history.analyse()
            facts = Facts(history)
            labelled = own_labels(facts, tip)
            samples.append(Sample.of(facts, labelled))
            kamei.append(kamei_measures(history, labelled.commits))
            lines.append(recent_lines(facts, labelled))
            sources[name] = {"commit": tip.hash, **asdict(labelled.training)}
    line_model = pooled_line_model(samples)
    changes = [sample.measures(line_model) for sample in samples]
    models = {}
    for model in RISK_MODELS:
        classifier, examples = pooled_classifier(model, samples, kamei if model == "kamei" else changes)
        usual = usual_risk(classifier, examples.facts, np.concatenate(changes), examples.weight)
        models[model] = {"change": classifier.to_json(), "usual_risk": round(usual, 6)}
    return {
        "format": FORMAT,
        "columns": ["weight", "centre", "scale", "typical"],
        "repositories": sources,
        "shared": {
            "line": line_model.to_json(),
            "norms": fit_norms(np.concatenate(lines)).round(6).tolist(),
            "is_own": False,
            "training": asdict(Training()),
        },
        "models": models,
    }


def pooled_line_model(samples: Sequence[Sample]) -> LineModel:
    columns = zip(*(vars(sample.line_examples).values() for sample in samples), strict=True)
    examples = LineExamples(*map(np.concatenate, columns))
    return LineModel.untrained(LINE_MODEL, examples.facts).refitted(examples, _LINE_PULL)


def pooled_classifier(
    model: str, samples: Sequence[Sample], measures: Sequence[Array]
) -> tuple[Classifier, Examples]:
    examples = Examples(
        np.concatenate(measures),
        np.concatenate([sample.labelled.is_buggy for sample in samples]),
        np.concatenate([np.full(len(part), _WEIGHT_OF_A_REPOSITORY / len(part)) for part in measures]),
        np.concatenate([sample.labelled.exposure for sample in samples]),
    )
    pull = np.array([HELD if feature.is_local else _CHANGE_PULL for feature in FEATURES[model]])
    return Classifier.untrained(model, examples.facts).refitted(examples, pull), examples
