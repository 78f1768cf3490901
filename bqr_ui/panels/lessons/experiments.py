"""Each lesson's controls and charts. Its sample and seed are fixed, so a whole room shares the same few fits."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

import bqr_ui as ui
from bqr_core.data.dataset import Dataset
from bqr_core.data.samples import find_sample
from bqr_core.data.twists import Twist
from bqr_core.figures.bands.crossing import heads_chart
from bqr_core.figures.bands.latent import bands_chart
from bqr_core.figures.confidence.retention import error_curve, retention_curve
from bqr_core.figures.data.overview import classes_along
from bqr_core.figures.decide.tradeoff import policy_zones, tradeoff_curve
from bqr_core.figures.explain import importance_bars, waterfall_chart
from bqr_core.figures.noise.untwisting import distance_chart, posterior_chart
from bqr_core.stats.policies.policy import Goal
from bqr_core.studies import lessons
from bqr_core.studies.bands.crossing import crossing
from bqr_core.studies.bands.cut_points import CutFit, cut_point_bands, fit_cut_points
from bqr_core.studies.bands.latent import latent_bands
from bqr_core.studies.bands.truth import numeric_target
from bqr_core.studies.confidence.retention import confidence
from bqr_core.studies.data.overview import overview
from bqr_core.studies.decide.decision import decide
from bqr_core.studies.decide.sentences import describe
from bqr_core.studies.decide.tradeoff import tradeoff, zones
from bqr_core.studies.explain import MOST_ROWS, explain_run, waterfall
from bqr_core.studies.lessons import Finding
from bqr_core.studies.noise.untwisting import fit_noisy, untwist
from bqr_core.studies.training import Run, train
from bqr_ui.panels.noise import controls as noise_controls
from bqr_ui.panels.noise import untwist as noise_untwist

GRADES = {"2": "Yes or no", "4": "4 grades", "8": "8", "16": "16"}
PENALTIES = {"0": "None", "0.01": "Slight", "1": "Usual"}
FLIPPED = 25  # percent, as the question says
LENGTHS = {"1": "1 epoch", "3": "3 epochs", "end": "To the end"}


@dataclass(frozen=True)
class Experiment:
    """``run`` draws its controls in the container that it is given, and its charts where it is called."""

    sample: str
    column: str
    terms: tuple[str, ...]
    controls: tuple[str, ...]  # their link parameters
    run: Callable[[Dataset, DeltaGenerator], Finding]

    @property
    def dataset(self) -> Dataset:
        return ui.data.dataset_for(find_sample(self.sample).choice())

    def show_labels(self) -> None:
        """Something to predict from, which does not give the answer away."""
        dataset = self.dataset
        counts = ui.cached(overview, dataset, self.column)
        ui.chart(classes_along(counts), "classes")


def _trained(dataset: Dataset, label: str = "Training", **settings: Any) -> Run:
    return ui.await_result(label, train, dataset, replace(ui.recipe.DEFAULT, **settings))


def _graded(run: Run, grades: int, label: str) -> CutFit:
    target = ui.cached(numeric_target, run.dataset)
    assert target is not None
    return ui.await_result(label, fit_cut_points, run, target, grades - 1)


def _labels(dataset: Dataset, controls: DeltaGenerator) -> Finding:
    with controls:
        grades = int(ui.choice("What each label tells", "grades", GRADES, help=ui.term("cut_point")))
    with st.container():
        run = _trained(dataset)
        graded = _graded(run, max(map(int, GRADES)), "Learning from the finest grades")
        chosen = None if grades == 2 else _graded(run, grades, "Learning from the grades")
    plain, finest = latent_bands(run, column="x"), cut_point_bands(run, graded, column="x", corrected=False)
    shown = cut_point_bands(run, chosen, column="x", corrected=False) if chosen else plain
    ui.chart(bands_chart(shown), "bands")
    return lessons.what_grades_add(run, graded, plain=plain, finest=finest, shown=shown)


def _quantiles(dataset: Dataset, controls: DeltaGenerator) -> Finding:
    with controls:
        length = ui.choice("Training", "training", LENGTHS, "end", help=ui.term("epoch"))
        penalty = float(ui.choice("Penalty on crossing", "penalty", PENALTIES, help=ui.term("crossing")))
    epochs = ui.recipe.DEFAULT.max_epochs if length == "end" else int(length)
    # One network, as averaging several would hide some of their crossings.
    free = _trained(dataset, "Training with no penalty", n_members=1, crossing_weight=0.0)
    shown = crossing(_trained(dataset, n_members=1, crossing_weight=penalty, max_epochs=epochs), column="x")
    ui.chart(heads_chart(shown), "heads")
    return lessons.where_heads_cross(crossing(free, column="x"), shown=shown)


def _confidence(dataset: Dataset, controls: DeltaGenerator) -> Finding:
    with controls:
        label = "Answer only when confidence δ is at least"
        delta = ui.slider(label, "delta", 0.0, 0.5, 0.0, 0.01, help=ui.term("confidence"))
    result = confidence(_trained(dataset).held_out, min_confidence=delta)
    left, right = st.columns(2)
    with left:
        ui.chart(retention_curve(result), "retention")
    with right:
        ui.chart(error_curve(result), "error")
    return lessons.price_of_halving(result)


def _noise(dataset: Dataset, controls: DeltaGenerator) -> Finding:
    with controls:
        rate = noise_controls.percent_slider("Training labels flipped", "noise", noise_controls.MOST_NOISE, FLIPPED)
        alpha = noise_controls.alpha_slider(default=1.0)
    asked = ui.await_result(
        "Learning from the question's labels", fit_noisy, dataset, ui.recipe.DEFAULT, Twist(rate=FLIPPED / 100)
    )
    fit = ui.await_result(noise_untwist.FITTING, fit_noisy, dataset, ui.recipe.DEFAULT, Twist(rate=rate))
    result = untwist(fit.posteriors, alpha=alpha)
    left, right = st.columns([3, 2])
    with left:
        ui.chart(posterior_chart(result), "posteriors")
    with right:
        ui.chart(distance_chart(result), "distance")
    return lessons.what_flips_do(untwist(asked.posteriors, alpha=1.0), shown=result)


def _explain(dataset: Dataset, controls: DeltaGenerator) -> Finding:
    with controls:
        row = ui.slider("Subscriber, from likeliest to cancel to least", "explained", 1, MOST_ROWS, 1)
    run = _trained(dataset)
    result = ui.await_result("Working out SHAP values", explain_run, run)
    steps = waterfall(result, row - 1)
    one, everyone = st.tabs(["This subscriber", "All subscribers"])
    with one:
        ui.chart(waterfall_chart(steps), "waterfall")
    with everyone:
        ui.chart(importance_bars(result), "importance")
    return lessons.strongest_suspect(result, shown=steps)


def _policy(dataset: Dataset, controls: DeltaGenerator) -> Finding:
    _, (cap,) = ui.policy.GOALS["error"]
    with controls:
        your_cap = cap.show()
    run = _trained(dataset)
    decision = ui.policy.decision_for(run, Goal(max_error=your_cap))
    words = describe(run, decision)
    controls.caption(ui.sentence(words.verdict))
    left, right = st.columns(2)
    with left:
        ui.chart(tradeoff_curve(tradeoff(decision)), "tradeoff")
    with right:
        ui.chart(policy_zones(zones(decision)), "zones")
    asked = decide(run, Goal(max_error=cap.default), decision.evidence)
    return lessons.error_against_cap(asked, your_cap=your_cap, shown=words)


EXPERIMENTS = {
    "labels": Experiment(
        "d5",
        "x",
        ("latent", "quantile", "band", "region_of_uncertainty", "cut_point", "held_out"),
        ("grades",),
        _labels,
    ),
    "quantiles": Experiment(
        "d1", "x", ("latent", "quantile", "level", "head", "crossing", "epoch"), ("training", "penalty"), _quantiles
    ),
    "confidence": Experiment(
        "business",
        "Satisfaction (1-10)",
        ("confidence", "retention", "calibrated", "held_out"),
        ("delta",),
        _confidence,
    ),
    "noise": Experiment("d1", "x", ("twist", "alpha", "tilt", "log_odds", "kl"), ("noise", "tilt"), _noise),
    "explain": Experiment("business", "Months as customer", ("shap", "latent", "held_out"), ("explained",), _explain),
    "policy": Experiment(
        "business", "Contract", ("policy", "certified", "unfamiliar", "held_out"), ("max_error",), _policy
    ),
}
