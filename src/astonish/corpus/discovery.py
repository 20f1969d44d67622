"""Which files a list of paths stands for."""

import os
import stat
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from astonish.core.errors import AstonishError
from astonish.core.git import Git, decode_native
from astonish.corpus.arrays import TEXT
from astonish.corpus.table_files import TABLE_ENDINGS, UNREAD_TABLE_ENDINGS
from astonish.corpus.treebanks import TREEBANKS, treebank_of
from astonish.syntax.detection import is_language, language_of, language_of_file, needs_content
from astonish.syntax.languages import LANGUAGES, as_lexed
from astonish.syntax.paths import Layout

TABLE = "table"


class Found(NamedTuple):
    file: Path  # absolute
    path: str  # relative to the folder that was given
    project: str
    language: str
    named: bool  # given itself, not found in a folder


def discover(
    paths: Sequence[Path], language: str | None, skipped: Counter[str], has_parser: bool = False
) -> list[Found]:
    """Find the files that some paths stand for.

    `language` picks among the files of a folder, and overrides the language of a file given by name.

    With a parser of the user's, a language that we do not know is a file extension.
    """
    check_language(language, has_parser)
    found: dict[Path, Found] = {}
    for given in paths:
        if not os.path.exists(given):
            raise AstonishError(f"{given} does not exist")
        root = given.resolve()
        if not given.is_dir():
            file = root if given.is_file() else given.absolute()
            found[file] = Found(
                file, given.as_posix(), str(root.parent), _kind_of_named(given, language), True
            )
            continue
        for name, kind in choose({name: _kind(root, name) for name in _walk(root)}, language, skipped):
            is_one_project = len(paths) > 1 or "/" not in name
            project = str(root) if is_one_project else os.path.join(root, name.partition("/")[0])
            file = root / name
            found.setdefault(file, Found(file, name, project, kind, named=False))
    return list(found.values())


def check_language(language: str | None, has_parser: bool) -> None:
    if language and not (has_parser or _is_known(language)):
        raise AstonishError(f"{language!r} is not a language that Astonish or Pygments knows")


def choose(
    kinds: dict[str, str | None], language: str | None, skipped: Counter[str]
) -> Iterator[tuple[str, str]]:
    """The files of a folder that are to be read, and as what, given the kind of each."""
    ending = f".{language}" if language and not _is_known(language) else None
    layout = Layout(list(kinds))
    # Beside source or treebanks, text and tables are notes and fixtures, unless text is asked for.
    has_source = any(kind not in (None, TEXT, TABLE) for kind in kinds.values())
    for name, kind in kinds.items():
        kind = language if ending and name.lower().endswith(ending) else kind
        if kind and language == as_lexed(kind):
            kind = language
        if kind is None or (kind == TABLE and (has_source or language == TEXT)):
            continue
        if kind != TABLE and (kind != language if language else kind == TEXT and has_source):
            continue
        if reason := layout.why_left_out(name):
            skipped[reason] += 1
        else:
            yield name, kind


def project_of(path: Path) -> list[Path]:
    """What surrounds a path: its git work tree; or else the folder itself, or the files beside a file."""
    path = path.resolve()
    if _kind(path.parent, path.name) in (TEXT, TABLE) and not path.is_dir():
        return []
    with suppress(AstonishError):
        return [Path(Git(path if path.is_dir() else path.parent, {}).line("rev-parse", "--show-toplevel"))]
    if path.is_dir():
        return [path]
    return [file for file in sorted(path.parent.iterdir()) if file.suffix == path.suffix and file.is_file()]


def _is_known(language: str) -> bool:
    return language in (TEXT, *TREEBANKS) or is_language(language)


def _kind_of_named(file: Path, language: str | None) -> str:
    if file.suffix.lower() in UNREAD_TABLE_ENDINGS and language in (None, *LANGUAGES):
        raise AstonishError(f"cannot read {file}; save it as CSV, TSV, JSON Lines (.jsonl) or Parquet")
    if (kind := _kind(file.parent, file.name)) == TABLE:
        return TABLE
    if not (chosen := language or kind):
        raise AstonishError(f"the language of {file} is not known from its name; give --language")
    return chosen


def _kind(folder: Path, name: str) -> str | None:
    if name.lower().endswith(TABLE_ENDINGS):
        return TABLE
    if name.lower().endswith((".txt", ".txt.gz")):
        return TEXT
    kind = treebank_of(name) or language_of(name)
    return language_of_file(folder / name) if kind and needs_content(kind) else kind


def _walk(root: Path) -> Iterator[str]:
    """Regular files, in name order, leaving out hidden folders and what git ignores."""
    names = []
    with suppress(AstonishError):
        listing = Git(root, {}).run("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        names = [decode_native(name) for name in listing.split(b"\0") if name]
    if not names or any(name.endswith("/") for name in names):  # an ignored folder, or one that holds clones
        names = []
        for folder, folders, files in os.walk(root):
            folders[:] = [name for name in folders if not name.startswith(".")]
            names += [Path(folder, name).relative_to(root).as_posix() for name in files]
    for name in sorted(set(names)):
        with suppress(OSError):
            if stat.S_ISREG(os.lstat(os.path.join(root, name)).st_mode):
                yield name
