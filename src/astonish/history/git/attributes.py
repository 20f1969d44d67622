"""What a tree's `.gitattributes` files say that GitHub's Linguist would heed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

FILE_NAME = ".gitattributes"
_LINE = re.compile(r'\s*(?:"([^"]*)"|([^#\s]\S*))\s(.*)')
_ATTRIBUTE = re.compile(r"(?<!\S)([-!]?)linguist-(vendored|generated|documentation)(?:=(\S*))?(?!\S)")


@dataclass(frozen=True)
class Attributes:
    # In rising precedence: the parts of a pattern from the root, an attribute, and what it is set to.
    rules: tuple[tuple[tuple[str, ...], str, bool | None], ...] = ()

    @classmethod
    def parse(cls, files: Mapping[str, bytes]) -> "Attributes":
        """Read the attributes from the content of each attributes file, by its path."""
        rules, macros = [], dict[str, str]()
        for path in sorted(files, key=lambda path: (path.count("/"), path)):
            folder = [re.sub(r"[*?[]", r"[\g<0>]", part) for part in path.split("/")[:-1]]
            for line in filter(
                None, map(_LINE.match, files[path].decode("utf-8-sig", "replace").splitlines())
            ):
                pattern = line[1] or line[2] or ""
                words = " ".join(macros.get(word, word) for word in line[3].split())
                if pattern.startswith("[attr]"):
                    macros[pattern.removeprefix("[attr]")] = words
                    continue
                parts = pattern.removeprefix("/").split("/") if "/" in pattern else ["**", pattern]
                for sign, name, value in _ATTRIBUTE.findall(words):
                    setting = None if sign == "!" else not sign and value != "false"
                    rules.append(((*folder, *parts), name, setting))
        return cls(tuple(rules))

    def of(self, path: str) -> dict[str, bool]:
        """Which of `vendored`, `generated` and `documentation` are set or unset for a file."""
        parts = path.split("/")
        found = {name: setting for pattern, name, setting in self.rules if _matches(pattern, parts)}
        return {name: setting for name, setting in found.items() if setting is not None}


def _matches(pattern: tuple[str, ...], parts: list[str]) -> bool:
    """Whether a pattern matches a path.

    As in git, a pattern that matches a folder says nothing of the files in it.
    """
    reached = {0}  # how many parts the pattern so far can take
    for number, piece in enumerate(pattern, 1):
        if piece == "**":
            fewest_parts = 1 if number == len(pattern) else 0
            reached = set(range(min(reached) + fewest_parts, len(parts) + 1))
        else:
            reached = {
                taken + 1 for taken in reached if taken < len(parts) and fnmatchcase(parts[taken], piece)
            }
        if not reached:
            return False
    return len(parts) in reached
