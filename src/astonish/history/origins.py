"""Where each line came from, carried forward through edits, renames and merges."""

from collections import OrderedDict

import numpy as np

from astonish.core.arrays import Array, pack, unpack
from astonish.history.mining import History
from astonish.history.versions import Step, Version

UNKNOWN = -1
_UNSET = -2
_SNAPSHOT_EVERY = 24  # edits to replay, at most, to reach a version in a later run
_ROWS_IN_MEMORY = 6_000_000


def split(origin: int) -> tuple[int, int]:
    """The version that wrote a line, and the row that the line had there."""
    return divmod(origin, 1 << 32)


class Origins:
    """For each row of a version, its origin (see `split`) or UNKNOWN.

    With `through_layout`, a line keeps its origin when it is reformatted, commented on, moved within its file
    or restored by a revert. Without, origins are those of `git blame`.
    """

    def __init__(self, history: History, through_layout: bool = True) -> None:
        self._history = history
        self._through_layout = through_layout
        self._kind = "origins" if through_layout else "blame"
        self._known: OrderedDict[int, tuple[Array, int]] = OrderedDict()  # with edits since a snapshot
        self._rows = 0

    def of(self, version: Version) -> Array:
        pending = [version]
        while pending:
            current = pending[-1]
            if self._load(current.id):
                pending.pop()
                continue
            steps = self._steps(current)
            needed = [step.before for step in steps if step.before and not self._load(step.before)]
            if needed:
                pending += [self._history.versions[number] for number in needed]
            else:
                self._derive(current, steps)
        return self._known[version.id][0]

    def restored(self, version: Version) -> Version | None:
        """The earlier version that this one brings back by undoing the file's last change."""
        versions = self._history.versions
        before = versions.before(version)
        earlier = versions.before(before) if before and before.blob != version.blob else None
        return earlier if earlier and earlier.blob == version.blob and not version.commit.is_merge else None

    def _steps(self, version: Version) -> list[Step]:
        if self._through_layout and (earlier := self.restored(version)):
            return [Step(earlier.id, 0)]
        # Like git, follow only a parent that has the very same content, if there is one.
        return [step for step in version.steps if not step.edit][:1] or list(version.steps)

    def _derive(self, version: Version, steps: list[Step]) -> None:
        distance = 1 + max((self._known[step.before][1] for step in steps if step.before), default=0)
        if not steps[0].edit:
            origins = self._known[steps[0].before][0]
        else:
            edits = [self._history.edit(step.edit) for step in steps]
            origins = np.full(edits[0].rows, _UNSET, np.int64)
            for step, edit in zip(steps, edits, strict=True):
                if step.before and edit.comparable:
                    old_rows = edit.old_row_of(self._through_layout)
                    inherited = (old_rows >= 0) & (origins == _UNSET)
                    origins[inherited] = self._known[step.before][0][old_rows[inherited]]
            own = np.flatnonzero(origins == _UNSET)
            traceable = not version.commit.is_boundary and all(edit.comparable for edit in edits)
            origins[own] = own + (version.id << 32) if traceable else UNKNOWN
        if distance >= _SNAPSHOT_EVERY:
            self._history.keep(self._kind, version.id, pack(np.diff(origins, prepend=0)))
            distance = 0
        self._remember(version.id, origins, distance)

    def _load(self, number: int) -> bool:
        if number in self._known:
            self._known.move_to_end(number)
        elif packed := self._history.recall(self._kind, number):
            self._remember(number, unpack(packed, [np.dtype(np.int64)])[0].cumsum(), 0)
        return number in self._known

    def _remember(self, number: int, origins: Array, distance: int) -> None:
        self._known[number] = origins, distance
        self._rows += len(origins)
        while self._rows > _ROWS_IN_MEMORY and len(self._known) > 64:  # room for an octopus merge
            self._rows -= len(self._known.popitem(last=False)[1][0])
