"""Small corpora built in code."""

import random

from astonish.corpus.arrays import Corpus, Entry
from astonish.corpus.encoding import encode_code
from astonish.corpus.text import encode_text
from astonish.syntax.source import Source


def code(*texts, language="python"):
    entries = (Entry(f"f{n}.py", f"/p/d{n % 2}/f{n}.py", "p", "", 0) for n in range(len(texts)))
    return Corpus.join(
        [encode_code(Source.of(t.encode()), language, e) for t, e in zip(texts, entries, strict=True)]
    )


def text(content):
    return encode_text(content.encode(), Entry("a.txt", "/a.txt", "p", "", 0))


def module(seed, functions=6):
    rng = random.Random(seed)
    return "".join(
        f"def {rng.choice(['get', 'put', 'find'])}_{seed}_{n}({name}):\n"
        f"    for index in range(len({name})):\n"
        f"        if {name}[index] {rng.choice(['>', '<'])} {rng.randrange(9)}:\n"
        f"            return {name}[index]\n\n"
        for n, name in enumerate(rng.choices(["items", "values", "rows"], k=functions))
    )


def write_project(folder, files=8):
    folder.mkdir(parents=True, exist_ok=True)
    for n in range(files):
        (folder / f"m{n}.py").write_text(module(n))
    return folder


def function(
    seed, statements=5, names=("rows", "items", "values", "parts", "cells", "words", "total", "size")
):
    """A function that is no near-copy of another seed's."""
    rng = random.Random(seed)
    forms = [
        "{0} = {1}.{3}({2})",
        "if {0} > {4}:\n        return {1}",
        "for {0} in {1}:\n        {2} += {3}({0})",
        "{0}[{4}] = {3}({1}, {2})",
        "while not {0}:\n        {1}.{3}()",
        "assert {0} is not None, {1}",
    ]
    calls = ["append", "find", "split", "merge", "count", "pop", "scale", "check", "load", "store"]
    body = [
        rng.choice(forms).format(*rng.sample(names, 3), rng.choice(calls), rng.randrange(50))
        for _ in range(statements)
    ]
    return f"def step_{seed}({', '.join(rng.sample(names, 2))}):\n    " + "\n    ".join(body) + "\n"
