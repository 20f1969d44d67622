"""A vector for each function, from a trained TreeLSTM."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from astonish.core.arrays import Array
from astonish.core.errors import AstonishError
from astonish.core.frames import check_table_name, column_of, table_of, with_columns, write_table
from astonish.core.git import as_unicode
from astonish.core.notebook import Result
from astonish.core.progress import Progress, silent
from astonish.core.types import StrPath
from astonish.corpus.arrays import Entry
from astonish.corpus.blocks import in_functions
from astonish.corpus.loading import Code, Reading, load_corpus
from astonish.models.catalogue import load_encoder
from astonish.models.protocol import Model

if TYPE_CHECKING:
    import pyarrow

FORMAT = 1
_COLUMNS = ("path", "name", "start_line", "end_line")


@dataclass(frozen=True)
class Embedded:
    path: str
    name: str
    start_line: int
    end_line: int


@dataclass(frozen=True, repr=False)
class Embeddings(Result):
    parts = ("functions",)

    model: str
    functions: list[Embedded]
    skipped: dict[str, int]
    warnings: list[str]
    vectors: Array = field(repr=False)  # a row for each function
    given: "pyarrow.Table | None" = field(default=None, repr=False)  # the user's own row for each

    def write(self, path: StrPath) -> None:
        """Write Parquet, with a column `embedding`; or CSV, with columns `e0`, `e1` and so on."""
        import pyarrow

        check_destination(path := Path(path))
        if path.suffix.lower() == ".csv":
            numbers = {f"e{number}": column.astype(str) for number, column in enumerate(self.vectors.T)}
            write_table(self._with_vectors(pyarrow.table(numbers)), path)
        else:
            write_table(self.to_arrow().replace_schema_metadata({"astonish.format": str(FORMAT)}), path)

    def _table(self, part: str) -> "pyarrow.Table":
        import pyarrow

        vectors = pyarrow.FixedSizeListArray.from_arrays(self.vectors.ravel(), self.vectors.shape[1])
        return self._with_vectors(pyarrow.table({"embedding": vectors}))

    def _with_vectors(self, vectors: "pyarrow.Table") -> "pyarrow.Table":
        """Our columns come first, as the format has them, and any of the user's follow."""
        ours = with_columns(table_of(replace(f, path=as_unicode(f.path)) for f in self.functions), vectors)
        if self.given is None:
            return ours
        whole = with_columns(self.given, ours)
        return whole.select([*ours.column_names, *whole.column_names[: self.given.num_columns]])


def check_destination(path: Path) -> None:
    """Raise unless embeddings can be written there. Only an earlier file of them may be replaced."""
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise AstonishError(f"embeddings are written as .parquet or .csv, unlike {path}")
    vectors = "e0" if path.suffix.lower() == ".csv" else "embedding"
    check_table_name(path, [*_COLUMNS, vectors], "a file of embeddings")


def embed(
    paths: Code,
    model: Model | StrPath,
    *,
    column: str | None = None,
    language: Reading = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Embeddings:
    """Embed each outermost function of files, or each row of a table, with a TreeLSTM or its file."""
    encoder = load_encoder(model)
    loaded = load_corpus(
        paths,
        language,
        column=column,
        assumed_language=encoder.language,
        keep_duplicates=True,
        keep_table=True,
        jobs=jobs,
        progress=progress,
    )
    corpus, warnings = loaded.for_model(encoder.language)
    functions = in_functions(replace(corpus, entries=[*map(_as_one_function, corpus.entries)]))
    if not functions:
        raise AstonishError(f"the {corpus.language} files have no functions to embed")
    rows = [entry.row - 1 if entry.row else None for entry in functions.entries]
    return Embeddings(
        model=encoder.spec.name,
        functions=[Embedded(entry.path, *entry.functions[0][:3]) for entry in functions.entries],
        skipped=loaded.skipped,
        warnings=warnings,
        vectors=np.asarray(encoder.embed(functions)),
        given=None if loaded.table is None else loaded.table.take(column_of(rows).cast("int64")),
    )


def _as_one_function(entry: Entry) -> Entry:
    """A row gets one vector. Unless it has just one outermost function, that is of all its code."""
    if not entry.row or (entry.functions and all(one[2] <= entry.functions[0][2] for one in entry.functions)):
        return entry
    return entry._replace(functions=(("", 1, entry.lines, 0),))
