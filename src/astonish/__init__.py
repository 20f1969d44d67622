"""Astonish measures how surprising code is, and tells a reviewer where to look."""

import importlib
from typing import TYPE_CHECKING, Any

from astonish.core.errors import AstonishError

if TYPE_CHECKING:
    from astonish.assist.completion import Completer, complete
    from astonish.assist.mutants.commands import evaluate_mutants, predict_mutants, train_mutants
    from astonish.assist.names.check import names
    from astonish.corpus.loading import load_corpus
    from astonish.graphs.listing import graph
    from astonish.history.export import mine
    from astonish.history.szz import line_origins, szz
    from astonish.measures.embedding import embed
    from astonish.measures.entropy import entropy
    from astonish.measures.redundancy import redundancy
    from astonish.measures.scoring import score
    from astonish.measures.stats import stats
    from astonish.measures.zipf import zipf
    from astonish.models.catalogue import load_model, save_model, train
    from astonish.report.pages import write_report
    from astonish.risk.evaluation import evaluate
    from astonish.risk.review import assess
    from astonish.risk.survey import survey
    from astonish.study.run import run_study
    from astonish.syntax.antlr import AntlrParser
    from astonish.syntax.parsing import parse

__all__ = [
    "AntlrParser",
    "AstonishError",
    "Completer",
    "assess",
    "complete",
    "embed",
    "entropy",
    "evaluate",
    "evaluate_mutants",
    "graph",
    "line_origins",
    "load_corpus",
    "load_model",
    "mine",
    "names",
    "parse",
    "predict_mutants",
    "redundancy",
    "run_study",
    "save_model",
    "score",
    "stats",
    "survey",
    "szz",
    "train",
    "train_mutants",
    "write_report",
    "zipf",
]

# Imported on first use, so that `astonish --help` loads no numeric library.
_HOMES = {
    "assess": "risk.review",
    "evaluate": "risk.evaluation",
    "line_origins": "history.szz",
    "mine": "history.export",
    "parse": "syntax.parsing",
    "survey": "risk.survey",
    "write_report": "report.pages",
    "szz": "history.szz",
    "complete": "assist.completion",
    "Completer": "assist.completion",
    "evaluate_mutants": "assist.mutants.commands",
    "predict_mutants": "assist.mutants.commands",
    "train_mutants": "assist.mutants.commands",
    "graph": "graphs.listing",
    "names": "assist.names.check",
    "AntlrParser": "syntax.antlr",
    "embed": "measures.embedding",
    "entropy": "measures.entropy",
    "load_corpus": "corpus.loading",
    "load_model": "models.catalogue",
    "redundancy": "measures.redundancy",
    "run_study": "study.run",
    "save_model": "models.catalogue",
    "score": "measures.scoring",
    "stats": "measures.stats",
    "train": "models.catalogue",
    "zipf": "measures.zipf",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'astonish' has no attribute {name!r}")
        return getattr(importlib.import_module(f"astonish.{_HOMES[name]}"), name)
