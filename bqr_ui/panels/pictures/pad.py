"""A pad to draw a digit on, which takes the place of a case's picture."""

from collections.abc import Callable

import streamlit as st

from bqr_core.data.pictures.digits import DIGITS, MOST_POINTS, drawn_digit
from bqr_core.errors import InputError
from bqr_ui.components import mount
from bqr_ui.notices import notify

KEY = "digit-pad"


def show(drawn: bool, on_drawing: Callable[[str], object], on_clear: Callable[[], object]) -> None:
    def take() -> None:
        match st.session_state[KEY].get("strokes"):
            case {"strokes": []}:
                on_clear()
            case {"strokes": strokes}:
                try:
                    on_drawing(drawn_digit(strokes))
                except InputError as error:
                    notify(str(error))

    st.markdown("**Draw a {}, then add to it until it is an {}.** Watch δ on the way.".format(*DIGITS))
    mount("digit_pad", {"drawn": drawn, "most": MOST_POINTS}, key=KEY, on_strokes_change=take)
    st.caption("With the keyboard: arrows move the pen, and Shift with an arrow draws.")
