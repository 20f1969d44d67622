"""Commit fae1346 trained these models on `FILES`, whose languages it read with Pygments."""

import json
from pathlib import Path

import pytest

from astonish import complete, load_model, save_model, score, train

FOLDER = Path(__file__).parent / "lexed"
FILES = {
    "kt": 'fun size(rows: List<Int>?): Int {\n    return rows?.size ?: "a$rows".length\n}\n',
    "vue": '<template><p v-if="a">{{ a }}</p></template>\n<script>\nconst a = f(1)\n</script>\n',
    "sh": 'if [ -n "$1" ]; then\n  echo "a $1" >&2\nfi\n',
}


@pytest.mark.parametrize("ending", FILES)
def test_a_model_of_lexed_tokens_gives_the_bits_that_it_gave(tmp_path, ending):
    (tmp_path / "src").mkdir()
    (file := tmp_path / f"src/a.{ending}").write_text(FILES[ending].replace("a", "b", 1) * 2)
    expected = json.loads((FOLDER / "expected.json").read_text())[ending]
    save_model(load_model(FOLDER / f"{ending}.model"), tmp_path / "again.model")
    for model in (FOLDER / f"{ending}.model", tmp_path / "again.model"):
        for code in (file, file.parent, {"code": [file.read_text()]}):
            scores = score(code, model)
            assert [scores.tokens, scores.bits_per_token] == pytest.approx(expected, abs=0.001)
        assert complete(file, 2, 1, model)
    save_model(train(file), tmp_path / "new.model")
    assert "Pygments" not in load_model(tmp_path / "new.model").language
