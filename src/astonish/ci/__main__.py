"""`python -m astonish.ci github|gitlab FOLDER` makes a clone there, and prints the revision to review."""

import argparse
import os
import sys
import traceback
from pathlib import Path

from astonish.ci.clone import ReviewClone
from astonish.ci.events import github_job, gitlab_job
from astonish.ci.ranges import fetch_span
from astonish.core.errors import AstonishError
from astonish.core.text import printable

_JOBS = {"github": github_job, "gitlab": gitlab_job}


def main() -> int:
    """Fetch the change, and return the exit status. As with `astonish`, a failure never gives 1."""
    parser = argparse.ArgumentParser(prog="python -m astonish.ci", description=__doc__)
    parser.add_argument("service", choices=_JOBS)
    parser.add_argument("folder", type=Path, help="It must not exist yet.")
    arguments = parser.parse_args()
    try:
        _fetch(arguments.service, arguments.folder)
    except (AstonishError, OSError) as error:
        _say(arguments.service, "error", f"Nothing was reviewed: {error}")
        return 2
    except Exception:
        traceback.print_exc()
        _say(arguments.service, "error", "Nothing was reviewed. This is a fault in Astonish.")
        return 3
    return 0


def _fetch(service: str, folder: Path) -> None:
    job = _JOBS[service](os.environ)
    clone = ReviewClone(folder, "sha256" if len(job.event.tip) == 64 else "sha1", job.server, job.checkout)
    span = fetch_span(job, clone)
    clone.set_head(span.tip)
    _say(service, "warning" if span.is_surprising else "note", f"Reviewing {span.meaning}.")
    if os.environ.get("ASTONISH_SARIF") and job.checkout and job.checkout.resolve("HEAD") != span.tip:
        advice = (
            f"The SARIF's lines are those of {span.tip[:12]}, but upload-sarif files them under the commit "
            "that is checked out. For a pull request, check out `github.event.pull_request.head.sha`."
        )
        _say(service, "warning", advice)
    print(span)


def _say(service: str, level: str, message: str) -> None:
    # On one line, so that no part of a name or of git's words can pass for a command to the runner.
    text = printable(" ".join(message.split())).replace("##[", "## [")
    if service == "github" and level != "note":
        print(f"::{level} title=Astonish::{text.replace('%', '%25')}", file=sys.stderr)
    else:
        print(f"astonish: {level}: {text}", file=sys.stderr)


if __name__ == "__main__":
    sys.exit(main())
