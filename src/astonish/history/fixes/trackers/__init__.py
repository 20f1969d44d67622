"""Which issues are bugs, from a tracker or its export."""

import os
from pathlib import Path

from astonish.core.files import read_limited
from astonish.core.limits import MAX_LABEL_FILE_BYTES
from astonish.core.progress import Progress, silent
from astonish.core.types import Paths
from astonish.history.fixes.trackers.bugs import Bugs, Issue

__all__ = ["Bugs", "is_address", "read_bugs"]


def is_address(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def read_bugs(sources: Paths | Bugs, progress: Progress = silent) -> Bugs | None:
    """The bugs in some exported files and trackers. Only a tracker's address uses the network."""
    if isinstance(sources, Bugs):
        return sources
    listed = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    if not listed:
        return None
    from astonish.history.fixes.trackers.exports import read_export
    from astonish.history.fixes.trackers.totals import shortfalls

    exports = []
    found: list[Issue] = []
    warnings: list[str] = []
    for source in listed:
        if isinstance(source, str) and is_address(source):
            from astonish.history.fixes.trackers.services import fetch_issues

            found += fetch_issues(source, warnings, progress)
        else:
            exports.append(read_export(Path(source), read_limited(Path(source), MAX_LABEL_FILE_BYTES)))
            found += exports[-1].issues
    return Bugs.among(found, [*warnings, *shortfalls(exports, found)])
