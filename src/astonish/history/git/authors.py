"""Who wrote each commit, by the repository's `.mailmap`."""

from collections.abc import Iterable
from functools import cached_property

from astonish.core.build import digest
from astonish.core.settings import Settings
from astonish.history.git.commits import Commit
from astonish.history.git.configuration import kept_with_settings
from astonish.history.git.repository import Objects, Repository

_MAILMAP = ".mailmap"
_NOT_IN_A_CONTACT = str.maketrans("", "", "<>\n\r\0")


class Authors:
    """Names the authors of commits.

    An author is an e-mail address in lower case. Nothing is read until one is asked for.
    """

    def __init__(self, repository: Repository, objects: Objects, settings: Settings) -> None:
        self._repository, self._objects, self._settings = repository, objects, settings

    @property
    def key(self) -> str:
        """A name for the map, for cached results that depend on who is who."""
        return digest(self._mailmap.hex())

    def of(self, commits: Iterable[Commit]) -> dict[Commit, str]:
        contacts = {commit: (commit.author_name, commit.author) for commit in commits}
        addresses = self._addresses(contacts.values())
        return {commit: addresses[contact] for commit, contact in contacts.items()}

    def of_new_commits(self) -> str:
        git = self._repository.git
        name, address = (git.line("config", "--default=", f"user.{key}").strip() for key in ("name", "email"))
        return self._addresses([(name, address)])[name, address].lower()

    @cached_property
    def _mailmap(self) -> bytes:
        return kept_with_settings(self._repository, self._objects, self._settings, _MAILMAP)

    def _addresses(self, contacts: Iterable[tuple[str, str]]) -> dict[tuple[str, str], str]:
        """The proper address for each name and address."""
        distinct = list(dict.fromkeys(contacts))
        if not (distinct and self._mailmap):
            return {contact: contact[1] for contact in distinct}
        # Our own repository is asked, where no setting of the user's can name another map.
        file = self._objects.folder / _MAILMAP
        file.write_bytes(self._mailmap)
        lines = ("{} <{}>\n".format(*(part.translate(_NOT_IN_A_CONTACT) for part in c)) for c in distinct)
        request = "".join(lines).encode(errors="surrogateescape")
        answers = self._objects.writer.run(
            "-c", f"mailmap.file={file}", "check-mailmap", "--stdin", stdin=request
        )
        return {
            contact: answer.rpartition(b"<")[2].removesuffix(b">").decode(errors="replace").lower()
            for contact, answer in zip(distinct, answers.splitlines(), strict=True)
        }
