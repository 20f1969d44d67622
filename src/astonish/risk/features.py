"""What each classifier sees. A feature's group is the reason that it counts towards."""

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


def _log(name: str, group: str, only_raises: bool = False) -> Feature:
    return Feature(name, group, lambda facts: np.log1p(facts[name]), only_raises)


def _plain(name: str, group: str, only_raises: bool = False) -> Feature:
    return Feature(name, group, lambda facts: facts[name], only_raises)


def _ratio(name: str, group: str, part: str, whole: str, damping: float, only_raises: bool = True) -> Feature:
    return Feature(name, group, lambda facts: facts[part] / (facts[whole] + damping), only_raises)


_CHANGE = (
    Feature("writes_product_code", "size", lambda facts: facts["written"] > 0, True),
    _log("written", "size", True),
    _log("fresh_tokens", "size", True),
    _log("removed", "size"),
    _log("functions", "size"),
    _log("files", "size"),
    _ratio("share_in_new_files", "size", "new_file_lines", "written", 1, False),
    _log("test_lines", "tests"),
    _log("novel_lines", "surprise", True),
    _log("surprising_lines", "surprise", True),
    _ratio("bits_a_token", "surprise", "capped_bits", "tokens", 10),
    _log("odd_shapes", "shape", True),
    _ratio("bits_a_node", "shape", "tree_bits", "nodes", 15),
    _log("branches", "logic", True),
    _log("operators", "logic", True),
    _log("nesting", "logic", True),
    _log("function_lines", "length", True),
    _log("file_fixes", "past_fixes", True),
    _log("function_fixes", "past_fixes", True),
    _ratio("file_fix_share", "past_fixes", "file_fixes", "file_changes", 5),
    _log("file_heat", "churn", True),
    _log("function_commits", "churn", True),
    _plain("says_fix", "fix"),
)

_LINE = (
    _plain("is_product", "place"),
    _log("commit_lines", "place"),
    _plain("new_file", "place"),
    _plain("rewrites", "place"),
    _log("function_lines", "place"),
    Feature("in_function", "place", lambda facts: facts["function"] >= 0),
    _log("file_fixes", "past_fixes"),
    _log("file_heat", "churn"),
    _log("function_fixes", "past_fixes"),
    _log("function_commits", "churn"),
    _plain("is_import", "kind"),
    Feature("only_separators", "kind", lambda facts: facts["words"] == 0),
    _log("words", "size"),
    _log("fresh_tokens", "size"),
    _log("branches", "logic"),
    _log("calls", "logic"),
    _log("operators", "logic"),
    _log("numbers", "logic"),
    _log("strings", "logic"),
    _log("nesting", "logic"),
    _plain("is_copy", "surprise"),
    _log("capped_bits", "surprise", True),
    _plain("peak_bits", "surprise", True),
    _log("unseen", "surprise"),
    _log("tree_bits", "shape", True),
    _log("peak_tree_bits", "shape", True),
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
