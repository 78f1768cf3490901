"""Each lesson's controls and charts. Its sample and seed are fixed, so a whole room shares the same few fits."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

import bqr_ui as ui
from bqr_core.data.dataset import Dataset
from bqr_core.data.samples import find_sample
from bqr_core.data.twists import Twist
from bqr_core.figures.bands.crossing import heads_chart
from bqr_core.figures.bands.latent import bands_chart, estimate_chart
from bqr_core.figures.confidence.retention import error_curve, retention_curve
from bqr_core.figures.data.overview import classes_along
from bqr_core.figures.decide.tradeoff import policy_zones, tradeoff_curve
from bqr_core.figures.explain import importance_bars, waterfall_chart
from bqr_core.figures.lessons.abstaining import trail_chart
from bqr_core.figures.lessons.calibration import stated_chart
from bqr_core.figures.lessons.labelled_curves import fan_chart, flips_chart
from bqr_core.figures.lessons.shift import months_chart
from bqr_core.figures.noise.untwisting import distance_chart
from bqr_core.stats.policies.policy import Goal
from bqr_core.studies.bands.crossing import crossing
from bqr_core.studies.bands.cut_points import CutFit, cut_point_bands, fit_cut_points
from bqr_core.studies.bands.latent import latent_bands
from bqr_core.studies.bands.truth import numeric_target
from bqr_core.studies.confidence.retention import confidence
from bqr_core.studies.data.overview import overview
from bqr_core.studies.decide.decision import DEFAULT_CAP, decide
from bqr_core.studies.decide.sentences import describe
from bqr_core.studies.decide.tradeoff import tradeoff, zones
from bqr_core.studies.explain import MOST_ROWS, explain_run, waterfall
from bqr_core.studies.lessons import calibration, findings, little_data, shift
from bqr_core.studies.lessons.findings import Finding
from bqr_core.studies.lessons.flips import flips
from bqr_core.studies.lessons.new_cases import new_cases
from bqr_core.studies.noise.untwisting import fit_noisy, untwist
from bqr_core.studies.training import Run, train
from bqr_ui.panels.noise import controls as noise_controls
from bqr_ui.panels.noise import untwist as noise_untwist

GRADES = {"2": "Yes or no", "4": "4 grades", "8": "8", "16": "16"}
PENALTIES = {"0": "None", "0.01": "Slight", "1": "Usual"}
FLIPPED = 25  # percent, as the question says
LENGTHS = {"1": "1 epoch", "3": "3 epochs", "end": "To the end"}
STATED = {str(chance): f"{chance}%" for chance in calibration.STATED}
SEEN = {str(rows): f"{rows:,}" for rows in little_data.ROWS}
WATERFALL_STEPS = 6  # more would not fit a phone


@dataclass(frozen=True)
class Scene:
    """``charts`` by their tabs' labels. Until the answer is out, only the first is shown."""

    finding: Finding
    charts: dict[str, go.Figure]


@dataclass(frozen=True)
class Experiment:
    """``run`` draws its controls in the container that it is given, and is told whether the answer is out."""

    sample: str
    column: str
    terms: tuple[str, ...]
    controls: tuple[str, ...]  # their link parameters
    run: Callable[[Dataset, DeltaGenerator, bool], Scene]

    @property
    def dataset(self) -> Dataset:
        return ui.data.dataset_for(find_sample(self.sample).choice())

    def labels_chart(self) -> go.Figure:
        """Something to predict from, which does not give the answer away."""
        return classes_along(ui.cached(overview, self.dataset, self.column))


def _trained(dataset: Dataset, label: str = "Training", **settings: Any) -> Run:
    return ui.await_result(label, train, dataset, replace(ui.recipe.DEFAULT, **settings))


def _graded(run: Run, grades: int, label: str) -> CutFit:
    target = ui.cached(numeric_target, run.dataset)
    assert target is not None
    return ui.await_result(label, fit_cut_points, run, target, grades - 1)


def _labels(dataset: Dataset, controls: DeltaGenerator, revealed: bool) -> Scene:
    with controls:
        grades = int(ui.choice("What each label tells", "grades", GRADES, help=ui.term("cut_point")))
    with st.container():
        run = _trained(dataset)
        graded = _graded(run, max(map(int, GRADES)), "Learning from the finest grades")
        chosen = None if grades == 2 else _graded(run, grades, "Learning from the grades")
    plain, finest = latent_bands(run, column="x"), cut_point_bands(run, graded, column="x", corrected=False)
    shown = cut_point_bands(run, chosen, column="x", corrected=False) if chosen else plain
    finding = findings.what_grades_add(run, graded, plain=plain, finest=finest, shown=shown)
    return Scene(finding, {"Estimate": estimate_chart(shown), "Bands": bands_chart(shown)})


def _quantiles(dataset: Dataset, controls: DeltaGenerator, revealed: bool) -> Scene:
    with controls:
        length = ui.choice("Training", "training", LENGTHS, "end", help=ui.term("epoch"))
        penalty = float(ui.choice("Penalty on crossing", "penalty", PENALTIES, help=ui.term("crossing")))
    epochs = ui.recipe.DEFAULT.max_epochs if length == "end" else int(length)
    # One network, as averaging several would hide some of their crossings.
    free = _trained(dataset, "Training with no penalty", n_members=1, crossing_weight=0.0)
    shown = crossing(_trained(dataset, n_members=1, crossing_weight=penalty, max_epochs=epochs), column="x")
    finding = findings.where_heads_cross(crossing(free, column="x"), shown=shown)
    return Scene(finding, {"Heads": heads_chart(shown, marked=revealed)})


