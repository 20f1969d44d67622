from enum import StrEnum
from typing import Annotated

import typer

import astonish
from astonish.cli.options import Column, Format, Jobs, LanguageOption, PathsArgument, Project, Seed, show
from astonish.report.console import print_lines, showing_progress, warn
from astonish.report.graphs import dot_lines, graph_lines
from astonish.report.measures import skipped_lines


class GraphFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    DOT = "dot"


def graph(
    paths: PathsArgument,
    view: Annotated[
        str, typer.Option(metavar="cfg|dfg|pdg|calls", help="Control flow, data flow, dependence or calls.")
    ] = "cfg",
    function: Annotated[str | None, typer.Option(metavar="NAME", help="Only this function.")] = None,
    project: Project = None,
    column: Column = None,
    language: LanguageOption = None,
    output_format: Annotated[
        GraphFormat, typer.Option("--format", help="How to print the result.")
    ] = GraphFormat.TEXT,
    jobs: Jobs = None,
    seed: Seed = 0,
) -> None:
    """Print the graphs of a file's functions.

    Example: astonish graph src/parser.py --view pdg --format dot
    """
    with showing_progress() as progress:
        found = astonish.graph(
            paths,
            view,
            function=function,
            language=language,
            project=project or (),
            column=column,
            jobs=jobs,
            progress=progress,
        )
    if output_format is GraphFormat.DOT:
        warn([*found.warnings, *skipped_lines(found.skipped)[1:]])
        print_lines(dot_lines(found.graphs))
    else:
        show(Format(output_format), found, graph_lines(found.graphs))
