"""Which changes and lines turned out to be buggy, as far as anyone knew at a given commit."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from astonish.core.arrays import Array
from astonish.core.findings import Training
from astonish.core.progress import shown
from astonish.history.commits import Commit, ancestors, in_time_order
from astonish.history.tracing import ignored_commits
from astonish.risk.classifier import Examples
from astonish.risk.facts import Facts
from astonish.risk.line_model import LineExamples

WINDOW = 10_000  # the latest commits that are learned from
_MOST_LINES_TO_LEARN_FROM = 3000

BuggyLines = Mapping[Commit, Collection[tuple[int, int]]]  # (version, row)


@dataclass(frozen=True)
class Labelled:
    commits: list[Commit]  # oldest first
    is_buggy: Array
    exposure: Array
    buggy_lines: BuggyLines = field(default_factory=dict)
    training: Training = field(default_factory=Training)

    def where(self, chosen: Sequence[bool]) -> "Labelled":
        mask = np.array(chosen, bool)
        commits = list(compress(self.commits, chosen))
        return replace(self, commits=commits, is_buggy=self.is_buggy[mask], exposure=self.exposure[mask])


def history_behind(checkpoint: Commit, window: int | None = WINDOW) -> list[Commit]:
    commits = in_time_order(c for c in ancestors([checkpoint]) if c.has_own_change)
    return commits[-window:] if window else commits


def own_labels(facts: Facts, checkpoint: Commit, window: int | None = WINDOW) -> Labelled:
    """SZZ labels for the checkpoint's ancestors, from the fixes among them.

    A commit is buggy if our own variant names it, or if a fix changed any line of its: alone, the first gives
    too few examples to learn from.
    """
    commits = history_behind(checkpoint, window)
    facts.measure(commits)
    changes = facts.changes(commits)
    ignored, _ = ignored_commits(facts.history, checkpoint.hash)
    fixes = facts.tracer.fixes_among(commits)
    buggy_lines: dict[Commit, set[tuple[int, int]]] = {}
    delay: dict[Commit, int] = {}
    by_lines = facts.tracer.as_variant("ag")
    for fix in shown(facts.history.progress, "Tracing fixes", fixes):
        for commit, _, places in (*facts.tracer.trace(fix, ignored), *by_lines.trace(fix, ignored)):
            buggy_lines.setdefault(commit, set()).update((version.id, row) for version, row in places)
            delay.setdefault(commit, max(fix.time - commit.time, 0))
    usable = (changes["changes_code"] > 0) & (changes["is_bulk"] == 0) & (changes["is_incomplete"] == 0)
    commits = [commit for commit, keep in zip(commits, usable, strict=True) if keep and commit not in ignored]
    is_buggy = np.array([commit in buggy_lines for commit in commits], bool)
    delays = np.sort([delay[commit] for commit in commits if commit in delay])
    ages = [max(checkpoint.time - commit.time, 0) for commit in commits]
    exposure = (np.searchsorted(delays, ages, "right") + 1) / (len(delays) + 1)
    left_out = (int(np.count_nonzero(changes[name])) for name in ("is_bulk", "is_incomplete"))
    training = Training(len(commits), len(fixes), len(delays), *left_out)
    return Labelled(commits, is_buggy, exposure, buggy_lines, training)


def change_examples(measures: Array, labelled: Labelled) -> Examples:
    return Examples(measures, labelled.is_buggy, np.ones(len(measures)), labelled.exposure)


def line_examples(facts: Facts, labelled: Labelled) -> LineExamples:
    commits = [commit for commit in labelled.commits if labelled.buggy_lines.get(commit)]
    lines, owner = facts.product_lines(commits)
    is_buggy = mark_lines(lines, [line for commit in commits for line in labelled.buggy_lines[commit]])
    sizes = np.bincount(owner, minlength=len(commits))
    telling = (
        (np.bincount(owner, is_buggy, len(commits)) > 0) & (sizes > 1) & (sizes <= _MOST_LINES_TO_LEARN_FROM)
    )
    return LineExamples(lines.compress(telling[owner]), is_buggy[telling[owner]], sizes[telling])


def line_keys(lines: Array) -> Array:
    keys: Array = (lines["version"].astype(np.int64) << 32) + lines["row"]
    return keys


def mark_lines(lines: Array, chosen: Collection[tuple[int, int]]) -> Array:
    return np.isin(line_keys(lines), [(version << 32) + row for version, row in chosen])
