"""What every risk model offers."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from astonish.core.arrays import Array
from astonish.core.findings import Training
from astonish.history.changes import Change
from astonish.risk.labels import Labelled
from astonish.risk.project import Project


class Ranking(NamedTuple):
    """What a model says of the parts of one change."""

    functions: dict[tuple[int, int], float]  # by the file's place in the change, and its own in that edit
    lines: Array  # a risk for each of `Project.lines`
    z: Array  # for each of those, its bits a token against lines of its kind
    reasons: list[str]

    @classmethod
    def of_lines(cls, lines: Array, risks: Array, z: Array, reasons: list[str]) -> "Ranking":
        """A ranking in which a function's risk is the sum of its lines'."""
        functions: dict[tuple[int, int], float] = {}
        for place, risk in zip(lines[["file", "function"]].tolist(), risks.tolist(), strict=True):
            functions[place] = functions.get(place, 0.0) + risk
        return cls(functions=functions, lines=risks, z=z, reasons=reasons)


class RiskModel(Protocol):
    """Gives changes, functions and lines their risks.

    A model never changes: fitting or loading gives another. Until fitted, it uses the shipped prior.
    """

    @property
    def learns(self) -> bool:
        """Whether it is fitted to a repository's own history before it is used."""

    @property
    def is_own(self) -> bool:
        """Whether it has been fitted to this repository, with enough to learn from."""

    @property
    def training(self) -> Training:
        """What it was given to learn from."""

    @property
    def usual_risk(self) -> float:
        """The mean risk of a change to the product, in the projects behind the prior."""

    @property
    def flag_above(self) -> float | None:
        """The risk at which it calls a change buggy, if it has a fixed one."""

    @property
    def warnings(self) -> list[str]:
        """What it has had to pass over so far."""

    def fit(self, labelled: Labelled, project: Project) -> "RiskModel":
        """The model that these labels give."""

    def risks(self, changes: Sequence[Change], project: Project) -> Array:
        """For each change, the chance that a later fix will be traced to it."""

    def rank(self, change: Change, project: Project) -> Ranking:
        """The risks of a change's functions and lines, and the reasons for its own."""

    def save(self) -> bytes:
        """All that it has learned or was given. The same model always gives the same bytes."""

    def load(self, saved: bytes) -> "RiskModel":
        """The model that a fitted copy of this one saved."""
