"""Our own SZZ: weighing the evidence against each commit that had a hand in the code around a fix."""

import math

from astonish.history.changes import Changes
from astonish.history.git.commits import Commit
from astonish.history.szz.clues import Cause
from astonish.history.szz.inquiry import Inquiry

# In log-odds, for the root of a commit's share of each kind of evidence.
WEIGHTS = {
    "deletion": 6.0,  # it deleted all the lines that the fix puts back
    "loss": 2.4,  # it took tokens off a line, and the fix puts them back
    "function": 2.4,  # it wrote the functions that the fix changes
    "token": 1.2,  # it wrote the very tokens that the fix changes
    "latest": 1.2,  # it was the last to change those lines
    "neighbour": 0.6,  # it wrote the lines between which the fix adds code
}
# Without this, any recent work elsewhere in a function would outweigh an old line that the fix changed.
_FOR_ANY_CLUE = 3.0
_PER_LOG_DAY, _PER_LOG_FILE = -0.8, -0.4  # recent, narrow commits are the likelier causes
LIKELY = 2 / 3
_DAY = 86_400


def rank_suspects(fix: Commit, changes: Changes, inquiry: Inquiry) -> list[Cause]:
    """Likeliest first. One is likely if it has a line to show, and twice the odds of all the others."""
    scores = {commit: _FOR_ANY_CLUE * bool(clues) for commit, clues in inquiry.clues.items()}
    for kind, counts in inquiry.evidence.items():
        for commit, count in counts.items():
            scores[commit] += WEIGHTS[kind] * math.sqrt(count / counts.total())
    odds = {
        commit: math.exp(score)
        * (1 + max(fix.time - commit.time, 0) / _DAY) ** _PER_LOG_DAY
        * (1 + changes.of(commit).entries) ** _PER_LOG_FILE
        for commit, score in scores.items()
    }
    total, suspects = sum(odds.values()), []
    for commit, value in odds.items():
        chance, clues = value / total, inquiry.clues[commit]
        is_likely = chance >= LIKELY and bool(clues) and not inquiry.has_only_surroundings
        suspects.append(Cause(commit, chance, clues, is_likely))
    return sorted(suspects, key=lambda suspect: (-suspect.chance, suspect.commit.hash))
