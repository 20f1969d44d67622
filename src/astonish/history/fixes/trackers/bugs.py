"""Issues, the rule for which are bugs, and how messages name them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from unicodedata import normalize

from astonish.core.build import digest
from astonish.core.errors import AstonishError

JIRA_KEY = re.compile(r"(?<![A-Za-z0-9])([A-Za-z][A-Za-z0-9_]{0,30})-0*(\d{1,9})(?!\d)", re.ASCII)
_NUMBER = re.compile(
    r"(?:(?<![\w.-])(?P<home>[\w.-]{1,40}/[\w.-]{1,100})(?:\#|/issues/)|(?<![\w&/])(?:\#|gh-|issue\s))(\d{1,9})\b",
    re.IGNORECASE | re.ASCII,
)
# Jira translates the name of its built-in type.
_BUG = re.compile(
    r"(?<![a-z])(?:bugs?|defect|regression|crash|fehler|bogue)(?![a-z])|^(?:error|erro|fout|ошибка|バグ|缺陷|버그)$",
    re.IGNORECASE,
)
_NO_BUG = re.compile(
    r"not.(?:an?.)?(?:bug|problem|planned)|^(?:\w+\W+)?invalid$|won.?t.?(?:fix|do)|as.(?:designed|intended)",
    re.I,
)


class Issue(NamedTuple):
    key: str  # LANG-12 or #12
    kinds: Sequence[str]  # its type and labels
    resolution: str
    created: int | None  # in seconds since 1970
    home: str = ""  # on GitHub: owner/name
    former_homes: Sequence[str] = ()  # other names of that repository

    @property
    def is_bug(self) -> bool:
        return any(_BUG.search(normalize("NFKC", kind)) for kind in self.kinds) and not any(
            map(_NO_BUG.search, [*self.kinds, self.resolution])
        )


@dataclass(frozen=True)
class Bugs:
    created: Mapping[str, int | None]  # by key
    homes: frozenset[str] = frozenset()
    warnings: tuple[str, ...] = ()

    @classmethod
    def among(cls, issues: Sequence[Issue], warnings: Sequence[str]) -> "Bugs":
        created = {issue.key: issue.created for issue in issues if issue.is_bug}
        if issues and not created:
            kinds = Counter(kind for issue in issues for kind in issue.kinds)
            seen = ", ".join(repr(kind[:30]) for kind, _ in kinds.most_common(5)) or "none"
            problem = f"No issue has a type or label such as Bug or Defect (the commonest are {seen})"
            warnings = [*warnings, f"{problem}, so messages decide what is a fix."]
        homes = frozenset(issue.home.lower() for issue in issues if issue.home)
        former = {name.lower() for issue in issues for name in issue.former_homes}
        if len(homes - former) > 1:
            raise AstonishError(
                f"issue numbers from {' and '.join(sorted(homes)[:2])} would clash; give one of them"
            )
        return cls(created, homes | former, tuple(warnings))

    def __bool__(self) -> bool:
        return bool(self.created)

    @cached_property
    def digest(self) -> str:
        return digest(sorted(self.created.items()), sorted(self.homes))

    def named_in(self, message: str) -> set[str]:
        """The keys of the bugs that a message names. A number in another project's tracker does not count."""
        keys = {jira_key(found) for found in JIRA_KEY.finditer(message)}
        ours = (
            found for found in _NUMBER.finditer(message) if (found["home"] or "").lower() in {"", *self.homes}
        )
        return (keys | {f"#{int(found[2])}" for found in ours}) & self.created.keys()


def jira_key(found: re.Match[str]) -> str:
    return f"{found[1].upper()}-{found[2]}"
