import json

import numpy as np
import pandas
import polars
import pytest
from samples import function, write_project
from typer.testing import CliRunner

from astonish import AstonishError, entropy, load_corpus, save_model, score, stats, train, zipf
from astonish.cli.main import app
from astonish.measures.families import in_families

ROWS = [function(seed) for seed in range(60)]
ODD = """def tally(ledger, zone):
    lock = zone.claim(ledger ^ 77)
    yield {k: ~v for k, v in lock.drain()}
"""
COPIES = [
    ODD.replace("77", "78"),
    ODD.replace("ledger", "a").replace("zone", "b").replace("lock", "c").replace("tally", "d"),
    ODD + "".join(row.partition("\n")[2] for row in map(function, (900, 901, 902))),
]


def bits(source, *model, **options):
    return score(source, *model, language="python", **options).to_arrow()["bits_per_token"].to_pylist()


@pytest.fixture(scope="module")
def mix():
    return train(ROWS, "mix", language="python")


@pytest.mark.parametrize("name", ["ngram", "cache", "mix", "tree", "treelstm"])
def test_a_trained_model_scores_each_row_alone(name):
    model = train(ROWS[:20], name, language="python", epochs=1)
    rows = [ODD, *COPIES, ODD, "x", ROWS[0]]
    table = {"code": rows, "repo": ["r"] * len(rows), "path": [f"a/{n}.py" for n in range(len(rows))]}
    assert bits(table, model) == pytest.approx([bits({"code": [row]}, model)[0] for row in rows], abs=1e-4)


def test_rows_share_only_a_named_context(mix):
    table = {"code": [ODD, COPIES[0], COPIES[0] + "\nx"], "repo": ["a", "a", "b"], "task": [1, 1, 2]}
    alone, shared = bits(table, mix), bits(table, mix, context="repo")
    assert shared[0] < alone[0] / 2
    assert shared[2] == pytest.approx(alone[2], abs=1e-4)
    assert bits(table, mix, context="repo", group="task") == pytest.approx(alone, abs=1e-4)


@pytest.mark.parametrize("copy", [ODD, *COPIES])
def test_with_no_model_a_near_copy_teaches_nothing(copy):
    assert bits([ODD, copy, *ROWS])[0] > 0.9 * bits([ODD, *ROWS])[0]


def test_with_no_model_a_group_teaches_nothing_and_order_is_nothing():
    partner = "def g():\n    return sum(tally(ledger) for ledger in zone.claim(lock.drain()) if lock)\n"
    table = pandas.DataFrame({"code": [ODD, partner, *ROWS], "job": [0, *range(len(ROWS) + 1)]})
    apart = bits(table, group="job")
    assert bits(table)[0] < 0.85 * apart[0]
    assert bits(table.rename(columns={"job": "pair_id"})) == apart == bits(table[::-1], group="job")[::-1]
    assert bits(table.assign(repo=table.job % 2), group="job", context="repo")[0] > 0.9 * apart[0]


def test_unrelated_rows_are_no_family_and_a_template_is_not_one_family():
    def sizes(rows):
        corpus, warnings = in_families(load_corpus(rows, "python").corpora["python"])
        return sorted(map(len, corpus.by_file())), len(warnings)

    assert sizes(ROWS) == ([1] * len(ROWS), 0)
    for count in (11, 30):
        assert sizes(ROWS[:20] + [f"{ODD}    a = {n}" for n in range(count)]) == ([1] * 20 + [count], 0)
    families, warned = sizes([ODD.replace("77", str(number)) for number in range(100)])
    assert (families[-1] <= 20, warned) == (True, 1)


def test_entropy_keeps_near_copies_in_one_fold_and_test_rows_apart():
    def mean(rows, **options):
        return entropy(rows, "cache", language="python", **options).results[0].bits_per_token

    twins = [row.replace("step", "walk") for row in ROWS]
    assert mean(ROWS + twins) > 0.9 * mean(ROWS)
    assert mean([ODD], train=ROWS + COPIES) == mean([ODD], train=ROWS)
    assert mean([ODD, COPIES[0]], train=ROWS) == pytest.approx(mean([ODD], train=ROWS), rel=0.02)


