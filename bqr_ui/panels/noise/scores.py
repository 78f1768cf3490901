"""The twisted model's scores against noisy labels, raw and corrected."""

import streamlit as st

from bqr_core.data.dataset import Dataset
from bqr_core.figures.noise.noisy_scores import score_curves
from bqr_core.records import Recipe
from bqr_core.studies.noise.noisy_scores import noisy_scores
from bqr_ui.components import chart
from bqr_ui.panels.noise.controls import twist_and_alpha
from bqr_ui.panels.noise.untwist import fitting
from bqr_ui.waiting import await_result


def show(dataset: Dataset, recipe: Recipe) -> None:
    twist, alpha = twist_and_alpha()
    result = noisy_scores(await_result(*fitting(dataset, recipe, twist)), alpha=alpha)
    st.markdown(f"##### {result.verdict}", anchors=False)
    left, right = st.columns(2)
    with left:
        chart(score_curves(result), "scores")
    right.markdown(
        "A wrong label punishes a model for being sure of the right answer, so raw scores favour the model that "
        "learnt the noise; the corrected score takes out the penalty that wrong labels are expected to add."
    )
    right.table(result.table)
    right.caption(
        f"{result.basis} ± is a 95% interval; a corrected score is noisy, and can fall below zero. "
        "A certificate is always about the labels as recorded."
    )
