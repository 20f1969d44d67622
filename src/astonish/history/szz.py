"""Asking a repository about given fixes and files."""

from collections.abc import Sequence
from dataclasses import dataclass

from astonish.core.errors import AstonishError
from astonish.core.progress import Progress, silent
from astonish.core.types import Paths, StrPath
from astonish.history.commits import Commit
from astonish.history.mining import History, open_history
from astonish.history.origins import UNKNOWN, Origins, split
from astonish.history.repository import Repository
from astonish.history.tracing import Tracer, ignored_commits


@dataclass(frozen=True)
class Candidate:
    commit: str
    chance: float


@dataclass(frozen=True)
class Traced:
    fix: str
    inducing: list[str]  # likeliest first; for the other variants, latest first
    candidates: list[Candidate]  # all that the default variant weighed
    note: str | None  # why there are none


@dataclass(frozen=True)
class Tracing:
    fixes: list[Traced]
    unknown: list[str]
    subjects: dict[str, str]
    warnings: list[str]


def szz(
    repository: StrPath,
    fixes: Sequence[str],
    *,
    variant: str = "default",
    issues: Paths = (),
    online: bool = False,
    trust_messages: bool = True,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Tracing:
    """The commits that induced each fix. Unknown names are passed over.

    `issues` are trackers, whose dates rule out what was written after a bug was reported. With
    `trust_messages`, the default variant believes a message that blames a commit by its hash.
    """
    found = Repository.find(repository)
    hashes = {name: found.try_resolve(name) for name in ([fixes] if isinstance(fixes, str) else fixes)}
    unknown = [name for name, full in hashes.items() if not full]
    if unknown and len(unknown) == len(hashes):
        found.resolve(unknown[0])  # raises
    with open_history(found, jobs, progress, issues, online) as history:
        tracer = Tracer(history, variant, trust_messages)
        commits = history.read(list(dict.fromkeys(filter(None, hashes.values()))))
        touched = [version for commit in commits for version in history.versions.of_commit(commit)]
        history.analyse_behind(*touched)
        ignored, warnings = ignored_commits(history, found.head() or "HEAD", use_work_tree=True)
        traced, named = [], list(commits)
        for fix in commits:
            inducing = [suspect.commit for suspect in tracer.trace(fix, ignored)]
            weighed = tracer.suspects(fix, ignored) if variant == "default" else []
            candidates = [Candidate(suspect.commit.hash, round(suspect.chance, 4)) for suspect in weighed]
            named += inducing
            note = None if inducing else _why_none(history, fix)
            traced.append(Traced(fix.hash, [commit.hash for commit in inducing], candidates, note))
        warnings += [f"{name} does not name exactly one commit here, and is left out." for name in unknown]
        return Tracing(traced, unknown, {c.hash: c.subject for c in named}, history.warnings() + warnings)


def _why_none(history: History, fix: Commit) -> str:
    edits = [edit for version, edit in history.changes(fix) if version.is_product]
    if fix.is_boundary or any(len(edit.removed) or not edit.comparable for edit in edits):
        return "its lines come from history that is missing or ignored"
    if any(edit.changes_code for edit in edits):
        return "it only adds lines"
    return "it changes no code, leaving aside tests, comments and layout"


def line_origins(
    repository: StrPath,
    paths: Sequence[str],
    revision: str = "HEAD",
    *,
    through_layout: bool = True,
    jobs: int | None = None,
) -> dict[str, list[str | None]]:
    """For each line of each source file, the commit that wrote it; None where the history is missing.

    Without `through_layout`, the answers are those of `git blame`.
    """
    found = Repository.find(repository)
    with open_history(found, jobs) as history:
        (commit,) = history.read([found.resolve(revision)])
        versions = []
        for path in paths:
            if not (version := history.versions.at(commit, path)):
                raise AstonishError(f"{path} is not a source file that is followed in {revision}")
            versions.append(version)
        history.analyse_behind(*versions)
        origins = Origins(history, through_layout)
        return {
            version.path: [
                None if origin == UNKNOWN else history.versions[split(origin)[0]].commit.hash
                for origin in origins.of(version).tolist()
            ]
            for version in versions
        }
