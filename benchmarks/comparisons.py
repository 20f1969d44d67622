"""How often `compare` finds a difference: python benchmarks/comparisons.py SOURCE LANGUAGE

Each trial draws functions from the folder SOURCE and deals them into two groups at random. There it should
find a difference one time in twenty. Some trials then plant one, by renaming a variable in the second group.
"""

import argparse
import re
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import astonish
from astonish.core.jobs import run_all
from astonish.corpus.blocks import in_functions, within_limit
from astonish.corpus.layout import laid_out
from astonish.measures.comparison.results import views_of

DESIGNS = {"Random halves": 0.5, "A random fifth against the rest": 0.2}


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


def trials(functions, options, design, count):
    for seed in range(count):
        random = np.random.default_rng([seed, len(design)])
        drawn = [
            functions[index] for index in random.choice(len(functions), options.functions, replace=False)
        ]
        cut = int(len(drawn) * DESIGNS.get(design, 0.5))
        first, second = drawn[cut:], drawn[:cut]
        if design not in DESIGNS:
            second = [renamed(code, random) for code in (first if "paired" in design else second)]
        yield first, second, seed, "paired" in design


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("language")
    parser.add_argument("--functions", type=int, default=200)
    parser.add_argument("--trials", type=int, default=200)
    options = parser.parse_args()
    corpus = astonish.load_corpus(options.source, options.language).corpora[options.language]
    corpus = in_functions(corpus).without_duplicates()
    functions = [text for text, _ in laid_out(corpus.take(np.flatnonzero(within_limit(corpus, 500))))]
    few = max(options.trials // 10, 1)
    print("| Groups | Trials | Found on all tokens | At equal length | On content tokens |")
    for design, count in (
        dict.fromkeys(DESIGNS, options.trials) | {"Planted": few, "Planted, paired": few}
    ).items():
        found = list(
            run_all(partial(is_found, options.language), trials(functions, options, design, count), None)
        )
        print(
            f"| {design} | {count} | {' | '.join(f'{share:.1%}' for share in np.mean(found, axis=0))} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
