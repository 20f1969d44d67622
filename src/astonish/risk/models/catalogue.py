"""The risk models, by name."""

from collections.abc import Callable

from astonish.core.errors import AstonishError
from astonish.core.types import StrPath
from astonish.risk.models.protocol import RiskModel
from astonish.risk.models.regression import DEFAULT, KAMEIS, LINES_ADDED, Regression

REGRESSIONS: dict[str, Callable[[], Regression]] = {
    "default": lambda: Regression.from_prior(DEFAULT, learns=False),
    "own": lambda: Regression.from_prior(DEFAULT, learns=True),
    "kamei": lambda: Regression.from_prior(KAMEIS, learns=True),
    "lines-added": lambda: Regression.from_prior(LINES_ADDED, learns=True),
}
# The models that take no options. A new one is listed here.
MODELS: dict[str, Callable[[], RiskModel]] = {**REGRESSIONS}
FORESTS = {"paper": False, "paper-enn": True}  # whether each under-samples
NAMES = (*MODELS, *FORESTS)


def risk_model(name: str, embeddings: StrPath | None = None, seed: int = 0) -> RiskModel:
    """The named model, not yet fitted. `embeddings` is the file of an encoder, for the paper's forests."""
    if name not in MODELS and name not in FORESTS:
        raise AstonishError(f"there is no risk model {name!r}; choose one of {', '.join(NAMES)}")
    if name in FORESTS:
        from astonish.risk.models.paper.model import PaperForest

        return PaperForest.untrained(FORESTS[name], embeddings, seed)
    if embeddings:
        raise AstonishError(f"embeddings are for the models {' and '.join(FORESTS)}, not {name}")
    return MODELS[name]()
