"""Where does the latent score lie along a column, and do the bands hold the truth where it is known?"""

import streamlit as st

import bqr_ui as ui
from bqr_core.figures.bands.latent import bands_chart, coverage_chart
from bqr_core.report.snippets import endings
from bqr_core.studies.bands.latent import latent_bands, leading_column
from bqr_ui.panels.bands import cut_points
from bqr_ui.panels.bands.caption import caption
from bqr_ui.panels.column_picker import all_rows, pick_column

ui.start_page(
    "What lies behind the yes or no?",
    terms=("latent", "quantile", "band", "pooled", "head", "region_of_uncertainty", "coverage", "cut_point"),
)
run = ui.current_run()
answer, ranked = st.empty(), all_rows(run.dataset)

with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    first = ui.cached(leading_column, run)
    picked = pick_column("Along", run.dataset, [*run.dataset.features.columns, ranked], first or ranked)
    readings = {"pooled": "Pooled", "heads": "Raw heads", "cuts": "More cut-points"}
    reading = ui.choice("Bands", "bands", readings, help="\n\n".join(map(ui.term, ("pooled", "head", "cut_point"))))
    more_controls = st.container()

column = None if picked == ranked else picked
if reading == "cuts":
    bands = cut_points.show(run, column, more_controls)
else:
    bands = latent_bands(run, column=column, pooled=reading == "pooled")
    ui.offer_python(ui.snippets.trained, lambda: endings.bands(run, column=column, pooled=reading == "pooled"))
ui.verdict(bands.verdict, answer)

main, side = st.columns([5, 2]) if bands.coverage else (st.container(), st.container())
with main:
    ui.chart(bands_chart(bands), "bands")
if bands.coverage:
    with side:
        ui.chart(coverage_chart(bands.coverage), "coverage")

st.caption(caption(bands, reading))
