"""Widgets that show a value which is kept elsewhere: in the link, in a draft or with the visitor."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st


def showing(key: str, value: object, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """A widget's arguments: it shows ``value``, and hands what the visitor picks to ``on_change``."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: on_change(st.session_state[key])}


def select(
    label: str, key: str, labels: Mapping[str, str], value: str, on_change: Callable[[str], object], **options: Any
) -> None:
    """A select box whose labels may change between runs.

    The browser answers with a label, not a value. So it is told the current one at every run, and an outdated one,
    which Streamlit would report as a new choice, is ignored.
    """
    shown = showing(key, value, lambda picked: picked in labels and on_change(picked))
    st.session_state[key] = value
    st.selectbox(label, list(labels), format_func=lambda option: labels.get(option, option), **shown, **options)
