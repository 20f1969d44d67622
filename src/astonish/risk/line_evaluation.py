"""How well lines are ranked within the buggy commits, beside the baselines."""

import numpy as np

from astonish.core.arrays import Array
from astonish.history.commits import Commit
from astonish.history.mining import History
from astonish.risk.labels import BuggyLines, line_keys, mark_lines
from astonish.risk.metrics import Metrics, line_metrics

_FEWEST_LINES = 10  # a commit with fewer leaves nothing to rank
_ADDED = np.dtype([("version", "i4"), ("row", "i4"), ("tokens", "i4"), ("width", "i4")])


def rank_lines(
    history: History,
    commit: Commit,
    lines: Array,
    risks: Array,
    truth: BuggyLines,
    random: np.random.Generator,
) -> dict[str, Metrics]:
    """Empty unless some, and not all, of ten or more lines are buggy. `model` is the row for `risks`."""
    if not truth.get(commit):
        return {}
    added = _added_lines(history, commit)
    is_buggy = mark_lines(added, truth[commit])
    if len(added) < _FEWEST_LINES or is_buggy.all() or not is_buggy.any():
        return {}
    known = dict(zip(line_keys(lines).tolist(), risks.tolist(), strict=True))
    ours = np.array([known.get(key, 0.0) for key in line_keys(added).tolist()])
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


def _added_lines(history: History, commit: Commit) -> Array:
    """All of the product's lines that git calls added and that hold code, moved and reformatted ones too."""
    found = [np.empty(0, _ADDED)]
    for version, edit in history.changes(commit):
        if version.is_product and len((code := history.delta(version).learned).lines):
            is_added = np.zeros(edit.rows, bool)
            for *_, start, end in edit.hunks.tolist():
                is_added[start:end] = True
            lines, ends = np.zeros(len(code.lines), _ADDED), code.lines["tokens"].cumsum()
            first, last = code.tokens[ends - code.lines["tokens"]], code.tokens[ends - 1]
            lines["version"], lines["row"], lines["tokens"] = (
                version.id,
                code.lines["row"],
                code.lines["tokens"],
            )
            lines["width"] = last["column"].astype(int) + last["width"] - first["column"]
            found.append(lines[is_added[lines["row"]]])
    return np.concatenate(found)
