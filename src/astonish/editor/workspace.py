"""The server's models. One thread loads them, so that another can answer with whatever is ready."""

from pathlib import Path

import numpy as np

from astonish.assist.completion import Completer, Suggestion
from astonish.core.errors import AstonishError
from astonish.core.progress import silent
from astonish.corpus.discovery import project_of
from astonish.corpus.loading import load_project
from astonish.corpus.sampling import sampled
from astonish.editor.buffers import Buffer
from astonish.editor.project import Committed, OpenProject
from astonish.history.git.configuration import settings_at
from astonish.history.git.repository import Repository
from astonish.models.catalogue import fit
from astonish.models.protocol import Model, Spec
from astonish.syntax.detection import is_language, language_of, language_of_file

_TOKENS_FOR_COMPLETION = 600_000


class Workspace:
    def __init__(self) -> None:
        self._projects: dict[Path, OpenProject] = {}
        self._files: dict[Path, tuple[OpenProject, Committed]] = {}
        self._buffers: dict[Path, tuple[str, Buffer | None]] = {}
        self._models: dict[tuple[Path, str], Model] = {}
        self._completers: dict[Path, Completer] = {}

    def load(self, file: Path) -> None:
        """Open a file's project. That is slow at first, and again once HEAD or the settings have changed."""
        if not language_of(file.name):
            return
        repository = Repository.find(next(folder for folder in file.parents if folder.is_dir()))
        if not (root := repository.work_tree):
            raise AstonishError(f"{file} is not in a work tree")
        opened, stale = self._projects.get(root), None
        state = repository.head(), settings_at(repository)
        if not opened or (opened.head_name, opened.project.settings) != state:
            opened, stale = OpenProject(repository), opened
            self._projects[root] = opened
        others = [other for other, (owner, _) in list(self._files.items()) if owner is stale]
        for each in dict.fromkeys([file, *others]):
            if self._files.get(each, (None,))[0] is not opened:
                self._files[each] = opened, _warmed_up(opened, each)
        if stale:
            stale.close()

    def load_completion(self, file: Path) -> None:
        if file in self._completers or not is_language(language := language_of_file(file) or ""):
            return
        if not file.parent.is_dir() or not (around := project_of(file)):
            return
        key = around[0], language
        if key not in self._models:
            corpus = load_project(around, [], language, None, silent).get(language)
            if corpus is None:
                return
            self._models[key] = fit(
                Spec.of("mix"), sampled(corpus, _TOKENS_FOR_COMPLETION, np.random.default_rng(0))
            )
        completer = Completer(self._models[key], file, language)
        completer.suggest("f(")
        self._completers[file] = completer

    def close(self, file: Path) -> None:
        for held in (self._files, self._buffers, self._completers):
            held.pop(file, None)

    def is_ready(self, file: Path) -> bool:
        return file in self._files

    def buffer(self, file: Path, text: str) -> Buffer | None:
        if not (loaded := self._files.get(file)):
            return None
        known_text, buffer = self._buffers.get(file, (None, None))
        if known_text != text or (buffer and buffer.opened is not loaded[0]):
            _, buffer = self._buffers[file] = text, Buffer.of(*loaded, text)
        return buffer

    def suggest(self, file: Path, before: str, top: int) -> list[Suggestion] | None:
        """The likeliest next tokens. None until the model is ready."""
        completer = self._completers.get(file)
        return completer.suggest(before, top) if completer else None


def _warmed_up(opened: OpenProject, file: Path) -> Committed:
    """Read a file as HEAD has it, and review a rewrite, so that no edit waits for counts or its past."""
    with opened.lock:
        committed = opened.committed(file)
    if trial := Buffer.of(opened, committed, "f(x)\n"):
        trial.findings()
        trial.surprise_at(0, 0)
    return committed
