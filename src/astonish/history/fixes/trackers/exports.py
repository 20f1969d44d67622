"""Issues from files: Jira's CSV, JSON and XML, and GitHub's JSON from its API or from `gh issue list`."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import dateutil.parser

from astonish.core.errors import AstonishError
from astonish.core.tables import read_columns
from astonish.history.fixes.trackers.bugs import JIRA_KEY, Issue, jira_key

_IN_FIGURES = re.compile(r"(\d\d?)([./-])(\d\d?)\2\d\d")
_HOME = re.compile(r"([\w.-]+/[\w.-]+)/issues/\d+$")
_SPACE = re.compile(r"\s*")


@dataclass(frozen=True)
class Export:
    path: Path
    issues: list[Issue]
    total: int = 0  # how many issues it says that its search found
    has_last_page: bool | None = None  # None if it does not say


def read_export(path: Path, content: bytes) -> Export:
    if not (export := _in_any_form(path, content)).issues:
        raise AstonishError(f"{path} holds no issues")
    return export


def _in_any_form(path: Path, content: bytes) -> Export:
    suffix = path.suffix.lower()
    first = content[:100].removeprefix(b"\xef\xbb\xbf").lstrip()[:1]
    try:
        if suffix == ".xml" or (suffix != ".csv" and first == b"<"):
            return _from_xml(path, content)
        if suffix in (".json", ".jsonl") or (suffix != ".csv" and first in (b"[", b"{")):
            return _from_json_file(path, content)
    except (ValueError, SyntaxError, RecursionError, LookupError) as error:
        raise AstonishError(f"{path} is not an export from Jira or GitHub: {error}") from error
    return Export(path, _from_csv(path, content))


def _from_json_file(path: Path, content: bytes) -> Export:
    values = list(_json_values(content))
    issues, pages = list(from_json(values)), list(_pages(values))
    total = max((_count(page.get("total")) for page in pages), default=0)
    # Jira Cloud states no total, only whether more follows.
    ends = [page.get("isLast", not page.get("nextPageToken")) for page in pages if "total" not in page]
    return Export(path, issues, total, any(ends) if ends else None)


def _pages(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, list):
        for item in value:
            yield from _pages(item)
    elif "issues" in value:
        yield value


def _count(value: Any) -> int:
    """A stated number of issues, or 0."""
    return int(found[1]) if (found := re.fullmatch(r"\s*(\d{1,12})(?:\.0)?\s*", str(value))) else 0


def from_json(page: Any) -> Iterator[Issue]:
    """The issues in a page of results, a list of issues or pages, or one issue; or else a ValueError."""
    if isinstance(page, list):
        for item in page:
            yield from from_json(item)
    elif not isinstance(page, dict):
        raise ValueError("an issue must be a JSON object")
    elif "issues" in page:
        yield from from_json(page["issues"])
    elif "key" in page:
        yield _jira_issue(page)
    elif issue := _github_issue(page):
        yield issue


def _jira_issue(record: dict[str, Any]) -> Issue:
    fields = record.get("fields")
    if not (isinstance(fields, dict) and "issuetype" in fields):
        raise ValueError("its issues lack the field issuetype")
    if not isinstance(labels := fields.get("labels") or [], list):
        raise ValueError("an issue's labels must be a list")
    return Issue(
        key=_key(record["key"]),
        kinds=[_name(fields["issuetype"]), *map(_name, labels)],
        resolution=_name(fields.get("resolution")),
        created=_seconds(fields.get("created")),
    )


def _github_issue(record: dict[str, Any]) -> Issue | None:
    """An issue as the API or `gh` writes it. None for a pull request."""
    number, address = re.fullmatch(r"(\d+)(?:\.0)?", str(record.get("number"))), str(record.get("url"))
    if not (number and isinstance(record.get("labels"), list)):
        raise ValueError("its issues lack a number or labels; ask for --json number,labels,createdAt,url")
    if "pull_request" in record or "/pull/" in address:
        return None
    kinds = map(_name, (*record["labels"], record.get("type"), record.get("issueType")))
    home = _HOME.search(address)
    return Issue(
        key=f"#{number[1]}",
        kinds=[kind for kind in kinds if kind],
        resolution=_name(record.get("state_reason") or record.get("stateReason")),
        created=_seconds(record.get("created_at") or record.get("createdAt")),
        home=home[1] if home else "",
    )


def _json_values(content: bytes) -> Iterator[Any]:
    """Each JSON value in a file. Tools that fetch pages write one after another."""
    text, decoder, at = content.decode(json.detect_encoding(content)), json.JSONDecoder(), 0
    while (space := _SPACE.match(text, at)) and space.end() < len(text):
        value, at = decoder.raw_decode(text, space.end())
        yield value


def _from_xml(path: Path, content: bytes) -> Export:
    from defusedxml.ElementTree import fromstring

    root = fromstring(content.lstrip())
    issues = [
        Issue(
            key=_key(item.findtext("key")),
            kinds=[_name(item.findtext("type")), *(_name(tag.text) for tag in item.iterfind("labels/label"))],
            resolution=_name(item.findtext("resolution")),
            created=_seconds(item.findtext("created")),
        )
        for item in root.iter("item")
    ]
    totals = [_count(search.get("total")) for search in root.iterfind("channel/issue")]
    return Export(path, issues, max(totals, default=0))


def _from_csv(path: Path, content: bytes) -> list[Issue]:
    columns = ("issue key|key|work item key", "issue type|type|work type")
    rows = list(read_columns(path, columns, ("resolution", "created"), content, repeated="labels"))
    day_first, issues = _is_day_first(path, [(number, cells[3]) for number, cells in rows]), []
    for number, (key, kind, resolution, created, *cells) in rows:
        # Jira gives each label a column, and other tools join them in one. No label has a space.
        labels = " ".join(cells).replace(",", " ").replace(";", " ").split()
        try:
            issues.append(Issue(_key(key), [kind, *labels], resolution, _seconds(created, day_first)))
        except ValueError as error:
            raise AstonishError(f"{path}, line {number}: {error}") from error
    return issues


def _is_day_first(path: Path, dates: list[tuple[int, str]]) -> bool:
    """Whether the day comes first in dates that are all figures, as a spreadsheet saves them."""
    found = [(number, parts) for number, text in dates if (parts := _IN_FIGURES.match(text))]
    orders = {int(parts[1]) > 12 for _, parts in found if max(int(parts[1]), int(parts[3])) > 12}
    orders |= {True for _, parts in found if parts[2] == "."}
    unclear = [(number, parts.string) for number, parts in found if int(parts[1]) != int(parts[3])]
    if len(orders) != 1 and unclear:
        number, text = unclear[0]
        raise AstonishError(
            f"{path}, line {number}: is {text[:40]!r} day first or month first? Write 2024-12-31"
        )
    return True in orders


def _name(value: Any) -> str:
    return str((value.get("name") if isinstance(value, dict) else value) or "").strip()


def _key(text: Any) -> str:
    if not (found := JIRA_KEY.fullmatch(str(text).strip())):
        raise ValueError(f"{str(text)[:60]!r} is not an issue key such as LANG-123")
    return jira_key(found)


def _seconds(value: Any, day_first: bool = False) -> int | None:
    """A date in seconds since 1970, or None if it is empty. A time with no zone is taken as UTC."""
    if not (text := str(value or "").strip()):
        return None
    try:
        # With a default that could not be right, a date that lacks a part is caught below.
        when = dateutil.parser.parse(
            text[:100],
            default=datetime(1, 1, 1),
            dayfirst=day_first and bool(_IN_FIGURES.match(text)),
            tzinfos=lambda _, offset: offset or 0,
        )
        if when.year >= 1970:
            return int(when.replace(tzinfo=when.tzinfo or UTC).timestamp())
    except (ValueError, ArithmeticError):
        pass
    raise ValueError(f"{text[:60]!r} is not a date in English or in figures; write 2024-12-31")
