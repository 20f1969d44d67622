"""English parses beside code, at an equal number of tokens: python benchmarks/english.py GUM CORPORA

GUM is a checkout with `const` and `dep`. CORPORA has a folder for each language, named after it. The unit is
a sentence or a function, and a fifth of the documents or files is held out.
"""

import argparse
from pathlib import Path

import numpy as np

import astonish
from astonish.corpus.blocks import in_functions
from astonish.corpus.folds import Folds
from astonish.corpus.sampling import sampled
from astonish.corpus.treebanks import TREEBANKS
from astonish.measures.entropy import View, measure
from astonish.measures.zipf import zipf_of
from astonish.models.protocol import Spec

MODELS = ("unigram", "ngram", "treelstm-flat", "treelstm")
VIEWS = (View("all", "spell"), View("content", "spell"))


def sample(folder, language, tokens):
    most_bytes = None if language in TREEBANKS else 8_000_000
    corpus = astonish.load_corpus(folder, language, most_bytes=most_bytes).corpora[language]
    return sampled(in_functions(corpus).without_duplicates(), tokens, np.random.default_rng(0)).compact()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gum", type=Path)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--tokens", type=int, default=250_000)
    parser.add_argument("--only", nargs="+", metavar="LANGUAGE")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    folders = {"penn": options.gum / "const", "conllu": options.gum / "dep"}
    folders |= {folder.name: folder for folder in sorted(options.corpora.iterdir())}
    specs = [Spec.of(model, task="masked") for model in MODELS]
    for language in options.only or folders:
        corpus = sample(folders[language], language, options.tokens)
        print(f"{language}: {corpus.counted_tokens:,} tokens")
        for view in ("labels", "tokens", "paths"):
            fit = zipf_of(corpus, view)
            print(f"  Zipf, {view}: {fit.types:,} types, slope {fit.slope:.2f}, r² {fit.r2:.2f}")
        for row in measure(Folds.of(corpus).first(1), specs, "masked", VIEWS, options.jobs):
            print(f"  {row.model}, {row.counted} tokens: {row.bits_per_token:.3f} bits", flush=True)


if __name__ == "__main__":
    main()
