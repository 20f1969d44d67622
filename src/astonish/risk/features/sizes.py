"""The size and shape of a change, from its own edits. A commit's risk comes from these."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from astonish.core.arrays import Array
from astonish.core.progress import shown
from astonish.history.changes import Change
from astonish.history.opening import History
from astonish.history.substance import substance_of
from astonish.risk.features.lines import join_records, lines_at_risk
from astonish.risk.models.prior import hazard_model

# All but the first are of the product's code.
SIZE = np.dtype(
    [
        ("changes_code", "?"),
        ("lines_added", "f4"),  # as git counts them
        ("written", "f4"),  # lines of new code, and displaced ones
        ("displaced", "f4"),
        ("deleted", "f4"),  # lines that went from code which remains, with nothing in their place
        ("removed", "f4"),  # lines of code that went, those that were rewritten included
        ("moved", "f4"),
        ("renamed", "f4"),  # lines where only locals or functions have new names
        ("files", "f4"),  # with new code or a deletion; failing that, whose code changed at all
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
        self._stage, self._paths_key = history.stage("sizes", __name__), history.kinds.key

    def of(self, changes: Sequence[Change]) -> Array:
        """A `SIZE` for each."""
        keys = {change: self._key(change) for change in changes}
        found = self._stage.read_or_compute(keys, self._measure_each, _CHANGES_PER_SAVE)
        sizes = join_records((np.frombuffer(found[change], SIZE) for change in changes), SIZE)
        fixes = self._fixes.among([change.commit for change in changes if change.commit])
        sizes["is_fix"] = [change.commit in fixes for change in changes]
        return sizes

    def known(self, changes: Sequence[Change]) -> dict[Change, bytes]:
        """What `packed_size` gave before, for those of the changes that the cache has."""
        keys = {key: change for change in changes if (key := self._key(change))}
        return {keys[key]: packed for key, packed in self._stage.read(keys).items()}

    def keep(self, sizes: Mapping[Change, bytes]) -> None:
        """Store what `packed_size` gave in another process."""
        self._stage.write({key: packed for change, packed in sizes.items() if (key := self._key(change))})

    def _key(self, change: Change) -> str | None:
        return change.key and f"{change.key} {self._paths_key}"

    def _measure_each(self, changes: list[Change]) -> Iterator[bytes]:
        self._changes.parse(file for change in changes for file in change.product_files)
        # Tests matter only to whether a change that leaves the product alone has any risk at all.
        self._changes.parse(
            file for change in changes if not _changes_product(change) for file in change.files
        )
        for change in shown(self._progress, "Measuring changes", changes):
            yield packed_size(change)


def _changes_product(change: Change) -> bool:
    return any(file.edit.changes_code for file in change.product_files)


def packed_size(change: Change) -> bytes:
    """The bytes of a change's `SIZE`, without `is_fix`."""
    substance = substance_of(change, product_only=True)
    size = np.zeros(1, SIZE)
    size["changes_code"] = any(file.edit.changes_code for file in change.files)
    size["lines_added"] = sum(file.edit.lines_added for file in change.product_files)
    if not substance:
        return size.tobytes()
    lines = lines_at_risk(change, substance)
    is_written = lines["deleted"] == 0
    places = set(zip(lines["file"].tolist(), lines["function"].tolist(), strict=True))
    deletions = [deletion for one in substance.values() for deletion in one.deletions]
    size["deleted"] = sum(len(deletion.rows) for deletion in deletions if not deletion.is_whole_function)
    size["removed"] = sum(one.removed for one in substance.values())
    size["moved"] = sum(one.moved for one in substance.values())
    size["renamed"] = sum(one.renamed for one in substance.values())
    size["written"] = np.count_nonzero(is_written)
    size["displaced"] = np.count_nonzero(lines["written"][is_written] < 0)
    size["branches"] = lines["branches"][is_written].sum()
    size["files"] = len({file for file, _ in places}) or len(substance)
    size["functions"] = sum(function >= 0 for _, function in places)
    size["function_lines"] = lines["function_lines"].max(initial=0)
    size["nesting"] = lines["nesting"].max(initial=0)
    size["hazard"] = hazard_model().hazards(lines, np.zeros(len(lines), np.intp), 1)
    return size.tobytes()
