"""A pad to draw a digit on, which takes the place of a case's picture."""

import streamlit as st

import bqr_ui as ui
from bqr_core.data.pictures.digits import DIGITS, MOST_POINTS, drawn_digit
from bqr_core.errors import InputError
from bqr_core.studies.what_if.edits import WhatIf
from bqr_ui.panels.what_if.choices import CaseSettings

KEY = "digit-pad"


def show(result: WhatIf, choices: CaseSettings) -> None:
    def take() -> None:
        match st.session_state[KEY].get("strokes"):
            case {"strokes": []}:
                choices.undo()
            case {"strokes": strokes}:
                try:
                    choices.edit({"picture": drawn_digit(strokes)})
                except InputError as error:
                    ui.notices.notify(str(error))

    st.markdown("**Draw a {}, then add to it until it is an {}.** Watch δ on the way.".format(*DIGITS))
    ui.mount("digit_pad", {"drawn": bool(result.changed), "most": MOST_POINTS}, key=KEY, on_strokes_change=take)
    if result.changed:  # on a phone, the full answer is out of sight
        st.markdown(f"Your drawing: **{result.answer_names[1]}**, δ {result.answers.prediction.confidence[1]:.2f}")
    st.caption("With the keyboard: arrows move the pen, and Shift with an arrow draws.")
