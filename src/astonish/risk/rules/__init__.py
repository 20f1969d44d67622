"""Rules: checks that say what is wrong at one place in a change. Each has a file, and is listed here."""

from collections.abc import Iterable
from typing import Protocol

from astonish.core.findings import Finding
from astonish.history.changes import Change
from astonish.risk.project import Project


class Rule(Protocol):
    @property
    def id(self) -> str:
        """Its name in findings and settings, such as `missed-copy`."""

    @property
    def documentation(self) -> str:
        """A line that says what it finds, and then why that matters."""

    def check(self, change: Change, project: Project) -> Iterable[Finding]:
        """Its findings, whatever the change's risk. The review applies dismissals to them."""


RULES: tuple[Rule, ...] = ()
