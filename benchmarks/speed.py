"""Time a cold `mine` against PyDriller: python benchmarks/speed.py REPO[@REVISION]... [--earlier PYTHON]

PyDriller finds the changed methods of the source files that `mine` reads, and traces the same fixes through
the same files of the product. It takes the commits in a random order until its time is spent, and that time
is scaled up to them all. It runs in one process, and `mine` on its default number of cores. Each repository
is cloned first, for PyDriller writes to .git/config.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import pydriller
from timing import watched

from astonish.history.git.repository import Repository
from astonish.history.opening import open_history

WARM_UP_COMMITS = 300  # mined before any timing, so that Numba has compiled its loops


class Run(NamedTuple):
    seconds: float
    megabytes: float


class Estimate(NamedTuple):
    seconds: float
    sampled: int
    total: int


class Work(NamedTuple):
    """The paths that `mine` reads, by commit."""

    changes: dict[str, set[str]]
    fixes: dict[str, set[str]]


def git(folder, *arguments):
    command = ["git", "-C", folder, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def cloned(name, folder):
    """A clone of REPO or REPO@REVISION, with that revision checked out."""
    path, revision = (name, "HEAD") if Path(name).exists() or "@" not in name else name.rsplit("@", 1)
    tip = git(path, "rev-parse", "--verify", f"{revision}^{{commit}}").strip()
    git(folder, "clone", "--quiet", "--shared", "--no-checkout", Path(path).resolve(), "clone")
    git(folder / "clone", "checkout", "--quiet", "--detach", tip)
    return folder / "clone"


def cold_mine(python, clone, revision="HEAD"):
    with tempfile.TemporaryDirectory() as folder:
        command = [python, "-m", "astonish", "mine", revision, "-C", clone, "--output", Path(folder, "out")]
        seconds, megabytes, _ = watched(command, ASTONISH_CACHE=str(Path(folder, "cache")))
    return Run(seconds, megabytes)


def best_runs(pythons, clone, runs):
    """The quickest cold run of each Astonish. They take turns, so that a slow minute spares none."""
    early = git(clone, "rev-list", "--reverse", "HEAD").split()[:WARM_UP_COMMITS][-1]
    for python in pythons:
        cold_mine(python, clone, early)
    rounds = [[cold_mine(python, clone) for python in pythons] for _ in range(runs)]
    return [min(own) for own in zip(*rounds, strict=True)]


def work_of(clone):
    repository = Repository.find(clone)
    with open_history(repository) as history:
        commits = history.ancestry.behind(history.commits[repository.head()])
        own = [change for change in history.changes.of_each(commits) if change.is_own and change.files]
        fixes = history.changes.of_each(history.fixes.distinct_among(commits))
    return Work(
        changes={change.commit.hash: {file.path for file in change.files} for change in own},
        fixes={fix.commit.hash: {file.path for file in fix.product_files} for fix in fixes},
    )


def estimate(peer, work, paths_by_commit, budget):
    """How long PyDriller would take to do `work` on each of these files."""
    names = list(paths_by_commit)
    random.Random(0).shuffle(names)
    start, done = time.perf_counter(), 0
    for name in names:
        commit = peer.get_commit(name)
        for file in commit.modified_files:
            if Path(file.new_path or file.old_path).as_posix() in paths_by_commit[name]:
                work(commit, file)
        done += 1
        if time.perf_counter() - start > budget:
            break
    return Estimate((time.perf_counter() - start) * len(names) / max(done, 1), done, len(names))


def time_pydriller(clone, budget):
    work, peer = work_of(clone), pydriller.Git(str(clone))
    methods = estimate(peer, lambda _, file: file.changed_methods, work.changes, budget * 2 / 3)
    tracing = estimate(peer, peer.get_commits_last_modified_lines, work.fixes, budget / 3)
    return methods, tracing


def measure(name, options, folder):
    """Print one repository's figures. Returns how many times as long each rival takes."""
    clone = cloned(name, folder)
    print(f"{name}: {int(git(clone, 'rev-list', '--count', 'HEAD')):,} commits", flush=True)
    now, *earlier = best_runs([sys.executable, *filter(None, [options.earlier])], clone, options.runs)
    print(f"  mine: {now.seconds:.1f} s, {now.megabytes:.0f} MB", flush=True)
    ratios = {}
    for run in earlier:
        ratios["the earlier mine"] = ratio = run.seconds / now.seconds
        print(f"  earlier mine: {run.seconds:.1f} s, {run.megabytes:.0f} MB; {ratio:.2f} times as long")
    if options.budget:
        methods, tracing = time_pydriller(clone, options.budget)
        seconds = methods.seconds + tracing.seconds
        ratios["PyDriller"] = ratio = seconds / now.seconds
        print(f"  PyDriller: {seconds:.0f} s; {ratio:.1f} times as long")
        print(f"    methods: {methods.seconds:.0f} s, from {methods.sampled:,} of {methods.total:,} commits")
        print(f"    SZZ: {tracing.seconds:.0f} s, from {tracing.sampled:,} of {tracing.total:,} fixes")
    return ratios


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", metavar="REPO[@REVISION]")
    parser.add_argument("--earlier", metavar="PYTHON", help="an interpreter that has an earlier Astonish")
    parser.add_argument("--budget", type=float, default=60, help="PyDriller's seconds for each; 0 skips it")
    parser.add_argument("--runs", type=int, default=1, help="of each Astonish, of which the quickest counts")
    options = parser.parse_args()
    ratios = {}
    for name in options.repositories:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["ASTONISH_CACHE"] = str(Path(folder, "cache"))
            ratios[name] = measure(name, options, Path(folder))
    for rival in ratios[options.repositories[0]]:
        lowest, name = min((own[rival], name) for name, own in ratios.items())
        print(f"Lowest ratio to {rival}: {lowest:.2f}, on {name}")


if __name__ == "__main__":
    main()
