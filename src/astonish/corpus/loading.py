"""Loading whatever a user gives as code into corpora."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from astonish.core.errors import AstonishError
from astonish.core.frames import table_of
from astonish.core.jobs import paused_collection
from astonish.core.notebook import Result
from astonish.core.progress import Progress, silent
from astonish.core.tables import NoHeader
from astonish.corpus.arrays import TEXT, Corpus
from astonish.corpus.caching import parse_through_cache
from astonish.corpus.discovery import TABLE, Found, check_language, discover, project_of
from astonish.corpus.parsed import Parsed
from astonish.corpus.reading import Reading, entry_of, name_of
from astonish.corpus.rows import Columns, Rows, language_named
from astonish.corpus.sampling import some_folders
from astonish.corpus.sources import Code, sort_out
from astonish.corpus.text import encode_text, read_text
from astonish.syntax.antlr import AntlrParser
from astonish.syntax.languages import BY_LEXER, as_lexed

if TYPE_CHECKING:
    import pyarrow

__all__ = [
    "Code",
    "Loaded",
    "NothingToRead",
    "Reading",
    "is_given",
    "load_corpus",
    "load_project",
    "loaded_from",
]


@dataclass(frozen=True, repr=False)
class Loaded(Result):
    parts = ("corpora",)

    corpora: dict[str, Corpus]  # by language, largest first
    skipped: dict[str, int]  # by reason
    paths: list[Path] = field(default_factory=list, repr=False)  # that were given, if any
    table: "pyarrow.Table | None" = field(default=None, repr=False)  # with `keep_table`, all rows as given
    frame: Any = field(default=None, repr=False)  # the same, if they came from pandas
    unread_rows: dict[int, str] = field(default_factory=dict, repr=False)  # the reason, by `Entry.row`

    def only(self) -> tuple[Corpus, list[str]]:
        """The largest corpus, and a warning if that leaves any out."""
        first, *others = self.corpora
        note = f"Using the {first} files, and not those in {', '.join(others)}; choose with --language."
        return self.corpora[first], [note] if others else []

    def for_model(self, language: str | None) -> tuple[Corpus, list[str]]:
        """The corpus in a model's language, and a warning if that leaves any out."""
        if language is None:
            return self.only()
        if language not in self.corpora:
            raise AstonishError(f"the model is for {language}, and the code is {', '.join(self.corpora)}")
        others = ", ".join(name for name in self.corpora if name != language)
        note = f"The model is for {language}, so {others} is left out."
        return self.corpora[language], [note] if others else []

    def _table(self, part: str) -> "pyarrow.Table":
        sizes = ((name, len(corpus), corpus.counted_tokens) for name, corpus in self.corpora.items())
        return table_of({"language": name, "files": files, "tokens": tokens} for name, files, tokens in sizes)


class NothingToRead(AstonishError):
    pass


