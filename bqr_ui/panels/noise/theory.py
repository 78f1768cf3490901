"""Why a proper loss learns the noise and α undoes it, in exact numbers."""

import streamlit as st

import bqr_ui as ui
from bqr_core.data.dataset import Dataset
from bqr_core.data.synthetic import CURVES
from bqr_core.figures.noise.theory import focal_curve, loss_curves, repair_curve, risk_curves
from bqr_core.records import Recipe
from bqr_core.studies.noise.theory import Exact, conditional_risk, exact_repair, focal_repair
from bqr_ui.panels.noise.controls import percent_slider, twist_and_alpha


def show(dataset: Dataset, recipe: Recipe) -> None:
    twist, alpha = twist_and_alpha()
    exact = Exact.of(dataset.curve or CURVES["d1"], twist)

    answer = st.empty()
    left, right = st.columns(2)
    note, control = st.columns(2)
    with control:
        risk = conditional_risk(
            exact, clean=percent_slider("Look where the true chance is", "chance", 100, 95), alpha=alpha
        )
    ui.verdict(risk.verdict, answer)
    with left:
        ui.chart(loss_curves(risk), "losses")
    with right:
        ui.chart(risk_curves(risk), "risk")
    curve = "this curve" if dataset.curve else "the sample curve D1, since your table's true probabilities are unknown"
    note.caption(f"Nothing is trained here: these are exact numbers for {curve}.")

    left, right = st.columns(2, gap="medium")
    with left:
        st.subheader("Is one α enough?", anchor=False, help=ui.term("blunting"))
        repair = exact_repair(exact)
        ui.chart(repair_curve(repair), "repair")
        st.markdown(repair.verdict)
        st.caption(
            "α* is the clean log-odds over the twisted. It has gaps where the truth is certain: no finite α does that."
        )
    with right:
        st.subheader("Would focal loss do?", anchor=False, help=ui.term("focal"))
        picture = st.container()
        focal = focal_repair(
            exact, gamma=ui.slider("Focal loss's γ", "gamma", 0.0, 10.0, 2.0, 0.1, format="%.1f"), alpha=alpha
        )
        with picture:
            ui.chart(focal_curve(focal), "focal")
            st.markdown(focal.verdict)
