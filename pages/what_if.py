"""What would the model say of a case, if the case were different?"""

import streamlit as st

import bqr_ui as ui
from bqr_core.report.snippets import endings
from bqr_core.studies.what_if.edits import movable_columns, what_if
from bqr_ui.panels import score_file
from bqr_ui.panels.what_if import answer as what_if_answer
from bqr_ui.panels.what_if import changes, editor, shift, sweeps
from bqr_ui.panels.what_if import model as what_if_model
from bqr_ui.panels.what_if.case import current_cases, pick_case
from bqr_ui.panels.what_if.choices import CaseSettings

VIEWS = {
    "answer": "One case",
    "changes": "Smallest change",
    "sweep": "Sweep",
    "map": "Map",
    "all_rows": "All rows",
    "score": "Score a file",
    "saved": "Saved model",
}
COLUMNS_NEEDED = {"changes": 1, "sweep": 1, "all_rows": 1, "map": 2}

ui.start_page("What if a case were different?", terms=("policy", "confidence", "unfamiliar", "latent", "quantile"))
view = ui.choice("View", "what_if", VIEWS, label_visibility="collapsed")
active = ui.models.current_model()
model, choices = active.model, CaseSettings(active)
answer, notice, body = st.empty(), st.empty(), st.container()
what_if_model.show_policy(active, notice)


def say(verdict: str) -> None:
    ui.verdict(verdict, answer)


def show_case() -> None:
    controls, evidence = st.columns([1, 2], gap="medium")
    with controls:
        case = pick_case(active, current_cases(active), choices)
        result = what_if(model, case.row, choices.edits)
        say(result.verdict)
        editor.show(model, result, choices)
    with evidence:
        if warning := result.answers.unfamiliar.warnings[1]:
            st.warning(ui.sentence(f"Unfamiliar, so a person reviews it: {warning}."), icon=":material/warning:")
        if view == "answer":
            what_if_answer.show(result)
            start = ui.snippets.trained if active.run else lambda: endings.saved_model(active.name)
            ui.offer_python(start, lambda: endings.one_case(result.row))
        elif view == "changes":
            say(changes.show(active, result, choices))
        else:
            say((sweeps.show_sweep if view == "sweep" else sweeps.show_map)(model, result, choices))


with body:
    if len(movable_columns(model)) < COLUMNS_NEEDED.get(view, 0):
        say(f"This view needs {'two columns' if view == 'map' else 'a column'} of numbers, dates or categories.")
        what_if_model.offer_wider_sample()
    elif view == "saved":
        say(what_if_model.show(active))
    elif view == "score":
        say("Upload new rows, and get each one back with its answer and three reasons.")
        score_file.show(active)
    elif view == "all_rows":
        say(shift.show(active, choices))
    else:
        show_case()
