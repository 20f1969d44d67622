"""The rows of the tables that `mine` exports. A field is a column."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, NewType, get_args, get_type_hints

if TYPE_CHECKING:
    import pyarrow

Time = NewType("Time", int)  # in seconds since 1970


class CommitRow(NamedTuple):
    commit: str
    parents: str  # their hashes, with spaces between
    author: str  # an e-mail address, by `.mailmap`
    author_time: Time
    commit_time: Time
    message: str
    files: int  # of any kind
    source_files: int
    lines_added: int  # in source, as git counts them
    lines_deleted: int
    is_merge: bool
    is_fix: bool
    is_inducing: bool
    is_bulk: bool
    is_boundary: bool  # its base is not in this clone


class FunctionRow(NamedTuple):
    commit: str
    change: str  # "added", "modified" or "deleted"
    path: str
    name: str  # for a deleted function, the one that it had
    start_line: int | None
    end_line: int | None
    old_path: str | None
    old_name: str | None
    old_start_line: int | None
    old_end_line: int | None
    is_product: bool
    lines_written: int
    lines_removed: int
    lines_moved: int
    blob: str | None
    old_blob: str | None
    code: str | None  # this column and the next are there only if asked for
    old_code: str | None


class FixRow(NamedTuple):
    commit: str
    evidence: str  # what marks it as a fix
    subject: str
    inducing_commits: int


class InducingRow(NamedTuple):
    fix: str
    inducing: str
    lines: int  # of the inducing commit, that the fix changed or added to
    delay_days: float


def table_of_rows(row_type: type[tuple[Any, ...]], rows: Sequence[tuple[Any, ...]]) -> "pyarrow.Table":
    """A table with a column for each field, which has that field's type even if there are no rows."""
    import pyarrow as pa

    types = {
        str: pa.string(),
        int: pa.int64(),
        float: pa.float64(),
        bool: pa.bool_(),
        Time: pa.timestamp("s", tz="UTC"),
    }
    fields = [(name, types[_without_none(hint)]) for name, hint in get_type_hints(row_type).items()]
    columns = list(zip(*rows, strict=True)) if rows else [() for _ in fields]
    return pa.table(columns, schema=pa.schema(fields))


def _without_none(hint: Any) -> Any:
    return next(iter(get_args(hint)), hint)
