"""Whether exports hold all the issues that they should."""

from collections.abc import Iterator, Sequence

from astonish.history.fixes.trackers.bugs import Issue
from astonish.history.fixes.trackers.exports import Export

_JIRA_LIMITS = (1000, 10_000)  # of an export from its search page
_GITHUB_LIMITS = (30, 100, 1000)  # the default page, the largest page, and a search
_COST = (
    "Commits that name the others do not count as fixes; export the rest too, or give the tracker's address."
)


def shortfalls(exports: Sequence[Export], issues: Sequence[Issue]) -> Iterator[str]:
    """A warning for each set of projects that is cut short. `issues` are those from every source.

    A large export comes in several files, so the files of a project are counted together.
    """
    groups: dict[frozenset[str], list[Export]] = {}
    for export in exports:
        groups.setdefault(frozenset(map(_project, export.issues)), []).append(export)
    for projects, files in groups.items():
        keys = {issue.key for issue in issues if _project(issue) in projects}
        name = f"{files[0].path}{', with the other exports,' if len(files) > 1 else ''}"
        stated, ends = max(file.total for file in files), {file.has_last_page for file in files}
        limits = _GITHUB_LIMITS if projects == {""} else _JIRA_LIMITS
        if len(keys) < stated:
            yield f"{name} holds {len(keys):,} of its stated {stated:,} issues. {_COST}"
        elif False in ends and True not in ends:
            yield f"{name} says that more pages follow. {_COST}"
        elif len(keys) in limits and max(map(_number, keys)) > len(keys):
            yield f"{name} holds exactly {len(keys):,} issues, which is where an export may be cut. {_COST}"


def _project(issue: Issue) -> str:
    """The key of an issue's Jira project. It is empty on GitHub."""
    return issue.key.rpartition("-")[0]


def _number(key: str) -> int:
    return int(key.rpartition("-")[2].removeprefix("#"))
