"""What `stats`, `zipf`, `entropy` and `redundancy` return."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from astonish.core.errors import AstonishError
from astonish.core.frames import public_fields, table_of
from astonish.core.notebook import Result
from astonish.core.types import StrPath

if TYPE_CHECKING:
    from collections.abc import Callable

    import pyarrow
    from matplotlib.figure import Figure

Row = TypeVar("Row")


@dataclass(frozen=True, repr=False)
class Table(Result, Generic[Row]):
    """Measurements of a corpus."""

    parts = ("results",)

    results: list[Row]
    skipped: dict[str, int]
    warnings: list[str] = field(default_factory=list)
    drawing: "Callable[[list[Any], StrPath | None], Figure] | None" = field(
        default=None, repr=False, compare=False
    )

    def __repr__(self) -> str:
        languages = ", ".join(dict.fromkeys(getattr(row, "language", "") for row in self.results))
        return f"Table({len(self.results):,} of {type(self.results[0]).__name__}, for {languages})"

    def plot(self, path: StrPath | None = None) -> "Figure":
        """The results as a figure, which is also written if there is a path."""
        if self.drawing is None:
            raise AstonishError("only `zipf`, and `entropy` of tokens, have a plot")
        return self.drawing(self.results, path)

    def _table(self, part: str) -> "pyarrow.Table":
        rows = (one for row in self.results for one in getattr(row, "beside", None) or [row])
        return table_of(
            {name: cell for name, cell in public_fields(row).items() if name != "beside"} for row in rows
        )
