"""Tables and figures as CSV files, as images, and together in one HTML page that needs no other file."""

import base64
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from astonish.core.git import as_unicode
from astonish.core.tables import write_csv
from astonish.core.text import printable
from astonish.report.measures import aligned, cell_text
from astonish.report.pages import render
from astonish.report.plots import plot_table

Row = Sequence[object]


class Term(NamedTuple):
    label: str
    meaning: str


@dataclass(frozen=True)
class Legend:
    """How a table's columns, and some columns' values, are shown and explained. The keys are their names."""

    columns: Mapping[str, Term]
    values: Mapping[str, Mapping[str, Term]] = field(default_factory=dict)


@dataclass(frozen=True)
class Sheet:
    """A table to show. A figure is drawn by `plot`, and `data` then holds its points."""

    name: str
    title: str
    note: str
    header: Sequence[str]
    rows: Sequence[Row]
    plot: Callable[[Path], object] | None = field(default=None, repr=False)
    data_header: Sequence[str] = field(default=(), repr=False)
    data: Sequence[Row] = field(default=(), repr=False)
    legend: Legend = field(kw_only=True, repr=False)
    verdict: str = field(kw_only=True)  # what was found, and whether that agrees with the paper

    def labels(self) -> list[str]:
        return [self.legend.columns[name].label for name in self.header]

    def cells(self) -> list[list[str]]:
        def shown(column: str, value: object) -> str:
            term = self.legend.values.get(column, {}).get(str(value))
            return term.label if term else printable(cell_text(value))

        return [[*map(shown, self.header, row)] for row in self.rows]

    def terms(self) -> Iterator[tuple[str, Term]]:
        """Each column, followed by those of its values that occur and need explaining."""
        for name, column in zip(self.header, zip(*self.rows, strict=True), strict=True):
            yield name, self.legend.columns[name]
            yield from (pair for pair in self.legend.values.get(name, {}).items() if pair[0] in column)

    def is_text(self) -> list[bool]:
        """For each column: whether it holds words."""
        return [
            any(isinstance(v, str) and v[:1].isalpha() for v in column)
            for column in zip(*self.rows, strict=True)
        ]


def sheet_lines(sheets: Sequence[Sheet]) -> Iterator[str]:
    for sheet in sheets:
        yield from (sheet.title, *aligned(sheet.labels(), sheet.cells()), printable(sheet.verdict), "")


def write_page(
    page: Path,
    title: str,
    introduction: str,
    inputs: Sequence[str],
    sheets: Sequence[Sheet],
    warnings: Sequence[str],
) -> None:
    """Write the page, and each sheet's files beside it. An empty sheet's earlier files are deleted."""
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
            plot_table(sheet.title, sheet.labels(), sheet.cells(), sheet.is_text(), image)
    shown = [sheet for sheet in sheets if sheet.rows]
    values = {
        "title": title,
        "introduction": introduction,
        "inputs": list(map(printable, inputs)),
        "images": images,
    }
    render("study.html", page, sheets=shown, warnings=list(map(printable, warnings)), **values)


def _write_rows(path: Path, header: Sequence[str], rows: Sequence[Row]) -> None:
    def plain(value: object) -> object:
        if isinstance(value, str):
            return as_unicode(value)
        return round(value, 6) if isinstance(value, float) else value

    write_csv(path, header, ([plain(value) for value in row] for row in rows))
