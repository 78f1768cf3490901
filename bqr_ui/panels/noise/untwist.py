"""The noise lab's first view: the clean, twisted and untwisted probabilities."""

from dataclasses import replace

import streamlit as st

import bqr_ui as ui
from bqr_core.data.dataset import Dataset
from bqr_core.data.twists import Twist
from bqr_core.figures.noise.untwisting import distance_chart, posterior_chart
from bqr_core.jobs.job import Job
from bqr_core.records import Floats, Recipe
from bqr_core.report.snippets import endings, rows
from bqr_core.studies.noise.untwisting import NoisyFit, Posteriors, exact_posteriors, fit_noisy, train_grid, untwist
from bqr_ui.panels.noise.controls import twist_and_alpha

FITTING = "Training on the twisted rows"


def show(dataset: Dataset, recipe: Recipe) -> None:
    twist, alpha = twist_and_alpha()
    if twist.kind in ("symmetric", "by_class"):
        _offer_python(dataset, recipe, twist, alpha)
    answer, actions, progress = (
        st.container(),
        st.container(horizontal=True, vertical_alignment="center"),
        st.container(),
    )
    with progress:
        job = ui.follow(FITTING, fit_noisy, dataset, recipe, twist, early_look=dataset.curve is None)
    fit: NoisyFit | None = job.result
    with actions:
        st.button(
            "Choose α from the noisy labels alone",
            disabled=not fit or bool(fit.noise.one_sided),
            on_click=lambda: ui.link.write(tilt=fit and fit.noise.alpha),
            help="As a user with no clean labels would have to. This is what automatic α does in training.",
        )
        wants_grid = ui.toggle("Also train α-BQR for a grid of α", "grid")
    grid: dict[float, Floats] | None = None
    if fit and wants_grid:
        with progress:
            grid = ui.follow("Training a model for each α", train_grid, fit).result

    posteriors = _latest(job, dataset, recipe, twist)
    if posteriors is None:
        return
    result = untwist(posteriors, alpha=alpha, grid=grid, one_sided=fit.noise.one_sided if fit else None)
    ui.verdict(result.verdict, answer)
    left, right = answer.columns([3, 2])
    with left:
        ui.chart(posterior_chart(result), "posteriors")
    with right:
        ui.chart(distance_chart(result), "distance")
    if grid:
        st.markdown(result.trained_verdict)
    if fit:
        st.markdown(f"{fit.noise.verdict} {result.boundary_verdict}" if result.moved else fit.noise.verdict)
    st.caption(f"{posteriors.source} A tilt changes probabilities, but never a predicted class or the AUC.")


def _offer_python(dataset: Dataset, recipe: Recipe, twist: Twist, alpha: float) -> None:
    ui.offer_python(
        ui.snippets.divided,
        lambda: endings.flipped_labels(twist, recipe.seed),
        lambda: rows.fitted_model(replace(ui.current_analysis(), recipe=recipe), "noisy"),
        lambda: endings.untwisting(dataset, alpha),
    )


def _latest(job: Job[NoisyFit], dataset: Dataset, recipe: Recipe, twist: Twist) -> Posteriors | None:
    """While a new twist has nothing to show, the last one's picture stays, so that the slider does not blank it."""
    posteriors = job.result.posteriors if job.finished else job.partial or exact_posteriors(dataset, twist)
    if posteriors or job.ended:
        st.session_state["noise.latest"] = {(dataset.key, recipe): posteriors}
    return st.session_state.get("noise.latest", {}).get((dataset.key, recipe))
