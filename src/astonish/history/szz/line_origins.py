"""Where each line came from, carried forward through edits, renames and merges."""

from collections import OrderedDict

import numpy as np

from astonish.core.arrays import Array, compiled, pack, unpack
from astonish.history.opening import History
from astonish.history.szz.file_versions import Step, Version, Versions

UNKNOWN = -1
_UNSET = -2
_SNAPSHOT_EVERY = 24  # edits to replay, at most, to reach a version that was dropped from memory
_ROWS_IN_MEMORY = 6_000_000


def split(origin: int) -> tuple[int, int]:
    """The version that wrote a line, and the row that the line had there."""
    return divmod(origin, 1 << 32)


@compiled
def _inherit(origins: Array, old_origins: Array, old_row_of: Array) -> None:
    """Give each row that has no origin yet that of the old row which it continues."""
    for row in range(len(origins)):
        if origins[row] == _UNSET and 0 <= old_row_of[row] < len(old_origins):
            origins[row] = old_origins[old_row_of[row]]


class Origins:
    """For each row of a version, its origin (see `split`) or UNKNOWN.

    With `through_layout`, a line keeps its origin when it is reformatted, commented on, moved within its file
    or restored by a revert. Without, origins are those of `git blame`.
    """

    def __init__(self, history: History, versions: Versions, through_layout: bool = True) -> None:
        self._changes, self._edits, self._versions = history.changes, history.edits, versions
        self._through_layout = through_layout
        self._known: OrderedDict[Version, Array] = OrderedDict()
        self._snapshots: dict[Version, bytes] = {}
        self._distance: dict[Version, int] = {}  # edits since a snapshot
        self._rows = 0

    def of(self, version: Version) -> Array:
        if self._load(version):
            return self._known[version]
        pending = [version]
        self._versions.parse_behind(pending)
        while pending:
            current = pending[-1]
            if self._load(current):
                pending.pop()
                continue
            steps = self._steps(current)
            if needed := [step.before for step in steps if step.before and not self._load(step.before)]:
                pending += needed
            else:
                self._derive(current, steps)
        return self._known[version]

    def restored(self, version: Version) -> Version | None:
        """The earlier version that this one brings back by undoing the file's last change."""
        before = self._versions.before(version)
        earlier = self._versions.before(before) if before and before.blob != version.blob else None
        return earlier if earlier and earlier.blob == version.blob and not version.commit.is_merge else None

    def _steps(self, version: Version) -> list[Step]:
        if self._through_layout and (earlier := self.restored(version)):
            return [Step(earlier, None)]
        # Like git, follow only a parent that has the very same content, if there is one.
        steps = self._versions.steps(version)
        return [step for step in steps if not step.pair][:1] or steps

    def _derive(self, version: Version, steps: list[Step]) -> None:
        if steps[0].before and not steps[0].pair:
            origins = self._known[steps[0].before]
        else:
            edits = [self._edits.edit(step.pair) for step in steps if step.pair]
            origins = np.full(edits[0].rows, _UNSET, np.int64)
            for step, edit in zip(steps, edits, strict=True):
                if step.before and edit.comparable:
                    _inherit(origins, self._known[step.before], edit.old_row_of(self._through_layout))
            own = (origins == _UNSET).nonzero()[0]
            traceable = self._changes.of(version.commit).is_known and all(edit.comparable for edit in edits)
            origins[own] = own + (version.id << 32) if traceable else UNKNOWN
        distance = 1 + max((self._distance[step.before] for step in steps if step.before), default=0)
        self._distance[version] = distance % _SNAPSHOT_EVERY
        if distance == _SNAPSHOT_EVERY:
            self._snapshots[version] = pack(np.diff(origins, prepend=0))
        self._remember(version, origins)

    def _load(self, version: Version) -> bool:
        if version in self._known:
            self._known.move_to_end(version)
        elif packed := self._snapshots.get(version):
            self._remember(version, unpack(packed, [np.dtype(np.int64)])[0].cumsum())
        return version in self._known

    def _remember(self, version: Version, origins: Array) -> None:
        self._known[version] = origins
        self._rows += len(origins)
        while self._rows > _ROWS_IN_MEMORY and len(self._known) > 64:  # room for an octopus merge
            self._rows -= len(self._known.popitem(last=False)[1])
