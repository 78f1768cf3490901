"""Which columns move the model's latent score, and which way?"""

import streamlit as st

import bqr_ui as ui
from bqr_core.figures.explain import MOST_COLUMNS, beeswarm, dependence, importance_bars
from bqr_core.report.snippets import endings
from bqr_core.studies.explain import explain_run, later_period_note
from bqr_ui.panels import explained_row, telling_words
from bqr_ui.panels.column_picker import pick_column
from bqr_ui.panels.pictures import maps

ui.start_page("Which columns drive the answer?", terms=("shap", "latent", "smoothed_mean", "held_out"))
run = ui.current_run()


def show_columns() -> None:
    result = ui.await_result("Working out SHAP values", explain_run, run)
    columns, rows = result.columns, len(result.row_names)

    words = st.container()
    ui.verdict(result.verdict)
    if note := later_period_note(run):
        st.caption(ui.sentence(note))
    if len(columns) == 1:
        ui.page_link(
            "explain", "Try a sample with more columns", data="business", **dict.fromkeys(ui.data.QUESTION_PARAMETERS)
        )

    overview = st.container()
    shown = MOST_COLUMNS
    if len(columns) > MOST_COLUMNS and ui.toggle(
        f"Show more than the top {MOST_COLUMNS} of {len(columns)} columns", "more_columns"
    ):
        shown = 6 * MOST_COLUMNS
    left, right = overview.columns([3, 2])
    with left:
        ui.chart(beeswarm(result, shown), "beeswarm")
    with right:
        ui.chart(importance_bars(result, shown), "importance")
    score = "the smoothed mean of the latent score" if result.of_heads else "the log-odds"
    st.caption(
        f"SHAP values of {score}, for {rows:,} of {len(run.held_out):,} held-out rows, "
        "against made-up rows that follow each column's training values. "
        + ("" if result.exact else "They are estimated by sampling orders of the columns. ")
        + "They describe the model, not cause and effect, and columns that move together share their credit. "
        + "Grey dots are categories, texts or gaps."
    )

    left, right = st.columns(2)
    with left:
        st.subheader("One column", anchor=False)
        ui.chart(dependence(result, pick_column("Column", run.dataset, columns, columns[0])), "dependence")
    with right:
        st.subheader("One row", anchor=False)
        explained_row.show(run, result)

    with words if result.kinds[columns[0]] == "text" else st.container():
        telling_words.show_rankings(run, result)
    ui.offer_python(ui.snippets.trained, lambda: endings.importance(run))


if run.dataset.picture:
    maps.show_telling(run)
if list(run.dataset.features) != [run.dataset.picture]:
    show_columns()
