from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.special import logit
from sklearn.metrics import log_loss

from bqr_core import BQRClassifier, confidence_score, load_model, save_model
from bqr_core.data.samples import load_sample
from bqr_core.data.split import split_rows
from bqr_core.data.synthetic import CURVES
from bqr_core.data.twists import TWIST_NAMES, Twist, flip_labels
from bqr_core.figures.noise.untwisting import distance_chart, posterior_chart
from bqr_core.records import Recipe
from bqr_core.stats.links import sigmoid
from bqr_core.stats.tilt import divergence
from bqr_core.studies.noise.noisy_scores import CORRECTED, RAW, UNFLIPPED, noisy_scores
from bqr_core.studies.noise.twisted import twisted_trial
from bqr_core.studies.noise.untwisting import exact_posteriors, fit_noisy, train_grid, untwist
from bqr_core.studies.train.evaluation import untwisting_note
from bqr_core.studies.training import train
from bqr_core.work import drain


@cache
def fitted(slug, rate):
    """4,000 training rows."""
    return drain(fit_noisy(load_sample(slug, rows=5333), Recipe(), Twist(rate=rate)))


@pytest.mark.parametrize("slug", ["d1", "d6"])
def test_alpha_from_noisy_labels_alone_cuts_the_kl_six_times(slug):
    fit = fitted(slug, 0.25)
    result = untwist(fit.posteriors, alpha=fit.noise.alpha)
    assert fit.noise.rate == pytest.approx(0.25, abs=0.04)
    assert result.at_one / result.at_alpha >= 6
    assert result.at_one / result.at_best >= 7


@pytest.mark.parametrize("slug", ["d1", "d4", "business"])
def test_clean_data_keeps_alpha_at_one(slug):
    assert (fitted(slug, 0).noise.alpha, fitted(slug, 0).noise.one_sided) == (1, None)


@pytest.mark.parametrize("slug", ["d1", "d6"])
def test_automatic_alpha_cuts_the_kl_of_one_sided_flips_six_times_and_survives_saving(slug, tmp_path):
    x, _, labels = CURVES[slug].sample(4000, 1)
    noisy, grid = flip_labels(labels, (0.05, 0.3), seed=1), np.linspace(-1, 1, 400)[:, None]
    plain, model = (BQRClassifier(alpha=alpha, random_state=1).fit(x[:, None], noisy) for alpha in (1, "auto"))
    before, after = (one.predict_proba(grid)[:, 1] for one in (plain, model))
    clean = CURVES[slug].probability(grid[:, 0])
    assert divergence(clean, logit(before)) > 6 * divergence(clean, logit(after))
    assert abs((after > 0.5).mean() - (clean > 0.5).mean()) < abs((before > 0.5).mean() - (clean > 0.5).mean())
    np.testing.assert_allclose(confidence_score(model.predict_quantiles(grid), levels=model.levels_), abs(after - 0.5))
    save_model(model, tmp_path / "model.bqr")
    np.testing.assert_array_equal(load_model(tmp_path / "model.bqr").predict_proba(grid)[:, 1], after)


def test_a_large_alpha_from_a_warm_start_keeps_both_bumps_of_d6():
    fit = fitted("d6", 0.25)
    grid, clean = drain(train_grid(fit, (3.0, 8.0))), fit.posteriors.clean
    for log_odds in grid.values():
        assert ((log_odds > 0) == (clean > 0.5))[np.abs(clean - 0.5) > 0.4].mean() > 0.98
    result = untwist(fit.posteriors, alpha=3.4, grid=grid)
    assert result.trained_alpha == 3
    assert result.trained_distances[3] < result.at_one / 4


def test_before_training_a_curve_answers_with_the_exact_twist():
    result = untwist(exact_posteriors(load_sample("d1", rows=100), Twist(rate=0.2)), alpha=2)
    twisted, untwisted, clean = (np.array(trace.y) for trace in posterior_chart(result).data)
    np.testing.assert_allclose(clean, CURVES["d1"].probability(result.x))
    np.testing.assert_allclose(twisted, 0.2 + 0.6 * clean)
    np.testing.assert_allclose(untwisted, twisted**2 / (twisted**2 + (1 - twisted) ** 2))
    curve, best, _ = distance_chart(result).data
    assert (best.x[0], best.y[0]) == (curve.x[np.argmin(curve.y)], min(curve.y))


