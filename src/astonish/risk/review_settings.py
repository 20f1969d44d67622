"""Which settings a review goes by."""

from dataclasses import replace

from astonish.core.settings import Settings
from astonish.history.git.configuration import settings_at
from astonish.history.git.repository import Repository
from astonish.history.git.selection import Range, Selection, Uncommitted, settings_for

_INDEX = ":0"  # as git names it before a path


def review_settings(
    repository: Repository, selection: Selection, fail_above: float | None, is_gated: bool
) -> Settings:
    """The settings for what is under review, with its own dismissals and any gate that was asked for."""
    settings = settings_for(repository, selection, is_gated)
    if isinstance(selection, Range) or settings.revision:
        # A change may dismiss its own findings: that is how a maintainer lets one through the gate.
        own = settings_after(repository, selection)
        settings = replace(settings, dismissed=settings.dismissed + own.dismissed)
    return settings if fail_above is None else replace(settings, fail_above=fail_above)


def settings_after(repository: Repository, selection: Selection) -> Settings:
    """The settings as the change leaves them. For one old commit, they are today's."""
    if isinstance(selection, Range):
        return settings_at(repository, selection.end.hash)
    is_staged = isinstance(selection, Uncommitted) and selection.is_staged
    return settings_at(repository, _INDEX if is_staged else None)
