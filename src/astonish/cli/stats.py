import astonish
from astonish.cli.options import Format, FormatOption, Jobs, LanguageOption, PathsArgument, Seed, show
from astonish.report import measures
from astonish.report.console import showing_progress


def stats(
    paths: PathsArgument,
    language: LanguageOption = None,
    output_format: FormatOption = Format.TEXT,
    jobs: Jobs = None,
    seed: Seed = 0,
) -> None:
    """Count a corpus's files, lines, tokens and functions, and measure its trees.

    Example: astonish stats src
    """
    with showing_progress() as progress:
        table = astonish.stats(paths, language=language, jobs=jobs, progress=progress)
    show(output_format, table, measures.stats_lines(table.results))
