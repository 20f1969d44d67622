"""The models on the same files, in each language: python benchmarks/languages.py CORPORA

CORPORA has a folder for each language, named after it. Whole folders of files are drawn up to --tokens, and a
fifth of those files is held out. With --hf NAME, that model is held against `mix` on some of them.
"""

import argparse
import time
from pathlib import Path

import numpy as np

import astonish
from astonish.corpus.sampling import sampled
from astonish.models.catalogue import pretrained
from astonish.models.protocol import Spec

MODELS = ("ngram", "cache", "mix", "tree")


def measure(name, train, test):
    start = time.perf_counter()
    model = astonish.train(train, name, order=6)
    spelled = model.bits(test, train)
    seconds = time.perf_counter() - start
    return spelled, model.bits(test, train, spell=False), seconds


def split(corpus, tokens):
    random = np.random.default_rng(0)
    corpus = sampled(corpus, tokens, random)
    held_out = random.permutation(len(corpus)) % 5 == 0
    return corpus.take(np.flatnonzero(~held_out)), corpus.take(np.flatnonzero(held_out))


def against_pretrained(name, train, test, tokens=12_000):
    some = sampled(test, tokens, np.random.default_rng(0))
    models = astonish.train(train, "mix", order=6), pretrained(Spec.of(f"hf:{name}"))
    found = [model.bits(some, train) for model in models]
    cells = [" / ".join(f"{bits.mean(some.counted(only)):.2f}" for only in (False, True)) for bits in found]
    print(f"| {test.language} | {some.counted().sum():,} | {' | '.join(cells)} |", flush=True)


def time_growth(corpus):
    small, large = split(corpus, 200_000), split(corpus, 2_000_000)
    for name in MODELS[1:]:
        _, first, second = (measure(name, *parts)[2] for parts in (small, small, large))  # one to warm up
        print(f"{name}: {first:.1f} s to fit and test on 200,000 tokens, {second:.1f} s on ten times that")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--tokens", type=int, default=600_000)
    parser.add_argument("--hf")
    options = parser.parse_args()
    if options.hf:
        print(f"| Language | Test tokens | mix, all / content | {options.hf} |")
        for folder in sorted(options.corpora.iterdir()):
            corpus = astonish.load_corpus(folder, folder.name).corpora[folder.name]
            against_pretrained(options.hf, *split(corpus, options.tokens))
        return
    print(f"| Language | Test tokens | {' | '.join(MODELS)} | Of which structure | tree against cache |")
    for folder in sorted(options.corpora.iterdir()):
        corpus = astonish.load_corpus(folder, folder.name).corpora[folder.name]
        train, test = split(corpus, options.tokens)
        counted = test.counted()
        results = {name: measure(name, train, test) for name in MODELS}
        bits = {
            name: np.array([found.mean(counted) for found in result[:2]]) for name, result in results.items()
        }
        cells = " | ".join("{:.2f} / {:.2f}".format(*bits[name]) for name in MODELS)
        structure = results["tree"][0].structure.sum() / counted.sum()
        change = "{:+.0%} / {:+.0%}".format(*bits["tree"] / bits["cache"] - 1)
        print(f"| {folder.name} | {counted.sum():,} | {cells} | {structure:.2f} | {change} |", flush=True)
    time_growth(astonish.load_corpus(options.corpora / "java", "java").corpora["java"])


if __name__ == "__main__":
    main()
