"""The measurements of one change, and of the lines that it writes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.history.analysis import MISSING
from astonish.history.edits import CodeDelta, Edit, Loss
from astonish.models.project import ProjectModel
from astonish.syntax.code import Category


def _record(names: str, *others: tuple[str, str]) -> np.dtype[Any]:
    return np.dtype([*others, *((name, "f4") for name in names.split())])


# Counts other than `effort` are of the product's code. `hazard` is filled in later, by a line model.
CHANGE = _record(
    """lines_added lines_deleted effort written removed moved files functions fresh_tokens tokens capped_bits
    surprising_lines odd_shapes branches nesting file_changes file_fixes file_heat function_fixes
    function_lines says_fix is_bulk is_incomplete changes_code touches_product hazard"""
)
LINE = _record(
    """bits capped_bits peak_bits tokens fresh_tokens words strings tree_bits peak_tree_bits branches calls
    nesting is_import is_product repeats file_written file_heat function_fixes function_lines lines_to_end""",
    ("version", "i4"),
    ("row", "i4"),
    ("function", "i4"),
    ("text", "u4"),
)
MARK = _record("bits", ("line", "i4"), ("column", "u2"), ("width", "u2"))

# A long new name or string is one surprise, however many bits its spelling takes.
TOKEN_BITS_CAP = 16.0
SURPRISING_BITS = 11.0
ODD_SHAPE_BITS = 8.0
_STRING = int(Category.STRING)


@dataclass(frozen=True)
class LineFacts:
    lines: Array
    marks: Array  # the surprising tokens, in line order


class FilePast(NamedTuple):
    changes: int = 0
    fixes: int = 0
    heat: float = 0.0
    fixes_in: Callable[[slice], int] = lambda rows: 0  # how many fixes have lines among those rows


class FileChange(NamedTuple):
    version: int
    lineage: int
    language: str
    is_product: bool
    edit: Edit
    delta: Callable[[], CodeDelta]
    past: FilePast


def measure_change(files: Sequence[FileChange], model: Callable[[], ProjectModel]) -> tuple[Array, LineFacts]:
    """`model` gives the project as it stood before; it is asked for only if a line was written."""
    totals = dict.fromkeys(CHANGE.names or (), 0.0)
    all_lines, all_marks = [np.empty(0, LINE)], [np.empty(0, MARK)]
    for file in files:
        edit, past = file.edit, file.past
        totals["effort"] += edit.lines_added + edit.lines_deleted
        totals["lines_added"] += edit.lines_added * file.is_product
        totals["lines_deleted"] += edit.lines_deleted * file.is_product
        totals["touches_product"] = max(totals["touches_product"], file.is_product)
        totals["is_incomplete"] += edit.skipped == MISSING
        if not edit.changes_code:
            continue
        totals["changes_code"] = 1
        functions = _function_history(file)
        if len(edit.written):
            lines, marks = _measure_lines(model(), file)
            marks["line"] += sum(map(len, all_lines))
            for name, column in functions.items():
                lines[name] = column[edit.written["function"]]
            all_lines.append(lines)
            all_marks.append(marks)
        if file.is_product:
            totals["files"] += 1
            totals["functions"] += len(edit.functions)
            _, moved, removed = np.bincount(edit.removed["loss"], minlength=len(Loss)).tolist()
            totals["removed"] += removed
            totals["moved"] += moved
            highest = {"file_changes": past.changes, "file_fixes": past.fixes, "file_heat": past.heat}
            for name, value in (highest | {name: column.max() for name, column in functions.items()}).items():
                totals[name] = max(totals[name], value)
    lines = join_records(all_lines, LINE)
    totals |= _sum_lines(lines.compress(lines["is_product"] > 0))
    _, text, repeats = np.unique(lines["text"], return_inverse=True, return_counts=True)
    lines["repeats"] = repeats[text]
    return np.array([tuple(totals.values())], CHANGE), LineFacts(lines, join_records(all_marks, MARK))


def _measure_lines(model: ProjectModel, file: FileChange) -> tuple[Array, Array]:
    delta, edit = file.delta(), file.edit
    code = delta.learned.select(delta.is_written)
    surprise = model.score(code, file.lineage, file.language)
    lines, marks = np.zeros(len(code.lines), LINE), np.empty(len(code.tokens), MARK)
    count = _summarise(
        lines, marks, code.lines, code.tokens, delta.fresh, surprise.token_bits, surprise.node_bits
    )
    lines["version"], lines["is_product"] = file.version, file.is_product
    lines["function"], lines["file_heat"], lines["file_written"] = (
        edit.written["function"],
        file.past.heat,
        len(lines),
    )
    ends = np.array([*(change.after.end_line if change.after else 0 for change in edit.functions), 0])
    lines["lines_to_end"] = np.maximum(ends[lines["function"]] - lines["row"] - 1, 0)
    return lines, marks[:count]


def _function_history(file: FileChange) -> dict[str, Array]:
    """Columns over the changed functions, with a last row for code outside any function."""
    lengths, fixes = np.zeros((2, len(file.edit.functions) + 1))
    for index, change in enumerate(file.edit.functions):
        if change.after:
            lengths[index] = change.after.end_line - change.after.start_line + 1
        if change.before and file.is_product:
            fixes[index] = file.past.fixes_in(slice(change.before.start_line - 1, change.before.end_line))
    return {"function_lines": lengths, "function_fixes": fixes}


def join_records(arrays: list[Array], dtype: np.dtype[Any]) -> Array:
    """Like `concatenate`, which is slow to compare record types."""
    return np.frombuffer(bytearray(b"".join(array.tobytes() for array in arrays)), dtype)


def _sum_lines(lines: Array) -> dict[str, float]:
    summed = ("fresh_tokens", "tokens", "capped_bits", "branches")
    return {
        **{name: lines[name].sum() for name in summed},
        "written": len(lines),
        "surprising_lines": int(np.count_nonzero(lines["peak_bits"] >= SURPRISING_BITS)),
        "odd_shapes": int(np.count_nonzero(lines["peak_tree_bits"] >= ODD_SHAPE_BITS)),
        "nesting": lines["nesting"].max(initial=0),
    }


@compiled
def _summarise(
    facts: Array,
    marks: Array,
    lines: Array,
    tokens: Array,
    fresh: Array,
    token_bits: Array,
    node_bits: Array,
) -> int:
    token = node = marked = 0
    for index in range(len(lines)):
        fact, line = facts[index], lines[index]
        fact["row"], fact["tokens"], fact["words"] = line["row"], line["tokens"], line["words"]
        fact["branches"], fact["calls"], fact["nesting"] = line["branches"], line["calls"], line["nesting"]
        fact["is_import"], fact["text"] = line["is_import"], line["text"] >> np.uint64(32)
        for _ in range(line["tokens"]):
            bits, category = token_bits[token], tokens[token]["category"]
            fact["bits"] += bits
            fact["capped_bits"] += min(bits, TOKEN_BITS_CAP)
            fact["strings"] += category == _STRING
            if fresh[token]:
                fact["fresh_tokens"] += 1
                fact["peak_bits"] = max(fact["peak_bits"], min(bits, TOKEN_BITS_CAP))
                if bits >= SURPRISING_BITS:
                    mark = marks[marked]
                    mark["line"], mark["bits"] = index, bits
                    mark["column"], mark["width"] = tokens[token]["column"], tokens[token]["width"]
                    marked += 1
            token += 1
        for _ in range(line["nodes"]):
            if not line["has_error"]:
                fact["tree_bits"] += node_bits[node]
                fact["peak_tree_bits"] = max(fact["peak_tree_bits"], node_bits[node])
            node += 1
    return marked
