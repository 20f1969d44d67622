"""Families: documents that must not teach each other, because they are near-copies or belong together."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Indel
from scipy.cluster.hierarchy import DisjointSet

from astonish.core.arrays import Array, compiled
from astonish.core.text import counted
from astonish.corpus.arrays import Corpus, Entry
from astonish.corpus.vocabulary import numbered
from astonish.measures.windows import hash_runs, window_starts
from astonish.syntax.code import Category

# Two documents are near-copies if they share, in order, this much of their tokens and of their content
# tokens;
_ALIKE, _ALIKE_IN_CONTENT = 0.7, 0.5
# or, unless they are short, this much once variables have no names, or one has this much of the other's runs.
_ALIKE_RENAMED, _CONTAINED, _SHORT = 0.9, 0.6, 20
_RENAMING_COST = 0.1  # in likeness
_RUN, _RENAMED_RUN = 3, 7  # tokens in the runs by which candidates are found
_CANDIDATES, _COMPARED_TOKENS = 4, 20_000  # for each document
_HOLDERS = 6  # that are remembered for each run
# Looser links than this may not chain into a family of over a fifth of the documents, or of over ten.
_CLOSE, _LARGEST_SHARE, _LARGEST_SIZE = 0.85, 0.2, 10
_IDIOM_SHARE = 0.8  # what nearly all of many documents have in common is the corpus's idiom, and no copy
_ACCESSORS = (b".", b"->", b"::", b"?.")

_Link = tuple[float, int, int]  # how alike two documents are, and their places


def in_families(corpus: Corpus) -> tuple[Corpus, list[str]]:
    """The corpus with each document's family as its `group`, and any warning.

    Its file is named after the family too, in a folder only if it has a context. No name depends on the
    order.
    """
    entries = corpus.entries
    order = sorted(
        {entry.digest: index for index, entry in enumerate(entries)}.values(), key=lambda n: entries[n].digest
    )
    links = [(alike, order[one], order[other]) for alike, one, other in _near_copies(corpus.take(order))]
    links.sort(key=lambda link: -link[0])
    families = _linked(entries, links, _CLOSE)
    if len(entries) > _LARGEST_SIZE and max(map(len, families.subsets())) > _IDIOM_SHARE * len(entries):
        families = _linked(entries, links, np.inf)
    name_of: dict[int, str] = {}
    for index in order:
        name_of.setdefault(families[index], entries[index].digest)
    names = [name_of[families[index]] for index in range(len(entries))]
    named = [
        entry._replace(group=name, file=f"/{entry.context}/{name}" if entry.context else name)
        for entry, name in zip(entries, names, strict=True)
    ]
    return replace(corpus, entries=named), _warnings(families, links)


def _linked(entries: list[Entry], links: list[_Link], always: float) -> DisjointSet:
    """Join what belongs together, and then near-copies. Those less alike than `always` must find room."""
    families = DisjointSet(range(len(entries)))
    first: dict[tuple[str, str], int] = {}
    for index, entry in enumerate(entries):
        for bond in (("file", entry.file), ("tokens", entry.digest), ("group", entry.group)):
            if bond[1] and first.setdefault(bond, index) != index:
                families.merge(first[bond], index)
    room = max(_LARGEST_SIZE, _LARGEST_SHARE * len(entries))
    for alike, one, other in links:
        if alike >= always or families.subset_size(one) + families.subset_size(other) <= room:
            families.merge(one, other)
    return families


def _warnings(families: DisjointSet, links: list[_Link]) -> list[str]:
    """Say how many documents have a near-copy in another family, if any have."""
    if all(families.connected(one, other) for _, one, other in links):
        return []
    chains = DisjointSet({index for _, *pair in links for index in pair})
    for _, one, other in links:
        chains.merge(one, other)
    parted = sum(len(chain) for chain in chains.subsets() if len({families[index] for index in chain}) > 1)
    return [
        f"Up to {counted(parted, 'row or file', 'rows or files')} may have learned from a similar one, since "
        "keeping them all apart would leave too little to learn from. To decide that yourself, give --group."
    ]


def without_relatives(train: Corpus, test: Corpus) -> Corpus:
    """The training documents that are in no family with a tested one."""
    entries = in_families(Corpus.join([train, test]))[0].entries
    tested = {entry.group for entry in entries[len(train) :]}
    return train.take(
        [index for index, entry in enumerate(entries[: len(train)]) if entry.group not in tested]
    )


def _near_copies(corpus: Corpus) -> Iterator[_Link]:
    """Find the pairs of near-copies."""
    tokens, is_content = corpus.tokens, corpus.counted(content_only=True)
    spans = [
        slice(start, min(end - 1, start + _COMPARED_TOKENS))
        for start, end in pairwise(corpus.starts.tolist())
    ]
    sizes = (np.diff(corpus.starts) - 1).tolist()
    for one, other, shared in _candidates(corpus, tokens, _RUN):
        a, b, shorter = spans[one], spans[other], min(sizes[one], sizes[other])
        alike = _likeness(tokens[a], tokens[b], _ALIKE)
        if alike and _likeness(tokens[a][is_content[a]], tokens[b][is_content[b]], _ALIKE_IN_CONTENT):
            yield alike, one, other
        elif shorter >= _SHORT and shared >= _CONTAINED * shorter:
            yield _CONTAINED, one, other
    renamed = _without_variable_names(corpus)
    for one, other, _ in _candidates(corpus, renamed, _RENAMED_RUN):
        is_long = min(sizes[one], sizes[other]) >= _SHORT
        if is_long and (alike := _likeness(renamed[spans[one]], renamed[spans[other]], _ALIKE_RENAMED)):
            yield alike - _RENAMING_COST, one, other


def _likeness(ours: Array, theirs: Array, least: float) -> float:
    """The share of their tokens that two sequences have in common, in order; 0 if it is under `least`."""
    if 2 * min(len(ours), len(theirs)) < least * (len(ours) + len(theirs)):
        return 0.0
    return Indel.normalized_similarity(ours.tolist(), theirs.tolist(), score_cutoff=least - 1e-6)


def _without_variable_names(corpus: Corpus) -> Array:
    """The tokens, with one number for every name that is neither a member nor called."""
    words, tokens = corpus.vocabulary, corpus.tokens
    is_member = np.isin(np.roll(tokens, 1), words.numbers_of(_ACCESSORS))
    is_kept = is_member | np.isin(np.roll(tokens, -1), words.numbers_of([b"("]))
    return np.where((corpus.category == Category.NAME.value) & ~is_kept, len(words), tokens)


def _candidates(corpus: Corpus, symbols: Array, length: int) -> list[list[int]]:
    """Pairs of documents that may be alike, and how many runs of that length speak for each."""
    starts = window_starts(corpus, length)
    runs, distinct, _ = numbered(hash_runs(symbols.astype(np.uint64), starts, length))
    found: list[list[int]] = _most_shared(
        runs, np.searchsorted(starts, corpus.starts), len(distinct)
    ).tolist()
    return found


@compiled
def _most_shared(runs: Array, starts: Array, distinct: int) -> Array:
    """Find, for each document, the earlier ones that share the most runs with it.

    Each run votes for the last few documents that had it, so the work grows only with the corpus.
    """
    documents = len(starts) - 1
    holders, uses = np.full((distinct, _HOLDERS), -1, np.int32), np.zeros(distinct, np.int32)
    votes, voted = np.zeros(documents, np.int64), np.empty(documents, np.int64)
    pairs, count = np.empty((_CANDIDATES * documents, 3), np.int64), 0
    for document in range(documents):
        others = 0
        for run in runs[starts[document] : starts[document + 1]]:
            if holders[run, (uses[run] - 1) % _HOLDERS] == document:
                continue
            for other in holders[run, : uses[run]]:
                if not votes[other]:
                    voted[others] = other
                    others += 1
                votes[other] += 1
            holders[run, uses[run] % _HOLDERS] = document
            uses[run] += 1
        for _ in range(min(_CANDIDATES, others)):
            best = voted[0]
            for other in voted[:others]:
                best = other if votes[other] > votes[best] else best
            pairs[count, 0], pairs[count, 1], pairs[count, 2] = document, best, votes[best]
            votes[best] = 0
            count += 1
        for other in voted[:others]:
            votes[other] = 0
    return pairs[:count]
