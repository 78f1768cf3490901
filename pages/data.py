"""Which table, and what in it should the model predict?"""

import streamlit as st

import bqr_ui as ui
from bqr_core.report.snippets import endings
from bqr_ui.panels.data import checks, drafts, question, reading, roles, same_choices, table
from bqr_ui.panels.data import source as data_source

ui.start_page("What do you want to predict?", terms=("target", "held_out", "leak"))
dataset = ui.current_dataset()
recipe, draft = ui.current_recipe(), drafts.current_draft(dataset)
ui.runs.show_in_sidebar(dataset, recipe)

answer = st.container()
controls, evidence = st.columns([1, 2], gap="medium")
with controls:
    data_source.show(draft)

with answer:
    same_choices.carry_out(draft)
    draft, source, problem = drafts.try_out(draft)
    if problem:
        question.show_problem(draft, source, problem, in_use=dataset)
    else:
        ui.verdict(dataset.summary)

with controls:
    data_source.show_sample(draft)
    if source:
        question.show_target(draft, source, problem)
        question.show_use(draft, source)
        ui.recipe.show_encoders(dataset)
        roles.show(draft, source)

with evidence:
    if problem and source:
        reading.show_questions(draft, source)
        table.show_rows(source)
    elif source:
        audit = checks.current_audit(dataset, recipe)
        for caution in source.cautions:
            st.warning(ui.sentence(caution), icon=":material/warning:")
        checks.show_remedies(draft, audit)
        reading.show_questions(draft, source)
        table.show_chart(dataset)
        checks.show_warnings(audit)
        roles.show_findings(draft, dataset)
        table.show_notes(dataset, reading.open_questions(draft, source))
    else:
        table.show_chart(dataset)
    if draft.upload:
        with st.expander("Change how the file is read"):
            reading.show_overrides(draft, source)

if source and not problem:
    rows, columns = st.tabs(["Rows", "Columns"])
    with rows:
        table.show_rows(source)
    with columns:
        table.show_columns(source, dataset)

ui.offer_python(ui.snippets.labelled, endings.class_counts)
