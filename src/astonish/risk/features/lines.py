"""The places that a change puts at risk, measured from its edits alone: written lines, and deletions."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from astonish.core.arrays import Array
from astonish.history.changes import Change, FileChange
from astonish.history.substance import Deletion, Substance
from astonish.syntax.code import Category, Code

LINE = np.dtype(
    [
        ("file", "i4"),  # among the change's files
        ("row", "i4"),  # for a deletion, the nearest that remains
        ("written", "i4"),  # its place among all the lines that the change writes; -1 if it writes none here
        ("deleted", "i4"),  # for a deletion, how many lines went
        ("old_row", "i4"),  # and the first of them
        ("weight", "f4"),  # of its odds, which no label can teach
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
_WEIGHT_OF_A_WHOLE_FUNCTION = 0.1  # if anything still called it, that would soon show
_MOST_LINES_WEIGHED = 9


def lines_at_risk(change: Change, substance: Mapping[FileChange, Substance]) -> Array:
    """A `LINE` for each new line of code and each deletion, in the files that have a substance."""
    parts, written_before = [], 0
    for number, file in enumerate(change.files):
        if file in substance:
            real = substance[file]
            kinds = (
                _written(file, written_before, real.weights),
                _displaced(file, real.displaced),
                _deleted(file, real.deletions),
            )
            own = join_records(kinds, LINE)
            parts.append(_placed(own, file, number))
            written_before += len(file.edit.written)
    lines = join_records(parts, LINE)
    # A test that repeats a line of the product does not make it routine.
    texts = 4 * lines["text"].astype(np.int64) + 2 * (lines["deleted"] > 0) + lines["is_product"]
    _, text, repeats = np.unique(texts, return_inverse=True, return_counts=True)
    lines["repeats"] = repeats[text]
    return lines


def sum_by_line(values: Array, sizes: Array) -> Array:
    """The sums of consecutive runs of values, which have these sizes."""
    return np.bincount(np.arange(len(sizes)).repeat(sizes), values, len(sizes))


def join_records(arrays: Iterable[Array], dtype: np.dtype[Any]) -> Array:
    """Like `concatenate`, which is slow to compare record types."""
    return np.frombuffer(bytearray(b"".join(array.tobytes() for array in arrays)), dtype)


def _written(file: FileChange, written_before: int, weights: Array) -> Array:
    lines = _measured(file.delta.written)
    lines["written"] = written_before + np.arange(len(lines))
    lines["function"] = file.edit.written["function"]
    lines["weight"] = weights
    return lines.compress(weights > 0)


def _displaced(file: FileChange, rows: list[int]) -> Array:
    if not rows:
        return np.empty(0, LINE)
    learned = file.delta.learned
    lines = _measured(learned.select(np.isin(learned.lines["row"], rows)))
    lines["written"] = -1
    spans = [(f.after.start_line, f.after.end_line, n) for n, f in enumerate(file.edit.functions) if f.after]
    for start, end, number in sorted(spans):  # inner functions come later, and win
        lines["function"][(lines["row"] >= start - 1) & (lines["row"] < end)] = number
    return lines


def _deleted(file: FileChange, deletions: list[Deletion]) -> Array:
    """A `LINE` for each deletion: that of its longest line, with the logic of all its lines."""
    lines = np.zeros(len(deletions), LINE)
    removed = _measured(file.delta.forgotten) if deletions else lines
    for number, deletion in enumerate(deletions):
        gone = removed[np.searchsorted(removed["row"], deletion.rows)]
        lines[number] = gone[gone["tokens"].argmax()]
        line = lines[number]
        line["row"], line["function"], line["written"] = deletion.near, deletion.function, -1
        line["old_row"], line["deleted"] = deletion.rows[0], deletion.rows[-1] + 1 - deletion.rows[0]
        line["branches"], line["calls"] = gone["branches"].sum(), gone["calls"].sum()
        line["nesting"] = gone["nesting"].max()
        # Hazards add up as squares, so this is what that many written lines would weigh.
        line["weight"] = (
            _WEIGHT_OF_A_WHOLE_FUNCTION
            if deletion.is_whole_function
            else min(len(gone), _MOST_LINES_WEIGHED) ** 0.5
        )
    return lines


def _measured(code: Code) -> Array:
    lines = np.zeros(len(code.lines), LINE)
    for name in ("row", "tokens", "words", "branches", "calls", "nesting", "is_import"):
        lines[name] = code.lines[name]
    lines["text"], lines["weight"] = code.lines["text"] >> np.uint64(32), 1
    lines["strings"] = sum_by_line(code.tokens["category"] == Category.STRING.value, code.lines["tokens"])
    return lines


def _placed(lines: Array, file: FileChange, number: int) -> Array:
    lines["file"], lines["is_product"], lines["file_written"] = number, file.is_product, len(lines)
    spans = [
        (after.start_line - 1, after.end_line) if after else (0, 0) for _, after, *_ in file.edit.functions
    ]
    start, end = np.array([*spans, (0, 0)])[lines["function"]].T
    lines["function_lines"], lines["lines_to_end"] = end - start, np.maximum(end - lines["row"] - 1, 0)
    return lines
