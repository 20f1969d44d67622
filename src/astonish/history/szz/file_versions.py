"""The versions of source files: one for each file that differs between a commit and its first parent."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from astonish.core.limits import BULK_FILES
from astonish.history.changes import FileChange, pair_of
from astonish.history.edits.analysis import Pair
from astonish.history.edits.edit import Edit
from astonish.history.git.commits import Commit
from astonish.history.opening import History


@dataclass(frozen=True, slots=True, eq=False)
class Version:
    id: int  # from 1; no result may depend on it
    commit: Commit
    file: FileChange

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def blob(self) -> str:
        """Its content, which is empty when the file is gone."""
        return self.file.new.blob if self.file.new else ""

    @property
    def edit(self) -> Edit:
        """Its edit against the first parent."""
        return Edit() if self.file.is_only_renamed else self.file.edit


class Step(NamedTuple):
    """How a version arose from one of its commit's parents."""

    before: Version | None
    pair: Pair | None  # None when the content is the same


class Versions:
    """All the versions behind some commits.

    Asking about a commit lists the files that all its ancestors changed, but parses none.
    """

    def __init__(self, history: History) -> None:
        self._commits, self._ancestry = history.commits, history.ancestry
        self._changes, self._edits = history.changes, history.edits
        self._by_id: list[Version] = []
        self._by_commit: dict[Commit, list[Version]] = {}
        # For each path: the numbers of the commits that changed it, in order, and what each left there.
        self._by_path: defaultdict[str, tuple[list[int], list[Version]]] = defaultdict(lambda: ([], []))
        self._steps: dict[Version, list[Step]] = {}
        self._parsed: set[Version] = set()
        self._old_paths = cache(self._find_old_paths)

    def __getitem__(self, number: int) -> Version:
        return self._by_id[number - 1]

    def of(self, commit: Commit) -> list[Version]:
        self.index([commit])
        return self._by_commit[commit]

    def edited_product(self, commit: Commit) -> list[Version]:
        return [v for v in self.of(commit) if v.file.is_product and not v.file.is_only_renamed]

    def at(self, commit: Commit, path: str) -> Version | None:
        """The version that a commit's tree holds at a path."""
        self.index([commit])
        numbers, versions = self._by_path.get(path, ([], []))
        for place in reversed(range(bisect_right(numbers, self._ancestry.number(commit)))):
            if self._ancestry.is_on_main_line((version := versions[place]).commit, commit):
                return version if version.blob and version.path == path else None
        return None

    def before(self, version: Version) -> Version | None:
        """The file as the first parent had it."""
        return self.steps(version)[0].before

    def steps(self, version: Version) -> list[Step]:
        """A step for each parent that has the file, the first parent first."""
        if version not in self._steps:
            old, new = version.file.old, version.file.new
            parents = [self._commits[name] for name in version.commit.parents]
            before = self.at(parents[0], old.path) if old else None
            others = [other for p in parents[1:] if new and (other := self._in_other_parent(version, p))]
            others = [other for other in others if other.blob == version.blob][:1] or others
            pairs = [pair_of(source.file.new if source else None, new) for source in (before, *others)]
            self._steps[version] = [
                Step(source, None if pair.old == pair.new else pair)
                for source, pair in zip((before, *others), pairs, strict=True)
            ]
        return self._steps[version]

    def parse_behind(self, versions: Iterable[Version], also: Iterable[Version] = ()) -> None:
        """Compute at once the edits that these versions' origins depend on, and those of `also`.

        The product's files among `also` are searched for renamed locals too, unless a sweep changed them.
        """
        pending = [version for version in set(versions) if version not in self._parsed]
        found = set(pending)
        while pending:
            for before, _ in self.steps(pending.pop()):
                if before and before not in found and before not in self._parsed:
                    found.add(before)
                    pending.append(before)
        self._parsed |= found
        pairs = {version: [version.file.pair] for version in also if not version.file.is_only_renamed}
        of_product = {
            v.file.pair for v in pairs if v.file.is_product and len(self.of(v.commit)) <= BULK_FILES
        }
        pairs |= {version: [step.pair for step in self.steps(version) if step.pair] for version in found}
        if pairs:
            in_order = sorted(pairs, key=lambda version: (version.path, version.id))
            self._edits.prepare((pair for version in in_order for pair in pairs[version]), of_product)

    def index(self, tips: Iterable[Commit]) -> None:
        """List the versions behind many commits at once, which is quicker than one by one."""
        if not (unknown := [tip for tip in tips if tip not in self._by_commit]):
            return
        fresh = [commit for commit in self._ancestry.behind(*unknown) if commit not in self._by_commit]
        fresh.sort(key=self._ancestry.number)
        for commit, change in zip(fresh, self._changes.of_each(fresh), strict=True):
            number, first = self._ancestry.number(commit), len(self._by_id)
            for file in (*change.files, *change.renames):
                self._by_id.append(version := Version(len(self._by_id) + 1, commit, file))
                for path in {side.path for side in (file.old, file.new) if side}:
                    numbers, versions = self._by_path[path]
                    place = bisect_right(numbers, number)
                    numbers.insert(place, number)
                    versions.insert(place, version)
            self._by_commit[commit] = self._by_id[first:]

    def _in_other_parent(self, version: Version, parent: Commit) -> Version | None:
        old = version.file.old
        if found := self.at(parent, version.path) or (old and self.at(parent, old.path)):
            return found
        old_path = self._old_paths(parent, version.commit).get(version.path)
        return self.at(parent, old_path) if old_path else None

    def _find_old_paths(self, parent: Commit, merge: Commit) -> dict[str, str]:
        """For each file that a merge holds under another path than this parent does, the parent's path."""
        (change,) = self._changes.between([(parent, merge)])
        files = (*change.files, *change.renames)
        return {file.path: file.old.path for file in files if file.old and file.old.path != file.path}
