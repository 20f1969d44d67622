"""Telling apart the things that the library takes as code: paths, strings, tables and corpora."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from astonish.core.errors import AstonishError
from astonish.core.frames import column_of
from astonish.corpus.arrays import Corpus
from astonish.corpus.rows import Columns, Rows

if TYPE_CHECKING:
    import pyarrow

Code = Any
"""Paths or strings of code; a pandas, Polars or Arrow table; a `Corpus`; or what `load_corpus` gave."""

_LIKE_A_FILE_NAME = re.compile(
    r"""[^;={}"<>|]*\.\w{1,8} | [^;={}"<>|()]*[/\\][^;={}"<>|()]* | [\w.~\ -]*""", re.X
)
_OPERATOR = re.compile(r"\s[-+*/%]\s|^(?:return|import|from|package|use)\s")


def sort_out(code: Code, columns: Columns) -> list[Path] | Rows | list[Corpus]:
    """What was given, as paths, a table or corpora."""
    if isinstance(code, Corpus):
        return [code]
    if isinstance(getattr(code, "corpora", None), dict):
        return list(code.corpora.values())
    is_pandas = type(code).__module__.startswith("pandas")
    if is_pandas and getattr(code, "ndim", 0) == 1 and any(map(_is_code, code)):  # a series keeps its index
        code, columns = code.to_frame(name="code"), columns._replace(code="code")
    if (table := _as_table(code)) is not None:
        rows = Rows("table", columns, table)
        rows.frame = code if is_pandas else None
        return rows
    if isinstance(code, str | bytes | os.PathLike):
        code = [code]
    if not isinstance(code, Iterable):
        raise AstonishError(
            f"expected paths, strings of code, a table or a Corpus, not {type(code).__name__}"
        )
    items = code.to_pylist() if hasattr(code, "to_pylist") else list(code)
    if items and all(isinstance(item, Corpus) for item in items):
        return items
    if items and all(isinstance(item, Mapping) for item in items):
        names = dict.fromkeys(name for item in items for name in item)
        return Rows("table", columns, _table({name: [item.get(name) for item in items] for name in names}))
    if any(hasattr(item, "columns") for item in items):
        raise AstonishError("give one table, and not a list of them; join them first")
    if not any(map(_is_code, items)):
        if items and all(isinstance(item, str) and not os.path.exists(item) for item in items):
            raise AstonishError(f'{items[0]} does not exist; if it is code, give {{"code": [...]}}')
        return [Path(item) for item in items]
    if paths := [item for item in items if _is_file(item)]:
        raise AstonishError(f"give paths or strings of code, not both; {os.fspath(paths[0])} is a path")
    return Rows("snippet", columns._replace(code="code"), _table({"code": items}))


def _is_code(item: object) -> bool:
    """Whether an item is code.

    A string is, unless it names something that exists, or looks as if it were meant to.
    """
    if not isinstance(item, str):
        return not isinstance(item, os.PathLike)
    if "\n" in item:
        return not os.path.exists(item)
    is_like_a_path = _LIKE_A_FILE_NAME.fullmatch(item[:1000]) and not _OPERATOR.search(item)
    return not (is_like_a_path or os.path.exists(item))


def _is_file(item: object) -> bool:
    return isinstance(item, os.PathLike) or (
        isinstance(item, str) and "\n" not in item and os.path.isfile(item)
    )


def _as_table(code: Any) -> "pyarrow.Table | None":
    library = type(code).__module__.partition(".")[0]
    if isinstance(code, Mapping):
        return _table(code)
    if library == "pandas" and hasattr(code, "columns"):
        return _from_pandas(code)
    if library == "polars" and hasattr(code, "collect"):
        code = code.collect()
    if library == "polars":
        return code.to_arrow() if hasattr(code, "columns") else None
    if hasattr(code, "__arrow_c_stream__") and hasattr(code, "schema"):
        import pyarrow

        return pyarrow.table(code)
    return None


def _from_pandas(frame: Any) -> "pyarrow.Table":
    """Convert a pandas frame. The table keeps its index, so that results line up with it."""
    import pyarrow

    if frame.columns.has_duplicates:
        raise AstonishError(f"the table has two columns named {frame.columns[frame.columns.duplicated()][0]}")
    frame = frame.rename(columns=str)
    for name in frame.columns[frame.dtypes == "O"]:
        if pyarrow.types.is_string((column := column_of(frame[name].tolist())).type):
            frame[name] = column.to_pylist()  # a column of mixed types has become text
    return pyarrow.Table.from_pandas(frame)


def _table(columns: Mapping[Any, Any]) -> "pyarrow.Table":
    import pyarrow

    if any(isinstance(cells, str) or not isinstance(cells, Iterable) for cells in columns.values()):
        raise AstonishError("a dictionary must give a list of cells for each column")
    arrays = {str(name): column_of(list(cells)) for name, cells in columns.items()}
    if len({*map(len, arrays.values())}) > 1:
        raise AstonishError("the table's columns differ in length")
    return pyarrow.table(arrays)
