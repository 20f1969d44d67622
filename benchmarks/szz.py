"""SZZ against an oracle: python benchmarks/szz.py ORACLE.csv CLONES [--resolves yes|untried]

CLONES holds a clone named OWNER+NAME for each repository; pairs without one are left out. No variant may read
hashes from a fix's message, because the oracle was built from them.
"""

import argparse
import csv
import subprocess
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import astonish
from astonish.history.git.repository import Repository
from astonish.history.szz.tracing import VARIANTS
from astonish.syntax.paths import is_product


def by_pydriller(clone, fixes):
    """On a clone of its own, because it writes to the configuration. Tests and documents are left out."""
    import pydriller

    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "clone", "--quiet", "--shared", "--no-checkout", clone, folder], check=True)
        git, found = pydriller.Git(folder), {}
        for fix in fixes:
            commit, found[fix] = git.get_commit(fix), set()
            for file in commit.modified_files:
                path = file.new_path or file.old_path
                if is_product(path) and not path.lower().endswith((".md", ".txt", ".rst", ".xml", ".html")):
                    found[fix].update(*git.get_commits_last_modified_lines(commit, file).values())
        return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("oracle", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--resolves", default="yes")
    options = parser.parse_args()
    pairs = defaultdict(lambda: defaultdict(set))
    for row in csv.DictReader(options.oracle.open()):
        clone = options.clones / row["repo"].replace("/", "+")
        if row["resolves"] == options.resolves and clone.exists():
            fix, inducing = (
                Repository.find(clone).try_resolve(row[f"{role}_commit"]) for role in ("fix", "inducing")
            )
            if fix and inducing:
                pairs[clone][fix].add(inducing)
    named, right, wanted = Counter(), Counter(), 0
    for clone, truth in pairs.items():
        answers = {"PyDriller": by_pydriller(clone, truth)}
        for variant in VARIANTS:
            traced = astonish.szz(clone, list(truth), variant=variant, trust_messages=False).fixes
            answers[variant] = {found.fix: set(found.inducing) for found in traced}
        wanted += sum(map(len, truth.values()))
        for name, found in answers.items():
            named[name] += sum(map(len, found.values()))
            right[name] += sum(len(found[fix] & truth[fix]) for fix in truth)
    print(f"{wanted} pairs in {len(pairs)} repositories\n| Variant | Precision | Recall | F1 |")
    for name, count in named.items():
        print(
            f"| {name} | {right[name] / count:.2f} | {right[name] / wanted:.2f} | "
            f"{2 * right[name] / (count + wanted):.3f} |"
        )


if __name__ == "__main__":
    main()
