"""Fixes found without a tracker: python benchmarks/fixes.py REPO TRACKER [REPO TRACKER...]

Counts the commits that change the product's code and name an issue no newer than the tracker's last bug.
"""

import argparse
from pathlib import Path

from astonish.history.git.commits import ancestors
from astonish.history.opening import open_history
from astonish.history.git.repository import Repository
from astonish.history.szz.tracing import Tracer
from astonish.history.fixes.trackers import read_bugs
from astonish.history.fixes.trackers.bugs import JIRA_KEY


def measure(path, bugs):
    project = next(iter(bugs.created)).partition("-")[0]
    last = max(int(key.partition("-")[2]) for key in bugs.created)
    repository = Repository.find(path)
    with open_history(repository) as history:
        commits = [
            commit for commit in ancestors(history.read([repository.head()])) if len(commit.parents) == 1
        ]
        history.analyse()
        truth = {
            commit: bool(bugs.named_in(text.message))
            for commit, text in zip(commits, history.texts(commits), strict=True)
            if any(
                key.upper() == project and int(number) <= last
                for key, number in JIRA_KEY.findall(text.message)
            )
            and any(version.is_product and edit.changes_code for version, edit in history.changes(commit))
        }
        found = Tracer(history).fixes_among(list(truth))
    right, fixes = sum(truth[commit] for commit in found), sum(truth.values())
    scores = right / len(found), right / fixes, 2 * right / (len(found) + fixes)
    print(f"| {path.name} | {len(truth):,} ({fixes}) | {' | '.join(f'{score:.2f}' for score in scores)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    paths = parser.parse_args().paths
    print("| Repository | Commits (fixes) | Precision | Recall | F1 |")
    for path, tracker in zip(paths[::2], paths[1::2], strict=True):
        measure(path, read_bugs(tracker))


if __name__ == "__main__":
    main()
