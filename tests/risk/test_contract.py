"""What every risk model must do."""

from dataclasses import replace

import pytest
from repos import CALCULATOR, DAY, Repo, grow_project, tangle

from astonish import assess
from astonish.history.git.repository import Repository
from astonish.history.opening import open_history
from astonish.risk.labels import Labeller
from astonish.risk.models.catalogue import FORESTS, NAMES, REGRESSIONS, risk_model
from astonish.risk.pipeline import review
from astonish.risk.project import Project


@pytest.mark.parametrize("name", NAMES)
def test_a_fitted_model_ranks_explains_and_survives_saving(project, name):
    comment = project.edit("Explain", "app/module0.py", "import os", "import os  # why")
    added = project.commit("Add", {"app/new.py": tangle() + CALCULATOR})
    with open_history(Repository.find(project), 1) as history:
        known, unfitted = Project(history), risk_model(name)
        quiet, loud = history.changes.of_each([history.commits[comment], history.commits[added]])
        fitted = unfitted.fit(Labeller(history).known_at(quiet.base), known)
        loaded = unfitted.load(fitted.save())
        assert (unfitted.is_own, fitted.is_own, loaded.is_own) == (False, fitted.learns, fitted.learns)
        assert (loaded.save(), loaded.training) == (fitted.save(), fitted.training)
        for model in (unfitted, fitted, loaded):
            found = review(loud, known, model)
            assert model.risks([quiet, loud], known).tolist() == pytest.approx([0, found.risk], abs=1e-6)
            assert 0 < found.lines[0].risk <= found.functions[0].risk <= found.risk <= 1
            assert (len(found.functions), bool(found.reasons)) == (3, True)
        assert found.risk == pytest.approx(review(loud, known, fitted).risk, abs=1e-4)


@pytest.mark.parametrize("model", [*REGRESSIONS, next(iter(FORESTS))])
def test_a_score_is_the_same_whether_later_commits_exist_and_whatever_is_cached(project, tmp_path, model):
    target = project.git("rev-parse", project.git("rev-list", "--merges", "-1", "HEAD~15") + "^2")
    assess(project, "HEAD~30..HEAD" if model in REGRESSIONS else "HEAD", model=model, jobs=1)
    project.git("branch", "early", target)
    early = project.clone(tmp_path / "early", "--single-branch", "--branch=early")
    expected = assess(early, "HEAD", top=0, model=model, jobs=1)
    assert expected.model == ("prior" if model == "default" else "own")
    assert assess(project, target, top=0, model=model, jobs=1) == expected
    assert assess(early, "HEAD", top=0, model=model, jobs=1) == expected


@pytest.mark.parametrize("model", NAMES)
def test_risk_holds_where_no_fix_is_recognised(repo, model):
    risks = []
    for count in range(45):
        repo.commit(f"Neue Regel {count}", {f"m{count}.py": f"def f{count}(a):\n    return a * {count}\n"})
        if count in (15, 44):
            repo.write({"new.py": tangle()})
            found = assess(repo, model=model)
            risks.append(found.commits[0].risk)
            repo.write({"new.py": None})
    assert found.model == "prior"
    assert risks[1] > 0.1
    # Only Kamei's measures know that the author has gained experience.
    assert risks[1] == pytest.approx(risks[0], abs=0.1 if model == "kamei" else 0)


@pytest.fixture(scope="module", params=[-400 * DAY, 4000 * DAY])
def misdated(request, tmp_path_factory):
    """The grown project, but for the date of the commit at its last checkpoint."""

    class Misdating(Repo):
        def commit(self, message, files=None):
            depth = self.git("rev-list", "--first-parent", "--count", "main", check=False)
            error = request.param * (depth == "159")
            self.time += error
            name = super().commit(message, files)
            self.time -= error
            return name

    return grow_project(Misdating.create(tmp_path_factory.mktemp("misdated") / "repo"))


@pytest.mark.parametrize("model", REGRESSIONS)
def test_one_misdated_commit_moves_no_later_risk(project, misdated, model):
    assert project.head != misdated.head
    right, found = (
        replace(assess(r, "HEAD", model=model).commits[0], commit=None) for r in (project, misdated)
    )
    assert found.risk == pytest.approx(right.risk, abs=0.03)
