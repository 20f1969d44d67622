"""The user's repository: finding it, naming its commits, and reading it free of its configuration."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from astonish.core.cache import user_cache_root
from astonish.core.errors import AstonishError
from astonish.core.git import Git, GitError, as_lines, quote
from astonish.core.types import StrPath

# Our own repository checks nothing out, so it may hold any name, whatever the file system allows.
_SAME_ON_EVERY_SYSTEM = {"core.ignoreCase": "false", "core.longPaths": "true", "core.protectNTFS": "false"}


@dataclass(frozen=True)
class Objects:
    """A bare repository of our own that borrows the user's objects.

    It has no configuration, attributes, remotes or hooks, so nothing the user has set can change a result or
    run a program. The writer cannot see the user's objects, for git would touch the ones it found there.
    """

    reader: Git
    writer: Git
    folder: Path

    def cut_history_at(self, commits: Iterable[str]) -> None:
        """Keep git's own walks from asking for these commits' parents."""
        with (self.folder / "shallow").open("ab") as file:
            file.write(as_lines(commits))


@dataclass(frozen=True)
class Repository:
    git: Git
    common_folder: Path
    work_tree: Path | None
    subfolder: str  # of the work tree, where the repository was found from; empty for its root
    object_format: str
    shallow: frozenset[str]  # the commits whose parents were not fetched
    is_partial: bool  # it may still hold every object that we need

    @classmethod
    def find(cls, path: StrPath = ".") -> "Repository":
        folder = Path(path).absolute()
        if not folder.is_dir():
            raise AstonishError(f"{os.fspath(path)} is not a folder")
        # These say which folders the user trusts and which files they ignore.
        settings = {name: value for name, value in os.environ.items() if name.startswith("GIT_CONFIG_")}
        git = Git(folder, settings)
        try:
            facts = git.line(
                "rev-parse", "--is-inside-work-tree", "--show-object-format", "--path-format=absolute",
                "--git-common-dir",
            )  # fmt: skip
        except GitError as error:
            if "not a git repository" in str(error):
                raise AstonishError(f"{folder} is not in a git repository; name one with -C PATH") from error
            raise
        in_work_tree, object_format, common = facts.split("\n", 2)
        common_folder = Path(common)
        work_tree = Path(git.line("rev-parse", "--show-toplevel")) if in_work_tree == "true" else None
        # During `git commit -a`, hooks are told of a temporary index.
        index = Path(os.environ.get("GIT_INDEX_FILE", "")).resolve()
        if common_folder.resolve() in index.parents and index.is_file():
            settings["GIT_INDEX_FILE"] = str(index)
        shallow = common_folder / "shallow"
        is_below = work_tree is not None and work_tree.resolve() in folder.resolve().parents
        return cls(
            git=Git(work_tree or folder, settings),
            common_folder=common_folder,
            work_tree=work_tree,
            subfolder=folder.resolve().relative_to(work_tree.resolve()).as_posix()
            if work_tree and is_below
            else "",
            object_format=object_format,
            shallow=frozenset(shallow.read_text("ascii").split() if shallow.exists() else ()),
            is_partial=any((common_folder / "objects" / "pack").glob("*.promisor")),
        )

    @property
    def cache_folder(self) -> Path:
        """Where the cache is: in the git folder,

        unless another is asked for or the repository is read-only.
        """
        own = self.common_folder / "astonish"
        if not os.environ.get("ASTONISH_CACHE") and os.access(own if own.exists() else own.parent, os.W_OK):
            return own
        return user_cache_root() / hashlib.sha256(os.fsencode(self.common_folder.resolve())).hexdigest()[:16]

    def head(self) -> str | None:
        """The hash of HEAD, or None before the first commit."""
        return self.try_resolve("HEAD")

    def being_merged(self) -> list[str]:
        """The commits that an unfinished merge brings in."""
        file = Path(self.git.line("rev-parse", "--path-format=absolute", "--git-path", "MERGE_HEAD"))
        return [self.resolve(name) for name in file.read_text("ascii").split()] if file.is_file() else []

    def try_resolve(self, revision: str) -> str | None:
        try:
            name = self.git.line("rev-parse", "--verify", "--end-of-options", revision)
            if name.isalnum():
                return self.git.line("rev-parse", "--verify", f"{name}^{{commit}}")
        except (GitError, ValueError):
            pass
        return None

    def resolve(self, revision: str) -> str:
        if commit := self.try_resolve(revision):
            return commit
        hint = "; this clone is shallow, so try `git fetch --unshallow`" if self.shallow else ""
        raise AstonishError(f"{revision!r} does not name exactly one commit in this repository{hint}")

    def borrow_objects(self, scratch: Path) -> Objects:
        folder = scratch / "objects.git"
        isolated = {
            "GIT_DIR": str(folder),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_GLOBAL": "/dev/null",  # on Windows too, where some builds of git reject "nul"
            "GIT_ATTR_NOSYSTEM": "1",
            "XDG_CONFIG_HOME": str(scratch),
            "GIT_CONFIG_COUNT": str(len(_SAME_ON_EVERY_SYSTEM)),
        }
        for number, (key, value) in enumerate(_SAME_ON_EVERY_SYSTEM.items()):
            isolated |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        writer = Git(scratch, isolated)
        writer.run("init", "--quiet", "--bare", "--template=", f"--object-format={self.object_format}")
        theirs = quote(os.fsencode(self.common_folder / "objects"))
        return Objects(writer.with_environment(GIT_ALTERNATE_OBJECT_DIRECTORIES=theirs), writer, folder)

    def object_files(self) -> set[str]:
        """The names of the packs and loose objects. While none of them goes, git has dropped nothing."""
        found: set[str] = set()
        for folder, _, names in os.walk(self.common_folder / "objects"):
            found.update(os.path.basename(folder) + name for name in names)
        return found
