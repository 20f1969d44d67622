"""Time Astonish against PyDriller on one history, in one run: python benchmarks/speed.py REPO

Works on a temporary clone, for PyDriller writes to .git/config. PyDriller is timed on evenly spaced samples
and scaled up, unless --sample 0 has it do everything. It traces the same fixes as Astonish.
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pydriller
from timing import watched

ASTONISH = [sys.executable, "-m", "astonish"]


def git(clone, *arguments):
    return subprocess.run(["git", "-C", clone, *arguments], capture_output=True, text=True, check=True).stdout


def scaled(work, items, sample):
    chosen = items[:: max(len(items) // sample, 1)] if sample else items
    start = time.perf_counter()
    for item in chosen:
        work(item)
    return (time.perf_counter() - start) * len(items) / max(len(chosen), 1), len(chosen)


def time_pydriller(clone, fixes, sample):
    peer = pydriller.Git(str(clone))
    commits = git(clone, "rev-list", "--no-merges", "HEAD").split()
    methods, commit_count = scaled(
        lambda name: [file.changed_methods for file in peer.get_commit(name).modified_files], commits, sample
    )
    tracing, fix_count = scaled(
        lambda name: peer.get_commits_last_modified_lines(peer.get_commit(name)), fixes, sample
    )
    print(f"PyDriller: {methods:.0f} s for methods, from {commit_count} of {len(commits)} commits; ", end="")
    print(f"{tracing:.0f} s for SZZ, from {fix_count} of {len(fixes)} fixes")
    return methods + tracing


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--sample", type=int, default=300)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        clone, tiny = folder / "clone", folder / "tiny"
        git(folder, "clone", "--quiet", options.repository.resolve(), clone)
        git(folder, "init", tiny)
        (tiny / "a.py").write_text("a = 1\n")
        os.environ["NUMBA_CACHE_DIR"] = str(folder / "compiled")
        first, second = (watched([*ASTONISH, "risk", "-C", tiny])[0] for _ in range(2))
        print(f"One-time compilation: {first - second:.1f} s")

        export = ["--output", folder / "out", "--tables", "csv"]
        mine = watched([*ASTONISH, "mine", "-C", clone, *export], ASTONISH_CACHE=str(folder / "for-mine"))
        risk = watched(
            [*ASTONISH, "risk", "--model", "own", "-C", clone], ASTONISH_CACHE=str(folder / "for-risk")
        )
        with (folder / "out" / "fixes.csv").open(newline="") as stream:
            peer = time_pydriller(clone, [row["commit"] for row in csv.DictReader(stream)], options.sample)
        for label, (seconds, megabytes, _) in (("mine", mine), ("risk --model own", risk)):
            print(
                f"Cold {label}: {seconds:.1f} s, {peer / seconds:.1f} times as fast; peak {megabytes:.0f} MB"
            )


if __name__ == "__main__":
    main()
