"""Checking the code as it stands, with the rules that need no change."""

from collections.abc import Sequence

from astonish.core.errors import AstonishError
from astonish.core.findings import Inspection, Unscored
from astonish.core.git import decode_path
from astonish.core.jobs import paused_collection
from astonish.core.progress import Progress, silent
from astonish.core.text import counted
from astonish.core.types import Paths, StrPath
from astonish.history.changes import Change
from astonish.history.edits.analysis import MISSING
from astonish.history.git.configuration import settings_at
from astonish.history.git.hosting import web_host
from astonish.history.git.repository import Repository
from astonish.history.git.scope import Scope
from astonish.history.git.uncommitted import touched_files
from astonish.history.kinds import Kinds
from astonish.history.opening import History, open_clone
from astonish.history.under_review import uncommitted_work
from astonish.risk.findings import replaced_code, shown_and_dismissed, with_dismissal
from astonish.risk.gates import parse_warnings
from astonish.risk.project import Project
from astonish.risk.rule_choice import enabled_rules, gated_rules
from astonish.risk.rules import RULES
from astonish.risk.rules.protocol import Inspecting, Snapshot
from astonish.syntax.languages import LANGUAGES

_NO_GRAMMAR = "the rules need a grammar, and this language has none"


def check(
    repository: StrPath = ".",
    *,
    paths: Paths = (),
    fail_on: str | Sequence[str] = (),
    issues: Paths = (),
    online: bool = False,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Inspection:
    """Find slips in the product's code as the work tree has it, and recent fixes that never reached a copy.

    `paths` narrows the findings to some files, folders or wildcards; evidence may come from any.
    `fail_on` sets a gate on the findings of some rules, or of "any", which `tripped` then reports.
    `issues` are trackers or their exports, which say which commits are fixes.
    """
    found = Repository.find(repository)
    with open_clone(found, jobs, progress) as clone:
        scope, settings, touched = Scope.of(found, paths), settings_at(found), touched_files(found)
        rules = [rule for rule in enabled_rules(settings) if isinstance(rule, Inspecting)]
        gated = gated_rules(fail_on, settings, [rule.id for rule in RULES if isinstance(rule, Inspecting)])
        touched_paths = [decode_path(file.path) for file in touched]
        history = History(
            clone, settings, Kinds.read(found, clone.objects, settings, None, touched_paths), issues, online
        )
        head = clone.commits[name] if (name := found.head()) else None
        scope.check_known([*(history.changes.paths_in(head) if head else ()), *touched_paths])
        project, work = Project(history), uncommitted_work(history, head, touched) or Change("", head)
        code = project.reading(work).code
        files = {file.path: file for file in code.files() if scope.holds(file.path)}
        unread = [file for file in _unread(project, work) if scope.holds(file.path)]
        if gated and any(file.reason == MISSING for file in unread):
            remedy = " ".join(clone.gaps.warnings())
            raise AstonishError(f"the gate cannot judge code that this clone does not hold. {remedy}")
        if gated and not files:
            raise AstonishError(
                "the gate has none of the product's code to judge; see `exclude` and `include`"
            )
        unread += [
            Unscored(path, _NO_GRAMMAR) for path, file in files.items() if file.language not in LANGUAGES
        ]
        with paused_collection():
            snapshot = Snapshot(project, work, code, list(files.values()))
            all_findings = [
                with_dismissal(finding, settings, files[finding.line.path].source)
                for rule in rules
                for finding in rule.inspect(snapshot)
            ]
            faulty = [
                file for file in files.values() if file.language in LANGUAGES and file.document.has_error
            ]
        warnings = parse_warnings(faulty) if gated else []
        all_findings.sort(key=lambda finding: (finding.line.path, finding.line.line))
        findings, dismissed = shown_and_dismissed(all_findings, settings)
        return Inspection(
            scope=scope.describe(f"{counted(len(files), 'file')} of the product's code"),
            findings=findings,
            dismissed=dismissed,
            unscored=unread,
            partly_parsed=[file.path for file in faulty],
            warnings=[*warnings, *history.warnings(is_narrowed=bool(scope.patterns))],
            rules={rule.id: rule.documentation for rule in rules},
            fail_on=gated,
            replaced=replaced_code(findings, lambda path: files[path].source),
            host=None if work.files else web_host(found),
            revision=head.hash if head else None,
        )


def _unread(project: Project, work: Change) -> list[Unscored]:
    """The product's files that are missing, too large or generated."""
    edited = {file.old.path for file in (*work.files, *work.renames) if file.old}
    files = [file for file in project.history.changes.files_in(work.base) if file.path not in edited]
    files += [file.new for file in work.files if file.new]
    reasons = ((file, project.index.why_unread(file)) for file in files if file.is_product)
    return [Unscored(file.path, reason) for file, reason in reasons if reason]
