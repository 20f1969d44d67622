"""The recent past behind a change. It is bounded, so that a review costs the same on any history."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple

from astonish.core.limits import RECENT_COMMITS
from astonish.history.changes import Change, Changes, FileChange
from astonish.history.fixes.definition import Fixes
from astonish.history.git.commits import Commit, Commits
from astonish.syntax.functions import without_place

_HEAT_HALF_LIFE = 200  # commits
_MOST_LINES_OF_A_SMALL_FIX = 40
_FEWEST_BYTES = 6  # of a line that can be known again: `}` and `else:` cannot


class Touch(NamedTuple):
    """One earlier change to a file."""

    age: int  # in commits
    commit: Commit
    file: FileChange


class FixRate(NamedTuple):
    """Of the recent commits that touch the product's source, how many say that they are fixes."""

    fixes: int
    commits: int


class RecentPast:
    """The recent past of a change's files.

    Each answer comes from a change's base and that commit's latest ancestors, and from nothing else.
    """

    def __init__(self, commits: Commits, changes: Changes, fixes: Fixes) -> None:
        self._commits, self._changes, self._fixes = commits, changes, fixes
        self._indexed: set[Commit] = set()
        self._on_product: set[Commit] = set()
        self._claimed: set[Commit] = set()
        self._by_path: defaultdict[str, list[tuple[Commit, FileChange]]] = defaultdict(list)
        self._rates: dict[Commit | None, FixRate] = {}
        self._ages = lru_cache(maxsize=8)(self._ages_of)
        self._written_by = lru_cache(maxsize=2000)(_written_texts)

    def fix_rates(self, changes: Sequence[Change]) -> list[FixRate]:
        bases = list(dict.fromkeys(change.base for change in changes if change.base not in self._rates))
        # The window behind a commit comes quickly from its parent's, so the oldest goes first.
        for base in sorted(bases, key=lambda base: base.time if base else 0):
            window = self._window(base)
            counts = (sum(map(group.__contains__, window)) for group in (self._claimed, self._on_product))
            self._rates[base] = FixRate(*counts)
        return [self._rates[change.base] for change in changes]

    def changes_to_product(self, change: Change) -> Iterator[Change]:
        """The recent commits that touch the product's source, newest first."""
        return (
            self._changes.of(commit) for commit in self._window(change.base) if commit in self._on_product
        )

    def commits_read(self, change: Change) -> list[Commit]:
        return self._commits.recent(change.base)

    def is_cut_short(self, change: Change) -> bool:
        """Whether this clone lacks commits that would have been read."""
        window = self._commits.recent(change.base)
        return any(commit.is_boundary for commit in window[: RECENT_COMMITS - 1])

    def heat(self, change: Change, file: FileChange) -> float:
        """The number of earlier changes to a file, each fading with its age."""
        touches = self._touches(change, file)
        return sum(
            0.5 ** (touch.age / _HEAT_HALF_LIFE) for touch in touches if not touch.file.is_only_renamed
        )

    def prepare(self, changes: Iterable[Change]) -> None:
        """Judge at once all the commits that `fixes_to` may ask about, which is quicker."""
        earlier = {
            touch.commit: None
            for change in changes
            for file in change.product_files
            if file.edit.changes_code
            for touch in reversed(self._touches(change, file))
        }
        self._fixes.among(list(earlier))

    def is_small(self, fix: Commit) -> bool:
        """Whether a fix did little else. A revert is left out: what it took may be meant to come back."""
        edits = [file.edit for file in self._changes.of(fix).product_files]
        size = sum(max(len(edit.written), len(edit.removed)) for edit in edits)
        return size <= _MOST_LINES_OF_A_SMALL_FIX and self._fixes.among([fix])[fix] != "revert"

    def small_fixes(self, change: Change) -> list[Commit]:
        """The recent ones behind a change, newest first."""
        fixes = self._fixes.distinct_among([c for c in self._window(change.base) if c in self._on_product])
        return list(filter(self.is_small, fixes))

    def fixes_to(self, change: Change, file: FileChange) -> list[Touch]:
        """The recent fixes that edited a file, newest first."""
        touches = self._touches(change, file)
        fixes = self._fixes.among([touch.commit for touch in touches])
        return [touch for touch in touches if touch.commit in fixes and not touch.file.is_only_renamed]

    def fixes_held(self, change: Change, file: FileChange) -> list[list[Commit]]:
        """For each function in a file's edit, the fixes whose lines it held before the change, newest first.

        A line is known again by its text without white space: in a function of the same name, or anywhere if
        the file has it only once.
        """
        held: list[list[Commit]] = [[] for _ in file.edit.functions]
        if not (
            mending := self.fixes_to(change, file) if file.is_product and _edits_a_function(file) else []
        ):
            return held
        texts = file.source(file.old).squeezed_rows()
        for found, function in zip(held, file.edit.functions, strict=True):
            if before := function.before:
                name, own = without_place(before.name), set(texts[before.start_line - 1 : before.end_line])
                for touch in mending:
                    written = self._written_by(touch.file)
                    if any(name in written[text] or texts.count(text) == 1 for text in own & written.keys()):
                        found.append(touch.commit)
        return [self._fixes.distinct_among(found) if len(found) > 1 else found for found in held]

    def _touches(self, change: Change, file: FileChange) -> list[Touch]:
        """The recent changes to a file, through renames, newest first."""
        ages, found = self._ages(change.base), []
        pending, seen = [(file.old.path, -1)] if file.old else [], set()
        while pending:
            path, younger = pending.pop()
            touches = [
                Touch(ages[commit], commit, earlier)
                for commit, earlier in self._by_path.get(path, ())
                if ages.get(commit, -1) > younger
            ]
            for touch in sorted(touches, key=lambda touch: touch.age):
                if touch.commit not in seen:
                    seen.add(touch.commit)
                    found.append(touch)
                if (old := touch.file.old) is None or old.path != path:
                    # What had this name before was another file.
                    pending += [(old.path, touch.age)] if old else []
                    break
        return found

    def _ages_of(self, base: Commit | None) -> dict[Commit, int]:
        window = self._window(base)
        return dict(zip(window, range(len(window)), strict=True))

    def _window(self, base: Commit | None) -> list[Commit]:
        window = self._commits.recent(base)
        if fresh := list(filterfalse(self._indexed.__contains__, window)):
            self._index(fresh)
        return window

    def _index(self, commits: list[Commit]) -> None:
        own = [commit for commit in commits if commit.has_own_change]
        on_product = []
        for commit, change in zip(own, self._changes.of_each(own), strict=True):
            if change.is_known:
                for file in (*change.files, *change.renames):
                    if file.new:
                        self._by_path[file.path].append((commit, file))
                if change.product_files:
                    on_product.append(commit)
        self._on_product.update(on_product)
        self._claimed.update(self._fixes.claimed_among(on_product))
        self._indexed.update(commits)


def _edits_a_function(file: FileChange) -> bool:
    return any(function.before for function in file.edit.functions)


def _written_texts(file: FileChange) -> dict[bytes, set[str]]:
    """The text of each line that a change wrote, with the functions that it wrote it in."""
    edit, found = file.edit, dict[bytes, set[str]]()
    texts = file.source(file.new).squeezed_rows() if len(edit.written) else []
    for row, _, function in edit.written.tolist():
        if len(texts[row]) >= _FEWEST_BYTES and function >= 0 and (after := edit.functions[function].after):
            found.setdefault(texts[row], set()).add(without_place(after.name))
    return found
