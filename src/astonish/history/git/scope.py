"""The paths that a review is narrowed to."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from astonish.core.errors import AstonishError
from astonish.core.types import Paths, as_paths
from astonish.history.git.repository import Repository


@dataclass(frozen=True)
class Scope:
    patterns: tuple[str, ...] = ()  # files, folders or wildcards, from the root; none for everything

    @classmethod
    def of(cls, repository: Repository, paths: Paths) -> "Scope":
        """The scope that these paths give.

        As with git, relative paths start from the folder that the repository was found from.
        """
        root = (repository.work_tree or repository.common_folder).resolve()
        patterns = []
        for path in as_paths(paths):
            full = Path(os.path.normpath(root / repository.subfolder / path))
            full = full if full.is_relative_to(root) else full.resolve()
            if not full.is_relative_to(root):
                raise AstonishError(f"{path} is outside the repository")
            patterns.append(full.relative_to(root).as_posix())
        return cls(() if "." in patterns else tuple(sorted(set(patterns))))

    def holds(self, path: str) -> bool:
        return not self.patterns or any(_matches(path, pattern) for pattern in self.patterns)

    def check_known(self, paths: Collection[str], advice: str = "") -> None:
        """Raise if a pattern matches none of the paths, since a slip in one would let anything pass."""
        for pattern in self.patterns:
            if not any(_matches(path, pattern) for path in paths):
                raise AstonishError(f"{pattern} matches no file here{advice}")

    def describe(self, what: str) -> str:
        return f"{what}, in {', '.join(self.patterns)}" if self.patterns else what


def _matches(path: str, pattern: str) -> bool:
    return (
        f"{path}/".startswith(f"{pattern}/")
        or fnmatchcase(path, pattern)
        or fnmatchcase(path, f"{pattern}/*")
    )
