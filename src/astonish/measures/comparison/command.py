"""Comparing groups of code under one model that favours none of them."""

from collections.abc import Sequence
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np

from astonish.core.arrays import Array
from astonish.core.build import digest
from astonish.core.errors import AstonishError, check_choice
from astonish.core.progress import Progress, silent
from astonish.core.types import StrPath
from astonish.corpus.arrays import Corpus
from astonish.corpus.loading import Code, Reading
from astonish.measures.comparison.differences import Sample, describe, difference
from astonish.measures.comparison.groups import Groups, Request, read_groups
from astonish.measures.comparison.results import Comparison
from astonish.measures.families import in_families
from astonish.measures.independence import bits_held_out, if_too_little
from astonish.models.catalogue import chosen_scorer
from astonish.models.protocol import Model, Scorer, Spec

_MOST_LEARNED = 3_000_000  # tokens, from all groups together


def compare(
    *sources: Code,
    by: str | None = None,
    pair: str | None = None,
    group: str | None = None,
    column: str | Sequence[str] = (),
    model: Model | StrPath | None = None,
    unknown: str = "spell",
    language: Reading = None,
    repository: StrPath = ".",
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Comparison:
    """Say whether some code is more natural than other code.

    Give two or more folders, files, revisions of `repository`, tables or lists of snippets, or a dictionary
    of them by name. Or give one table, with `by` as the column that names each row's group, or with several
    names in `column`. Rows with one value in the column `pair` are versions of one thing, and count only
    where both groups have one. Those with one value in `group` merely belong together.

    With no model, or the name of one, it is fitted to an equal amount of each group, and scores each file or
    row without having seen it, its partners or its near-copies.
    """
    check_choice("unknown", unknown, ("spell", "single"))
    if pair and group:
        raise AstonishError("give a column of pairs or a column of groups, but not both")
    chosen = chosen_scorer(model, seed, progress)
    known = None if isinstance(chosen, Spec) else chosen.language
    request = Request(
        columns=[column] if isinstance(column, str) else column,
        by=by,
        pair=pair,
        group=group,
        language=language or known,
        assumed_language=known,
        repository=Path(repository),
        jobs=jobs,
        progress=progress,
    )
    groups = read_groups(sources, request)
    if groups.are_paired:
        _drop_unpaired(groups)
    if not isinstance(chosen, Spec):
        _drop_learned(groups, chosen)
    whole = Corpus.join(list(groups.corpora.values())).compact()
    edges = np.cumsum([0, *map(len, groups.corpora.values())])
    members = [np.arange(start, end) for start, end in pairwise(edges)]
    if isinstance(chosen, Spec):
        families, doubts = in_families(whole)
        groups.warnings += doubts
        learned = families.take(_equal_shares(families, members, seed))
        groups.warnings += if_too_little(learned)
        bits = bits_held_out(chosen, families, learned, unknown == "spell", progress).total
    else:
        bits = chosen.bits(whole, None, unknown == "spell", jobs).total
    if not np.isfinite(bits).all():
        raise AstonishError("the model holds some tokens impossible; use one with smoothing")

    unit = _units(whole)
    samples = {
        name: Sample.of(
            corpus, bits[whole.starts[own[0]] : whole.starts[own[-1] + 1]].astype(float), unit[own]
        )
        for (name, corpus), own in zip(groups.corpora.items(), members, strict=True)
    }
    return Comparison(
        model=chosen.name if isinstance(chosen, Spec) else chosen.spec.name,
        language=whole.language,
        groups=[describe(name, sample, seed) for name, sample in samples.items()],
        differences=[
            difference((first, second), samples[first], samples[second], groups.are_paired, seed)
            for first, second in combinations(samples, 2)
        ],
        skipped=dict(sorted((+groups.skipped).items())),
        warnings=groups.warnings,
    )


def _units(corpus: Corpus) -> Array:
    """For each document, the number of its file or pair, in an order that their content decides."""
    content: dict[str, str] = {}
    for entry in corpus.entries:
        content[entry.group] = min(entry.digest, content.get(entry.group, entry.digest))
    number = {unit: place for place, unit in enumerate(sorted(content, key=content.__getitem__))}
    return np.array([number[entry.group] for entry in corpus.entries])


def _drop_unpaired(groups: Groups) -> None:
    holders: dict[str, set[str]] = {}
    for name, corpus in groups.corpora.items():
        for entry in corpus.entries:
            holders.setdefault(entry.group, set()).add(name)
    for name, corpus in groups.corpora.items():
        kept = [index for index, entry in enumerate(corpus.entries) if len(holders[entry.group]) > 1]
        _keep(groups, name, kept, "without a partner", f"no row of {name} has a partner in another group")


def _drop_learned(groups: Groups, model: Scorer) -> None:
    """Leave out what the model was trained on, where its file tells."""
    if model.language not in (None, language := next(iter(groups.corpora.values())).language):
        raise AstonishError(f"the model is for {model.language}, and the code is {language}")
    for name, corpus in groups.corpora.items():
        kept = [index for index, entry in enumerate(corpus.entries) if entry.digest not in model.digests]
        problem = f"the model was trained on {name}, and so favours it; leave out the model"
        _keep(
            groups, name, kept if 2 * len(kept) > len(corpus) else [], "in the model's training code", problem
        )
    groups.warnings.append(
        "A trained model favours code like its training code. Without one, every group teaches equally."
    )


def _keep(groups: Groups, name: str, kept: list[int], reason: str, problem: str) -> None:
    if not kept:
        raise AstonishError(problem)
    groups.skipped[reason] += len(groups.corpora[name]) - len(kept)
    groups.corpora[name] = groups.corpora[name].take(kept)


def _equal_shares(families: Corpus, members: list[Array], seed: int) -> list[int]:
    """The documents to learn from: about as many tokens of each group as the smallest has."""
    lengths = np.diff(families.starts)
    share = min(_MOST_LEARNED // len(members), *(int(lengths[own].sum()) for own in members))
    chosen = []
    for own in members:
        room, entries = share, families.entries
        # Every group draws in the same order, so partners tend to be drawn together.
        for index in sorted(own.tolist(), key=lambda n: (digest(seed, entries[n].group), entries[n].digest)):
            if lengths[index] <= room + share // 20:
                chosen.append(index)
                room -= lengths[index]
            if room <= 0:
                break
    return chosen or [int(lengths.argmin())]
