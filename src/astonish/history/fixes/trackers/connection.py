"""Asking one host for JSON, patiently. Nothing here shows a token, or a reply that might repeat one."""

import time
from collections.abc import Mapping
from typing import Any

import httpx

from astonish.core.errors import AstonishError
from astonish.core.limits import MAX_TRACKER_WAIT_SECONDS
from astonish.core.progress import Progress
from astonish.history.fixes.trackers.addresses import Tracker
from astonish.history.fixes.trackers.network import NETWORK_ERRORS, certificate_problem, open_client

_ATTEMPTS = 6
_UNANNOUNCED_WAIT = 60  # GitHub's advice for a limit that gives no time


class Unavailable(AstonishError):
    """The tracker gave no usable answer, but may later."""


class Refused(AstonishError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class OutOfScope(Refused):
    """The token is accepted, but not for this request."""


class Connection:
    def __init__(self, tracker: Tracker, progress: Progress) -> None:
        self.tracker, self.host, self._progress = tracker, tracker.base.host, progress
        self._client, self._way = open_client(tracker.base, tracker.authorization)

    def close(self) -> None:
        self._client.close()

    def ask(
        self, url: str, parameters: Mapping[str, Any] | None = None, body: Any = None
    ) -> tuple[Any, str | None]:
        """The reply, and the address of the next page if its headers give one. A body makes it a POST."""
        target, method = self._on_our_host(self.tracker.base.join(url)), "GET" if body is None else "POST"
        for attempt in range(_ATTEMPTS):
            try:
                reply = self._client.request(method, target, params=parameters, json=body)
            except NETWORK_ERRORS as error:
                if untrusted := certificate_problem(error):
                    raise Unavailable(
                        f"the certificate of {self.host}{self._way} is not trusted ({untrusted}); add its "
                        "authority to the system's store, or name a PEM file in SSL_CERT_FILE"
                    ) from None
                problem, wait = f"cannot be reached{self._way} ({type(error).__name__})", 2.0**attempt / 4
            else:
                self._check_token(reply)
                if reply.is_success:
                    return self._json(reply), reply.links.get("next", {}).get("url")
                if reply.has_redirect_location:  # a renamed project
                    target, parameters = self._on_our_host(target.join(reply.headers["location"])), None
                    problem = "redirects without end"
                    continue
                problem, wait = f"answers {reply.status_code}", self._wait_for(reply, attempt)
            if wait > MAX_TRACKER_WAIT_SECONDS:
                advice = "" if self.tracker.authorization else f"; {self.tracker.advice}"
                raise Unavailable(f"{self.host} allows no more requests for {wait / 60:.0f} minutes{advice}")
            if attempt + 1 < _ATTEMPTS:
                self._progress(f"Waiting {wait:.0f} s, because {self.host} {problem}", 0, 1)
                time.sleep(wait)
        raise Unavailable(f"{self.host} {problem}, after {_ATTEMPTS} tries")

    def _on_our_host(self, target: httpx.URL) -> httpx.URL:
        if (target.scheme, target.netloc) != (self.tracker.base.scheme, self.tracker.base.netloc):
            raise AstonishError(
                f"{self.host} sent us on to another host, {target.scheme}://{target.netloc.decode()}; "
                "give that address yourself"
            )
        return target

    def _check_token(self, reply: httpx.Response) -> None:
        """Raise if the token was turned down. Jira then answers as to a visitor, and says so in a header."""
        status, headers = reply.status_code, reply.headers
        if not self.tracker.authorization:
            return
        if status == 401 and "scope does not match" in reply.text:
            raise OutOfScope(f"{self.host} answers 401: the token lacks the scope read:jira-work", status)
        if (
            status == 401
            or any(word in headers.get("x-seraph-loginreason", "") for word in ("FAILED", "DENIED"))
            or (status in (200, 400, 404) and headers.get("x-ausername") == "anonymous")
        ):
            answer = "as if there were no token" if status == 200 else status
            raise Refused(f"{self.host} answers {answer}: {self.tracker.token_advice}", 401)

    def _json(self, reply: httpx.Response) -> Any:
        try:
            return reply.json()
        except (ValueError, RecursionError):
            raise AstonishError(
                f"{self.host} did not answer with JSON; check the address, and {self.tracker.advice}"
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
        if status == 407:
            raise AstonishError("the proxy wants a password; write its address as http://USER:PASSWORD@HOST")
        raise Refused(
            f"{self.host} answers {status}; check the project's name, and {self.tracker.advice}", status
        )
