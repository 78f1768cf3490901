"""Did the promise hold on the cases that came later, and does another model do better on them?"""

import streamlit as st

import bqr_ui as ui
from bqr_core.errors import InputError
from bqr_ui.panels.monitor import files, models, views

VIEWS = {"promise": "The promise", "against": "Two models"}

ui.start_page("Did the promise hold?", terms=("policy", "holding", "drift", "paired"))
with st.container(horizontal=True, vertical_alignment="center"):
    view = ui.choice("View", "monitor", VIEWS, label_visibility="collapsed")
    models.show_choice()
    subject = st.empty()
answer, boxes, evidence = st.container(), st.columns(3 if view == "against" else 2), st.container()

# The boxes come first, so that nobody waits for a model that they are about to replace.
with boxes[0]:
    ui.models.model_box()
with boxes[1]:
    files.show_box()
if view == "against":
    with boxes[2]:
        models.show_other_box()
with answer:
    active = models.checked()
    other = models.other_than(active) if view == "against" else None
    given = files.current(active)
name = f"The model trained on {active.run.dataset.name}" if active.run else active.name
subject.caption(ui.sentence(f"{name}, on {given.cases.title}." if given else f"{name} is open."))

try:
    if given and not given.demo:
        with st.expander("Outcomes in a second file, and how the cases are read"):
            files.show_settings(given)
    with evidence:
        if not given:
            ui.verdict("Upload the cases that came since, with their outcomes if they are known.", answer)
        elif other:
            views.show_against(active, other, given, answer)
        elif view == "against":
            ui.verdict("Open a second model, and both are compared on the cases that neither trained on.", answer)
        else:
            views.show_promise(active, given, answer)
except InputError as error:
    hint = " If these cases are for a saved model, open it below." * bool(active.run)
    answer.error(ui.sentence(f"{error}{hint}"), icon=":material/error:")
