"""Tables and figures as CSV files, as images, and together in one HTML page that needs no other file."""

import base64
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from astonish.core.git import as_unicode
from astonish.core.tables import write_csv
from astonish.core.text import printable
from astonish.report.measures import aligned, cell_text
from astonish.report.pages import render
from astonish.report.plots import plot_table

Row = Sequence[object]


@dataclass(frozen=True)
class Sheet:
    """A table to show. A figure is drawn by `plot`, and `data` then holds its points."""

    name: str
    title: str
    note: str
    header: Sequence[str]
    rows: Sequence[Row]
    plot: Callable[[Path], None] | None = field(default=None, repr=False)
    data_header: Sequence[str] = field(default=(), repr=False)
    data: Sequence[Row] = field(default=(), repr=False)

    def cells(self) -> list[list[str]]:
        return [[printable(cell_text(value)) for value in row] for row in self.rows]

    def is_text(self) -> list[bool]:
        """For each column: whether it holds words."""
        return [
            any(isinstance(v, str) and v[:1].isalpha() for v in column)
            for column in zip(*self.rows, strict=True)
        ]


def sheet_lines(sheets: Sequence[Sheet]) -> Iterator[str]:
    for sheet in sheets:
        yield from (sheet.title, *aligned(sheet.header, sheet.cells()), "")


def write_page(
    page: Path, title: str, introduction: str, sheets: Sequence[Sheet], warnings: Sequence[str]
) -> None:
    """Each sheet's files go beside the page. An empty sheet leaves none, not even those of an earlier run."""
    images = {}
    for sheet in sheets:
        image, table, summary = (page.with_name(sheet.name + end) for end in (".png", ".csv", "-summary.csv"))
        for file in (image, table, summary):
            file.unlink(missing_ok=True)
        if not sheet.rows:
            continue
        _write_rows(table, sheet.data_header or sheet.header, sheet.data or sheet.rows)
        if sheet.data:
            _write_rows(summary, sheet.header, sheet.rows)
        if sheet.plot:
            sheet.plot(image)
            images[sheet.name] = base64.b64encode(image.read_bytes()).decode()
        else:
            plot_table(sheet.title, sheet.header, sheet.cells(), sheet.is_text(), image)
    shown = [sheet for sheet in sheets if sheet.rows]
    values = {"title": title, "introduction": introduction, "images": images}
    render("study.html", page, sheets=shown, warnings=list(map(printable, warnings)), **values)


def _write_rows(path: Path, header: Sequence[str], rows: Sequence[Row]) -> None:
    def plain(value: object) -> object:
        return (
            as_unicode(value)
            if isinstance(value, str)
            else round(value, 6)
            if isinstance(value, float)
            else value
        )

    write_csv(path, header, ([plain(value) for value in row] for row in rows))
