"""Asking git which lines differ between blobs."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from astonish.core.git import GitError, as_lines
from astonish.history.git.repository import Objects
from astonish.syntax.document import Hunk
from astonish.syntax.source import Source

_HEADER = re.compile(rb"\n(?:@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? |diff --git a/(\d+) )")


def text_diffs(
    objects: Objects, pairs: Sequence[tuple[str, str]], sources: Mapping[str, Source]
) -> list[list[Hunk]]:
    """The hunks between the decoded texts of each pair of blobs.

    Git is given the texts as blobs of their own, so that it finds just what it would in UTF-8 files.
    """
    converted = {pair for pair in pairs if any(sources[blob].is_converted for blob in pair)}
    blobs = list({blob for pair in converted for blob in pair})
    twin = dict(zip(blobs, _stored(objects, [sources[blob].text for blob in blobs]), strict=True))
    return line_diffs(objects, [(twin[a], twin[b]) if (a, b) in converted else (a, b) for a, b in pairs])


def _stored(objects: Objects, texts: list[bytes]) -> list[str]:
    """The names of new blobs that hold these texts."""
    stream = b"".join(b"blob\nmark :1\ndata %d\n%s\nget-mark :1\n" % (len(text), text) for text in texts)
    return objects.writer.line("fast-import", "--quiet", stdin=stream).split() if texts else []


def line_diffs(objects: Objects, pairs: Sequence[tuple[str, str]]) -> list[list[Hunk]]:
    """The hunks between each pair of blobs, as `git blame` would find them.

    Git diffs only trees in bulk, so the blobs go into two made-up trees, named by their number.
    """
    hunks: list[list[Hunk]] = [[] for _ in pairs]
    if not pairs:
        return hunks
    listings = (
        as_lines(f"100644 blob {blob}\t{number}" for number, blob in enumerate(side))
        for side in zip(*pairs, strict=True)
    )
    trees = objects.writer.line("mktree", "--missing", "--batch", stdin=b"\n".join(listings)).split()
    patch = objects.reader.run("diff-tree", "-p", "-U0", "--text", "--full-index", "--no-renames", *trees)
    current: list[Hunk] = []
    for old_line, old_count, new_line, new_count, number in _HEADER.findall(b"\n" + patch):
        if number:
            current = hunks[int(number)]
        else:
            current.append(Hunk(*_rows(old_line, old_count), *_rows(new_line, new_count)))
    return hunks


def diff_of_texts(objects: Objects, old: bytes, new: bytes) -> list[Hunk]:
    """The same hunks for one pair of texts, which are stored nowhere."""
    with TemporaryDirectory() as folder:
        for name, text in (("old", old), ("new", new)):
            Path(folder, name).write_bytes(text)
        try:
            patch = objects.writer.run("-C", folder, "diff", "--no-index", "-U0", "--text", "old", "new")
        except GitError as error:  # its status is 1 when they differ
            patch = error.output
    return [Hunk(*_rows(*header[:2]), *_rows(*header[2:4])) for header in _HEADER.findall(patch)]


def _rows(line: bytes, count: bytes) -> tuple[int, int]:
    size = int(count or 1)
    start = int(line) - 1 if size else int(line)  # an empty range names the line before it
    return start, start + size
