"""Which code is checked when tests are left out."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from astonish.assist.names.functions import Function
from astonish.corpus.discovery import project_of
from astonish.syntax.paths import Layout


class Scope:
    """The product's code among the given paths, and any tests that are named outright."""

    def __init__(self, given: Sequence[Path], files: Sequence[str], with_tests: bool) -> None:
        self._kept: set[Path] = set()
        self._product: set[Path] = set()
        self._others: set[Path] = set()
        found = [Path(file) for file in files]
        for path in (path.resolve() for path in given):
            within = [file for file in found if file.is_relative_to(path)]
            if with_tests or not path.is_dir():
                self._kept.update(within)
            else:
                self._sort(path, within)

    def has_file(self, file: str) -> bool:
        path = Path(file)
        return path in self._kept or path in self._product or path not in self._others

    def has_function(self, function: Function, file: str) -> bool:
        """Whether a function is checked. Rust keeps its tests in the product's files, in their own module."""
        is_test = file.endswith(".rs") and not {"test", "tests"}.isdisjoint(
            function.qualified.split(".")[:-1]
        )
        return not is_test or Path(file) in self._kept

    def _sort(self, folder: Path, files: list[Path]) -> None:
        root = _root(folder)
        layout = _layout(root, files)
        if not layout.is_product((folder.relative_to(root) / "any").as_posix()):
            self._kept.update(files)
            return
        for file in files:
            is_product = layout.is_product(file.relative_to(root).as_posix())
            (self._product if is_product else self._others).add(file)


def _root(folder: Path) -> Path:
    """Where the paths start that tell tests from the product."""
    around = project_of(folder)[0]
    if not folder.is_relative_to(around):
        around = folder
    if around != folder or (folder / ".git").exists():
        return around
    # Outside git, the folders on the way to it are all that can say that it holds tests.
    here = Path.cwd().resolve()
    start = here if here in folder.parents else folder.parent
    return folder if Layout().is_product((folder.relative_to(start) / "any").as_posix()) else start


def _layout(root: Path, files: list[Path]) -> Layout:
    """The layout of the files and all beside or above them, since manifests show where projects start."""
    paths = []
    for folder in {parent for file in files for parent in file.relative_to(root).parents}:
        with suppress(OSError):
            paths += [(folder / one.name).as_posix() for one in (root / folder).iterdir() if one.is_file()]
    return Layout(sorted(paths))
