import numpy as np
import pytest

from astonish.history.mining import open_history
from astonish.history.repository import Repository
from astonish.risk.classifier import Classifier, Examples
from astonish.risk.features import HAZARD, RISK_MODELS
from astonish.risk.kamei import kamei_measures
from astonish.risk.line_model import LineExamples, LineModel
from astonish.risk.measuring import CHANGE, LINE
from astonish.risk.prior import fit_prior
from astonish.risk.reasons import attributions
from astonish.risk.training import Judge, prior


def test_risk_is_calibrated_though_recent_defects_are_not_yet_fixed():
    random = np.random.default_rng(0)
    facts = np.zeros(20_000, CHANGE)
    facts["lines_added"] = np.exp(random.uniform(0, 6, len(facts)))
    true_risk = 1 / (1 + np.exp(3 - 0.7 * np.log1p(facts["lines_added"])))
    exposure = random.uniform(0.1, 1, len(facts))
    examples = Examples(
        facts, random.random(len(facts)) < true_risk * exposure, np.ones(len(facts)), exposure
    )
    fitted = Classifier.untrained("lines-added", facts).refitted(examples, pull=40)
    assert np.abs(fitted.probability(facts) - true_risk).max() < 0.05


def test_final_labels_move_the_base_rate_to_the_latest_changes():
    facts = np.ones(2000, CHANGE)
    is_buggy = np.arange(2000) % np.repeat([2, 10], 1000) == 0
    final, pending = (
        prior("default").change.following(Examples(facts, is_buggy, np.ones(2000), np.full(2000, exposure)))
        for exposure in (1, 0.999)
    )
    assert final.probability(facts)[0] == pytest.approx(0.1, abs=0.01)
    assert pending.probability(facts)[0] > 0.2


def test_attributions_add_up_and_go_to_the_group_that_changed():
    judge = prior("default")

    def explained(bits):
        facts, lines = np.ones(1, CHANGE), np.ones(5, LINE)
        lines["capped_bits"] = bits
        facts[HAZARD] = judge.line.hazards(lines, np.zeros(5, int), 1)
        return judge.change.score(facts)[0], attributions(judge.change, facts, lines)

    (plain_score, plain), (odd_score, odd) = explained(3), explained(150)
    assert sum(odd.values()) - sum(plain.values()) == pytest.approx(odd_score - plain_score)
    assert max(odd, key=lambda group: odd[group] - plain[group]) == "surprise"
    assert plain["surprise"] < 0 < odd["surprise"]


def test_the_line_model_learns_within_changes_and_not_across_them():
    random = np.random.default_rng(0)
    lines = np.ones(3000, LINE)
    lines["calls"], lines["strings"] = random.integers(2, size=3000), random.integers(9, size=300).repeat(10)
    is_buggy = np.arange(3000) % 10 == 0
    lines["calls"][is_buggy] = 1
    fitted = LineModel.untrained("lines", lines).refitted(LineExamples(lines, is_buggy, np.full(300, 10)), 5)
    pair = np.ones(3, LINE)
    pair["calls"][1], pair["strings"][2] = 0, 8
    shares = fitted.shares(pair)
    assert (shares.sum(), shares[2]) == pytest.approx((1, shares[0]), abs=1e-3)
    assert shares[0] > 10 * shares[1]


def test_a_rebuilt_prior_loads(project):
    stored = fit_prior({"example": (project, "HEAD")})
    assert stored["repositories"]["example"]["inducing"] > 20
    for model in RISK_MODELS:
        assert 0.1 < Judge.from_json(model, stored["shared"] | stored["models"][model]).usual_risk < 0.5


def test_kamei_measures_count_only_ancestors(repo):
    repo.commit("Start", {"a/x.py": "a = 1\nb = 2\n"})
    repo.git("checkout", "-b", "side")
    side = repo.commit("Aside", {"a/x.py": "a = 1\nb = 3\n"})
    repo.git("checkout", "main")
    target = repo.commit("Fix it", {"a/x.py": "a = 0\nb = 2\n", "b/c/y.py": "c = 1\nd = 2\n"})
    with open_history(Repository.find(repo)) as history:
        commits = history.read([side]) + history.read([target])
        history.analyse()
        assert kamei_measures(history, commits)[1].tolist() == (2, 2, 2, 1, 3, 1, 1, 1, 1, 2, 1, 1, 1, 1)
