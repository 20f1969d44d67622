"""Fitting the prior that ships with Astonish."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from astonish.core.arrays import Array
from astonish.core.types import StrPath
from astonish.history.git.repository import Repository
from astonish.history.opening import open_history
from astonish.history.substance import substance_of
from astonish.risk.features.lines import LINE, join_records, lines_at_risk
from astonish.risk.features.norms import fit_norms
from astonish.risk.labels import Labelled, Labeller
from astonish.risk.models.classifier import HELD, Classifier, Examples
from astonish.risk.models.features import HAZARD, OF_A_LINE, OF_A_LINE_ALONE, Features
from astonish.risk.models.line_model import LineExamples, LineModel
from astonish.risk.models.regression import DEFAULT, DESIGNS, change_examples, line_examples
from astonish.risk.project import Project

FORMAT = 3
_WEIGHT_OF_A_REPOSITORY = 2000  # so that the largest does not speak for all
_CHANGE_PENALTY, _LINE_PENALTY = 200.0, 5.0  # towards zero


@dataclass(frozen=True)
class Sample:
    """One repository's labelled commits, measured."""

    changes: dict[str, Examples]  # for each design
    lines: Array  # the product's written lines, end to end
    owner: Array  # of each line
    line_examples: LineExamples
    recent_lines: Array

    @classmethod
    def of(cls, labelled: Labelled, project: Project) -> "Sample":
        changes = {design.name: change_examples(design, labelled, project) for design in DESIGNS}
        each = [lines_at_risk(change, substance_of(change, product_only=True)) for change in labelled.changes]
        owner = np.arange(len(each)).repeat([len(lines) for lines in each])
        examples, recent_lines = line_examples(labelled, project)
        return cls(
            changes=changes,
            lines=join_records(each, LINE),
            owner=owner,
            line_examples=examples,
            recent_lines=recent_lines,
        )

    def with_hazards(self, model: LineModel) -> "Sample":
        """Its changes as they would measure if that were the hazard model."""
        examples = self.changes[DEFAULT.name]
        sizes = examples.facts.copy()
        sizes[HAZARD] = model.hazards(self.lines, self.owner, len(sizes))
        return replace(self, changes=self.changes | {DEFAULT.name: replace(examples, facts=sizes)})


def fit_prior(clones: Mapping[str, tuple[StrPath, str]], jobs: int | None = None) -> dict[str, Any]:
    """The content of prior.json, from our own SZZ labels. `clones` maps a name to a folder and a revision."""
    samples, sources = [], {}
    for name, (path, revision) in clones.items():
        repository = Repository.find(path)
        with open_history(repository, jobs) as history:
            tip = history.commits[repository.resolve(revision)]
            labelled = Labeller(history).known_at(tip)
            samples.append(Sample.of(labelled, Project(history)))
            sources[name] = {"commit": tip.hash, **asdict(labelled.training)}
    hazard = pooled_line_model(OF_A_LINE_ALONE, samples)
    samples = [sample.with_hazards(hazard) for sample in samples]
    writes_code = np.concatenate([sample.changes[DEFAULT.name].facts["written"] > 0 for sample in samples])
    models = {}
    for design in DESIGNS:
        classifier, examples = pooled_classifier(design.features, [s.changes[design.name] for s in samples])
        weights = np.where(writes_code, examples.weight, 0)
        usual = np.average(classifier.probability(examples.facts), weights=weights)
        models[design.name] = {"change": classifier.to_json(), "usual_risk": round(float(usual), 6)}
    return {
        "format": FORMAT,
        "columns": ["weight", "centre", "scale", "typical"],
        "repositories": sources,
        "hazard": hazard.to_json(),
        "line": pooled_line_model(OF_A_LINE, samples).to_json(),
        "norms": fit_norms(np.concatenate([sample.recent_lines for sample in samples])).round(6).tolist(),
        "models": models,
    }


def pooled_line_model(features: Features, samples: Sequence[Sample]) -> LineModel:
    parts = [sample.line_examples for sample in samples]
    examples = LineExamples(
        facts=np.concatenate([part.facts for part in parts]),
        is_buggy=np.concatenate([part.is_buggy for part in parts]),
        sizes=np.concatenate([part.sizes for part in parts]),
    )
    return LineModel.untrained(features, examples.facts).refitted(examples, _LINE_PENALTY)


def pooled_classifier(features: Features, parts: Sequence[Examples]) -> tuple[Classifier, Examples]:
    sizes = np.array([len(part.facts) for part in parts])
    examples = Examples(
        facts=np.concatenate([part.facts for part in parts]),
        shift=np.concatenate([part.shift for part in parts]),
        is_buggy=np.concatenate([part.is_buggy for part in parts]),
        weight=(_WEIGHT_OF_A_REPOSITORY / sizes).repeat(sizes),
        exposure=np.concatenate([part.exposure for part in parts]),
    )
    penalty = np.array([HELD if feature.is_local else _CHANGE_PENALTY for feature in features])
    return Classifier.untrained(features, examples.facts).refitted(examples, penalty), examples
