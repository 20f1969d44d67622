"""N-grams against KenLM, in one run: python benchmarks/ngrams.py KENLM_BIN ENGLISH JAVA

KENLM_BIN holds lmplz, build_binary and query. ENGLISH is a text file with a sentence a line. JAVA is a folder
with at least 13 million tokens of Java, which are written out a line of code at a time.
"""

import argparse
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import timed

import astonish
from astonish.corpus.text import read_text

ASTONISH = [sys.executable, "-m", "astonish"]
TRAIN_TOKENS, TEST_TOKENS = 7_000_000, 5_500_000


def run(*command, stdin=None):
    with open(stdin or __file__, "rb") as stream:
        return subprocess.run(command, stdin=stream, capture_output=True, check=True).stdout.decode()


def seconds(work):
    """The median of three runs."""
    return statistics.median(timed(work)[0] for _ in range(3))


class KenLM:
    def __init__(self, programs, folder):
        self.programs, self.folder = programs, folder

    def train(self, text, order):
        arpa, binary = self.folder / "kenlm.arpa", self.folder / "kenlm.binary"
        run(
            self.programs / "lmplz",
            "-o",
            str(order),
            "-S",
            "2G",
            "-T",
            self.folder,
            "--arpa",
            arpa,
            stdin=text,
        )
        run(self.programs / "build_binary", arpa, binary)
        return arpa, binary

    def perplexity(self, model, text):
        summary = run(self.programs / "query", "-v", "summary", model, stdin=text)
        return float(re.search(r"including OOVs:\s+(\S+)", summary)[1])


def perplexity(model, text):
    return 2 ** astonish.score(text, model, unknown="single", language="text").bits_per_token


def check_agreement(kenlm, english, folder):
    sentences = read_text(english).splitlines(keepends=True)
    train, test = folder / "train.txt", folder / "test.txt"
    train.write_bytes(b"".join(line for number, line in enumerate(sentences, 1) if number % 10))
    test.write_bytes(b"".join(sentences[9::10]))
    for order in (3, 5):
        theirs, ours = kenlm.train(train, order)[0], astonish.train(train, order=order)
        astonish.save_model(ours, folder / "ours.arpa")
        print(
            f"Order {order} perplexity: ours {perplexity(ours, test):.3f}, "
            f"KenLM {kenlm.perplexity(theirs, test):.3f}; "
            f"KenLM on our ARPA {kenlm.perplexity(folder / 'ours.arpa', test):.3f}, "
            f"we on theirs {perplexity(theirs, test):.3f}"
        )


def write_token_files(java, folder):
    corpus = astonish.load_corpus(java, "java").corpora["java"]
    words = np.array([re.sub(rb"[\0-\x20]", b"_", word) for word in corpus.vocabulary.words()], object)
    documents = iter(np.random.default_rng(0).permutation(len(corpus)))
    for name, budget in (("small", TRAIN_TOKENS // 10), ("train", TRAIN_TOKENS), ("test", TEST_TOKENS)):
        with (folder / f"{name}.txt").open("wb") as stream:
            while budget > 0:
                document = corpus.document(next(documents))
                gaps = np.where(np.diff(document.line) > 0, b"\n", b" ").astype(object)
                stream.write(b"".join(words[document.tokens[:-1]] + gaps) + b"\n")
                budget -= len(document.tokens)


def check_speed(kenlm, folder):
    small, train, test, file = (
        folder / name for name in ("small.txt", "train.txt", "test.txt", "ours.model")
    )
    theirs = seconds(lambda: kenlm.train(train, 5))
    command = seconds(lambda: run(*ASTONISH, "train", train, "--order", "5", "--output", file))
    tenth, library = (
        seconds(lambda text=text: astonish.save_model(astonish.train(text), file)) for text in (small, train)
    )
    binary = folder / "kenlm.binary"
    print(f"Training on {TRAIN_TOKENS:,} tokens: {versus(theirs, command, library)}")
    print(f"Model file: KenLM {binary.stat().st_size / 1e6:.0f} MB, ours {file.stat().st_size / 1e6:.0f} MB")
    print(f"Ten times the corpus takes {library / tenth:.1f} times as long")
    for copies in (1, 4):
        batch = folder / "batch.txt"
        batch.write_bytes(test.read_bytes() * copies)
        theirs = seconds(lambda batch=batch: kenlm.perplexity(binary, batch))
        command = seconds(
            lambda batch=batch: run(*ASTONISH, "score", batch, "--model", file, "--unknown", "single")
        )
        library = seconds(lambda batch=batch: perplexity(file, batch))
        print(f"Scoring {copies * TEST_TOKENS:,} tokens: {versus(theirs, command, library)}")
    print(f"Perplexity there: ours {perplexity(file, test):.3f}, KenLM {kenlm.perplexity(binary, test):.3f}")


def versus(theirs, command, library):
    ours = (f"{time:.2f} s ({theirs / time:.2f}x)" for time in (command, library))
    return "KenLM {:.2f} s, command {}, library {}".format(theirs, *ours)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("kenlm_bin", "english", "java"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        kenlm = KenLM(options.kenlm_bin, folder)
        check_agreement(kenlm, options.english, folder)
        write_token_files(options.java, folder)
        check_speed(kenlm, folder)


if __name__ == "__main__":
    main()
