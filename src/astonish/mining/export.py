"""A history as five tables: commits, function changes, fixes, their inducing commits, and features."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from astonish.core.errors import AstonishError
from astonish.core.files import replacing
from astonish.core.git import as_unicode
from astonish.core.notebook import Result
from astonish.core.progress import Progress, shown, silent
from astonish.core.tables import write_csv
from astonish.core.types import Paths, StrPath
from astonish.history.changes import Change
from astonish.history.edits.edit import Edit, FunctionChange, Loss
from astonish.history.edits.moves import Moved
from astonish.history.git.commits import Commit
from astonish.history.git.repository import Repository
from astonish.history.opening import open_history
from astonish.history.substance import moves_between_files
from astonish.history.szz.tracing import Tracer
from astonish.mining.features import features_table
from astonish.syntax.functions import Function
from astonish.syntax.source import Source

if TYPE_CHECKING:
    import pyarrow

FORMAT = 1
TABLE_FORMATS = ("parquet", "csv")
_MANIFEST = "astonish-tables.json"
_COLUMNS = {
    "commits": """commit parents author author_time:time commit_time:time message files:int source_files:int
        lines_added:int lines_deleted:int is_merge:bool is_fix:bool is_inducing:bool is_bulk:bool
        is_boundary:bool""",
    "function_changes": """commit change path name start_line:int end_line:int old_path old_name
        old_start_line:int old_end_line:int is_product:bool lines_written:int lines_removed:int
        lines_moved:int blob old_blob""",
    "fixes": "commit evidence subject inducing_commits:int",
    "inducing": "fix inducing lines:int delay_days:float",
}
_CODE_COLUMNS = " code old_code"
Row = tuple[Any, ...]


@dataclass(frozen=True, repr=False)
class Mined(Result):
    parts = (*_COLUMNS, "features")

    tables: dict[str, "pyarrow.Table"]
    inducing_commits: int
    bulk_commits: int
    files_left_out: dict[str, int]  # changes to source files, by reason
    parse_errors: int  # file versions
    warnings: list[str]

    def _table(self, part: str) -> "pyarrow.Table":
        return self.tables[part]

    def write(self, folder: StrPath, table_format: str = "parquet") -> None:
        """Write the tables, replacing only files that an earlier export wrote."""
        import pyarrow.parquet

        folder = Path(folder)
        ours = check_destination(folder, table_format)
        names = {f"{name}.{table_format}": table for name, table in self.tables.items()}
        with replacing(folder / _MANIFEST) as unfinished:
            manifest = json.dumps({"format": FORMAT, "files": sorted({*ours, *names})})
            unfinished.write_text(f"{manifest}\n", encoding="utf-8", newline="")
        for name, table in names.items():
            if table_format == "csv":
                write_csv(folder / name, table.column_names, zip(*table.to_pydict().values(), strict=True))
            else:
                with replacing(folder / name) as unfinished:
                    pyarrow.parquet.write_table(table, unfinished)


def check_destination(folder: Path, table_format: str) -> list[str]:
    """The files there that are ours. Raises if an export would replace any other."""
    if table_format not in TABLE_FORMATS:
        raise AstonishError(f"tables are written as {' or '.join(TABLE_FORMATS)}, not {table_format!r}")
    if folder.exists() and not folder.is_dir():
        raise AstonishError(f"{folder} is not a folder")
    try:
        ours = list(json.loads((folder / _MANIFEST).read_bytes())["files"])
    except (OSError, ValueError, LookupError, TypeError):
        ours = []
    for file in (folder / f"{name}.{table_format}" for name in Mined.parts):
        if file.exists() and file.name not in ours:
            raise AstonishError(f"{file} exists and is not from an earlier export; choose another folder")
    return ours


def mine(
    repository: StrPath = ".",
    revision: str | None = None,
    *,
    code: bool = False,
    issues: Paths = (),
    online: bool = False,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Mined:
    """Mine HEAD, or `revision`, and its ancestors. `code` adds each function's text before and after."""
    found = Repository.find(repository)
    tip = found.head() if revision is None else found.resolve(revision)
    with open_history(found, jobs, progress, issues, online) as history:
        commits = history.ancestry.behind(history.commits[tip]) if tip else []
        tracer = Tracer(history)
        tracer.parse_all(commits)
        evidence, authors = history.fixes.among(commits), history.authors.of(commits)
        links = {
            fix: {cause.commit: len(cause.lines) for cause in causes}
            for fix, causes in tracer.links_among(commits).items()
        }
        inducing = {commit for blamed in links.values() for commit in blamed}
        place = {commit: index for index, commit in enumerate(commits)}
        rows: dict[str, list[Row]] = {
            "commits": [],
            "function_changes": [],
            "fixes": [(fix.hash, evidence[fix], fix.subject, len(blamed)) for fix, blamed in links.items()],
            "inducing": [
                (fix.hash, commit.hash, blamed[commit], round((fix.time - commit.time) / 86_400, 3))
                for fix, blamed in links.items()
                for commit in sorted(blamed, key=place.__getitem__)
            ],
        }
        left_out, bulk, parse_errors = Counter[str | None](), 0, 0
        # In one pass, for a long history's edits do not all stay in memory.
        for commit in shown(progress, "Making tables", commits):
            change, edits, is_bulk = history.changes.of(commit), [], False
            if change.is_own:
                edits, is_bulk = [file.edit for file in change.files], change.is_bulk
                rows["function_changes"] += _function_rows(commit, change, code)
                left_out.update(file.reason for file in change.left_out)
            flags = commit in links, commit in inducing, is_bulk, not change.is_known
            rows["commits"].append((*_commit_row(commit, authors[commit], change, edits), *flags))
            left_out.update(edit.skipped for edit in edits)
            bulk, parse_errors = bulk + is_bulk, parse_errors + sum(edit.has_error for edit in edits)
        columns = {**_COLUMNS, "function_changes": _COLUMNS["function_changes"] + _CODE_COLUMNS * code}
        tables = {name: _table(columns[name], rows[name]) for name in columns}
        tables["features"] = features_table(history, commits, links)
        return Mined(
            {
                name: table.replace_schema_metadata({"astonish.format": str(FORMAT)})
                for name, table in tables.items()
            },
            len(inducing),
            bulk,
            {reason: left_out[reason] for reason in sorted(filter(None, left_out))},
            parse_errors,
            history.warnings(commits) + history.ignore_file_warnings(),
        )


