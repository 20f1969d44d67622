"""Scoring the rows of a table so that none learns from another unless the user says so."""

from collections.abc import Iterable

import numpy as np

from astonish.core.progress import Progress
from astonish.corpus.arrays import Corpus
from astonish.corpus.folds import DEFAULT_FOLDS
from astonish.corpus.vocabulary import ranges
from astonish.models.protocol import Bits, Scorer, Spec

_ENOUGH_TO_LEARN_FROM = 2000  # tokens


def bits_of_rows(model: Scorer, rows: Corpus, project: Corpus | None, spell: bool, jobs: int | None) -> Bits:
    """Score each row by a trained model and itself, and by the other rows of its context if it has one."""
    if model.spec.is_ngram or model.spec.is_pretrained or not any(entry.context for entry in rows.entries):
        return model.bits(rows, project, spell, jobs)
    contexts: dict[str, list[int]] = {}
    for index, entry in enumerate(rows.entries):
        contexts.setdefault(entry.context, []).append(index)
    parts = []
    for context, members in contexts.items():
        part = rows.take(members).compact()
        if context:
            part = part.with_files(f"/context/{_file_name(entry.group, entry.row)}" for entry in part.entries)
        parts.append((members, model.bits(part, part if context else project, spell, jobs)))
    return gathered(rows, parts)


def _file_name(group: str, row: int) -> str:
    """The rows of a group share a file, whose documents never see each other."""
    return f"group {group.encode().hex()}" if group else f"row {row}"


def bits_held_out(spec: Spec, families: Corpus, learned: Corpus, spell: bool, progress: Progress) -> Bits:
    """Fit a model to `learned`, and score each document of `families` as if its family had not been there.

    Both come from `in_families`. Documents are taken in an order that their content decides.
    """
    from astonish.models.mixture.model import MixtureModel

    learned = learned.take(_by_content(learned)).without_duplicates()
    order = _by_content(families)
    names = sorted({entry.group for entry in families.entries})
    if len(names) == 1 or not any(entry.context for entry in families.entries):
        model = MixtureModel.fit(spec, learned, progress)
        return gathered(
            families, [(order, model.bits_left_out(families.take(order), learned, spell, progress))]
        )
    # A family may lie in several contexts, and so cannot be left out as one file is.
    fold_of = {name: number % DEFAULT_FOLDS for number, name in enumerate(names)}
    parts = []
    for fold in range(min(DEFAULT_FOLDS, len(names))):
        tested = [index for index in order if fold_of[families.entries[index].group] == fold]
        rest = learned.take([n for n, entry in enumerate(learned.entries) if fold_of[entry.group] != fold])
        model = MixtureModel.fit(spec, rest, progress)
        parts.append((tested, model.bits(families.take(tested), rest, spell)))
    return gathered(families, parts)


def if_too_little(learned: Corpus) -> list[str]:
    """A warning, if a model that is fitted to this has little to go by."""
    if learned.counted_tokens >= _ENOUGH_TO_LEARN_FROM:
        return []
    return [
        f"With no model given, one was fitted to only {learned.counted_tokens:,} tokens. "
        "For lower and steadier bits, give a trained model."
    ]


def _by_content(corpus: Corpus) -> list[int]:
    entries = corpus.entries
    return sorted(range(len(entries)), key=lambda index: (entries[index].group, entries[index].digest))


def gathered(corpus: Corpus, parts: Iterable[tuple[list[int], Bits]]) -> Bits:
    """The bits of a corpus, from those of some of its documents at a time."""
    tokens, structure = np.zeros(len(corpus.tokens)), None
    lengths = np.diff(corpus.starts)
    for members, bits in parts:
        places = ranges(corpus.starts[members], lengths[members])
        tokens[places] = bits.tokens
        if bits.structure is not None:
            structure = np.zeros(len(tokens)) if structure is None else structure
            structure[places] = bits.structure
    return Bits(tokens, structure)
