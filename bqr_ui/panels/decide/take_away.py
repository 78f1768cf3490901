"""What an analyst hands over: the model with its policy, and the report."""

import streamlit as st

import bqr_ui as ui
from bqr_core.models.file.storage import model_bytes
from bqr_core.stats.policies.policy import Policy
from bqr_core.studies.again.refit import refit_account, refitted
from bqr_core.studies.compare.comparison import compare
from bqr_core.studies.decide.decision import decide
from bqr_core.studies.monitor.handover import model_to_save
from bqr_core.studies.training import Run, train

_MODEL_HELP = (
    "With this policy and no training row. It opens on Score, in `bqr predict` and in Python, and on Data it brings "
    "these choices back."
)
_REFIT_HELP = "The model has not learnt from the held-out quarter. A refit does, but can no longer be tested."
_REPORT_HELP = "One page that opens offline, with the policy, the groups, the weak spots and the data's notes."


def show(run: Run, policy: Policy, leaks: tuple[str, ...], audited: str | None) -> None:
    """The report breaks the policy down by ``audited``, besides any protected column."""
    field = ui.runs.compared_field(run)

    def model() -> bytes:
        decision = decide(run, policy.goal)
        return model_bytes(refitted(run, decision, whole, leaks) if whole else model_to_save(run, decision, leaks))

    def report() -> str:
        from bqr_core.report.html import render_report

        return render_report(run, decide(run, policy.goal), audited, compare(field, policy.goal) if field else None)

    left, right = st.columns(2)
    with left:
        button, refit = st.container(), st.toggle("Refit it on all rows", key="decide.refit", help=_REFIT_HELP)
        with button:
            whole = _on_all_rows(run) if refit else None
            ui.download("Download the model", model, run.dataset.name, "refitted.bqr" if whole else "model.bqr")
            st.caption(_MODEL_HELP)
        if whole:
            st.warning(ui.sentence(refit_account(run)), icon=":material/warning:")
    with right:
        ui.download("Download the report", report, run.dataset.name, "report.html")
        st.caption(_REPORT_HELP)


def _on_all_rows(run: Run) -> Run:
    return ui.await_result("Refitting on all rows", train, run.dataset, run.recipe, watch=False, on_all_rows=True)
