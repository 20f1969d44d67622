"""How soon `risk` answers: python benchmarks/first_answer.py REPO... [--repowise PROGRAM] [--earlier PYTHON]

Cold runs start with nothing cached, and each figure is the median of three. "One commit" is the latest that
writes product code. `--earlier` names an interpreter that has an earlier Astonish; its cold run is made once,
and the warm runs of both take turns.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import watched

RUNS, NEW_COMMITS, RANGE = 3, 9, 2000


def git(repository, *arguments):
    command = ["git", "-C", repository, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


def astonish(python, cache, *arguments):
    return watched([python, "-m", "astonish", *arguments], ASTONISH_CACHE=str(cache))


def cold(*arguments):
    with tempfile.TemporaryDirectory() as cache:
        return astonish(sys.executable, cache, *arguments)


def show(work, runs):
    seconds = statistics.median(run[0] for run in runs)
    print(f"| {work} | {seconds:.2f} s | {max(run[1] for run in runs):,.0f} MB |", flush=True)


def writing_code(repository):
    """The latest commits that write product code, newest first."""
    listing = cold("risk", "-C", repository, "HEAD~60..HEAD", "--top", "0", "--format", "json")[2]
    writing = {c["commit"] for c in json.loads(listing)["commits"] if "Writes" in " ".join(c["reasons"])}
    return [name for name in git(repository, "rev-list", "HEAD~60..HEAD") if name in writing]


def first_answers(repository, commit, repowise):
    works = {
        "Cold `stats`": lambda: cold("stats", repository),
        "Cold `risk`, one commit": lambda: cold("risk", "-C", repository, commit),
        "Cold `risk`, 20 commits": lambda: cold("risk", "-C", repository),
    }
    if repowise:
        command = [repowise, "risk", commit, "--path", repository]
        works["repowise, one commit"] = lambda: watched(command, DO_NOT_TRACK="1")
    runs = [[work() for work in works.values()] for _ in range(RUNS)]
    for name, found in zip(works, zip(*runs, strict=True), strict=True):
        show(name, found)


def warm_answers(repository, commits, pythons):
    """Each new commit is one that the cache has not met."""
    first, *new = commits[: NEW_COMMITS + 1][::-1]
    main_line = git(repository, "rev-list", "--first-parent", f"--max-count={RANGE + 1}", "HEAD")
    latest = set(git(repository, "rev-list", f"--max-count={RANGE + 1}", "HEAD"))
    span = f"{[name for name in main_line if name in latest][-1]}..HEAD"
    steps = {
        "Cold, on an earlier commit": [[first]],
        "One new commit": [[name] for name in new],
        "20 commits, first": [[]],
        "20 commits again": [[]] * RUNS,
        f"A range of {len(git(repository, 'rev-list', span)):,} commits, first": [[span]],
        "That range again": [[span]] * RUNS,
    }
    with tempfile.TemporaryDirectory() as folder:
        for step, each in steps.items():
            runs = [
                [
                    astonish(python, Path(folder, name), "risk", "-C", repository, *one)
                    for name, python in pythons.items()
                ]
                for one in each
            ]
            for name, found in zip(pythons, zip(*runs, strict=True), strict=True):
                show(f"{step} ({name})", found)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    for name in ("--repowise", "--earlier"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    pythons = {"now": sys.executable} | ({"earlier": options.earlier} if options.earlier else {})
    for repository in options.repositories:
        commits = writing_code(repository)
        print(f"\n{repository.name}: {git(repository, 'rev-list', '--count', 'HEAD')[0]} commits")
        first_answers(repository, commits[0], options.repowise)
        warm_answers(repository, commits, pythons)


if __name__ == "__main__":
    main()
