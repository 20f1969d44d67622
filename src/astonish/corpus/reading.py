"""Parsing files and rows into corpora, in parallel, through a cache."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from astonish.core.arrays import Array
from astonish.core.build import code_digest, digest
from astonish.core.cache import user_cache
from astonish.core.errors import AstonishError
from astonish.core.files import reading
from astonish.core.jobs import paused_collection, run_all
from astonish.core.limits import MAX_NESTING, MAX_SOURCE_BYTES
from astonish.core.progress import Progress
from astonish.core.storage import load_arrays, prefixed, save_arrays, under
from astonish.core.tables import NoHeader
from astonish.corpus.arrays import TEXT, Corpus, Entry
from astonish.corpus.discovery import Found
from astonish.corpus.encoding import encode_by_antlr, encode_code
from astonish.corpus.rows import Rows, language_of_row
from astonish.corpus.snippets import encode_snippets
from astonish.corpus.text import encode_text
from astonish.corpus.treebanks import TREEBANKS, encode_treebank
from astonish.syntax.antlr import AntlrParser, Rejected
from astonish.syntax.detection import UNKNOWN_LANGUAGE, is_language, why_unreadable, why_unscorable
from astonish.syntax.source import Source

_BATCH_BYTES, _BYTES_PER_FILE, _BYTES_PER_ROW = 2_000_000, 1500, 400
_ROWS_AT_ONCE = 100
_WORTH_CACHING_BYTES = 500_000
_CACHED_CORPORA = 12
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


@dataclass
class Parsed:
    parts: list[Corpus] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    unread: dict[int | str, str] = field(default_factory=dict)  # the reason, by `Entry.row` or `Entry.file`

    def skip(self, reason: str, which: int | str | None = None) -> None:
        self.skipped[reason] += 1
        if which:
            self.unread[which] = reason

    def only(self, files: set[str]) -> "Parsed":
        """What came of these files."""
        parts = (one.take([n for n, e in enumerate(one.entries) if e.file in files]) for one in self.parts)
        unread: dict[int | str, str] = {file: reason for file, reason in self.unread.items() if file in files}
        return Parsed([part for part in parts if part], Counter(unread.values()), unread)

    def in_order_of(self, files: list[str]) -> "Parsed":
        """Put the documents in order. As if these files had been parsed in one go."""
        place = {file: number for number, file in enumerate(files)}
        parts = [one.take(np.argsort([place[entry.file] for entry in one.entries])) for one in self.parts]
        parts.sort(key=lambda part: place[part.entries[0].file])
        return Parsed([part.numbered_by_first_use() for part in parts], self.skipped, self.unread)

    def joined(self) -> "Parsed":
        """Join the parts. With one corpus for each language, whose rows are in their tables' order."""
        languages: dict[str, list[Corpus]] = {}
        for part in self.parts:
            languages.setdefault(part.language, []).append(part)
        whole = [Corpus.join(parts) for parts in languages.values()]
        ordered = [one.take(np.argsort([entry.row for entry in one.entries], kind="stable")) for one in whole]
        return Parsed(ordered, self.skipped, self.unread)


def name_of(language: Reading) -> str | None:
    return language.language if isinstance(language, AntlrParser) else language


def entry_of(found: Found) -> Entry:
    return Entry(found.path, found.file.as_posix(), found.project, "", 0)


def parse_through_cache(
    name: object,
    files: Sequence[Found],
    tables: Sequence[Rows],
    language: Reading,
    assumed: str | None,
    jobs: int | None,
    progress: Progress,
) -> Parsed:
    """Parse files and tables, but not what the cache holds under this name and has not changed since.

    `assumed` is the language of rows that name none.
    """

    def parse(files: Sequence[Found], found: Parsed) -> Parsed:
        return parse_all(
            _items(files, tables, name_of(language), assumed, found, progress), language, jobs, found
        )

    stats = [found.file.stat() for found in files]
    size = sum(stat.st_size for stat in stats) + sum(rows.size() for rows in tables)
    if size * _slowness(language) < _WORTH_CACHING_BYTES:
        return parse(files, Parsed())
    file = user_cache("corpora", _CACHED_CORPORA) / digest(name, language)
    stamps = {
        found.file.as_posix(): f"{found[1:]} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
        for found, stat in zip(files, stats, strict=True)
    }
    versions = [(rows.version(name_of(language)), assumed) for rows in tables]
    key = digest(code_digest(__name__), versions, language)
    kept, old_stamps = _load(file, key)
    if kept and [*old_stamps.items()] == [*stamps.items()]:
        return kept
    if kept and not tables and not any(found.language in TREEBANKS for found in files):
        same = {path for path, stamp in stamps.items() if old_stamps.get(path) == stamp}
        changed = [found for found in files if found.file.as_posix() not in same]
        parsed = parse(changed, kept.only(same)).in_order_of([*stamps])
    else:
        parsed = parse(files, Parsed())
    _save(file, key, parsed, stamps)
    return parsed


def _load(file: Path, key: str) -> tuple[Parsed | None, dict[str, str]]:
    """What the cache holds under that key, and the stamp that each file had then."""
    with suppress(AstonishError, LookupError, ValueError), paused_collection():
        arrays, facts = load_arrays(file)
        if facts["key"] == key:
            corpora = [Corpus.from_arrays(one, under(f"{one}/", arrays)) for one in facts["languages"]]
            return Parsed(corpora, Counter(facts["skipped"]), dict(facts["unread"])), facts["stamps"]
    return None, {}


def _save(file: Path, key: str, parsed: Parsed, stamps: dict[str, str]) -> None:
    arrays: dict[str, Array] = {}
    for corpus in parsed.parts:
        arrays |= prefixed(f"{corpus.language}/", corpus.to_arrays())
    languages = [corpus.language for corpus in parsed.parts]
    notes = {"skipped": parsed.skipped, "unread": [*parsed.unread.items()]}
    with suppress(AstonishError, OSError):  # without a cache, the next run is only slower
        save_arrays(file, arrays, {"key": key, "stamps": stamps, "languages": languages, **notes})


def parse_all(items: Iterable[_Item], language: Reading, jobs: int | None, found: Parsed) -> Parsed:
    """Parse the items, and add them to what was `found` already."""
    parser = language if isinstance(language, AntlrParser) else None
    with paused_collection():
        for batch in run_all(partial(_parse_batch, parser), _batches(items, _slowness(language)), jobs):
            found.parts += batch.parts
            found.skipped += batch.skipped
            found.unread |= batch.unread
        return found.joined()


def _items(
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


def _slowness(language: Reading) -> int:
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
