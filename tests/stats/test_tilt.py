import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import expit, logit, rel_entr

from bqr_core.data.synthetic import CURVES
from bqr_core.stats import tilt


def minimiser(cost, posterior):
    def risk(guess):
        return posterior * cost(guess) + (1 - posterior) * cost(1 - guess)

    return minimize_scalar(risk, bounds=(1e-9, 1 - 1e-9), method="bounded", options={"xatol": 1e-10}).x


@pytest.mark.parametrize(
    ("alpha", "cost"), [(0.5, 3.0), (1, np.log(4)), (1 + 1e-12, np.log(4)), (2, 1.0), (np.inf, 0.75)]
)
def test_the_named_members_of_the_family(alpha, cost):
    assert tilt.alpha_cost(0.25, alpha) == pytest.approx(cost)


@pytest.mark.parametrize("alpha", [0.6, 1, 2, 5])
@pytest.mark.parametrize("posterior", [0.3, 0.65, 0.8])
def test_the_tilt_minimises_the_risk(alpha, posterior):
    found = minimize_scalar(tilt.alpha_risk, args=(posterior, alpha), bounds=(1e-9, 1 - 1e-9), method="bounded").x
    assert tilt.tilt(posterior, alpha) == pytest.approx(found, abs=1e-4)


@pytest.mark.parametrize("gamma", [0, 0.5, 2, 8])
@pytest.mark.parametrize("posterior", [0.05, 0.4, 0.74, 0.99])
def test_focal_loss_never_sharpens(gamma, posterior):
    guess = tilt.focal_minimiser(posterior, gamma)
    assert guess == pytest.approx(minimiser(lambda r: -((1 - r) ** gamma) * np.log(r), posterior), abs=1e-4)
    assert abs(guess - 0.5) <= abs(posterior - 0.5) + 1e-9


def test_the_exact_repair_restores_each_point_and_has_the_known_limit():
    clean = np.array([0.02, 0.3, 0.50001, 0.9])
    twisted = 0.2 + 0.6 * clean
    alpha = tilt.exact_alpha(clean, twisted)
    np.testing.assert_allclose(expit(alpha * logit(twisted)), clean)
    assert alpha[2] == pytest.approx(1 / 0.6, abs=1e-6)
    assert np.isnan(tilt.exact_alpha([0.5, 1.0], [0.5, 0.8])).all()


def test_symmetric_noise_blunts_and_one_sided_noise_does_not():
    clean = (np.arange(1000) + 0.5) / 1000
    assert tilt.blunted_share(clean, 0.2 + 0.6 * clean) == 1
    assert tilt.blunted_share(clean, clean) == 0
    # Losing a fifth of the yes labels blunts only where 0.8·η stays above ½.
    assert tilt.blunted_share(clean, 0.8 * clean) == pytest.approx(1 - 0.5 / 0.8)


def test_divergence_is_kl_even_where_the_truth_is_certain():
    clean, guess = np.array([0.0, 0.3, 1.0]), np.array([0.1, 0.6, 0.7])
    expected = (rel_entr(clean, guess) + rel_entr(1 - clean, 1 - guess)).mean()
    assert tilt.divergence(clean, logit(guess)) == pytest.approx(expected)


@pytest.mark.parametrize(("alpha", "on_clean", "on_noisy"), [(1, 0.29, 0.53), (4, 0.14, 1.08)])
def test_the_corrected_log_loss_on_noisy_labels_is_the_clean_one(alpha, on_clean, on_noisy):
    clean = CURVES["d1"].probability(np.linspace(-1, 1, 2001))
    twisted = 0.2 + 0.6 * clean
    if_yes, if_no = (tilt.alpha_cost(p, 1) for p in (tilt.tilt(twisted, alpha), 1 - tilt.tilt(twisted, alpha)))
    assert (twisted * if_yes + (1 - twisted) * if_no).mean() == pytest.approx(on_noisy, abs=0.01)
    for no_rate, yes_rate in [(0.2, 0.2), (0.05, 0.4)]:
        says_yes = no_rate * (1 - clean) + (1 - yes_rate) * clean
        on_no, on_yes = (tilt.corrected(if_no, if_yes, label, (no_rate, yes_rate)) for label in (False, True))
        mended = says_yes * on_yes + (1 - says_yes) * on_no
        np.testing.assert_allclose(mended, clean * if_yes + (1 - clean) * if_no, atol=1e-9)
        assert mended.mean() == pytest.approx(on_clean, abs=0.01)
