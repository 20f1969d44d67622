"""How far the grammar matters: python benchmarks/grammars.py SOURCE LANGUAGE PARSER_FOLDER START_RULE

The start rule must match one bare function. Only functions that both parsers read as the same tokens are
compared, so that the tree alone differs.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import numpy as np

import astonish
from astonish.corpus.blocks import in_functions
from astonish.corpus.folds import Folds
from astonish.corpus.sampling import sampled
from astonish.measures.entropy import View, measure
from astonish.measures.stats import describe
from astonish.measures.zipf import zipf_of
from astonish.models.protocol import Spec

MODELS = ("treelstm-paper", "treelstm")


def snippets(functions):
    for entry in functions.entries:
        _, first, last, _ = entry.functions[0]
        lines = Path(entry.file).read_text(errors="replace").split("\n")[first - 1 : last]
        yield {"code": "\n".join(lines), "language": functions.language, "repo": "all", "path": entry.file}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("source", "language", "folder", "start"):
        parser.add_argument(name)
    parser.add_argument("--tokens", type=int, default=150_000)
    options = parser.parse_args()
    corpus = astonish.load_corpus(options.source, options.language).corpora[options.language]
    chosen = sampled(in_functions(corpus).without_duplicates(), options.tokens, np.random.default_rng(0))
    sides = []
    with tempfile.TemporaryDirectory() as folder:
        rows = Path(folder, "rows.jsonl")
        rows.write_text("\n".join(map(json.dumps, snippets(chosen))))
        for reading in (
            options.language,
            astonish.AntlrParser(options.folder, options.start, options.language),
        ):
            start = time.perf_counter()
            loaded = astonish.load_corpus(rows, reading)
            sides.append(in_functions(loaded.only()[0]).without_duplicates())
            took = time.perf_counter() - start
            print(
                f"{sides[-1].language}: {len(sides[-1]):,} functions in {took:.0f} s; skipped "
                f"{loaded.skipped}"
            )
    shared = set.intersection(*({entry.digest for entry in side.entries} for side in sides))
    print(f"| Parser | Functions | Size | Depth | Labels | Slope | r² | {' | '.join(MODELS)} |")
    for side in sides:
        same = side.take([n for n, entry in enumerate(side.entries) if entry.digest in shared]).compact()
        sizes, fit = describe(same, same), zipf_of(same)
        specs, views = [Spec.of(name) for name in MODELS], [View("all"), View("content")]
        bits = [row.bits_per_token for row in measure(Folds.of(same), specs, "masked", views, None)]
        print(
            f"| {same.language} | {len(same):,} | {sizes.tree_size.median:g} | {sizes.tree_depth.median:g} | "
            f"{fit.types} | {fit.slope:.2f} | {fit.r2:.2f} | "
            "{:.2f} / {:.2f} | {:.2f} / {:.2f} |".format(*bits),
            flush=True,
        )


if __name__ == "__main__":
    main()
