"""“Show the Python”, at the foot of the page. A page offers its own ending, after one of the starts that are here."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from bqr_core.report.snippets import rivals, rows
from bqr_core.report.snippets.source import script
from bqr_ui.analysis import current_analysis
from bqr_ui.data import current_dataset
from bqr_ui.recipe import current_recipe
from bqr_ui.waiting import await_result

_OFFERED = "snippets.offered"


def offer_python(*blocks: Callable[[], str]) -> None:
    """The code that gives this view's numbers. No block is written until a visitor unfolds it."""
    st.session_state[_OFFERED] = blocks


def labelled() -> str:
    """Defines ``table``, ``X`` and ``y``."""
    return rows.labelled_rows(current_analysis(), current_dataset())


def divided() -> str:
    """Also defines ``X_train``, ``y_train``, ``X_test`` and ``y_test``."""
    return await_result("Writing the Python", rows.divided_rows, current_analysis(), current_dataset())


def trained() -> str:
    """Also defines ``model``, the one in use."""
    analysis = current_analysis()
    return network() if analysis.recipe.model == "bqr" else f"{divided()}\n\n{rivals.fitted_rival(analysis)}"


def network() -> str:
    """The same with BQR, whichever model is in use."""
    return f"{divided()}\n\n{rows.fitted_model(replace(current_analysis(), recipe=current_recipe()))}"


def start() -> None:
    st.session_state[_OFFERED] = ()


def show() -> None:
    """Call it once the page is drawn."""
    if not (blocks := st.session_state[_OFFERED]):
        st.container(key="no-python").caption(":material/code_off: There is no Python for this view.")
        return
    panel = st.expander("Show the Python", key="python", icon=":material/code:", on_change="rerun")
    if not panel.open:
        return
    with panel:
        st.code(script(*(write() for write in blocks)))
        st.caption(
            "It follows your data and settings; run it in the folder that holds any file it names. "
            "On another processor, or a GPU, training can end at a slightly different model."
        )
