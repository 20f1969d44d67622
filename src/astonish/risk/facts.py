"""Measuring a commit and the lines that it writes, from its ancestors alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from astonish.core.arrays import Array, compiled, pack, unpack
from astonish.history.analysis import MISSING
from astonish.history.commits import Commit
from astonish.history.edits import Edit, Loss
from astonish.history.mining import History
from astonish.history.origins import UNKNOWN
from astonish.history.tracing import Tracer
from astonish.history.versions import Version
from astonish.models.project import ProjectModel
from astonish.risk.naturalness import MovingModel, in_walking_order
from astonish.syntax.code import Category


def _record(names: str, *others: tuple[str, str]) -> np.dtype[Any]:
    return np.dtype([*others, *((name, "f4") for name in names.split())])


# Counts other than `effort` are of the product's code. `hazard` is filled in later, by a line model.
CHANGE = _record(
    """lines_added lines_deleted effort written removed moved files functions fresh_tokens tokens capped_bits
    surprising_lines odd_shapes branches nesting file_changes file_fixes file_heat function_fixes
    function_lines
    says_fix is_bulk is_incomplete changes_code touches_product hazard"""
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
_SAVE_EVERY = 500


@dataclass(frozen=True)
class LineFacts:
    lines: Array
    marks: Array  # the surprising tokens, in line order


class Facts:
    """The measurements of commits, computed once and kept in the cache."""

    def __init__(self, history: History) -> None:
        self.history = history
        self.tracer = Tracer(history)

    @cached_property
    def _model(self) -> MovingModel:
        return MovingModel(self.history)

    def measure(self, commits: Sequence[Commit]) -> None:
        history = self.history
        known = history.kept("change")
        missing = in_walking_order(history, {commit for commit in commits if commit.id not in known})
        for done, commit in enumerate(missing):
            if done % 20 == 0:
                history.progress("Measuring surprise", done, len(missing))
            change, found = self._measure(commit)
            history.keep("change", commit.id, change.tobytes())
            history.keep("lines", commit.id, pack(found.lines, found.marks))
            if done % _SAVE_EVERY == _SAVE_EVERY - 1:
                history.cache.save()
        history.cache.save()
        if "_model" in vars(self):
            self._model.save()

    def changes(self, commits: Sequence[Commit]) -> Array:
        return np.frombuffer(b"".join(self.history.recall("change", c.id) or b"" for c in commits), CHANGE)

    def lines(self, commit: Commit) -> LineFacts:
        return LineFacts(*unpack(self.history.recall("lines", commit.id) or b"", (LINE, MARK)))

    def product_lines(self, commits: Sequence[Commit]) -> tuple[Array, Array]:
        """End to end, and for each line its commit's place among these."""
        each = [self.lines(commit).lines for commit in commits]
        lines, owner = _join(each, LINE), np.arange(len(each)).repeat([len(part) for part in each])
        is_product = lines["is_product"] > 0
        return lines.compress(is_product), owner[is_product]

    def _measure(self, commit: Commit) -> tuple[Array, LineFacts]:
        totals = dict.fromkeys(CHANGE.names or (), 0.0)
        # Time runs to the parent, so that a change scores the same before and after it is committed.
        now = commit.parent.time if commit.parent else 0
        all_lines, all_marks = [np.empty(0, LINE)], [np.empty(0, MARK)]
        for version, edit in self.history.changes(commit):
            totals["effort"] += edit.lines_added + edit.lines_deleted
            totals["lines_added"] += edit.lines_added * version.is_product
            totals["lines_deleted"] += edit.lines_deleted * version.is_product
            totals["touches_product"] = max(totals["touches_product"], version.is_product)
            totals["is_incomplete"] += edit.skipped == MISSING
            if not edit.changes_code:
                continue
            totals["changes_code"] = 1
            before = self.history.versions.before(version)
            file = {
                "file_changes": before.changes if before else 0,
                "file_fixes": before.fixes if before else 0,
                "file_heat": before.heat_at(now) if before else 0,
            }
            functions = self._function_history(before if version.is_product else None, edit)
            if len(edit.written):
                lines, marks = self._measure_lines(self._model.at(commit.parent), version, edit)
                marks["line"] += sum(map(len, all_lines))
                lines["file_heat"], lines["file_written"] = file["file_heat"], len(lines)
                for name, column in functions.items():
                    lines[name] = column[edit.written["function"]]
                all_lines.append(lines)
                all_marks.append(marks)
            if not version.is_product:
                continue
            totals["files"] += 1
            totals["functions"] += len(edit.functions)
            _, moved, removed = np.bincount(edit.removed["loss"], minlength=len(Loss)).tolist()
            totals["removed"] += removed
            totals["moved"] += moved
            for name, value in (*file.items(), *((name, column.max()) for name, column in functions.items())):
                totals[name] = max(totals[name], value)
        lines = _join(all_lines, LINE)
        totals |= _sum_lines(lines.compress(lines["is_product"] > 0))
        _, text, repeats = np.unique(lines["text"], return_inverse=True, return_counts=True)
        lines["repeats"] = repeats[text]
        totals["says_fix"] = commit.fix_evidence is not None
        totals["is_bulk"] = self.history.is_bulk(commit)
        return np.array([tuple(totals.values())], CHANGE), LineFacts(lines, _join(all_marks, MARK))

    def _measure_lines(self, model: ProjectModel, version: Version, edit: Edit) -> tuple[Array, Array]:
        delta = self.history.delta(version)
        code = delta.learned.select(delta.is_written)
        surprise = model.score(code, version.lineage, version.language)
        lines, marks = np.zeros(len(code.lines), LINE), np.empty(len(code.tokens), MARK)
        count = _summarise(
            lines, marks, code.lines, code.tokens, delta.fresh, surprise.token_bits, surprise.node_bits
        )
        lines["version"], lines["is_product"], lines["function"] = (
            version.id,
            version.is_product,
            edit.written["function"],
        )
        ends = np.array([*(change.after.end_line if change.after else 0 for change in edit.functions), 0])
        lines["lines_to_end"] = np.maximum(ends[lines["function"]] - lines["row"] - 1, 0)
        return lines, marks[:count]

    def _function_history(self, before: Version | None, edit: Edit) -> dict[str, Array]:
        """Columns over the changed functions, with a last row for code outside any function."""
        table = np.zeros((2, len(edit.functions) + 1))
        for index, change in enumerate(edit.functions):
            if change.after:
                table[0, index] = change.after.end_line - change.after.start_line + 1
            if before and change.before:
                span = slice(change.before.start_line - 1, change.before.end_line)
                writers = self._writers(self.tracer.origins.of(before)[span])
                table[1, index] = sum(writer.fix_evidence is not None for writer in writers)
        return dict(zip(("function_lines", "function_fixes"), table, strict=True))

    def _writers(self, origins: Array) -> list[Commit]:
        return [self.history.versions[n].commit for n in set((origins >> 32).tolist()) if n != UNKNOWN]


def _join(arrays: list[Array], dtype: np.dtype[Any]) -> Array:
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
