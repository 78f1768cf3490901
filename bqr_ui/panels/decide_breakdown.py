"""The policy's retention and mistakes, by any column of the user's table."""

import streamlit as st

import bqr_ui as ui
from bqr_core.figures.decide import breakdown_bars
from bqr_core.studies.breakdown import breakdown, telling_column
from bqr_core.studies.decide import Decision
from bqr_core.studies.training import Run


def show(run: Run, decision: Decision) -> None:
    st.subheader("Does it treat every group alike?", anchor=False)
    columns = list(run.dataset.table.columns)
    column = st.selectbox(
        "Break down by",
        columns,
        columns.index(telling_column(run.dataset)),
        key=f"breakdown {run.dataset.fingerprint}",
        persist_state="session",
        width=360,
    )
    result = ui.cached(("breakdown", run.key, decision.policy, column), lambda: breakdown(run, decision, column))
    st.markdown(ui.sentence(result.verdict))
    ui.chart(breakdown_bars(result), "breakdown")
    with st.expander("Counts and 95% intervals"):
        st.dataframe(result.table(), hide_index=True, height="content")
