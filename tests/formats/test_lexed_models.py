"""A release counted Pygments' tokens for the languages that have since got a grammar."""

import pytest

from astonish import AstonishError, load_model, save_model, score, train
from astonish.core.storage import load_arrays, save_arrays


@pytest.mark.parametrize("name", ["a.kt", "a.swift"])
def test_a_model_of_other_tokens_is_refused_with_the_remedy(tmp_path, name):
    (tmp_path / name).write_text("var a = f(1)\n")
    save_model(train(tmp_path / name, "ngram"), tmp_path / "new.model")
    assert score(tmp_path / name, model=load_model(tmp_path / "new.model"))
    arrays, facts = load_arrays(tmp_path / "new.model")
    del facts["is_parsed"]
    save_arrays(tmp_path / "old.model", arrays, facts)
    with pytest.raises(AstonishError, match=r"had a grammar.*astonish train"):
        load_model(tmp_path / "old.model")
