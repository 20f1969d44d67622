"""Is buggy code unnatural? The lines that a fix removes, those that it writes, and their neighbours."""

from typing import Any

import numpy as np

from astonish.core.arrays import Array
from astonish.core.progress import shown
from astonish.history.commits import Commit, ancestors
from astonish.history.edits import Edit, Loss
from astonish.history.mining import History
from astonish.history.tracing import Tracer
from astonish.history.versions import Version
from astonish.models.project import ProjectModel
from astonish.risk.naturalness import MovingModel, in_walking_order
from astonish.syntax.code import Code
from astonish.syntax.document import Document
from astonish.syntax.source import Source

MOST_LINES = 30  # a larger fix is mostly something else
_NEARBY_ROWS = 15


def bits_around_fixes(history: History, tip: str, seed: int) -> list[list[Any]]:
    """For each small fix: its hash, and the bits a token of the buggy, the fixed and the untouched lines.

    One model scores all three: that of the project just before the fix, less the buggy and the untouched
    lines. Otherwise the fix would look natural only for resembling the bug.
    """
    (head,) = history.read([tip])
    history.analyse()
    fixes, model, rows = Tracer(history).fixes_among(list(ancestors([head]))), MovingModel(history), []
    for fix in shown(history.progress, "Scoring fixes", in_walking_order(history, fixes)):
        changes = [(version, edit) for version, edit in history.changes(fix) if version.is_product]
        if sum(len(edit.removed) + len(edit.written) for _, edit in changes) <= MOST_LINES:
            random = _random_for(fix, seed)
            found = [_score(history, model.at(fix.parent), *change, random) for change in changes]
            bits, tokens = np.sum(found, axis=0)
            if tokens.all():
                rows.append([fix.hash, *(bits / tokens).round(4).tolist()])
    return sorted(rows)


def _random_for(fix: Commit, seed: int) -> np.random.Generator:
    return np.random.default_rng([seed, int(fix.hash[:12], 16)])


def _score(
    history: History, model: ProjectModel, version: Version, edit: Edit, random: np.random.Generator
) -> Array:
    """The bits and the tokens of the three groups, or zeros if one is empty."""
    before, delta = history.versions.before(version), history.delta(version)
    buggy = delta.forgotten.select(
        np.isin(delta.forgotten.lines["row"], edit.removed["row"][edit.removed["loss"] == Loss.CODE])
    )
    fixed = delta.learned.select(delta.is_written & _says_something(delta.learned))
    if not (before and len(buggy.lines) and len(fixed.lines)):
        return np.zeros((2, 3))
    source = Source.of(history.objects.reader.read([before.blob])[before.blob])
    near = np.isin(
        np.arange(source.rows), buggy.lines["row"][:, None] + np.arange(-_NEARBY_ROWS, _NEARBY_ROWS + 1)
    )
    near[delta.forgotten.lines["row"]] = False
    around = Document.of(source, before.language).read(near)[0]
    chosen = random.permutation(np.flatnonzero(_says_something(around)))[: len(buggy.lines)]
    if not len(chosen):
        return np.zeros((2, 3))
    untouched, file = (
        around.select(np.isin(np.arange(len(around.lines)), chosen)),
        (before.lineage, before.language),
    )
    for code in (buggy, untouched):
        model.learn(code, *file, -1)
    bits = [model.score(code, *file).token_bits for code in (buggy, fixed, untouched)]
    for code in (buggy, untouched):
        model.learn(code, *file)
    return np.array([[each.sum() for each in bits], [len(each) for each in bits]])


def _says_something(code: Code) -> Array:
    found: Array = (code.lines["words"] > 0) & ~code.lines["is_import"]
    return found
