"""What each model sees. A feature's group is the reason that it counts towards."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array
from astonish.risk.kamei import KAMEI


class Feature(NamedTuple):
    name: str
    group: str
    value: Callable[[Array], Array]
    only_raises: bool = False  # its weight may not go below zero, so that its reason stays true
    is_local: bool = False  # it has no weight in the prior, and counts only where a project bears it out


def _log(name: str, group: str, only_raises: bool = False) -> Feature:
    return Feature(name, group, lambda facts: np.log1p(facts[name]), only_raises)


def _plain(name: str, group: str, only_raises: bool = False) -> Feature:
    return Feature(name, group, lambda facts: facts[name], only_raises)


def _ratio(name: str, group: str, part: str, whole: str) -> Feature:
    return Feature(name, group, lambda facts: facts[part] / (facts[whole] + 5), True)


HAZARD = "hazard"  # what the line model makes of all of a change's lines

_CHANGE = (
    Feature("writes_product_code", "size", lambda facts: facts["written"] > 0, True),
    _log(HAZARD, HAZARD, True),
    _ratio("share_of_new_tokens", "new", "fresh_tokens", "tokens"),
    _log("lines_deleted", "rework", True),
    _log("nesting", "logic", True),
    _log("odd_shapes", "shape", True),
    _log("function_fixes", "past_fixes", True),
    _ratio("file_fix_share", "past_fixes", "file_fixes", "file_changes"),
    _plain("says_fix", "fix", True),
    *(
        _log(name, group, True)._replace(is_local=True)
        for name, group in (
            ("written", "size"),
            ("files", "size"),
            ("branches", "logic"),
            ("file_heat", "churn"),
        )
    ),
)

_LINE = (
    Feature("only_separators", "size", lambda facts: facts["words"] == 0),
    _plain("is_import", "size"),
    _log("tokens", "size"),
    _log("file_written", "size"),
    _log("repeats", "size"),
    _log("capped_bits", "surprise", True),
    _log("tree_bits", "shape", True),
    _log("calls", "logic"),
    _log("strings", "size"),
    _log("nesting", "logic", True),
    _log("function_lines", "length", True),
    _log("lines_to_end", "length"),
    _log("function_fixes", "past_fixes", True),
    _log("file_heat", "churn", True),
)

LINE_MODEL = "lines"
FEATURES = {
    "default": _CHANGE,
    "kamei": tuple(_log(name, name) for name in KAMEI.names or ()),
    "lines-added": (_log("lines_added", "lines_added", True),),
    LINE_MODEL: _LINE,
}
RISK_MODELS = ("default", "kamei", "lines-added")
PAPER_MODELS = {"paper": False, "paper-enn": True}  # whether each under-samples


def matrix(model: str, facts: Array) -> Array:
    return np.column_stack([feature.value(facts) for feature in FEATURES[model]]).astype(np.float64)
