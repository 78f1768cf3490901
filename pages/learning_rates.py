"""Does the adaptive learning rate reach an accuracy sooner than a fixed one?"""

import streamlit as st

import bqr_ui as ui
from bqr_core.figures.learning_rates import accuracy_curves, arrival_bars, rate_curves
from bqr_core.studies.learning_rates import BATCH_SIZE, TARGET_STEP, fair_target, race, standings

ui.start_page("Which learning rate gets there first?", terms=("learning_rate", "adaptive_rate", "epoch", "held_out"))
run = ui.runs.network_run()

answer = st.container()
left, middle, right = st.columns([3, 2, 2], gap="medium")
with left:
    target = ui.slider("Target accuracy", "race_accuracy", 0.5, 1.0, fair_target(run), TARGET_STEP, format="percent")
with middle:
    rows = ui.choice(
        "Judged on",
        "race_rows",
        {"held_out": "Held-out rows", "training": "Training rows"},
        help="The paper judges on training rows. Those can be learnt by heart, so held-out rows are the fair test.",
    )
with right:
    lengths = {epochs: epochs for epochs in ("10", "100", "1000")}
    epochs = int(ui.choice("Epochs to run", "race_epochs", lengths, "100", help=ui.term("epoch")))

job = ui.follow("Racing", race, run, max_epochs=epochs)
so_far = job.result if job.finished else job.partial
if so_far is not None:
    result = standings(so_far, target=target, held_out=rows == "held_out", stopped=job.state == "stopped")
    ui.verdict(result.verdict, answer)
    for warning in result.warnings:
        answer.warning(warning, icon=":material/warning:")

    left, right = st.columns([3, 2])
    with left:
        ui.chart(accuracy_curves(result), "accuracy")
    with right:
        ui.chart(arrival_bars(result), "arrivals")
    if result.overfitting:
        st.markdown(result.overfitting)
    st.caption(
        f"Four copies of one ReLU network, as in the paper, start alike and see the same {so_far.training_rows:,} "
        f"training rows in the same order, {BATCH_SIZE} at a time, by plain gradient descent. This is one start: in a "
        "close race, another seed on the Train page may give another winner."
    )

    st.subheader("How the adaptive rate moves", anchor=False)
    st.markdown(
        f"{result.rate_verdict} It is set anew after each epoch: the more strongly the network's last hidden layer "
        "responds, the smaller the step."
    )
    ui.chart(rate_curves(result), "rates")
