"""What an analyst hands over: the model with its policy, the report, and a scored file."""

import streamlit as st

import bqr_ui as ui
from bqr_core.models.file.storage import model_bytes
from bqr_core.stats.policy import Policy
from bqr_core.studies.decide.decision import decide
from bqr_core.studies.training import Run
from bqr_ui.panels import score_file


def show(run: Run, policy: Policy, leaks: tuple[str, ...]) -> None:
    active = ui.models.trained_model(run, policy)

    def model() -> bytes:
        return model_bytes(run.model_under(policy, leaks))

    def report() -> str:
        from bqr_core.report.html import render_report

        return render_report(run, decide(run, policy.goal))

    st.subheader("To take away", anchor=False)
    left, right = st.columns(2, border=True)
    with left:
        st.markdown(
            "**The model**, with this policy and no training row. It opens here, in `bqr predict` and in Python."
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            ui.download("Download the model", model, active.name, "model.bqr")
            ui.page_link("what_if", "Open a saved model", what_if="saved")
    with right:
        st.markdown("**The report**: one page that opens offline, with the data's notes, the policy and the charts.")
        ui.download("Download the report", report, active.name, "report.html")
    with st.container(border=True):
        st.markdown("**A scored file**: your new rows as they are, each with its answer and three reasons.")
        score_file.show(active)
