import astonish
from astonish.cli.options import (
    Antlr,
    Column,
    Format,
    FormatOption,
    FunctionRules,
    Jobs,
    LanguageOption,
    PathsArgument,
    Seed,
    StartRule,
    reading,
    show,
)
from astonish.report import measures
from astonish.report.console import showing_progress


def stats(
    paths: PathsArgument,
    column: Column = None,
    language: LanguageOption = None,
    antlr: Antlr = None,
    start_rule: StartRule = None,
    function_rule: FunctionRules = None,
    output_format: FormatOption = Format.TEXT,
    jobs: Jobs = None,
    seed: Seed = 0,
) -> None:
    """Count a corpus's files, tokens, functions and tree sizes.

    Example: astonish stats src
    """
    chosen = reading(language, antlr, start_rule, function_rule)
    with showing_progress() as progress:
        table = astonish.stats(paths, language=chosen, column=column, jobs=jobs, progress=progress)
    show(output_format, table, measures.stats_lines(table.results))
