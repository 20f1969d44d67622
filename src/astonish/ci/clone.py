"""A bare repository for one review, into which commits are fetched with all that is behind them."""

import os
import re
from pathlib import Path

from astonish.ci.checkout import Checkout, commit_named
from astonish.ci.server import Server
from astonish.core.errors import AstonishError
from astonish.core.git import Git, GitError

FULL_HASH = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_REFUSED = re.compile(r"Authentication failed|could not read Username|error: 40[13]|not found")


class ReviewClone:
    """A clone beside the job's checkout. Deepening the checkout would change what later steps see."""

    def __init__(self, folder: Path, object_format: str, server: Server, checkout: Checkout | None) -> None:
        self._folder, self._server, self._fetched = folder.absolute(), server, 0
        self._folder.mkdir(mode=0o700, parents=True)
        self._git = Git(self._folder, {"GIT_DIR": str(self._folder)})
        self._git.run("init", "--quiet", "--bare", "--template=", f"--object-format={object_format}")
        if checkout and checkout.whole_objects:
            (self._folder / "objects/info/alternates").write_bytes(os.fsencode(checkout.whole_objects))

    def resolve(self, name: str) -> str | None:
        return commit_named(self._git, name)

    def fetch(self, name: str, what: str) -> str:
        """The commit that a full hash or a ref of the server's names. `what` describes it in an error."""
        if FULL_HASH.fullmatch(name) and self._holds(name):
            found = name
        else:
            self._fetched += 1
            found = f"refs/fetched/{self._fetched}"
            options = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc")
            self._ask(f"{what} ({name})", "fetch", *options, "--", "origin", f"+{name}:{found}")
        if not (commit := self.resolve(found)):
            raise AstonishError(f"{what} ({name}) is not a commit")
        return commit

    def fetch_first_of(self, refs: list[str], what: str) -> str | None:
        """The commit of the first of these refs that the server has, if it has any."""
        listed = self._ask(what, "ls-remote", "--", "origin", *refs).split("\n")
        known = {line.partition("\t")[2] for line in listed if line}
        return next((self.fetch(ref, what) for ref in refs if ref in known), None)

    def is_ancestor(self, one: str, other: str) -> bool:
        return not self._git.line("rev-list", "--max-count=1", one, "--not", other)

    def empty_commit(self) -> str:
        """A commit that shares no history with any other, so that a range from it holds everything."""
        tree, who = self._git.line("mktree"), "Astonish <astonish@example.com> 0 +0000"
        text = f"tree {tree}\nauthor {who}\ncommitter {who}\n\nNothing\n"
        return self._git.line("hash-object", "-t", "commit", "-w", "--stdin", stdin=text.encode())

    def set_head(self, commit: str) -> None:
        self._git.run("update-ref", "--no-deref", "HEAD", commit)

    def _holds(self, commit: str) -> bool:
        """Whether all behind it is here too. A reused checkout may keep stray commits."""
        try:
            self._git.run("rev-list", "--quiet", "--objects", commit, "--not", "--all", "--alternate-refs")
        except GitError:
            return False
        return True

    def _ask(self, what: str, *arguments: str) -> str:
        try:
            return self._server.ask(self._folder, *arguments)
        except GitError as error:
            advice = ""
            if _REFUSED.search(str(error)):
                advice = " The job's token must be allowed to read the repository's contents."
            elif "not our ref" in str(error):
                advice = " The server does not have it, as after a forced push. Give the range to review."
            raise AstonishError(
                f"{what} could not be fetched from {self._server.address}.{advice} Git said: {error}"
            ) from error
