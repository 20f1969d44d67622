"""Check the fast paths against plain ones on real repositories: python benchmarks/agreement.py REPO...

Origins are compared with `git blame`, line by line, at the head. The lines that the count models were told
to learn and forget over the whole history, from incremental parses, must add up to a fresh parse of the head.
Every tenth incremental parse along the way is compared, node by node, with a fresh one.
"""

import argparse
import re
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np

from astonish import line_origins
from astonish.history.edits.hunks import line_diffs
from astonish.history.git.repository import Repository
from astonish.history.opening import open_history
from astonish.syntax.document import Document
from astonish.syntax.languages import LANGUAGES


def git(path, *arguments):
    return subprocess.run(["git", "-C", path, *arguments], capture_output=True, check=True).stdout


def document(file, side):
    return Document.of(file.source(side), side.language)


def signatures(document):
    return document.read(np.ones(document.source.rows, bool))[0].lines["signature"].tolist()


def check_parses(history, head):
    main_line = [history.ancestry.at_depth(head, depth) for depth in range(history.ancestry.depth(head) + 1)]
    changes = history.changes.of_each(main_line)
    files = [file for change in changes for file in (*change.files, *change.renames)]
    history.changes.parse(file for file in files if not file.is_only_renamed)
    held, latest, same_parses, parses = {}, {}, 0, 0
    for number, file in enumerate(files):
        counts = held.pop(file.old.path) if file.old else Counter()
        was_parsed = bool(file.old) and latest.pop(file.old.path, None) is not None
        if not file.new:
            continue
        held[file.path] = counts
        if not file.is_only_renamed:
            counts.subtract(file.delta.forgotten.lines["signature"].tolist())
            counts.update(file.delta.learned.lines["signature"].tolist())
        if file.language in LANGUAGES and (was_parsed if file.is_only_renamed else not file.edit.skipped):
            latest[file.path] = file
            if number % 10 == 0 and was_parsed and file.old.language == file.language:
                fresh = document(file, file.new)
                (hunks,) = line_diffs(history.clone.objects, [file.pair.blobs])
                edited, _ = document(file, file.old).edited(fresh.source, hunks)
                same_shape = str(edited.syntax.root_node) == str(fresh.syntax.root_node)
                same_parses += same_shape and signatures(edited) == signatures(fresh)
                parses += 1
    parsed = latest.values()
    exact = sum(held[file.path] == Counter(signatures(document(file, file.new))) for file in parsed)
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
            head = history.commits[repository.head()]
            paths = [file.path for file in history.changes.files_in(head)]
            parses = check_parses(history, head)
        commits, merges = (
            int(git(path, "rev-list", "--count", *more, "HEAD")) for more in ([], ["--merges"])
        )
        origins = check_origins(path, paths)
        print(f"{path.name} ({commits:,} commits, {merges:,} merges): {origins}; {parses}", flush=True)


if __name__ == "__main__":
    main()
