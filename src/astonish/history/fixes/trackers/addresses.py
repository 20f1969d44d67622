"""From an address to the service behind it, and the token that may be sent there."""

import base64
import os
import re
from dataclasses import dataclass, field
from typing import Literal

import httpx

from astonish.core.errors import AstonishError

_GITHUB_API = re.compile(r"(?:/api/v3)?/repos/[\w.-]+/[\w.-]+")
_GITHUB_SITE = re.compile(r"/([\w.-]+/[\w.-]+?)(?:\.git)?(?:/|$)")
_JIRA = re.compile(
    r"(.*?)(?:/jira/(?:software|core|servicedesk)(?:/c)?)?/(?:browse|projects)/([A-Za-z]\w*)", re.ASCII
)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Tracker:
    service: Literal["github", "jira"]
    base: httpx.URL
    project: str  # Jira's key, or the repository's path in GitHub's API
    authorization: str | None = field(repr=False)
    advice: str  # how to give a token
    token_advice: str  # what to do if it is turned down
    warnings: tuple[str, ...] = ()


def tracker_at(address: str) -> Tracker:
    try:
        url = httpx.URL(address)
        if not url.host or not 0 <= (url.port or 0) < 1 << 16:
            raise ValueError
    except (httpx.InvalidURL, ValueError):
        raise AstonishError("the tracker's address is not a valid URL") from None
    if url.userinfo:
        raise AstonishError(
            "leave the password out of the tracker's address; tokens come from the environment"
        )
    if url.host in ("github.com", "www.github.com") and (site := _GITHUB_SITE.match(url.path)):
        url = httpx.URL(f"https://api.github.com/repos/{site[1]}")
    origin = url.copy_with(path="/", query=None, fragment=None)
    if api := _GITHUB_API.match(url.path):
        return _github(origin, api[0])
    if jira := _JIRA.match(url.path):
        return _jira(origin.copy_with(path=f"{jira[1].rstrip('/')}/"), jira[2].upper())
    raise AstonishError(
        f"the address at {url.host} names no project; give https://github.com/OWNER/NAME or https://HOST/browse/KEY"
    )


def _github(origin: httpx.URL, path: str) -> Tracker:
    if origin == "https://api.github.com/":
        variable = "GH_TOKEN" if _token("GH_TOKEN") else "GITHUB_TOKEN"
        token, variables = _token(variable), "GH_TOKEN"
    else:
        variable = "GH_ENTERPRISE_TOKEN"
        token, variables = _token_for(origin, "GH_HOST", variable), f"GH_HOST and {variable}"
    return Tracker(
        service="github",
        base=origin,
        project=path,
        authorization=token and f"Bearer {token}",
        advice=f"see that {variable} may read its issues" if token else f"set {variables}",
        token_advice=f"{variable} is wrong or has expired",
    )


def _jira(base: httpx.URL, key: str) -> Tracker:
    token, user = _token_for(base, "JIRA_HOST", "JIRA_TOKEN"), os.environ.get("JIRA_USER", "").strip()
    basic = base64.b64encode(f"{user}:{token}".encode(errors="replace")).decode()
    advice = f"set JIRA_HOST to {base.netloc.decode()}, JIRA_TOKEN, and for Jira Cloud JIRA_USER"
    token_advice = "JIRA_TOKEN is wrong or has expired"
    if not user:
        token_advice += ", or this is Jira Cloud and JIRA_USER must hold your e-mail address"
    elif not base.path.startswith("/ex/jira/"):
        token_advice += (
            ", or is not JIRA_USER's. Data Center's tokens go without JIRA_USER. A Jira Cloud token with "
            f"scopes needs the address https://api.atlassian.com/ex/jira/CLOUD_ID/browse/{key} and "
            f"JIRA_HOST=api.atlassian.com; {base.join('/_edge/tenant_info')} shows the cloud ID"
        )
    is_unused = os.environ.get("JIRA_TOKEN") and not os.environ.get("JIRA_HOST")
    unused = f"JIRA_TOKEN is not sent without JIRA_HOST, so only the public issues of {base.host} are read."
    return Tracker(
        service="jira",
        base=base,
        project=key,
        authorization=token and (f"Basic {basic}" if user else f"Bearer {token}"),
        advice="see that JIRA_TOKEN's account may browse it" if token else advice,
        token_advice=token_advice,
        warnings=(unused,) if is_unused else (),
    )


def _token_for(url: httpx.URL, host_variable: str, token_variable: str) -> str | None:
    """The token, if this is the host that the user named beside it. Over a network it needs https."""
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
