"""Warnings that arise anywhere in a page, shown under its heading until the visitor moves on."""

import streamlit as st

_MOST = 8


def start(page: str) -> None:
    """Begin a run of this page. The last page's notices go."""
    st.session_state["notices.area"] = None
    if st.session_state.get("notices.page") != page:
        st.session_state["notices.page"], st.session_state["notices.shown"] = page, []


def show_here() -> None:
    st.session_state["notices.area"] = st.empty()
    _draw()


def notify(markdown: str) -> None:
    shown = st.session_state.setdefault("notices.shown", [])
    if markdown not in shown and len(shown) < _MOST:
        shown.append(markdown)
        _draw()


def dismiss() -> None:
    st.session_state["notices.shown"] = []


def _draw() -> None:
    area, shown = st.session_state.get("notices.area"), st.session_state.get("notices.shown")
    if area is not None and shown:
        area.warning("  \n".join(shown), icon=":material/info:")
