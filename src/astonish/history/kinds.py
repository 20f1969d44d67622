"""What each path is to a review: source or not, left out or not, the product or not."""

import re
from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from astonish.core.build import digest
from astonish.core.git import Git, GitError, decode_path
from astonish.core.settings import Settings
from astonish.history.git.attributes import FILE_NAME, Attributes
from astonish.history.git.commits import Commit
from astonish.history.git.configuration import read_files
from astonish.history.git.repository import Objects, Repository
from astonish.syntax.detection import language_of, why_unscorable
from astonish.syntax.paths import Layout

# For Python, Go, and JavaScript with TypeScript: the files that could import a package, and how they would.
_IMPORTS = {
    ("*.py",): r"^[[:space:]]*(from|import) +\.*{name}([ .,]|$)",
    ("*.go",): r'^[[:space:]]*(import +)?([[:alnum:]_.]+ +)?"[^" ]*/{name}(/[^" ]*)?"',
    (
        "*.js",
        "*.jsx",
        "*.mjs",
        "*.cjs",
        "*.ts",
        "*.tsx",
    ): r"""(from +|require\(|import\()['"][./]+{name}['"/]""",
}


class Kind(NamedTuple):
    language: str  # empty for what is not source
    left_out: str | None
    is_product: bool
    is_vouched_for: bool = False  # the project says that it wrote it, whatever its content looks like


class Kinds:
    """Judges every path by one tree, which is an input like the settings, so that old and new commits agree.

    The settings come first, then the tree's attributes, and then its layout.
    """

    def __init__(self, settings: Settings, layouts: Sequence[Layout], attributes: Attributes) -> None:
        """Of several layouts, the one that takes a file most seriously prevails."""
        self._settings, self._layouts, self._attributes = settings, layouts, attributes
        self.of = cache(self._kind)
        self.key = digest(
            settings.of_paths, attributes, *dict.fromkeys(repr(one.exceptions()) for one in layouts)
        )
        """For cached results that depend on which files are source and product."""

    @classmethod
    def read(
        cls,
        repository: Repository,
        objects: Objects,
        settings: Settings,
        end: Commit | None = None,
        touched: Sequence[str] = (),
    ) -> "Kinds":
        """Read the kinds from HEAD's tree, with the files that are `touched` in the work tree.

        Where the settings are those of a change's base, so are the attributes. The change, whose `end`
        is given if it is committed, can then show that a folder is the product's, but not that one is not.
        """
        latest = end.hash if end and settings.revision else repository.head()
        listings = {
            tree: _list(objects.reader, "ls-tree", "-r", "-z", "--name-only", tree)
            for tree in (settings.revision, latest)
            if tree
        }
        layouts = [
            Layout(paths, partial(_importers, objects.reader, tree))
            for tree, paths in listings.items()
            if not (touched and tree == latest != settings.revision)
        ]
        if touched:
            layouts.append(
                Layout(
                    [*listings.get(latest or "", ()), *touched],
                    partial(_importers, repository.git, "--untracked"),
                )
            )
        paths = (
            listings[settings.revision] if settings.revision else [*listings.get(latest or "", ()), *touched]
        )
        files = {
            FILE_NAME,
            *(path for path in paths if path.endswith(f"/{FILE_NAME}") and path.isprintable()),
        }
        attributes = Attributes.parse(read_files(repository, settings.revision, *files, git=objects.reader))
        return cls(settings, layouts or [_BY_PATH], attributes)

    def _kind(self, path: str, executable: bool = False) -> Kind:
        settings = self._settings
        if not (language := language_of(path, executable) or ""):
            return Kind("", None, False)
        if settings.excludes(path):
            return Kind(language, "excluded by the settings", False)
        if (below := settings.below_included(path)) is not None:
            # What is named is the project's own. A folder of tests or packages inside it is still that.
            left_out, is_product = (
                _BY_PATH.why_left_out(below) or why_unscorable(path),
                _BY_PATH.is_product(below),
            )
            return Kind(language, left_out, is_product and not settings.is_test(path), is_vouched_for=True)
        said = self._attributes.of(path)
        reasons = [layout.why_left_out(path) for layout in self._layouts]
        left_out = reasons[0] if all(reasons) else None
        left_out = None if said.get(left_out or "") is False else left_out
        left_out = next((name for name in ("vendored", "generated") if said.get(name)), left_out)
        left_out = left_out or why_unscorable(path)
        is_product = any(layout.is_product(path) for layout in self._layouts)
        if "documentation" in said:
            is_product = not said["documentation"] and _BY_PATH.is_product(path.rpartition("/")[2])
        return Kind(
            language, left_out, is_product and not settings.is_test(path), said.get("generated") is False
        )


_BY_PATH = Layout()


def _importers(git: Git, where: str, folder: str) -> list[str]:
    """The files of a folder's project that import it by its name. `where` is as for `git grep`."""
    project, _, name = folder.rpartition("/")
    within = re.sub(r"[*?[\\]", r"\\\g<0>", f"{project}/") if project else ""
    patterns = [part for pattern in _IMPORTS.values() for part in ("-e", pattern.format(name=name))]
    files = [f":(top){within}{ending}" for endings in _IMPORTS for ending in endings]
    found = _list(git, "grep", "-l", "-z", "-E", "--no-color", *patterns, where, "--", *files)
    return [path.removeprefix(f"{where}:") for path in found]


def _list(git: Git, *command: str) -> list[str]:
    try:
        listing = git.run(*command)
    except GitError as error:  # nothing matches, or an object is missing, which the review itself will report
        listing = error.output
    return decode_path(listing).split("\0")[:-1]
