"""Killing commands at random moments: python benchmarks/kills.py REPO SOURCE [--kills 50]

After each kill, from an empty cache, the next run must print and write what an undisturbed one does.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from timing import timed


def start(arguments, folder):
    return subprocess.Popen(
        [sys.executable, "-m", "astonish", *arguments, "--output", "results/out"],
        cwd=folder,
        env=os.environ | {"ASTONISH_CACHE": str(Path(folder, "cache"))},
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )


def outcome(arguments, folder):
    run, results = start(arguments, folder), Path(folder, "results")
    printed = run.communicate()[0]
    written = {file.relative_to(results): file.read_bytes() for file in results.rglob("*") if file.is_file()}
    return run.returncode, printed, written


def is_killed(arguments, folder, seconds):
    """Only the main process, as when memory runs out: its workers must then stop by themselves."""
    with start(arguments, folder) as run:
        with suppress(subprocess.TimeoutExpired):
            run.communicate(timeout=seconds)
            return False
        run.kill()
    return True


def check(arguments, kills, chance):
    with tempfile.TemporaryDirectory() as folder:
        seconds, expected = timed(outcome, arguments, folder)
    if expected[0] or not expected[2]:
        sys.exit(f"{arguments[0]} fails undisturbed")
    same = []
    while len(same) < kills:
        with tempfile.TemporaryDirectory() as folder:
            if is_killed(arguments, folder, chance.uniform(0, seconds)):
                same.append(outcome(arguments, folder) == expected)
    print(f"{arguments[0]}, {seconds:.1f} s: the same after {sum(same)} of {kills} kills", flush=True)
    return all(same)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo", type=os.path.abspath)
    parser.add_argument("source", type=os.path.abspath)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--model", default="mix")
    parser.add_argument("--only", nargs="*", default=["mine", "train", "study"])
    options = parser.parse_args()
    commands = {
        "mine": ["-C", options.repo],
        "train": [options.source, "--model", options.model],
        "study": [options.source, "--preset", "quick"],
    }
    passed = [check([name, *commands[name]], options.kills, random.Random(0)) for name in options.only]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
