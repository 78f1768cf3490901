"""How much error goes away when unsure rows are set aside?"""

import streamlit as st

import bqr_ui as ui
from bqr_core.figures.confidence.retention import error_curve, retention_curve
from bqr_core.report.snippets import endings
from bqr_core.studies.confidence.retention import confidence
from bqr_core.words import out_of
from bqr_ui.panels.confidence import evidence
from bqr_ui.panels.pictures import galleries

ui.start_page(
    "What if it answers only when sure?",
    terms=("confidence", "retention", "held_out", "roc", "auc", "precision", "crossing", "trust_score", "aurc"),
)
run = ui.current_run()
answer = st.container()

min_confidence = ui.slider(
    "Answer only when confidence δ is at least", "delta", 0.0, 0.5, 0.2, 0.01, help=ui.term("confidence")
)
result = confidence(run.held_out, min_confidence=min_confidence)
ui.verdict(result.verdict, answer)

left, right = st.columns(2)
with left:
    ui.chart(retention_curve(result), "retention")
with right:
    ui.chart(error_curve(result), "error")
warning = st.empty()  # always there, so that the charts below keep their place and their zoom
if result.class_warning:
    warning.warning(ui.sentence(result.class_warning), icon=":material/warning:")
galleries.show_by_confidence(run, min_confidence)
evidence.show_counts(result)
st.caption(
    "δ is the probability's distance from one half, so it does not notice rows unlike the training rows. A cut read "
    "off these curves is no promise about new rows."
    + (
        f" The heads crossed on {out_of(result.crossed, 'held-out rows')}, and are sorted first."
        if result.crossed
        else ""
    )
)
ui.page_link("decide", "Look for a cut that comes with a guarantee")

st.subheader("Is it wrong as often as it expects?", anchor=False)
evidence.show_calibration(result)

st.subheader("How well does it rank rows at each δ?", anchor=False)
evidence.show_roc(run, min_confidence)

st.subheader("Is δ the best guide?", anchor=False)
if ui.toggle("Compare it with the Trust Score and a cross-entropy network", "trust", help=ui.term("trust_score")):
    evidence.show_rivals(run)

ui.offer_python(ui.snippets.trained, lambda: endings.retention(min_confidence))
