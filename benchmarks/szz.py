"""SZZ against an oracle: python benchmarks/szz.py ORACLE.csv CLONES [--part yes|tuning|held-out]

CLONES holds a clone named OWNER+NAME for each repository; pairs without one are left out. No variant may read
hashes from a fix's message, because the oracle was built from them. Tune on `yes` and `tuning` alone.
"""

import argparse
import csv
import hashlib
import subprocess
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import astonish
from astonish.history.git.repository import Repository
from astonish.history.szz.inducing import VARIANTS
from astonish.syntax.paths import is_product

SEED = 14


def part_of(row):
    """The repositories of the untried pairs are split in two by a seeded hash of their names."""
    if row["resolves"] != "untried":
        return row["resolves"]
    return "held-out" if hashlib.sha256(f"{SEED} {row['repo']}".encode()).digest()[0] % 2 else "tuning"


def read_pairs(oracle, clones, part):
    """For each clone, each fix with its inducing commits."""
    pairs = defaultdict(lambda: defaultdict(set))
    for row in csv.DictReader(oracle.open()):
        clone = clones / row["repo"].replace("/", "+")
        if part_of(row) == part and clone.exists():
            fix, inducing = (
                Repository.find(clone).try_resolve(row[f"{role}_commit"]) for role in ("fix", "inducing")
            )
            if fix and inducing:
                pairs[clone][fix].add(inducing)
    return pairs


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


def answers(variant, clone, fixes, jobs):
    if variant == "PyDriller":
        return by_pydriller(clone, fixes)
    traced = astonish.szz(clone, list(fixes), variant=variant, trust_messages=False, jobs=jobs).fixes
    return {found.fix: set(found.inducing) for found in traced}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("oracle", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--part", choices=["yes", "tuning", "held-out"], default="yes")
    parser.add_argument("--variants", nargs="+", default=["PyDriller", *VARIANTS])
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    pairs = read_pairs(options.oracle, options.clones, options.part)
    named, right, wanted = Counter(), Counter(), 0
    for clone, truth in pairs.items():
        wanted += sum(map(len, truth.values()))
        for name in options.variants:
            found = answers(name, clone, truth, options.jobs)
            named[name] += sum(map(len, found.values()))
            right[name] += sum(len(found[fix] & truth[fix]) for fix in truth)
    print(f"{wanted} pairs in {len(pairs)} repositories\n| Variant | Precision | Recall | F1 |")
    for name, count in named.items():
        print(
            f"| {name} | {right[name] / count:.3f} | {right[name] / wanted:.3f} | "
            f"{2 * right[name] / (count + wanted):.3f} |"
        )


if __name__ == "__main__":
    main()
