"""How much of everything a study takes."""

from dataclasses import dataclass

PAPER_LIMITS = (*range(20, 36), 40, 50, 60)


@dataclass(frozen=True)
class Preset:
    """None means all."""

    source_bytes: int | None  # that are parsed, of each corpus
    tokens: int | None  # of functions, for the models, in each language
    limits: tuple[int, ...]
    tested_folds: int  # of the five, in Table 2
    commits: int | None  # the first so many on the main line


PRESETS = {
    "quick": Preset(3_000_000, 40_000, (20, 30, 40, 60), 1, 1500),
    "standard": Preset(None, 500_000, PAPER_LIMITS, 1, None),
    "full": Preset(None, None, PAPER_LIMITS, 5, None),
}
