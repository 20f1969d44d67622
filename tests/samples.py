"""Small corpora built in code."""

import random

from astonish.corpus.arrays import Corpus, Entry
from astonish.corpus.encoding import encode_code, encode_text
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
