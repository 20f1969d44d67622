"""How far a repository's recent messages move every risk in it."""

import math

_USUAL_SHARE = 0.25  # of changes to the product that say that they are fixes, in the prior's projects
_LEAST_SHARE = 0.05  # with fewer, a project more likely does not say which of its commits are fixes
_PRIOR_COMMITS = 20
_FIXES_FOR_HALF_TRUST = 5


def base_rate_shift(fixes: int, commits: int) -> float:
    """How far to move the log-odds of a change with that many fixes among the commits behind it.

    Each fix has about one cause, so the odds of inducing one follow the share of fixes.
    Messages in which no fix is recognised say nothing about the rate, and move nothing.

    >>> [round(base_rate_shift(fixes, 400), 1) for fixes in (0, 1, 40, 100, 200)]
    [-0.0, -0.3, -0.8, 0.0, 0.7]
    """
    share = (fixes + _PRIOR_COMMITS * _USUAL_SHARE) / (commits + _PRIOR_COMMITS)
    trust = fixes / (fixes + _FIXES_FOR_HALF_TRUST)
    return trust * math.log(max(share, _LEAST_SHARE) / _USUAL_SHARE)
