"""How well lines are ranked within the buggy commits, beside the baselines."""

from collections.abc import Collection, Mapping

import numpy as np

from astonish.core.arrays import Array
from astonish.history.changes import Change
from astonish.risk.evaluation.metrics import Metrics, line_metrics
from astonish.risk.labels import mark_lines

_FEWEST_LINES = 10  # a commit with fewer leaves nothing to rank
_ADDED = np.dtype([("file", "i4"), ("row", "i4"), ("tokens", "i4"), ("width", "i4")])


def rank_lines(
    change: Change,
    risks: Mapping[tuple[str, int], float],
    buggy: Collection[tuple[str, int]],
    random: np.random.Generator,
) -> dict[str, Metrics]:
    """The measures for each order of a change's lines; `model` is that of `risks`, by path and row.

    Empty unless some, and not all, of ten or more lines are buggy.
    """
    if not buggy:
        return {}
    added = _added_lines(change)
    is_buggy = mark_lines(change, added, buggy)
    if len(added) < _FEWEST_LINES or is_buggy.all() or not is_buggy.any():
        return {}
    places = added[["file", "row"]].tolist()
    ours = np.array([risks.get((change.files[file].path, row), 0.0) for file, row in places])
    priorities = {
        "model": ours,
        "per-token": ours / added["tokens"],
        "longest-first": added["tokens"],
        "widest-first": added["width"],
        "random": np.zeros(len(added)),
    }
    return {
        name: line_metrics(is_buggy, values, added["tokens"], random) for name, values in priorities.items()
    }


def _added_lines(change: Change) -> Array:
    """All of the product's lines that git calls added and that hold code, moved and reformatted ones too."""
    found = [np.empty(0, _ADDED)]
    for number, file in enumerate(change.files):
        if file.is_product and len((code := file.delta.learned).lines):
            lines, ends = np.zeros(len(code.lines), _ADDED), code.lines["tokens"].cumsum()
            first, last = code.tokens[ends - code.lines["tokens"]], code.tokens[ends - 1]
            lines["file"], lines["row"], lines["tokens"] = number, code.lines["row"], code.lines["tokens"]
            lines["width"] = last["column"].astype(int) + last["width"] - first["column"]
            found.append(lines[file.edit.is_added[lines["row"]]])
    return np.concatenate(found)
