"""Asking git what differs: which files between commits, and which lines between blobs."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from astonish.core.git import GitError, as_lines, decode_path
from astonish.history.repository import Objects
from astonish.syntax.document import Hunk

_RAW = ("diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--ignore-submodules")
_HEADER = re.compile(rb"\n(?:@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? |diff --git a/(\d+) )")


class Entry(NamedTuple):
    """A regular file in a tree."""

    path: str
    blob: str
    executable: bool


class FileDiff(NamedTuple):
    old: Entry | None
    new: Entry | None


def file_diffs(objects: Objects, pairs: Sequence[Sequence[str]]) -> tuple[list[list[FileDiff]], str | None]:
    """What changed for each (commit, parent) or (root,).

    If git meets a missing object, gives the results up to that commit, and git's complaint.
    """
    request = as_lines(" ".join(pair) for pair in pairs)
    try:
        return _parse(objects.reader.run(*_RAW, "-M", "--stdin", "--root", "--always", stdin=request)), None
    except GitError as error:
        return _parse(error.output), str(error)


def file_diffs_without_content(objects: Objects, old: str | None, new: str) -> list[FileDiff]:
    """Needs only the trees, so it finds only exact renames."""
    old = old or objects.writer.line("mktree")
    return _parse(b"\0" + objects.reader.run(*_RAW, "-M100%", old, new))[0]


def _parse(output: bytes) -> list[list[FileDiff]]:
    commits: list[list[FileDiff]] = []
    fields = iter(output.split(b"\0")[:-1])
    for field in fields:
        if not field.startswith(b":"):
            commits.append([])
            continue
        old_mode, new_mode, old_blob, new_blob, status = field[1:].decode().split()
        old_path = decode_path(next(fields))
        new_path = decode_path(next(fields)) if status.startswith("R") else old_path
        commits[-1].append(
            FileDiff(_entry(old_path, old_blob, old_mode), _entry(new_path, new_blob, new_mode))
        )
    return commits


def _entry(path: str, blob: str, mode: str) -> Entry | None:
    return Entry(path, blob, mode == "100755") if mode.startswith("100") else None


def line_diffs(objects: Objects, pairs: Sequence[tuple[str, str]]) -> list[list[Hunk]]:
    """The hunks between each pair of blobs, as `git blame` would find them.

    Git diffs only trees in bulk, so the blobs go into two made-up trees, named by their number.
    """
    hunks: list[list[Hunk]] = [[] for _ in pairs]
    if not pairs:
        return hunks
    trees = [
        objects.writer.line(
            "mktree", "--missing", stdin=as_lines(f"100644 blob {blob}\t{n}" for n, blob in enumerate(side))
        )
        for side in zip(*pairs, strict=True)
    ]
    patch = objects.reader.run("diff-tree", "-p", "-U0", "--text", "--full-index", "--no-renames", *trees)
    current: list[Hunk] = []
    for old_line, old_count, new_line, new_count, number in _HEADER.findall(b"\n" + patch):
        if number:
            current = hunks[int(number)]
        else:
            current.append(Hunk(*_rows(old_line, old_count), *_rows(new_line, new_count)))
    return hunks


def _rows(line: bytes, count: bytes) -> tuple[int, int]:
    size = int(count or 1)
    start = int(line) - (size > 0)  # an empty range names the line before it
    return start, start + size
