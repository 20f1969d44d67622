"""Writing tables, and reading the ones that people save."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from astonish.core.errors import AstonishError
from astonish.core.files import read_limited, replacing
from astonish.core.limits import MAX_LABEL_FILE_BYTES
from astonish.core.text import counted

_SEPARATORS = ",;\t|"
_LINES_BEFORE_HEADER = 30
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "'")
_NUMBER = re.compile(r"[-+]\d+([.,]\d+)?([eE][-+]?\d+)?")


def write_csv(
    path: Path, header: Sequence[str], rows: Iterable[Sequence[object]], separator: str = ","
) -> None:
    """Write a table. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    with replacing(path) as unfinished, unfinished.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, delimiter=separator)
        writer.writerows(
            [_as_text(cell) if isinstance(cell, str) else cell for cell in row]
            for row in chain([header], rows)
        )


def _as_text(cell: str) -> str:
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) and not _NUMBER.fullmatch(cell) else cell


def read_columns(
    path: Path,
    columns: Sequence[str],
    optional: Sequence[str] = (),
    content: bytes | None = None,
    repeated: str | None = None,
) -> Iterator[tuple[int, list[str]]]:
    """The line number and the named cells of each row, wherever the header is and whatever separates it.

    A column may have several names, as in "issue key|key". The cells of every column with the name
    `repeated` come last.
    """
    csv.field_size_limit(MAX_LABEL_FILE_BYTES)  # a tracker's export holds pasted logs
    content = read_limited(path, MAX_LABEL_FILE_BYTES) if content is None else content
    lines = io.StringIO(content.decode("utf-8-sig", errors="surrogateescape"), newline="").readlines()
    try:
        start, separator, header = _find_header(path, lines, columns)
        places = [_place(header, column) for column in (*columns, *optional)]
        places += [place for place, name in enumerate(header) if name == repeated]
        reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
        for row in reader:
            cells = [row[place].strip() if 0 <= place < len(row) else "" for place in places]
            may_be_comment = 0 in places or len(row) < len(header)  # an unread column may hold anything
            if any(cells) and _names(row) != header and not (may_be_comment and row[0].startswith("#")):
                yield start + reader.line_num, cells
    except csv.Error as error:
        raise AstonishError(f"{path} is not valid CSV: {error}") from error


def read_cells(path: Path, text: str, columns: Sequence[str]) -> tuple[list[str], list[list[str]]]:
    """The header that has these columns, and every row below it, with the cells' text kept exactly."""
    csv.field_size_limit(MAX_LABEL_FILE_BYTES)
    lines = io.StringIO(text, newline="").readlines()
    start, separator, names = _find_header(path, lines, columns)
    header = [cell.strip() for cell in _split(lines[start - 1], separator)]
    needed = 1 + max(_place(names, column) for column in columns)
    # With one column nothing says which separator the writer had in mind, so none ends a cell.
    reader = csv.reader(lines[start:], delimiter=separator if len(header) > 1 else "\0", strict=True)
    rows, line = list[list[str]](), start + 1
    try:
        for row in reader:
            is_filled = any(map(str.strip, row)) or len(row) == len(header) == 1
            if is_filled and len(row) != len(header):
                if len(row) < needed or any(row[len(header) :]):
                    raise csv.Error(f"it has {counted(len(row), 'cell')}, and the header {len(header)}")
                row = [*row, *[""] * len(header)][: len(header)]
            if is_filled and row != header:
                rows.append(row)
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise AstonishError(
            f"{path}, row {len(rows) + 1} (line {line}): {error}. A cell that holds a line break, a quote or "
            "the separator must be in double quotes, with its own double quotes doubled"
        ) from error
    return header, rows


class NoHeader(AstonishError):
    """A table lacks its header.

    No line of a file has the columns that were asked for. `found` is its likeliest header.
    """

    def __init__(self, message: str, found: list[str]) -> None:
        super().__init__(message)
        self.found = found


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _find_header(path: Path, lines: list[str], columns: Sequence[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:_LINES_BEFORE_HEADER], 1):
        for separator in _SEPARATORS:
            header = _names(_split(line, separator))
            if min(places := [_place(header, column) for column in columns]) >= 0:
                if twice := [header[place] for place in places if header.count(header[place]) > 1]:
                    raise AstonishError(f"{path}, line {number}: there are two columns named {twice[0]}")
                return number, separator, header
    names = ", ".join(column.partition("|")[0] for column in columns)
    first = next((line for line in lines if line.strip()), "")
    raise NoHeader(
        f"{path} has no header with the columns {names}; it must be a UTF-8 CSV file",
        max((_split(first, separator) for separator in _SEPARATORS), key=len),
    )


def _place(header: list[str], column: str) -> int:
    return next((header.index(name) for name in column.split("|") if name in header), -1)


def _names(row: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in row]
