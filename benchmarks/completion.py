"""Bits and completion from one Java project to another: python benchmarks/completion.py TRAIN TEST

Each test file is predicted with the training folder and the other test files at hand, as SLP-Core's nested
model does. Suggestions are made from the text before the token alone, through the public Completer, at evenly
spaced tokens. --slp-core CLASSPATH runs SLP-Core on the same folders.
"""

import argparse
import re
import subprocess
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

import astonish
from astonish.syntax.code import Category

TOP = (1, 2, 6, 10)


def places(file, step):
    """The text before a token, the token, and the names before it."""
    parsed = astonish.parse(Path(file).read_bytes(), "java")
    text, starts = parsed.tree.source.text, parsed.tree.start[parsed.tree.is_leaf]
    names = set()
    for number, (token, start) in enumerate(zip(parsed.tokens(), starts, strict=True)):
        if number % step == step // 2:
            # A space, so that the token before is not taken for a word that is still being typed.
            yield text[:start].decode() + " ", token, sorted(names)
        if token.category == Category.NAME:
            names.add(token.text)


def rank(token, suggestions):
    return suggestions.index(token.text) + 1 if token.text in suggestions else np.inf


def run_slp_core(classpath, train, test):
    for mode, name in (("train-test", "bits a token"), ("train-predict", "MRR")):
        options = [
            "--train",
            train,
            "--test",
            test,
            "-l",
            "java",
            "-e",
            "java",
            "-o",
            "6",
            "-n",
            "-c",
            "--delims",
        ]
        output = subprocess.check_output(
            ["java", "-cp", classpath, "slp.core.CLI", mode, *options], text=True
        )
        print(f"SLP-Core nested cache, {name}:", re.findall(r"\d+\.\d+", output)[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--step", type=int, default=11)
    parser.add_argument("--slp-core")
    options = parser.parse_args()
    if options.slp_core:
        run_slp_core(options.slp_core, options.train, options.test)
    train, test = (
        astonish.load_corpus(path, "java").corpora["java"] for path in (options.train, options.test)
    )
    models = {"trigram": astonish.train(train, order=3)}
    models |= {name: astonish.train(train, name) for name in ("cache", "mix", "tree")}
    ranks, delays, is_name = defaultdict(list), defaultdict(list), []
    for index, entry in enumerate(test.entries):
        others = test.take(np.delete(np.arange(len(test)), index))
        completers = {
            name: astonish.Completer(model, entry.file, "java", others) for name, model in models.items()
        }
        for completer in completers.values():
            completer.suggest("")
        for before, token, names in places(entry.file, options.step):
            is_name.append(token.category == Category.NAME)
            ranks["alphabetical names"].append(rank(token, names[:10]))
            for name, completer in completers.items():
                start = time.perf_counter()
                suggestions = completer.suggest(before)
                delays[name].append(time.perf_counter() - start)
                ranks[name].append(rank(token, [suggestion.text for suggestion in suggestions]))
    print(f"{len(is_name):,} positions\n| Model | Bits | MRR | On names | Top 1 / 2 / 6 / 10 | 95% latency |")
    for name, found in ranks.items():
        reciprocal = 1 / np.array(found)
        bits = (
            f"{models[name].bits(test, test, spell=False).mean(test.counted()):.2f}"
            if name in models
            else "-"
        )
        top = " / ".join(f"{np.mean(np.array(found) <= k):.2f}" for k in TOP)
        delay = f"{1000 * np.percentile(delays[name], 95):.1f} ms" if name in models else "-"
        print(
            f"| {name} | {bits} | {reciprocal.mean():.3f} | {reciprocal[is_name].mean():.3f} "
            f"| {top} | {delay} |"
        )


if __name__ == "__main__":
    main()
