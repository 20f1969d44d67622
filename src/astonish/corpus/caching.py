"""Parsed corpora, kept between runs."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from astonish.core.arrays import Array
from astonish.core.build import code_digest, digest
from astonish.core.cache import user_cache
from astonish.core.errors import AstonishError
from astonish.core.jobs import paused_collection
from astonish.core.progress import Progress
from astonish.core.storage import load_arrays, prefixed, save_arrays, under
from astonish.corpus.arrays import Corpus
from astonish.corpus.discovery import Found
from astonish.corpus.parsed import Parsed
from astonish.corpus.reading import Reading, items_of, name_of, parse_all, slowness_of
from astonish.corpus.rows import Rows
from astonish.corpus.treebanks import TREEBANKS

_WORTH_CACHING_BYTES = 500_000
_CACHED_CORPORA = 12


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
            items_of(files, tables, name_of(language), assumed, found, progress), language, jobs, found
        )

    stats = [found.file.stat() for found in files]
    size = sum(stat.st_size for stat in stats) + sum(rows.size() for rows in tables)
    if size * slowness_of(language) < _WORTH_CACHING_BYTES:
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
