"""Choosing the case to start from."""

from collections.abc import Callable
from typing import Any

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


def row_box(key: str, wanted: str, on_change: Callable[[str], object], **options: Any) -> None:
    """Where a row is named, for ``Cases.find``."""
    st.text_input("Identifier or row", **ui.showing(key, wanted, on_change), **options)


def pick_case(active: ui.models.ActiveModel, cases: Cases | None, choices: CaseSettings) -> Case:
    """The case that the settings name. From here on, an edit is tied to it."""
    if cases is None:
        case = typical_case(active.model)
        st.caption(f"{case.about} Score a file to start from one of its rows.")
        return case
    rankings = {"unsure": cases.least_sure} | ({"wrong": cases.surely_wrong} if len(cases.surely_wrong) else {})
    starts = {slug: label for slug, label in STARTS.items() if slug != "wrong" or slug in rankings}
    start, rank = ui.link.slug("case", STARTS, "unsure"), ui.link.number("case_rank", 1, MOST_RANKED, 1)
    if start not in starts:
        ui.link.write(case=None)
        start = "unsure"
    start, wanted, position, problem = choices.edited_start or start, choices.get("case_id") or cases.example, None, ""
    if start in rankings:
        rank = min(rank, len(rankings[start]))
        position = int(rankings[start][rank - 1])
    elif start == "row":
        try:
            position = cases.find(wanted)
        except InputError as error:
            problem = f"{ui.sentence(error)} A typical case is shown."
            if choices.edits:
                choices.start_afresh("row")
                ui.notices.notify("The row that was edited is not among these rows, so its changes are dropped.")
        if choices.edits:  # it is held by name, but still shown by its rank for as long as that is true
            start = next((slug for slug, rows in rankings.items() if position in rows[rank - 1 : rank]), start)
    choices.tie_edits(start, None if position is None else lambda: cases.name_of(position))

    left, right = st.columns([3, 2], gap="xsmall", wrap=False)
    with left:
        ui.select("Start from", "case", starts, start, choices.start_afresh)
    with right:
        if start == "row":
            row_box("what_if.case_id", wanted, lambda text: choices.start_afresh("row", case_id=text))
        elif start in rankings:
            shown = ui.showing("case_rank", rank, lambda other: _rank_afresh(choices, start, other))
            st.number_input("Rank", 1, len(rankings[start]), **shown)
    if problem:
        st.error(problem)
    case = typical_case(active.model) if position is None else cases.at(position)
    st.caption(ui.sentence(case.about))
    return case


def _rank_afresh(choices: CaseSettings, start: str, rank: int) -> None:
    choices.start_afresh(start)
    ui.link.write(case_rank=None if rank == 1 else rank)
