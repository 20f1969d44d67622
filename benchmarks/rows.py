"""A table of short functions against the same code as files: python benchmarks/rows.py SOURCE LANGUAGE

The functions are drawn from the folder SOURCE, and a file holds a hundred of them. Nothing is cached.
"""

import argparse
import csv
import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import watched

import astonish
from astonish.corpus.blocks import in_functions, within_limit
from astonish.corpus.layout import laid_out
from astonish.syntax.languages import LANGUAGES

PER_FILE, MOST_TOKENS = 100, 60


def short_functions(source, language, count):
    corpus = astonish.load_corpus(source, language).corpora[language]
    functions = in_functions(corpus).without_duplicates()
    short = np.random.default_rng(0).permutation(np.flatnonzero(within_limit(functions, MOST_TOKENS)))
    if len(short) < count:
        sys.exit(f"{source} has only {len(short):,} short functions")
    return [text for text, _ in laid_out(functions.take(np.sort(short[:count])))]


def write_table(path, functions):
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([("id", "code"), *enumerate(functions)])


def write_files(folder, functions, language):
    folder.mkdir()
    before, after = LANGUAGES[language].snippet_wrappers[0]
    ending = LANGUAGES[language].extensions.split()[0]
    for start in range(0, len(functions), PER_FILE):
        text = before + "\n\n".join(functions[start : start + PER_FILE]) + after
        (folder / f"part{start}{ending}").write_text(text, encoding="utf-8")


def seconds(*arguments):
    with tempfile.TemporaryDirectory() as cache:
        return watched([sys.executable, "-m", "astonish", "score", *arguments], ASTONISH_CACHE=cache)[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("language")
    parser.add_argument("--rows", type=int, default=100_000)
    options = parser.parse_args()
    functions = short_functions(options.source, options.language, options.rows * 11 // 10)
    learned = functions[::11]
    del functions[::11]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_table(folder / "all.csv", functions)
        write_table(folder / "tenth.csv", functions[::10])
        write_files(folder / "files", functions, options.language)
        print(
            f"| Model | {len(functions):,} rows, s | As files, s | Ratio | A tenth of the rows, s | Growth |"
        )
        for model in ("ngram", "mix"):
            astonish.save_model(astonish.train(learned, model, language=options.language), folder / model)
            rest = "--model", folder / model, "--output", folder / "out.csv"
            tenth, rows, files = (seconds(folder / what, *rest) for what in ("tenth.csv", "all.csv", "files"))
            cells = f"{rows:.1f} | {files:.1f} | {rows / files:.2f} | {tenth:.1f} | {rows / tenth:.1f}"
            print(f"| {model} | {cells} |")


if __name__ == "__main__":
    main()
