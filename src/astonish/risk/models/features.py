"""What each regression sees. A feature's group is the reason that it counts towards."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from astonish.core.arrays import Array


class Feature(NamedTuple):
    name: str
    group: str
    value: Callable[[Array], Array]
    only_raises: bool = False  # its weight may not go below zero, so that its reason stays true
    is_local: bool = False  # it has no weight in the prior, and counts only where a project bears it out


Features = tuple[Feature, ...]


def logarithm(name: str, group: str, only_raises: bool = False, is_local: bool = False) -> Feature:
    return Feature(name, group, lambda facts: np.log1p(facts[name]), only_raises, is_local)


def _surprise(name: str, group: str, usual_per_token: float) -> Feature:
    """A feature of a line's bits. A deletion or a displaced line has none, and gets the usual number."""

    def value(lines: Array) -> Array:
        bits: Array = np.log1p(np.where(lines["written"] < 0, usual_per_token * lines["tokens"], lines[name]))
        return bits

    return Feature(name, group, value, only_raises=True)


HAZARD = "hazard"  # what the hazard model makes of all of a change's lines

OF_A_CHANGE: Features = (
    Feature("alters_product_code", "size", lambda s: s["written"] + s["deleted"] > 0, only_raises=True),
    logarithm(HAZARD, HAZARD, only_raises=True),
    logarithm("removed", "rework", only_raises=True),
    logarithm("nesting", "logic", only_raises=True),
    Feature("is_fix", "fix", lambda size: size["is_fix"], only_raises=True),
    logarithm("written", "size", only_raises=True, is_local=True),
    logarithm("files", "size", only_raises=True, is_local=True),
    logarithm("branches", "logic", only_raises=True, is_local=True),
)
OF_LINES_ADDED: Features = (logarithm("lines_added", "lines_added", only_raises=True),)

OF_A_LINE_ALONE: Features = (
    Feature("only_separators", "size", lambda line: line["words"] == 0),
    Feature("is_import", "size", lambda line: line["is_import"]),
    logarithm("tokens", "size"),
    logarithm("file_written", "size"),
    logarithm("repeats", "size"),
    logarithm("calls", "logic"),
    logarithm("strings", "size"),
    logarithm("nesting", "logic", only_raises=True),
    logarithm("function_lines", "length", only_raises=True),
    logarithm("lines_to_end", "length"),
)
OF_A_LINE: Features = (
    *OF_A_LINE_ALONE,
    _surprise("capped_bits", "surprise", usual_per_token=3.5),
    _surprise("tree_bits", "shape", usual_per_token=1.8),
    logarithm("function_fixes", "past_fixes", only_raises=True),
    logarithm("file_heat", "churn", only_raises=True),
)


def matrix(features: Features, facts: Array) -> Array:
    return np.column_stack([feature.value(facts) for feature in features]).astype(np.float64)
