"""The policy's retention and mistakes, by any column of the user's table."""

import streamlit as st

import bqr_ui as ui
from bqr_core.figures.decide.breakdown import breakdown_bars
from bqr_core.studies.decide.breakdown import breakdown, telling_column
from bqr_core.studies.decide.decision import Decision
from bqr_core.studies.training import Run
from bqr_ui.panels.column_picker import pick_column


def show(run: Run, decision: Decision) -> None:
    st.subheader("Does it treat every group alike?", anchor=False)
    column = pick_column("Break down by", run.dataset, list(run.dataset.table), telling_column(run.dataset))
    result = ui.cached(breakdown, run, decision, column)
    st.markdown(ui.sentence(result.verdict))
    ui.chart(breakdown_bars(result), "breakdown")
    with st.expander("Counts and 95% intervals"):
        st.dataframe(result.table(), hide_index=True, height="content")
