"""What a run needed and this clone does not hold."""

from collections.abc import Iterable

from astonish.core.cache import object_names
from astonish.core.errors import AstonishError
from astonish.core.git import GitError
from astonish.core.text import counted
from astonish.history.git.repository import Objects, Repository


class Gaps:
    """The objects that were missed.

    Nothing that lacks an object is cached, so each run finds its own gaps afresh.
    """

    def __init__(self, repository: Repository, objects: Objects) -> None:
        self._repository, self._objects = repository, objects
        self._missing: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._missing)

    def note(self, names: Iterable[str]) -> None:
        self._missing.update(names)

    def note_complaint(self, error: GitError) -> None:
        """Note the missing objects that git names. Any other failure is raised."""
        named = set(object_names(str(error)))
        # Where a commit's own tree is missing, git names the commit.
        for queries in (named, {f"{name}^{{tree}}" for name in named if "read tree" in str(error)}):
            if absent := queries - self._objects.reader.describe(queries).keys():
                self.note(absent)
                return
        raise AstonishError(f"git cannot read this repository: {error}") from error

    def warnings(self) -> list[str]:
        found = []
        if self._repository.shallow:
            found.append(
                "This is a shallow clone, so older history is unknown. `git fetch --unshallow` brings it "
                "(in GitHub Actions, check out with `fetch-depth: 0`)."
            )
        if self._missing and self._repository.is_partial:
            found.append(
                "This is a partial clone that lacks some of the objects needed, and Astonish never fetches. "
                "A clone made without --filter has them."
            )
        elif self._missing:
            found.append(
                f"The repository is missing {counted(len(self._missing), 'object')}, such as "
                f"{min(self._missing)}; the changes that need them are left out. `git fsck` lists them."
            )
        return found