def test_a_table_answers_early_and_is_judged_on_labels_that_were_not_flipped():
    dataset, reports = load_sample("business", rows=1600), []
    fit = drain(fit_noisy(dataset, Recipe(), Twist(rate=0.3)), reports.append)
    (early,) = (index for index, report in enumerate(reports) if report.partial)
    assert early < len(reports) / 2
    recorded = dataset.labels[split_rows(dataset, seed=0).held_out]
    result = untwist(fit.posteriors, alpha=2)
    assert result.at_alpha == pytest.approx(log_loss(recorded, sigmoid(2 * fit.posteriors.log_odds)))
    assert result.clean.mean() == pytest.approx(recorded.mean())
    assert "that we did not flip" in fit.posteriors.source


@pytest.mark.parametrize("members", [1, 2, 6])
def test_with_nothing_twisted_the_lab_has_the_train_pages_model(members):
    dataset, recipe = load_sample("business", rows=400), Recipe(n_members=members, max_epochs=3)
    fit, run = drain(fit_noisy(dataset, recipe, Twist())), drain(train(dataset, recipe, watch=False))
    np.testing.assert_allclose(fit.posteriors.log_odds, run.held_out.scores.log_odds, atol=1e-6)


@pytest.mark.parametrize("kind", TWIST_NAMES)
def test_twists_touch_training_rows_only(kind):
    dataset = load_sample("business", rows=800)
    plain, twisted = (
        drain(twisted_trial(dataset, Recipe(), twist, most_rows=300)) for twist in (Twist(), Twist(kind, 0.4))
    )
    assert twisted.held_out.equals(plain.held_out)
    assert (twisted.held_out_labels == plain.held_out_labels).all()
    assert not (twisted.features.equals(plain.features) and (twisted.labels == plain.labels).all())
    assert len(twisted.labels) == pytest.approx(300, abs=1)
    assert twisted.features.index.intersection(twisted.held_out.index).empty


def test_raw_scores_blame_alpha_and_corrected_ones_match_the_unflipped_labels():
    scores = noisy_scores(fitted("d1", 0.25), alpha=4)
    assert scores.at_alpha[RAW].value > scores.at_one[RAW].value
    assert scores.at_alpha[CORRECTED].value < scores.at_one[CORRECTED].value
    for readings in (scores.at_one, scores.at_alpha, scores.error):
        low, high = readings[CORRECTED].interval
        assert low < readings[UNFLIPPED].value < high < readings[RAW].value


def test_with_no_flips_of_ours_the_estimated_rate_corrects():
    scores = noisy_scores(fitted("d4", 0), alpha=1)
    assert list(scores.table.columns) == [RAW, CORRECTED]
    rate = fitted("d4", 0).noise.rate
    assert scores.error[CORRECTED].value == pytest.approx((scores.error[RAW].value - rate) / (1 - 2 * rate))


def test_a_run_with_automatic_alpha_reports_both_scores():
    dataset = load_sample("d2", rows=2000)
    run = drain(
        train(replace(dataset, labels=flip_labels(dataset.labels, 0.2, seed=0)), Recipe(alpha="auto"), watch=False)
    )
    raw = log_loss(run.held_out.labels, run.held_out.scores.probability)
    assert f"it is {raw:.2f} raw and" in untwisting_note(run)
    assert untwisting_note(replace(run, scorer=replace(run.scorer, noise_rate=None))) is None


def test_the_estimator_stays_consistent_under_automatic_alpha_and_survives_saving(tmp_path):
    x, _, labels = CURVES["d1"].sample(4000, 1)
    model = BQRClassifier(alpha="auto", random_state=1).fit(x[:, None], flip_labels(labels, 0.25, seed=1))
    grid = np.linspace(-1, 1, 400)[:, None]
    probability = model.predict_proba(grid)[:, 1]
    assert divergence(CURVES["d1"].probability(grid[:, 0]), np.log(probability / (1 - probability))) < 0.04
    np.testing.assert_allclose(model.predict_confidence(grid), np.abs(probability - 0.5))
    np.testing.assert_allclose(
        confidence_score(model.predict_quantiles(grid), levels=model.levels_), np.abs(probability - 0.5)
    )
    save_model(model, tmp_path / "model.bqr")
    loaded = load_model(tmp_path / "model.bqr")
    assert (loaded.alpha_, loaded.noise_rate_) == (model.alpha_, model.noise_rate_)
    np.testing.assert_array_equal(loaded.predict_proba(grid)[:, 1], probability)
