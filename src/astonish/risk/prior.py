"""Fitting the prior that ships with Astonish."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from astonish.core.findings import Training
from astonish.core.types import StrPath
from astonish.history.mining import open_history
from astonish.history.repository import Repository
from astonish.risk.classifier import Classifier, Examples
from astonish.risk.facts import Facts
from astonish.risk.features import FEATURES, LINE_MODEL, RISK_MODELS
from astonish.risk.labels import change_facts, line_examples, own_labels
from astonish.risk.norms import fit_norms
from astonish.risk.training import recent_lines, usual_risk

FORMAT = 1
_WEIGHT_OF_A_REPOSITORY = 2000  # so that the largest does not speak for all


def fit_prior(clones: Mapping[str, tuple[StrPath, str]], jobs: int | None = None) -> dict[str, Any]:
    """The content of prior.json, from our own SZZ labels. `clones` maps a name to a folder and a revision."""
    examples: dict[str, list[Examples]] = {model: [] for model in FEATURES}
    lines, sources = [], {}
    for name, (path, revision) in clones.items():
        repository = Repository.find(path)
        with open_history(repository, jobs) as history:
            (tip,) = history.read([repository.resolve(revision)])
            history.analyse()
            facts = Facts(history)
            labelled = own_labels(facts, tip)
            weight = np.ones(len(labelled.commits))
            for model in RISK_MODELS:
                measures = change_facts(facts, model, labelled.commits)
                examples[model].append(Examples(measures, labelled.is_buggy, weight, labelled.exposure))
            examples[LINE_MODEL].append(line_examples(facts, labelled))
            lines.append(recent_lines(facts, labelled))
            sources[name] = {"commit": tip.hash, **asdict(labelled.training)}
    pooled = {model: _pool(parts) for model, parts in examples.items()}
    fitted = {model: Classifier.untrained(model, pool.facts).refitted(pool) for model, pool in pooled.items()}
    return {
        "format": FORMAT,
        "columns": ["weight", "centre", "scale", "typical"],
        "repositories": sources,
        "shared": {
            "line": fitted[LINE_MODEL].to_json(),
            "norms": fit_norms(np.concatenate(lines)).round(6).tolist(),
            "is_own": False,
            "training": asdict(Training()),
        },
        "models": {
            model: {
                "change": fitted[model].to_json(),
                "usual_risk": round(usual_risk(fitted[model], pooled[model], pooled["default"].facts), 6),
            }
            for model in RISK_MODELS
        },
    }


def _pool(parts: list[Examples]) -> Examples:
    return Examples(
        np.concatenate([part.facts for part in parts]),
        np.concatenate([part.is_buggy for part in parts]),
        np.concatenate([part.weight * _WEIGHT_OF_A_REPOSITORY / max(part.weight.sum(), 1) for part in parts]),
        np.concatenate([part.exposure for part in parts]),
    )
