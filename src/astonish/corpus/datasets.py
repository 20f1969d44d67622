"""Rows of CodeSearchNet, in its own JSON Lines and in Hugging Face's Parquet."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from astonish.core.errors import AstonishError
from astonish.core.files import reading
from astonish.core.limits import MAX_ROW_BYTES

DATA_SET_ENDINGS = (".jsonl", ".jsonl.gz", ".parquet")
_CODE = ("code", "original_string", "func_code_string", "whole_func_string")
_PROJECT, _PATH = ("repo", "repository_name"), ("path", "func_path_in_repository")


class Snippet(NamedTuple):
    row: int
    code: str
    language: str
    project: str
    path: str


def snippets(path: Path, language: str | None) -> Iterator[Snippet]:
    """`language` is for rows that name none."""
    for number, row in _parquet_rows(path) if path.suffix.lower() == ".parquet" else _json_rows(path):
        if not isinstance(row, dict):
            raise AstonishError(f"{path}, row {number}: expected an object with a code field")
        row = {str(name).strip().lower(): value for name, value in row.items()}
        code, named = _first(row, _CODE), _first(row, ("language",)) or language
        if code is None:
            raise AstonishError(f"{path}, row {number}: no text in any of the fields {', '.join(_CODE)}")
        if not named:
            raise AstonishError(f"{path}, row {number}: no language field; give --language")
        yield Snippet(
            number, code, named.strip().lower(), _first(row, _PROJECT) or "", _first(row, _PATH) or ""
        )


def _first(row: dict[str, Any], names: tuple[str, ...]) -> str | None:
    return next((row[name] for name in names if isinstance(row.get(name), str)), None)


def _json_rows(path: Path) -> Iterator[tuple[int, object]]:
    with reading(path) as stream:
        for number, line in enumerate(iter(lambda: stream.readline(MAX_ROW_BYTES + 1), b""), 1):
            if len(line) > MAX_ROW_BYTES:
                raise AstonishError(f"{path}, row {number}: longer than {MAX_ROW_BYTES >> 20} MiB")
            try:
                if text := line.decode("utf-8-sig").strip():
                    yield number, json.loads(text)
            except (ValueError, RecursionError) as error:
                raise AstonishError(
                    f"{path}, row {number}: not one JSON object in UTF-8 ({error})"
                ) from error


def _parquet_rows(path: Path) -> Iterator[tuple[int, object]]:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(path)
        columns = [
            name
            for name in file.schema_arrow.names
            if name.lower() in (*_CODE, *_PROJECT, *_PATH, "language")
        ]
        batches = file.iter_batches(2000, columns=columns or None)
        yield from enumerate((row for batch in batches for row in batch.to_pylist()), 1)
    except (OSError, ValueError, pyarrow.ArrowException) as error:
        raise AstonishError(f"cannot read {path} as Parquet: {error}") from error
