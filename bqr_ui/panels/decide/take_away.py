"""What an analyst hands over: the model with its policy, and the report."""

import streamlit as st

import bqr_ui as ui
from bqr_core.models.file.storage import model_bytes
from bqr_core.stats.policies.policy import Policy
from bqr_core.studies.compare.comparison import compare
from bqr_core.studies.decide.decision import decide
from bqr_core.studies.monitor.handover import model_to_save
from bqr_core.studies.training import Run

_MODEL_HELP = "With this policy and no training row. It opens on the Score page, in `bqr predict` and in Python."
_REPORT_HELP = "One page that opens offline, with the policy, the groups, the weak spots and the data's notes."


def show(run: Run, policy: Policy, leaks: tuple[str, ...], audited: str) -> None:
    """The report breaks the policy down by ``audited``, besides any protected column."""
    field = ui.runs.compared_field(run)

    def model() -> bytes:
        return model_bytes(model_to_save(run, decide(run, policy.goal), leaks))

    def report() -> str:
        from bqr_core.report.html import render_report

        return render_report(run, decide(run, policy.goal), audited, compare(field, policy.goal) if field else None)

    left, right = st.columns(2)
    with left:
        ui.download("Download the model", model, run.dataset.name, "model.bqr")
        st.caption(_MODEL_HELP)
    with right:
        ui.download("Download the report", report, run.dataset.name, "report.html")
        st.caption(_REPORT_HELP)
