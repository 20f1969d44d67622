"""What each path is to a review: source or not, left out or not, the product or not."""

import re
from collections.abc import Iterable
from functools import cache, partial
from typing import NamedTuple

from astonish.core.build import digest
from astonish.core.git import GitError, decode_path
from astonish.core.settings import Settings
from astonish.history.git.attributes import FILE_NAME, Attributes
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

    def __init__(self, settings: Settings, layout: Layout, attributes: Attributes) -> None:
        self._settings, self._layout, self._attributes = settings, layout, attributes
        self.of = cache(self._kind)
        self.key = digest(settings.of_paths, attributes, layout.exceptions())
        """For cached results that depend on which files are source and product."""

    @classmethod
    def read(
        cls, repository: Repository, objects: Objects, settings: Settings, more: Iterable[str] = ()
    ) -> "Kinds":
        """From the tree that the settings came from, or else from HEAD's, with `more` paths added."""
        tree = settings.revision or repository.head()
        paths = [*(_list(objects, "ls-tree", "-r", "-z", "--name-only", tree) if tree else ()), *more]
        files = {
            FILE_NAME,
            *(path for path in paths if path.endswith(f"/{FILE_NAME}") and path.isprintable()),
        }
        attributes = Attributes.parse(read_files(repository, settings.revision, *files))
        return cls(settings, Layout(paths, partial(_importers, objects, tree)), attributes)

    def _kind(self, path: str, executable: bool = False) -> Kind:
        settings, layout = self._settings, self._layout
        if not (language := language_of(path, executable) or ""):
            return Kind("", None, False)
        if settings.excludes(path):
            return Kind(language, "excluded by the settings", False)
        if unscorable := why_unscorable(path):
            return Kind(language, unscorable, False)
        if (below := settings.below_included(path)) is not None:
            # What is named is the project's own. A folder of tests or packages inside it is still that.
            left_out, is_product = _BY_PATH.why_left_out(below), _BY_PATH.is_product(below)
            return Kind(language, left_out, is_product and not settings.is_test(path), is_vouched_for=True)
        said = self._attributes.of(path)
        left_out = layout.why_left_out(path)
        left_out = None if said.get(left_out or "") is False else left_out
        left_out = next((name for name in ("vendored", "generated") if said.get(name)), left_out)
        is_product = layout.is_product(path)
        if "documentation" in said:
            is_product = not said["documentation"] and _BY_PATH.is_product(path.rpartition("/")[2])
        return Kind(
            language, left_out, is_product and not settings.is_test(path), said.get("generated") is False
        )


_BY_PATH = Layout()


def _importers(objects: Objects, tree: str | None, folder: str) -> list[str]:
    """The files that import a folder by its name, among those of the project that holds it."""
    project, _, name = folder.rpartition("/")
    within = re.sub(r"[*?[\\]", r"\\\g<0>", f"{project}/") if project else ""
    patterns = [part for pattern in _IMPORTS.values() for part in ("-e", pattern.format(name=name))]
    files = [f":(top){within}{ending}" for endings in _IMPORTS for ending in endings]
    found = _list(objects, "grep", "-l", "-z", "-E", *patterns, tree, "--", *files) if tree else []
    return [path.partition(":")[2] for path in found]


def _list(objects: Objects, *command: str) -> list[str]:
    try:
        listing = objects.reader.run(*command)
    except GitError as error:  # nothing matches, or an object is missing, which the review itself will report
        listing = error.output
    return decode_path(listing).split("\0")[:-1]