def test_every_row_comes_back_with_its_columns_and_a_reason(mix):
    frame = pandas.DataFrame(
        {
            "body": [ROWS[0], None, "# only this", "def f(:", "var a", ROWS[0], "a"],
            "language": ["python"] * 4 + ["go", None, "klingon"],
            "tokens": range(7),
        },
        index=list("abcdefg"),
    )
    scores = score(frame, mix, column="body", top=1)
    table = scores.to_pandas()
    assert list(table.tokens_input) == list(range(7))
    unknown = "in the unknown language 'klingon'"
    assert list(table.reason.fillna("")) == ["", "without code", "empty", "", "not in python", "", unknown]
    assert (
        table.bits.iloc[0]
        == table.bits.iloc[5]
        == pytest.approx(table.bits_per_token.iloc[0] * table.tokens.iloc[0])
    )
    assert (table.parse_error.iloc[3], table.parse_error.iloc[0]) == (True, False)
    assert list(table.index) == list("abcdefg")
    tokens = scores.to_pandas("tokens")
    assert tokens.groupby("row").bits.sum().to_numpy() == pytest.approx(table.bits.dropna(), abs=0.01)
    assert "".join(tokens.token[tokens.row == "d"]) == "deff(:"


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "parquet"])
def test_scores_are_written_and_can_be_scored_again(mix, tmp_path, monkeypatch, ending):
    def run(*arguments, status=0):
        done = CliRunner().invoke(app, ["score", "--model", "m", *arguments])
        assert status is None or done.exit_code == status, done.output
        return done

    monkeypatch.chdir(tmp_path)
    save_model(mix, "m")
    given = {"id": ["007", *map(str, range(24))], "n": [-1] * 25, "code": ["@a\ndef f(): pass", *ROWS[:24]]}
    pandas.DataFrame(given).to_csv("in.csv", index=False)
    for _ in range(2):
        run("in.csv", "--output", f"out.{ending}", "--token-output", f"tokens.{ending}")
    rows = json.loads(run(f"out.{ending}", "--format", "json").stdout)["rows"]
    assert {name: [row[name] for row in rows] for name in given} == given
    assert [row["bits"] for row in rows] == [row["bits_input"] for row in rows]
    assert len(run("in.csv").stdout.splitlines()) == 3 + 25
    assert "not an earlier table of scores" in str(run("in.csv", "--output", "in.csv", status=None).exception)


def test_a_frame_keeps_its_very_cells_and_rows_go_by_its_index(mix):
    frame = pandas.DataFrame({0: ["a = 1", b"b = 2"], "note": [{"a": 1}, {}], "any": [1, "a"]}, index=[1, 0])
    scores = score(frame, mix, column=0)
    assert scores.to_pandas()[[0, "note", "any"]].equals(frame)
    assert ">b</span>" in scores.shaded(0).html
    assert scores.shaded([1, 0]).html == scores.shaded(frame.index).html == scores.shaded(1, 0).html
    assert list(score(frame[0], mix).to_pandas().index) == [1, 0]


def test_json_lines_keep_their_objects(mix, tmp_path):
    rows = [{"code": "a = 1", "note": {"a": 1}, "any": 1}, {"code": ["a"], "note": {"b": [{}]}, "any": "a"}]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    score(tmp_path / "a.jsonl", mix).write(tmp_path / "b.jsonl")
    written = list(map(json.loads, (tmp_path / "b.jsonl").read_text().splitlines()))
    assert [{name: row[name] for name in rows[0]} for row in written] == rows
    assert written[1]["reason"] == "without code"


def test_what_decides_the_figures_unasked_is_said(mix):
    (guessed,) = score({"code": ROWS, "task": [n // 2 for n in range(60)]}, language="python").warnings
    assert "column task" in guessed
    assert "trained on 2 of these rows" in score([ODD, *ROWS[:2]], mix).warnings[0]


def test_results_suit_a_notebook(mix, tmp_path):
    folder, hostile = write_project(tmp_path / "p"), 'a = "<script>$x$\x1b"\nb = 1'
    rows, files = score({"<b>": ["<i>"], "code": [hostile]}, mix), score(folder, mix)
    results = [rows, files, stats(folder), zipf(folder), entropy(folder), load_corpus(folder)]
    for result in results:
        assert len(repr(result)) < 200
        assert len(result.to_pandas()) == len(result.to_polars()) == len(polars.DataFrame(result)) > 0
        assert "<t" in result._repr_html_() or "<pre" in result._repr_html_()
    assert stats(folder).to_pandas().tree_size_median[0] == stats(folder).results[0].tree_size.median
    assert list(files.to_pandas().path) == [f"m{n}.py" for n in range(8)]
    shown = rows._repr_html_() + rows.shaded().html
    assert not any(raw in shown for raw in ("<script", "<b>", "<i>", "\x1b"))
    shades = [float(part.partition(")")[0]) for part in rows.shaded(0).html.split("rgba(230,70,30,")[1:]]
    assert shades == pytest.approx(0.7 * np.minimum(rows.to_pandas("tokens").bits / 20, 1), abs=0.006)
    assert zipf(folder).plot()._repr_png_().startswith(b"\x89PNG")
    assert (len(repr(mix)), len(repr(load_corpus(folder).corpora))) < (80, 80)
    with pytest.raises(AstonishError, match="no row or file 5"):
        rows.shaded(5)


def test_the_top_lines_are_no_lone_brackets_or_keywords(tmp_path):
    (tmp_path / "a.js").write_text(
        "".join(f"function f{n}(a) {{\n  g([a,\n    {n}\n  ]);\n  return;\n}}\n" for n in range(4))
    )
    lines = score(tmp_path, top=15).lines
    assert len(lines) == 12
    assert {line.code for line in lines} >= {"function f0(a) {", "g([a,", "3"}
