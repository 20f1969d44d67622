"""The paper's predictor as a risk model."""

import io
import json
import tempfile
import zipfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np

from astonish.core.arrays import Array
from astonish.core.extras import require
from astonish.core.findings import Training
from astonish.core.storage import load_arrays, save_arrays
from astonish.core.text import counted
from astonish.core.types import StrPath
from astonish.history.changes import Change
from astonish.history.function_trees import FunctionTrees
from astonish.models.catalogue import load_encoder, save_model
from astonish.models.forest import StoredForest
from astonish.risk.features.norms import z_scores
from astonish.risk.labels import Labelled
from astonish.risk.models.paper.embedding import Embedder, train_encoders
from astonish.risk.models.paper.forest import grow_forest
from astonish.risk.models.protocol import Ranking
from astonish.risk.models.regression import DEFAULT, Regression
from astonish.risk.project import Project

FLAG_ABOVE = 0.5


@dataclass(frozen=True, eq=False)
class PaperForest:
    """A `RiskModel`: a forest votes on each changed function, and one flagged function taints its change."""

    undersamples: bool
    seed: int
    prior: Regression  # it stands in until there is a forest, and shares a function's risk among its lines
    embedder: Embedder | None = None  # without one, encoders are trained on the labelled changes
    forest: StoredForest | None = None
    training: Training = field(default_factory=Training)
    learns: bool = True

    @classmethod
    def untrained(cls, undersamples: bool, embeddings: StrPath | None, seed: int) -> "PaperForest":
        require("neural")
        encoder = load_encoder(embeddings) if embeddings else None
        embedder = Embedder({str(encoder.language): encoder}) if encoder else None
        return cls(undersamples, seed, prior=Regression.from_prior(DEFAULT, learns=False), embedder=embedder)

    @property
    def is_own(self) -> bool:
        return self.forest is not None

    @property
    def usual_risk(self) -> float:
        return self.prior.usual_risk

    @property
    def flag_above(self) -> float | None:
        return FLAG_ABOVE if self.forest else None

    @property
    def warnings(self) -> list[str]:
        return self.embedder.warnings if self.embedder else []

    def fit(self, labelled: Labelled, project: Project) -> "PaperForest":
        """Grow a forest on the changed functions, each with its change's label, if both labels occur."""
        history, embedder = project.history, self.embedder
        unfitted = replace(self, training=labelled.training)
        if not labelled.is_buggy.any() or labelled.training.is_patchy:
            return unfitted
        if embedder is None:
            trees = FunctionTrees.of(history, labelled.changes)
            embedder = Embedder(train_encoders(history, trees, labelled.changes, self.seed))
            embedder.add(trees, history)
        by_change = embedder.of(labelled.changes, history)
        is_buggy = labelled.is_buggy.repeat([len(functions) for functions in by_change])
        if is_buggy.all() or not is_buggy.any():
            return unfitted
        history.progress("Growing the forest", 0, 1)
        rows = np.array([function.row for functions in by_change for function in functions])
        forest = grow_forest(rows, is_buggy, self.undersamples, self.seed, history.jobs)
        return replace(unfitted, embedder=embedder, forest=forest)

    def risks(self, changes: Sequence[Change], project: Project) -> Array:
        if self.forest is None:
            return self.prior.risks(changes, project)
        return np.array([max(votes.values(), default=0.0) for votes in self._votes(changes, project)])

    def rank(self, change: Change, project: Project) -> Ranking:
        if self.forest is None:
            return self.prior.rank(change, project)
        (votes,), lines = self._votes([change], project), project.lines(change).facts
        places, shares = lines[["file", "function"]].tolist(), self.prior.line.shares(lines)
        numbers = {place: number for number, place in enumerate(dict.fromkeys(places))}
        owner = np.array([numbers[place] for place in places], np.intp)
        line_risks = np.array([votes.get(place, 0.0) for place in places]) * shares
        line_risks /= np.bincount(owner, shares)[owner]
        return Ranking(votes, line_risks, z_scores(lines, self.prior.norms), _reasons(change, votes))

    def save(self) -> bytes:
        encoders = self.embedder.encoders if self.embedder else {}
        facts = {"undersamples": self.undersamples, "seed": self.seed, "training": asdict(self.training)}
        saved = io.BytesIO()
        with tempfile.TemporaryDirectory() as name, zipfile.ZipFile(saved, "w") as archive:
            folder = Path(name)
            (folder / "facts").write_text(json.dumps(facts))
            for language, encoder in encoders.items():
                save_model(encoder, folder / f"{language}.encoder")
            if self.forest:
                save_arrays(folder / "forest", self.forest._asdict(), {})
            for file in sorted(folder.iterdir()):
                archive.writestr(zipfile.ZipInfo(file.name), file.read_bytes())  # with no date
        return saved.getvalue()

    def load(self, saved: bytes) -> "PaperForest":
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
            folder = Path(name)
            zipfile.ZipFile(io.BytesIO(saved)).extractall(folder)
            encoders = {file.stem: load_encoder(file) for file in sorted(folder.glob("*.encoder"))}
            forest = (
                StoredForest(**load_arrays(folder / "forest")[0]) if (folder / "forest").exists() else None
            )
            training = Training(**json.loads((folder / "facts").read_text())["training"])
        return replace(
            self, embedder=Embedder(encoders) if encoders else None, forest=forest, training=training
        )

    def _votes(self, changes: Sequence[Change], project: Project) -> list[dict[tuple[int, int], float]]:
        """For each change, the share of the trees that vote against each of its functions."""
        assert self.embedder
        assert self.forest
        by_change = self.embedder.of(changes, project.history)
        rows = [function.row for functions in by_change for function in functions]
        shares = iter(self.forest.predict(np.array(rows)).tolist() if rows else ())
        return [
            {(change.files.index(one.file), one.function): next(shares) for one, _ in functions}
            for change, functions in zip(changes, by_change, strict=True)
        ]


def _reasons(change: Change, votes: dict[tuple[int, int], float]) -> list[str]:
    if not votes:
        return ["Changes no product function that the paper's predictor can embed"]
    flagged = sum(risk > FLAG_ABOVE for risk in votes.values())
    reasons = [f"The forest flags {flagged or 'none'} of its {counted(len(votes), 'changed function')}"]
    for (file, index), risk in sorted(votes.items(), key=lambda item: -item[1])[:3]:
        function = change.files[file].edit.functions[index]
        if risk and (named := function.after or function.before):
            reasons.append(f"{risk:.0%} of the forest's votes go against {named.name}")
    return reasons
