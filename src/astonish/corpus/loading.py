"""Reading paths into corpora, in parallel, through a cache."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from astonish.core.build import code_digest, digest
from astonish.core.cache import user_cache
from astonish.core.errors import AstonishError
from astonish.core.files import reading
from astonish.core.jobs import paused_collection, run_all
from astonish.core.limits import MAX_SOURCE_BYTES
from astonish.core.progress import Progress, silent
from astonish.core.storage import load_arrays, save_arrays, under
from astonish.core.types import Paths, as_paths
from astonish.corpus.arrays import TEXT, Corpus, Entry
from astonish.corpus.datasets import Snippet, snippets
from astonish.corpus.discovery import DATA_SET, Found, discover, project_of
from astonish.corpus.encoding import encode_by_antlr, encode_code, encode_snippet, encode_text, read_text
from astonish.corpus.sampling import some_folders
from astonish.syntax.antlr import AntlrParser, Rejected
from astonish.syntax.detection import UNKNOWN_LANGUAGE, is_language, why_unreadable, why_unscorable
from astonish.syntax.source import Source

_BATCH_BYTES, _BYTES_PER_ITEM = 2_000_000, 1500
_WORTH_CACHING_BYTES = 500_000
_CACHED_CORPORA = 12

Row = TypeVar("Row")
Reading = str | AntlrParser | None  # how to read: as a language, by a parser, or by each file's name
_Item = Found | tuple[Found, Snippet]


@dataclass(frozen=True)
class Loaded:
    corpora: dict[str, Corpus]  # by language, largest first
    skipped: dict[str, int]  # by reason

    def only(self) -> tuple[Corpus, list[str]]:
        """The largest corpus, and a warning if that leaves any out."""
        first, *others = self.corpora
        note = f"Using the {first} files, and not those in {', '.join(others)}; choose with --language."
        return self.corpora[first], [note] if others else []

    def for_model(self, language: str | None) -> tuple[Corpus, list[str]]:
        if language is None:
            return self.only()
        if language not in self.corpora:
            raise AstonishError(f"the model is for {language}, and the files are {', '.join(self.corpora)}")
        others = ", ".join(name for name in self.corpora if name != language)
        return self.corpora[language], [f"The model is for {language}, so {others} is left out."] * bool(
            others
        )


@dataclass(frozen=True)
class Table(Generic[Row]):
    """Measurements of a corpus."""

    results: list[Row]
    skipped: dict[str, int]
    warnings: list[str] = field(default_factory=list)


class NothingToRead(AstonishError):
    pass


def load_project(
    given: Paths, around: Paths, language: Reading, jobs: int | None, progress: Progress
) -> dict[str, Corpus]:
    """The project that is given; or else whatever surrounds the paths in `around`, which may be nothing."""
    if paths := as_paths(given):
        return load_corpus(paths, language, jobs=jobs, progress=progress).corpora
    paths = list(dict.fromkeys(root for path in as_paths(around) for root in project_of(path)))
    with suppress(NothingToRead):
        return load_corpus(paths, language, jobs=jobs, progress=progress).corpora
    return {}


def load_corpus(
    paths: Paths,
    language: Reading = None,
    *,
    keep_duplicates: bool = False,
    most_bytes: int | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Loaded:
    """Read folders, source files, text files and CodeSearchNet files. Raises if nothing is left.

    With `most_bytes`, only some of the folders are read.
    """
    given, language = as_paths(paths), language.lower() if isinstance(language, str) else language
    skipped: Counter[str] = Counter()
    found = discover(given, _name(language), skipped, isinstance(language, AntlrParser))
    found = some_folders(found, most_bytes) if most_bytes else found
    code, lost = _read_through_cache(
        [f for f in found if f.language != TEXT], given, language, jobs, progress
    )
    skipped += lost
    texts = [text for f in found if f.language == TEXT and (text := _read_text(f, skipped, jobs))]
    corpora = [*code, *([Corpus.join(texts)] if texts else [])]
    if not keep_duplicates:
        skipped["duplicate"] += sum(map(len, corpora))
        corpora = [corpus.without_duplicates() for corpus in corpora]
        skipped["duplicate"] -= sum(map(len, corpora))
    reasons = dict(sorted((+skipped).items()))
    if not corpora:
        passed_over = ", ".join(f"{count:,} {reason}" for reason, count in reasons.items())
        what = f"no {_name(language) or 'source or text'} to read in {', '.join(map(str, given[:5]))}"
        raise NothingToRead(what + (f" (skipped: {passed_over})" if reasons else ""))
    return Loaded({c.language: c for c in sorted(corpora, key=lambda corpus: -len(corpus.tokens))}, reasons)


def _name(language: Reading) -> str | None:
    return language.language if isinstance(language, AntlrParser) else language


def _read_text(found: Found, skipped: Counter[str], jobs: int | None) -> Corpus | None:
    """Splitting text is as quick as reading a cache."""
    content = read_text(found.file)
    if not content or content.isspace():
        skipped["empty"] += 1
        return None
    return encode_text(content, _entry(found), jobs)


def _entry(found: Found) -> Entry:
    return Entry(found.path, found.file.as_posix(), found.project, "", 0)


def _read_through_cache(
    found: list[Found], given: Sequence[Path], language: Reading, jobs: int | None, progress: Progress
) -> tuple[list[Corpus], Counter[str]]:
    stats = [file.file.stat() for file in found]
    size = sum(stat.st_size for stat in stats)
    if size * _slowness(language) < _WORTH_CACHING_BYTES:
        return _read(found, language, jobs, progress)
    file = user_cache("corpora", _CACHED_CORPORA) / digest([path.resolve() for path in given], language)
    changes = [(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in stats]
    key = digest(code_digest(__name__), found, changes, language)
    with suppress(AstonishError, LookupError, ValueError):
        arrays, facts = load_arrays(file)
        if facts["key"] == key:
            return [
                Corpus.from_arrays(name, entries, under(f"{name}/", arrays))
                for name, entries in facts["entries"].items()
            ], Counter(facts["skipped"])
    corpora, skipped = _read(found, language, jobs, progress)
    with suppress(AstonishError, OSError):  # without a cache, the next run is only slower
        arrays = {f"{corpus.language}/{k}": v for corpus in corpora for k, v in corpus.to_arrays().items()}
        entries = {corpus.language: corpus.entries for corpus in corpora}
        save_arrays(file, arrays, {"key": key, "entries": entries, "skipped": skipped})
    return corpora, skipped


def _read(
    found: list[Found], language: Reading, jobs: int | None, progress: Progress
) -> tuple[list[Corpus], Counter[str]]:
    parts: dict[str, list[Corpus]] = {}
    skipped: Counter[str] = Counter()
    parser = language if isinstance(language, AntlrParser) else None
    for corpora, lost in run_all(partial(_encode_batch, parser), _batches(found, language, progress), jobs):
        skipped += lost
        for corpus in corpora:
            parts.setdefault(corpus.language, []).append(corpus)
    return [Corpus.join(pieces) for pieces in parts.values()], skipped


def _batches(found: list[Found], language: Reading, progress: Progress) -> Iterator[list[_Item]]:
    batch: list[_Item] = []
    work, name = 0, _name(language)
    for done, file in enumerate(found):
        progress("Parsing files", done, len(found))
        items: Iterator[_Item] = iter([file])
        if file.language == DATA_SET:
            items = ((file, row) for row in snippets(file.file, name) if name in (None, row.language))
        for item in items:
            batch.append(item)
            work += _BYTES_PER_ITEM + (
                item.file.stat().st_size if isinstance(item, Found) else len(item[1].code)
            )
            if work * _slowness(language) > _BATCH_BYTES:
                yield batch
                batch, work = [], 0
    if batch:
        yield batch


def _slowness(language: Reading) -> int:
    return 20 if isinstance(language, AntlrParser) else 1


def _encode_batch(parser: AntlrParser | None, batch: list[_Item]) -> tuple[list[Corpus], Counter[str]]:
    parts: dict[str, list[Corpus]] = {}
    skipped: Counter[str] = Counter()
    with paused_collection():
        for item in batch:
            try:
                result = _encode_file(item, parser) if isinstance(item, Found) else _encode_row(*item, parser)
            except Rejected as error:
                if isinstance(item, Found) and item.named:
                    raise AstonishError(f"the grammar rejects {item.path}: {error}") from error
                result = "rejected by the grammar"
            if isinstance(result, str) or len(result.tokens) == 1:
                skipped[result if isinstance(result, str) else "empty"] += 1
            else:
                parts.setdefault(result.language, []).append(result)
    return [Corpus.join(pieces) for pieces in parts.values()], skipped


def _encode_file(found: Found, parser: AntlrParser | None) -> Corpus | str:
    try:
        with reading(found.file) as stream:
            content = stream.read(MAX_SOURCE_BYTES + 1)
    except AstonishError:
        if found.named:
            raise
        return "unreadable"
    if len(content) > MAX_SOURCE_BYTES:
        return f"larger than {MAX_SOURCE_BYTES >> 20} MiB"
    source = Source.of(content)
    if not (parser or is_language(found.language)):
        return why_unscorable(found.path) or UNKNOWN_LANGUAGE
    reason = why_unreadable(source.text, source.line_starts)
    if reason and not (found.named and reason in ("generated", "minified")):
        return reason
    if parser:
        return encode_by_antlr(source, parser, _entry(found))
    return encode_code(source, found.language, _entry(found))


def _encode_row(found: Found, row: Snippet, parser: AntlrParser | None) -> Corpus | str:
    if not (parser or is_language(row.language)):
        return f"in the unknown language {row.language[:40]!r}"
    if len(row.code) > MAX_SOURCE_BYTES:
        return f"larger than {MAX_SOURCE_BYTES >> 20} MiB"
    place = f"{found.path}:{row.row}"
    file = f"/{row.project}/{row.path}" if row.path else f"{found.file.as_posix()}:{row.row}"
    entry = Entry(place, file, row.project or found.path, "", 0, lines=len(row.code.splitlines()))
    if parser:
        source = Source.of(f"{textwrap.dedent(row.code).rstrip()}\n".encode(errors="replace"))
        return encode_by_antlr(source, parser, entry, is_snippet=True)
    return encode_snippet(row.code, row.language, entry)
