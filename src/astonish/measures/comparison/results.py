"""What `compare` returns."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from astonish.core.arrays import Array
from astonish.core.frames import public_fields, table_of
from astonish.core.notebook import Result, html_note, html_table
from astonish.core.types import StrPath

if TYPE_CHECKING:
    import pyarrow
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Group:
    name: str
    files: int  # or rows
    tokens: int
    bits_per_token: float
    low: float | None  # its 95% interval; None with too few files to resample
    high: float | None
    content_bits_per_token: float | None
    each: Array = field(repr=False, compare=False)  # each file's bits a token


@dataclass(frozen=True)
class Gap:
    """The second group's bits a token, less the first's."""

    difference: float | None
    low: float | None
    high: float | None
    p_value: float | None
    effect_size: float | None  # Cohen's d, of the files' bits a token; for pairs, of their differences


@dataclass(frozen=True)
class Kind:
    """One kind of token's part in a difference."""

    kind: str
    difference: float  # the kinds' add up to the whole
    first_share: float  # of the group's tokens
    second_share: float
    first_bits: float | None  # for a token of this kind
    second_bits: float | None


@dataclass(frozen=True)
class Difference:
    """The second group's bits a token, less the first's. Below 0, the second is the more natural."""

    first: str
    second: str
    difference: float
    low: float | None
    high: float | None
    p_value: float | None
    effect_size: float | None
    pairs: int | None  # None unless the groups are paired
    equal_length: Gap
    content: Gap
    kinds: list[Kind]  # the largest first

    @property
    def verdict(self) -> str:
        """The finding, in a sentence."""
        if self.low is None or self.high is None:
            return (
                f"There are too few files or pairs to tell whether {self.second} differs from {self.first}."
            )
        if self.low <= 0 <= self.high:
            return f"No clear difference between {self.first} and {self.second}: the 95% interval holds 0."
        more, less = (self.second, self.first) if self.difference < 0 else (self.first, self.second)
        verdict = f"{more} is more natural than {less}, by {abs(self.difference):.3f} bits a token."
        low, high = self.equal_length.low, self.equal_length.high
        if low is not None and high is not None and (low <= 0 if self.difference > 0 else high >= 0):
            verdict += " At equal length that does not hold, so length may account for it."
        return verdict


@dataclass(frozen=True, repr=False)
class Comparison(Result):
    parts = ("differences", "groups", "kinds")

    model: str
    language: str
    groups: list[Group]
    differences: list[Difference]
    skipped: dict[str, int]
    warnings: list[str]

    def plot(self, path: StrPath | None = None) -> "Figure":
        """The groups, their differences and the kinds of token, as a figure.

        With a path it is also written.
        """
        from astonish.measures.comparison.plot import plot_comparison

        return plot_comparison(self, path)

    def _table(self, part: str) -> "pyarrow.Table":
        if part == "kinds":
            pairs = ((one, kind) for one in self.differences for kind in one.kinds)
            return table_of(
                {"first": one.first, "second": one.second} | public_fields(kind) for one, kind in pairs
            )
        table = super()._table(part)
        return table.drop_columns("kinds") if part == "differences" else table

    def _repr_html_(self) -> str:
        views = (
            {"first": one.first, "second": one.second, "measured": view, **public_fields(gap)}
            for one in self.differences
            for view, gap in views_of(one).items()
        )
        verdicts = "".join(html_note(one.verdict) for one in self.differences[:10])
        return (
            verdicts + html_table(self.to_arrow("groups")) + html_table(table_of(views)) + self._notes_html()
        )


def views_of(one: Difference) -> dict[str, Gap]:
    """The three ways in which a difference is measured, by their names for people."""
    whole = Gap(one.difference, one.low, one.high, one.p_value, one.effect_size)
    return {"all tokens": whole, "equal length": one.equal_length, "content tokens": one.content}
