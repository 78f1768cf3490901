"""The table itself: a picture of it, what was repaired, its first rows and its columns."""

from collections.abc import Sequence

import streamlit as st

import bqr_ui as ui
from bqr_core.data.columns import Question
from bqr_core.data.dataset import Dataset, Source
from bqr_core.data.samples import DIGITS_SLUG
from bqr_core.figures.data.overview import classes_along
from bqr_core.studies.data.overview import column_roles, overview, telling_columns
from bqr_core.words import counted
from bqr_ui.panels.pictures import galleries
from bqr_ui.panels.rows import as_grid

PREVIEW_ROWS = 100
OPEN_NOTES = 8


def show_chart(dataset: Dataset) -> None:
    names = ui.await_result("Ranking the columns", telling_columns, dataset)
    if dataset.picture:
        galleries.show_examples(dataset)
    if dataset.choice.sample == DIGITS_SLUG:
        ui.page_link("what_if", "Draw a digit of your own", what_if=None)
    if not names:
        ui.page_link("train", "Train a model on this")
        return
    picture, column = st.container(), names[0]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(names) > 1:
            column = st.selectbox("Column to draw, most telling first", names, key=f"data.along.{names[0]}")
        ui.page_link("train", "Train a model on this")
    with picture:
        ui.chart(classes_along(ui.cached(overview, dataset, column)), "classes")


def show_notes(dataset: Dataset, questions: Sequence[Question]) -> None:
    """Every note but the doubts that are already on the page as questions."""
    asked = {question.text for question in questions}
    notes = [f"- {ui.sentence(note)}" for note in dataset.notes if note not in asked]
    if notes:
        st.markdown("\n".join(["**What was done to this table**", *notes[:OPEN_NOTES]]))
    if notes[OPEN_NOTES:]:
        st.expander(f"{len(notes[OPEN_NOTES:]):,} more").markdown("\n".join(notes[OPEN_NOTES:]))


def show_rows(source: Source) -> None:
    rows, columns = source.frame.shape
    shown = f" The first {PREVIEW_ROWS} are shown." if rows > PREVIEW_ROWS else ""
    st.caption(f"{counted(rows, 'row')} and {counted(columns, 'column')}, as read.{shown}")
    st.dataframe(**as_grid(source.frame.head(PREVIEW_ROWS)))


def show_columns(source: Source, dataset: Dataset) -> None:
    roles = ui.await_result("Summing up", column_roles, source, dataset)
    st.dataframe(roles, hide_index=True)
