"""What would the model say of a case, if the case were different?"""

import streamlit as st

import bqr_ui as ui
from bqr_core.data.samples import DIGITS_SLUG
from bqr_core.report.snippets import endings
from bqr_core.studies.telling_words import text_columns
from bqr_core.studies.what_if.edits import movable_columns, read_case, what_if
from bqr_ui.panels import answering_model, telling_words
from bqr_ui.panels.pictures import maps, own_picture, pad
from bqr_ui.panels.what_if import answer as what_if_answer
from bqr_ui.panels.what_if import changes, editor, shift, sweeps
from bqr_ui.panels.what_if.case import current_cases, pick_case
from bqr_ui.panels.what_if.choices import CaseSettings

VIEWS = {
    "answer": "One case",
    "changes": "Smallest change",
    "sweep": "Sweep",
    "map": "Map",
    "all_rows": "All rows",
}
MOVED_TO_SCORE = {"score": None, "saved": "saved"}
COLUMNS_NEEDED = {"changes": 1, "sweep": 1, "all_rows": 1, "map": 2}

ui.start_page("What if a case were different?", terms=("policy", "confidence", "unfamiliar", "latent", "quantile"))
if (asked := ui.link.slug("what_if", [*VIEWS, *MOVED_TO_SCORE], "answer")) in MOVED_TO_SCORE:
    ui.go_to("score", what_if=None, score=MOVED_TO_SCORE[asked])
with st.container(horizontal=True, vertical_alignment="center"):
    view = ui.choice("View", "what_if", VIEWS, label_visibility="collapsed")
    ui.page_link("score", "Score a file", score=None)
    ui.page_link("score", "Open a saved model", score="saved")
active = ui.models.current_model()
model, choices = active.model, CaseSettings(active)
answer, notice, body = st.empty(), st.empty(), st.container()
answering_model.show_policy(active, notice)


def say(verdict: str) -> None:
    ui.verdict(verdict, answer)


def show_case() -> None:
    controls, evidence = st.columns([1, 2], gap="medium")
    with controls:
        case = pick_case(active, current_cases(active), choices)
        if any(code.pretrained for code in model.encoder.codes):
            ui.await_result("Reading the case", read_case, model, case.row, choices.edits)
        result = what_if(model, case.row, choices.edits)
        say(result.verdict)
        if active.run and active.run.dataset.choice.sample == DIGITS_SLUG:
            pad.show(result, choices)
        editor.show(model, result, choices)
        own_picture.show(model, choices)
    with evidence:
        if warning := result.answers.unfamiliar.warnings[1]:
            st.warning(ui.sentence(f"Unfamiliar, so a person reviews it: {warning}."), icon=":material/warning:")
        words = st.container() if text_columns(model.encoder) else controls
        if view == "answer":
            what_if_answer.show(result)
            start = ui.snippets.trained if active.run else lambda: endings.saved_model(active.name)
            ui.offer_python(start, lambda: endings.one_case(result.row, quantiles=model.scorer.name == "bqr"))
        elif view == "changes":
            say(changes.show(active, result, choices))
        else:
            say((sweeps.show_sweep if view == "sweep" else sweeps.show_map)(model, result, choices))
    if view == "answer":
        with controls:  # last, as it may take a moment
            maps.show_case(model, result.row)
        with words:
            telling_words.show_case(model, result.row)


with body:
    if len(movable_columns(model)) < COLUMNS_NEEDED.get(view, 0):
        say(f"This view needs {'two columns' if view == 'map' else 'a column'} of numbers, dates or categories.")
        others = dict.fromkeys((*ui.data.QUESTION_PARAMETERS, "model"))
        ui.page_link("what_if", "Try a sample with more columns", data="business", **others)
    elif view == "all_rows":
        say(shift.show(active, choices))
    else:
        show_case()
