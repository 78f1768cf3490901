"""A box to drop a file on, which hands the file over and forgets it."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from bqr_core.errors import InputError
from bqr_ui.components import run_script
from bqr_ui.data import Upload
from bqr_ui.text import sentence


def file_box(label: str, name: str, take: Callable[[Upload], object], **options: Any) -> None:
    """``take`` gets each file once. If it raises an InputError, that is shown under the box until the next file."""
    turn, problem = st.session_state.get(f"{name}.state", (0, None))
    key = f"{name.replace('.', '-')}-{turn}"

    def hand_over() -> None:
        if (file := st.session_state.get(key)) is None:  # emptied, below
            st.session_state[f"{name}.state"] = (turn + 1, problem)
            return
        st.session_state[f"{name}.state"] = (turn, None)
        try:
            take(Upload.of(file.name, file.getvalue()))
        except InputError as error:
            st.session_state[f"{name}.state"] = (turn, f"{file.name}: {error}")

    with st.container(gap=None):
        if file := st.file_uploader(label, key=key, on_change=hand_over, **options):
            # Streamlit would hold its own copy until the tab closes.
            run_script("empty_box", key, box=key, file=file.file_id)
    if problem:
        st.error(sentence(problem), icon=":material/error:")
