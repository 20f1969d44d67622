"""The one definition of a fix: a commit that says that it mends a defect, and changes the product's code."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from astonish.core.build import digest
from astonish.core.cache import Cache
from astonish.core.jobs import Crew
from astonish.core.limits import BULK_FILES
from astonish.core.settings import Settings
from astonish.core.text import counted
from astonish.history.changes import Change, Changes
from astonish.history.fixes import messages
from astonish.history.fixes.backports import Backports
from astonish.history.fixes.trackers import Bugs
from astonish.history.git.commits import Commit, Commits

_SHAPE = "shape"  # the message allows it, and the change must settle it
_MOST_LINES_OF_A_LIKELY_FIX = 30
_MOST_HASHES_SHOWN = 5
_MESSAGES_PER_TASK = 500
_LONG_HISTORY = 40  # commits, among which any project has fixed something


class Fixes:
    def __init__(
        self,
        commits: Commits,
        changes: Changes,
        cache: Cache,
        settings: Settings,
        bugs: Bugs | None,
        ignored: Collection[Commit],
    ) -> None:
        self._changes, self._settings, self.bugs, self._ignored = changes, settings, bugs, ignored
        self._commits = commits
        self._backports = Backports(commits, changes)
        self._stage = cache.stage("messages", messages.__name__)
        self._claims: dict[Commit, str | None] = {}
        self._evidence: dict[Commit, str | None] = {}
        self._being_read: Iterator[dict[str, bytes]] = iter(())
        self.has_tracker = bool(bugs)
        self.key = digest(settings.of_fixes, bugs.digest if bugs else None, sorted(c.hash for c in ignored))
        """For cached results that depend on what a fix is."""

    def start_reading(self, commits: Sequence[Commit], crew: Crew) -> None:
        """Have the workers read these commits' messages, while this process does something else."""
        held = self._stage.holds(commit.hash for commit in commits)
        unread = [(c.hash, c.message) for c in commits if c.has_own_change and c.hash not in held]
        starts = range(0, len(unread), _MESSAGES_PER_TASK)
        self._being_read = crew.run(_claims, (unread[start : start + _MESSAGES_PER_TASK] for start in starts))

    def among(self, commits: Sequence[Commit]) -> dict[Commit, str]:
        """The fixes, in the order given, each with its evidence. Each commit is judged on its own."""
        self._read_messages(unjudged := [commit for commit in commits if commit not in self._evidence])
        self._evidence |= dict.fromkeys(unjudged)
        claimed = self._changes.of_each([commit for commit in unjudged if self._claims[commit]])
        # A sweep over many files is no fix, whatever it says.
        claimed = [c for c in claimed if c.is_own and c.product_files and len(c.files) <= BULK_FILES]
        self._changes.parse(file for change in claimed for file in change.files)
        for change in claimed:
            assert change.commit
            if _bears_out(change, claim := self._claims[change.commit]):
                self._evidence[change.commit] = claim
        return {commit: evidence for commit in commits if (evidence := self._evidence[commit])}

    def distinct_among(self, commits: Sequence[Commit]) -> list[Commit]:
        """The fixes, each counted once: a backport is left out if its original is among these commits."""
        fixes = list(self.among(commits))
        backports = self._backports.among(fixes)
        return [fix for fix in fixes if fix not in backports]

    def claimed_among(self, commits: Sequence[Commit]) -> list[Commit]:
        """The commits whose messages say that they are fixes. Nothing is parsed to check that."""
        self._read_messages(commits)
        return [commit for commit in commits if self._claims[commit] not in (None, _SHAPE)]

    def reported_at(self, fix: Commit) -> int | None:
        """When the last of the bugs that it names was reported, if the tracker dates them all."""
        bugs = self.bugs
        dates = [bugs.created[key] for key in bugs.named_in(fix.message)] if bugs else []
        return max(filter(None, dates)) if dates and all(dates) else None

    def uses_tracker(self, commits: Iterable[Commit]) -> bool:
        """Whether any of the commits names one of the tracker's bugs."""
        return any(self.bugs and self.bugs.named_in(commit.message) for commit in commits)

    def warnings(self, searched: Collection[Commit]) -> list[str]:
        """What may keep the fixes among these commits from being found."""
        found = list(self.bugs.warnings) if self.bugs is not None else []
        found += self._unknown_listed("fixes", self._settings.fixes)
        found += self._unknown_listed("not-fixes", self._settings.not_fixes)
        if self.bugs and searched and not self.uses_tracker(searched):
            found.append(
                f"No commit names any of the tracker's {counted(len(self.bugs.created), 'bug')} "
                f"({counted(len(searched), 'commit')} searched)."
            )
        elif not self.bugs and len(searched) >= _LONG_HISTORY and not self._has_any(list(searched)):
            found.append(
                f"No fix was recognised in {counted(len(searched), 'commit')}. If this project marks its "
                "fixes in words of its own, list them under fix-patterns in the settings."
            )
        return found

    def _unknown_listed(self, setting: str, hashes: Sequence[str]) -> list[str]:
        """A warning, if any of the hashes that a setting lists does not name exactly one commit."""
        known = self._commits.named(hashes) if hashes else {}
        if not (unknown := [name for name in dict.fromkeys(hashes) if name not in known]):
            return []
        rest = len(unknown) - _MOST_HASHES_SHOWN
        names = ", ".join(unknown[:_MOST_HASHES_SHOWN]) + (f" and {rest:,} more" if rest > 0 else "")
        return [f"The setting {setting} lists {counted(len(unknown), 'unknown commit')}: {names}."]

    def _has_any(self, commits: Sequence[Commit]) -> bool:
        """Whether any is a fix. To spare a review the parsing, a claim that touches the product will do."""
        claimed = self._changes.of_each(self.claimed_among(commits))
        return any(change.product_files for change in claimed) or bool(self.among(commits))

    def _read_messages(self, commits: Sequence[Commit]) -> None:
        if not (unread := [commit for commit in commits if commit not in self._claims]):
            return
        for fresh in self._being_read:
            self._stage.write(fresh)
        self._claims |= dict.fromkeys(unread)
        eligible = [c for c in unread if c.parents and c.has_own_change and c not in self._ignored]
        said = self._stage.read(commit.hash for commit in eligible)
        fresh = _claims([(commit.hash, commit.message) for commit in eligible if commit.hash not in said])
        self._stage.write(fresh)
        said |= fresh
        for commit in eligible:
            self._claims[commit] = self._claim(commit, said[commit.hash].decode())

    def _claim(self, commit: Commit, said: str) -> str | None:
        if (by_settings := self._settings.says_fix(commit.hash, commit.message)) is not None:
            return "settings" if by_settings else None
        if not self.bugs:
            return said or None
        if self.bugs.named_in(commit.message):
            return "tracker"
        return said if said in ("revert", "trailer") else None


def _claims(named_messages: list[tuple[str, str]]) -> dict[str, bytes]:
    return {name: messages.claim(message).encode() for name, message in named_messages}


def _bears_out(change: Change, claim: str | None) -> bool:
    edits = [file.edit for file in change.product_files]
    if change.is_bulk or not any(edit.changes_code for edit in edits):
        return False
    return claim != _SHAPE or (
        # A small change inside functions that were there, with a test.
        any(len(file.edit.written) for file in change.files if not file.is_product)
        and sum(len(edit.written) for edit in edits) <= _MOST_LINES_OF_A_LIKELY_FIX
        and any(function.before and function.after for edit in edits for function in edit.functions)
    )
