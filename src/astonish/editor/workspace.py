"""The server's models. One thread loads them, so that another can answer with whatever is ready."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from astonish.assist.completion import Completer, Suggestion
from astonish.core.errors import AstonishError
from astonish.core.progress import silent
from astonish.corpus.discovery import project_of
from astonish.corpus.loading import load_project
from astonish.corpus.sampling import sampled
from astonish.editor.buffers import Buffer
from astonish.editor.project import Committed, Project
from astonish.history.configuration import settings_at
from astonish.history.repository import Repository
from astonish.history.versions import Kind
from astonish.models.catalogue import fit
from astonish.models.project import ProjectModel
from astonish.models.protocol import Model, Spec
from astonish.syntax.detection import is_language, language_of

_TOKENS_FOR_COMPLETION = 600_000
_PYTHON = Kind("python", None, True)


class Workspace:
    def __init__(self) -> None:
        self._projects: dict[Path, Project] = {}
        self._files: dict[Path, tuple[Project, Committed]] = {}
        self._buffers: dict[Path, tuple[str, Buffer | None]] = {}
        self._models: dict[tuple[Path, str], Model] = {}
        self._completers: dict[Path, Completer] = {}

    def load(self, file: Path) -> None:
        """Slow at first; later it only checks whether HEAD or the settings have changed."""
        if not language_of(file.name):
            return
        repository = Repository.find(next(folder for folder in file.parents if folder.is_dir()))
        if not (root := repository.work_tree):
            raise AstonishError(f"{file} is not in a work tree")
        project = self._projects.get(root)
        if not project or (project.head, project.settings) != (repository.head(), settings_at(repository)):
            project = self._projects[root] = Project.load(repository)
        if self._files.get(file, (None,))[0] is not project:
            committed = project.committed(file)
            # So that no edit waits for loops to be compiled.
            if trial := Buffer.of(
                replace(project, model=ProjectModel()), Committed("a.py", _PYTHON), "f(x)\n"
            ):
                trial.marks()
                trial.surprise_at(0, 0)
            self._files[file] = project, committed

    def load_completion(self, file: Path) -> None:
        if file in self._completers or not is_language(language := language_of(file.name) or ""):
            return
        if not file.parent.is_dir() or not (around := project_of(file)):
            return
        key = around[0], language
        if key not in self._models:
            corpus = load_project(around, (), language, None, silent).get(language)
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
        if known_text != text or (buffer and buffer.project is not loaded[0]):
            _, buffer = self._buffers[file] = text, Buffer.of(*loaded, text)
        return buffer

    def suggest(self, file: Path, before: str, top: int) -> list[Suggestion] | None:
        """None until the model is ready."""
        completer = self._completers.get(file)
        return completer.suggest(before, top) if completer else None
