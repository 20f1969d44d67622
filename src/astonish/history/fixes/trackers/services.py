"""Issues from GitHub and Jira themselves, through a cache that is brought up to date once an hour."""

import base64
import json
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any, NamedTuple

import httpx

from astonish.core.build import code_digest, digest
from astonish.core.cache import user_cache
from astonish.core.errors import AstonishError
from astonish.core.files import replacing
from astonish.core.limits import MAX_TRACKER_PAGES
from astonish.core.progress import Progress
from astonish.history.fixes.trackers.bugs import Issue
from astonish.history.fixes.trackers.connection import Connection, Refused, Unavailable
from astonish.history.fixes.trackers.exports import from_json

_FRESH_SECONDS, _OVERLAP_SECONDS, _CACHED_TRACKERS = 3600, 3600, 50
_PAGE = 100
_GITHUB_API = re.compile(r"(?:/api/v3)?/repos/[\w.-]+/[\w.-]+")
_GITHUB_SITE = re.compile(r"/([\w.-]+/[\w.-]+?)(?:\.git)?(?:/|$)")
_JIRA = re.compile(
    r"(.*?)(?:/jira/(?:software|core|servicedesk)(?:/c)?)?/(?:browse|projects)/([A-Za-z]\w*)", re.ASCII
)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class _Service(NamedTuple):
    base: httpx.URL
    project: str
    authorization: str | None
    advice: str
    pages: Callable[[Connection, float | None], Iterator[Any]]  # of what changed since then


def fetch_issues(address: str, warnings: list[str], progress: Progress, online: bool = True) -> list[Issue]:
    service, now = _service_at(address), time.time()
    name = digest(str(service.base), service.project, bool(service.authorization), code_digest(__name__))
    file = user_cache("trackers", _CACHED_TRACKERS) / name
    known: dict[str, Issue] = {}
    fetched = None
    with suppress(OSError, ValueError, TypeError):
        when, rows = json.loads(file.read_bytes())
        known, fetched = {row[0]: Issue(*row) for row in rows}, float(when)
    if fetched is None and not online:
        warnings.append(f"The settings name a tracker at {service.base.host}; give --online to use it.")
    if not online or (fetched is not None and 0 <= now - fetched < _FRESH_SECONDS):
        return list(known.values())
    try:
        changed = _download(service, fetched and fetched - _OVERLAP_SECONDS, progress)
    except Unavailable as error:
        if fetched is None:
            raise
        warnings.append(f"Using the issues of {datetime.fromtimestamp(fetched, UTC):%Y-%m-%d}: {error}.")
        return list(known.values())
    known |= {issue.key: issue for issue in changed}
    with suppress(AstonishError), replacing(file) as unfinished:
        unfinished.write_text(json.dumps([now, list(known.values())]))
    return list(known.values())


def _download(service: _Service, since: float | None, progress: Progress) -> list[Issue]:
    headers = {"Accept": "application/json", "User-Agent": "astonish"}
    headers |= {"Authorization": service.authorization} if service.authorization else {}
    issues: list[Issue] = []
    with httpx.Client(headers=headers) as client:
        try:
            pages = service.pages(Connection(client, service.base, service.advice, progress), since)
            for number, page in enumerate(pages):
                if number == MAX_TRACKER_PAGES:
                    raise AstonishError(
                        f"{service.base.host} has more than {number:,} pages; give an export instead"
                    )
                issues += from_json(page)
                progress(f"Read {len(issues):,} issues from {service.base.host}", 0, 1)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError, httpx.InvalidURL):
            raise AstonishError(f"{service.base.host} does not answer as Jira or GitHub does") from None
    return issues