def load_corpus(
    paths: Code,
    language: Reading = None,
    *,
    column: str | None = None,
    group: str | None = None,
    context: str | None = None,
    label: str | None = None,
    assumed_language: str | None = None,
    keep_duplicates: bool = False,
    keep_table: bool = False,
    most_bytes: int | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Loaded:
    """Read folders, files, tables, treebanks or strings of code. Raises if nothing is left.

    In a table, `column` holds the code; see `Columns` for `group`, `context` and `label`. Rows that name
    no language are in `language`, or else in `assumed_language`. With `most_bytes`, only some of
    the folders are read.
    """
    language = _as_read(language, assumed_language)
    asked = name_of(language)
    columns = Columns(*(None if name is None else str(name) for name in (column, group, context, label)))
    given = sort_out(paths, columns)
    tables: list[Rows] = []
    files: list[Path] = []
    if isinstance(given, Rows):
        check_language(asked, isinstance(language, AntlrParser))
        tables, where = [given], f"the {given.name}s" if given.name == "snippet" else "the table"
        parsed = parse_through_cache(given.size(), [], tables, language, assumed_language, jobs, progress)
    elif given and isinstance(given[0], Corpus):
        corpora, where = given, "the corpus"
        parsed = Parsed([one for one in corpora if one and asked in (None, one.language)]).joined()
    else:
        files, where = cast(list[Path], given), ", ".join(map(str, given[:5])) or "an empty list"
        skipped: Counter[str] = Counter()
        found = discover(files, asked, skipped, isinstance(language, AntlrParser))
        found = some_folders(found, most_bytes) if most_bytes else found
        tables = [Rows(one.path, columns, one.file, one.named) for one in found if one.language == TABLE]
        if keep_table:
            with paused_collection():
                _table_of(tables, asked)  # so that no file is read twice
        code = [one for one in found if one.language not in (TEXT, TABLE)]
        name = [path.resolve() for path in files], columns
        parsed = parse_through_cache(name, code, tables, language, assumed_language, jobs, progress)
        parsed.skipped += skipped
        parsed = _with_texts(parsed, [one for one in found if one.language == TEXT], jobs)
    if (named := next(filter(None, columns), None)) and not tables:
        raise AstonishError(f"only a table has a column {named!r}, and there is none in {where}")
    loaded = loaded_from(parsed, where, asked, keep_duplicates)
    if keep_table and tables:
        return replace(loaded, paths=files, table=_table_of(tables, asked), frame=tables[0].frame)
    return replace(loaded, paths=files)


def _as_read(language: Reading, assumed: str | None) -> Reading:
    """The language under our name for it.

    For a model of a lexer's tokens, code must be read by that lexer.
    """
    if isinstance(language, str) and not language.endswith(BY_LEXER):
        language = language_named(language)
    if assumed and assumed.endswith(BY_LEXER) and not isinstance(language, AntlrParser):
        return as_lexed(language.removesuffix(BY_LEXER)) if language else assumed
    return language


def _with_texts(parsed: Parsed, texts: list[Found], jobs: int | None) -> Parsed:
    """Add these text files. They are never cached, since splitting them is as quick."""
    for text in texts:
        if (content := read_text(text.file)) and not content.isspace():
            parsed.parts.append(encode_text(content, entry_of(text), jobs))
        else:
            parsed.skip("empty")
    return parsed.joined() if texts else parsed


def loaded_from(parsed: Parsed, where: str, language: str | None, keep_duplicates: bool = True) -> Loaded:
    """The corpora that were parsed from some place. Raises if there are none."""
    corpora = parsed.parts if keep_duplicates else [corpus.without_duplicates() for corpus in parsed.parts]
    duplicates = Counter(duplicate=sum(map(len, parsed.parts)) - sum(map(len, corpora)))
    reasons = dict(sorted((parsed.skipped + duplicates).items()))
    if not corpora:
        passed_over = ", ".join(f"{count:,} {reason}" for reason, count in reasons.items())
        what = f"no {language or 'source or text'} to read in {where}"
        raise NothingToRead(what + (f" (skipped: {passed_over})" if reasons else ""))
    largest_first = sorted(corpora, key=lambda corpus: -len(corpus.tokens))
    return Loaded(
        {corpus.language: corpus for corpus in largest_first},
        reasons,
        unread_rows={row: why for row, why in parsed.unread.items() if isinstance(row, int)},
    )


def _table_of(tables: list[Rows], language: str | None) -> "pyarrow.Table | None":
    """All tables of code as one, so that a row's place in it is its `Entry.row`, less one."""
    wholes = []
    for rows in tables:
        try:
            rows.code_column(rows.table(language), language)
        except NoHeader:
            if rows.is_named:
                raise
        else:
            wholes.append(rows.table(language))
    if len(wholes) < 2:
        return wholes[0] if wholes else None
    import pyarrow

    try:
        return pyarrow.concat_tables(wholes, promote_options="permissive")
    except pyarrow.ArrowException as error:
        raise AstonishError(
            f"the tables' columns do not agree ({error}); give one table at a time"
        ) from error


def is_given(code: Code) -> bool:
    """Whether an optional argument holds any code. A data frame has no truth value."""
    return code is not None and not (isinstance(code, list | tuple) and not code)


def load_project(
    given: Code, around: list[Path], language: Reading, jobs: int | None, progress: Progress
) -> dict[str, Corpus]:
    """The project that is given; or else whatever surrounds the paths in `around`, which may be nothing."""
    if is_given(given):
        return load_corpus(given, language, jobs=jobs, progress=progress).corpora
    if paths := list(dict.fromkeys(root for path in around for root in project_of(path))):
        with suppress(NothingToRead):
            return load_corpus(paths, language, jobs=jobs, progress=progress).corpora
    return {}
