import numpy as np
import pytest

from astonish.history.mining import open_history
from astonish.history.repository import Repository
from astonish.risk.classifier import Classifier, Examples
from astonish.risk.facts import CHANGE
from astonish.risk.features import RISK_MODELS
from astonish.risk.kamei import kamei_measures
from astonish.risk.prior import fit_prior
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
    fitted = Classifier.untrained("lines-added", facts).refitted(examples)
    assert np.abs(fitted.probability(facts) - true_risk).max() < 0.05


def test_attributions_add_up_to_the_difference_in_log_odds():
    classifier = prior("default").change
    facts = np.ones(2, CHANGE)
    facts["branches"][1], facts["file_heat"][1], facts["fresh_tokens"][1] = 9, 5, 80
    risk = classifier.probability(facts)
    small, large = (sum(classifier.attributions(facts[n : n + 1]).values()) for n in range(2))
    assert large - small == pytest.approx(np.diff(np.log(risk / (1 - risk)))[0])
    assert large > small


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
