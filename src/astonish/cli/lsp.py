from typing import Annotated

import typer

from astonish.core.extras import require


def lsp(stdio: Annotated[bool, typer.Option("--stdio", hidden=True)] = True) -> None:
    """Serve diagnostics, hover and completion to an editor.

    Example: astonish lsp
    """
    require("lsp")
    from astonish.editor.server import serve

    serve()
