"""Choosing the case to start from."""

import streamlit as st

import bqr_ui as ui
from bqr_core.errors import InputError
from bqr_core.studies.what_if.cases import MOST_RANKED, Case, Cases, cases_of_file, cases_of_run, typical_case
from bqr_ui.models import InUse
from bqr_ui.panels.score_file import scored_by
from bqr_ui.panels.what_if.choices import CaseSettings
from bqr_ui.widgets import showing

STARTS = {"unsure": "Least sure", "wrong": "Confidently wrong", "row": "A row I name", "typical": "A typical case"}


def current_cases(in_use: InUse) -> tuple[object, Cases | None]:
    """The rows to choose from, and a key for them. A saved model has none until it has scored a file."""
    if run := in_use.run:
        return run.key, ui.cached(("cases", run.key), lambda: cases_of_run(run))
    if scored := scored_by(in_use):
        key = (in_use.key, scored.upload.digest, scored.options)
        return key, ui.cached(("cases", key), lambda: cases_of_file(scored.file))
    return None, None


def pick_case(in_use: InUse, cases: Cases | None, choices: CaseSettings) -> Case:
    def start_afresh(**changes: object) -> None:
        choices.write(edits=None, **changes)

    if cases is None:
        case = typical_case(in_use.model)
        st.caption(f"{case.about} Score a file to start from one of its rows.")
        return case
    starts = {slug: label for slug, label in STARTS.items() if slug != "wrong" or len(cases.surely_wrong)}
    if ui.link.slug("case", STARTS, "unsure") not in starts:
        ui.link.write(case=None)
    left, right = st.columns([3, 2], gap="xsmall", wrap=False)
    with left:
        start = ui.choice("Start from", "case", starts, widget="select", on_change=start_afresh)
    if start == "typical":
        case = typical_case(in_use.model)
    elif start == "row":
        wanted = choices.get("case_id") or cases.example
        shown = showing("what_if.case_id", wanted, lambda text: start_afresh(case_id=text))
        right.text_input("Identifier or row", **shown)
        try:
            case = cases.at(cases.find(wanted))
        except InputError as error:
            st.error(f"{ui.sentence(error)} A typical case is shown.")
            case = typical_case(in_use.model)
    else:
        ranked = cases.least_sure if start == "unsure" else cases.surely_wrong
        if ui.link.number("case_rank", 1, MOST_RANKED, 1) > len(ranked):
            ui.link.write(case_rank=len(ranked))
        with right:
            case = cases.at(ranked[ui.number("Rank", "case_rank", 1, len(ranked), 1, on_change=start_afresh) - 1])
    st.caption(ui.sentence(case.about))
    return case
