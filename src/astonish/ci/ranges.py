"""Which commits a job reviews."""

import re
from dataclasses import dataclass

from astonish.ci.clone import FULL_HASH, ReviewClone
from astonish.ci.events import Event, Job, Kind
from astonish.core.errors import AstonishError


@dataclass(frozen=True)
class Span:
    """Commits that the clone holds."""

    start: str | None  # None for the tip alone
    tip: str
    meaning: str
    is_surprising: bool = False  # it judges less than the user may expect

    def __str__(self) -> str:
        return f"{self.start}..{self.tip}" if self.start else self.tip


def fetch_span(job: Job, clone: ReviewClone) -> Span:
    if not job.asked:
        return _of_event(job.event, clone)
    ends = [_asked_commit(end or "HEAD", job, clone) for end in re.split(r"\.\.\.?", job.asked, maxsplit=1)]
    if len(ends) == 1:
        return Span(None, ends[0], "the commit that was asked for")
    return Span(ends[0], ends[1], "the range that was asked for")


def _of_event(event: Event, clone: ReviewClone) -> Span:
    if event.kind is Kind.INDIRECT:
        raise AstonishError("this event does not say which commits changed. Give the range to review.")
    tip = clone.fetch(event.tip, "the tip of the change")
    if event.kind is Kind.DELETION:
        return Span(tip, tip, "nothing, for this push only deleted a branch or a tag")
    if event.kind is Kind.REQUEST and event.base:
        return Span(_target(event.base, event.target_branch, tip, clone), tip, "all that is to be merged")
    if event.branch and event.branch == event.default_branch:
        return _on_default_branch(event, tip, clone)
    # A plain push has brought its old tip along. After a rebase, that would count others' commits too.
    if event.branch and event.base and clone.resolve(event.base) and clone.is_ancestor(event.base, tip):
        return Span(event.base, tip, "the commits that were pushed")
    return _beyond_default_branch(event, tip, clone)


def _target(base: str, branch: str | None, tip: str, clone: ReviewClone) -> str:
    """The target as it is now, whose settings hold the gate. A fork's own copy of it may be behind."""
    base = clone.fetch(base, "the base of the change")
    latest = clone.fetch_first_of([f"refs/heads/{branch}"], "the target branch") if branch else None
    return (
        latest if latest and clone.is_ancestor(base, latest) and not clone.is_ancestor(tip, latest) else base
    )


def _on_default_branch(event: Event, tip: str, clone: ReviewClone) -> Span:
    if event.kind is Kind.RUN:
        meaning = "only the last commit, for this run has no change of its own. Give a range to review more"
        return Span(None, tip, meaning, is_surprising=True)
    if event.base:
        before = clone.fetch(event.base, "the commit before the push")
        if before != tip and clone.is_ancestor(tip, before):
            return Span(tip, tip, "nothing, for this forced push only dropped commits", is_surprising=True)
        return Span(before, tip, "the commits that were pushed")
    return _every_commit(tip, clone, "this is the first push")


def _beyond_default_branch(event: Event, tip: str, clone: ReviewClone) -> Span:
    if not (name := event.default_branch):
        raise AstonishError("this event does not name the default branch. Give the range to review.")
    if not (start := clone.fetch_first_of([f"refs/heads/{name}"], "the default branch")):
        return _every_commit(tip, clone, f"there is no branch {name} yet")
    if clone.is_ancestor(tip, start):
        meaning = f"nothing, for {name} already has all these commits. Give a range to review some of them"
        return Span(tip, tip, meaning, is_surprising=True)
    return Span(start, tip, f"the commits that {name} lacks")


def _every_commit(tip: str, clone: ReviewClone, reason: str) -> Span:
    meaning = f"every commit, for {reason}. With no base, a gate in the settings does not apply"
    return Span(clone.empty_commit(), tip, meaning, is_surprising=True)


def _asked_commit(revision: str, job: Job, clone: ReviewClone) -> str:
    """One end of the user's range. Steps such as `~3` are taken once the history is here."""
    name = re.split(r"[~^]", revision, maxsplit=1)[0]
    start = _named_commit(name, job, clone)
    if start and (commit := clone.resolve(start + revision.removeprefix(name))):
        return commit
    raise AstonishError(f"{revision!r}, in the range, names no commit in the checkout or on the server")


def _named_commit(name: str, job: Job, clone: ReviewClone) -> str | None:
    """Fetch the commit that a name means in the checkout, or else on the server."""
    what = f"{name!r}, in the range,"
    if known := (name if FULL_HASH.fullmatch(name) else job.checkout and job.checkout.resolve(name)):
        return clone.fetch(known, what)
    head = (job.checkout and job.checkout.resolve("HEAD")) or job.event.tip
    if name == "HEAD":
        return clone.fetch(head, what)
    branch = name.removeprefix("refs/remotes/").removeprefix("origin/")
    if found := clone.fetch_first_of([name, f"refs/tags/{name}", f"refs/heads/{branch}"], what):
        return found
    if re.fullmatch(r"[0-9a-f]{4,}", name):  # a server takes no shortened hash
        clone.fetch(head, "the commit that is checked out")
        return clone.resolve(name)
    return None
