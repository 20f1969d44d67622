"""Risk by logistic regression: the shipped model, the one fitted to a repository, and the baselines."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from astonish.core.arrays import Array
from astonish.core.findings import Training
from astonish.history.changes import Change
from astonish.risk.features.kamei import KAMEI
from astonish.risk.features.lines import LINE, join_records
from astonish.risk.features.norms import fit_norms, z_scores
from astonish.risk.labels import Labelled, mark_lines
from astonish.risk.models.base_rate import base_rate_shift
from astonish.risk.models.classifier import Classifier, Examples
from astonish.risk.models.features import OF_A_CHANGE, OF_A_LINE, OF_LINES_ADDED, Features, logarithm
from astonish.risk.models.line_model import LineExamples, LineModel
from astonish.risk.models.prior import shipped
from astonish.risk.models.protocol import Ranking
from astonish.risk.models.reasons import explain
from astonish.risk.project import Project

MIN_INDUCING = 20  # with fewer known inducing commits, the prior is used as it is
_COMMITS_FOR_NORMS, _COMMITS_FOR_LINES = 300, 1000
_MOST_LINES_TO_LEARN_FROM = 3000  # in one commit


class Design(NamedTuple):
    """What a regression knows of a change."""

    name: str  # of its weights in the prior
    features: Features
    measure: Callable[[Project, Sequence[Change]], Array] = lambda project, changes: project.sizes(changes)
    refits_lines: bool = False


DEFAULT = Design("default", OF_A_CHANGE, refits_lines=True)
LINES_ADDED = Design("lines-added", OF_LINES_ADDED)
KAMEIS = Design(
    "kamei",
    tuple(logarithm(name, f"kamei_{name}") for name in KAMEI.names or ()),
    lambda project, changes: project.kamei(changes),
)
DESIGNS = (DEFAULT, KAMEIS, LINES_ADDED)


@dataclass(frozen=True, eq=False)
class Regression:
    """A `RiskModel`: one regression for the change, and a softmax that shares its risk among its lines."""

    design: Design
    change: Classifier
    line: LineModel
    norms: Array
    usual_risk: float
    learns: bool
    follows_base_rate: bool = True
    is_own: bool = False
    training: Training = field(default_factory=Training)
    flag_above: None = None
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def from_prior(cls, design: Design, learns: bool, prior: dict[str, Any] | None = None) -> "Regression":
        prior = prior or shipped()
        return cls(
            design=design,
            change=Classifier.from_json(design.features, prior["models"][design.name]["change"]),
            line=LineModel.from_json(OF_A_LINE, prior["line"]),
            norms=np.array(prior["norms"]),
            usual_risk=prior["models"][design.name]["usual_risk"],
            learns=learns,
        )

    def fit(self, labelled: Labelled, project: Project) -> "Regression":
        if not self.learns:
            return self
        # Where labels are final, that few commits are buggy is itself worth learning.
        informative = len(labelled.changes) if labelled.are_final else labelled.is_buggy.sum()
        if informative < MIN_INDUCING or labelled.training.is_patchy:
            return replace(self, training=labelled.training)
        change = self.change.fitted_to_project(
            change_examples(self.design, labelled, project), labelled.are_final
        )
        line, norms = self.line, self.norms
        if self.design.refits_lines:
            examples, recent_lines = line_examples(labelled, project)
            line, norms = line.refitted(examples), fit_norms(recent_lines, norms)
        return replace(self, change=change, line=line, norms=norms, is_own=True, training=labelled.training)

    def risks(self, changes: Sequence[Change], project: Project) -> Array:
        shifts = base_rate_shifts(changes, project) if self.follows_base_rate else 0.0
        risks = self.change.probability(self.design.measure(project, changes), shifts)
        return np.where(project.sizes(changes)["changes_code"], risks, 0.0)

    def rank(self, change: Change, project: Project) -> Ranking:
        risk, lines = float(self.risks([change], project)[0]), project.lines(change).facts
        reasons = explain(self.change, self.design.measure(project, [change]), change, project)
        return Ranking.of_lines(lines, risk * self.line.shares(lines), z_scores(lines, self.norms), reasons)

    def save(self) -> bytes:
        learned = {
            "change": self.change.to_json(),
            "line": self.line.to_json(),
            "norms": self.norms.round(6).tolist(),
            "is_own": self.is_own,
            "training": asdict(self.training),
        }
        return json.dumps(learned).encode()

    def load(self, saved: bytes) -> "Regression":
        learned = json.loads(saved)
        return replace(
            self,
            change=Classifier.from_json(self.design.features, learned["change"]),
            line=LineModel.from_json(OF_A_LINE, learned["line"]),
            norms=np.array(learned["norms"]),
            is_own=learned["is_own"],
            training=Training(**learned["training"]),
        )


def base_rate_shifts(changes: Sequence[Change], project: Project) -> Array:
    return np.array([base_rate_shift(*rate) for rate in project.fix_rates(changes).tolist()])


def change_examples(design: Design, labelled: Labelled, project: Project) -> Examples:
    return Examples(
        facts=design.measure(project, labelled.changes),
        shift=base_rate_shifts(labelled.changes, project),
        is_buggy=labelled.is_buggy,
        weight=np.ones(len(labelled.changes)),
        exposure=labelled.exposure,
    )


def line_examples(labelled: Labelled, project: Project) -> tuple[LineExamples, Array]:
    """The product's lines in the latest changes that have a buggy one; and the latest changes' lines."""
    sizes = project.sizes(labelled.changes)["written"].tolist()
    buggy = [
        change
        for change, size in zip(labelled.changes, sizes, strict=True)
        if labelled.buggy_lines.get(change) and 1 < size <= _MOST_LINES_TO_LEARN_FROM
    ][-_COMMITS_FOR_LINES:]
    recent = labelled.changes[-_COMMITS_FOR_NORMS:]
    lines = {change: project.lines(change).facts for change in project.prepare(dict.fromkeys(buggy + recent))}
    # Fixes are traced to written lines alone, so the rest have nothing to teach.
    lines = {change: facts.compress(facts["written"] >= 0) for change, facts in lines.items()}
    facts, marks = [], []
    for change in buggy:
        own = lines[change].compress(lines[change]["is_product"])
        if (is_buggy := mark_lines(change, own, labelled.buggy_lines[change])).any():
            facts.append(own)
            marks.append(is_buggy)
    examples = LineExamples(
        facts=join_records(facts, LINE),
        is_buggy=np.concatenate([np.empty(0, bool), *marks]),
        sizes=np.array([len(own) for own in facts], np.intp),
    )
    return examples, join_records((lines[change] for change in recent), LINE)
