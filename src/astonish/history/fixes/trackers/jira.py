"""Reading a project's issues from Jira Data Center or Jira Cloud."""

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from astonish.history.fixes.trackers.bugs import Issue
from astonish.history.fixes.trackers.connection import Connection, OutOfScope, Refused, Unavailable
from astonish.history.fixes.trackers.exports import from_json

_PAGE = 100
_FIELDS = "issuetype,resolution,created,labels"
_CLOUD_MARGIN = 0.05  # its count is an estimate


class Jira:
    def __init__(self, connection: Connection) -> None:
        """Checks that the token is accepted, since a search with a bad one succeeds and finds less."""
        self._connection, self._key = connection, connection.tracker.project
        self._whole, self._is_cloud = f'project = "{self._key}"', False
        if connection.tracker.authorization:
            try:
                connection.ask("rest/api/2/myself")
            except Refused as refusal:
                # A good token, or a gateway, may allow searches and nothing else.
                if refusal.status == 401 and not isinstance(refusal, OutOfScope):
                    raise

    def fewest_issues(self) -> int:
        """How many issues a whole download must have, by the service's own count."""
        if not self._is_cloud:
            try:
                return int(self._search(self._whole, 0)["total"])
            except Refused as refusal:
                if refusal.status != 410:  # which is how Jira Cloud answers there
                    raise
                self._is_cloud = True
        with suppress(Refused):
            counted, _ = self._connection.ask(
                "rest/api/3/search/approximate-count", body={"jql": self._whole}
            )
            return int(counted["count"] * (1 - _CLOUD_MARGIN))
        return 0

    def pages(self, since: float | None, place: str | None) -> Iterator[tuple[list[Issue], str | None]]:
        """Each page of what changed since then, with its last key if more follow. Count the issues first."""
        return self._cloud_pages(since, place) if self._is_cloud else self._data_center_pages(since, place)

    def _data_center_pages(
        self, since: float | None, after: str | None
    ) -> Iterator[tuple[list[Issue], str | None]]:
        """Read pages by key. An offset fails from 10,000, and skips an issue whenever another is deleted."""
        while True:
            page = self._search(self._query(since, after), _PAGE)
            issues = list(from_json(page))
            if len(issues) >= page["total"]:
                yield issues, None
                return
            if not issues:
                raise Unavailable(
                    f"{self._connection.host} states {page['total']:,} more issues, and gives none"
                )
            yield issues, (after := issues[-1].key)

    def _cloud_pages(
        self, since: float | None, after: str | None
    ) -> Iterator[tuple[list[Issue], str | None]]:
        """Read pages by token. A later run resumes by key, since tokens expire."""
        query = {"jql": self._query(since, after), "fields": _FIELDS, "maxResults": _PAGE}
        while True:
            page, _ = self._connection.ask("rest/api/3/search/jql", query)
            issues, token = list(from_json(page)), page.get("nextPageToken")
            if page.get("isLast") or (not token and page.get("isLast") is None):
                break
            if not token or token == query.get("nextPageToken"):
                raise Unavailable(f"{self._connection.host} states that more issues follow, and gives none")
            query["nextPageToken"] = token
            if issues:
                yield issues, (after := issues[-1].key)
        if not (issues or after):  # a project that is hidden or misspelt is searched without complaint
            with suppress(OutOfScope):
                self._connection.ask(f"rest/api/3/project/{self._key}")
        yield issues, None

    def _search(self, jql: str, size: int) -> Any:
        query = {"jql": jql, "fields": _FIELDS, "startAt": 0, "maxResults": size}
        return self._connection.ask("rest/api/2/search", query)[0]

    def _query(self, since: float | None, after: str | None) -> str:
        # A date in a query is read in the account's time zone, and a span is not.
        recent = f" AND updated >= -{max(time.time() - since, 0) // 60 + 1:.0f}m" if since else ""
        later = f' AND key > "{after}"' if after else ""
        return f"{self._whole}{recent}{later} ORDER BY key ASC"
