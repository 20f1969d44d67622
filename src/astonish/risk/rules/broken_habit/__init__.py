from collections.abc import Collection, Iterator
from functools import partial

from astonish.risk.codebase.reading import Reading
from astonish.risk.codebase.search import Codebase
from astonish.risk.rules.broken_habit.awaiting import not_awaited
from astonish.risk.rules.broken_habit.counting import Census
from astonish.risk.rules.broken_habit.locking import not_locked
from astonish.risk.rules.broken_habit.lost_awaits import lost_awaits
from astonish.risk.rules.broken_habit.releasing import not_released
from astonish.risk.rules.broken_habit.results import not_checked, not_used
from astonish.risk.rules.doubts import Doubt, runs_of
from astonish.risk.rules.protocol import CodeRule, new_doubts
from astonish.syntax.outline.files import Outline


class BrokenHabit(CodeRule):
    """A call breaks what nearly all its other calls do.

    The habits are that a call is awaited, that its result is used or checked, that it is paired with a
    release on every path, and that it is made under a lock. The finding gives the count and two examples.

    ```diff
      async def close(self):
    +     self.stream.flush()   # awaited at 31 of 32 calls
    ```

    A habit needs nine in ten of the other calls: at least two for an await, three for a release, four for a
    lock and eight for a result. For the last two it must have no other exception. A dropped result counts
    only if it says whether the call succeeded, or if the function has no effect besides returning it.

    No habit is needed where the project defines the function as async, or where the change takes the `await`
    off a call and leaves the rest. It is quiet where the result is handed on or discarded in so many words,
    where the call may be of a synchronous function of that name, and where the caller may hold the lock.
    """

    id = "broken-habit"

    def doubts(self, file: Outline, rows: Collection[int], code: Codebase) -> Iterator[Doubt]:
        return _broken_habits(code.remembered(Census, lambda: Census(code, {})), file, rows)

    def doubts_in_change(self, reading: Reading) -> Iterator[Doubt]:
        census = Census(reading.code, {file.new.path: file.fresh_rows for file in reading.files})
        lost = list(lost_awaits(reading, census))
        yield from lost
        reported = {(doubt.file.path, doubt.row) for doubt in lost}
        for doubt in new_doubts(reading, partial(_broken_habits, census)):
            if (doubt.file.path, doubt.row) not in reported:
                yield doubt


def _broken_habits(census: Census, file: Outline, rows: Collection[int]) -> Iterator[Doubt]:
    if file.traits.results_are_statuses:
        return
    runs = runs_of(rows)
    for call in (call for run in runs for call in file.calls(run)):
        doubts = (habit(file, call, census) for habit in (not_awaited, not_used, not_checked, not_locked))
        if doubt := next(filter(None, doubts), None):
            yield doubt
    for function in dict.fromkeys(function for run in runs for function in file.functions(run)):
        yield from not_released(file, function, census)
