"""First and later calls of `score` and `complete`: python benchmarks/kept.py FILE...

Each FILE lies in a git work tree, which is copied. Before each later call, that file and another are edited.
With --gates, the shipped gates are held against gates that are fitted to the file's project.
"""

import argparse
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import watched

import astonish
from astonish.core.git import Git
from astonish.corpus.discovery import project_of
from astonish.corpus.sampling import sampled
from astonish.models.mixture.model import MixtureModel
from astonish.models.mixture.project import project_model
from astonish.models.protocol import Spec

LATER_CALLS = 3


def repeat_a_line(file):
    lines = file.read_bytes().splitlines(keepends=True)
    statement = next(
        n for n in range(len(lines) // 2, len(lines)) if lines[n].rstrip().endswith((b";", b")"))
    )
    file.write_bytes(b"".join([*lines[: statement + 1], *lines[statement:]]))


def time_calls(file):
    (root,) = project_of(file)
    with tempfile.TemporaryDirectory() as name:
        copy = Path(name, "project")
        shutil.copytree(root, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        Git(copy, {}).run("init", "--quiet")
        file = copy / file.relative_to(root)
        other = next(one for one in sorted(file.parent.glob(f"*{file.suffix}")) if one != file)
        for command, place in (
            ("score", file),
            ("complete", f"{file}:{len(file.read_bytes().splitlines()) // 2}:1"),
        ):
            seconds = []
            for _ in range(1 + LATER_CALLS):
                line = [sys.executable, "-m", "astonish", command, place]
                seconds.append(watched(line, ASTONISH_CACHE=f"{name}/{command}")[0])
                repeat_a_line(file)
                repeat_a_line(other)
            first, later = seconds[0], statistics.median(seconds[1:])
            print(f"| {file.name} | `{command}` | {first:.1f} | {later:.2f} | {later / first:.0%} |")


def compare_gates(file):
    (root,) = project_of(file)
    project, spec = astonish.load_corpus(root).only()[0], Spec.of("mix")
    some = sampled(project, 30_000, np.random.default_rng(0))
    models = project_model(spec, project), MixtureModel.fit(spec, project)
    shipped, fitted = (model.bits_left_out(some, project).mean(some.counted()) for model in models)
    print(f"{root.name}: {shipped:.3f} bits a token with the shipped gates, {fitted:.3f} with its own")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=lambda path: Path(path).resolve())
    parser.add_argument("--gates", action="store_true")
    options = parser.parse_args()
    if not options.gates:
        print("| File | Command | First call, s | Later calls, s | Share of the first |")
    for file in options.files:
        (compare_gates if options.gates else time_calls)(file)


if __name__ == "__main__":
    main()
