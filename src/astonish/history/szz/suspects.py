"""Our own SZZ: weighing the evidence against each commit that had a hand in the code around a fix."""

import math
from collections import defaultdict

from astonish.history.changes import Changes
from astonish.history.git.commits import Commit
from astonish.history.szz.clues import Cause
from astonish.history.szz.inquiry import Inquiry

# In log-odds, for the root of a commit's share of each kind of evidence.
WEIGHTS = {
    "token": 2.2,  # it wrote the very tokens that the fix changes
    "line": 0.8,  # it was the last to change those lines in earnest
    "refactoring": 0.4,  # it renamed or moved something on them
    "neighbour": 1.2,  # it wrote the lines between which the fix adds code
    "function": 2.2,  # it wrote the rest of the functions that the fix changes
    "deletion": 6.0,  # it deleted all that the fix puts back
}
_PER_LOG_DAY, _PER_LOG_FILE = -0.6, -0.6  # recent, narrow commits are the likelier causes
_DAY = 86_400


def rank_suspects(fix: Commit, changes: Changes, inquiry: Inquiry) -> list[Cause]:
    """Likeliest first."""
    scores: defaultdict[Commit, float] = defaultdict(float)
    for kind, counts in inquiry.evidence.items():
        for commit, count in counts.items():
            scores[commit] += WEIGHTS[kind] * math.sqrt(count / counts.total())
    odds = {
        commit: math.exp(score)
        * (1 + max(fix.time - commit.time, 0) / _DAY) ** _PER_LOG_DAY
        * (1 + changes.of(commit).entries) ** _PER_LOG_FILE
        for commit, score in scores.items()
    }
    total = sum(odds.values())
    suspects = (Cause(commit, value / total, inquiry.clues[commit]) for commit, value in odds.items())
    return sorted(suspects, key=lambda suspect: (-suspect.chance, suspect.commit.hash))
