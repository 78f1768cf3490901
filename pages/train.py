"""How does the model learn, and how good is it?"""

import streamlit as st

import bqr_ui as ui
from bqr_core.nn.devices import choose_device
from bqr_core.report.snippets import endings
from bqr_core.studies.train.playback import pin
from bqr_ui.panels.train import picker
from bqr_ui.panels.train import result as train_result

ui.start_page(
    "How well does the model learn?", terms=("latent", "quantile", "pooled", "loss", "member", "epoch", "held_out")
)
dataset = ui.current_dataset()
recipe = ui.current_recipe()
ui.runs.show_in_sidebar(dataset, recipe)
ui.runs.note_if_not_bqr()

with st.container(horizontal=True, vertical_alignment="center", key="train-heading"):
    status = st.container(key="status")
    picker.show(dataset)
ui.recipe.show_encoders(dataset, width=250)
stage, result = st.container(), st.container()

# Drawn before anything slow, so that a run that fails or drags can be changed.
with st.expander("Settings", icon=":material/tune:"):
    ui.recipe.show_settings()
device_line, comparison = st.empty(), st.container()
device_line.caption(ui.sentence(choose_device(recipe.device).description))

pinned = train_result.pinned_run()
with stage:
    ui.encoders.require_to_train(dataset, recipe)
    run = ui.player.watch_training(dataset, recipe, status, pinned)
if run:
    device_line.caption(ui.sentence(run.device.description))
    with status:
        evaluation = ui.runs.evaluation_of(run)
        below = " The pinned run is compared at the foot of the page." if pinned else ""
        ui.verdict(evaluation.verdict + below)
    with result:
        train_result.show_figures(run, evaluation)
    if pinned:
        with comparison:
            train_result.show_comparison(pinned, pin(run, evaluation))

ui.offer_python(ui.snippets.network, lambda: endings.scores(dataset.choice.roles.weight))
