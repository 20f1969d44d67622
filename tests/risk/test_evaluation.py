from datetime import date

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from astonish import AstonishError, evaluate
from astonish.risk.evaluation.label_files import read_commit_labels, read_line_labels
from astonish.risk.evaluation.metrics import best_threshold, commit_metrics, line_metrics

A, B = "a" * 40, "b" * 40


def test_folds_baselines_and_hindsight(project):
    honest, hindsight = evaluate(project), evaluate(project, hindsight=True)
    assert list(honest.overall) == [
        "default",
        "own",
        "kamei",
        "lines-added",
        "prior",
        "largest-first",
        "smallest-first",
    ]
    assert sum(band.commits for band in honest.reliability) == len(honest.predictions)
    assert honest.reliability[0].buggy < honest.reliability[-1].buggy
    assert [fold.test for fold in honest.folds] == [honest.commits // 10] * 5
    assert honest.pooled["own"]["auc"] > 0.85
    assert honest.overall["kamei"]["brier"] == pytest.approx(
        np.mean([f.models["kamei"]["brier"] for f in honest.folds])
    )
    assert (honest.labels, hindsight.labels) == ("szz", "szz-hindsight")
    assert sum(fold.train_buggy for fold in honest.folds) < sum(fold.train_buggy for fold in hindsight.folds)


def test_supplied_labels_never_reach_back_in_time(project, tmp_path):
    commits = project.git("rev-list", "--no-merges", "--reverse", "HEAD").split()
    truth = dict(zip(commits, np.random.default_rng(0).random(len(commits)) < 0.4, strict=True))

    def run():
        rows = [
            f"other,{A},1",
            *(f"ours,{commit[:12]},{int(buggy)}" for commit, buggy in sorted(truth.items())),
        ]
        (tmp_path / "labels.csv").write_text("\n".join(["repo,commit,buggy", *rows]))
        return evaluate(project, model="own", labels=tmp_path / "labels.csv")

    first = run()
    tested, _, risks = zip(*first.predictions, strict=True)
    assert first.skipped_label_rows == 1
    assert list(tested) == commits[-5 * (len(commits) // 10) :]
    assert first.pooled["own"]["auc"] == roc_auc_score([truth[commit] for commit in tested], risks)
    assert (
        first.pooled["out-of-the-box"]["auc"] == first.pooled["default"]["auc"] != first.pooled["own"]["auc"]
    )
    truth |= {commit: not truth[commit] for commit, fold, _ in first.predictions if fold >= 3}
    pairs = zip(first.predictions, run().predictions, strict=True)
    assert all((before == after) == (before[1] <= 3) for before, after in pairs)


def test_line_labels(project, tmp_path):
    commit = project.commit("Add", {"app/wide.py": "import os\n" * 11 + "x = load(y) if y > 1 else z\n"})
    (tmp_path / "lines.csv").write_text(f"commit,path,line\n{commit},app\\wide.py,12\n{A},a.py,1\n")
    result = evaluate(project, line_labels=tmp_path / "lines.csv")
    assert (result.line_commits, result.skipped_line_label_rows) == (1, 1)
    assert result.lines["default"]["first_hit_rank"] == result.lines["longest-first"]["first_hit_rank"] == 1
    assert [row[2] for row in result.line_predictions if row[0] == commit] == list(range(1, 13))


def test_lines_that_were_only_reformatted_are_ranked_last(project, tmp_path):
    text = "".join(f"x{n} = load(y, {n})\n" for n in range(9))
    project.commit("Add", {"app/wide.py": text})
    commit = project.commit("Add", {"app/wide.py": text.replace(", ", ",") + "# why\n\nz = 1\n"})
    (tmp_path / "lines.csv").write_text(f"commit,path,line\n{commit},app/wide.py,12\n")
    lines = evaluate(project, line_labels=tmp_path / "lines.csv").lines
    assert (lines["default"]["first_hit_rank"], lines["longest-first"]["first_hit_rank"]) == (1, 10)


def test_product_only_leaves_out_commits_that_touch_only_tests(project):
    before = evaluate(project).commits
    project.commit("Test", {"tests/test_a.py": "x = 1\n"})
    assert (evaluate(project).commits, evaluate(project, product_only=True).commits) == (before + 1, before)


def test_period_and_too_little_data(project, repo):
    assert 50 < evaluate(project, since=date(2020, 10, 1), until=date(2020, 12, 31)).commits <= 92
    with pytest.raises(AstonishError, match="at least 10"):
        evaluate(project, since=date(2030, 1, 1))
    for n in range(12):
        repo.commit("Add", {f"a{n}.py": "a = 1\n"})
    with pytest.raises(AstonishError, match="known to be buggy"):
        evaluate(repo)


def test_metrics_on_a_worked_example():
    is_buggy, risk = np.array([True, False, True, False]), np.array([0.9, 0.8, 0.4, 0.1])
    assert commit_metrics(is_buggy, risk, risk > 0.85, np.array([2.0, 3, 3, 2])) == pytest.approx(
        {
            "auc": 0.75,
            "average_precision": 5 / 6,
            "precision_in_top_tenth": 1,
            "precision": 1,
            "recall": 0.5,
            "f1": 2 / 3,
            "mcc": 3**-0.5,
            "balanced_accuracy": 0.75,
            "recall_at_20_effort": 0.5,
            "brier": 0.255,
        }
    )
    assert best_threshold(is_buggy, risk) == 0.4
    assert commit_metrics(is_buggy & False, risk, risk > 0.5, np.ones(4))["auc"] is None
    found = line_metrics(
        np.arange(10) % 6 == 1, -np.arange(10.0), np.repeat([9, 1], [2, 8]), np.random.default_rng(0)
    )
    assert [*found.values()] == pytest.approx([0.5, 1, 2, 0, 0, 18 / 2.6])


@pytest.mark.parametrize(
    "text",
    [
        f"commit,buggy\n{A},1\n{B},0",
        f"\ufeffMy labels\r\n\r\n Buggy ;COMMIT\r\nTRUE;{A}\r\n;\r\n0,0;{B}\r\n",
        f'sep=\t\nnote\tcommit\tbuggy\n"a\nb"\t"{A}"\tyes\n\t{B}\tNo\n',
        f"commit,buggy\r{A}, 1.0\rcommit,buggy\r{B},false\r",
    ],
)
def test_label_files_as_people_save_them(tmp_path, text):
    (tmp_path / "a.csv").write_bytes(text.encode())
    assert read_commit_labels(tmp_path / "a.csv") == [(A, True), (B, False)]


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (read_commit_labels, "", "no header"),
        (read_commit_labels, "commit,buggy,buggy\n", "two columns"),
        (read_commit_labels, f"commit,buggy\n\n{A},maybe", "line 3: buggy is 'maybe'"),
        (read_commit_labels, "commit,buggy\n1.23E+39,1", "line 2: '1.23E.39' is not a commit"),
        (read_commit_labels, f'commit,buggy\n{A},"1\n{B},0', "not valid CSV"),
        (read_line_labels, f"commit;path;line\n{A};a.py;1.000", "line is '1.000'"),
        (read_line_labels, f"commit,path,line\n{A},a.py,0", "line is '0'"),
    ],
)
def test_bad_label_files_name_the_cause(tmp_path, read, text, cause):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(AstonishError, match=cause):
        read(tmp_path / "a.csv")
