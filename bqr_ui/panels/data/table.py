"""The table itself: a picture of it, what was repaired, its first rows and its columns."""

from collections.abc import Sequence

import streamlit as st

from bqr_core.data.columns import Question
from bqr_core.data.dataset import Dataset, Source
from bqr_core.figures.data.overview import classes_along
from bqr_core.studies.data.overview import column_roles, overview, telling_columns
from bqr_core.words import counted
from bqr_core.work import blocking
from bqr_ui.components import chart
from bqr_ui.navigation import page_link
from bqr_ui.text import sentence
from bqr_ui.waiting import await_result, cached

PREVIEW_ROWS = 100
OPEN_NOTES = 8


def show_chart(dataset: Dataset) -> None:
    key = dataset.fingerprint
    names = await_result(("telling columns", key), lambda: blocking(telling_columns, dataset), "Ranking the columns")
    picture, column = st.container(), names[0]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(names) > 1:
            column = st.selectbox("Column to draw, most telling first", names, key=f"data.along.{names[0]}")
        page_link("train", "Train a model on this")
    with picture:
        chart(classes_along(cached(("overview", key, column), lambda: overview(dataset, column))), "classes")


def show_notes(dataset: Dataset, questions: Sequence[Question]) -> None:
    """Every note but the doubts that are already on the page as questions."""
    asked = {question.text for question in questions}
    notes = [f"- {sentence(note)}" for note in dataset.notes if note not in asked]
    if notes:
        st.markdown("\n".join(["**What was done to this table**", *notes[:OPEN_NOTES]]))
    if notes[OPEN_NOTES:]:
        st.expander(f"{len(notes[OPEN_NOTES:]):,} more").markdown("\n".join(notes[OPEN_NOTES:]))


def show_rows(source: Source) -> None:
    rows, columns = source.frame.shape
    shown = f" The first {PREVIEW_ROWS} are shown." if rows > PREVIEW_ROWS else ""
    st.caption(f"{counted(rows, 'row')} and {counted(columns, 'column')}, as read.{shown}")
    first = source.frame.head(PREVIEW_ROWS)
    # A category would carry every one of its levels to the browser.
    st.dataframe(first.astype(dict.fromkeys(first.select_dtypes("category"), "str")), hide_index=True, placeholder="")


def show_columns(source: Source, dataset: Dataset) -> None:
    roles = await_result(("roles", dataset.fingerprint), lambda: blocking(column_roles, source, dataset), "Summing up")
    st.dataframe(roles, hide_index=True)
