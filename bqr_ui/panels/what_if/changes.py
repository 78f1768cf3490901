"""The smallest changes that take the case out of review, or flip its answer."""

import pandas as pd
import streamlit as st

import bqr_ui as ui
from bqr_core.models.model import Model
from bqr_core.scoring.sentences import decision_names
from bqr_core.studies.training import Run
from bqr_core.studies.what_if.edits import Edits, WhatIf
from bqr_core.studies.what_if.smallest_changes import SmallestChanges, observed_values, smallest_changes
from bqr_core.work import Work
from bqr_ui.panels.what_if.choices import CaseSettings


def show(active: ui.models.ActiveModel, result: WhatIf, choices: CaseSettings) -> str:
    model, run, names = active.model, active.run, decision_names(active.model)
    observed = ui.cached(observed_values, model, run)
    locked = [
        name for name in dict.fromkeys(choices.json("locked", list, "a JSON list of columns")) if name in observed
    ]
    st.multiselect(
        "Locked columns, which may not change",
        list(observed),
        placeholder="None",
        **ui.showing("what_if.locked", locked, lambda chosen: choices.write_json("locked", chosen)),
    )
    found = ui.await_result("Searching", _search, model, run, result.row, frozenset(locked))
    for place, suggestion in enumerate(found.suggestions):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            outcome = ui.sentence(f"Gives {names[suggestion.decision]}, at {suggestion.probability:.1%}")
            st.markdown(f"**{outcome}:** {ui.sentence(suggestion.text)}", width="stretch")
            st.button("Try it", key=f"try {place}", on_click=_apply, args=(choices, suggestion.edits), size="small")
    st.caption(
        f"Each change uses values seen in training and was checked against the model; the percentage is the chance of "
        f"{ui.sentence(names[2])}. This describes the model, not causes: the same change in real life need not alter "
        "the outcome, and columns that belong together are changed apart."
    )
    return found.verdict


def _search(model: Model, run: Run | None, row: pd.DataFrame, locked: frozenset[str]) -> Work[SmallestChanges]:
    return smallest_changes(model, row, ui.cached(observed_values, model, run), locked)


def _apply(choices: CaseSettings, edits: Edits) -> None:
    choices.edit(edits)
    ui.link.write(what_if=None)
