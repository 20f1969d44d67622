"""Is buggy code unnatural? The lines that a fix removes, those that it writes, and their neighbours."""

from typing import Any

import numpy as np

from astonish.core.arrays import Array
from astonish.core.progress import shown
from astonish.history.changes import FileChange
from astonish.history.edits.edit import Loss
from astonish.history.git.commits import Commit
from astonish.history.opening import History
from astonish.models.project import FileModel
from astonish.risk.features.counts import TreeCounts
from astonish.syntax.code import Code
from astonish.syntax.document import Document

MOST_LINES = 30  # a larger fix is mostly something else
_NEARBY_ROWS = 15


def bits_around_fixes(history: History, tip: str, seed: int) -> list[list[Any]]:
    """For each small fix: its hash, and the bits a token of the buggy, the fixed and the untouched lines.

    One model scores all three: that of the project just before the fix, less the buggy and the untouched
    lines. Otherwise the fix would look natural only for resembling the bug.
    """
    fixes = history.changes.of_each(
        history.fixes.distinct_among(history.ancestry.behind(history.commits[tip]))
    )
    small = [
        fix
        for fix in fixes
        if sum(len(file.edit.removed) + len(file.edit.written) for file in fix.product_files) <= MOST_LINES
    ]
    counts, rows = TreeCounts(history, is_for_any_line=True), []
    for fix in shown(history.progress, "Scoring fixes", counts.prepare(small)):
        assert fix.commit
        random = _random_for(fix.commit, seed)
        rewritten = [file for file in fix.product_files if file.old and len(file.edit.written)]
        found = [_score(file, counts.model_for(fix, file), random) for file in rewritten]
        bits, tokens = sum(found, np.zeros((2, 3)))
        if tokens.all():
            rows.append([fix.commit.hash, *(bits / tokens).round(4).tolist()])
    return sorted(rows)


def _random_for(fix: Commit, seed: int) -> np.random.Generator:
    return np.random.default_rng([seed, int(fix.hash[:12], 16)])


def _score(file: FileChange, model: FileModel, random: np.random.Generator) -> Array:
    """The bits and the tokens of the three groups, or zeros if one is empty."""
    before, edit, delta = file.old, file.edit, file.delta
    buggy = delta.forgotten.select(
        np.isin(delta.forgotten.lines["row"], edit.removed["row"][edit.removed["loss"] == Loss.CODE])
    )
    fixed = delta.learned.select(delta.is_written & _says_something(delta.learned))
    if not (before and len(buggy.lines) and len(fixed.lines)):
        return np.zeros((2, 3))
    source = file.source(before)
    near = np.isin(
        np.arange(source.rows), buggy.lines["row"][:, None] + np.arange(-_NEARBY_ROWS, _NEARBY_ROWS + 1)
    )
    near[delta.forgotten.lines["row"]] = False
    around = Document.of(source, before.language).read(near)[0]
    chosen = random.permutation(np.flatnonzero(_says_something(around)))[: len(buggy.lines)]
    if not len(chosen):
        return np.zeros((2, 3))
    untouched = around.select(np.isin(np.arange(len(around.lines)), chosen))
    with model.without(buggy), model.without(untouched):
        bits = [model.score(code).token_bits for code in (buggy, fixed, untouched)]
    return np.array([[each.sum() for each in bits], [len(each) for each in bits]])


def _says_something(code: Code) -> Array:
    found: Array = (code.lines["words"] > 0) & ~code.lines["is_import"]
    return found
