"""Opening a repository's history. Each part reads what it needs when asked, so there is no order to keep."""

from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from astonish.core.build import digest
from astonish.core.cache import Cache, Stage, open_cache
from astonish.core.jobs import Crew, open_crew, worker_count
from astonish.core.progress import Progress, silent
from astonish.core.settings import Settings
from astonish.core.types import Paths
from astonish.history.changes import Changes, Contents
from astonish.history.edits.analysis import Pair
from astonish.history.edits.store import Edits
from astonish.history.edits.tallies import Tallies
from astonish.history.fixes.definition import Fixes
from astonish.history.fixes.trackers import Bugs, read_bugs
from astonish.history.git.ancestry import Ancestry
from astonish.history.git.authors import Authors
from astonish.history.git.commits import Commit, Commits
from astonish.history.git.configuration import (
    IGNORE_FILE,
    configured_bugs,
    ignored_revisions,
    scope_warnings,
    settings_at,
)
from astonish.history.git.diffs import TreeDiffs
from astonish.history.git.gaps import Gaps
from astonish.history.git.merges import Merges
from astonish.history.git.repository import Objects, Repository
from astonish.history.kinds import Kinds


@dataclass(frozen=True)
class Clone:
    """A repository as git has it, and its cache. No setting changes any of this."""

    repository: Repository
    objects: Objects
    read_blob: Callable[[str], bytes | None]
    cache: Cache
    gaps: Gaps
    commits: Commits
    jobs: int
    crew: Crew
    progress: Progress

    def lent(self) -> "LentClone":
        return LentClone(self.repository, self.objects, self.cache.folder, self.cache.scratch)


@dataclass(frozen=True)
class LentClone:
    """What a worker needs to read the edits and blobs of a clone that its parent has open."""

    repository: Repository
    objects: Objects
    cache_folder: Path
    scratch: Path

    @contextmanager
    def contents(self, pairs: list[Pair]) -> Iterator[Contents]:
        """The contents of the changed files, with the edits of these pairs at hand."""
        with (
            closing(Cache(self.cache_folder, self.scratch)) as cache,
            self.objects.reader.serving_objects() as read_blob,
            open_crew(jobs=1) as crew,
        ):
            edits = Edits(self.objects, cache, Gaps(self.repository, self.objects), crew, silent)
            with edits.in_memory(pairs):
                yield Contents(edits.edit, edits.delta, read_blob, renamed_locals=edits.renamed_locals)


class History:
    """A clone read under some settings and a tracker."""

    def __init__(
        self, clone: Clone, settings: Settings, kinds: Kinds, issues: Paths | Bugs = (), online: bool = False
    ) -> None:
        """`issues` take the place of the settings' tracker, whose address is asked only with `online`."""
        if (bugs := read_bugs(issues, clone.progress)) is None:
            bugs = configured_bugs(clone.repository, settings, online, clone.progress)
        self.clone, self.settings = clone, settings
        self.commits, self.jobs, self.progress = clone.commits, clone.jobs, clone.progress
        self.ancestry = Ancestry(clone.commits)
        self.authors = Authors(clone.repository, clone.objects, settings)
        self.edits = Edits(clone.objects, clone.cache, clone.gaps, clone.crew, clone.progress)
        self.tallies = Tallies(clone.objects, clone.cache, clone.gaps, clone.crew, clone.progress)
        diffs = TreeDiffs(clone.objects, clone.cache, clone.gaps, clone.progress)
        self.kinds = kinds
        self.changes = Changes(clone.commits, diffs, self.edits, clone.read_blob, kinds)
        self.merges = Merges(clone.objects, clone.read_blob, clone.cache, clone.gaps)
        listed = ignored_revisions(clone.repository, clone.objects, settings)
        found = clone.commits.named(listed)
        self.ignored, self._unknown_ignored = set(found.values()), [n for n in listed if n not in found]
        self.fixes = Fixes(clone.commits, self.changes, clone.cache, settings, bugs, self.ignored)
        self.labels_key = digest(self.kinds.key, self.fixes.key, sorted(clone.repository.shallow))
        """For cached results that depend on paths, on what a fix is, and on how far back history goes."""

    def stage(self, name: str, *modules: str) -> Stage:
        """A stage of the cache for results that draw on many objects. It keeps none once one is missing."""
        return self.clone.cache.stage(name, *modules, is_sound=lambda: not self.clone.gaps)

    def warnings(self, searched: Collection[Commit] = (), is_narrowed: bool = False) -> list[str]:
        """What a user should know of this history.

        `searched` are the commits among which fixes were sought; `is_narrowed` if paths were given.
        """
        scope = scope_warnings(self.clone.repository, is_narrowed)
        return scope + self.clone.gaps.warnings() + self.fixes.warnings(searched)

    def ignore_file_warnings(self) -> list[str]:
        if not (unknown := self._unknown_ignored):
            return []
        return [f"{IGNORE_FILE} lists {len(unknown)} unknown commit(s), such as {unknown[0][:64]}."]


@contextmanager
def open_clone(
    repository: Repository, jobs: int | None = None, progress: Progress = silent
) -> Iterator[Clone]:
    workers, folder = worker_count(jobs), repository.cache_folder
    # In the git folder, whoever may read the code may read the cache.
    with open_cache(folder, is_private=folder.parent != repository.common_folder) as cache:
        objects = repository.borrow_objects(cache.scratch)
        _shed_what_git_dropped(repository, objects, cache)
        gaps = Gaps(repository, objects)
        commits = Commits(objects, repository.shallow, gaps)
        with objects.reader.serving_objects() as read_blob, open_crew(workers) as crew:
            yield Clone(
                repository=repository,
                objects=objects,
                read_blob=read_blob,
                cache=cache,
                gaps=gaps,
                commits=commits,
                jobs=workers,
                crew=crew,
                progress=progress,
            )


@contextmanager
def open_history(
    repository: Repository,
    jobs: int | None = None,
    progress: Progress = silent,
    issues: Paths | Bugs = (),
    online: bool = False,
) -> Iterator[History]:
    """The history under the work tree's settings."""
    with open_clone(repository, jobs, progress) as clone:
        settings = settings_at(repository)
        yield History(clone, settings, Kinds.read(repository, clone.objects, settings), issues, online)


def _shed_what_git_dropped(repository: Repository, objects: Objects, cache: Cache) -> None:
    """Erase the cache's entries for objects that are gone.

    Checking every key is slow, so it is done only after one of git's files has gone.
    """
    stage, files = cache.stage("object-files"), repository.object_files()
    noted = stage.get("names")
    before = set(noted.decode().splitlines()) if noted is not None else None
    if before is None or not before <= files:
        cache.shed(objects.reader.describe)
    if before != files:
        stage.write({"names": "\n".join(files).encode(errors="replace")})
