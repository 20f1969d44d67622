"""What a release wrote must open in every later one. Never rewrite the files in this folder.

Commit fae1346 wrote them all. The test of `study` runs in a copy of the stored study folder.
"""

import json
import shutil
from pathlib import Path

import pyarrow.csv
import pyarrow.parquet
import pytest
from repos import CALCULATOR
from samples import code

from astonish import embed, load_model, mine
from astonish.core.settings import Settings, parse_settings

FOLDER = Path(__file__).parent
STORED = json.loads((FOLDER / "expected.json").read_text())


@pytest.mark.parametrize("name", STORED["bits"])
def test_a_stored_model_gives_the_bits_that_it_gave(name):
    bits = load_model(FOLDER / name).bits(code(STORED["code"])).total
    assert bits.tolist() == pytest.approx(STORED["bits"][name], abs=0.01)


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_stored_tables_keep_their_columns_and_values_and_can_be_exported_over(repo, tmp_path, kind):
    repo.commit("Start", {"calc.py": CALCULATOR})
    repo.edit("Fix the mean", "calc.py", "/ count", "/ max(count, 1)")
    mine(repo).write(shutil.copytree(FOLDER / "tables-format1", tmp_path / "tables"), kind)
    for name in ("commits", "function_changes", "fixes", "inducing"):
        stored = read_table(FOLDER / "tables-format1" / f"{name}.{kind}")
        assert len(stored)
        assert read_table(tmp_path / "tables" / f"{name}.{kind}").select(stored.column_names) == stored


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_stored_embeddings_keep_their_form_and_can_be_written_over(tmp_path, monkeypatch, kind):
    monkeypatch.chdir(tmp_path)
    Path("calc.py").write_text(CALCULATOR.replace("/ count", "/ max(count, 1)"))
    stored = FOLDER / f"embeddings-format1.{kind}"
    file = Path(shutil.copy(stored, tmp_path))
    embed("calc.py", FOLDER / "treelstm-format2.model").write(file)
    assert read_table(file).schema == read_table(stored).schema
    assert read_table(file)["name"] == read_table(stored)["name"]


def test_stored_settings_mean_what_they_meant():
    assert parse_settings(
        ".astonish.toml", (FOLDER / "settings-format1.toml").read_bytes(), None
    ) == Settings(
        exclude=("legacy/",),
        test_paths=("qa/",),
        fix_patterns=("^behebt ",),
        fixes=("1a2b3c4",),
        not_fixes=("5d6e7f8",),
        tracker="bugs.csv",
        fail_above=0.6,
        report_above=0.4,
        max_findings=3,
        dismissed=("7d600d2dad896e38",),
    )


def read_table(file):
    return pyarrow.csv.read_csv(file) if file.suffix == ".csv" else pyarrow.parquet.read_table(file)
