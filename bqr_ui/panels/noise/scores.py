"""The twisted model's scores against noisy labels, raw and corrected."""

import streamlit as st

import bqr_ui as ui
from bqr_core.data.dataset import Dataset
from bqr_core.figures.noise.noisy_scores import score_curves
from bqr_core.records import Recipe
from bqr_core.studies.noise.noisy_scores import noisy_scores
from bqr_core.studies.noise.untwisting import fit_noisy
from bqr_ui.panels.noise.controls import twist_and_alpha
from bqr_ui.panels.noise.untwist import FITTING


def show(dataset: Dataset, recipe: Recipe) -> None:
    twist, alpha = twist_and_alpha()
    result = noisy_scores(ui.await_result(FITTING, fit_noisy, dataset, recipe, twist), alpha=alpha)
    ui.verdict(result.verdict)
    left, right = st.columns(2)
    with left:
        ui.chart(score_curves(result), "scores")
    right.markdown(
        "A wrong label punishes a model for being sure of the right answer, so raw scores favour the model that "
        "learnt the noise; the corrected score takes out the penalty that wrong labels are expected to add."
    )
    right.table(result.table)
    right.caption(
        f"{result.basis} ± is a 95% interval; a corrected score is noisy, and can fall below zero. "
        "A certificate is always about the labels as recorded."
    )
