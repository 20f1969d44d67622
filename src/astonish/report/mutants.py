"""Mutant predictions, for the terminal."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from astonish.core.text import counted, printable
from astonish.report.measures import aligned, cell_text

if TYPE_CHECKING:
    from astonish.assist.mutants.results import MutantEvaluation, MutantPrediction, MutantTraining, Survivor

_CODE_WIDTH = 48


def evaluation_lines(result: "MutantEvaluation") -> Iterator[str]:
    rows = {"All": result, "New mutants": result.new_mutants, "New tests": result.new_tests}
    yield from aligned(
        ["Covered pairs", "Pairs", "Precision", "Recall", "F1", "Seshat F1", "Copying F1", "Coverage F1"],
        [
            (name, row.pairs, row.precision, row.recall, row.f1, row.seshat_f1, row.copy_f1, row.coverage_f1)
            for name, row in rows.items()
        ],
    )
    yield ""
    yield (
        f"Mutation score of {counted(result.mutants, 'mutant')}: {result.predicted_mutation_score:.1%} "
        f"predicted, {result.mutation_score:.1%} real."
    )
    yield (
        f"F1 for survivors among covered mutants: {cell_text(result.survivor_f1)} "
        f"({cell_text(result.copy_survivor_f1)} by copying)."
    )
    if result.unknown_pairs:
        yield f"Not scored: {counted(result.unknown_pairs, 'pair')} whose mutant timed out or gave no result."


def training_lines(result: "MutantTraining") -> Iterator[str]:
    yield (
        f"Wrote {printable(result.output)}: {counted(result.pairs, 'pair')} of "
        f"{counted(result.mutants, 'mutant')}, from {counted(result.reports, 'report')}."
    )


def prediction_lines(result: "MutantPrediction") -> Iterator[str]:
    yield f"Predicted mutation score: {result.mutation_score:.1%} of {counted(result.mutants, 'mutant')}."
    yield f"\nLikely to survive: {result.likely_survivors:,}, of which no test covers {result.not_covered:,}."
    yield from _listed(result.survivors, result.likely_survivors)
    if result.doubtful:
        yield f"\nIn doubt: {result.doubtful_mutants:,}."
        yield from _listed(result.doubtful, result.doubtful_mutants)


def _listed(survivors: list["Survivor"], total: int) -> Iterator[str]:
    for survivor in survivors:
        tests = "static" if survivor.is_static else counted(survivor.covering_tests, "covering test")
        about = f"{survivor.operator}, {tests}{', new' if survivor.is_new else ''}"
        yield printable(f"{survivor.survival:5.0%}  {survivor.path}:{survivor.line}  {about}")
        yield printable("       " + "  ->  ".join(map(_cut, filter(None, (survivor.before, survivor.after)))))
    if more := total - len(survivors):
        yield f"{more:,} more; --top 0 lists all."


def _cut(code: str) -> str:
    return code if len(code) <= _CODE_WIDTH else code[: _CODE_WIDTH - 3] + "..."
