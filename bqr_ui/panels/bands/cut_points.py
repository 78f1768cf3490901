"""The bands page's "More cut-points"."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

import bqr_ui as ui
from bqr_core.stats.bands.cuts import MOST_CUTS
from bqr_core.studies.bands.cut_points import cut_point_bands, fit_cut_points
from bqr_core.studies.bands.latent import Bands
from bqr_core.studies.bands.truth import Target, named_grades, numeric_target, ordinal_target
from bqr_core.studies.training import Run


def show(run: Run, column: str | None, controls: DeltaGenerator) -> Bands:
    """The slider, and the bands for it. Where the target is a plain yes or no, the page ends here."""
    target = ui.cached(numeric_target, run.dataset)
    target = target or _put_in_order(run)
    with controls:
        count = ui.slider("Cut-points", "cuts", 1, MOST_CUTS, 7, 1, help=ui.term("cut_point"))
    fit = ui.await_result("Learning from the cut-points", fit_cut_points, run, target, count)
    return cut_point_bands(run, fit, column=column)


def _put_in_order(run: Run) -> Target:
    grades, name = named_grades(run.dataset), ui.literal(run.dataset.target)
    if not grades:
        st.info(
            f"More cut-points need a target that is a number or has 3 to {MOST_CUTS + 1} grades, and {name} has "
            f"{run.dataset.table[run.dataset.target].nunique():,} values. Choose another target on the Data page, or "
            "try a sample.",
            icon=":material/info:",
        )
        ui.page_link("bands", "Try it on D1", data="d1", **dict.fromkeys(ui.data.QUESTION_PARAMETERS))
        st.stop()
    order = st.multiselect(
        f"If the values of {name} have an order, pick them from lowest to highest",
        grades,
        key=f"bands.order.{run.dataset.fingerprint}",
        persist_state="session",
    )
    if len(order) < len(grades):
        st.stop()
    return ui.cached(ordinal_target, run.dataset, order)
