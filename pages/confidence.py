"""How much error goes away when unsure rows are set aside?"""

import streamlit as st

import bqr_ui as ui
from bqr_core.figures.confidence import error_curve, retention_curve
from bqr_core.studies.confidence import confidence
from bqr_ui.panels import confidence_evidence as evidence

ui.start_page(
    "What if it answers only when sure?",
    terms=("confidence", "retention", "held_out", "roc", "auc", "precision", "crossing", "trust_score", "aurc"),
)
run = ui.current_run()
answer = st.container()

with st.container(horizontal=True, vertical_alignment="bottom", gap="large"):
    min_confidence = ui.slider(
        "Answer only when confidence δ is at least", "delta", 0.0, 0.5, 0.2, 0.01, help=ui.term("confidence")
    )
    views = {"retention": "Retention", "calibration": "Calibration", "roc": "ROC", "rivals": "Trust Score"}
    view = ui.choice("Evidence", "evidence", views)

result = confidence(run, min_confidence=min_confidence)
answer.markdown(f"##### {ui.sentence(result.verdict)}", anchors=False)
if result.class_warning:
    st.warning(ui.sentence(result.class_warning), icon=":material/warning:")

if view == "retention":
    left, right = st.columns(2)
    with left:
        ui.chart(retention_curve(result), "retention")
    with right:
        ui.chart(error_curve(result), "error")
    evidence.show_counts(f"At δ ≥ {min_confidence:g}, by true class", [result.chosen, *result.chosen_by_class])
elif view == "calibration":
    evidence.show_calibration(result)
elif view == "roc":
    evidence.show_roc(run, min_confidence)
else:
    evidence.show_rivals(run)

crossed = result.crossed
st.caption(
    f"The heads crossed on {crossed.count:,} of {crossed.total:,} held-out rows ({crossed.value:.1%}); they are sorted "
    "before δ is read. δ is the probability's distance from one half, so it does not notice rows unlike the training "
    "rows. A cut read off these curves is no promise about new rows."
)
ui.page_link("decide", "Get a cut that comes with a guarantee")
