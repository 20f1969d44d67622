import csv
import json
import random
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mutant_reports import NOUNS, java_source, major, mutants_of, save, stryker
from repos import NASTY, astonish
from typer.testing import CliRunner

from astonish import AstonishError, evaluate_mutants, predict_mutants, train_mutants
from astonish.assist.mutants import trees
from astonish.assist.mutants.model_file import load_predictor
from astonish.assist.mutants.neural import seshat
from astonish.assist.mutants.reading import read_matrix
from astonish.assist.mutants.results import Notes, evaluation
from astonish.cli.main import app
from astonish.core.storage import load_arrays, save_arrays


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    return save(tmp_path_factory.mktemp("earlier") / "v1.json", stryker(NOUNS[:7]))


@pytest.fixture(scope="module")
def model(earlier):
    train_mutants(earlier, earlier.with_name("kills.model"))
    return earlier.with_name("kills.model")


@pytest.fixture
def later(tmp_path):
    return save(tmp_path / "v2.json", stryker(NOUNS[::-1], blank_lines=3))


@pytest.fixture
def briefly(monkeypatch):
    monkeypatch.setattr(seshat, "MOST_STEPS", 3)
    monkeypatch.setattr(trees, "TREES", 10)


def run(*arguments):
    done = CliRunner().invoke(app, ["mutants", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def test_it_beats_both_baselines_on_new_code(model, later):
    report = read_matrix(later).report
    result = evaluation(report, load_predictor(model).forecast(report.plan), Notes({}, []))
    assert (result.pairs, result.kills, result.new_mutants.pairs, result.new_tests.pairs) == (
        400,
        29,
        120,
        120,
    )
    assert result.coverage_f1 == pytest.approx(2 * 29 / (29 + 400), abs=1e-6)
    assert result.copy_f1 == pytest.approx(2 * 29 / (29 + 20 + 400 - 196), abs=1e-6)
    assert result.f1 > 0.9
    assert result.new_mutants.f1 > 0.7
    assert result.seshat_f1 > 0.6
    assert result.mutation_score == 0.95
    assert result.predicted_mutation_score == pytest.approx(0.95, abs=0.07)


def test_the_later_results_do_not_leak(model, later, tmp_path):
    expected = predict_mutants(later, model, matrix=tmp_path / "expected.csv")
    document, chance = json.loads(later.read_text()), random.Random(0)
    chance.shuffle(mutants_of(document))
    for statuses in (["Killed", "Survived", "Timeout", "RuntimeError"], ["Pending"], ["CompileError"]):
        for mutant in mutants_of(document):
            mutant.update(status=chance.choice(statuses), killedBy=chance.sample(mutant["coveredBy"], 3))
            mutant.update(testsCompleted=chance.randrange(9), duration=chance.randrange(9), statusReason="x")
        assert predict_mutants(save(later, document), model, matrix=tmp_path / "found.csv") == expected
        assert (tmp_path / "found.csv").read_text() == (tmp_path / "expected.csv").read_text()


def test_predict_lists_survivors_as_text(model, later, tmp_path):
    document = json.loads(later.read_text())
    mutants_of(document)[0].update(coveredBy=[], replacement=NASTY[-30:])
    mutants_of(document)[1].update(coveredBy=[], static=True)
    arguments = "predict", save(later, document), "--model", model
    result = json.loads(run(*arguments, "--format", "json", "--matrix", tmp_path / "pairs.csv"))
    listed = [(found["function"], found["covering_tests"], found["is_new"]) for found in result["survivors"]]
    assert listed == [("heightOf", 20, False), ("widthOf", 0, True)]
    assert all(0.1 < found["survival"] <= 0.5 for found in result["doubtful"])
    assert result["doubtful_mutants"] == len(result["doubtful"]) > 0
    assert len(list(csv.DictReader((tmp_path / "pairs.csv").read_text().splitlines()))) == 18 * 20
    text = run(*arguments)
    assert "a < b  ->  a <= b" in text
    assert "\\x1b[2J" in text
    assert "1 more" in run(*arguments, "--top", "1")


@pytest.mark.usefixtures("briefly")
def test_several_reports_and_any_jobs_give_one_result(earlier, later, tmp_path):
    other = save(tmp_path / "other.json", stryker(("alpha", "beta")))
    first = run("evaluate", "--train", earlier, other, "--test", later, "--format", "json", "--jobs", 1)
    again = run(
        "evaluate", "--test", later, f"--train={earlier}", "--train", other, "--format", "json", "--jobs", 2
    )
    assert first == again
    assert json.loads(first).keys() >= {"precision", "recall", "f1", "coverage_f1"}
    assert json.loads(first)["new_mutants"]["pairs"] == 120  # recalled from the closer report, not the last


@pytest.mark.usefixtures("briefly")
def test_the_smallest_reports(tmp_path):
    document = stryker(("price",))
    mutants_of(document)[:] = [mutants_of(document)[0] | {"coveredBy": ["0"], "killedBy": ["0"]}]
    one_pair = save(tmp_path / "r.json", document)
    assert evaluate_mutants(one_pair, one_pair).f1 == 1
    source = java_source(tmp_path / "code")
    text = run(
        "evaluate", "--train", major(tmp_path), "--test", tmp_path, "--source", source, "--source", source
    )
    assert text.splitlines()[1].split()[:2] == ["All", "3"]
    with pytest.raises(AstonishError, match="once for each of the 3"):
        evaluate_mutants([tmp_path, tmp_path], tmp_path, source=[source, source])


@pytest.mark.usefixtures("briefly")
def test_only_our_own_files_are_overwritten(earlier, later, tmp_path):
    content = later.read_bytes()
    with pytest.raises(AstonishError, match="not a mutant model"):
        train_mutants(earlier, later)
    for _ in range(2):
        assert "196 pairs of 14 mutants" in run("train", earlier, "--output", tmp_path / "m")
    with pytest.raises(AstonishError, match="not a predicted matrix"):
        predict_mutants(later, tmp_path / "m", matrix=later)
    assert later.read_bytes() == content


def test_results_are_tables(earlier, later, model, tmp_path, monkeypatch):
    monkeypatch.setattr(seshat, "MOST_STEPS", 1)
    monkeypatch.setattr(trees, "TREES", 2)
    trained, predicted = train_mutants(earlier, tmp_path / "m"), predict_mutants(later, model)
    report = read_matrix(later).report
    scored = evaluation(report, load_predictor(model).forecast(report.plan), Notes({}, []))
    assert trained.to_pandas()["pairs"].tolist() == [trained.pairs]
    assert predicted.to_pandas()["id"].tolist() == [survivor.id for survivor in predicted.survivors]
    assert scored.to_pandas()["pairs"].tolist() == [
        scored.pairs,
        scored.new_mutants.pairs,
        scored.new_tests.pairs,
    ]
    assert len(repr(scored)) < 400


def test_stored_trees_give_the_boosters_odds(earlier, monkeypatch):
    from sklearn.ensemble import GradientBoostingClassifier

    fit, seen = GradientBoostingClassifier.fit, []
    monkeypatch.setattr(
        GradientBoostingClassifier, "fit", lambda self, x, y: seen.append((fit(self, x, y), x))
    )
    stored = trees.fit_trees([read_matrix(earlier).report], 0)
    ((booster, x),) = seen
    assert x.shape[1] == trees.FEATURES
    assert stored.predict(x) == pytest.approx(booster.decision_function(x))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda arrays, facts: facts.update(format=99), "upgrade"),
        (lambda arrays, facts: facts.pop("kind"), "not a mutant model"),
        (lambda arrays, facts: arrays["trees.children"].fill(0), "damaged"),
        (lambda arrays, facts: arrays["trees.feature"].fill(999), "damaged"),
        (lambda arrays, facts: arrays["report.0"].fill(7), "damaged"),
        (lambda arrays, facts: arrays.update({"seshat.words": np.zeros(3, np.uint64)}), "damaged"),
    ],
)
def test_a_bad_model_is_refused(model, later, tmp_path, change, message):
    arrays, facts = load_arrays(model)
    change(arrays, facts)
    save_arrays(tmp_path / "bad.model", arrays, facts)
    with pytest.raises(AstonishError, match=message):
        predict_mutants(later, tmp_path / "bad.model")


def test_bad_input_ends_with_status_2(tmp_path):
    (tmp_path / "r.json").write_text('{"files": ')
    done = astonish("mutants", "evaluate", "--train", "r.json", "--test", "r.json", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "r.json is not a valid mutation report" in done.stderr


@pytest.mark.parametrize("command", ["evaluate", "train", "predict"])
def test_help_has_an_example(command):
    assert f"Example: astonish mutants {command}" in run(command, "--help")


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


ODD_VALUES = [None, True, -1, 10**30, 1.5, float("inf"), "", "\ud800", "\0", [], [[]], {}, {"a": 1}]


@given(st.data())
def test_a_report_with_odd_values_is_predicted_or_refused(model, tmp_path_factory, data):
    document, folder = stryker(("price",)) | {"config": {"disableBail": True}}, tmp_path_factory.mktemp("odd")
    holder, key = data.draw(st.sampled_from(list(slots(document))))
    holder[key] = data.draw(st.sampled_from(ODD_VALUES))
    with suppress(AstonishError):
        result = predict_mutants(save(folder / "r.json", document), model, matrix=folder / "pairs.csv")
        assert 0 <= result.mutation_score <= 1
