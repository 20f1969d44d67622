"""Reading supplied labels: `commit,buggy` and `commit,path,line`."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from astonish.core.errors import AstonishError
from astonish.core.tables import read_columns
from astonish.history.changes import Change
from astonish.history.git.commits import Commit
from astonish.history.opening import History
from astonish.risk.labels import BuggyLines, Labelled

_TRUTH = {
    **dict.fromkeys(["1", "true", "t", "yes", "y", "buggy"], True),
    **dict.fromkeys(["0", "false", "f", "no", "n", "clean"], False),
}


def read_commit_labels(path: Path) -> list[tuple[str, bool]]:
    rows = []
    for where, commit, (buggy,) in _rows(path, "buggy"):
        truth = _TRUTH.get(_whole(buggy).lower())
        if truth is None:
            raise AstonishError(f"{where}: buggy is {buggy!r}; write 1 or 0, true or false, or yes or no")
        rows.append((commit, truth))
    return rows


def read_line_labels(path: Path) -> list[tuple[str, str, int]]:
    rows = []
    for where, commit, (file, line) in _rows(path, "path", "line"):
        if not re.fullmatch(r"0*[1-9]\d{0,8}", _whole(line), re.ASCII):
            raise AstonishError(f"{where}: line is {line!r}; write a whole number from 1, without separators")
        if not file:
            raise AstonishError(f"{where}: the path is empty")
        rows.append((commit, file.removeprefix("./"), int(_whole(line))))
    return rows


def attach_commit_labels(history: History, rows: list[tuple[str, bool]]) -> tuple[Labelled, int]:
    """The labelled commits in time order, and the number of rows that name no usable commit here."""
    commits = _read_commits(history, {name for name, _ in rows})
    truth: dict[Commit, bool] = {}
    for name, is_buggy in rows:
        if name in commits and truth.setdefault(commits[name], is_buggy) != is_buggy:
            raise AstonishError(f"commit {name} is labelled both buggy and clean")
    if not truth:
        raise AstonishError(f"none of the {len(rows):,} labelled commits is in this repository")
    ordered = history.ancestry.in_time_order(truth)
    labels = np.array([truth[commit] for commit in ordered])
    labelled = Labelled(history.changes.of_each(ordered), labels, np.ones(len(ordered)), are_final=True)
    return labelled, sum(name not in commits for name, _ in rows)


def attach_line_labels(history: History, rows: list[tuple[str, str, int]]) -> tuple[BuggyLines, int]:
    """The buggy lines of each commit, and the number of rows that name no source file it changed."""
    commits = _read_commits(history, {name for name, _, _ in rows})
    changes = dict(zip(commits, history.changes.of_each(list(commits.values())), strict=True))
    changed = {
        (name, file.path) for name, change in changes.items() for file in (*change.files, *change.renames)
    }
    lines: dict[Change, set[tuple[str, int]]] = {}
    skipped = 0
    for name, written, line in rows:
        path = written if (name, written) in changed else written.replace("\\", "/")
        if (name, path) in changed:
            lines.setdefault(changes[name], set()).add((path, line - 1))
        else:
            skipped += 1
    return lines, skipped


def _read_commits(history: History, names: set[str]) -> dict[str, Commit]:
    """Those of the named commits whose change is known."""
    commits = history.commits.named(sorted(names))
    changes = history.changes.of_each(list(commits.values()))
    return {name: commits[name] for name, change in zip(commits, changes, strict=True) if change.is_known}


def _rows(path: Path, *columns: str) -> Iterator[tuple[str, str, list[str]]]:
    for number, (commit, *cells) in read_columns(path, ("commit", *columns)):
        where = f"{path}, line {number}"
        if not re.fullmatch(r"[0-9a-fA-F]{7,64}", commit):
            raise AstonishError(f"{where}: {commit[:80]!r} is not a commit hash of at least 7 digits")
        yield where, commit, cells


def _whole(number: str) -> str:
    """Drop the zeros of a spreadsheet's 1.0 or 1,00. Three could mean thousands, so they stay."""
    return re.sub(r"(?<=\d)[.,]00?$", "", number)
