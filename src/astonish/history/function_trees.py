"""The trees of the functions that commits changed, before and after."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from astonish.core.jobs import paused_collection, run_all
from astonish.corpus.arrays import Corpus, Entry
from astonish.corpus.blocks import in_functions
from astonish.corpus.encoding import encode_code
from astonish.history.changes import Change, File, FileChange
from astonish.history.opening import Clone, History
from astonish.syntax.detection import language_in, needs_content
from astonish.syntax.functions import Function
from astonish.syntax.source import Source

_FILES_AT_ONCE = 150
_Lines = tuple[int, int]
_File = tuple[str, str]  # blob and language


class Changed(NamedTuple):
    """One changed function of the product. `before` and `after` are documents of its language, or -1."""

    file: FileChange
    function: int  # in the file's edit
    language: str
    before: int
    after: int


@dataclass(frozen=True)
class FunctionTrees:
    corpora: dict[str, Corpus]  # by language; each distinct function once
    changes: dict[Change, list[Changed]]

    @classmethod
    def of(cls, history: History, changes: Sequence[Change]) -> "FunctionTrees":
        history.changes.parse(file for change in changes for file in change.product_files)
        edited = [
            (change, file, index, [(old, function.before), (new, function.after)])
            for change in changes
            for file in change.product_files
            if file.edit.functions
            for old, new in [(_as_read(file, file.old), _as_read(file, file.new))]
            for index, function in enumerate(file.edit.functions)
        ]
        wanted: dict[_File, set[_Lines]] = {}
        for *_, sides in edited:
            for side, function in sides:
                if side and function:
                    wanted.setdefault((side.blob, side.language), set()).add(function[1:])
        corpora, document_of = _parse_all(history.clone, wanted)

        def document(language: str, side: File | None, function: Function | None) -> int:
            return document_of.get((side.blob, language, function[1:]), -1) if side and function else -1

        found: dict[Change, list[Changed]] = {change: [] for change in changes}
        for change, file, index, sides in edited:
            language = next(side.language for side, function in reversed(sides) if side and function)
            before, after = (document(language, *side) for side in sides)
            if max(before, after) >= 0:
                found[change].append(Changed(file, index, language, before, after))
        return cls(corpora, found)

    def used_by(self, changes: Sequence[Change], language: str) -> Corpus:
        functions = (function for change in changes for function in self.changes[change])
        documents = {n for function in functions if function.language == language for n in function[3:]} - {
            -1
        }
        return self.corpora[language].take(sorted(documents))


def _as_read(file: FileChange, side: File | None) -> File | None:
    """One side of a change, with the language that its content is in."""
    if side and needs_content(side.language):
        return side._replace(language=language_in(file.source(side).text, side.language) or "")
    return side


def _parse_all(
    clone: Clone, wanted: dict[_File, set[_Lines]]
) -> tuple[dict[str, Corpus], dict[tuple[str, str, _Lines], int]]:
    files = list(wanted)

    def tasks() -> Iterator[list[tuple[str, str, bytes, set[_Lines]]]]:
        for start in range(0, len(files), _FILES_AT_ONCE):
            clone.progress("Parsing changed functions", start, len(files))
            batch = files[start : start + _FILES_AT_ONCE]
            contents = clone.objects.reader.read({blob for blob, _ in batch})
            yield [(*file, contents[file[0]], wanted[file]) for file in batch if file[0] in contents]

    parts: dict[str, list[Corpus]] = {}
    numbers: dict[str, dict[str, int]] = {}
    document_of: dict[tuple[str, str, _Lines], int] = {}
    for results in run_all(_parse, tasks(), clone.jobs):
        for corpus in results:
            known, fresh = numbers.setdefault(corpus.language, {}), []
            for index, entry in enumerate(corpus.entries):
                # The same tokens can make another tree, as when a Python block is indented.
                shape = f"{entry.digest} {hash(corpus.document(index).up.tobytes())}"
                if shape not in known:
                    known[shape] = len(known)
                    fresh.append(index)
                document_of.setdefault((entry.file, corpus.language, entry.functions[0][1:3]), known[shape])
            parts.setdefault(corpus.language, []).append(corpus.take(fresh))
    return {language: Corpus.join(pieces) for language, pieces in parts.items()}, document_of


def _parse(files: list[tuple[str, str, bytes, set[_Lines]]]) -> list[Corpus]:
    parts: dict[str, list[Corpus]] = {}
    with paused_collection():
        for blob, language, content, wanted in files:
            source = Source.of(content)
            rows = np.zeros(source.rows, bool)
            for first, last in wanted:
                rows[first - 1 : last] = True
            entry = Entry(path="", file=blob, project="", digest="", tokens=0)
            code = encode_code(source, language, entry, spans=source.spans(rows))
            entry = code.entries[0]
            code.entries[0] = entry._replace(functions=tuple(f for f in entry.functions if f[1:3] in wanted))
            parts.setdefault(language, []).append(in_functions(code, nested=True))
    return [Corpus.join(pieces) for pieces in parts.values()]
