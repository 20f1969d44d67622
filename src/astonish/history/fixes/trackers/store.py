"""What is kept of a tracker between runs: its issues, and apart from them a download that is not finished."""

import json
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from astonish.core.build import digest
from astonish.core.errors import AstonishError
from astonish.core.files import replacing
from astonish.history.fixes.trackers.bugs import Issue


@dataclass
class Download:
    started: float
    since: float | None = None  # it asks for what changed after this, or else for everything
    place: str | None = None  # where its next page starts
    issues: dict[str, Issue] = field(default_factory=dict)


@dataclass
class Store:
    file: Path
    issues: dict[str, Issue] = field(default_factory=dict)  # from whole downloads only; the latest read last
    checked: float = 0  # when the last whole download began
    changed: float = 0  # when the last one that brought any issue began
    unfinished: Download | None = None

    @classmethod
    def load(cls, file: Path) -> "Store":
        """Read a store. A file that is absent or damaged gives an empty one."""
        with suppress(OSError, ValueError):
            checksum, _, text = file.read_text(encoding="ascii").partition("\n")
            if checksum == digest(text):
                kept = json.loads(text)
                store = cls(file, _issues(kept["issues"]), kept["checked"], kept["changed"])
                if part := kept["unfinished"]:
                    store.unfinished = replace(Download(**part), issues=_issues(part["issues"]))
                return store
        return cls(file)

    def save(self) -> bool:
        """Write the store, and say whether that worked. Without it, the next run is only slower."""
        kept = {"issues": self.issues, "checked": self.checked, "changed": self.changed}
        text = json.dumps(kept | {"unfinished": self.unfinished and vars(self.unfinished)})
        with suppress(AstonishError):
            with replacing(self.file) as unfinished:
                unfinished.write_text(f"{digest(text)}\n{text}", encoding="ascii")
            return True
        return False

    def merged_with(self, download: Download) -> dict[str, Issue]:
        earlier = self.issues.items() if download.since else ()
        return {key: issue for key, issue in earlier if key not in download.issues} | download.issues

    def disagrees_with(self, download: Download) -> bool:
        """Whether a key now names another issue, as when a new project takes an old one's name."""
        return any(
            self.issues.get(key, issue).created != issue.created for key, issue in download.issues.items()
        )

    def accept(self, download: Download) -> None:
        self.issues, self.checked, self.unfinished = self.merged_with(download), download.started, None
        if download.issues:  # an empty answer may come from a token that sees nothing, so it proves nothing
            self.changed = download.started


def _issues(rows: dict[str, Any]) -> dict[str, Issue]:
    return {key: Issue(*row) for key, row in rows.items()}
