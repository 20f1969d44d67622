"""A part of a corpus that fits the machine."""

from collections import Counter

import numpy as np

from astonish.core.build import digest
from astonish.core.errors import AstonishError
from astonish.corpus.arrays import Corpus
from astonish.corpus.discovery import Found

_LARGEST_FILE, _FILES_PER_FOLDER = (
    20_000,
    60,
)  # one table of data, or one huge folder, would outweigh the rest


def sampled(corpus: Corpus, tokens: int | None, random: np.random.Generator) -> Corpus:
    """Whole files, folder by folder in random order, so that a file keeps its neighbours."""
    if tokens is not None and tokens < 1:
        raise AstonishError(f"a sample must have at least 1 token, not {tokens}")
    if tokens is None or len(corpus.tokens) <= tokens:
        return corpus
    lengths = np.diff(corpus.starts)
    folders: dict[str, list[list[int]]] = {}
    for file in corpus.by_file():
        if lengths[file].sum() < _LARGEST_FILE:
            name = corpus.entries[file[0]].file
            folders.setdefault(name.rpartition("/")[0] if "/" in name else name, []).append(file)
    groups = list(folders.values())
    order = [groups[number] for number in random.permutation(len(groups))]
    files = [file for group in order for file in group[:_FILES_PER_FOLDER]]
    files += [file for group in order for file in group[_FILES_PER_FOLDER:]]
    fitting = np.searchsorted(np.cumsum([lengths[file].sum() for file in files]), tokens, "right")
    if not fitting:
        raise AstonishError(f"no file fits in a sample of {tokens:,} tokens")
    return corpus.take(sorted(index for file in files[:fitting] for index in file)).compact()


def some_folders(found: list[Found], most_bytes: int) -> list[Found]:
    """For each language, files up to about that size, folder by folder in an order set by their names."""
    used: Counter[str] = Counter()
    chosen = set()
    for file in sorted(found, key=lambda file: digest(file.path.rpartition("/")[0])):
        if used[file.language] < most_bytes:
            used[file.language] += min(
                file.file.stat().st_size, most_bytes // 20
            )  # one table is not the corpus
            chosen.add(file)
    return [file for file in found if file in chosen]
