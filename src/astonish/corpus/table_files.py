"""Reading a table of code from CSV, TSV, JSON Lines or Parquet."""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from astonish.core.errors import AstonishError
from astonish.core.files import read_limited, reading
from astonish.core.frames import HOLDS_JSON, column_of
from astonish.core.limits import MAX_ROW_BYTES, MAX_TABLE_BYTES
from astonish.core.tables import read_cells
from astonish.syntax.decoding import as_utf8

if TYPE_CHECKING:
    import pyarrow

SEPARATED_ENDINGS = (".csv", ".csv.gz", ".tsv", ".tsv.gz")
TABLE_ENDINGS = (*SEPARATED_ENDINGS, ".jsonl", ".jsonl.gz", ".ndjson", ".ndjson.gz", ".parquet")
UNREAD_TABLE_ENDINGS = (".xlsx", ".xls", ".ods", ".numbers", ".json", ".feather", ".arrow", ".pkl")
# A CSV file with one of these columns is ours, so an apostrophe that starts a cell only disarms a formula.
_OUR_COLUMNS = {"bits_per_token", "old_blob"}


def read_table(path: Path, needed: Sequence[str], only: Collection[str] | None = None) -> "pyarrow.Table":
    """Read a table. In CSV the header is the first line with the `needed` columns, as in "code|text".

    `only` may spare reading the other columns. All these names are in lower case.
    """
    name = path.name.lower()
    if name.endswith(SEPARATED_ENDINGS):
        return _read_separated(path, needed)
    return _read_parquet(path, only) if name.endswith(".parquet") else _read_json_lines(path, only)


def _read_separated(path: Path, needed: Sequence[str]) -> "pyarrow.Table":
    import pyarrow

    text = as_utf8(read_limited(path, MAX_TABLE_BYTES)).decode("utf-8-sig")
    header, rows = read_cells(path, text, needed)
    is_ours, text_columns = not _OUR_COLUMNS.isdisjoint(header), needed[0].split("|")
    columns = {}
    for place, name in enumerate(header):
        cells = [row[place].removeprefix("'") if is_ours else row[place] for row in rows]
        if name or any(cells):
            column = pyarrow.array([cell or None for cell in cells], "string")
            name = name if name and name not in columns else f"{name or 'column'}_{place + 1}"
            columns[name] = column if name.lower() in text_columns else _as_numbers(column)
    return pyarrow.table(columns)


def _as_numbers(texts: "pyarrow.Array") -> "pyarrow.Array":
    """The column as numbers, if writing those gives the same text again. So "007" stays text."""
    import pyarrow

    with suppress(pyarrow.ArrowException):
        whole = texts.cast("int64")
        return whole if whole.cast("string").equals(texts) else texts
    with suppress(pyarrow.ArrowException):
        numbers = texts.cast("float64")
        if [None if number is None else repr(number) for number in numbers.to_pylist()] == texts.to_pylist():
            return numbers
    return texts


def _read_json_lines(path: Path, only: Collection[str] | None) -> "pyarrow.Table":
    import pyarrow

    columns: dict[str, list[object]] = {}
    count = 0
    for row in _json_objects(path):
        for name, value in row.items():
            if name not in columns and (only is None or name.strip().lower() in only):
                columns[name] = []
            if (column := columns.get(name)) is not None:
                column += [None] * (count - len(column))
                column.append(value)
        count += 1
    table = pyarrow.table({})
    for place, (name, cells) in enumerate(columns.items()):
        cells += [None] * (count - len(cells))
        is_irregular = _is_irregular(cells)
        array = column_of(
            [None if cell is None else json.dumps(cell) for cell in cells] if is_irregular else cells
        )
        field = pyarrow.field(name, array.type, metadata=HOLDS_JSON if is_irregular else None)
        table = (
            table.append_column(field, array)
            if place
            else pyarrow.table([array], schema=pyarrow.schema([field]))
        )
    return table


def _is_irregular(cells: list[object]) -> bool:
    """Whether an Arrow column would change these values, as it would objects or a mixture of types."""
    types = {type(cell) for cell in cells} - {type(None)}
    if types == {list}:
        return _is_irregular([item for cell in cells if isinstance(cell, list) for item in cell])
    return dict in types or (len(types) > 1 and types != {int, float})


def _json_objects(path: Path) -> Iterator[dict[str, Any]]:
    with reading(path) as stream:
        for number, line in enumerate(iter(lambda: stream.readline(MAX_ROW_BYTES + 1), b""), 1):
            if len(line) > MAX_ROW_BYTES:
                raise AstonishError(f"{path}, row {number}: longer than {MAX_ROW_BYTES >> 20} MiB")
            try:
                if not (text := line.decode("utf-8-sig").strip()):
                    continue
                row = json.loads(text)
            except (ValueError, RecursionError) as error:
                raise AstonishError(
                    f"{path}, row {number}: not one JSON object in UTF-8 ({error})"
                ) from error
            if not isinstance(row, dict):
                raise AstonishError(f"{path}, row {number}: expected an object with a code field")
            yield row


def _read_parquet(path: Path, only: Collection[str] | None) -> "pyarrow.Table":
    import pyarrow
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            names = file.schema_arrow.names
            return file.read(only and [name for name in names if name.strip().lower() in only])
    except (OSError, ValueError, pyarrow.ArrowException) as error:
        raise AstonishError(f"cannot read {path} as Parquet: {error}") from error
