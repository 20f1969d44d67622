"""What `score` returns: bits for each row or file, line, function and token."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from astonish.core.arrays import Array
from astonish.core.errors import AstonishError
from astonish.core.frames import check_table_name, column_of, with_columns, write_table
from astonish.core.git import as_unicode
from astonish.core.notebook import Result, html_note, html_table
from astonish.core.types import StrPath
from astonish.corpus.arrays import TEXT, Corpus
from astonish.measures.lines import ScoredFunction, ScoredLine
from astonish.measures.shading import LEGEND, Shaded, shaded, shaded_document
from astonish.models.protocol import Bits
from astonish.syntax.code import Category

if TYPE_CHECKING:
    import pyarrow

FORMAT = 1
_OWN_COLUMNS = {"rows": ("bits", "tokens", "bits_per_token", "reason"), "tokens": ("token", "kind", "bits")}
_SHOWN_LINES = 10


class Scored(NamedTuple):
    """The documents of one language, and their bits."""

    corpus: Corpus
    bits: Bits

    def by_document(self) -> tuple[Array, Array]:
        """Each document's bits, and its number of tokens."""
        starts, counted = self.corpus.starts, self.corpus.counted()
        paid = np.where(counted, self.bits.total, 0)
        return np.add.reduceat(paid, starts[:-1], dtype=float), np.diff(starts) - (
            self.corpus.language != TEXT
        )


class GivenRows(NamedTuple):
    """The table that was scored, and why some of its rows were not, by their numbers from 1."""

    table: "pyarrow.Table"
    reasons: dict[int, str]
    frame: Any  # if it came from pandas

    def labels(self) -> list[Any]:
        """What the user calls each row: its label in a pandas index, or else its place from 0."""
        return list(range(len(self.table)) if self.frame is None else self.frame.index)


@dataclass(frozen=True, repr=False)
class Scores(Result):
    """The part `rows` has a row for each row that was given, in order, and then one for each file."""

    parts = ("rows", "lines", "functions", "tokens")

    model: str
    bits_per_token: float | None
    tokens: int
    lines: list[ScoredLine]
    functions: list[ScoredFunction]
    lines_scored: int
    skipped: dict[str, int]
    warnings: list[str]
    scored: list[Scored] = field(repr=False, compare=False)
    given: GivenRows | None = field(repr=False, compare=False)

    def write(self, path: StrPath, part: str = "rows") -> None:
        """Write `rows` or `tokens` as CSV, TSV, JSON Lines or Parquet. Only earlier scores are replaced."""
        check_destination(Path(path), part)
        table = self.to_arrow(part)
        metadata = {**(table.schema.metadata or {}), "astonish.format": str(FORMAT)}
        write_table(table.replace_schema_metadata(metadata), Path(path))

    def to_pandas(self, part: str | None = None) -> Any:
        """A part as a pandas data frame. Rows that came from one keep their very cells, labels and index."""
        converted = super().to_pandas(part)
        if part not in (None, "rows") or self.given is None or self.given.frame is None:
            return converted
        frame, width = self.given.frame.copy(), self.given.frame.shape[1]
        frame.columns = [
            own if str(own) == name else name
            for own, name in zip(frame.columns, converted.columns, strict=False)
        ]
        return frame.assign(**{name: converted[name].array for name in converted.columns[width:]})

    def shaded(self, *which: Any) -> Shaded:
        """Shade the code of some rows or files by its surprise; by default, that of the first.

        A row goes by its label in a pandas index, or else by its place from 0. A file goes by its path.
        """
        labels = self.given.labels() if self.given else []
        named: dict[Any, list[tuple[Scored, int]]] = {}
        for part in self.scored:
            for index, entry in enumerate(part.corpus.entries):
                named.setdefault(labels[entry.row - 1] if entry.row and labels else entry.path, []).append(
                    (part, index)
                )
        names = [name for one in which for name in ([one] if isinstance(one, Hashable) else one)] or [
            next(iter(named))
        ]
        if unknown := [name for name in names if name not in named]:
            raise AstonishError(f"no row or file {unknown[0]!r} was scored")
        documents, html = [(name, found) for name in names for found in named[name]], []
        for name, ((corpus, bits), index) in documents:
            own = bits.total[corpus.starts[index] : corpus.starts[index + 1]]
            document = corpus.document(index).compact()
            mean = own[document.counted()].mean()
            title = f"Row {name}" if corpus.entries[index].row else name
            html += [html_note(f"{title}: {mean:.2f} bits a token"), shaded_document(document, own)]
        return Shaded("".join(html) + html_note(LEGEND))

    def _repr_html_(self) -> str:
        mean = "Infinitely many" if self.bits_per_token is None else f"{self.bits_per_token:.3f}"
        html = [html_note(f"{mean} bits a token over {self.tokens:,} tokens, by {self.model}")]
        if self.given:
            html.append(html_table(self.to_arrow()))
        else:
            for line in self.lines[:_SHOWN_LINES]:
                html += [html_note(f"{line.path}:{line.line}, z = {line.z:.1f}"), shaded(_with_spaces(line))]
            html.append(html_note(LEGEND))
        return "".join(html) + self._notes_html()

    def _table(self, part: str) -> "pyarrow.Table":
        import pyarrow

        if part == "rows":
            return _rows_table(self.scored, self.given)
        if part == "tokens":
            return pyarrow.concat_tables(_tokens_table(one, self.given) for one in self.scored)
        return super()._table(part)


