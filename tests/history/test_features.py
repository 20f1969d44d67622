import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from astonish import evaluate, mine


def test_features_give_evaluates_labels_folds_and_baseline(project):
    table = mine(project.path).to_pandas("features")
    evaluation = evaluate(project.path, with_rules=False)
    assert (len(table), table.is_buggy.sum()) == (evaluation.commits, evaluation.buggy)
    assert (table.label_known_at.notna() == table.is_buggy).all()
    assert (table.label_known_at.dropna() >= table.landed_at[table.is_buggy]).all()
    size = len(table) // 10
    for fold, start in zip(evaluation.folds, range(len(table) - 5 * size, len(table), size), strict=True):
        test = table[start : start + size]
        now = test.commit_time.iloc[0]
        past = table[table.landed_at < now]
        assert (len(past), (past.label_known_at < now).sum()) == (fold.train, fold.train_buggy)
        assert list(test.commit) == [
            commit for commit, number, _ in evaluation.predictions if number == fold.fold
        ]
    tested = table[-5 * size :]
    largest_first = roc_auc_score(tested.is_buggy, tested.lines_added)
    assert largest_first == pytest.approx(evaluation.pooled["largest-first"]["auc"], abs=1e-4)


def test_a_label_is_known_only_when_its_fix_is_merged(repo):
    repo.commit("Add a limit", {"app/limit.py": "def is_over(count):\n    return count > LIMIT\n"})
    repo.git("switch", "-c", "side")
    repo.edit("Fix a bound", "app/limit.py", ">", ">=")
    repo.git("switch", "main")
    repo.commit("Add a name", {"app/name.py": "NAME = 'a'\nSIZE = 2\n"})
    repo.merge("side")
    mined = mine(repo.path)
    table, merged_at = mined.to_pandas("features"), mined.to_pandas("commits").commit_time.iloc[-1]
    assert list(table.is_buggy) == [True, False, False]
    assert table.label_known_at[0] == table.landed_at[1] == merged_at > table.commit_time[1]
    assert np.array_equal(
        table[["la", "ld", "fix", "nuc", "exp"]], [[2, 0, 0, 0, 0], [1, 1, 1, 1, 1], [2, 0, 0, 0, 1]]
    )
