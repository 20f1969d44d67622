"""The groups of a comparison, from folders, revisions, or a table's columns."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from astonish.core.errors import AstonishError
from astonish.core.limits import MAX_GROUPS
from astonish.core.progress import Progress
from astonish.core.text import counted
from astonish.corpus.arrays import TEXT, Corpus
from astonish.corpus.blocks import in_blocks, with_files_to_fold
from astonish.corpus.loading import Code, Loaded, Reading, load_corpus
from astonish.corpus.revisions import load_revision, tree_named
from astonish.corpus.rows import Columns, Rows, guessed_group_warnings, texts_of


class Request(NamedTuple):
    """How to read the groups."""

    columns: Sequence[str]  # of code; two or more are groups themselves
    by: str | None
    pair: str | None
    group: str | None
    language: Reading
    assumed_language: str | None
    repository: Path
    jobs: int | None
    progress: Progress


@dataclass
class Groups:
    """Documents whose entries have the same `group` are resampled together, whichever groups they are in."""

    corpora: dict[str, Corpus]  # by the group's name
    are_paired: bool  # the user asked for pairs, so a document without its partner does not count
    skipped: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)


def read_groups(sources: Sequence[Code], request: Request) -> Groups:
    if request.by or len(request.columns) > 1:
        if request.by and len(request.columns) > 1:
            raise AstonishError("compare several columns of code, or the values of --by, but not both")
        if len(sources) != 1:
            raise AstonishError(f"groups by column come from one table, not from {len(sources)} sources")
        by_language, skipped = (
            _by_value(sources[0], request) if request.by else _by_column(sources[0], request)
        )
    else:
        named = _named(sources)
        _check_count(len(named), "give two or more folders, files or revisions, or a table and --by COLUMN")
        loaded = {name: _load(source, request) for name, source in named.items()}
        by_language = {name: one.corpora for name, one in loaded.items()}
        skipped = sum((Counter(one.skipped) for one in loaded.values()), Counter[str]())
    groups = Groups({}, bool(request.pair) or len(request.columns) > 1, skipped)
    language = _shared_language(by_language, groups)
    corpora = {name: _in_units(one[language]) for name, one in by_language.items()}
    if not (request.pair or request.group or len(request.columns) > 1):
        groups.warnings += guessed_group_warnings(next(iter(corpora.values())))
    shares_paths = _share_paths(list(corpora.values()))
    for number, (name, corpus) in enumerate(corpora.items()):
        if not groups.are_paired:
            distinct = corpus.without_duplicates()
            groups.skipped["duplicate"] += len(corpus) - len(distinct)
            corpus = distinct
        entries = []
        for entry in corpus.entries:
            unit = entry.group or (
                entry.path if shares_paths else f"{entry.file}\0{0 if request.by else number}"
            )
            entries.append(entry._replace(group=unit, file=f"{entry.file}\0{0 if request.by else number}"))
        groups.corpora[name] = replace(corpus, entries=entries)
    return groups


def _named(sources: Sequence[Code]) -> dict[str, Code]:
    if len(sources) == 1 and isinstance(sources[0], Mapping):
        return {str(name): source for name, source in sources[0].items()}
    if len(sources) == 1 and isinstance(sources[0], list | tuple):
        sources = sources[0]
    named: dict[str, Code] = {}
    for number, source in enumerate(sources, 1):
        is_name = isinstance(source, os.PathLike) or (isinstance(source, str) and "\n" not in source)
        name = os.fspath(source) if is_name else f"group {number}"
        named[f"{name} ({number})" if name in named else name] = source
    return named


def _check_count(count: int, remedy: str) -> None:
    if count < 2:
        raise AstonishError(f"there {'is only one group' if count else 'are no groups'} to compare; {remedy}")
    if count > MAX_GROUPS:
        raise AstonishError(f"there are {count:,} groups, and at most {MAX_GROUPS} can be compared")


def _load(source: Code, request: Request, **options: Any) -> Loaded:
    """Load one source. A name that is no path may be a revision."""
    if isinstance(source, str | os.PathLike) and not os.path.exists(name := os.fspath(source)):
        if tree := tree_named(request.repository, name):
            return load_revision(
                request.repository, name, tree, request.language, request.jobs, request.progress
            )
        if os.path.exists(request.repository / name):
            source = request.repository / name
        elif len(name.split()) == 1:
            raise AstonishError(f"{name} is neither a path nor a revision in {request.repository.resolve()}")
    options = {"column": next(iter(request.columns), None), "group": request.pair or request.group} | options
    return load_corpus(
        source,
        request.language,
        assumed_language=request.assumed_language,
        keep_duplicates=True,
        jobs=request.jobs,
        progress=request.progress,
        **options,
    )


def _by_value(source: Code, request: Request) -> tuple[dict[str, dict[str, Corpus]], Counter[str]]:
    assert request.by
    loaded = _load(source, request, keep_table=True, label=request.by)
    if loaded.table is None:
        raise AstonishError(f"only a table has a column {request.by!r}")
    column = Rows("the table", Columns(), loaded.table).column(loaded.table, request.by)
    values = [value and value.strip() for value in texts_of(loaded.table, column)]
    names = [value for value in dict.fromkeys(values) if value]
    _check_count(len(names), f"the column {column} needs two or more values")
    groups: dict[str, dict[str, Corpus]] = {name: {} for name in names}
    skipped = Counter(loaded.skipped)
    for language, corpus in loaded.corpora.items():
        members: dict[str | None, list[int]] = {}
        for index, entry in enumerate(corpus.entries):
            members.setdefault((values[entry.row - 1] or None) if entry.row else None, []).append(index)
        skipped[f"without a value of {column}"] += len(members.pop(None, ()))
        for name, indices in members.items():
            groups[str(name)][language] = corpus.take(indices)
    return groups, skipped


def _by_column(source: Code, request: Request) -> tuple[dict[str, dict[str, Corpus]], Counter[str]]:
    """Read the groups from a table's columns. Each column of code is a group, and each row a pair."""
    _check_count(len({*request.columns}), "name different columns")
    groups, skipped = dict[str, dict[str, Corpus]](), Counter[str]()
    for column in request.columns:
        loaded = _load(source, request, column=column)
        skipped.update(loaded.skipped)
        groups[column] = {}
        for language, corpus in loaded.corpora.items():
            entries = [entry._replace(group=entry.group or f"row {entry.row}") for entry in corpus.entries]
            groups[column][language] = replace(corpus, entries=entries)
    return groups, skipped


