"""The `astonish` command."""

from typing import Annotated

import typer

from astonish.cli.check import check
from astonish.cli.compare import compare
from astonish.cli.complete import complete
from astonish.cli.embed import embed
from astonish.cli.entropy import entropy
from astonish.cli.evaluate import evaluate
from astonish.cli.graph import graph
from astonish.cli.hotspots import hotspots
from astonish.cli.lsp import lsp
from astonish.cli.mine import mine
from astonish.cli.mutants import mutants
from astonish.cli.names import names
from astonish.cli.options import Folder
from astonish.cli.redundancy import redundancy
from astonish.cli.report import report
from astonish.cli.risk import WithPaths, risk
from astonish.cli.score import score
from astonish.cli.stats import stats
from astonish.cli.study import study
from astonish.cli.szz import szz
from astonish.cli.train import train
from astonish.cli.zipf import zipf

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command(cls=WithPaths)(risk)
for command in (
    *(check, hotspots, report, lsp, mine, szz, evaluate),
    *(stats, zipf, entropy, train, score, compare, embed, complete, redundancy, graph, names, study),
):
    app.command()(command)
app.add_typer(mutants, name="mutants")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"astonish {version('astonish')}")
        raise typer.Exit


@app.callback()
def _before_command(
    context: typer.Context,
    folder: Folder = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """Measure how surprising code is, and learn which changes deserve review."""
    context.obj = folder
