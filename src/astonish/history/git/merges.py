"""Which files a merge itself wrote in: what it holds, or lacks, that none of its parents accounts for."""

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import reduce
from operator import and_, or_

from astonish.core.cache import Cache
from astonish.core.git import GitError, as_lines, decode_path
from astonish.core.limits import MAX_SOURCE_BYTES
from astonish.history.git.diffs import Entry, entry_of
from astonish.history.git.gaps import Gaps
from astonish.history.git.repository import Objects

_COMBINED = (
    "diff-tree",
    "-r",
    "-z",
    "--raw",
    "--no-abbrev",
    "--ignore-submodules",
    "-c",
    "--combined-all-paths",
)

Sides = tuple[list[Entry | None], Entry | None]  # a file in each parent, and in the result


class Merges:
    def __init__(
        self, objects: Objects, read_blob: Callable[[str], bytes | None], cache: Cache, gaps: Gaps
    ) -> None:
        self._objects, self._read_blob, self._gaps = objects, read_blob, gaps
        self._stage = cache.stage("merges", __name__, is_sound=lambda: not gaps)

    def of_commits(self, merges: Sequence[str]) -> list[list[Sides]]:
        found = self._stage.read(merges)
        if unknown := [name for name in merges if name not in found]:
            fresh = {name: json.dumps(files).encode() for name, files in self._compare(unknown).items()}
            self._stage.write(fresh)
            found |= fresh
        return [
            [
                ([old and Entry(*old) for old in olds], new and Entry(*new))
                for olds, new in json.loads(found.get(name, b"[]"))
            ]
            for name in merges
        ]

    def of_tree(self, tree: str, parents: Sequence[str]) -> list[Sides] | None:
        """The files that a tree writes in, as if it were committed with these parents.

        None if an object is missing.
        """
        person = "astonish <> 0 +0000"
        headers = [
            f"tree {tree}",
            *(f"parent {name}" for name in parents),
            f"author {person}",
            f"committer {person}",
        ]
        write = ("hash-object", "-w", "-t", "commit", "--literally", "--stdin")
        commit = self._objects.writer.line(*write, stdin=as_lines([*headers, ""]))
        return self._compare([commit]).get(commit)

    def _compare(self, merges: list[str]) -> dict[str, list[Sides]]:
        """The files that each merge wrote in, leaving out merges that need a missing object."""
        try:
            output = self._objects.reader.run(*_COMBINED, "-M", "--stdin", "--always", stdin=as_lines(merges))
        except GitError as error:
            self._gaps.note_complaint(error)
            half = len(merges) // 2
            return self._compare(merges[:half]) | self._compare(merges[half:]) if half else {}
        found: dict[str, list[Sides]] = {}
        files: list[Sides] = []
        fields = iter(decode_path(output).split("\0")[:-1])
        for field in fields:
            if not (colons := re.match(":+", field)):
                files = found[field] = []
                continue
            count, words = len(colons[0]) + 1, field.lstrip(":").split()
            *olds, new = (entry_of(next(fields), words[count + n], words[n]) for n in range(count))
            if self._has_own_lines(olds, new):
                files.append((olds, new))
        return found

    def _has_own_lines(self, olds: list[Entry | None], new: Entry | None) -> bool:
        """Whether a file may have lines that its parents do not explain.

        This quick test spares a parse of most files that git merged by itself.
        """
        contents = [self._read_blob(side.blob) if side else b"" for side in (new, *filter(None, olds))]
        if any(content is None or len(content) > MAX_SOURCE_BYTES for content in contents):
            return True
        result, *parents = (Counter((content or b"").splitlines()) for content in contents)
        return not parents or bool(result - reduce(or_, parents) or reduce(and_, parents) - result)