def _shared_language(by_language: dict[str, dict[str, Corpus]], groups: Groups) -> str:
    """The language of which even the poorest group has the most."""
    if empty := [name for name, corpora in by_language.items() if not corpora]:
        raise AstonishError(f"the group {empty[0]} has no code that can be read")
    shared = sorted(set.intersection(*(set(corpora) for corpora in by_language.values())))
    if not shared:
        held = "; ".join(f"{name} has {', '.join(corpora)}" for name, corpora in by_language.items())
        raise AstonishError(f"the groups share no language ({held}); `entropy` measures each by itself")
    language = max(shared, key=lambda one: min(len(corpora[one].tokens) for corpora in by_language.values()))
    others = [
        corpus for corpora in by_language.values() for name, corpus in corpora.items() if name != language
    ]
    if others:
        left_out = counted(sum(map(len, others)), "file or row", "files or rows")
        groups.warnings.append(
            f"Comparing the {language}, and not {left_out} "
            f"in {', '.join(sorted({corpus.language for corpus in others}))}; choose with --language."
        )
    return language


def _in_units(corpus: Corpus) -> Corpus:
    """Text, and a treebank of few documents, are cut up so that there is something to resample."""
    if corpus.language == TEXT and not corpus.entries[0].row:
        return in_blocks(corpus, distinct=True)
    return with_files_to_fold(corpus)


def _share_paths(corpora: list[Corpus]) -> bool:
    """Whether the groups are versions of the same files, so that a path stands for one thing in them all."""
    paths = [[entry.path for entry in corpus.entries if not entry.row] for corpus in corpora]
    if any(len({*own}) < len(own) for own in paths):
        return False
    uses = Counter(path for own in paths for path in own)
    return 2 * sum(count > 1 for count in uses.values()) > min(map(len, paths))
