"""Choosing the case to start from."""

import streamlit as st

import bqr_ui as ui
from bqr_core.errors import InputError
from bqr_core.studies.what_if.cases import MOST_RANKED, Case, Cases, cases_of_file, cases_of_run, typical_case
from bqr_ui.panels.score_file import ScoredUpload, scored_by
from bqr_ui.panels.what_if.choices import CaseSettings

STARTS = {"unsure": "Least sure", "wrong": "Confidently wrong", "row": "A row I name", "typical": "A typical case"}


def current_cases(active: ui.models.ActiveModel) -> Cases | None:
    """The rows to choose from. A saved model has none until it has scored a file."""
    if active.run:
        return ui.cached(cases_of_run, active.run)
    scored = scored_by(active)
    return ui.cached(_cases_of_upload, scored) if scored else None


def _cases_of_upload(scored: ScoredUpload) -> Cases:
    return cases_of_file(scored.file)


def pick_case(active: ui.models.ActiveModel, cases: Cases | None, choices: CaseSettings) -> Case:
    def start_afresh(**changes: object) -> None:
        choices.write(edits=None, **changes)

    if cases is None:
        case = typical_case(active.model)
        st.caption(f"{case.about} Score a file to start from one of its rows.")
        return case
    starts = {slug: label for slug, label in STARTS.items() if slug != "wrong" or len(cases.surely_wrong)}
    if ui.link.slug("case", STARTS, "unsure") not in starts:
        ui.link.write(case=None)
    left, right = st.columns([3, 2], gap="xsmall", wrap=False)
    with left:
        start = ui.choice("Start from", "case", starts, widget="select", on_change=start_afresh)
    if start == "typical":
        case = typical_case(active.model)
    elif start == "row":
        wanted = choices.get("case_id") or cases.example
        shown = ui.showing("what_if.case_id", wanted, lambda text: start_afresh(case_id=text))
        right.text_input("Identifier or row", **shown)
        try:
            case = cases.at(cases.find(wanted))
        except InputError as error:
            st.error(f"{ui.sentence(error)} A typical case is shown.")
            case = typical_case(active.model)
    else:
        ranked = cases.least_sure if start == "unsure" else cases.surely_wrong
        if ui.link.number("case_rank", 1, MOST_RANKED, 1) > len(ranked):
            ui.link.write(case_rank=len(ranked))
        with right:
            case = cases.at(ranked[ui.number("Rank", "case_rank", 1, len(ranked), 1, on_change=start_afresh) - 1])
    st.caption(ui.sentence(case.about))
    return case
