"""Asking one host for JSON, patiently. Nothing here shows a token, or a reply that might repeat one."""

import time
from collections.abc import Mapping
from typing import Any

import httpx

from astonish.core.errors import AstonishError
from astonish.core.limits import MAX_TRACKER_WAIT_SECONDS
from astonish.core.progress import Progress

_ATTEMPTS, _TIMEOUT_SECONDS = 6, 60
_UNANNOUNCED_WAIT = 60  # GitHub's advice for a limit that gives no time


class Unavailable(AstonishError):
    """It may work later."""


class Refused(AstonishError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Connection:
    def __init__(self, client: httpx.Client, base: httpx.URL, advice: str, progress: Progress) -> None:
        """`advice` says how to give a token."""
        self._client, self._base, self._advice, self._progress = client, base, advice, progress

    def get(
        self, url: httpx.URL | str, parameters: Mapping[str, Any] | None = None
    ) -> tuple[Any, str | None]:
        """The reply, and the address of the next page if its headers give one."""
        target, host = self._base.join(url), self._base.host
        if (target.scheme, target.netloc) != (self._base.scheme, self._base.netloc):
            raise AstonishError(
                f"{host} sent us on to another host, {target.host}; give that address yourself"
            )
        for attempt in range(_ATTEMPTS):
            try:
                reply = self._client.get(target, params=parameters, timeout=_TIMEOUT_SECONDS)
            except httpx.HTTPError as error:
                problem, wait = f"cannot be reached ({type(error).__name__})", 2.0**attempt / 4
            else:
                if reply.is_success:
                    return self._json(reply), reply.links.get("next", {}).get("url")
                if reply.has_redirect_location:  # a renamed project
                    target, parameters = target.join(reply.headers["location"]), None
                    if target.netloc != self._base.netloc or target.scheme != self._base.scheme:
                        return self.get(target)
                    problem = "redirects without end"
                    continue
                problem, wait = f"answers {reply.status_code}", self._wait_for(reply, attempt)
            if wait > MAX_TRACKER_WAIT_SECONDS:
                raise Unavailable(
                    f"{host} allows no more requests for {wait / 60:.0f} minutes; {self._advice}"
                )
            if attempt + 1 < _ATTEMPTS:
                self._progress(f"Waiting {wait:.0f} s, because {host} {problem}", 0, 1)
                time.sleep(wait)
        raise Unavailable(f"{host} {problem}, after {_ATTEMPTS} tries")

    def _json(self, reply: httpx.Response) -> Any:
        try:
            return reply.json()
        except (ValueError, RecursionError):
            raise AstonishError(
                f"{self._base.host} did not answer with JSON; check the address, and {self._advice}"
            ) from None

    def _wait_for(self, reply: httpx.Response, attempt: int) -> float:
        status, headers = reply.status_code, reply.headers
        if status in (403, 429) or status >= 500:
            if headers.get("retry-after", "").isdecimal():
                return float(headers["retry-after"])
            if (
                headers.get("x-ratelimit-remaining") == "0"
                and headers.get("x-ratelimit-reset", "").isdecimal()
            ):
                return max(float(headers["x-ratelimit-reset"]) - time.time(), 0) + 1
            if status >= 500:
                return 2.0**attempt / 4
            if status == 429 or "rate limit" in reply.text.lower():
                return _UNANNOUNCED_WAIT * 2.0**attempt
        raise Refused(
            f"{self._base.host} answers {status}; check the project's name, and {self._advice}", status
        )
