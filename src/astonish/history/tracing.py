"""SZZ: which commits are fixes, and which commits wrote what each had to mend."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from copy import copy

from astonish.core.build import digest
from astonish.core.errors import AstonishError
from astonish.history.commits import Commit, ancestors, in_time_order
from astonish.history.edits import Edit
from astonish.history.fixes import blamed_hashes, may_be_fix
from astonish.history.mining import History
from astonish.history.origins import Origins
from astonish.history.suspects import Suspect, rank_suspects, telling_rows
from astonish.history.trails import NO_ROW, Excused, Place, Trails
from astonish.history.versions import Version

VARIANTS = ("default", "b", "ag", "ma", "r", "l")
IGNORE_FILE = ".git-blame-ignore-revs"
LEAST_CHANCE = 0.3  # for a suspect other than the likeliest to be named as inducing
_MOST_LINES_OF_A_LIKELY_FIX = 30
_SLACK_SECONDS = 86_400  # an export's dates may lack their zone, or their time


class Tracer:
    def __init__(self, history: History, variant: str = "default", trust_messages: bool = True) -> None:
        if variant not in VARIANTS:
            raise AstonishError(f"there is no SZZ variant {variant!r}; choose one of {', '.join(VARIANTS)}")
        self._history, self._variant = history, variant
        self._trusts = trust_messages and variant == "default"
        self.origins = Origins(history, through_layout=variant != "b")
        self._trails = Trails(history, self.origins)

    def fixes_among(self, commits: Sequence[Commit]) -> dict[Commit, str]:
        """With the evidence for each. A fix changes the product's code, and is no sweep."""
        found = {}
        for commit, text in zip(commits, self._history.texts(commits), strict=True):
            if len(commit.parents) == 1 and (evidence := self._evidence(commit, text.message)):
                is_mending = any(edit.changes_code for _, edit in self._product_changes(commit))
                if is_mending and not self._history.is_bulk(commit):
                    found[commit] = evidence
        return found

    def _evidence(self, commit: Commit, message: str) -> str | None:
        bugs = self._history.bugs
        if commit.fix_evidence == "settings" or commit.hash.startswith(self._history.settings.not_fixes):
            return commit.fix_evidence
        if bugs and bugs.named_in(message):
            return "tracker"
        if commit.fix_evidence != "revert" and blamed_hashes(message):
            return "trailer"
        if bugs or commit.fix_evidence:
            return commit.fix_evidence if not bugs or commit.fix_evidence == "revert" else None
        return "shape" if may_be_fix(message) and self._looks_like_a_fix(commit) else None

    def _looks_like_a_fix(self, commit: Commit) -> bool:
        """A small change inside functions that were there, with a test."""
        edits = [edit for _, edit in self._product_changes(commit)]
        return (
            any(
                len(edit.written) and not version.is_product
                for version, edit in self._history.changes(commit)
            )
            and sum(len(edit.written) for edit in edits) <= _MOST_LINES_OF_A_LIKELY_FIX
            and any(change.before and change.after for edit in edits for change in edit.functions)
        )

    def as_variant(self, variant: str) -> "Tracer":
        """Shares this one's origins, and so cannot be `b`."""
        other = copy(self)
        other._variant, other._trusts = variant, False
        return other

    def trace(self, fix: Commit, ignored: Collection[Commit] = ()) -> list[Suspect]:
        """The inducing commits."""
        suspects = self.suspects(fix, ignored)
        if self._variant != "default":
            return suspects
        return [suspect for suspect in suspects if suspect.chance >= min(LEAST_CHANCE, suspects[0].chance)]

    def suspects(self, fix: Commit, ignored: Collection[Commit] = ()) -> list[Suspect]:
        """Likeliest first; in a variant that does not rank them, latest first."""
        history = self._history
        settings = self._variant, self._trusts, history.fixes_key, sorted(commit.hash for commit in ignored)
        kind = f"suspects {digest(settings)}"
        if (stored := history.recall(kind, fix.id)) is None:
            rows = [
                (commit.id, chance, [(version.id, row) for version, row in places])
                for commit, chance, places in self._find(fix, ignored)
            ]
            history.keep(kind, fix.id, stored := json.dumps(rows).encode())
        return [
            Suspect(
                history.graph.by_id[commit], chance, [Place(history.versions[n], row) for n, row in places]
            )
            for commit, chance, places in json.loads(stored)
        ]

    def _find(self, fix: Commit, ignored: Collection[Commit]) -> list[Suspect]:
        changes, excused = self._product_changes(fix), self._excused(fix, ignored)
        undone = [] if self._variant == "b" else self._undone(changes, excused)
        if self._variant != "default":
            return self._by_lines(changes, excused, undone)
        ranked = rank_suspects(self._history, self._trails, fix, changes, excused)
        certain = (self._trusts and self._named(fix)) or list(
            dict.fromkeys(place.version.commit for place in undone)
        )
        places = {suspect.commit: suspect.places for suspect in ranked}
        return [Suspect(commit, 1.0, places.get(commit, [])) for commit in certain] or ranked

    def _product_changes(self, commit: Commit) -> list[tuple[Version, Edit]]:
        return [(version, edit) for version, edit in self._history.changes(commit) if version.is_product]

    def _excused(self, fix: Commit, ignored: Collection[Commit]) -> Excused:
        """What was written after a bug was reported did not cause it."""
        history, bugs = self._history, self._history.bugs
        dates = [bugs.created[key] for key in bugs.named_in(history.texts([fix])[0].message)] if bugs else []
        latest = max(filter(None, dates)) + _SLACK_SECONDS if dates and all(dates) else None
        past_merges = self._variant in ("ma", "r", "l")
        return lambda commit: (
            commit in ignored
            or (past_merges and commit.is_merge)
            or (
                latest is not None
                and commit.time > latest
                and history.texts([commit])[0].author_time > latest
            )
        )

    def _named(self, fix: Commit) -> list[Commit]:
        """The ancestors that its message blames. The original of a cherry-pick is no ancestor."""
        history = self._history
        if not (names := blamed_hashes(history.texts([fix])[0].message)):
            return []
        known = [history.graph.by_hash.get(full) for full in full_hashes(history, names).values()]
        found = [commit for commit in dict.fromkeys(known) if commit and commit is not fix]
        behind = ancestors([fix], min(commit.id for commit in found)) if found else set()
        return [commit for commit in found if commit in behind]

    def _undone(self, changes: list[tuple[Version, Edit]], excused: Excused) -> list[Place]:
        """Undoing a deletion removes no line, yet shows the commit at fault."""
        restored = [version for version, edit in changes if not len(edit.removed) and edit.changes_code]
        earlier = [
            self._history.versions.before(version) for version in restored if self.origins.restored(version)
        ]
        return [Place(v, NO_ROW) for v in earlier if v and not v.commit.is_merge and not excused(v.commit)]

    def _by_lines(
        self, changes: list[tuple[Version, Edit]], excused: Excused, undone: list[Place]
    ) -> list[Suspect]:
        trace = self._trails.origin if self._variant in ("b", "ag") else self._trails.past_moves
        rows = (
            {v: _deleted_rows(edit) for v, edit in changes} if self._variant == "b" else telling_rows(changes)
        )
        befores = {version: self._history.versions.before(version) for version in rows}
        found = [
            trace(Place(old, row), excused)
            for version, old in befores.items()
            if old
            for row in rows[version]
        ]
        places: defaultdict[Commit, list[Place]] = defaultdict(list)
        for place in dict.fromkeys(filter(None, [*found, *undone])):
            places[place.version.commit].append(place)
        commits = in_time_order(places)[::-1]
        if commits and self._variant in ("r", "l"):
            commits = [commits[0] if self._variant == "r" else max(commits, key=self._size)]
        return [Suspect(commit, 1 / len(commits), places[commit]) for commit in commits]

    def _size(self, commit: Commit) -> int:
        self._history.analyse(
            {step.edit for v in self._history.versions.of_commit(commit) for step in v.steps}
        )
        return sum(edit.lines_added + edit.lines_deleted for _, edit in self._history.changes(commit))


