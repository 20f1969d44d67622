"""Check the fast paths against plain ones on real repositories: python benchmarks/agreement.py REPO...

Origins are compared with `git blame`, line by line, at the head. The lines that the count models were told
to learn and forget over the whole history, from incremental parses, must add up to a fresh parse of the head.
Every tenth incremental parse along the way is compared, node by node, with a fresh one.
"""

import argparse
import re
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from astonish import line_origins
from astonish.history.git.diffs import line_diffs
from astonish.history.opening import open_history
from astonish.history.git.repository import Repository
from astonish.syntax.document import Document
from astonish.syntax.languages import LANGUAGES
from astonish.syntax.source import Source


def git(path, *arguments):
    return subprocess.run(["git", "-C", path, *arguments], capture_output=True, check=True).stdout


def document(history, version):
    content = history.objects.reader.read([version.blob])[version.blob]
    return Document.of(Source.of(content), version.language)


def signatures(document):
    return document.read(np.ones(document.source.rows, bool))[0].lines["signature"].tolist()


def is_parsed(history, version):
    edit = version.steps[0].edit
    return version.language in LANGUAGES and not (edit and history.edit(edit).skipped)


def check_parses(history, head, files):
    held, same_parses, parses = defaultdict(Counter), 0, 0
    for depth in range(head.depth + 1):
        for version, _ in history.changes(head.at_depth(depth)):
            delta, before = history.delta(version), history.versions.before(version)
            held[version.lineage].subtract(delta.forgotten.lines["signature"].tolist())
            held[version.lineage].update(delta.learned.lines["signature"].tolist())
            comparable = before and before.language == version.language and is_parsed(history, before)
            if version.id % 10 == 0 and comparable and is_parsed(history, version):
                fresh = document(history, version)
                (hunks,) = line_diffs(history.objects, [(before.blob, version.blob)])
                edited, _ = document(history, before).edited(fresh.source, hunks)
                same_shape = str(edited.syntax.root_node) == str(fresh.syntax.root_node)
                same_parses += same_shape and signatures(edited) == signatures(fresh)
                parses += 1
    parsed = [version for version in files if is_parsed(history, version)]
    exact = sum(held[v.lineage] == Counter(signatures(document(history, v))) for v in parsed)
    return (
        f"{same_parses}/{parses} incremental parses equal fresh; {exact}/{len(parsed)} files counted exactly"
    )


def check_origins(path, paths):
    same = total = 0
    for file, origins in line_origins(path, paths, through_layout=False).items():
        blame = git(path, "blame", "--porcelain", "--ignore-revs-file=", "HEAD", "--", file)
        theirs = [name.decode() for name in re.findall(rb"^([0-9a-f]{40,64}) \d+ \d+", blame, re.MULTILINE)]
        same += sum(ours == name for ours, name in zip(origins, theirs, strict=True))
        total += len(theirs)
    return f"{same / total:.3%} of {total:,} lines agree with git blame"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    for path in parser.parse_args().repositories:
        repository = Repository.find(path)
        with open_history(repository) as history:
            (head,) = history.read([repository.head()])
            history.analyse()
            listed = git(path, "ls-tree", "-rz", "--name-only", "HEAD").decode().split("\0")
            files = list(filter(None, (history.versions.at(head, file) for file in listed)))
            parses = check_parses(history, head, files)
        commits, merges = (
            int(git(path, "rev-list", "--count", *more, "HEAD")) for more in ([], ["--merges"])
        )
        origins = check_origins(path, [version.path for version in files])
        print(f"{path.name} ({commits:,} commits, {merges:,} merges): {origins}; {parses}", flush=True)


if __name__ == "__main__":
    main()