def _commit_row(commit: Commit, author: str, change: Change, edits: Sequence[Edit]) -> Row:
    return (
        commit.hash,
        " ".join(commit.parents),
        author,
        commit.author_time,
        commit.time,
        commit.message.rstrip(),
        change.entries if change.is_own else 0,
        len(edits),
        sum(edit.lines_added for edit in edits),
        sum(edit.lines_deleted for edit in edits),
        commit.is_merge,
    )


def _function_rows(commit: Commit, change: Change, with_code: bool) -> Iterator[Row]:
    moves = moves_between_files(change)
    for file in change.files:
        old, new = file.old, file.new
        functions = _less_moves(file.edit, moves[file]) if file in moves else file.edit.functions
        sources = [file.source(side) for side in (new, old) if with_code and functions]
        for function in functions:
            yield (
                commit.hash,
                "added" if not function.before else "modified" if function.after else "deleted",
                as_unicode(file.path),
                *(function.after or (function.before and function.before.name, None, None)),
                old and as_unicode(old.path),
                *(function.before or (None, None, None)),
                file.is_product,
                *function[2:],
                new and new.blob,
                old and old.blob,
                *map(_code, sources, (function.after, function.before)),
            )


def _less_moves(edit: Edit, moved: Moved) -> list[FunctionChange]:
    """The edit's functions, with the lines that crossed files counted as moved instead."""
    arrived = Counter(edit.written["function"][moved.written].tolist())
    # A line that moved within its file is counted already.
    gone = edit.removed["row"][moved.removed & (edit.removed["loss"] != Loss.MOVED)]
    owner: dict[int, int] = {}
    spans = [(change.before, index) for index, change in enumerate(edit.functions) if change.before]
    for before, index in sorted(spans, key=lambda span: span[0].start_line - span[0].end_line):
        owner |= dict.fromkeys(range(before.start_line - 1, before.end_line), index)  # the innermost wins
    left = Counter(owner.get(row) for row in gone.tolist())
    return [
        change._replace(
            lines_written=change.lines_written - arrived[index],
            lines_removed=change.lines_removed - left[index],
            lines_moved=change.lines_moved + max(arrived[index], left[index]),
        )
        for index, change in enumerate(edit.functions)
    ]


def _code(source: Source, function: Function | None) -> str | None:
    if function is None:
        return None
    return b"\n".join(map(source.row, range(function.start_line - 1, function.end_line))).decode()


def _table(columns: str, rows: list[Row]) -> "pyarrow.Table":
    import pyarrow as pa

    types = {"": pa.string(), "int": pa.int64(), "float": pa.float64(), "bool": pa.bool_()}
    types["time"] = pa.timestamp("s", tz="UTC")
    fields = [(name, types[kind]) for name, _, kind in (column.partition(":") for column in columns.split())]
    values = [[row[index] for row in rows] for index in range(len(fields))]
    return pa.table(values, schema=pa.schema(fields))
