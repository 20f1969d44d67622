"""Syntactic redundancy, after Gabel and Su: how much of a project also occurs elsewhere."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

from astonish.core.arrays import Array, compiled
from astonish.core.errors import AstonishError
from astonish.core.jobs import worker_count
from astonish.core.progress import Progress, silent
from astonish.corpus.arrays import Corpus
from astonish.corpus.loading import Code, load_corpus
from astonish.corpus.vocabulary import END
from astonish.measures.table import Table
from astonish.measures.windows import hash_runs, window_starts
from astonish.syntax.code import Category

WINDOWS = (6, 20, 35, 77, 120)
MAX_DISTANCE = 4
_BLOCKS = MAX_DISTANCE + 1  # so at least one block of a match is exact
_EXACT_WORK = 2e10  # the project's tokens times the corpus's
_DEFAULT_SAMPLE = 2000
_SIEVE_BITS = 20
_Z_95 = 1.959964
_SKETCHED = 21  # tokens, at three bits each


@dataclass(frozen=True)
class Redundancy:
    language: str
    window: int
    abstraction: str  # "none" or "renamed"
    distance: int
    redundancy: float  # a share of the project's tokens
    low: float  # its 95% confidence interval
    high: float
    tokens: int  # looked at
    exact: bool


def redundancy(
    path: Code,
    against: Code,
    *,
    windows: Sequence[int] = WINDOWS,
    sample: int | None = None,
    column: str | None = None,
    language: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Table[Redundancy]:
    """The share of tokens in some window that `against` also has, within each Hamming distance.

    `sample` is how many tokens to look at; 0 is all. By default, all of a small input and 2,000 of a large.
    Copies of the project's own files do not count.
    """
    if min(windows, default=0) < _BLOCKS or (sample or 0) < 0:
        raise AstonishError(f"a window needs at least {_BLOCKS} tokens, and a sample cannot be negative")
    loaded = load_corpus(path, language, column=column, jobs=jobs, progress=progress)
    project, warnings = loaded.only()
    elsewhere = load_corpus(
        against, language, column=column, assumed_language=project.language, jobs=jobs, progress=progress
    ).corpora.get(project.language)
    if elsewhere is None:
        raise AstonishError(
            f"the project is in {project.language}, and there is none of that to compare it with"
        )
    others = elsewhere.without_copies_of(project)
    if len(others) < len(elsewhere):
        warnings.append(
            f"{len(elsewhere) - len(others):,} duplicate(s) of the project's own files do not count."
        )
    places = np.flatnonzero(project.tokens != END)
    if sample is None:
        sample = 0 if len(places) * len(others.tokens) <= _EXACT_WORK else _DEFAULT_SAMPLE
    exact = not 0 < sample < len(places)
    if not exact:
        places = np.sort(np.random.default_rng(seed).choice(places, sample, replace=False))
    cases = [(window, abstraction) for window in windows for abstraction in ("none", "renamed")]
    rows = []
    with ThreadPoolExecutor(worker_count(jobs)) as threads:
        for done, distances in enumerate(threads.map(partial(_distances, project, others, places), cases)):
            progress("Matching windows", done + 1, len(cases))
            for distance in range(MAX_DISTANCE + 1):
                share = float(np.mean(distances <= distance))
                low, high = (share, share) if exact else _wilson(share, len(places))
                rows.append(
                    Redundancy(
                        language=project.language,
                        window=cases[done][0],
                        abstraction=cases[done][1],
                        distance=distance,
                        redundancy=share,
                        low=low,
                        high=high,
                        tokens=len(places),
                        exact=exact,
                    )
                )
    return Table(rows, loaded.skipped, warnings)


def _wilson(share: float, size: int) -> tuple[float, float]:
    weight = _Z_95**2 / size
    margin = _Z_95 * (share * (1 - share) / size + weight / (4 * size)) ** 0.5
    return max((share + weight / 2 - margin) / (1 + weight), 0), min(
        (share + weight / 2 + margin) / (1 + weight), 1
    )


def _distances(project: Corpus, others: Corpus, places: Array, case: tuple[int, str]) -> Array:
    """For each chosen token, the least distance from a window around it to one elsewhere; 5 if over 4."""
    window, abstraction = case
    ours, theirs = _symbols(project, abstraction), _symbols(others, abstraction)
    starts = window_starts(project, window)
    covering = np.searchsorted(places, starts + window) > np.searchsorted(places, starts)
    starts = starts[covering]
    # Equal windows are looked at once, on both sides.
    _, first, same_as = np.unique(hash_runs(ours, starts, window), return_index=True, return_inverse=True)
    queries, candidates = starts[first], window_starts(others, window)
    whole, first = np.unique(hash_runs(theirs, candidates, window), return_index=True)
    candidates = candidates[first]
    best = np.where(np.isin(hash_runs(ours, queries, window), whole, assume_unique=True), 0, _BLOCKS)
    our_sketches, their_sketches = _sketches(ours, queries, window), _sketches(theirs, candidates, window)
    for block in range(_BLOCKS):
        offset, size = block * window // _BLOCKS, (block + 1) * window // _BLOCKS - block * window // _BLOCKS
        keys, wanted = hash_runs(theirs, candidates + offset, size), hash_runs(ours, queries + offset, size)
        order = _maybe_among(keys, wanted)
        order = order[np.argsort(keys[order])]
        low, high = np.searchsorted(keys[order], wanted), np.searchsorted(keys[order], wanted, "right")
        # Any match closer than `block` shares an earlier block, and has been found.
        floor = max(block, 1)
        _improve(
            best,
            floor,
            window,
            ours,
            queries,
            our_sketches,
            low,
            high,
            theirs,
            candidates[order],
            their_sketches[order],
        )
    distances = np.full(len(ours), _BLOCKS)
    for offset in range(window):
        distances[starts + offset] = np.minimum(distances[starts + offset], best[same_as])
    chosen: Array = distances[places]
    return chosen


def _maybe_among(keys: Array, wanted: Array) -> Array:
    """The places of the keys whose first bits are a wanted key's. Few need sorting then."""
    is_wanted = np.zeros(1 << _SIEVE_BITS, bool)
    is_wanted[wanted >> np.uint64(64 - _SIEVE_BITS)] = True
    return np.flatnonzero(is_wanted[keys >> np.uint64(64 - _SIEVE_BITS)])


