"""Our own SZZ: weighing the evidence against each commit that had a hand in the code around a fix."""

import math

from astonish.history.changes import Changes
from astonish.history.git.commits import Commit
from astonish.history.szz.causes import Action, Cause
from astonish.history.szz.gathering import Inquiry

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
_LIKELY = 2 / 3  # twice the odds of all the others
_LEAST_SHARE_OF_A_NEIGHBOUR = 0.5  # of the lines of the functions that the fix changes
_DAY = 86_400


def rank_suspects(fix: Commit, changes: Changes, inquiry: Inquiry) -> list[Cause]:
    """The candidates, likeliest first, each with any reason not to name it."""
    scores = {commit: _FOR_ANY_CLUE if clues else 0.0 for commit, clues in inquiry.clues.items()}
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
        chance = value / total
        doubt = _doubt(commit, chance, len(odds), inquiry)
        suspects.append(Cause(commit, chance, inquiry.clues[commit], doubt))
    return sorted(suspects, key=lambda suspect: (-suspect.chance, suspect.commit.hash))


def _doubt(commit: Commit, chance: float, candidates: int, inquiry: Inquiry) -> str | None:
    """Why a candidate is not named, in the words that `szz` uses of the likeliest. None if it is named."""
    actions = {clue.action for clue in inquiry.clues[commit]}
    if not actions:
        return "its likeliest candidate wrote only other lines of the functions that it changes"
    if chance < _LIKELY:
        return f"none of {candidates} candidates stands out; the likeliest has a chance of {chance:.0%}"
    if inquiry.has_only_surroundings:
        return "it only adds lines, outside any function that was there"
    # What was wrong is the order, which the line's author need not have made.
    if actions == {Action.MOVED} and inquiry.removes_only_trivia:
        return "it only moves imports or brackets"
    written = inquiry.evidence["function"]
    if actions == {Action.ADDED_BESIDE} and written[commit] < _LEAST_SHARE_OF_A_NEIGHBOUR * written.total():
        return "its likeliest candidate wrote lines beside those that it adds, but little of the function"
    return None
