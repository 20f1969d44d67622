"""What `astonish mutants` does. Reports are read before torch is loaded, so that a bad one fails at once."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from astonish.assist.mutants.matrix import UNKNOWN, Plan, Reading
from astonish.assist.mutants.reading import read_matrix, read_plan
from astonish.assist.mutants.results import (
    MutantEvaluation,
    MutantPrediction,
    MutantTraining,
    Notes,
    evaluation,
    prediction,
)
from astonish.core.arrays import Array
from astonish.core.errors import AstonishError, check_top
from astonish.core.files import check_replaceable, first_bytes
from astonish.core.progress import Progress, shown, silent
from astonish.core.tables import write_csv
from astonish.core.text import printable
from astonish.core.types import Paths, StrPath, as_paths

_MATRIX_COLUMNS = ("mutant", "path", "line", "test_file", "test", "kill")


def evaluate_mutants(
    train: Paths,
    test: StrPath,
    *,
    source: Paths = (),
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> MutantEvaluation:
    """Train on earlier kill matrices, predict a later one, and compare with its real answers.

    `source` is for PIT and Major: one folder for all reports, or one for each, with the test's last.
    """
    *earlier, later = readings = _read([*_training_paths(train), Path(test)], source, progress)
    from astonish.assist.mutants.predictor import Predictor

    predictor = Predictor.fit([reading.report for reading in earlier], seed, jobs, progress)
    progress("Predicting", 0, 1)
    return evaluation(later.report, predictor.forecast(later.report.plan), _notes(readings))


def train_mutants(
    reports: Paths,
    output: StrPath,
    *,
    source: Paths = (),
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> MutantTraining:
    """Learn from full kill matrices, oldest first, and write the model to `output`."""
    readings = _read(_training_paths(reports), source, progress)
    from astonish.assist.mutants.model_file import check_output, save_predictor
    from astonish.assist.mutants.predictor import Predictor

    check_output(Path(output))
    matrices = [reading.report for reading in readings]
    save_predictor(Predictor.fit(matrices, seed, jobs, progress), Path(output))
    notes = _notes(readings)
    return MutantTraining(
        output=str(output),
        reports=len(matrices),
        mutants=sum(len(matrix.fates) for matrix in matrices),
        pairs=sum(int((matrix.kills != UNKNOWN).sum()) for matrix in matrices),
        skipped=notes.skipped,
        warnings=notes.warnings,
    )


def predict_mutants(
    report: StrPath,
    model: StrPath,
    *,
    source: StrPath | None = None,
    top: int = 0,
    matrix: StrPath | None = None,
) -> MutantPrediction:
    """The likely survivors among a report's mutants. Any results in the report are ignored.

    `top` cuts each list, and 0 keeps all of it. `matrix` is a CSV file for each pair's probability of a kill.
    """
    check_top(top)
    if matrix is not None:
        check_replaceable(Path(matrix), "a predicted matrix", _is_a_matrix)
    reading = read_plan(Path(report), None if source is None else Path(source))
    from astonish.assist.mutants.model_file import load_predictor

    plan, notes = reading.report.plan, _notes([reading])
    forecast = load_predictor(Path(model)).forecast(plan)
    if forecast.is_new_mutant.all():
        notes.warnings.append(
            f"{model} knows none of these mutants; train on an earlier version of this project"
        )
    if matrix is not None:
        _write_matrix(Path(matrix), plan, forecast.kill)
    return prediction(plan, forecast, top, notes)


def _is_a_matrix(path: Path) -> bool:
    return first_bytes(path).partition(b"\n")[0].strip() == ",".join(_MATRIX_COLUMNS).encode()


def _write_matrix(path: Path, plan: Plan, kills: Array) -> None:
    places = [(printable(mutant.id), printable(mutant.path), mutant.line) for mutant in plan.mutants]
    tests = [(printable(test.file), printable(test.name)) for test in plan.tests]
    pairs = zip(plan.rows, plan.columns, kills.round(4), strict=True)
    write_csv(path, _MATRIX_COLUMNS, ((*places[mutant], *tests[test], kill) for mutant, test, kill in pairs))


def _training_paths(reports: Paths) -> list[Path]:
    if not (paths := as_paths(reports)):
        raise AstonishError("give at least one report to train on")
    return paths


def _read(paths: Sequence[Path], source: Paths, progress: Progress) -> list[Reading]:
    folders: list[Path | None] = [*as_paths(source)] or [None]
    if len(folders) not in (1, len(paths)):
        raise AstonishError(f"give --source once, or once for each of the {len(paths)} reports")
    if len(folders) == 1:
        folders = [folders[0] for _ in paths]
    located = zip(paths, folders, strict=True)
    return [read_matrix(path, folder) for path, folder in shown(progress, "Reading reports", located)]


def _notes(readings: Sequence[Reading]) -> Notes:
    skipped = Counter(reason for reading in readings for reason in reading.skipped)
    warnings = dict.fromkeys(warning for reading in readings for warning in reading.warnings)
    return Notes(dict(sorted(skipped.items())), list(warnings))
