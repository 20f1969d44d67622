"""Taking apart the message of a squash, which lists the commits of a branch."""

import re
import textwrap
from typing import NamedTuple

_GIT_HEADING = re.compile(r"^Squashed commits? of the following:?[ \t]*$", re.MULTILINE | re.IGNORECASE)
_GIT_ENTRY = re.compile(r"^commit [0-9a-f]{7,64}\b.*(?:\n[A-Z]\w+: .*)*", re.MULTILINE)
_FROM_A_FORGE = re.compile(
    r"\A.*\([#!]\d+\)[ \t]*$|\AMerged (?:in|PR) |^See merge request \S*!\d+", re.MULTILINE
)
_ANY_BULLET = re.compile(r"^[*-] +", re.MULTILINE)
# Not the entries of a GNU change log, such as "* lexer.c (scan): Fix the bound."
_STAR = re.compile(r"^\* +(?!\S+\.\w+(?::| \())", re.MULTILINE)


class Squash(NamedTuple):
    summary: str  # what the message says of the whole
    commits: list[str]  # the messages that it lists, oldest first


def take_apart(message: str) -> Squash:
    """Split a message into its summary and the commits that it lists.

    A message that is no squash is all summary.

    >>> take_apart("Dark mode (#13)\\n\\n* draft\\n\\n* fix")
    Squash(summary='Dark mode (#13)', commits=['draft', 'fix'])
    """
    if heading := _GIT_HEADING.search(message):
        entries = _GIT_ENTRY.split(message[heading.end() :])[1:]
        commits = [textwrap.dedent(entry).strip() for entry in reversed(entries)]
        if summary := message[: heading.start()].strip():
            return Squash(summary, commits)
        # With no title, the first commit says what the branch was for.
        return Squash(commits[0] if commits else "", commits)
    subject, _, body = message.partition("\n")
    is_marked = _FROM_A_FORGE.search(message)
    description, *commits = (_ANY_BULLET if is_marked else _STAR).split(body)
    if len(commits) < (1 if is_marked else 2):
        return Squash(message, [])
    first, _, about = commits[0].partition("\n")
    # Where the title came from the first commit, that commit's body describes the whole.
    if (words := _words(first)) and words <= _words(subject):
        description += about
    return Squash(f"{subject}\n{description}".strip(), [commit.strip() for commit in commits])


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
