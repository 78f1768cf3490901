"""Which parts of a picture moved its score."""

import pandas as pd
import streamlit as st

import bqr_ui as ui
from bqr_core.figures.pictures import part_marks
from bqr_core.models.model import Model
from bqr_core.studies.pictures.parts import part_map, picture_code, telling_maps
from bqr_core.studies.training import Run

MOST_MAPS = 4
METHOD = (
    "Each part in turn is covered with the average picture or, for an encoder, with its own mean colour. "
    "Its mark is as large as the change in the score. "
    "Sizes compare within one picture. Parts that count only together can be missed."
)


def show_telling(run: Run) -> None:
    maps = ui.await_result("Covering each part of the pictures", telling_maps, run)
    first = maps[0]
    ui.verdict(first.verdict if first.log_odds is None else f"{first.title}: {first.verdict}")
    for place, (column, one) in enumerate(zip(st.columns(MOST_MAPS), maps, strict=False)):
        with column:
            ui.chart(part_marks(one), f"parts-{place}")
            st.caption(ui.literal(one.about[-200:]))
    st.caption(METHOD)
    ui.page_link("what_if", "See the parts of any picture")


def show_case(model: Model, row: pd.DataFrame) -> None:
    if picture_code(model):
        result = ui.await_result("Covering each part of the picture", part_map, model, row)
        ui.chart(part_marks(result), "parts")
        st.markdown(ui.sentence(result.verdict), help=METHOD)
