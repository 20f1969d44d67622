"""A history as five tables: commits, function changes, fixes, their inducing commits, and features."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from astonish.core.errors import AstonishError
from astonish.core.files import replacing
from astonish.core.jobs import rare_collection
from astonish.core.notebook import Result
from astonish.core.progress import Progress, silent
from astonish.core.tables import write_csv
from astonish.core.types import Paths, StrPath
from astonish.history.changes import Change
from astonish.history.edits.analysis import warm_up
from astonish.history.git.commits import Commit
from astonish.history.git.repository import Repository
from astonish.history.opening import History, open_history
from astonish.history.szz.inducing import Tracer
from astonish.mining.features import Links, features_table
from astonish.mining.rows import CommitRow, FixRow, FunctionRow, InducingRow, Time, table_of_rows
from astonish.mining.summaries import Summaries, Summary
from astonish.risk.features.kamei import kamei_measures

if TYPE_CHECKING:
    import pyarrow

FORMAT = 1
TABLE_FORMATS = ("parquet", "csv")
_MANIFEST = "astonish-tables.json"
_COMMITS_WORTH_A_WORKER = 500


@dataclass(frozen=True, repr=False)
class Mined(Result):
    parts = ("commits", "function_changes", "fixes", "inducing", "features")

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
    with rare_collection(), open_history(found, jobs, progress, issues, online) as history:
        commits = history.ancestry.behind(history.commits[tip]) if tip else []
        return _mine(history, commits, code)


def _mine(history: History, commits: list[Commit], with_code: bool) -> Mined:
    if len(commits) >= _COMMITS_WORTH_A_WORKER:
        history.clone.crew.start(warm_up)
        history.fixes.start_reading(commits, history.clone.crew)
    tracer = Tracer(history)
    tracer.parse_all(commits)

    # While the workers summarise commits, this process does all that needs the whole history.
    in_the_making = Summaries(history, commits, with_code)
    links = {
        fix: {cause.commit: len(cause.lines) for cause in causes}
        for fix, causes in tracer.links_among(commits).items()
    }
    fixes, inducing = _fixes_table(history, links), _inducing_table(history, links)
    own = {commit: change for commit in commits if (change := history.changes.of(commit)).is_own}
    kamei = kamei_measures(history, list(own.values()))
    summaries = in_the_making.collect()

    tables = {
        "commits": _commits_table(history, commits, summaries, links),
        "function_changes": _functions_table([summaries[commit] for commit in own], with_code),
        "fixes": fixes,
        "inducing": inducing,
        "features": features_table(commits, {commit: summaries[commit].size for commit in own}, kamei, links),
    }
    metadata = {"astonish.format": str(FORMAT)}
    return Mined(
        tables={name: table.replace_schema_metadata(metadata) for name, table in tables.items()},
        inducing_commits=len({commit for blamed in links.values() for commit in blamed}),
        bulk_commits=sum(summary.is_bulk for summary in summaries.values()),
        files_left_out=_files_left_out(own, summaries),
        parse_errors=sum(summary.parse_errors for summary in summaries.values()),
        warnings=history.warnings(commits) + history.ignore_file_warnings(),
    )


def _commits_table(
    history: History, commits: Sequence[Commit], summaries: Mapping[Commit, Summary], links: Links
) -> "pyarrow.Table":
    authors, inducing = (
        history.authors.of(commits),
        {commit for blamed in links.values() for commit in blamed},
    )
    rows = []
    for commit in commits:
        change, summary = history.changes.of(commit), summaries.get(commit, Summary())
        row = CommitRow(
            commit=commit.hash,
            parents=" ".join(commit.parents),
            author=authors[commit],
            author_time=Time(commit.author_time),
            commit_time=Time(commit.time),
            message=commit.message.rstrip(),
            files=change.entries if change.is_own else 0,
            source_files=len(change.files) if change.is_own else 0,
            lines_added=summary.lines_added,
            lines_deleted=summary.lines_deleted,
            is_merge=commit.is_merge,
            is_fix=commit in links,
            is_inducing=commit in inducing,
            is_bulk=summary.is_bulk,
            is_boundary=not change.is_known,
        )
        rows.append(row)
    return table_of_rows(CommitRow, rows)


def _functions_table(summaries: Sequence[Summary], with_code: bool) -> "pyarrow.Table":
    table = table_of_rows(FunctionRow, [row for summary in summaries for row in summary.functions])
    return table if with_code else table.drop_columns(["code", "old_code"])


def _fixes_table(history: History, links: Links) -> "pyarrow.Table":
    evidence = history.fixes.among(list(links))
    rows = [
        FixRow(commit=fix.hash, evidence=evidence[fix], subject=fix.subject, inducing_commits=len(blamed))
        for fix, blamed in links.items()
    ]
    return table_of_rows(FixRow, rows)


def _inducing_table(history: History, links: Links) -> "pyarrow.Table":
    rows = [
        InducingRow(
            fix=fix.hash,
            inducing=commit.hash,
            lines=blamed[commit],
            delay_days=round((fix.time - commit.time) / 86_400, 3),
        )
        for fix, blamed in links.items()
        for commit in history.ancestry.in_time_order(blamed)
    ]
    return table_of_rows(InducingRow, rows)


def _files_left_out(changes: Mapping[Commit, Change], summaries: Mapping[Commit, Summary]) -> dict[str, int]:
    """How many changes to source files were not read, by reason."""
    reasons = Counter(file.reason for change in changes.values() for file in change.left_out)
    reasons.update(reason for summary in summaries.values() for reason in summary.skipped)
    return dict(sorted(reasons.items()))