def _symbols(corpus: Corpus, abstraction: str) -> Array:
    symbols: Array = corpus.vocabulary.hashes[corpus.tokens]
    if abstraction == "renamed":
        symbols[corpus.category == Category.NAME.value] = 1
    return symbols


@compiled
def _sketches(symbols: Array, starts: Array, window: int) -> Array:
    """Three bits of each of some tokens. Where two sketches differ, so do the windows."""
    sketches, count = np.zeros(len(starts), np.uint64), min(window, _SKETCHED)
    for run in range(len(starts)):
        for token in range(count):
            bits = symbols[starts[run] + token * window // count] >> np.uint64(61)
            sketches[run] = sketches[run] << np.uint64(3) | bits
    return sketches


@compiled
def _improve(
    best: Array,
    floor: int,
    window: int,
    ours: Array,
    queries: Array,
    our_sketches: Array,
    low: Array,
    high: Array,
    theirs: Array,
    candidates: Array,
    their_sketches: Array,
) -> None:
    for query in range(len(queries)):
        for candidate in range(low[query], high[query]):
            if best[query] <= floor:
                break
            different = our_sketches[query] ^ their_sketches[candidate]
            different = (different | different >> np.uint64(1) | different >> np.uint64(2)) & np.uint64(
                0x1249249249249249
            )
            for _ in range(best[query] - 1):
                different &= different - np.uint64(1)  # drops one difference
            if not different:
                distance = 0
                for offset in range(window):
                    distance += ours[queries[query] + offset] != theirs[candidates[candidate] + offset]
                best[query] = min(best[query], distance)
