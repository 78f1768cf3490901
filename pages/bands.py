"""Where does the latent score lie along a column, and do the bands hold the truth where it is known?"""

import streamlit as st

import bqr_ui as ui
from bqr_core.figures.bands.latent import bands_chart, coverage_chart
from bqr_core.report.snippets.bands import ending
from bqr_core.studies.bands.check import default_kind
from bqr_core.studies.bands.latent import calibrated_bands, latent_bands, leading_column
from bqr_core.studies.bands.truth import numeric_target
from bqr_ui.panels.bands import cut_points, notes
from bqr_ui.panels.column_picker import all_rows, pick_column

KINDS = {"pooled": "Pooled", "heads": "Raw heads", "calibrated": "Calibrated", "cuts": "More cut-points"}
KIND_TERMS = ("pooled", "head", "calibrated_bands", "cut_point")

ui.start_page(
    "What lies behind the yes or no?",
    terms=("latent", "quantile", "band", *KIND_TERMS, "region_of_uncertainty", "coverage"),
)
run = ui.runs.network_run()
answer, ranked, target = st.empty(), all_rows(run.dataset), ui.cached(numeric_target, run.dataset)

with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    first = ui.cached(leading_column, run)
    along = [name for name in run.dataset.features if name != run.dataset.picture]
    picked = pick_column("Along", run.dataset, [*along, ranked], first or ranked)
    usual = ui.cached(default_kind, run.dataset)
    kind = ui.choice("Bands", "bands", KINDS, usual, help="\n\n".join(map(ui.term, KIND_TERMS)))
    more_controls = st.container()

column = None if picked == ranked else picked
if kind == "calibrated" and target is None:
    kind = "pooled"
    notes.no_number(run.dataset)
if kind == "cuts":
    bands = cut_points.show(run, column, more_controls)
else:
    if kind == "calibrated" and target:
        bands = calibrated_bands(run, target, column=column)
    else:
        bands = latent_bands(run, column=column, pooled=kind == "pooled")
    ui.offer_python(ui.snippets.network, lambda: ending(run, bands.check, column=column, pooled=kind == "pooled"))
ui.verdict(bands.verdict, answer)
if bands.check:
    notes.doubts(bands.check, usual)

main, side = st.columns([5, 2]) if bands.check else (st.container(), st.container())
with main:
    ui.chart(bands_chart(bands), "bands")
if bands.check:
    with side:
        ui.chart(coverage_chart(bands.check.coverage), "coverage")

st.caption(notes.caption(bands, kind))
