"""A choice of one column, shared by the pages that draw along one."""

from collections.abc import Sequence

import streamlit as st

import bqr_ui as ui
from bqr_core.data.dataset import Dataset


def all_rows(dataset: Dataset) -> str:
    """The option that stands for no one column: a star, or more of them if a column has that name."""
    stars = "*"
    while stars in dataset.features.columns:
        stars += "*"
    return stars


def pick_column(label: str, dataset: Dataset, options: Sequence[str], default: str) -> str:
    """A sample's column goes into the link. An upload's stays with its visitor, as a link would give its name away."""
    linked = dataset.choice.sample is not None
    remembered = ui.link.get("column") if linked else ui.visitor().get("column.of_upload")
    # A name from another table is no nonsense: it stays in the link when the data changes.
    column = str(remembered) if remembered in options else default
    st.session_state["column.picker"] = column

    def changed() -> None:
        if linked:
            ui.link.write(column=st.session_state["column.picker"])
        else:
            ui.visitor().keep("column.of_upload", st.session_state["column.picker"])

    st.selectbox(
        label,
        options,
        format_func=lambda name: "All held-out rows, ranked" if name == all_rows(dataset) else name,
        key="column.picker",
        on_change=changed,
        width=260,
    )
    return column
