"""The experiments on repositories: Tables 3 and 4, Figure 4, and whether buggy code is unnatural."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from astonish.core.build import digest
from astonish.core.errors import AstonishError
from astonish.core.progress import Progress
from astonish.history.fixes.trackers import Bugs
from astonish.history.git.configuration import settings_at
from astonish.history.git.repository import Repository
from astonish.history.opening import open_history
from astonish.risk.evaluation.longitudinal import evaluate
from astonish.study.buggy_lines import bits_around_fixes
from astonish.study.cells import Cell
from astonish.study.presets import Preset


def plan_repository(
    path: Path, bugs: Bugs | None, embeddings: Path | None, preset: Preset, seed: int
) -> Cell:
    repository = Repository.find(path)
    if not (tip := repository.head()):
        raise AstonishError(f"{path} has no commits")
    if preset.commits:
        line = repository.git.run("rev-list", "--first-parent", "--reverse", tip).decode().split()
        tip = line[: preset.commits][-1]
    encoder = embeddings and digest(embeddings.read_bytes())
    inputs = digest(
        tip, sorted(repository.shallow), bugs and bugs.digest, settings_at(repository), encoder, seed
    )
    work = partial(_study, path.resolve(), tip, bugs, embeddings and embeddings.resolve(), seed)
    return Cell(path.resolve().name.removesuffix(".git"), inputs, work, is_parallel=True)


def _study(
    path: Path,
    tip: str,
    bugs: Bugs | None,
    embeddings: Path | None,
    seed: int,
    jobs: int | None,
    progress: Progress,
) -> dict[str, Any]:
    """A tracker is for the repositories whose commits name its bugs."""
    with open_history(Repository.find(path), jobs, progress, bugs or ()) as history:
        bugs = bugs if history.fixes.uses_tracker(history.ancestry.behind(history.commits[tip])) else None
    with open_history(Repository.find(path), jobs, progress, bugs or ()) as history:
        fixes_from = "tracker" if history.fixes.has_tracker else "messages"
        lines = bits_around_fixes(history, tip, seed)
    found = evaluate(
        path,
        model="paper",
        with_rules=False,
        hindsight=True,
        issues=bugs or (),
        embeddings=embeddings,
        revision=tip,
        seed=seed,
        jobs=jobs,
        progress=progress,
    )
    assert found.paper
    return {
        "tip": tip,
        "fixes_from": fixes_from,
        "folds": [asdict(fold) for fold in found.folds],
        "overall": found.overall,
        "pooled": found.pooled,
        **asdict(found.paper),
        "lines": lines,
        "warnings": found.warnings,
    }
