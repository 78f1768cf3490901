"""What does the model answer for new rows?"""

import streamlit as st

import bqr_ui as ui
from bqr_core.figures.groups import answers_bar
from bqr_ui.panels import answering_model, score_file

VIEWS = {"file": "Score a file", "saved": "Saved model"}

ui.start_page("What does it answer for new rows?", terms=("policy", "confidence", "unfamiliar"))
view = ui.choice("View", "score", VIEWS, label_visibility="collapsed")
active = ui.models.current_model()
answer, notice, body = st.empty(), st.empty(), st.container()
answering_model.show_policy(active, notice)

with body:
    if view == "saved":
        ui.verdict(answering_model.show_saved(active), answer)
    else:
        ui.verdict("Upload new rows, and get each one back with its answer and three reasons.", answer)
        score_file.show(active)
        names = active.model.class_names
        if scored := score_file.scored_by(active):
            ui.chart(answers_bar(scored.file.counts, names, "rows of your file"), "answers")
        if active.run:
            held_out = ui.policy.current_decision(active.run).outcomes.counts.sum(axis=0)
            ui.chart(answers_bar(held_out, names, "held-out cases, to compare with"), "held_out_answers")
