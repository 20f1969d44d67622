"""From the bits of two groups' tokens to how the groups differ."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from astonish.core.arrays import Array
from astonish.core.errors import AstonishError
from astonish.corpus.arrays import Corpus
from astonish.corpus.vocabulary import ranges
from astonish.measures.comparison.intervals import NOISE, Estimate, estimate
from astonish.measures.comparison.results import Difference, Gap, Group, Kind
from astonish.syntax.code import Category

_SECOND_LESS_FIRST = np.array([-1.0, 1.0])


@dataclass(frozen=True)
class Sample:
    """One group's counted tokens, document by document."""

    bits: Array
    category: Array
    lengths: Array  # for each document
    unit: Array  # for each document, the number of the file or pair that it is resampled with

    @classmethod
    def of(cls, corpus: Corpus, bits: Array, unit: Array) -> "Sample":
        counted = corpus.counted()
        return cls(
            bits[counted],
            corpus.category[counted],
            np.add.reduceat(counted, corpus.starts[:-1], dtype=int),
            unit,
        )

    @cached_property
    def document(self) -> Array:
        return np.arange(len(self.lengths)).repeat(self.lengths)

    @property
    def is_content(self) -> Array:
        found: Array = self.category >= Category.NAME.value
        return found

    def cut_to(self, lengths: Array) -> "Sample":
        """Only the first tokens of each document. A document cut to none is dropped."""
        lengths = np.minimum(lengths, self.lengths)
        kept = ranges(self.lengths.cumsum() - self.lengths, lengths)
        return Sample(self.bits[kept], self.category[kept], lengths[lengths > 0], self.unit[lengths > 0])

    def content(self) -> "Sample":
        chosen = self.is_content
        lengths = np.bincount(self.document[chosen], minlength=len(self.lengths))
        return Sample(self.bits[chosen], self.category[chosen], lengths[lengths > 0], self.unit[lengths > 0])

    def by_unit(self, units: int) -> tuple[Array, Array]:
        """The bits and the tokens of each unit."""
        return np.bincount(self.unit[self.document], self.bits, units), np.bincount(
            self.unit, self.lengths, units
        )

    def rates(self) -> Array:
        """Each document's bits a token."""
        rates: Array = np.bincount(self.document, self.bits) / self.lengths
        return rates


def describe(name: str, sample: Sample, seed: int) -> Group:
    bits, tokens = sample.by_unit(0)
    whole = _rounded(estimate(bits[:, None], tokens[:, None], np.ones(1), seed))
    content = sample.bits[sample.is_content]
    return Group(
        name=name,
        files=len(sample.lengths),
        tokens=len(sample.bits),
        bits_per_token=whole.value,
        low=whole.low and max(whole.low, 0.0),
        high=whole.high,
        content_bits_per_token=round(float(content.mean()), 6) if len(content) else None,
        each=sample.rates(),
    )


def difference(
    names: tuple[str, str], first: Sample, second: Sample, are_paired: bool, seed: int
) -> Difference:
    shared = np.intersect1d(first.unit, second.unit)
    if are_paired:
        if not len(shared):
            raise AstonishError(f"no pair has code in both {names[0]} and {names[1]}")
        first, second = (one.cut_to(one.lengths * np.isin(one.unit, shared)) for one in (first, second))
    has_pairs = 2 * len(shared) > min(len(np.unique(one.unit)) for one in (first, second))
    whole = _gap(first, second, has_pairs, seed)
    assert whole.difference is not None
    return Difference(
        first=names[0],
        second=names[1],
        difference=whole.difference,
        low=whole.low,
        high=whole.high,
        p_value=whole.p_value,
        effect_size=whole.effect_size,
        pairs=len(shared) if has_pairs else None,
        equal_length=_gap(*_at_equal_length(first, second, has_pairs), has_pairs, seed),
        content=_gap(first.content(), second.content(), has_pairs, seed),
        kinds=_kinds(first, second),
    )


