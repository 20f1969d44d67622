"""Reading a repository's issues from GitHub's REST API."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from astonish.history.fixes.trackers.bugs import Issue
from astonish.history.fixes.trackers.connection import Connection
from astonish.history.fixes.trackers.exports import from_json

_PAGE = 100


class GitHub:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def fewest_issues(self) -> int:
        """How many issues a whole download must have: any number, since GitHub states no total."""
        return 0

    def pages(self, since: float | None, place: str | None) -> Iterator[tuple[list[Issue], str | None]]:
        """Each page of what changed since then, with the address of the next."""
        # Oldest first, so that an issue opened meanwhile shifts no page.
        query = {"state": "all", "per_page": _PAGE, "sort": "created", "direction": "asc"}
        query |= {"since": f"{datetime.fromtimestamp(since, UTC):%Y-%m-%dT%H:%M:%SZ}"} if since else {}
        if not place:
            page, place = self._connection.ask(f"{self._connection.tracker.project}/issues", query)
            yield list(from_json(page)), place
        while place:
            page, place = self._connection.ask(place)
            yield list(from_json(page)), place


def under_one_name(issues: Sequence[Issue], path: str) -> list[Issue]:
    """Give a renamed repository's issues its newest name. Commits may still use the others."""
    names = [issue.home for issue in issues if issue.home]
    if not names:
        return list(issues)
    others = sorted({name.lower() for name in (*names, path.partition("/repos/")[2])} - {names[-1].lower()})
    return [issue._replace(home=names[-1], former_homes=others) for issue in issues]
