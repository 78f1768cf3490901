"""Keep or flip each suspect label, see what that does for the model, and take the corrected table."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

import bqr_ui as ui
from bqr_core.data.dataset import Dataset
from bqr_core.data.pictures.cells import without_pictures
from bqr_core.data.reading import ReadOptions, load_cells
from bqr_core.data.safe_csv import csv_bytes
from bqr_core.errors import InputError
from bqr_core.studies.noise.mending import corrected_choice, corrected_table, retrain
from bqr_core.studies.suspects import Suspects
from bqr_core.studies.training import train
from bqr_core.words import counted
from bqr_ui.panels.rows import as_grid

SHOWN_ROWS = 500
_FLIPS, _RESETS, _RETRAINED = "mending.flips", "mending.resets", "mending.retrained"
_ENDING = "corrected.csv"


def show_list(result: Suspects) -> tuple[int, ...]:
    """The shortlist, with a box to tick for each row. Gives the positions whose labels the visitor has flipped."""
    dataset, listed = result.dataset, result.shortlist[:SHOWN_ROWS].tolist()
    if not listed:
        return ()
    testing, flips = result.planted.any(), _flips(dataset)
    table = result.table(len(listed)).drop(columns="bqr_rank")
    columns: dict[str, Any] = {
        "bqr_row": "Row",
        "bqr_label": "Labelled",
        "bqr_prediction": "Model says",
        "bqr_probability": st.column_config.NumberColumn(
            f"Chance of {dataset.class_names[1]}", format="percent", step=0.001
        ),
        "bqr_planted": "We flipped it",
        "bqr_flip": st.column_config.CheckboxColumn(
            "Flip", pinned=True, help="Tick a label that you know to be wrong."
        ),
    }
    key = f"mending.list {hash(tuple(listed))} {st.session_state.get(_RESETS, 0)}"

    def take_ticks() -> None:
        ticks = {listed[int(row)]: cells["bqr_flip"] for row, cells in st.session_state[key]["edited_rows"].items()}
        _keep(dataset, {row for row in flips | set(ticks) if ticks.get(row, True)})

    def set_all(rows: set[int]) -> None:
        _keep(dataset, rows)
        st.session_state[_RESETS] = st.session_state.get(_RESETS, 0) + 1

    st.data_editor(
        **as_grid(table if testing else table.assign(bqr_flip=[row in flips for row in listed]), columns),
        key=key,
        on_change=take_ticks,
        disabled=list(table),
        height=290,
    )
    with st.container(horizontal=True):
        if not testing:
            st.button(f"Flip all {len(listed):,}", on_click=set_all, args=(flips | set(listed),))
            st.button("Keep all", on_click=set_all, args=(set(),), disabled=not flips)

        def whole_list() -> bytes:
            return csv_bytes(without_pictures(result.table(len(result.shortlist))))

        ui.download("Download the suspect labels", whole_list, "suspect", "labels.csv")
    return () if testing else tuple(sorted(flips))


def show_outcome(dataset: Dataset, flipped: tuple[int, ...]) -> None:
    st.subheader(f"You have flipped {counted(len(flipped), 'label')}", anchor=False)
    answer, name = st.container(), dataset.name
    with st.container(horizontal=True):
        cells = _cells(dataset)

        def content(by_name: bool = False) -> bytes:
            """With its pictures only named, it is the table of labels for their zip."""
            table = corrected_table(cells, dataset, flipped)
            return csv_bytes(without_pictures(table) if by_name else table)

        if st.button("Retrain with these flips", type="primary"):
            ui.visitor().keep(_RETRAINED, (dataset.key, flipped))
        ui.download("Download the corrected table", partial(content, by_name=bool(dataset.identifiers)), name, _ENDING)
        if st.button("Use it on every page"):
            upload = ui.data.Upload.of(ui.downloads.file_name(name, _ENDING), content())
            ui.data.use(ui.data.dataset_for(corrected_choice(dataset, upload.name), upload), upload)
            st.rerun()
    if ui.visitor().get(_RETRAINED) == (dataset.key, flipped):
        with answer:
            run = ui.await_result("Training", train, dataset, ui.current_recipe())
            result = ui.await_result("Training on the corrected labels", retrain, run, flipped)
            st.markdown(f"**{result.verdict}**")
            st.caption(result.basis)


def _cells(dataset: Dataset) -> pd.DataFrame:
    """The file's own cells, or a sample's."""
    if dataset.choice.sample or not (kept := ui.data.kept_upload()):
        return ui.data.source_for(dataset.choice).frame
    return ui.await_result("Reading the cells", _as_given, kept.upload, dataset.choice.reading)


def _as_given(upload: ui.data.Upload, reading: ReadOptions) -> pd.DataFrame:
    return load_cells(upload.content, reading).frame


def _flips(dataset: Dataset) -> set[int]:
    return ui.visitor().get(_FLIPS, {}).get(dataset.key, set())


def _keep(dataset: Dataset, flips: set[int]) -> None:
    """They are hand work, so those of the last few tables outlast a look at another."""
    others = [pair for pair in ui.visitor().get(_FLIPS, {}).items() if pair[0] != dataset.key]
    try:
        ui.visitor().keep(_FLIPS, dict([*others[-ui.data.MOST_EARLIER :], (dataset.key, flips)]))
    except InputError as error:
        ui.notices.notify(ui.sentence(error))
