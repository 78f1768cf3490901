"""The noise lab's first view: the clean, twisted and untwisted probabilities."""

from collections.abc import Callable, Hashable
from dataclasses import replace

import streamlit as st

from bqr_core.data.dataset import Dataset
from bqr_core.data.twists import Twist
from bqr_core.figures.noise.untwisting import distance_chart, posterior_chart
from bqr_core.records import Floats, Recipe
from bqr_core.studies.noise.untwisting import NoisyFit, Posteriors, exact_posteriors, fit_noisy, train_grid, untwist
from bqr_core.work import Work
from bqr_ui import controls, link
from bqr_ui.components import chart
from bqr_ui.panels.noise.controls import twist_and_alpha
from bqr_ui.waiting import follow


def show(dataset: Dataset, recipe: Recipe) -> None:
    twist, alpha = twist_and_alpha()
    answer, actions, progress = (
        st.container(),
        st.container(horizontal=True, vertical_alignment="center"),
        st.container(),
    )
    with progress:
        job = follow(*fitting(dataset, recipe, twist))
    fit: NoisyFit | None = job.result
    with actions:
        st.button(
            "Choose α from the noisy labels alone",
            disabled=not fit,
            on_click=lambda: link.write(tilt=fit and fit.noise.alpha),
            help="As a user with no clean labels would have to. This is what automatic α does in training.",
        )
        wants_grid = controls.toggle("Also train α-BQR for a grid of α", "grid")
    grid: dict[float, Floats] | None = None
    if fit and wants_grid:
        with progress:
            grid = follow(("α grid", job.key), lambda: train_grid(fit), "Training a model for each α").result

    posteriors = _latest(dataset, fit.posteriors if fit else job.partial or exact_posteriors(dataset, twist))
    if posteriors is None:
        return
    result = untwist(posteriors, alpha=alpha, grid=grid)
    answer.markdown(f"##### {result.verdict}", anchors=False)
    left, right = answer.columns([3, 2])
    with left:
        chart(posterior_chart(result), "posteriors")
    with right:
        chart(distance_chart(result), "distance")
    if grid:
        st.markdown(result.trained_verdict)
    if fit:
        st.markdown(fit.noise.verdict)
    st.caption(f"{posteriors.source} A tilt changes probabilities, but never a predicted class or the AUC.")


def fitting(dataset: Dataset, recipe: Recipe, twist: Twist) -> tuple[Hashable, Callable[[], Work[NoisyFit]], str]:
    key = ("noisy fit", dataset.fingerprint, replace(recipe, alpha=1.0), twist)
    return key, lambda: fit_noisy(dataset, recipe, twist), "Training on the twisted rows"


def _latest(dataset: Dataset, posteriors: Posteriors | None) -> Posteriors | None:
    """Until a new fit has anything to show, the last picture of the same data stays. Its sentence names its twist."""
    if posteriors:
        st.session_state["noise.latest"] = {dataset.fingerprint: posteriors}
    return st.session_state.get("noise.latest", {}).get(dataset.fingerprint)
