"""A repository's history, mined once and kept in the cache."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache, partial

from astonish.core.build import build_digest, digest
from astonish.core.cache import Cache, locked, open_cache
from astonish.core.errors import AstonishError
from astonish.core.git import GitError, as_lines
from astonish.core.jobs import run_all, worker_count
from astonish.core.limits import BULK_FILES, BULK_LINES
from astonish.core.progress import Progress, silent
from astonish.core.settings import Settings
from astonish.core.text import counted
from astonish.core.types import Paths
from astonish.history import commits, versions
from astonish.history.analysis import Request, analyse, batches
from astonish.history.commits import Commit, CommitGraph, CommitText
from astonish.history.configuration import configured_bugs, settings_at
from astonish.history.diffs import FileDiff, file_diffs, file_diffs_without_content
from astonish.history.edits import CodeDelta, Edit
from astonish.history.fixes import fix_evidence
from astonish.history.repository import Objects, Repository
from astonish.history.trackers import Bugs, read_bugs
from astonish.history.versions import Version, Versions

_SCHEMA = f"""
{commits.SCHEMA};
{versions.SCHEMA};
CREATE TABLE IF NOT EXISTS edits (edit BLOB, delta BLOB, id INTEGER PRIMARY KEY);
CREATE TABLE IF NOT EXISTS analysed (id INTEGER PRIMARY KEY);
CREATE TABLE IF NOT EXISTS missing (name TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS results (kind TEXT, id INTEGER, value BLOB, PRIMARY KEY (kind, id))
"""
_COMMITS_PER_SAVE = 2000
_OBJECT_NAME = re.compile(r"\b[0-9a-f]{40}(?:[0-9a-f]{24})?\b")


class History:
    """Commits, file versions and edits. Get one from `open_history`."""

    def __init__(
        self,
        repository: Repository,
        objects: Objects,
        store: Cache,
        jobs: int | None,
        progress: Progress,
        bugs: Bugs | None,
        settings: Settings,
    ) -> None:
        self.repository, self.objects, self.cache = repository, objects, store
        self.jobs, self.progress, self.settings = jobs, progress, settings
        self._db = store.db
        self._db.executescript(_SCHEMA)
        self.graph = CommitGraph(self._db)
        self.versions = Versions(self._db, self.graph, settings)
        self.edit = lru_cache(maxsize=30_000)(self._load_edit)
        self._cut = repository.shallow
        self._unanalysed: dict[int, tuple[int, Request]] | None = None
        self.bugs, self._texts = bugs, dict[str, CommitText]()
        self.fixes_key = bugs.digest if bugs else ""  # for results that depend on what a fix is

    def read(self, tips: Sequence[str]) -> list[Commit]:
        """Learn which files the tips and their ancestors changed. `analyse` then looks inside the files."""
        unknown = [tip for tip in tips if tip not in self.graph.by_hash]
        listed = [names for names in self._list_commits(unknown) if names[0] not in self.graph.by_hash]
        done = 0
        while done < len(listed):
            self.progress("Reading commits", done, len(listed))
            self._unanalysed = None
            done += self._read_some(listed[done : done + _COMMITS_PER_SAVE])
            self.cache.save()
        return [self.graph.by_hash[tip] for tip in tips]

    def analyse(self, only: Collection[int] | None = None) -> None:
        """Compare the file versions that have been read: all of them, or the given edits."""
        if self._unanalysed is None:
            pending = self._db.execute(
                "SELECT id, old_blob, old_language, new_blob, new_language FROM pairs "
                "WHERE id NOT IN analysed ORDER BY lineage, id"
            )
            self._unanalysed = {row[0]: (place, Request(*row)) for place, row in enumerate(pending)}
        wanted = (
            list(self._unanalysed) if only is None else [edit for edit in only if edit in self._unanalysed]
        )
        if not (requests := [request for _, request in sorted(map(self._unanalysed.pop, wanted))]):
            return
        blobs = {blob for request in requests for blob in (request.old_blob, request.new_blob) if blob}
        sizes = {blob: size for blob, (_, size) in self.objects.reader.describe(blobs).items()}
        self._note_missing(blobs - sizes.keys())
        done = 0
        self.progress("Parsing changes", done, len(requests))
        for results in run_all(analyse, batches(self.objects, requests, sizes), self.jobs):
            self._db.executemany("INSERT INTO edits VALUES (?, ?, ?)", results)
            self._db.executemany("INSERT INTO analysed VALUES (?)", [result[2:] for result in results])
            self.cache.save()
            done += len(results)
            self.progress("Parsing changes", done, len(requests))

    def analyse_behind(self, *versions: Version) -> None:
        """Compare only what the origins of these versions depend on."""
        if self._unanalysed == {}:
            return
        seen, edits, pending = {version.id for version in versions}, set(), list(versions)
        while pending:
            for step in pending.pop().steps:
                edits.add(step.edit)
                if step.before and step.before not in seen:
                    seen.add(step.before)
                    pending.append(self.versions[step.before])
        self.analyse(edits)

    def texts(self, commits: Sequence[Commit]) -> list[CommitText]:
        """Ask for many at once where possible: each call for new ones runs git."""
        if unread := [commit.hash for commit in commits if commit.hash not in self._texts]:
            for name, raw in self.objects.reader.read(unread).items():
                self._texts[name] = CommitText.parse(raw)
        return [self._texts[commit.hash] for commit in commits]

    def changes(self, commit: Commit) -> list[tuple[Version, Edit]]:
        return [(version, self.edit(version.steps[0].edit)) for version in self.versions.tracked_in(commit)]

    def delta(self, version: Version) -> CodeDelta:
        (packed,) = self._db.execute("SELECT delta FROM edits WHERE id = ?", version.steps[0][1:]).fetchone()
        return CodeDelta.from_bytes(packed)

    def names_a_bug(self) -> bool:
        """Whether any commit names one of the tracker's."""
        return any(self.bugs and self.bugs.named_in(text.message) for text in self.texts(self.graph.by_id))

    def is_bulk(self, commit: Commit) -> bool:
        edits = [edit for _, edit in self.changes(commit) if edit.changes_code]
        return len(edits) > BULK_FILES or sum(len(edit.written) for edit in edits) > BULK_LINES

    def recall(self, kind: str, number: int) -> bytes | None:
        """A result that a later stage kept for a commit or a version."""
        row = self._db.execute(
            "SELECT value FROM results WHERE kind = ? AND id = ?", (kind, number)
        ).fetchone()
        return row[0] if row else None

    def keep(self, kind: str, number: int, value: bytes) -> None:
        self._db.execute("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", (kind, number, value))

    def kept(self, kind: str) -> set[int]:
        return {number for (number,) in self._db.execute("SELECT id FROM results WHERE kind = ?", (kind,))}

    def warnings(self) -> list[str]:
        found = []
        if self.repository.shallow:
            found.append(
                "This is a shallow clone, so older history is unknown. `git fetch --unshallow` brings it "
                "(in GitHub Actions, check out with `fetch-depth: 0`)."
            )
        count, example = self._db.execute("SELECT count(*), min(name) FROM missing").fetchone()
        if count and self.repository.is_partial:
            found.append(
                f"This is a partial clone that lacks {counted(count, 'source object')}, and Astonish never "
                "fetches. A clone made without --filter has them."
            )
        elif count:
            found.append(
                f"The repository is missing {counted(count, 'object')}, such as {example}; the changes that "
                "need them are left out. `git fsck` lists them."
            )
        if self.bugs is not None:
            found += self.bugs.warnings
            if self.bugs and not self.names_a_bug():
                found.append(
                    f"No commit names any of the tracker's {counted(len(self.bugs.created), 'bug')}."
                )
        return found

    def _load_edit(self, number: int) -> Edit:
        return Edit.from_bytes(
            self._db.execute("SELECT edit FROM edits WHERE id = ?", (number,)).fetchone()[0]
        )

    def _list_commits(self, tips: Sequence[str]) -> list[list[str]]:
        """Each ancestor followed by its parents, oldest first. History ends where a commit is missing."""
        if not tips:
            return []
        command, run = ("rev-list", "--stdin"), partial(self.objects.reader.run, stdin=as_lines(tips))
        try:
            listing = run(*command, "--parents", "--topo-order", "--reverse")
        except GitError:
            while self._cut_where_walk_fails(partial(run, *command)):
                pass
            listing = run(*command, "--parents", "--topo-order", "--reverse")
        return [line.split() for line in listing.decode().splitlines()]

    def _cut_where_walk_fails(self, walk: Callable[[], bytes]) -> bool:
        """Only an unsorted walk names the commit whose parent is missing."""
        try:
            walk()
        except GitError as error:
            if (child := re.search(r"parents of commit (\w+)", str(error))) and child[1] not in self._cut:
                self._note_missing(self._absent(str(error)))
                self._cut |= {child[1]}
                self.objects.cut_history_at(self._cut)
                return True
        return False

    def _read_some(self, listed: list[list[str]]) -> int:
        diffs, complaint = file_diffs(self.objects, [names[:2] for names in listed])
        lost_parents = False
        if complaint is not None:
            if not (absent := self._absent(complaint)):
                raise AstonishError(f"git cannot read this repository: {complaint}")
            self._note_missing(absent)
            last, lost_parents = self._diff_damaged(*listed[len(diffs)][:2])
            diffs.append(last)
        listed = listed[: len(diffs)]
        texts = self.objects.reader.read(names[0] for names in listed)
        for (name, *parent_names), changed in zip(listed, diffs, strict=True):
            text = CommitText.parse(texts[name])
            cut = lost_parents and name == listed[-1][0]
            parents = () if cut else tuple(self.graph.by_hash[parent] for parent in parent_names)
            commit = Commit(
                len(self.graph.by_id),
                name,
                parents,
                text.time,
                text.author,
                text.message.strip().partition("\n")[0][:500].strip(),
                self._fix_evidence(name, text.message) if len(parents) == 1 else None,
                len(changed),
                cut or (text.has_parents and not parents),
            )
            self.graph.add(commit)
            self.versions.add(commit, changed, cache(partial(self._renames, commit)))
        return len(listed)

    def _fix_evidence(self, commit: str, message: str) -> str | None:
        said = self.settings.says_fix(commit, message)
        return fix_evidence(message) if said is None else "settings" if said else None

    def _diff_damaged(self, commit: str, parent: str | None = None) -> tuple[list[FileDiff], bool]:
        """The best diff that the objects at hand allow, and whether it had to do without the parent."""
        for base in dict.fromkeys([parent, None]):
            try:
                return file_diffs_without_content(self.objects, base, commit), base != parent
            except GitError as error:
                self._note_missing(self._absent(str(error)))
        return [], True

    def _renames(self, commit: Commit, parent: Commit) -> dict[str, str]:
        diffs, _ = file_diffs(self.objects, [(commit.hash, parent.hash)])
        return {new.path: old.path for found in diffs for old, new in found if old and new}

    def _absent(self, complaint: str) -> set[str]:
        named = set(_OBJECT_NAME.findall(complaint))
        return named - self.objects.reader.describe(named).keys()

    def _note_missing(self, names: Iterable[str]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO missing VALUES (?)", [(name,) for name in names])


@contextmanager
def open_history(
    repository: Repository,
    jobs: int | None = None,
    progress: Progress = silent,
    issues: Paths | Bugs = (),
    online: bool = False,
    settings: Settings | None = None,
) -> Iterator[History]:
    """Lock the repository's cache and open it. One built before the clone gained history is dropped.

    `issues` take the place of the settings' tracker, whose address is asked only with `online`.
    """
    jobs, settings = worker_count(jobs), settings or settings_at(repository)
    if (bugs := read_bugs(issues, progress)) is None:
        bugs = configured_bugs(repository, settings, online, progress)
    with locked(repository.cache_folder, progress) as scratch:
        objects = repository.borrow_objects(scratch)

        def still_missing(store: Cache) -> bool:
            return not objects.reader.describe(name for (name,) in store.db.execute("SELECT * FROM missing"))

        code = build_digest("core", "syntax", "models", "history", "risk")
        key = " ".join([code, digest(settings.of_history), *sorted(repository.shallow)])
        with open_cache(repository.cache_folder, key, still_missing) as store:
            yield History(repository, objects, store, jobs, progress, bugs, settings)
