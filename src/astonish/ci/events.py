"""What GitHub Actions and GitLab CI say of the event that started a job."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from astonish.ci.checkout import Checkout
from astonish.ci.server import Server, without_credentials
from astonish.core.errors import AstonishError

# These run on the default branch, whichever pull request they are about.
_INDIRECT_EVENTS = ("issue_comment", "workflow_run")


class Kind(Enum):
    REQUEST = auto()  # to merge: a pull request, a merge request or a place in a queue
    PUSH = auto()
    DELETION = auto()  # of a branch or a tag
    RUN = auto()  # by hand or on a schedule
    INDIRECT = auto()


@dataclass(frozen=True)
class Event:
    kind: Kind
    tip: str
    base: str | None  # a request's target, or where the branch was before a push
    branch: str | None  # None for a tag
    default_branch: str | None
    target_branch: str | None = None  # of a request whose `base` is only where it branched off


@dataclass(frozen=True)
class Job:
    event: Event
    server: Server
    checkout: Checkout | None
    asked: str  # the revision or range that the user gave, if any


def github_job(variables: Mapping[str, str]) -> Job:
    host = _needed(variables, "GITHUB_SERVER_URL").rstrip("/")
    checkout = Checkout.find(Path(_needed(variables, "GITHUB_WORKSPACE")))
    asked = variables.get("ASTONISH_RANGE", "").strip()
    address = f"{host}/{_needed(variables, 'GITHUB_REPOSITORY')}"
    # An event's commits are in the workflow's repository, even a fork's. A range's are in the checkout's.
    if asked and checkout and checkout.origin.startswith(f"{host}/"):
        address = checkout.origin
    server = Server(address, user="x-access-token", token=variables.get("GH_TOKEN", ""))
    return Job(_github_event(variables), server, checkout, asked)


def _github_event(variables: Mapping[str, str]) -> Event:
    name, ref = _needed(variables, "GITHUB_EVENT_NAME"), variables.get("GITHUB_REF", "")
    payload = json.loads(Path(_needed(variables, "GITHUB_EVENT_PATH")).read_bytes())
    tip, base = _needed(variables, "GITHUB_SHA"), None
    branch = ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else None
    default_branch = payload.get("repository", {}).get("default_branch")
    if request := payload.get("pull_request"):
        kind, tip, base = Kind.REQUEST, request["head"]["sha"], request["base"]["sha"]
    elif group := payload.get("merge_group"):
        kind, tip, base = Kind.REQUEST, group["head_sha"], group["base_sha"]
    elif name == "push":
        kind, base = Kind.DELETION if payload.get("deleted") else Kind.PUSH, _commit(payload.get("before"))
    else:
        kind = Kind.INDIRECT if name in _INDIRECT_EVENTS else Kind.RUN
    if name == "schedule":  # it runs on the default branch, which its payload need not name
        default_branch = branch
    return Event(kind, tip=tip, base=base, branch=branch, default_branch=default_branch)


def gitlab_job(variables: Mapping[str, str]) -> Job:
    checkout = Checkout.find(Path(_needed(variables, "CI_PROJECT_DIR")))
    # A runner may be set to reach GitLab by another address, which only its checkout shows.
    if checkout and checkout.origin.startswith(("http://", "https://")):
        address = checkout.origin
    else:
        address = without_credentials(_needed(variables, "CI_REPOSITORY_URL"))
    files = {"sslCAInfo": "CA_FILE", "sslCert": "CERT_FILE", "sslKey": "KEY_FILE"}
    tls = {key: file for key, name in files.items() if (file := variables.get(f"CI_SERVER_TLS_{name}"))}
    server = Server(address, user="gitlab-ci-token", token=variables.get("CI_JOB_TOKEN", ""), tls=tls)
    return Job(_gitlab_event(variables), server, checkout, variables.get("ASTONISH_RANGE", "").strip())


def _gitlab_event(variables: Mapping[str, str]) -> Event:
    tip, base = _needed(variables, "CI_COMMIT_SHA"), _commit(variables.get("CI_COMMIT_BEFORE_SHA"))
    if variables.get("CI_MERGE_REQUEST_IID"):
        kind, base = Kind.REQUEST, _needed(variables, "CI_MERGE_REQUEST_DIFF_BASE_SHA")
        # Merged results and trains run on a merge of GitLab's own, whose lines are not the request's.
        tip = variables.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or tip
    else:
        kind = Kind.PUSH if base or variables.get("CI_PIPELINE_SOURCE") == "push" else Kind.RUN
    branch, default_branch = variables.get("CI_COMMIT_BRANCH"), variables.get("CI_DEFAULT_BRANCH")
    return Event(
        kind,
        tip=tip,
        base=base,
        branch=branch or None,
        default_branch=default_branch,
        target_branch=variables.get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
    )


def _needed(variables: Mapping[str, str], name: str) -> str:
    if not variables.get(name):
        raise AstonishError(f"the job has no variable {name}, so its change is unknown")
    return variables[name]


def _commit(name: str | None) -> str | None:
    """A commit's hash, or None where the service writes zeros to say that there is no such commit."""
    return name if name and name.strip("0") else None
