"""A mutant model that a release wrote must open in every later one. Never rewrite the files in this folder.

The model learned from made-up code, and its network is narrow, to keep the file small.
"""

import csv
import json
from pathlib import Path

import pytest

from astonish import predict_mutants

FOLDER = Path(__file__).parent


def test_a_stored_model_predicts_what_it_predicted(tmp_path):
    expected = json.loads((FOLDER / "expected.json").read_text())
    result = predict_mutants(FOLDER / "later.json", FOLDER / "kills-format1.model", matrix=tmp_path / "m.csv")
    kills = [float(row["kill"]) for row in csv.DictReader((tmp_path / "m.csv").read_text().splitlines())]
    assert kills == pytest.approx(expected["kills"], abs=0.002)
    assert result.mutation_score == pytest.approx(expected["mutation_score"], abs=0.002)
