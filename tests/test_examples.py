"""The tutorial and the scripts in `examples` run."""

import re
import runpy
import sys
from base64 import b64decode
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from astonish import evaluate

EXAMPLES = Path(__file__).parent.parent / "examples"


def test_the_tutorial_goes_from_a_data_frame_to_a_plot(tmp_path, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR"):  # so that no kernel or profile of the user's is picked
        monkeypatch.setenv(name, str(tmp_path))
    notebook = nbformat.read(EXAMPLES / "tutorial.ipynb", 4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [cell.outputs[-1].data for cell in notebook.cells if cell.cell_type == "code" and cell.outputs]
    _, _, shaded, comparison, plot, _ = outputs
    assert " bits" in shaded["text/html"]
    assert "right is more natural than slipped" in comparison["text/html"]
    assert len(comparison["text/plain"]) < 200
    assert b64decode(plot["image/png"]).startswith(b"\x89PNG")


def test_the_defect_predictor_matches_evaluates_baseline(project, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["defect_prediction.py", str(project.path)])
    runpy.run_path(str(EXAMPLES / "defect_prediction.py"))
    lines_added, kamei = map(float, re.findall(r"\d\.\d+", capsys.readouterr().out))
    assert lines_added == round(evaluate(project.path, with_rules=False).overall["largest-first"]["auc"], 3)
    assert kamei > 0.6
