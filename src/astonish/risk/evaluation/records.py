"""Each rule's record: how often it fired over a history, and how often a later commit did as it said."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from astonish.core.findings import Finding
from astonish.core.progress import shown
from astonish.history.changes import Change, FileChange
from astonish.history.edits.rewrites import Rewrite
from astonish.history.git.commits import Commit
from astonish.risk.features.counts import in_walking_order
from astonish.risk.project import Project
from astonish.risk.rules import Rule
from astonish.syntax.functions import short_name
from astonish.syntax.outline.files import Outline
from astonish.syntax.outline.lines import Line, tokens_of
from astonish.syntax.source import Source


@dataclass(frozen=True)
class RuleRecord:
    commits: int  # that got a finding
    findings: int
    later_done: int  # findings whose suggestion a later commit carried out
    later_done_by_a_fix: int


class Outcome(NamedTuple):
    commit: Commit
    finding: Finding
    done_by: Commit | None
    is_done_by_a_fix: bool


@dataclass(frozen=True)
class Replay:
    commits: int  # that changed the product's code
    outcomes: list[Outcome]

    def record(self, *rules: str) -> RuleRecord:
        own = [outcome for outcome in self.outcomes if outcome.finding.rule in rules]
        return RuleRecord(
            commits=len({outcome.commit for outcome in own}),
            findings=len(own),
            later_done=sum(outcome.done_by is not None for outcome in own),
            later_done_by_a_fix=sum(outcome.is_done_by_a_fix for outcome in own),
        )


def replay(project: Project, head: Commit, changes: Sequence[Change], rules: Sequence[Rule]) -> Replay:
    """Run the rules on some commits, each seeing only its ancestors, and follow the findings to `head`."""
    history = project.history
    history.changes.parse(file for change in changes for file in change.files)
    changes = [c for c in changes if c.is_own and any(file.edit.changes_code for file in c.product_files)]
    ordered = in_walking_order(history.commits, changes)
    project.past.prepare(ordered)
    findings = [
        (change, finding)
        for change in shown(history.progress, "Replaying the rules", ordered)
        for rule in rules
        for finding in rule.check(change, project)
    ]
    return Replay(len(changes), outcomes_of(project, head, findings))


def outcomes_of(project: Project, head: Commit, findings: Sequence[tuple[Change, Finding]]) -> list[Outcome]:
    """What became of some commits' findings, up to `head`."""
    history, outcomes = project.history, []
    future = _Future(project, head) if findings else None
    for change, finding in shown(history.progress, "Following findings", findings):
        assert change.commit
        assert future
        path = finding.replaces.path if finding.replaces else finding.line.path
        file = _outline_after(change, project, path)
        done_by = future.first_to_follow(_Advice.of(finding, file), path, change.commit) if file else None
        outcomes.append(
            Outcome(change.commit, finding, done_by, bool(done_by and history.fixes.among([done_by])))
        )
    return outcomes


def _outline_after(change: Change, project: Project, path: str) -> Outline | None:
    files = [file.new for file in change.files if file.new and file.path == path]
    files = files or [file for file in project.history.changes.files_in(change.end) if file.path == path]
    text = project.index.text_of(files[0]) if files else None
    return text.outline if text else None


class _Advice(NamedTuple):
    """What a finding asks for, in a form that can be looked for in later edits."""

    function: str
    old: list[Line]  # the lines that should go
    new: list[Line] | None  # and those that should come; None where the finding does not say

    @classmethod
    def of(cls, finding: Finding, file: Outline) -> "_Advice":
        first = (finding.replaces.start_line if finding.replaces else finding.line.line) - 1
        function = file.function_at(first)
        name = function.name if function else ""
        if finding.replaces is None or finding.suggestion is None:
            return cls(name, file.lines(range(first, first + 1)), None)
        starts, text = file.source.line_starts, file.source.text
        edited = (
            text[: starts[first]]
            + finding.suggestion.encode()
            + b"\n"
            + text[starts[finding.replaces.end_line] :]
        )
        old = file.lines(range(first, finding.replaces.end_line))
        new = Outline(file.path, Source.of(edited), file.language).lines(
            range(first, first + finding.suggestion.count("\n") + 1)
        )
        return cls(name, _absent_from(old, new), _absent_from(new, old))

    def is_followed_by(self, rewrite: Rewrite) -> bool:
        if self.function and self.function != short_name(rewrite.function_name).lstrip("$#~"):
            return False
        takes_the_old = bool(self.old) and len(_absent_from(self.old, rewrite.removed)) < len(self.old)
        is_small = len(rewrite.removed) <= 2 * len(self.old) + 2
        if self.new is None:  # the same line, with something put around it or before it
            return takes_the_old and is_small and not rewrite.lost and bool(rewrite.gained)
        if not self.new:
            return takes_the_old and is_small and not _absent_from(self.old, rewrite.removed)
        weightiest = max(self.new, key=lambda line: line.weight)
        if not _absent_from([weightiest], _absent_from(rewrite.written, rewrite.removed)):
            return True
        before, after = Counter(tokens_of(self.old)), Counter(tokens_of(self.new))
        return (
            takes_the_old
            and after - before <= rewrite.gained
            and before - after <= rewrite.lost
            and before != after
        )


def _absent_from(lines: list[Line], others: list[Line]) -> list[Line]:
    known = {line.tokens for line in others}
    return [line for line in lines if line.weight and line.tokens not in known]


class _Future:
    """The commits behind a head, by the files that they change."""

    def __init__(self, project: Project, head: Commit) -> None:
        self._project, self._history = project, project.history
        commits = [commit for commit in self._history.ancestry.behind(head) if commit.has_own_change]
        self._order = {commit: number for number, commit in enumerate(commits)}
        self._by_old_path: defaultdict[str, list[tuple[Commit, FileChange]]] = defaultdict(list)
        for commit, change in zip(commits, self._history.changes.of_each(commits), strict=True):
            for file in (*change.files, *change.renames):
                if file.old and file.new:
                    self._by_old_path[file.old.path].append((commit, file))

    def first_to_follow(self, advice: _Advice, path: str, after: Commit) -> Commit | None:
        later = list(self._edits_after(path, after))
        self._history.changes.parse(file for _, file in later)
        for commit, file in later:
            is_followed = any(map(advice.is_followed_by, self._project.rewrites(file)))
            if is_followed and self._history.ancestry.is_ancestor(after, commit):
                return commit
        return None

    def _edits_after(self, path: str, after: Commit) -> Iterator[tuple[Commit, FileChange]]:
        """The later edits to a file, under each name that it takes."""
        pending = [(path, after)]
        while pending:
            path, after = pending.pop()
            for commit, file in self._by_old_path[path]:
                if self._order[commit] > self._order[after]:
                    if not file.is_only_renamed:
                        yield commit, file
                    if file.path != path:
                        pending.append((file.path, commit))
                        break