def _with_spaces(line: ScoredLine) -> Iterator[tuple[str, float | None]]:
    """A line's tokens, each with any space that stands before it."""
    start = 0
    for word, bits in line.tokens:
        piece = word if line.code.startswith(word, start) else f" {word}"
        start += len(piece)
        yield piece, bits


def check_destination(path: Path, part: str = "rows") -> None:
    if part not in _OWN_COLUMNS:
        raise AstonishError(f"only the parts {' and '.join(_OWN_COLUMNS)} can be written, not {part!r}")
    check_table_name(path, _OWN_COLUMNS[part], "an earlier table of scores")


def _rows_table(scored: Sequence[Scored], given: GivenRows | None) -> "pyarrow.Table":
    import pyarrow as pa

    entries = [entry for part in scored for entry in part.corpus.entries]
    files = [as_unicode(entry.path) for entry in entries if not entry.row]
    own = pa.table({"path": pa.array(files, pa.string())})
    if given:
        own = pa.concat_tables([given.table, own], promote_options="permissive") if files else given.table
    places = np.array([entry.row - 1 for entry in entries])
    places[places < 0] = np.arange(len(own) - len(files), len(own))
    bits, tokens, has_error = (
        np.full(len(own), np.nan),
        np.zeros(len(own), np.int64),
        np.zeros(len(own), bool),
    )
    bits[places], tokens[places] = map(
        np.concatenate, zip(*(part.by_document() for part in scored), strict=True)
    )
    has_error[places] = [entry.has_error for entry in entries]
    reasons: list[str | None] = [None] * len(own)
    for row, reason in given.reasons.items() if given else ():
        reasons[row - 1] = reason
    for place in np.flatnonzero(np.isinf(bits)).tolist():
        reasons[place] = "with a token that the model holds impossible"
    has_no_bits, is_unread = ~np.isfinite(bits), np.isnan(bits)
    added = {
        "bits": pa.array(bits.round(4), mask=has_no_bits),
        "tokens": pa.array(tokens, mask=is_unread),
        "bits_per_token": pa.array((bits / np.maximum(tokens, 1)).round(6), mask=has_no_bits),
        "parse_error": pa.array(has_error, mask=is_unread),
        "reason": pa.array(reasons, pa.string()),
    }
    return with_columns(own, pa.table(added))


def _tokens_table(scored: Scored, given: GivenRows | None) -> "pyarrow.Table":
    import pyarrow as pa

    corpus, counted = scored.corpus, scored.corpus.counted()
    document = np.arange(len(corpus)).repeat(np.diff(corpus.starts))[counted]
    words = pa.array([word.decode(errors="replace") for word in corpus.vocabulary.words()], pa.string())
    kinds = pa.array([category.name.lower() for category in Category])
    places = pa.array([entry.row - 1 if entry.row else None for entry in corpus.entries], pa.int64())
    rows = column_of(given.labels()).take(places) if given else places
    table = pa.table(
        {
            "row": rows.take(document),
            "path": pa.array([as_unicode(entry.path) for entry in corpus.entries]).take(document),
            "line": corpus.line[counted],
            "token": words.take(corpus.tokens[counted]),
            "kind": kinds.take(corpus.category[counted]),
            "bits": scored.bits.total[counted].astype(float).round(4),
        }
    )
    return table if given else table.drop_columns("row")
