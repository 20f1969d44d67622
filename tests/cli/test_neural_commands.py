import csv
import json
import subprocess
import sys

import pyarrow.parquet
import pytest
from repos import astonish
from samples import write_project


def result(*arguments):
    return json.loads(astonish(*arguments, "--format", "json", check=True).stdout)


def test_train_score_and_embed(tmp_path):
    source, model = write_project(tmp_path / "src", 4), tmp_path / "model"
    result("train", source, "--model", "treelstm", "--epochs", "2", "--output", model)
    assert result("score", source / "m0.py", "--model", model)["lines"][0]["bits"] > 0
    functions = result("embed", source, "--model", model)["functions"]
    assert (len(functions), functions[1]["start_line"]) == (24, 6)
    for name in ("out.csv", "out.parquet", "out.parquet"):
        astonish("embed", source, "--model", model, "--output", tmp_path / name, check=True)
    first = functions[0]["embedding"]
    assert pyarrow.parquet.read_table(tmp_path / "out.parquet")["embedding"][0].as_py() == pytest.approx(
        first, abs=1e-5
    )
    assert float(next(csv.DictReader((tmp_path / "out.csv").open()))["e3"]) == pytest.approx(
        first[3], abs=1e-5
    )
    (tmp_path / "mine.csv").write_text("a,b\n")
    assert (
        "is not a file of embeddings"
        in astonish("embed", source, "--model", model, "--output", tmp_path / "mine.csv").stderr
    )


def test_entropy_over_length_limits_is_the_same_for_any_jobs(tmp_path):
    source = write_project(tmp_path / "src", 30)
    (source / "short.py").write_text("def f():\n    pass\n")
    command = ["entropy", source, "--model", "treelstm-paper,unigram", "--limit", "6,40", "--folds", "2"]
    one, two = (result(*command, "--jobs", jobs, "--plot", tmp_path / "plot.png") for jobs in "12")
    assert one == two
    assert [(row["model"], row["limit"], row["task"]) for row in one["results"]] == [
        ("treelstm-paper", 40, "masked"),
        ("unigram", 40, "masked"),
    ]
    assert "length limit 6" in one["warnings"][0]
    assert "--task masked" in astonish("entropy", source, "--model", "treelstm", "--task", "next").stderr


@pytest.mark.parametrize(
    ("command", "extra"),
    [
        (["train", ".", "--model", "treelstm", "--output", "m"], "neural"),
        (["risk", "--model", "paper"], "neural"),
        (["stats", ".", "--antlr", ".", "--start-rule", "r"], "antlr"),
        (["risk"], None),
    ],
)
def test_without_extras(repo, command, extra):
    repo.commit("Start", {"a.py": "x = 1\n"})
    hide = "import sys; sys.modules.update(torch=None, imblearn=None, antlr4=None, distributed=None)"
    program = f"{hide}; from astonish.__main__ import main; main()"
    done = subprocess.run([sys.executable, "-c", program, *command], cwd=repo, capture_output=True, text=True)
    assert done.returncode == (2 if extra else 0)
    assert (f'pip install ".[{extra}]"' in done.stderr) == bool(extra)
