"""A comparison, for the terminal."""

from collections.abc import Iterator

from astonish.core.text import counted, printable
from astonish.measures.comparison.results import Comparison, views_of
from astonish.report.measures import aligned


def comparison_lines(comparison: Comparison) -> Iterator[str]:
    yield f"Bits a token of {comparison.language}, by {printable(comparison.model)}. Fewer is more natural.\n"
    yield from aligned(
        ["Group", "Files or rows", "Tokens", "Bits a token", "95% interval", "On content tokens"],
        [
            (
                printable(g.name),
                g.files,
                g.tokens,
                g.bits_per_token,
                _interval(g.low, g.high),
                g.content_bits_per_token,
            )
            for g in comparison.groups
        ],
    )
    for one in comparison.differences:
        yield f"\n{printable(one.verdict)}"
        pairs = f", over {counted(one.pairs, 'pair')}" if one.pairs else ""
        yield from aligned(
            [
                printable(f"{one.second} less {one.first}{pairs}"),
                "Difference",
                "95% interval",
                "p",
                "Cohen's d",
            ],
            [
                (
                    f"  {view}",
                    _signed(gap.difference),
                    _interval(gap.low, gap.high),
                    _p(gap.p_value),
                    gap.effect_size,
                )
                for view, gap in views_of(one).items()
            ],
        )
        yield "  By kind of token: " + ", ".join(f"{kind.kind} {kind.difference:+.3f}" for kind in one.kinds)
    if len(comparison.differences) > 1:
        yield f"\nThe intervals do not allow for there being {len(comparison.differences)} comparisons."


def _signed(value: float | None) -> str | None:
    return None if value is None else f"{value:+.3f}"


def _interval(low: float | None, high: float | None) -> str | None:
    return None if low is None or high is None else f"{low:.3f} to {high:.3f}"


def _p(value: float | None) -> str | float | None:
    return "<0.001" if value is not None and value < 0.001 else value
