"""The smallest changes that take the case out of review, or flip its answer."""

import streamlit as st

import bqr_ui as ui
from bqr_core.scoring.sentences import decision_names
from bqr_core.studies.what_if.edits import Edits, WhatIf
from bqr_core.studies.what_if.smallest_changes import observed_values, smallest_changes
from bqr_ui.models import InUse
from bqr_ui.panels.what_if.choices import CaseSettings
from bqr_ui.widgets import showing


def show(in_use: InUse, result: WhatIf, choices: CaseSettings) -> str:
    model, run, names = in_use.model, in_use.run, decision_names(in_use.model)
    observed = ui.cached(("observed", run.key if run else in_use.key), lambda: observed_values(model, run))
    locked = [
        name for name in dict.fromkeys(choices.json("locked", list, "a JSON list of columns")) if name in observed
    ]
    st.multiselect(
        "Locked columns, which may not change",
        list(observed),
        placeholder="None",
        **showing("what_if.locked", locked, lambda chosen: choices.write_json("locked", chosen)),
    )
    key = ("smallest changes", in_use.key, result.values, frozenset(locked))
    found = ui.await_result(key, lambda: smallest_changes(model, result.row, observed, locked), "Searching")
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


def _apply(choices: CaseSettings, edits: Edits) -> None:
    choices.edit(edits)
    ui.link.write(what_if=None)
