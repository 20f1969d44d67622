"""The lines that a change writes, measured from its edits alone."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from astonish.core.arrays import Array
from astonish.history.changes import Change, FileChange
from astonish.syntax.code import Category

LINE = np.dtype(
    [
        ("file", "i4"),  # among the change's files
        ("row", "i4"),
        ("function", "i4"),  # among the functions of that file's edit, or -1
        ("text", "u4"),  # a hash of its tokens
        ("is_product", "?"),
        ("is_import", "?"),
        ("tokens", "f4"),
        ("words", "f4"),  # tokens that are not separators
        ("strings", "f4"),
        ("branches", "f4"),
        ("calls", "f4"),
        ("nesting", "f4"),
        ("repeats", "f4"),  # how often the change writes this very line
        ("file_written", "f4"),  # how many lines it writes in this file
        ("function_lines", "f4"),
        ("lines_to_end", "f4"),  # of its function
        # The rest need the base tree or the past, and are zero until `Project.lines` fills them in.
        ("bits", "f4"),
        ("capped_bits", "f4"),
        ("tree_bits", "f4"),
        ("function_fixes", "f4"),  # earlier fixes whose lines its function held
        ("file_heat", "f4"),
    ]
)


def written_lines(change: Change, product_only: bool = False) -> Array:
    """A `LINE` for each line whose code changed, file by file."""
    lines = join_records(
        (
            _lines_of(file, number)
            for number, file in enumerate(change.files)
            if (file.is_product or not product_only) and len(file.edit.written)
        ),
        LINE,
    )
    # A test that repeats a line of the product does not make it routine.
    texts = 2 * lines["text"].astype(np.int64) + lines["is_product"]
    _, text, repeats = np.unique(texts, return_inverse=True, return_counts=True)
    lines["repeats"] = repeats[text]
    return lines


def sum_by_line(values: Array, sizes: Array) -> Array:
    """The sums of consecutive runs of values, which have these sizes."""
    return np.bincount(np.arange(len(sizes)).repeat(sizes), values, len(sizes))


def join_records(arrays: Iterable[Array], dtype: np.dtype[Any]) -> Array:
    """Like `concatenate`, which is slow to compare record types."""
    return np.frombuffer(bytearray(b"".join(array.tobytes() for array in arrays)), dtype)


def _lines_of(file: FileChange, number: int) -> Array:
    edit, code = file.edit, file.delta.written
    lines = np.zeros(len(code.lines), LINE)
    lines["file"], lines["is_product"], lines["file_written"] = number, file.is_product, len(lines)
    for name in ("row", "tokens", "words", "branches", "calls", "nesting", "is_import"):
        lines[name] = code.lines[name]
    lines["text"], lines["function"] = code.lines["text"] >> np.uint64(32), edit.written["function"]
    lines["strings"] = sum_by_line(code.tokens["category"] == Category.STRING.value, code.lines["tokens"])
    spans = [(after.start_line - 1, after.end_line) if after else (0, 0) for _, after, *_ in edit.functions]
    start, end = np.array([*spans, (0, 0)])[lines["function"]].T
    lines["function_lines"], lines["lines_to_end"] = end - start, np.maximum(end - lines["row"] - 1, 0)
    return lines
