"""Arrow tables: making them from records, and writing them as the file that a name asks for."""

import dataclasses
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from astonish.core.errors import AstonishError
from astonish.core.files import check_replaceable, first_bytes, replacing
from astonish.core.tables import write_csv

if TYPE_CHECKING:
    import pyarrow

HOLDS_JSON = {b"astonish.cells": b"json"}  # the metadata of a column whose cells fit no Arrow type
_ENDINGS = (".csv", ".tsv", ".jsonl", ".parquet")
_LONGEST_HEADER = 1 << 22  # bytes; in JSON Lines the first row stands for the header


def column_of(values: Sequence[object]) -> "pyarrow.Array":
    """A column of these values' own type. Values of no common type become text."""
    import pyarrow

    try:
        return pyarrow.array(values, from_pandas=True)
    except (pyarrow.ArrowException, OverflowError, UnicodeError, TypeError, RecursionError):
        texts = (None if value is None or value != value else _text_of(value) for value in values)
        return pyarrow.array([text and text.encode(errors="backslashreplace") for text in texts], "string")


def _text_of(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return (
        json.dumps(value, default=str, ensure_ascii=False) if isinstance(value, dict | list) else str(value)
    )


def table_of(records: Iterable[Any]) -> "pyarrow.Table":
    """A row for each dataclass or mapping. A record inside a record gives columns such as `tree_size_min`."""
    import pyarrow

    rows = [dict(_cells(record)) for record in records]
    names = dict.fromkeys(name for row in rows for name in row)
    return pyarrow.table({name: column_of([row.get(name) for row in rows]) for name in names})


def public_fields(record: Any) -> dict[str, Any]:
    """The fields of a dataclass that go into JSON and tables: all but those that are kept out of its repr."""
    return {field.name: getattr(record, field.name) for field in dataclasses.fields(record) if field.repr}


def _cells(record: Any, prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, value in (record if isinstance(record, Mapping) else public_fields(record)).items():
        if dataclasses.is_dataclass(value):
            yield from _cells(value, f"{prefix}{name}_")
        else:
            yield prefix + name, _plain(value)


def _plain(value: Any) -> object:
    if dataclasses.is_dataclass(value):
        return {name: _plain(inner) for name, inner in public_fields(value).items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value


def with_columns(own: "pyarrow.Table", added: "pyarrow.Table") -> "pyarrow.Table":
    """A user's table with our columns after it. One of theirs with a name of ours gets `_input` added."""
    names = own.column_names
    for place, name in enumerate(names):
        if name in added.column_names:
            while name in (*names, *added.column_names):
                name += "_input"
            names[place] = name
    table = own if names == own.column_names else _renamed(own, names)
    for name, column in zip(added.column_names, added.columns, strict=True):
        table = table.append_column(name, column)
    return table


def _renamed(table: "pyarrow.Table", names: list[str]) -> "pyarrow.Table":
    """The table with other names for its columns, also in its record of a pandas index and types."""
    new_name, record = dict(zip(table.column_names, names, strict=True)), table.schema.pandas_metadata
    for column in record["columns"] if record else ():
        if (name := new_name.get(column["field_name"])) != column["field_name"]:
            column |= {"name": name, "field_name": name}
    return table.rename_columns(names).replace_schema_metadata(record and {"pandas": json.dumps(record)})


def check_table_name(path: Path, columns: Sequence[str], what: str) -> None:
    """Raise unless a table can be written there. Only an earlier one with these columns may be replaced."""
    if path.suffix.lower() not in _ENDINGS:
        raise AstonishError(f"a table's name must end in {', '.join(_ENDINGS)}, unlike {path}")
    check_replaceable(path, what, lambda file: _has_columns(file, columns))


def _has_columns(path: Path, columns: Sequence[str]) -> bool:
    if path.suffix.lower() == ".parquet":
        import pyarrow.parquet

        try:
            return {*columns} <= {*pyarrow.parquet.read_schema(path).names}
        except ValueError:
            return False
    header = first_bytes(path, _LONGEST_HEADER).partition(b"\n")[0].decode(errors="replace").strip()
    if path.suffix.lower() == ".jsonl":
        return all(f'"{column}":' in header for column in columns)
    return {*columns} <= {*header.replace("\t", ",").split(",")}


def write_table(table: "pyarrow.Table", path: Path) -> None:
    """Write CSV, TSV, JSON Lines or Parquet, by the path's ending."""
    ending = path.suffix.lower()
    if ending in (".csv", ".tsv"):
        rows: Iterable[Sequence[object]] = rows_of(table)
        if any(field.type.num_fields for field in table.schema):
            rows = (
                [_text_of(cell) if isinstance(cell, dict | list) else cell for cell in row] for row in rows
            )
        write_csv(path, table.column_names, rows, "," if ending == ".csv" else "\t")
        return
    with replacing(path) as unfinished:
        if ending == ".parquet":
            import pyarrow.parquet

            pyarrow.parquet.write_table(table, unfinished)
            return
        with unfinished.open("w", encoding="utf-8", newline="") as stream:
            stream.writelines(f"{json.dumps(row, ensure_ascii=False)}\n" for row in json_rows(table))


def rows_of(table: "pyarrow.Table") -> Iterator[tuple[Any, ...]]:
    for batch in table.to_batches(10_000):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def cells_of(table: "pyarrow.Table", name: str) -> list[Any]:
    cells: list[Any] = table[name].to_pylist()
    return (
        [cell and json.loads(cell) for cell in cells] if table.field(name).metadata == HOLDS_JSON else cells
    )


def json_rows(table: "pyarrow.Table") -> Iterator[dict[str, object]]:
    """Each row in JSON's own types."""
    names = table.column_names
    encoded = [field.name for field in table.schema if field.metadata == HOLDS_JSON]
    for cells in rows_of(table):
        row = dict(zip(names, cells, strict=True))
        row |= {name: json.loads(row[name]) for name in encoded if row[name]}
        yield {name: _as_json(cell) for name, cell in row.items()}


def _as_json(value: Any) -> object:
    if isinstance(value, float):
        return value if abs(value) < float("inf") else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, dict):
        return {name: _as_json(inner) for name, inner in value.items()}
    return [*map(_as_json, value)] if isinstance(value, list | tuple) else str(value)