def _service_at(address: str) -> _Service:
    try:
        url = httpx.URL(address)
    except httpx.InvalidURL:
        raise AstonishError("the tracker's address is not a valid URL") from None
    if url.userinfo:
        raise AstonishError(
            "leave the password out of the tracker's address; tokens come from the environment"
        )
    if url.host in ("github.com", "www.github.com") and (site := _GITHUB_SITE.match(url.path)):
        url = httpx.URL(f"https://api.github.com/repos/{site[1]}")
    origin = url.copy_with(path="/", query=None, fragment=None)
    if api := _GITHUB_API.match(url.path):
        if origin == "https://api.github.com/":
            token, advice = _token("GH_TOKEN") or _token("GITHUB_TOKEN"), "set GH_TOKEN"
        else:
            token, advice = (
                _token_for(url, "GH_HOST", "GH_ENTERPRISE_TOKEN"),
                "set GH_HOST and GH_ENTERPRISE_TOKEN",
            )
        return _Service(origin, api[0], token and f"Bearer {token}", advice, partial(_github_pages, api[0]))
    if jira := _JIRA.match(url.path):
        token, user, key = (
            _token_for(url, "JIRA_HOST", "JIRA_TOKEN"),
            os.environ.get("JIRA_USER"),
            jira[2].upper(),
        )
        basic = base64.b64encode(f"{user}:{token}".encode()).decode()
        advice = "set JIRA_HOST and JIRA_TOKEN, and for Jira Cloud JIRA_USER"
        authorization = token and (f"Basic {basic}" if user else f"Bearer {token}")
        base = origin.copy_with(path=f"{jira[1].rstrip('/')}/")
        return _Service(base, key, authorization, advice, partial(_jira_pages, key))
    raise AstonishError(
        f"the address at {url.host} names no project; give https://github.com/OWNER/NAME or https://HOST/browse/KEY"
    )


def _token_for(url: httpx.URL, host_variable: str, token_variable: str) -> str | None:
    """Only for the host that the user named beside it, and never in the clear over a network."""
    chosen = os.environ.get(host_variable, "").strip().lower().split("://")[-1].partition("/")[0]
    if chosen != url.netloc.decode() or not (token := _token(token_variable)):
        return None
    if url.scheme != "https" and url.host not in _LOOPBACK:
        raise AstonishError(f"{token_variable} is sent only over https")
    return token


def _token(variable: str) -> str | None:
    token = os.environ.get(variable, "").strip()
    if not re.fullmatch(r"[!-~]*", token):
        raise AstonishError(f"{variable} holds a space or a character that no token has")
    return token or None


def _github_pages(project: str, connection: Connection, since: float | None) -> Iterator[Any]:
    # Oldest first, so that an issue opened meanwhile shifts no page.
    parameters = {"state": "all", "per_page": _PAGE, "sort": "created", "direction": "asc"}
    parameters |= {"since": f"{datetime.fromtimestamp(since, UTC):%Y-%m-%dT%H:%M:%SZ}"} if since else {}
    page, following = connection.get(f"{project}/issues", parameters)
    yield page
    while following:
        page, following = connection.get(following)
        yield page


def _jira_pages(key: str, connection: Connection, since: float | None) -> Iterator[Any]:
    # A date in a query is read in the account's time zone, and a span is not.
    recent = f" AND updated >= -{max(time.time() - since, 0) // 60 + 1:.0f}m" if since else ""
    query = {
        "jql": f'project = "{key}"{recent} ORDER BY key ASC',
        "fields": "issuetype,resolution,created",
        "maxResults": _PAGE,
    }
    start = 0
    try:
        while (page := connection.get("rest/api/2/search", query | {"startAt": start})[0])["issues"]:
            yield page
            if (start := start + len(page["issues"])) >= page["total"]:
                return
    except Refused as refusal:
        if refusal.status != 410:  # which is how Jira Cloud answers there
            raise
        token: dict[str, str] | None = {}
        while token is not None:
            yield (page := connection.get("rest/api/3/search/jql", query | token)[0])
            token = {"nextPageToken": page["nextPageToken"]} if page.get("nextPageToken") else None
