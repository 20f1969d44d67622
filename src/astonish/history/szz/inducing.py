"""The one definition of an inducing commit: the commits that a fix is traced to, by a variant of SZZ."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from astonish.core.errors import AstonishError
from astonish.core.progress import shown
from astonish.history.edits.edit import Edit
from astonish.history.fixes.messages import blamed_hashes
from astonish.history.git.commits import Commit, Commits
from astonish.history.opening import History
from astonish.history.szz.causes import Action, Cause, Clue
from astonish.history.szz.file_versions import Version, Versions
from astonish.history.szz.gathering import Inquiry, telling_rows
from astonish.history.szz.line_history import Excused, Place, Trails
from astonish.history.szz.line_origins import Origins
from astonish.history.szz.line_successors import Successors
from astonish.history.szz.ranking import rank_suspects

VARIANTS = ("default", "b", "ag", "ma", "r", "l")
_SLACK_SECONDS = 86_400  # an export's dates may lack their zone, or their time
_FIXES_PER_SAVE = 200


class Tracer:
    """Traces fixes to their causes.

    All its variants share what it has read. Only the default believes messages.
    """

    def __init__(self, history: History, trust_messages: bool = True) -> None:
        self._history, self._trusts = history, trust_messages
        self._stage = history.stage("causes", __name__)
        self._versions = versions = Versions(history)
        self._origins = Origins(history, versions)
        self._trails = Trails(history.changes, versions, self._origins)
        self._blame = Trails(history.changes, versions, Origins(history, versions, through_layout=False))

    def parse_all(self, commits: Sequence[Commit]) -> None:
        """Compute the edits of a whole history in one pass over each file, which is the quickest way."""
        self._versions.index(commits)
        versions = [version for commit in commits for version in self._versions.of(commit)]
        self._versions.parse_behind(
            (version for version in versions if version.file.is_product),
            also=(version for version in versions if version.commit.has_own_change),
        )

    def links_among(self, commits: Sequence[Commit]) -> dict[Commit, list[Cause]]:
        """Each distinct fix among these commits, with its inducing commits."""
        return self.inducing(self._history.fixes.distinct_among(commits))

    def inducing(self, fixes: Sequence[Commit], variant: str = "default") -> dict[Commit, list[Cause]]:
        """For each commit, taken as a fix, the commits that likely induced it. None, if we cannot tell."""
        found = self.candidates(fixes, variant)
        return {fix: [cause for cause in causes if cause.is_likely] for fix, causes in found.items()}

    def candidates(self, fixes: Sequence[Commit], variant: str = "default") -> dict[Commit, list[Cause]]:
        """Each fix's possible causes, likeliest first; in a variant that does not rank them, latest first."""
        if variant not in VARIANTS:
            raise AstonishError(f"there is no SZZ variant {variant!r}; choose one of {', '.join(VARIANTS)}")
        trusts = self._trusts and variant == "default"
        keys = {fix: f"{fix.hash} {variant} {trusts} {self._history.labels_key}" for fix in fixes}
        found = self._stage.read_or_compute(keys, partial(self._trace_each, variant), _FIXES_PER_SAVE)
        return {fix: _unpacked(packed, self._history.commits) for fix, packed in found.items()}

    def named_by(self, fix: Commit) -> list[Commit]:
        """The ancestors that its message blames, if messages are believed."""
        hashes = blamed_hashes(fix.message) if self._trusts else []
        named = dict.fromkeys(self._history.commits.named(hashes).values())
        return [c for c in named if c is not fix and self._history.ancestry.is_ancestor(c, fix)]

    def _trace_each(self, variant: str, fixes: list[Commit]) -> Iterator[bytes]:
        self._versions.index(fixes)
        self._versions.parse_behind(v for fix in fixes for v in self._versions.edited_product(fix))
        work = "Tracing fixes" if variant == "default" else "Tracing fixed lines"
        for fix in shown(self._history.progress, work, fixes):
            yield _packed(self._suspects(fix, variant))

    def _suspects(self, fix: Commit, variant: str) -> list[Cause]:
        edited, excused = self._versions.edited_product(fix), self._excused(fix, variant)
        undone = {} if variant == "b" else self._undone(edited, excused)
        if variant != "default":
            return self._by_lines(variant, edited, excused, undone)
        inquiry = Inquiry(self._versions, self._trails, edited, excused)
        certain, clues = self.named_by(fix) or undone, inquiry.clues | undone
        causes = [Cause(commit, 1.0, clues[commit]) for commit in certain]
        return causes or rank_suspects(fix, self._history.changes, inquiry)

    def _excused(self, fix: Commit, variant: str) -> Excused:
        """The commits to look past. What was written after a bug was reported did not cause it."""
        reported, ignored = self._history.fixes.reported_at(fix), self._history.ignored
        past_merges = variant in ("ma", "r", "l")
        return lambda commit: (
            commit in ignored
            or (past_merges and commit.is_merge)
            or (reported is not None and min(commit.time, commit.author_time) > reported + _SLACK_SECONDS)
        )

    def _undone(self, edited: list[Version], excused: Excused) -> dict[Commit, list[Clue]]:
        """The commits whose deletions a fix undoes.

        Undoing a deletion removes no line, yet shows the commit at fault.
        """
        found: dict[Commit, list[Clue]] = {}
        for version in edited:
            edit, deletion = version.edit, self._versions.before(version)
            is_undoing = not len(edit.removed) and edit.changes_code and self._origins.restored(version)
            if is_undoing and deletion and not deletion.commit.is_merge and not excused(deletion.commit):
                # The file is again as the deletion found it, so the rows are the same.
                found.setdefault(deletion.commit, []).extend(
                    Clue.of(Action.PUT_BACK, Place(deletion, row), version, row)
                    for row in edit.written["row"].tolist()
                )
        return found

    def _by_lines(
        self, variant: str, edited: list[Version], excused: Excused, undone: dict[Commit, list[Clue]]
    ) -> list[Cause]:
        trace = {"b": self._blame.origin, "ag": self._trails.origin}.get(variant, self._trails.past_moves)
        rows = {v: _deleted_rows(v.edit) for v in edited} if variant == "b" else telling_rows(edited)
        clues, successors = defaultdict(list, undone), Successors(self._trails, edited)
        for version in edited:
            before = self._versions.before(version)
            for row in rows[version]:
                if before and (place := trace(Place(before, row), excused)):
                    clues[place.version.commit].append(successors.clue(version, row, place))
        commits = self._history.ancestry.in_time_order(clues)[::-1]
        if commits and variant in ("r", "l"):
            commits = [commits[0] if variant == "r" else max(commits, key=self._size)]
        return [Cause(commit, 1 / len(commits), clues[commit]) for commit in commits]

    def _size(self, commit: Commit) -> int:
        files = self._history.changes.of(commit).files
        self._history.changes.parse(files)
        return sum(file.edit.lines_added + file.edit.lines_deleted for file in files)


def _deleted_rows(edit: Edit) -> list[int]:
    return [row for start, end, *_ in edit.hunks.tolist() for row in range(start, end)]


def _packed(causes: list[Cause]) -> bytes:
    rows = [(c.commit.hash, c.chance, list(dict.fromkeys(c.clues)), c.doubt) for c in causes]
    return json.dumps(rows).encode()


def _unpacked(packed: bytes, commits: Commits) -> list[Cause]:
    return [
        Cause(commits[name], chance, [Clue(Action(action), *place) for action, *place in clues], doubt)
        for name, chance, clues, doubt in json.loads(packed)
    ]
