"""The weights that ship with Astonish."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

from astonish.risk.models.features import OF_A_LINE_ALONE
from astonish.risk.models.line_model import LineModel


@cache
def shipped() -> dict[str, Any]:
    weights: dict[str, Any] = json.loads(files(__package__).joinpath("prior.json").read_text())
    return weights


@cache
def hazard_model() -> LineModel:
    """The line model that needs only a change's own edits. It is never refitted to a repository."""
    return LineModel.from_json(OF_A_LINE_ALONE, shipped()["hazard"])
