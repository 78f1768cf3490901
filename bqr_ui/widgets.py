"""Widgets that show a value which is kept elsewhere: in the link, in a draft or with the visitor."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

_TOLD, _PAGE, _BOXES = "widgets.told", "widgets.page", "widgets.boxes"


def start(page: str) -> None:
    """On another page a widget of the same key is a new one to the browser, and has to be told its value again."""
    if st.session_state.get(_PAGE) != page:
        st.session_state[_PAGE], st.session_state[_TOLD] = page, set()


def showing(key: str, value: object, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """A widget's arguments: it shows ``value``, and hands what the visitor picks to ``on_change``."""
    told = st.session_state.setdefault(_TOLD, set())
    if key not in told or key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
        told.add(key)
    return {"key": key, "on_change": lambda: _box_is_emptying() or on_change(st.session_state[key])}


def note_box(name: str, key: str, files: int) -> None:
    st.session_state.setdefault(_BOXES, {})[name] = key, files


def _box_is_emptying() -> bool:
    """Our script empties a file box at once, and the browser then reports widgets that still show the last table."""
    for key, files in st.session_state.get(_BOXES, {}).values():
        held = st.session_state.get(key)
        if key in st.session_state and (len(held) if isinstance(held, list) else held is not None) < files:
            return True
    return False


def select(
    label: str, key: str, labels: Mapping[str, str], value: str | None, on_change: Callable[[str], object],
    **options: Any,
) -> None:  # fmt: skip
    """A select box whose labels may change between runs.

    The browser answers with a label, not a value. So it is told the current one at every run, and an outdated one,
    which Streamlit would report as a new choice, is ignored.
    """
    shown = showing(key, value, lambda picked: picked in labels and on_change(picked))
    st.session_state[key] = value
    st.selectbox(label, list(labels), format_func=lambda option: labels.get(option, option), **shown, **options)
