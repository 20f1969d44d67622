"""Suggesting the next token, in code that need not parse."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from astonish.core.errors import AstonishError
from astonish.core.limits import MAX_SOURCE_BYTES
from astonish.core.progress import Progress, silent
from astonish.core.types import Paths, StrPath
from astonish.corpus.arrays import TEXT, Corpus, Entry
from astonish.corpus.discovery import discover
from astonish.corpus.encoding import encode_code
from astonish.corpus.loading import is_given, load_project
from astonish.corpus.prefixes import PrefixReader
from astonish.corpus.text import encode_text, read_text
from astonish.corpus.vocabulary import Vocabulary
from astonish.models.catalogue import chosen_model
from astonish.models.mixture.project import project_model
from astonish.models.protocol import Model, NextTokenModel, Spec
from astonish.syntax.detection import is_language
from astonish.syntax.languages import as_lexed
from astonish.syntax.source import Source

_PARTIAL_WORD = re.compile(r"[\w$]*")  # matched backwards from the cursor
_MOST_WITH_PREFIX = 2000


@dataclass(frozen=True)
class Suggestion:
    text: str
    probability: float


class Completer:
    """Holds a model ready for one file, so that each call is quick. `project` must not hold that file."""

    def __init__(self, model: Model, file: StrPath, language: str, project: Corpus | None = None) -> None:
        if not isinstance(model, NextTokenModel):
            raise AstonishError(
                f"{model.spec.name} predicts masked tokens, and cannot complete code; use mix"
            )
        self._predictor = model.predictor(Path(file).resolve().as_posix(), project)
        self._vocabularies = [model.vocabulary]
        if project:
            self._vocabularies.append(project.vocabulary.used_by(project.tokens)[0])
        self._reader = PrefixReader(language, with_tree=model.spec.name == "tree")

    def suggest(self, before: str, top: int = 10) -> list[Suggestion]:
        """What may follow this text, likeliest first. After part of a word, the words that begin so."""
        found = _PARTIAL_WORD.match(before[:-200:-1])
        partial = found[0][::-1] if found else ""
        if partial:
            suggestions = self._ranked(before.removesuffix(partial), partial.encode(), top)
            if [suggestion.text for suggestion in suggestions] != [partial]:  # else the word is finished
                return suggestions
        return self._ranked(before, b"", top)

    def _ranked(self, text: str, prefix: bytes, top: int) -> list[Suggestion]:
        before = self._reader.read(text.encode(errors="replace"))
        parts = [self._predictor.likely(before)]
        if prefix or not top:
            parts += [
                words.take(words.starting_with(prefix)[: _MOST_WITH_PREFIX if top else None])
                for words in self._vocabularies
            ]
        merged = Vocabulary.merge(parts)[0]
        candidates = merged.take(merged.starting_with(prefix))
        if not len(candidates):
            return []
        probabilities = self._predictor.probabilities(before, candidates)
        if prefix and probabilities.any():
            probabilities /= probabilities.sum()
        return [
            Suggestion(candidates[index].decode(errors="replace"), float(f"{probabilities[index]:.6g}"))
            for index in np.argsort(-probabilities, kind="stable")[: top or None].tolist()
            if probabilities[index]
        ]


def complete(
    file: StrPath,
    line: int,
    column: int,
    model: Model | StrPath | None = None,
    *,
    top: int = 10,
    language: str | None = None,
    project: Paths = (),
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> list[Suggestion]:
    """The likeliest tokens at a line and a column, both counted from 1, the column in characters.

    With no model, or the name of one, it is fitted to the file's project and the lines below the cursor.
    """
    path = Path(file)
    if top < 0 or (path.exists() and not path.is_file()):
        raise AstonishError(f"{path} must be a file, and top 0 or more")
    (found,) = discover([path], language, Counter())
    if found.language != TEXT and not is_language(found.language):
        raise AstonishError(f"{path} is a {found.language} file, not source or text that can be read")
    content = read_text(path)
    if len(content) > MAX_SOURCE_BYTES:
        raise AstonishError(f"{path} is larger than {MAX_SOURCE_BYTES >> 20} MiB")
    rows = Source.of(content).text.decode().split("\n")
    if not 1 <= line <= len(rows):
        raise AstonishError(f"{path} has lines 1 to {len(rows)}, not {line}")
    if not 1 <= column <= len(rows[line - 1]) + 1:
        raise AstonishError(f"line {line} of {path} has columns 1 to {len(rows[line - 1]) + 1}, not {column}")
    before, below = "\n".join([*rows[: line - 1], rows[line - 1][: column - 1]]), "\n".join(rows[line:])

    chosen, name = chosen_model(model, seed), found.file.as_posix()
    if not isinstance(chosen, Spec) and chosen.language == as_lexed(found.language):
        found = found._replace(language=(language := chosen.language))
    if not isinstance(chosen, Spec) and chosen.language not in (None, found.language):
        raise AstonishError(f"the model is for {chosen.language}, and {path} is {found.language}")
    around = None
    if isinstance(chosen, Spec) or not chosen.spec.is_ngram:
        others = load_project(
            project, [path], language if is_given(project) else found.language, jobs, progress
        ).get(found.language)
        parts = (
            [others.take([n for n, entry in enumerate(others.entries) if entry.file != name])]
            if others
            else []
        )
        entry = Entry(found.path, name, found.project, "", 0)
        rest = Source.of(below.encode() + b"\n")
        parts.append(
            encode_text(rest.text, entry)
            if found.language == TEXT
            else encode_code(rest, found.language, entry)
        )
        around = Corpus.join(parts)
        if isinstance(chosen, Spec):
            chosen = project_model(chosen, around, progress)
    return Completer(chosen, path, found.language, around).suggest(before, top)
