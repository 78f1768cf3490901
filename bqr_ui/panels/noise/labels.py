"""How noisy the visitor's own labels look, and the rows to check first."""

import streamlit as st

import bqr_ui as ui
from bqr_core.data.dataset import Dataset
from bqr_core.figures.suspects import floor_chart
from bqr_core.records import Recipe
from bqr_core.studies.suspects import Suspects, find_suspects
from bqr_ui.panels.noise import mending
from bqr_ui.panels.noise.controls import MOST_NOISE, percent_slider


def show(dataset: Dataset, recipe: Recipe) -> None:
    answer = st.container()
    with st.expander("Test the list by flipping some labels on purpose"):
        share = percent_slider("Labels to flip", "planted", MOST_NOISE, 0)
    with answer:
        result = ui.await_result("Checking every label", find_suspects, dataset, recipe, planted_share=share)
        ui.verdict(result.noise.verdict)
        _show_basis(result, share)
        left, right = st.columns([2, 3], gap="medium")
        with left:
            ui.chart(floor_chart(result), "floor")
            st.caption(
                "Hard rows look like wrong labels, so this rate is an upper bound, and a listed row may be right."
            )
            if not result.noise.doubt and not share:
                ui.page_link("train", "Train with automatic α", alpha="auto")
        with right:
            st.markdown(result.summary, help=ui.term("out_of_fold"))
            flipped = mending.show_list(result)
        if flipped:
            mending.show_outcome(dataset, flipped)


def _show_basis(result: Suspects, share: float) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"{result.basis} The noise set in the other views is not added here.", width="stretch")
        added = ui.link.number("noise", 0, MOST_NOISE, 0)
        if added and added / 100 != share and ui.link.get("twist") in (None, "symmetric"):
            st.button(f"Flip {added}% here too", on_click=ui.link.write, kwargs={"planted": added})
