"""Model files that a release wrote must open in every later one. Never rewrite the files in this folder."""

import json
from pathlib import Path

import pytest
from samples import code

from astonish import load_model

FOLDER = Path(__file__).parent
STORED = json.loads((FOLDER / "expected.json").read_text())


@pytest.mark.parametrize("name", STORED["bits"])
def test_a_stored_model_gives_the_bits_that_it_gave(name):
    bits = load_model(FOLDER / name).bits(code(STORED["code"])).total
    assert bits.tolist() == pytest.approx(STORED["bits"][name], abs=0.01)
