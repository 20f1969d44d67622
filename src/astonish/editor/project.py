"""What the server knows of a repository at its HEAD. The history's lock is held only while that is read."""

from dataclasses import dataclass
from pathlib import Path

from astonish.core.settings import Settings
from astonish.history.mining import open_history
from astonish.history.repository import Repository
from astonish.history.versions import Kind
from astonish.models.project import ProjectModel
from astonish.risk.facts import Facts
from astonish.risk.measuring import FilePast
from astonish.risk.training import Judge, checkpoint_for_child_of, judge_at
from astonish.syntax.document import Document
from astonish.syntax.source import Source


@dataclass(frozen=True)
class Committed:
    """One file as HEAD has it."""

    path: str
    kind: Kind
    document: Document | None = None  # None for a new file
    lineage: int = 0
    past: FilePast = FilePast()  # noqa: RUF009  (a tuple)


@dataclass(frozen=True)
class Project:
    repository: Repository
    head: str | None
    settings: Settings
    model: ProjectModel
    judge: Judge

    @classmethod
    def load(cls, repository: Repository) -> "Project":
        head = repository.head()
        with open_history(repository) as history:
            commit = history.read([head])[0] if head else None
            history.analyse()
            facts = Facts(history)
            judge = judge_at(facts, "default", checkpoint_for_child_of(commit))
            model = facts.model.at(commit)
            facts.model.save()
            return cls(repository, head, history.settings, model, judge)

    def committed(self, file: Path) -> Committed:
        assert self.repository.work_tree
        path = file.relative_to(self.repository.work_tree.resolve()).as_posix()
        kind = Kind.of(self.settings, path)
        if not (self.head and kind.language) or kind.left_out:
            return Committed(path, kind)
        with open_history(self.repository, settings=self.settings) as history:
            (head,) = history.read([self.head])
            history.analyse()
            if not (version := history.versions.at(head, path)):
                return Committed(path, kind)
            facts, content = (
                Facts(history),
                history.objects.reader.read([version.blob]).get(version.blob, b""),
            )
            fixers = facts.fixers(version)
            past = facts.past_of(version, head.time)._replace(
                fixes_in=lambda rows: len(set(fixers[rows]) - {None})
            )
            return Committed(
                path, kind, Document.of(Source.of(content), kind.language), version.lineage, past
            )
