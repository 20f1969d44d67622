import json

import numpy as np
import pytest
from repos import astonish
from samples import code, module
from sklearn.ensemble import RandomForestClassifier

from astonish import AstonishError, assess, evaluate, save_model, train
from astonish.history.function_trees import FunctionTrees
from astonish.history.git.repository import Repository
from astonish.history.opening import open_history
from astonish.risk.models.paper import embedding
from astonish.risk.models.paper.forest import grow_forest


def test_the_stored_forest_votes_as_scikit_learns_does():
    random = np.random.default_rng(0)
    x = random.normal(size=(200, 5)).astype(np.float32)
    is_buggy = x[:, 0] + random.normal(size=200) > 1
    theirs = (
        RandomForestClassifier(200, random_state=3).fit(x[:150], is_buggy[:150]).predict_proba(x[150:])[:, 1]
    )
    plain, sampled = (
        grow_forest(x[:150], is_buggy[:150], enn, 3, 2).predict(x[150:]) for enn in (False, True)
    )
    assert plain == pytest.approx(theirs)
    assert sampled.mean() > plain.mean() + 0.05


def test_changed_functions_come_with_both_sides(repo):
    outer = "def outer(a):\n    def inner(b):\n        return b + {}\n    return inner\n\n\n"
    repo.commit(
        "Start", {"a.py": outer.format(1) + "def gone():\n    pass\n", "test_a.py": "def test():\n    1\n"}
    )
    repo.commit(
        "Change", {"a.py": outer.format(2) + "class C:\n    x = 1\n", "b.go": "package b\nfunc New() {}\n"}
    )
    with open_history(Repository.find(repo), 1) as history:
        change = history.changes.of(history.commits[repo.head])
        trees = FunctionTrees.of(history, [change])

    def words(language, index):
        document = trees.corpora[language].document(index) if index >= 0 else None
        return document and b" ".join(map(document.vocabulary.__getitem__, document.tokens[:-1])).decode()

    assert {tuple(words(c.language, side) for side in c[3:]) for c in trees.changes[change]} == {
        ("def inner ( b ) : return b + 1", "def inner ( b ) : return b + 2"),
        ("def gone ( ) : pass", None),
        (None, "func New ( ) { }"),
    }


def test_evaluate_gives_the_papers_tables_from_an_encoder_that_saw_no_test_code(project, monkeypatch):
    seen, fit = [], embedding.fit
    monkeypatch.setattr(
        embedding, "fit", lambda spec, corpus, progress: seen.append(corpus) or fit(spec, corpus)
    )
    found = evaluate(project, model="paper", hindsight=True, jobs=1)
    assert list(found.overall)[:2] == ["paper", "paper-enn"]
    assert "lines-added" in found.overall
    assert found.pooled["paper"]["auc"] > 0.7  # functions that branch are the buggy ones
    assert [part.commits for part in found.paper.test] == [fold.test for fold in found.folds]
    assert found.paper.train[0].buggy_functions == found.folds[0].train_buggy
    subjects = [project.git("log", "-1", "--format=%s", commit) for commit, _, _ in found.predictions]
    tested = {
        f"step_{subject.split()[-1]}".encode() for subject in subjects if subject.startswith("Add step")
    }
    (corpus,) = seen
    assert tested
    assert not tested & {*corpus.vocabulary.words()}
    assert np.diff(corpus.starts).max() - 1 <= 30


def test_risk_taints_a_commit_by_its_worst_function_and_a_warm_run_agrees(project):
    step = "\n\ndef step_{}(item):\n    value = load(item, 9)\n{}    return value\n"
    plain, branch = step.format(901, ""), step.format(900, "    if value > limit_9:\n        value -= 9\n")
    project.write({"app/module1.py": (project.path / "app/module1.py").read_text() + plain + branch})
    cold, warm = (assess(project, model="paper", jobs=1) for _ in range(2))
    assert cold == warm
    (finding,) = cold.commits
    worst, other = finding.functions
    assert (finding.model, worst.name, finding.risk) == ("own", "step_900", worst.risk)
    assert worst.risk > other.risk
    assert finding.lines[0].function == "step_900"
    assert "of its 2 changed functions" in finding.reasons[0]


def test_a_given_encoder_is_used_and_checked(project, tmp_path):
    file = tmp_path / "encoder"
    save_model(train(code(*map(module, range(3))), "treelstm", epochs=1), file)
    done = astonish("risk", "-C", project, "--model", "paper-enn", "--embeddings", file, "--format", "json")
    assert json.loads(done.stdout)["model"] == "own"
    with pytest.raises(AstonishError, match="not default"):
        assess(project, embeddings=file)
    save_model(train(code(module(1))), file)
    with pytest.raises(AstonishError, match="gives no embeddings"):
        assess(project, model="paper", embeddings=file)


def test_a_young_repository_falls_back_on_the_prior(repo):
    repo.commit("Start", {"a.py": module(1)})
    assert assess(repo, model="paper").model == "prior"
