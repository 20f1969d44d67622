"""How surprising each new token of a diff was, and what the model expected in its place."""

import json
from collections.abc import Iterator, Mapping

import numpy as np

from astonish.core.progress import shown
from astonish.history.changes import Change
from astonish.risk.features.expectations import Expectations, TokenSurprise
from astonish.risk.project import Project
from astonish.risk.survey.diffs import Diff

_MOST_ROWS, _MOST_FILES = 120, 6
_LEAST_BITS = 3.0  # that get any shade

Shading = dict[str, list[TokenSurprise]]  # by path


def shadings(diffs: Mapping[Change, Diff], project: Project) -> dict[Change, Shading]:
    """The surprising tokens on the first new lines of each diff."""
    history = project.history
    stage = history.stage("shading", __name__)
    keys = {change: f"{change.key} {history.labels_key}" for change in diffs}
    stored = stage.read(keys.values())
    missing = project.counts.prepare([change for change in diffs if keys[change] not in stored])
    fresh = {
        keys[change]: json.dumps(dict(_shade(change, diffs[change], project))).encode()
        for change in shown(history.progress, "Shading diffs", missing)
    }
    stage.write(fresh)
    stored |= fresh
    return {
        change: {
            path: [TokenSurprise(*one) for one in tokens] for path, tokens in json.loads(stored[key]).items()
        }
        for change, key in keys.items()
    }


def _shade(change: Change, diff: Diff, project: Project) -> Iterator[tuple[str, list[TokenSurprise]]]:
    files, room = {file.path: file for file in change.files}, _MOST_ROWS
    for listed in diff.files[:_MOST_FILES]:
        rows = [row.line - 1 for row in listed.rows if row.mark == "+"][:room]
        file = files.get(listed.path)
        if rows and file and file.new and len(file.edit.written):
            written, room = file.delta.written, room - len(rows)
            wanted = np.flatnonzero(np.isin(written.lines["row"], rows).repeat(written.lines["tokens"]))
            model = project.counts.model_for(change, file)
            tokens = Expectations(file.document(file.new)).of(model, written, wanted)
            yield file.path, [token for token in tokens if token.bits >= _LEAST_BITS]
