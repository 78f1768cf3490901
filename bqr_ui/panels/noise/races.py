"""The noise lab's two races, each drawn as soon as its first split is in."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

import bqr_ui as ui
from bqr_core.data.dataset import Dataset
from bqr_core.figures.noise.contest import contest_chart
from bqr_core.jobs.job import Job
from bqr_core.records import Recipe
from bqr_core.studies.noise import boosting_race, robustness
from bqr_core.studies.noise.contest import RIVAL_ALPHA, Contest
from bqr_ui.panels.noise.controls import twist_only


def show_losses(dataset: Dataset, recipe: Recipe) -> None:
    with st.container():
        plain = Recipe(seed=recipe.seed, device=recipe.device, **recipe.reading)
        job = ui.follow("Racing", robustness.robustness, dataset, plain)
    _show_race(
        job,
        robustness.verdict,
        "Each is one network, trained as for the BQR paper's Table 4: layers of 100 and 50, and 20 epochs. Stopping "
        "early sets a fifth of the noisy training rows aside, to choose the epoch.",
        x="Training labels flipped",
        joined=True,
    )


def show_boosting(dataset: Dataset, recipe: Recipe) -> None:
    twist = twist_only()
    with st.container():  # every kind of twist is raced, so choosing another starts no new race
        job = ui.follow("Racing", boosting_race.boosting_race, dataset, recipe, replace(twist, kind="symmetric"))
    _show_race(
        job,
        lambda result: boosting_race.verdict(result, twist),
        f"Boosters grow up to {boosting_race.ROUNDS} trees of depth {boosting_race.DEPTH}. PILBoost and α-BQR use "
        f"α = {RIVAL_ALPHA:g} and stop early on noisy validation rows; the other two are scikit-learn's, untuned.",
    )
    if dataset.curve:
        ui.page_link("noise", "Race on xd6, the table of PILBoost's authors", data="xd6", rows=1300)


def _show_race(job: Job[Contest], verdict: Callable[[Contest], str], method: str, **look: Any) -> None:
    result: Contest | None = job.result or job.partial
    if result is None:
        st.caption(method)
        return
    ui.verdict(verdict(result))
    ui.chart(contest_chart(result, **look), "race")
    st.caption(f"{result.basis} {method}")
    st.table(result.table)
