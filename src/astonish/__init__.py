"""Astonish measures how surprising code is, and tells a reviewer where to look."""

import importlib
from typing import TYPE_CHECKING, Any

from astonish.core.errors import AstonishError

if TYPE_CHECKING:
    from astonish.history.export import mine
    from astonish.history.szz import line_origins, szz
    from astonish.risk.evaluation import evaluate
    from astonish.risk.review import assess
    from astonish.syntax.parsing import parse

__all__ = ["AstonishError", "assess", "evaluate", "line_origins", "mine", "parse", "szz"]

# Imported on first use, so that `astonish --help` loads no numeric library.
_HOMES = {
    "assess": "risk.review",
    "evaluate": "risk.evaluation",
    "line_origins": "history.szz",
    "mine": "history.export",
    "parse": "syntax.parsing",
    "szz": "history.szz",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'astonish' has no attribute {name!r}")
        return getattr(importlib.import_module(f"astonish.{_HOMES[name]}"), name)
