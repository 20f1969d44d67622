"""Asking git which lines differ between blobs."""

import re
from collections.abc import Sequence

from astonish.core.git import as_lines
from astonish.history.git.repository import Objects
from astonish.syntax.document import Hunk

_HEADER = re.compile(rb"\n(?:@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? |diff --git a/(\d+) )")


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
