"""Asking a repository about given fixes and files."""

from collections.abc import Sequence
from dataclasses import dataclass

from astonish.core.errors import AstonishError
from astonish.core.notebook import Result
from astonish.core.progress import Progress, silent
from astonish.core.types import Paths, StrPath
from astonish.history.changes import Change
from astonish.history.git.repository import Repository
from astonish.history.opening import open_history
from astonish.history.szz.causes import Cause
from astonish.history.szz.explaining import Evidence, read_evidence
from astonish.history.szz.file_versions import Versions
from astonish.history.szz.inducing import Tracer
from astonish.history.szz.line_origins import UNKNOWN, Origins, split


@dataclass(frozen=True)
class Candidate:
    commit: str
    chance: float


@dataclass(frozen=True)
class Traced:
    fix: str
    inducing: list[str]  # likeliest first; for the other variants, latest first
    candidates: list[Candidate]  # all that the default variant weighed
    note: str | None  # why it cannot tell, if it names none
    evidence: list[Evidence]  # against the inducing commits, in their order
    named_by_message: bool  # the fix's own message blames them


@dataclass(frozen=True, repr=False)
class Tracing(Result):
    parts = ("fixes",)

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
        tracer = Tracer(history, trust_messages and variant == "default")
        commits = [history.commits[name] for name in dict.fromkeys(filter(None, hashes.values()))]
        weighed = tracer.candidates(commits) if variant == "default" else {}
        traced, named = [], list(commits)
        for fix, causes in tracer.inducing(commits, variant).items():
            candidates = [
                Candidate(cause.commit.hash, round(cause.chance, 4)) for cause in weighed.get(fix, ())
            ]
            named += [cause.commit for cause in causes]
            change = history.changes.of(fix)
            traced.append(
                Traced(
                    fix=fix.hash,
                    inducing=[cause.commit.hash for cause in causes],
                    candidates=candidates,
                    note=None if causes else _why_none(change, weighed.get(fix, [])),
                    evidence=[
                        line
                        for cause in causes
                        for line in read_evidence(cause.clues, history.changes.of(cause.commit), change)
                    ],
                    named_by_message=bool(tracer.named_by(fix)),
                )
            )
        # The commits are taken as fixes whatever they say, so only a tracker has to match the history.
        searched = history.ancestry.behind(*commits) if history.fixes.has_tracker else []
        warnings = history.warnings(searched) + history.ignore_file_warnings()
        warnings += [f"{name} does not name exactly one commit here, and is left out." for name in unknown]
        return Tracing(traced, unknown, {commit.hash: commit.subject for commit in named}, warnings)


def _why_none(fix: Change, candidates: list[Cause]) -> str:
    if candidates and candidates[0].doubt:
        return candidates[0].doubt
    edits = [file.edit for file in fix.product_files]
    if not fix.is_known or any(len(edit.removed) or not edit.comparable for edit in edits):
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
        commit, versions = history.commits[found.resolve(revision)], Versions(history)
        latest = []
        for path in paths:
            if not (version := versions.at(commit, path)):
                raise AstonishError(f"{path} is not a source file that is followed in {revision}")
            latest.append(version)
        versions.parse_behind(latest)
        origins = Origins(history, versions, through_layout)
        return {
            version.path: [
                None if origin == UNKNOWN else versions[split(origin)[0]].commit.hash
                for origin in origins.of(version).tolist()
            ]
            for version in latest
        }
