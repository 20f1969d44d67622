"""How well `names` does: python benchmarks/names.py PROJECT... [--liu TEST_DATA] [--corpus PATH]

In a copy of each project's product code, a tenth of the names are swapped where they are defined, and the
command must find them. TEST_DATA is Data/TestData of Liu et al.'s debug-method-name.
"""

import argparse
import re
import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score, roc_auc_score

import astonish
from astonish.assist.names.functions import Functions
from astonish.assist.names.swaps import swapped
from astonish.syntax.paths import is_product

SEEDS = 3
EVEN_ODDS = 0.01  # the score that means even odds in a balanced set


def find_swaps(corpus, listed, seed):
    """The AUC; and how often the true name is suggested first, or at all."""
    texts = [Path(entry.file).read_text(errors="replace").split("\n") for entry in corpus.entries]
    names, truth = swapped([function.name for function in listed], 0.1, np.random.default_rng(seed)), {}
    for function, name in zip(listed, names, strict=True):
        rows, path = texts[function.document], corpus.entries[function.document].path
        # Twice in `res.send = function send(`, but never among the parameters.
        pattern = rf"(?<![\w$]){re.escape(function.name)}(?![\w$])"
        row, found = re.subn(pattern, name, rows[function.line - 1], count=1)
        rows[function.line - 1] = re.sub(rf"(?<=function ){pattern}", name, row)
        if found and name != function.name:
            truth[path, function.line] = function.name
    with tempfile.TemporaryDirectory() as folder:
        for entry, rows in zip(corpus.entries, texts, strict=True):
            (file := Path(folder, entry.path)).parent.mkdir(parents=True, exist_ok=True)
            file.write_text("\n".join(rows))
        findings = astonish.names(folder, top=0).findings
    wrong = [(truth[f.path, f.line], f.suggestions) for f in findings if (f.path, f.line) in truth]
    return (
        roc_auc_score([(f.path, f.line) in truth for f in findings], [f.score for f in findings]),
        np.mean([[name] == found[:1] for name, found in wrong]),
        np.mean([name in found for name, found in wrong]),
    )


def as_java(name, facts, body):
    """The set has each body only as pairs of a node kind and a token, so this keeps just its words."""
    *_, owner, _, parameters, result = facts.split(":")
    first, *rest = name.split()
    parts = parameters.split("+") if parameters != "null" else []
    listed = ", ".join(f"{kind} {variable}" for kind, variable in zip(parts[::2], parts[1::2], strict=False))
    statements, returns = [], ""
    for kind, token in pairwise(body.split()):
        word = re.sub(r"\W|Var$", "", token)
        if token == "return":
            returns = "return "
        elif kind.endswith(("Name", "Type")) or kind == "BooleanLiteral":
            statements.append(f"{returns}{word}{'()' * (kind == 'MethodName')};")
            returns = ""
    return (
        owner,
        f"{result} {first}{''.join(map(str.capitalize, rest))}({listed}) {{ {' '.join(statements)} }}",
    )


def liu(folder, corpus):
    labels, names, facts, bodies = (
        (folder / f"Test{name}.txt").read_text().splitlines()[-2805:]
        for name in ("Labels", "MethodNames", "MethodInfo", "MethodBodyTokens")
    )
    with tempfile.TemporaryDirectory() as sources:
        for number, row in enumerate(zip(names, facts, bodies, strict=True)):
            owner, method = as_java(*row)
            Path(sources, f"{number}.java").write_text(f"class {owner.rpartition('.')[2]} {{ {method} }}")
        findings = astonish.names(sources, top=0, corpus=corpus or (), language="java").findings
    scores, is_wrong = np.zeros(len(labels)), np.array(labels) == "0"
    scores[[int(finding.path.partition(".")[0]) for finding in findings]] = [f.score for f in findings]
    print(
        f"Liu et al., {len(findings):,} of {len(labels):,} read: AUC {roc_auc_score(is_wrong, scores):.3f}; "
        f"F1 {f1_score(is_wrong, scores > EVEN_ODDS):.3f} at even odds, "
        f"{f1_score(is_wrong, scores > np.median(scores)):.3f} for the worse half, "
        f"{f1_score(is_wrong, np.ones(len(labels))):.3f} for always inconsistent"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", type=Path, nargs="*")
    parser.add_argument("--liu", type=Path)
    parser.add_argument("--corpus", type=Path)
    options = parser.parse_args()
    print("| Language | Project | Functions | AUC | True name first | Among the three |")
    for project in options.projects:
        corpus = astonish.load_corpus(project).only()[0]
        corpus = corpus.take([n for n, entry in enumerate(corpus.entries) if is_product(entry.path)])
        listed = Functions.of(corpus).listed
        auc, first, among = np.mean([find_swaps(corpus, listed, seed) for seed in range(SEEDS)], axis=0)
        print(
            f"| {corpus.language} | {project.name} | {len(listed):,} | {auc:.3f} | {first:.0%} | "
            f"{among:.0%} |",
            flush=True,
        )
    if options.liu:
        liu(options.liu, options.corpus)


if __name__ == "__main__":
    main()
