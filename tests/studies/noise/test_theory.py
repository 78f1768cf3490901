import pytest

from bqr_core.data.synthetic import CURVES
from bqr_core.data.twists import Twist
from bqr_core.studies.noise.theory import Exact, conditional_risk, exact_repair, focal_repair

NOISY = Exact.of(CURVES["d1"], Twist(rate=0.2))


def test_the_drawn_risks_are_least_at_the_twisted_posterior_and_at_its_tilt():
    risk = conditional_risk(NOISY, clean=0.9, alpha=2)
    assert (risk.clean, risk.twisted) == pytest.approx((0.9, 0.74), abs=0.005)
    assert risk.minimiser == pytest.approx(0.74**2 / (0.74**2 + 0.26**2), abs=0.005)
    assert risk.guesses[risk.proper_risk.argmin()] == pytest.approx(risk.twisted, abs=0.004)
    assert risk.guesses[risk.alpha_risk.argmin()] == pytest.approx(risk.minimiser, abs=0.004)


@pytest.mark.parametrize("name", CURVES)
@pytest.mark.parametrize("rate", [0.05, 0.45])
def test_symmetric_noise_is_blunting_and_some_alpha_above_one_helps(name, rate):
    repair = exact_repair(Exact.of(CURVES[name], Twist(rate=rate)))
    assert "is Bayes blunting" in repair.verdict
    assert repair.best_alpha > 1
    assert repair.kl_at_best < repair.kl_at_one


def test_other_twists_are_named_for_what_they_are():
    assert "is not Bayes blunting" in exact_repair(Exact.of(CURVES["d4"], Twist("by_class", 0.4))).verdict
    assert "Nothing is twisted" in exact_repair(Exact.of(CURVES["d3"], Twist())).verdict


def test_focal_loss_is_at_best_log_loss_and_worsens_with_gamma():
    results = [focal_repair(NOISY, gamma=gamma, alpha=3) for gamma in (0, 0.5, 2, 10)]
    distances = [result.kl_focal for result in results]
    assert distances[0] == pytest.approx(results[0].kl_proper)
    assert distances == sorted(set(distances))
    assert results[0].kl_alpha < distances[0] / 5


def test_log_loss_is_only_said_to_learn_noise_where_there_is_some():
    assert "so it learns the noise" in conditional_risk(NOISY, clean=0.9, alpha=2).verdict
    assert "here is the truth" in conditional_risk(Exact.of(CURVES["d1"], Twist()), clean=0.9, alpha=2).verdict
