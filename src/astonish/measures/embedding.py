"""A vector for each function, from a trained TreeLSTM."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from astonish.core.arrays import Array
from astonish.core.errors import AstonishError
from astonish.core.files import replacing
from astonish.core.git import as_unicode
from astonish.core.progress import Progress, silent
from astonish.core.tables import write_csv
from astonish.core.types import Paths, StrPath
from astonish.corpus.blocks import in_functions
from astonish.corpus.loading import Reading, load_corpus
from astonish.models.catalogue import load_encoder
from astonish.models.protocol import Model

FORMAT = 1
_COLUMNS = ("path", "name", "start_line", "end_line")


@dataclass(frozen=True)
class Embedded:
    path: str
    name: str
    start_line: int
    end_line: int


@dataclass(frozen=True)
class Embeddings:
    model: str
    functions: list[Embedded]
    skipped: dict[str, int]
    warnings: list[str]
    vectors: Array = field(repr=False)  # a row for each function

    def write(self, path: StrPath) -> None:
        """As Parquet, with a column `embedding`; or as CSV, with columns `e0`, `e1` and so on."""
        path = Path(path)
        check_destination(path)
        rows = [(as_unicode(f.path), f.name, f.start_line, f.end_line) for f in self.functions]
        if path.suffix.lower() == ".csv":
            header = [*_COLUMNS, *(f"e{number}" for number in range(self.vectors.shape[1]))]
            write_csv(path, header, ((*row, *vector) for row, vector in zip(rows, self.vectors, strict=True)))
            return
        import pyarrow as pa
        import pyarrow.parquet

        vectors = pa.FixedSizeListArray.from_arrays(self.vectors.ravel(), self.vectors.shape[1])
        table = pa.table([*zip(*rows, strict=True), vectors], [*_COLUMNS, "embedding"])
        with replacing(path) as unfinished:
            pyarrow.parquet.write_table(
                table.replace_schema_metadata({"astonish.format": str(FORMAT)}), unfinished
            )


def check_destination(path: Path) -> None:
    """Only an earlier file of embeddings may be replaced."""
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise AstonishError(f"embeddings are written as .parquet or .csv, unlike {path}")
    if path.exists() and not (path.is_file() and (not path.stat().st_size or _holds_embeddings(path))):
        raise AstonishError(f"{path} exists and holds no embeddings; choose another name")


def _holds_embeddings(path: Path) -> bool:
    if path.suffix.lower() == ".csv":
        with path.open("rb") as stream:
            return stream.read(100).startswith(",".join([*_COLUMNS, "e0"]).encode())
    import pyarrow.parquet

    try:
        return bool(pyarrow.parquet.read_schema(path).names == [*_COLUMNS, "embedding"])
    except ValueError:
        return False


def embed(
    paths: Paths,
    model: Model | StrPath,
    *,
    language: Reading = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Embeddings:
    """Embed each outermost function, in file order, with a TreeLSTM model or its file."""
    encoder = load_encoder(model)
    loaded = load_corpus(paths, language, keep_duplicates=True, jobs=jobs, progress=progress)
    corpus, warnings = loaded.for_model(encoder.language)
    functions = in_functions(corpus)
    if not functions:
        raise AstonishError(f"the {corpus.language} files have no functions to embed")
    listed = [Embedded(entry.path, *entry.functions[0][:3]) for entry in functions.entries]
    return Embeddings(
        encoder.spec.name, listed, loaded.skipped, warnings, np.asarray(encoder.embed(functions))
    )
