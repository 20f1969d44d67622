"""Tables that hold a snippet of code in each row."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from unicodedata import normalize

from astonish.core.errors import AstonishError
from astonish.core.frames import cells_of
from astonish.core.tables import NoHeader
from astonish.core.text import shortened
from astonish.corpus.arrays import TEXT, Corpus
from astonish.corpus.table_files import read_table
from astonish.syntax.detection import is_language, language_of
from astonish.syntax.languages import as_lexed

if TYPE_CHECKING:
    import pyarrow

# The names that are looked for unless the user gives one. They cover CodeSearchNet in both its forms.
_CODE = ("code", "original_string", "func_code_string", "whole_func_string")
_TEXT = ("text", "sentence")
_LANGUAGE, _PROJECT, _PATH = (
    ("language", "lang"),
    ("repo", "repository_name"),
    ("path", "func_path_in_repository"),
)
_GROUP = ("pair", "pair_id", "group", "group_id", "problem", "problem_id", "task", "task_id")
_GROUP_MARK = "\0"  # stands between the column's name and the value, in the name of a group
_FEWEST_GROUPS = 5  # with fewer values, a column of such a name is a label and not a grouping


class Columns(NamedTuple):
    """The columns that a user names."""

    code: str | None = None
    group: str | None = None  # rows with one value here never teach each other
    context: str | None = None  # rows with one value here are each other's neighbours, like files in a folder
    label: str | None = None  # what is being compared, which therefore groups nothing


class Snippet(NamedTuple):
    code: str | None
    language: str | None
    project: str | None
    path: str | None
    group: str | None
    context: str | None


class Rows:
    """A table of snippets, from a file or from memory. A file is read only when that is needed."""

    def __init__(
        self, name: str, columns: Columns, origin: "Path | pyarrow.Table", is_named: bool = True
    ) -> None:
        self.name, self.columns, self.is_named = name, columns, is_named
        self.file = origin if isinstance(origin, Path) else None
        self.frame: Any = None  # the pandas frame that the table was made from
        self._table: pyarrow.Table | None = None if isinstance(origin, Path) else origin

    def table(self, language: str | None = None) -> "pyarrow.Table":
        """Every row and column."""
        if self._table is None:
            self._table = self._read(language, whole=True)
        return self._table

    def version(self, language: str | None) -> object:
        """Something that changes whenever the snippets do."""
        if self.file:
            stat = self.file.stat()
            return self.name, self.file, self.columns, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
        content = hashlib.sha256()
        for snippet in self.snippets(language):
            content.update(ascii(snippet).encode())
        return self.name, content.hexdigest()

    def size(self) -> int:
        """Roughly, in bytes."""
        return self.file.stat().st_size if self.file else int(self.table().nbytes)

    def snippets(self, language: str | None) -> Iterator[Snippet]:
        table = self._read(language, whole=False) if self._table is None else self._table
        code = self.code_column(table, language)
        named = [self.column(table, name) if name else None for name in self.columns[1:]]
        group = named[0] or self._usual_group(table)
        languages = [name and language_named(name) for name in texts_of(table, self.find(table, _LANGUAGE))]
        if language and not any(
            name in (TEXT, language) or is_language(name) for name in filter(None, {*languages})
        ):
            languages = [None] * len(table)  # the column is about something else, as with "en" and "de"
        projects, paths = (texts_of(table, self.find(table, names)) for names in (_PROJECT, _PATH))
        groups = [value and f"{group}{_GROUP_MARK}{value}" for value in texts_of(table, group)]
        return map(
            Snippet, texts_of(table, code), languages, projects, paths, groups, texts_of(table, named[1])
        )

    def code_column(self, table: "pyarrow.Table", language: str | None) -> str:
        if (found := self.find(table, self._code_names(language))) is None:
            raise self._lacking(self.columns.code or "code", table.column_names)
        return found

    def column(self, table: "pyarrow.Table", name: str) -> str:
        """The table's own spelling of a column that the user names."""
        if (found := self.find(table, [name])) is None:
            raise self._lacking(name, self.table().column_names)
        return found

    def find(self, table: "pyarrow.Table", names: Sequence[str]) -> str | None:
        """The first of these columns that the table has, in any letter case."""
        for name in names:
            alike = [own for own in table.column_names if own.strip().lower() == name.strip().lower()]
            if len(exact := [own for own in alike if own == name] or alike) > 1:
                raise AstonishError(f"{self.name} has two columns named {name}")
            if exact:
                return str(exact[0])
        return None

    def _usual_group(self, table: "pyarrow.Table") -> str | None:
        found = (self.find(table, [name]) for name in _GROUP if name != (self.columns.label or "").lower())
        return next(
            (name for name in found if name and len({*texts_of(table, name)}) >= _FEWEST_GROUPS), None
        )

    def _code_names(self, language: str | None) -> tuple[str, ...]:
        if self.columns.code:
            return (self.columns.code,)
        return (*_TEXT, *_CODE) if language == TEXT else _CODE

    def _read(self, language: str | None, whole: bool) -> "pyarrow.Table":
        assert self.file
        code = [name.strip().lower() for name in self._code_names(language)]
        named = [name.strip().lower() for name in self.columns if name]
        only = None if whole else {*code, *named, *_LANGUAGE, *_PROJECT, *_PATH, *_GROUP}
        try:
            table = read_table(self.file, ["|".join(code)], only)
        except NoHeader as error:
            raise self._lacking(self.columns.code or "code", error.found) from error
        return table if whole or self.find(table, code) else self._read(language, whole=True)

    def _lacking(self, name: str, present: Sequence[str]) -> NoHeader:
        listed = shortened(", ".join(present), 200) or "none"
        remedy = "; name the one that holds the code with --column" if name == "code" else ""
        return NoHeader(
            f"{self.name} has no column named {name!r}. Its columns are {listed}{remedy}", [*present]
        )


def guessed_group_warnings(corpus: Corpus) -> list[str]:
    """For a corpus that was read with no column of groups named: say which one was used, if any was."""
    column = next((entry.group.partition(_GROUP_MARK)[0] for entry in corpus.entries if entry.group), None)
    if column is None:
        return []
    return [
        f"Rows with one value in the column {column} were kept from teaching each other. "
        "If it does not mark pairs or groups, rename it, or name another with --group."
    ]


def texts_of(table: "pyarrow.Table", column: str | None) -> list[str | None]:
    """A column's cells as text. Empty ones are None."""
    if column is None:
        return [None] * len(table)
    return [cell or None if isinstance(cell, str) else _as_text(cell) for cell in cells_of(table, column)]


def _as_text(cell: object) -> str | None:
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace") or None
    return None if cell is None or cell != cell or isinstance(cell, list | dict) else str(cell)


@cache
def language_named(name: str) -> str:
    """Our name for a language, given one that people use, such as "C++", "js" or "golang"."""
    from pygments.lexers import find_lexer_class_by_name
    from pygments.util import ClassNotFound

    name = "".join(normalize("NFKC", name).lower().split()).rstrip(".")
    if name != TEXT and not is_language(name):
        with suppress(ClassNotFound):
            return next(filter(is_language, find_lexer_class_by_name(name).aliases), name)
    return name


def language_of_row(snippet: Snippet, asked: str | None, assumed: str | None) -> str | None:
    """The language that a row names; or else the one asked for, its path's, or the model's."""
    by_path = language_of(snippet.path) if snippet.path and not asked else None
    if snippet.language and asked == as_lexed(snippet.language):
        return asked
    return snippet.language or asked or (by_path if by_path and is_language(by_path) else assumed)