def _deleted_rows(edit: Edit) -> list[int]:
    return [row for start, end, *_ in edit.hunks.tolist() for row in range(start, end)]


def ignored_commits(history: History, at: str, use_work_tree: bool = False) -> tuple[set[Commit], list[str]]:
    """The commits listed in `.git-blame-ignore-revs`, and a warning if it lists anything else."""
    work_tree = history.repository.work_tree
    file = work_tree / IGNORE_FILE if use_work_tree and work_tree else None
    if file and file.is_file() and not file.is_symlink():
        content = file.read_bytes()
    else:
        content = b"".join(history.objects.reader.read([f"{at}:{IGNORE_FILE}"]).values())
    lines = content.decode("utf-8-sig", errors="replace").splitlines()
    names = [words[0] for line in lines if (words := line.partition("#")[0].split())]
    found = full_hashes(history, names)
    unknown = [name for name in names if name not in found]
    warnings = (
        [f"{IGNORE_FILE} lists {len(unknown)} unknown commit(s), such as {unknown[0][:64]}."]
        if unknown
        else []
    )
    return {history.graph.by_hash[full] for full in found.values() if full in history.graph.by_hash}, warnings


def full_hashes(history: History, names: Iterable[str]) -> dict[str, str]:
    """The full hash for each whole or shortened hash that names one commit here."""
    queries = {
        name: f"{name.lower()}^{{commit}}" for name in names if re.fullmatch(r"[0-9a-fA-F]{7,64}", name)
    }
    found = history.objects.reader.describe(queries.values())
    return {name: found[query][0] for name, query in queries.items() if query in found}
