"""Which issues are bugs, from a tracker's export."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from astonish.core.build import digest
from astonish.core.errors import AstonishError
from astonish.core.tables import read_columns
from astonish.core.types import Paths, as_paths

_KEY = re.compile(r"(?<![A-Za-z0-9])([A-Za-z][A-Za-z0-9_]{0,30})-(\d{1,9})(?!\d)", re.ASCII)
# Jira translates the built-in type.
_BUG = re.compile(r"\b(?:bug|defect|fehler|bogue|error|erro|fout)\b|ошибка|バグ|缺陷|故障|버그", re.I)
_NO_BUG = re.compile(r"not a (?:bug|problem)|invalid|won.?t (?:fix|do)|as designed|as intended", re.I)


@dataclass(frozen=True)
class Bugs:
    keys: frozenset[str] = frozenset()

    @property
    def digest(self) -> str:
        return digest(sorted(self.keys))

    def named_in(self, message: str) -> set[str]:
        return {_key(found) for found in _KEY.finditer(message)} & self.keys


def read_bugs(files: Paths | Bugs) -> Bugs | None:
    """From Jira CSV exports; None if there are no files."""
    if isinstance(files, Bugs):
        return files
    paths = as_paths(files)
    return Bugs(frozenset(key for path in paths for key in _jira_csv(path))) if paths else None


def _jira_csv(path: Path) -> list[str]:
    bugs, types = [], Counter[str]()
    columns = ("issue key|key|work item key", "issue type|type|work type")
    for number, (key, kind, resolution) in read_columns(path, columns, optional=("resolution",)):
        if not (found := _KEY.fullmatch(key)):
            raise AstonishError(f"{path}, line {number}: {key[:60]!r} is not an issue key such as LANG-123")
        types[kind] += 1
        if _BUG.search(kind) and not _NO_BUG.search(resolution):
            bugs.append(_key(found))
    if not bugs:
        seen = ", ".join(repr(kind[:30]) for kind, _ in types.most_common(5)) or "none"
        raise AstonishError(f"{path} lists no issue of the type Bug or Defect; its types are {seen}")
    return bugs


def _key(found: re.Match[str]) -> str:
    return f"{found[1].upper()}-{int(found[2])}"
