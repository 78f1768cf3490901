"""Which table, and what in it should the model predict?"""

import streamlit as st

import bqr_ui as ui
from bqr_core.data.names import quoted
from bqr_ui import drafts
from bqr_ui.panels import data_checks, data_question, data_reading, data_source, data_table

ui.start_page("What do you want to predict?")
dataset = ui.current_dataset()
draft = drafts.current_draft(dataset)

answer = st.container()
controls, evidence = st.columns([1, 2], gap="medium")
with controls:
    data_source.show(draft)
with answer:
    draft, source, problem = drafts.try_out(draft)
    if problem:
        st.error(ui.sentence(f"{quoted(draft.name)} cannot be used as it stands. {problem}"), icon=":material/error:")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(ui.sentence(f"Still in use: {dataset.name}. {dataset.summary}"), width="stretch")
            st.button("Undo the change", on_click=drafts.discard)
    else:
        st.markdown(ui.sentence(dataset.summary))

with controls:
    data_source.show_sample(draft)
    if source:
        data_question.show_target(draft, source)
        data_question.show_use(draft, source)

with evidence:
    if source:
        data_reading.show_questions(draft, source)
    if problem and source:
        data_table.show_rows(source)
    elif problem:
        data_table.show_chart(dataset)
    else:
        checks = data_checks.current_audit(dataset)
        data_checks.show_remedies(draft, checks)
        data_table.show_chart(dataset)
        data_checks.show_warnings(checks)
        ui.page_link("train", "Next: train a model on it :material/arrow_forward:")

if source and not problem:
    data_table.show_notes(dataset, data_reading.open_questions(draft, source))
if draft.upload:
    with st.expander("Change how the file is read", expanded=source is None):
        data_reading.show_overrides(draft, source)
if source and not problem:
    rows, columns = st.tabs(["Rows", "Columns"])
    with rows:
        data_table.show_rows(source)
    with columns:
        data_table.show_columns(source, dataset)
