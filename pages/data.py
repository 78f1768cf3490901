"""Which table, and what in it should the model predict?"""

import streamlit as st

import bqr_ui as ui
from bqr_ui import drafts
from bqr_ui.panels import data_checks, data_question, data_reading, data_source, data_table
from bqr_ui.runs import show_in_sidebar

ui.start_page("What do you want to predict?", terms=("target", "held_out", "leak"))
dataset = ui.current_dataset()
recipe, draft = ui.current_recipe(dataset), drafts.current_draft(dataset)
show_in_sidebar(dataset, recipe)

answer = st.container()
controls, evidence = st.columns([1, 2], gap="medium")
with controls:
    data_source.show(draft)

with answer:
    draft, source, problem = drafts.try_out(draft)
    if problem:
        data_question.show_problem(draft, source, problem, in_use=dataset)
    else:
        st.markdown(f"##### {ui.sentence(dataset.summary)}", anchors=False)

with controls:
    data_source.show_sample(draft)
    if source:
        data_question.show_target(draft, source)
        data_question.show_use(draft, source)

with evidence:
    if problem and source:
        data_reading.show_questions(draft, source)
        data_table.show_rows(source)
    elif source:
        checks = data_checks.current_audit(dataset, recipe)
        data_checks.show_remedies(draft, checks)
        data_reading.show_questions(draft, source)
        data_table.show_chart(dataset)
        data_checks.show_warnings(checks)
        data_table.show_notes(dataset, data_reading.open_questions(draft, source))
    else:
        data_table.show_chart(dataset)
    if draft.upload:
        with st.expander("Change how the file is read"):
            data_reading.show_overrides(draft, source)

if source and not problem:
    rows, columns = st.tabs(["Rows", "Columns"])
    with rows:
        data_table.show_rows(source)
    with columns:
        data_table.show_columns(source, dataset)
