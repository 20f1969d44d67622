"""The whole paper in one call."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from astonish.core.errors import AstonishError, check_choice
from astonish.core.extras import require
from astonish.core.files import claim_folder
from astonish.core.frames import table_of
from astonish.core.notebook import Result
from astonish.core.progress import Progress, silent
from astonish.core.types import Paths, StrPath, as_paths
from astonish.history.fixes.trackers import read_bugs
from astonish.measures.entropy import Entropy
from astonish.models.catalogue import load_encoder
from astonish.report.sheets import Sheet, write_page
from astonish.study import corpus_sheets, repository_sheets
from astonish.study.cells import Cell, connected, run_cells
from astonish.study.corpora import LanguageStudy, plan_corpora
from astonish.study.presets import PRESETS, Preset
from astonish.study.repositories import plan_repository

if TYPE_CHECKING:
    import pyarrow

FORMAT = 1
_MANIFEST, _PAGE, _CELLS = "astonish-study.json", "index.html", "cells"


@dataclass(frozen=True, repr=False)
class Study(Result):
    """What a study wrote. Each sheet is a part, under its name."""

    page: Path
    sheets: list[Sheet]
    warnings: list[str]

    @property
    def parts(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(sheet.name for sheet in self.sheets)

    def _table(self, part: str) -> "pyarrow.Table":
        (sheet,) = (sheet for sheet in self.sheets if sheet.name == part)
        return table_of(dict(zip(sheet.header, row, strict=True)) for row in sheet.rows)


def run_study(
    corpora: Paths = (),
    repositories: Paths = (),
    *,
    output: StrPath = "study",
    preset: str = "standard",
    sample: int | None = None,
    column: str | None = None,
    language: str | None = None,
    issues: Paths = (),
    embeddings: StrPath | None = None,
    scheduler: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Study:
    """Write the paper's tables and figures into `output`. A second call reuses every finished cell.

    `sample` overrides the preset's tokens for each language. `scheduler` is the address of a Dask scheduler,
    whose workers must see the repositories and `embeddings` at the same paths.
    """
    check_choice("the preset", preset, tuple(PRESETS))
    settings = replace(PRESETS[preset], tokens=sample) if sample else PRESETS[preset]
    corpus_paths, clones, folder = as_paths(corpora), as_paths(repositories), Path(output)
    if not (corpus_paths or clones):
        raise AstonishError("give at least one corpus, or one --repository")
    require("neural")
    if embeddings:
        load_encoder(embeddings)
    bugs, encoder, warnings = (
        read_bugs(issues, progress),
        Path(embeddings) if embeddings else None,
        list[str](),
    )
    warnings += bugs.warnings if bugs is not None else ()
    mining = _named_apart(
        plan_repository(path, bugs, encoder, settings, seed) for path in dict.fromkeys(clones)
    )
    claim_folder(folder, _MANIFEST, FORMAT)
    with connected(scheduler) as client:
        languages = list(
            plan_corpora(corpus_paths, column, language, settings, seed, jobs, progress, warnings)
        )
        by_model = [cell for language in languages for cell in language.by_model]
        by_limit = [cell for language in languages for cell in language.by_limit]
        by_view = [cell for language in languages for cell in language.by_view]
        cells = [*by_model, *by_limit, *by_view, *mining]
        outcomes = run_cells(cells, folder / _CELLS, client, jobs, progress)
    warnings += [
        f"{cell.title}: {outcome.problem}"
        for cell, outcome in zip(cells, outcomes, strict=True)
        if outcome.problem
    ]
    results = {
        cell.title: outcome.result for cell, outcome in zip(cells, outcomes, strict=True) if outcome.result
    }
    mined = {cell.title: results[cell.title] for cell in mining if cell.title in results}
    warnings += [f"{name}: {warning}" for name, result in mined.items() for warning in result["warnings"]]

    def entropies(chosen: list[Cell]) -> list[Entropy]:
        return [Entropy(**row) for cell in chosen for row in results.get(cell.title, ())]

    sheets = [
        corpus_sheets.table_1([language.statistics for language in languages]),
        corpus_sheets.figure_1([language.zipf for language in languages]),
        corpus_sheets.figure_3(entropies(by_limit)),
        corpus_sheets.table_2(entropies(by_model)),
        corpus_sheets.views([row for cell in by_view for row in results.get(cell.title, ())]),
        repository_sheets.table_3(mined),
        repository_sheets.figure_4(mined),
        repository_sheets.table_4(mined),
        repository_sheets.buggy_lines(mined),
    ]
    if not any(sheet.rows for sheet in sheets):
        raise AstonishError(warnings[0])
    introduction = _introduction(preset, settings, seed)
    inputs = _inputs(corpus_paths, languages, mined, encoder)
    write_page(folder / _PAGE, "The naturalness of syntax trees", introduction, inputs, sheets, warnings)
    return Study(folder / _PAGE, [sheet for sheet in sheets if sheet.rows], warnings)


def _named_apart(cells: Iterable[Cell]) -> list[Cell]:
    named: dict[str, Cell] = {}
    for cell in cells:
        title = f"{cell.title} ({len(named) + 1})" if cell.title in named else cell.title
        named[title] = cell._replace(title=title)
    return list(named.values())


def _inputs(
    corpora: Sequence[Path],
    languages: Sequence[LanguageStudy],
    mined: repository_sheets.Results,
    encoder: Path | None,
) -> list[str]:
    """Describe a study's inputs.

    In words. Folders go by their names alone, since the page may be published.
    """
    sizes = ", ".join(f"{one.statistics.functions:,} in {one.statistics.language}" for one in languages)
    names = ", ".join(path.resolve().name for path in corpora)
    found = [f"Corpora: {names}. Distinct functions: {sizes}."] if corpora else []
    for name, result in mined.items():
        source = "a tracker" if result["fixes_from"] == "tracker" else "its commit messages"
        found.append(
            f"Repository: {name}, up to commit {result['tip'][:10]}, with fixes known from {source}."
        )
    return found + ([f"Embeddings: from the encoder {encoder.name}."] if encoder else [])


def _introduction(name: str, preset: Preset, seed: int) -> str:
    sentences = [
        "The experiments of Pârțachi and Sugiyama, “Bringing Structure to Naturalness: On the Naturalness of "
        f"ASTs”, with their figures beside ours. The preset is {name}, and the seed {seed}."
    ]
    if preset.source_bytes:
        sentences.append(f"Up to {preset.source_bytes / 1e6:g} MB of each corpus is read.")
    if preset.tokens:
        sentences.append(f"Models use up to {preset.tokens:,} tokens of each language, drawn by folder.")
    sentences.append(f"Table 2 tests {preset.tested_folds} of five folds.")
    if preset.commits:
        sentences.append(f"Repositories end at their {preset.commits:,}th commit on the main line.")
    return " ".join(sentences)
