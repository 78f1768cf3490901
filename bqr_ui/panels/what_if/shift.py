"""One column changed for every row."""

from typing import cast

import streamlit as st

import bqr_ui as ui
from bqr_core.figures.what_if.shift import shift_bars
from bqr_core.studies.what_if.edits import Plain, movable_columns
from bqr_core.studies.what_if.shift import How, crowd_of, shift, shift_value
from bqr_ui.panels.what_if.case import current_cases
from bqr_ui.panels.what_if.choices import CaseSettings
from bqr_ui.panels.what_if.editor import control

WAYS = {
    "numeric": {"add": "Add", "percent": "Change by %", "set": "Set to"},
    "date": {"add": "Add days", "set": "Set to"},
    "categorical": {"set": "Set to"},
}


def show(active: ui.models.ActiveModel, choices: CaseSettings) -> str:
    model, cases = active.model, current_cases(active)
    if cases is None:
        ui.page_link("score", "Score a file", score=None)
        return "A saved model holds no rows. Score a file, and its rows can be changed here."
    crowd = ui.cached(crowd_of, model, cases)
    left, right = st.columns([1, 2], gap="medium")
    with left:
        columns = movable_columns(model)
        column = choices.column("Column", "shift_column", columns, crowd.leading(columns), clears=["shift_value"])
        code = model.needs[column]
        ways = WAYS[code.column.kind]
        if ui.link.slug("shift", WAYS["numeric"], "add") not in ways:
            ui.link.write(shift=None)
        how = cast(How, ui.choice("For every row", "shift", ways, on_change=lambda: choices.write(shift_value=None)))
        value = shift_value(code, how, choices.get("shift_value"))

        def keep(entered: Plain) -> None:
            choices.write(shift_value="" if entered is None else entered)

        if how == "set":
            control("New value", code, "shift_value", value, keep)
        else:
            step = 5.0 if how == "percent" else code.usual_step
            st.number_input("Amount", step=step, format="%g", **ui.showing("what_if.shift_amount", value, keep))
    result = shift(model, crowd, column, how, value)
    with right:
        ui.chart(shift_bars(result), "shift")
        st.markdown(ui.sentence(result.detail))
        st.caption(
            "This is how the model's answers move, not what would really happen: other columns stay as they are."
        )
    return result.verdict
