"""Parsing files and rows into corpora, in parallel."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from astonish.core.build import digest
from astonish.core.errors import AstonishError
from astonish.core.files import reading
from astonish.core.jobs import paused_collection, run_all
from astonish.core.limits import MAX_NESTING, MAX_SOURCE_BYTES
from astonish.core.progress import Progress
from astonish.core.tables import NoHeader
from astonish.corpus.arrays import TEXT, Corpus, Entry
from astonish.corpus.discovery import Found
from astonish.corpus.encoding import encode_by_antlr, encode_code
from astonish.corpus.parsed import Parsed
from astonish.corpus.rows import Rows, language_of_row
from astonish.corpus.snippets import encode_snippets
from astonish.corpus.text import encode_text
from astonish.corpus.treebanks import TREEBANKS, encode_treebank
from astonish.syntax.antlr import AntlrParser, Rejected
from astonish.syntax.detection import UNKNOWN_LANGUAGE, is_language, why_unreadable, why_unscorable
from astonish.syntax.source import Source

_BATCH_BYTES, _BYTES_PER_FILE, _BYTES_PER_ROW = 2_000_000, 1500, 400
_ROWS_AT_ONCE = 100
TOO_LARGE, _REJECTED = f"larger than {MAX_SOURCE_BYTES >> 20} MiB", "rejected by the grammar"

Reading = str | AntlrParser | None  # how to read: as a language, by a parser, or by each file's name


class Blob(NamedTuple):
    """A file whose content is at hand."""

    found: Found
    content: bytes


class _Row(NamedTuple):
    code: str
    language: str
    entry: Entry


class _Rows(NamedTuple):
    """Some rows of one table, in plain tuples, which pass to a worker several times as fast as records do."""

    table: str
    key: str  # tells it from other tables of that name
    rows_before: int  # in earlier tables
    rows: list[tuple[int, str, tuple[Any, ...]]]  # each one's number, language and `Snippet`

    def unpacked(self) -> Iterator[_Row]:
        for number, language, (code, _, project, path, group, context) in self.rows:
            entry = Entry(
                path=f"{self.table}:{number}",
                file=f"/{project or ''}/{path}" if path else f"{self.key}:{number}",
                project=project or self.table,
                digest="",
                tokens=0,
                lines=code.count("\n", 0, -1) + 1,
                row=self.rows_before + number,
                group=group or "",
                context=context or "",
            )
            yield _Row(code, language, entry)


_Item = Found | Blob | _Rows


def name_of(language: Reading) -> str | None:
    return language.language if isinstance(language, AntlrParser) else language


def entry_of(found: Found) -> Entry:
    return Entry(found.path, found.file.as_posix(), found.project, "", 0)


def parse_all(items: Iterable[_Item], language: Reading, jobs: int | None, found: Parsed) -> Parsed:
    """Parse the items, and add them to what was `found` already."""
    parser = language if isinstance(language, AntlrParser) else None
    with paused_collection():
        for batch in run_all(partial(_parse_batch, parser), _batches(items, slowness_of(language)), jobs):
            found.parts += batch.parts
            found.skipped += batch.skipped
            found.unread |= batch.unread
        return found.joined()


def items_of(
    files: Sequence[Found],
    tables: Sequence[Rows],
    asked: str | None,
    assumed: str | None,
    found: Parsed,
    progress: Progress,
) -> Iterator[_Item]:
    """The files, and then the rows that have code in a wanted language."""
    for done, file in enumerate(files):
        progress("Parsing files", done, len(files))
        yield file
    rows_before = 0
    for rows in tables:
        try:
            snippets = list(rows.snippets(asked))
        except NoHeader:
            if rows.is_named:
                raise
            found.skip("table without a column of code")
            continue
        languages = [language_of_row(snippet, asked, assumed) for snippet in snippets]
        if snippets and not any(languages):
            raise AstonishError(f"{rows.name} has no column that names the language; give --language")
        key = digest(rows.name, rows.file or (len(snippets), snippets[:3]))[:8]
        wanted = []
        for number, (snippet, language) in enumerate(zip(snippets, languages, strict=True), 1):
            if not snippet.code:
                found.skip("without code", rows_before + number)
            elif language is None or asked not in (None, language):
                found.skip(f"not in {asked}" if language else "without a language", rows_before + number)
            else:
                wanted.append((number, language, tuple(snippet)))
        for start in range(0, len(wanted), _ROWS_AT_ONCE):
            progress("Parsing rows", start, len(wanted))
            yield _Rows(rows.name, key, rows_before, wanted[start : start + _ROWS_AT_ONCE])
        rows_before += len(snippets)


def _batches(items: Iterable[_Item], slowness: int) -> Iterator[list[_Item]]:
    batch: list[_Item] = []
    work = 0
    for item in items:
        batch.append(item)
        if isinstance(item, _Rows):
            work += sum(_BYTES_PER_ROW + len(snippet[0]) for _, _, snippet in item.rows)
        else:
            work += _BYTES_PER_FILE + (
                item.file.stat().st_size if isinstance(item, Found) else len(item.content)
            )
        if work * slowness > _BATCH_BYTES:
            yield batch
            batch, work = [], 0
    if batch:
        yield batch


def slowness_of(language: Reading) -> int:
    """How many times as long as usual a byte takes to parse."""
    return 20 if isinstance(language, AntlrParser) else 1


def _parse_batch(parser: AntlrParser | None, batch: list[_Item]) -> Parsed:
    parsed = Parsed()
    rows: dict[str, list[_Row]] = {}
    with paused_collection():
        for item in batch:
            if isinstance(item, _Rows):
                for row in item.unpacked():
                    rows.setdefault(row.language, []).append(row)
                continue
            result = _parse_file(item, parser) if isinstance(item, Found) else _parse_blob(item, parser)
            file = item.file if isinstance(item, Found) else item.found.file
            if isinstance(result, str) or len(result.tokens) == 1:
                parsed.skip(result if isinstance(result, str) else "empty", file.as_posix())
            else:
                parsed.parts.append(result)
        for language, alike in rows.items():
            _parse_rows(alike, language, parser, parsed)
        return parsed.joined()


def _parse_file(found: Found, parser: AntlrParser | None) -> Corpus | str:
    if found.language in TREEBANKS:
        return encode_treebank(found.file, found.language, entry_of(found))
    try:
        with reading(found.file) as stream:
            content = stream.read(MAX_SOURCE_BYTES + 1)
    except AstonishError:
        if found.named:
            raise
        return "unreadable"
    return _parse_blob(Blob(found, content), parser)


def _parse_blob(blob: Blob, parser: AntlrParser | None) -> Corpus | str:
    found, content = blob
    if len(content) > MAX_SOURCE_BYTES:
        return TOO_LARGE
    source = Source.of(content)
    if not (parser or is_language(found.language)):
        return why_unscorable(found.path) or UNKNOWN_LANGUAGE
    reason = why_unreadable(source.text, source.line_starts)
    if reason and not (found.named and reason in ("generated", "minified")):
        return reason
    if not parser:
        return encode_code(source, found.language, entry_of(found))
    try:
        return encode_by_antlr(source, parser, entry_of(found))
    except Rejected as error:
        if found.named:
            raise AstonishError(f"the grammar rejects {found.path}: {error}") from error
        return _REJECTED


def _parse_rows(rows: list[_Row], language: str, parser: AntlrParser | None, parsed: Parsed) -> None:
    readable = []
    for row in rows:
        if reason := _why_unreadable(row, parser):
            parsed.skip(reason, row.entry.row)
        else:
            readable.append(row)
    if parser:
        parts = [part for row in readable for part in _parse_by_antlr(row, parser, parsed)]
    elif language == TEXT:
        texts = [(code.encode(errors="replace"), entry) for code, _, entry in readable if not code.isspace()]
        parts = [encode_text(text, entry) for text, entry in texts]
    else:
        parts = encode_snippets([row.code for row in readable], language, [row.entry for row in readable])
    parsed.parts += parts
    done = {entry.row for part in parts for entry in part.entries} | parsed.unread.keys()
    for row in readable:
        if row.entry.row not in done:
            parsed.skip("empty", row.entry.row)


def _why_unreadable(row: _Row, parser: AntlrParser | None) -> str | None:
    if not (parser or row.language == TEXT or is_language(row.language)):
        return f"in the unknown language {row.language[:40]!r}"
    if len(row.code) > MAX_SOURCE_BYTES:
        return TOO_LARGE
    if "\0" in row.code or len(row.code) > MAX_NESTING:
        source = Source.of(row.code.encode(errors="replace"))
        return why_unreadable(source.text, source.line_starts, is_vouched_for=True)
    return None


def _parse_by_antlr(row: _Row, parser: AntlrParser, parsed: Parsed) -> Iterator[Corpus]:
    source = Source.of(f"{textwrap.dedent(row.code).rstrip()}\n".encode(errors="replace"))
    try:
        if len((corpus := encode_by_antlr(source, parser, row.entry, is_snippet=True)).tokens) > 1:
            yield corpus
    except Rejected:
        parsed.skip(_REJECTED, row.entry.row)
