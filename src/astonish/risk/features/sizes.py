"""The size and shape of a change, from its own edits. A commit's risk comes from these."""

from collections.abc import Sequence

import numpy as np

from astonish.core.arrays import Array
from astonish.core.progress import shown
from astonish.history.changes import Change
from astonish.history.edits.edit import Loss
from astonish.history.opening import History
from astonish.risk.features.lines import join_records, written_lines
from astonish.risk.models.prior import hazard_model

# All but the first are of the product's code.
SIZE = np.dtype(
    [
        ("changes_code", "?"),
        ("lines_added", "f4"),  # as git counts them
        ("lines_deleted", "f4"),
        ("written", "f4"),  # lines whose code changed
        ("removed", "f4"),
        ("moved", "f4"),
        ("files", "f4"),  # whose code changed
        ("functions", "f4"),
        ("function_lines", "f4"),  # of the longest
        ("branches", "f4"),
        ("nesting", "f4"),  # the deepest
        ("hazard", "f4"),  # see `LineModel.hazards`
        ("is_fix", "?"),
    ]
)
_CHANGES_PER_SAVE = 1000


class Sizes:
    def __init__(self, history: History) -> None:
        self._changes, self._fixes, self._progress = history.changes, history.fixes, history.progress
        self._stage, self._paths_key = history.stage("sizes", __name__), history.paths_key

    def of(self, changes: Sequence[Change]) -> Array:
        """A `SIZE` for each."""
        keys = {change: f"{change.key} {self._paths_key}" for change in changes if change.key}
        stored = self._stage.read(keys.values())
        found = {change: np.frombuffer(stored[key], SIZE) for change, key in keys.items() if key in stored}
        unknown = [change for change in changes if change not in found]
        self._changes.parse(file for change in unknown for file in change.product_files)
        # Tests matter only to whether a change that leaves the product alone has any risk at all.
        self._changes.parse(
            file for change in unknown if not _changes_product(change) for file in change.files
        )
        fresh = {}
        for change in shown(self._progress, "Measuring changes", unknown):
            found[change] = _measure(change)
            if change in keys:
                fresh[keys[change]] = found[change].tobytes()
            if len(fresh) == _CHANGES_PER_SAVE or change is unknown[-1]:
                self._stage.write(fresh)
                fresh = {}
        sizes = join_records((found[change] for change in changes), SIZE)
        fixes = self._fixes.among([change.commit for change in changes if change.commit])
        sizes["is_fix"] = [change.commit in fixes for change in changes]
        return sizes


def _changes_product(change: Change) -> bool:
    return any(file.edit.changes_code for file in change.product_files)


def _measure(change: Change) -> Array:
    size, lines = np.zeros(1, SIZE), written_lines(change, product_only=True)
    edits = [file.edit for file in change.product_files]
    changed = [edit for edit in edits if edit.changes_code]
    losses = np.concatenate([np.empty(0, np.intp), *(edit.removed["loss"] for edit in changed)])
    lengths = [
        after.end_line - after.start_line + 1 for e in changed for _, after, *_ in e.functions if after
    ]
    size["changes_code"] = bool(changed) or any(file.edit.changes_code for file in change.files)
    size["lines_added"] = sum(edit.lines_added for edit in edits)
    size["lines_deleted"] = sum(edit.lines_deleted for edit in changed)
    size["written"], size["files"] = len(lines), len(changed)
    size["removed"], size["moved"] = (np.count_nonzero(losses == loss) for loss in (Loss.CODE, Loss.MOVED))
    size["functions"] = sum(len(edit.functions) for edit in changed)
    size["function_lines"], size["nesting"] = max(lengths, default=0), lines["nesting"].max(initial=0)
    size["branches"] = lines["branches"].sum()
    size["hazard"] = hazard_model().hazards(lines, np.zeros(len(lines), np.intp), 1)
    return size
