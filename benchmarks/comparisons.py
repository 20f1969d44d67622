"""How often `compare` finds a difference: python benchmarks/comparisons.py SOURCE LANGUAGE

Each trial draws functions from the folder SOURCE and deals them into two groups at random. There it should
find a difference one time in twenty. Some trials then plant one, by renaming a variable in the second group.
"""

import argparse
import re
from collections import Counter
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

import astonish
from astonish.core.jobs import run_all
from astonish.corpus.blocks import in_functions, within_limit
from astonish.corpus.layout import laid_out
from astonish.measures.comparison.results import views_of


class Design(NamedTuple):
    share: float = 0.5  # of the functions, in the second group
    functions: int = 200
    trials: int = 200
    is_planted: bool = False
    is_paired: bool = False


DESIGNS = {
    "Random halves": Design(),
    "A random fifth against the rest": Design(share=0.2),
    "Planted": Design(trials=20, is_planted=True),
    "Planted, in more functions": Design(functions=2000, trials=20, is_planted=True),
    "Planted, paired": Design(trials=20, is_planted=True, is_paired=True),
}


def renamed(code, random):
    """With the commonest lower-case name that is neither called nor a member spelled at random."""
    names = Counter(re.findall(r"(?<![.\w])([a-z]\w*)(?=\s*[,;)=.\[])", code))
    new = "".join(random.choice(list("abcdefghijklmnopqrstuvwxyz"), 8))
    return re.sub(rf"\b{names.most_common(1)[0][0]}\b", new, code) if names else code


def is_found(language, trial):
    """For all tokens, equal length and content tokens: whether the interval leaves out 0."""
    first, second, seed, is_paired = trial
    with threadpool_limits(1):
        if is_paired:
            result = astonish.compare(
                {"a": first, "b": second}, column=["a", "b"], language=language, seed=seed
            )
        else:
            result = astonish.compare(first, second, language=language, seed=seed)
    return [not gap.low <= 0 <= gap.high for gap in views_of(result.differences[0]).values()]


def trials(functions, name):
    design = DESIGNS[name]
    for seed in range(design.trials):
        random = np.random.default_rng([seed, len(name)])
        drawn = [functions[index] for index in random.choice(len(functions), design.functions, replace=False)]
        cut = int(len(drawn) * design.share)
        first, second = drawn[cut:], drawn[:cut]
        if design.is_planted:
            second = [renamed(code, random) for code in (first if design.is_paired else second)]
        yield first, second, seed, design.is_paired


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("language")
    parser.add_argument("--only", nargs="+", choices=DESIGNS)
    options = parser.parse_args()
    corpus = astonish.load_corpus(options.source, options.language).corpora[options.language]
    corpus = in_functions(corpus).without_duplicates()
    functions = [text for text, _ in laid_out(corpus.take(np.flatnonzero(within_limit(corpus, 500))))]
    print("| Groups | Functions | Trials | Found on all tokens | At equal length | On content tokens |")
    for name in options.only or DESIGNS:
        found = list(run_all(partial(is_found, options.language), trials(functions, name), None))
        shares = " | ".join(f"{share:.1%}" for share in np.mean(found, axis=0))
        print(f"| {name} | {DESIGNS[name].functions:,} | {len(found)} | {shares} |", flush=True)


if __name__ == "__main__":
    main()
