"""What does the model answer for new rows?"""

import streamlit as st

import bqr_ui as ui
from bqr_core.figures.groups import answers_bar
from bqr_core.stats.intervals import Rate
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
            given = [Rate(int(count), len(scored.file.probability)) for count in scored.file.counts]
            ui.chart(answers_bar(given, names, "rows of your file"), "answers")
        if active.run:
            held_out = ui.policy.current_decision(active.run).outcomes.answers
            ui.chart(answers_bar(held_out, names, "held-out cases, to compare with"), "held_out_answers")
