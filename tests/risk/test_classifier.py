import numpy as np
import pytest

from astonish.history.git.repository import Repository
from astonish.history.opening import open_history
from astonish.risk.features.kamei import kamei_measures
from astonish.risk.features.lines import LINE
from astonish.risk.features.sizes import SIZE
from astonish.risk.models.catalogue import risk_model
from astonish.risk.models.classifier import Classifier, Examples
from astonish.risk.models.features import HAZARD, OF_A_LINE, OF_LINES_ADDED
from astonish.risk.models.line_model import LineExamples, LineModel
from astonish.risk.models.prior import hazard_model
from astonish.risk.models.prior_fitting import fit_prior
from astonish.risk.models.reasons import attributions
from astonish.risk.models.regression import DESIGNS, Regression


def test_risk_is_calibrated_though_recent_defects_are_not_yet_fixed():
    random = np.random.default_rng(0)
    facts = np.zeros(20_000, SIZE)
    facts["lines_added"] = np.exp(random.uniform(0, 6, len(facts)))
    true_risk = 1 / (1 + np.exp(3 - 0.7 * np.log1p(facts["lines_added"])))
    exposure = random.uniform(0.1, 1, len(facts))
    examples = Examples(
        facts, 0.0, random.random(len(facts)) < true_risk * exposure, np.ones(len(facts)), exposure
    )
    fitted = Classifier.untrained(OF_LINES_ADDED, facts).refitted(examples, penalty=40)
    assert np.abs(fitted.probability(facts) - true_risk).max() < 0.05


def test_final_labels_move_the_base_rate_to_the_latest_changes():
    facts = np.ones(2000, SIZE)
    is_buggy = np.arange(2000) % np.repeat([2, 10], 1000) == 0
    examples = Examples(facts, 0.0, is_buggy, np.ones(2000), np.ones(2000))
    final, pending = (
        risk_model("own").change.fitted_to_project(examples, are_final) for are_final in (True, False)
    )
    assert final.probability(facts)[0] == pytest.approx(0.1, abs=0.01)
    assert pending.probability(facts)[0] > 0.2


def test_attributions_add_up_and_go_to_the_group_that_changed():
    classifier = risk_model("default").change

    def explained(calls):
        facts, lines = np.ones(1, SIZE), np.ones(5, LINE)
        lines["calls"] = calls
        facts[HAZARD] = hazard_model().hazards(lines, np.zeros(5, int), 1)
        return classifier.score(facts)[0], attributions(classifier, facts, lines)

    (plain_score, plain), (odd_score, odd) = explained(0), explained(9)
    assert sum(odd.values()) - sum(plain.values()) == pytest.approx(odd_score - plain_score)
    assert max(odd, key=lambda group: odd[group] - plain[group]) == "logic"


def test_the_line_model_learns_within_changes_and_not_across_them():
    random = np.random.default_rng(0)
    lines = np.ones(3000, LINE)
    lines["calls"], lines["strings"] = random.integers(2, size=3000), random.integers(9, size=300).repeat(10)
    is_buggy = np.arange(3000) % 10 == 0
    lines["calls"][is_buggy] = 1
    fitted = LineModel.untrained(OF_A_LINE, lines).refitted(
        LineExamples(lines, is_buggy, np.full(300, 10)), 5
    )
    pair = np.ones(3, LINE)
    pair["calls"][1], pair["strings"][2] = 0, 8
    shares = fitted.shares(pair)
    assert (shares.sum(), shares[2]) == pytest.approx((1, shares[0]), abs=1e-3)
    assert shares[0] > 10 * shares[1]


def test_a_rebuilt_prior_loads(project):
    stored = fit_prior({"example": (project, "HEAD")})
    assert stored["repositories"]["example"]["inducing"] > 20
    for design in DESIGNS:
        assert 0.1 < Regression.from_prior(design, False, stored).usual_risk < 0.5


def test_kamei_measures_count_only_ancestors(repo):
    repo.commit("Start", {"a/x.py": "a = 1\nb = 2\n"})
    repo.git("checkout", "-b", "side")
    side = repo.commit("Aside", {"a/x.py": "a = 1\nb = 3\n"})
    repo.git("checkout", "main")
    target = repo.commit("Fix it", {"a/x.py": "a = 0\nb = 2\n", "b/c/y.py": "c = 1\nd = 2\n"})
    with open_history(Repository.find(repo)) as history:
        changes = history.changes.of_each([history.commits[side], history.commits[target]])
        assert kamei_measures(history, changes)[1].tolist() == (2, 2, 2, 1, 3, 1, 1, 1, 1, 2, 1, 1, 1, 1)
