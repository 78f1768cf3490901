"""Widgets whose value lives in the link, as a stable slug or a number. A default is left out of it."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

import streamlit as st

from bqr_ui import link, notices
from bqr_ui.link import Number
from bqr_ui.widgets import showing


def slider(
    label: str, name: str, low: Number, high: Number, default: Number, step: Number | None = None, **options: Any
) -> Number:
    value = link.number(name, low, high, default)
    st.slider(label, low, high, step=step, **_bound(name, value, default, options))
    return value


def number(
    label: str, name: str, low: Number, high: Number, default: Number, step: Number | None = None, **options: Any
) -> Number:
    value = link.number(name, low, high, default)
    st.number_input(label, low, high, step=step, **_bound(name, value, default, options))
    return value


def toggle(label: str, name: str, default: bool = False, **options: Any) -> bool:
    value = link.slug(name, ("0", "1"), link.spelt(default)) == "1"
    st.toggle(label, **_bound(name, value, default, options))
    return value


def choice(
    label: str,
    name: str,
    labels: Mapping[str, str],
    default: str | None = None,
    widget: Literal["segmented", "radio", "select", "slider"] = "segmented",
    **options: Any,
) -> str:
    """The slug of one of ``labels``, which maps slugs to what is shown."""
    default = next(iter(labels)) if default is None else default
    value = link.slug(name, labels, default)
    widgets: dict[str, Callable[..., Any]] = {
        "segmented": st.segmented_control,
        "radio": st.radio,
        "select": st.selectbox,
        "slider": st.select_slider,
    }
    if widget == "segmented":
        options["required"] = True
    widgets[widget](label, list(labels), format_func=labels.get, **_bound(name, value, default, options))
    return value


def _bound(name: str, value: object, default: object, options: dict[str, Any]) -> dict[str, Any]:
    """Make the widget show the link's value and write to it. Callers return the link's, which has been checked."""
    afterwards = options.pop("on_change", None)

    def changed(chosen: object) -> None:
        link.write(**{name: None if chosen == default else chosen})
        notices.dismiss()
        if afterwards:
            afterwards()

    return options | showing(name, value, changed)
