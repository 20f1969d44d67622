"""Fixes found without a tracker: python benchmarks/fixes.py REPO TRACKER [REPO TRACKER...]

Counts the commits that change the product's code and name an issue no newer than the tracker's last bug.
"""

import argparse
from pathlib import Path

from astonish.history.fixes.trackers import read_bugs
from astonish.history.fixes.trackers.bugs import JIRA_KEY
from astonish.history.git.repository import Repository
from astonish.history.opening import open_history


def measure(path, bugs):
    project = next(iter(bugs.created)).partition("-")[0]
    last = max(int(key.partition("-")[2]) for key in bugs.created)
    repository = Repository.find(path)
    with open_history(repository) as history:
        commits = [
            commit
            for commit in history.ancestry.behind(history.commits[repository.head()])
            if len(commit.parents) == 1
            and any(key.upper() == project and int(n) <= last for key, n in JIRA_KEY.findall(commit.message))
        ]
        changes = history.changes.of_each(commits)
        history.changes.parse(file for change in changes for file in change.files)
        truth = {
            change.commit: bool(bugs.named_in(change.commit.message))
            for change in changes
            if any(file.edit.changes_code for file in change.product_files)
        }
        found = history.fixes.among(list(truth))
    right, fixes = sum(truth[commit] for commit in found), sum(truth.values())
    scores = right / len(found), right / fixes, 2 * right / (len(found) + fixes)
    print(f"| {path.name} | {len(truth):,} ({fixes}) | {' | '.join(f'{score:.3f}' for score in scores)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    paths = parser.parse_args().paths
    print("| Repository | Commits (fixes) | Precision | Recall | F1 |")
    for path, tracker in zip(paths[::2], paths[1::2], strict=True):
        measure(path, read_bugs(tracker))


if __name__ == "__main__":
    main()