def _gap(first: Sample, second: Sample, has_pairs: bool, seed: int) -> Gap:
    if not (len(first.bits) and len(second.bits)):
        return Gap(None, None, None, None, None)
    units = 1 + max(first.unit.max(), second.unit.max())
    bits, tokens = (
        np.column_stack(sums) for sums in zip(first.by_unit(units), second.by_unit(units), strict=True)
    )
    if has_pairs:
        both = (tokens > 0).all(axis=1)
        effect = _cohens_d((bits[both] / tokens[both]) @ _SECOND_LESS_FIRST)
    else:
        effect = _cohens_d(second.rates(), first.rates())
    return Gap(*_rounded(estimate(bits, tokens, _SECOND_LESS_FIRST, seed)), effect)


def _cohens_d(values: Array, others: Array | None = None) -> float | None:
    """The mean of the values, less that of any others, in standard deviations."""
    samples = [values] if others is None else [values, others]
    freedom = sum(len(sample) - 1 for sample in samples)
    if freedom < 1:
        return None
    spread = np.sqrt(sum(len(sample) * sample.var() for sample in samples) / freedom)
    shift = values.mean() - (0 if others is None else others.mean())
    if spread < 100 * NOISE:
        return 0.0 if abs(shift) < 100 * NOISE else None
    return round(float(shift / spread), 4)


def _at_equal_length(first: Sample, second: Sample, has_pairs: bool) -> tuple[Sample, Sample]:
    """Cut each document to its counterpart's length: its partner's, or that at the same rank by length.

    Later tokens are cheaper, since a model learns from a file as it reads, so longer files look more natural.
    """
    cuts = []
    for ours, theirs in ((first, second), (second, first)):
        # With no pairs, the whole group is the one set in which counterparts are sought.
        our_sets, their_sets = (one.unit if has_pairs else np.zeros_like(one.unit) for one in (ours, theirs))
        our_order, their_order = (
            np.lexsort((ours.lengths, our_sets)),
            np.lexsort((theirs.lengths, their_sets)),
        )
        sets = our_sets[our_order]
        our_first, our_end = (np.searchsorted(sets, sets, side) for side in ("left", "right"))
        their_first, their_end = (
            np.searchsorted(their_sets[their_order], sets, side) for side in ("left", "right")
        )
        rank = (np.arange(len(sets)) - our_first + 0.5) / (our_end - our_first)
        counterpart = np.minimum(
            their_first + (rank * (their_end - their_first)).astype(int), len(their_order) - 1
        )
        lengths = np.zeros(len(sets), int)
        lengths[our_order] = theirs.lengths[their_order[counterpart]] * (their_end > their_first)
        cuts.append(ours.cut_to(lengths))
    return cuts[0], cuts[1]


def _kinds(first: Sample, second: Sample) -> list[Kind]:
    counts, bits = (
        [
            np.bincount(one.category, one.bits if weighed else None, len(Category)).tolist()
            for one in (first, second)
        ]
        for weighed in (False, True)
    )
    kinds = []
    for kind in Category:
        shares = [count[kind] / sum(count) for count in counts]
        rates = [
            own[kind] / count[kind] if count[kind] else None for own, count in zip(bits, counts, strict=True)
        ]
        if any(shares):
            kinds.append(
                Kind(
                    kind=kind.name.lower(),
                    difference=round(shares[1] * (rates[1] or 0) - shares[0] * (rates[0] or 0), 6),
                    first_share=round(shares[0], 4),
                    second_share=round(shares[1], 4),
                    first_bits=rates[0] and round(rates[0], 4),
                    second_bits=rates[1] and round(rates[1], 4),
                )
            )
    return sorted(kinds, key=lambda kind: -abs(kind.difference))


def _rounded(found: Estimate) -> Estimate:
    """To six places, with no negative zero."""
    low, high, p_value = (None if number is None else round(number, 6) + 0.0 for number in found[1:])
    return Estimate(round(found.value, 6) + 0.0, low, high, p_value)