def _calibration(dataset: Dataset, controls: DeltaGenerator, revealed: bool) -> Scene:
    with controls:
        stated = int(ui.choice("Look where a model says about", "stated", STATED, "50", widget="slider"))
    cases = ui.await_result("Meeting new subscribers", new_cases, _trained(dataset), calibration.CASES)
    records = ui.cached(calibration.twin_records, cases)
    return Scene(findings.whose_chances_hold(*records), {"Chances": stated_chart(records, stated, whole=revealed)})


def _little_data(dataset: Dataset, controls: DeltaGenerator, revealed: bool) -> Scene:
    with controls:
        rows = int(ui.choice("Rows that each refit sees", "seen", SEEN, widget="slider"))
    few, many, shown = (
        ui.await_result(f"Refitting on {words} rows", little_data.refit, dataset, ui.recipe.DEFAULT, count)
        for words, count in (("few", little_data.ROWS[0]), ("many", little_data.ROWS[-1]), ("your", rows))
    )
    return Scene(findings.what_rows_cure(few, many), {"Refits": fan_chart(shown, with_truth=revealed)})


def _confidence(dataset: Dataset, controls: DeltaGenerator, revealed: bool) -> Scene:
    with controls:
        label = "Answer only when confidence δ is at least"
        delta = ui.slider(label, "delta", 0.0, 0.5, 0.0, 0.01, help=ui.term("confidence"))
    result = confidence(_trained(dataset).held_out, min_confidence=delta)
    charts = {"Both": trail_chart(result, whole=revealed), "Retention": retention_curve(result)}
    return Scene(findings.price_of_halving(result), charts | {"Error": error_curve(result)})


def _noise(dataset: Dataset, controls: DeltaGenerator, revealed: bool) -> Scene:
    with controls:
        rate = noise_controls.percent_slider("Training labels flipped", "noise", noise_controls.MOST_NOISE, FLIPPED)
        alpha = noise_controls.alpha_slider(default=1.0)
    asked = ui.await_result(
        "Learning from the question's labels", fit_noisy, dataset, ui.recipe.DEFAULT, Twist(rate=FLIPPED / 100)
    )
    fit = ui.await_result(noise_untwist.FITTING, fit_noisy, dataset, ui.recipe.DEFAULT, Twist(rate=rate))
    flipped = ui.await_result("Flipping labels", flips, dataset, ui.recipe.DEFAULT, Twist(rate=rate))
    result = untwist(fit.posteriors, alpha=alpha)
    finding = findings.what_flips_do(untwist(asked.posteriors, alpha=1.0), shown=result)
    return Scene(finding, {"Labels": flips_chart(result, flipped), "Distance": distance_chart(result)})


def _explain(dataset: Dataset, controls: DeltaGenerator, revealed: bool) -> Scene:
    with controls:
        row = ui.slider("Subscriber, from likeliest to cancel to least", "explained", 1, MOST_ROWS, 1)
    result = ui.await_result("Working out SHAP values", explain_run, _trained(dataset))
    steps = waterfall(result, row - 1, most_steps=WATERFALL_STEPS)
    charts = {"This subscriber": waterfall_chart(steps), "All subscribers": importance_bars(result)}
    return Scene(findings.strongest_suspect(result, shown=steps), charts)


def _policy(dataset: Dataset, controls: DeltaGenerator, revealed: bool) -> Scene:
    _, (cap,) = ui.policy.GOALS["error"]
    with controls:
        your_cap = cap.show()
    run = _trained(dataset)
    decision = ui.policy.decision_for(run, Goal(max_error=your_cap))
    asked = decide(run, Goal(max_error=cap.default), decision.evidence)
    finding = findings.error_against_cap(asked, your_cap=your_cap, shown=describe(run, decision))
    standing = "Certified" if decision.outcomes.decided.count else "Refused"
    title = f"{standing}: {decision.outcomes.reviewed.value:.0%} of held-out cases go to a person"
    curve = tradeoff_curve(tradeoff(decision)).update_layout(title_text=title)
    return Scene(finding, {"Trade-off": curve, "Zones": policy_zones(zones(decision))})


def _shift(dataset: Dataset, controls: DeltaGenerator, revealed: bool) -> Scene:
    with controls:
        untouched = shift.MONTHS if revealed else shift.LAST_QUIET_MONTH  # or the chart would belie the answer
        month = ui.slider("Months that have passed", "month", 1, shift.MONTHS, untouched)
        lured = noise_controls.percent_slider("Stayers whom the rival lures away", "lured", 10, shift.ASKED_LURED)
    run = _trained(dataset)
    policy = ui.policy.decision_for(run, Goal(max_error=DEFAULT_CAP)).policy
    cases = ui.await_result("Meeting new subscribers", new_cases, run, shift.CASES)
    asked, shown = (ui.cached(shift.two_years, cases, policy, share) for share in (shift.ASKED_LURED / 100, lured))
    return Scene(ui.cached(findings.after_the_change, asked), {"Months": months_chart(shown, month)})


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
    "calibration": Experiment("business", "Support calls", ("calibrated", "log_odds"), ("stated",), _calibration),
    "little_data": Experiment("d4", "x", ("latent", "member"), ("seen",), _little_data),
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
    "shift": Experiment("business", "Monthly bill", ("policy", "certified", "held_out"), ("month", "lured"), _shift),
}
