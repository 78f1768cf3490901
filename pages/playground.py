"""What does a model make of points, or a curve, that the visitor draws?"""

import streamlit as st

import bqr_ui as ui
from bqr_core.data.drawings.drawing import FILE_NAME
from bqr_core.data.safe_csv import csv_bytes
from bqr_core.data.samples import DRAWING_SLUG
from bqr_ui.panels.playground import answers, board

ui.start_page("Where is the model unsure?", terms=("confidence", "tilt", "log_loss", "latent", "quantile"))
drawing = board.current_drawing()

with st.container(key="playground"):
    verdict, canvas, side = (st.container(key=f"playground-{part}") for part in ("answer", "canvas", "side"))
with side:
    sliders = st.container(key="playground-sliders")
    ui.toggle("Presenter mode", "present")
    onward, status = st.container(), st.container()

with sliders:
    answer = (answers.of_curve if drawing.kind == "curve" else answers.of_points)(drawing, status)
ui.verdict(answer.verdict, verdict)
with canvas:
    board.show(drawing, answer)

with onward:
    with st.container(horizontal=True, gap="xxsmall", key="playground-onward"):
        st.caption("Open this drawing on")
        for page in ("confidence", "noise", "explain", "decide"):
            ui.page_link(page, **ui.data.changes_to_use(DRAWING_SLUG))
    ui.download("Download as CSV", lambda: csv_bytes(drawing.table()), *FILE_NAME.split("_"))
    st.caption(answers.SMALL_PRINT[drawing.kind])
