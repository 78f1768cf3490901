from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import KDTree

from bqr_core.data.drawings.drawing import Drawing
from bqr_core.data.drawings.starts import starts
from bqr_core.figures.playground.picture import zones_picture
from bqr_core.studies.playground.zones import GRID, fit_points, zones
from bqr_core.work import drain

MOONS = starts()["Moons"]


@pytest.mark.parametrize("title", ["Moons", "Rings", "XOR", "Spirals"])
def test_it_learns_a_start_well_enough_for_fresh_points(title):
    places, labels = starts(901)[title].rows()
    assert (drain(fit_points(starts()[title])).model.predict(places).positive != labels).mean() < 0.07


def test_on_two_gaussian_clouds_its_chances_are_near_bayes_rule():
    rng, labels = np.random.default_rng(0), np.arange(900) % 2 == 1
    places = rng.normal(0, 0.25, (900, 2)) + np.where(labels, 0.2, -0.2)[:, None] * [1, 0]
    said = drain(fit_points(Drawing.of("points", places, labels))).model.predict(places)
    assert np.abs(said.probability - 1 / (1 + np.exp(-2 * 0.2 * places[:, 0] / 0.25**2))).mean() < 0.06


def test_its_figures_are_of_points_that_it_has_not_seen():
    """Random labels can be learnt by heart, but not predicted."""
    rng = np.random.default_rng(0)
    drawings = [Drawing.of("points", rng.uniform(-1, 1, (40, 2)), rng.random(40) < 0.5) for _ in range(5)]
    fits = [drain(fit_points(drawing)) for drawing in drawings]
    assert np.mean([fit.model.predict(fit.drawing.places).positive != fit.painted for fit in fits]) < 0.2
    assert np.mean([zones(fit, min_confidence=0).wrong.value for fit in fits]) > 0.38


def test_flips_by_hand_count_as_flips_by_noise_and_alpha_untwists_them():
    noisy = drain(fit_points(MOONS, 0.25))
    assert noisy.flipped.mean() == pytest.approx(0.25, abs=0.005)
    by_hand = tuple(
        (x, y, mark ^ 3 * int(flip)) for (x, y, mark), flip in zip(MOONS.points, noisy.flipped, strict=True)
    )
    fit = drain(fit_points(replace(MOONS, points=by_hand)))
    assert (fit.log_odds == noisy.log_odds).all() and (fit.painted == MOONS.rows()[1]).all()

    plain, tilted = (zones(fit, min_confidence=0.2, alpha=alpha) for alpha in (1, 3))
    assert tilted.reviewed.count < plain.reviewed.count / 2
    assert tilted.log_loss(3) < 0.8 * plain.log_loss(1)
    assert "Try a higher α" in plain.verdict and "α = 3 cuts" in tilted.verdict


def test_it_says_so_when_alpha_does_harm():
    fit = drain(fit_points(starts()["Overlapping clouds"]))
    assert "α = 8 raises" in zones(fit, min_confidence=0.2, alpha=8).verdict


def test_a_few_more_points_hardly_move_the_zones():
    before, after = (drain(fit_points(replace(MOONS, points=MOONS.points[:end]))) for end in (-5, None))
    assert ((before.log_odds > 0) != (after.log_odds > 0))[before.gaps < 0.1].mean() < 0.03


@pytest.mark.parametrize("delta", [0, 0.2, 0.5])
def test_the_picture_agrees_with_what_a_tap_says_even_of_six_points(delta):
    points = ((20, 200, 1), (30, 220, 1), (50, 205, 1), (200, 100, 0), (220, 90, 0), (210, 120, 0))
    result = zones(drain(fit_points(Drawing("points", points))), min_confidence=delta, alpha=2)
    picture, axis = zones_picture(result, result.at(0, 0)), np.linspace(-1, 1, GRID)
    moving, tree = picture["moving"], KDTree(result.fit.drawing.places)
    for cell in range(0, GRID**2, 37):
        x, y, log_odds = axis[cell % GRID], axis[cell // GRID], moving["logOdds"][cell]
        zone, spot = "review" if abs(log_odds) < moving["cut"][0] else "yes" if log_odds > 0 else "no", result.at(x, y)
        assert f"so {zone}" in spot.verdict and spot.quantiles[4] == pytest.approx(log_odds, abs=0.1)
        assert (moving["beyondData"][cell] > 0) == ("no data" in spot.verdict) == (tree.query([x, y])[0] > 0.25)
    for name, place in picture["names"].items():
        assert name in result.at(*place).remark
    assert ("yes" in picture["names"]) == (delta < 0.5)
