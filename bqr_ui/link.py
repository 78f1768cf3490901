"""Settings in the page's address. Whatever is read from there is checked, since anyone can write a link."""

import time
from collections.abc import Collection
from typing import TypeVar

import streamlit as st

from bqr_ui.notices import notify
from bqr_ui.text import literal

Number = TypeVar("Number", int, float)

_ECHO_SECONDS = 2.0


def get(name: str) -> str | None:
    return st.query_params.get(name)


def current(**changes: object) -> dict[str, str]:
    """All the settings, with these changed. None takes one out."""
    return {name: spelt(value) for name, value in (st.query_params.to_dict() | changes).items() if value is not None}


def spelt(value: object) -> str:
    if isinstance(value, bool):
        return str(int(value))
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def write(**changes: object) -> None:
    """Change settings. None takes one out."""
    recent = st.session_state.setdefault("link.recent", {})
    for name, value in changes.items():
        old, new = get(name), None if value is None else spelt(value)
        if old != new:
            recent[name] = (old, new, time.monotonic())
    if current(**changes) != current():
        st.query_params.from_dict(current(**changes))


def catch_up() -> None:
    """A click that comes hard on a change still carries the old address. Do not let it undo the change."""
    recent, st.session_state["link.recent"] = st.session_state.get("link.recent", {}), {}
    for name, (old, new, when) in recent.items():
        if time.monotonic() - when < _ECHO_SECONDS:
            if get(name) == old:
                st.query_params.from_dict(current(**{name: new}))
            st.session_state["link.recent"][name] = (old, new, when)


def number(name: str, low: Number, high: Number, default: Number) -> Number:
    """A number from ``low`` to ``high``; a whole one if ``default`` is."""
    text = get(name)
    if text is None:
        return default
    try:
        value = type(default)(text)
        if low <= value <= high:
            return value
    except ValueError:
        pass
    kind = "a whole number" if isinstance(default, int) else "a number"
    reject(name, f"{kind} from {spelt(low)} to {spelt(high)}")
    return default


def slug(name: str, slugs: Collection[str], default: str) -> str:
    """One of ``slugs``."""
    text = get(name)
    if text is None or text in slugs:
        return default if text is None else text
    reject(name, "one of " + ", ".join(map(literal, slugs)))
    return default


def reject(name: str, expected: str) -> None:
    """Take a setting out of the link, and say why. ``expected`` is Markdown."""
    shown = literal(f"{name}={(get(name) or '')[:40]}")
    notify(f"The link asked for {shown}, but that must be {expected}. The default is used instead.")
    st.query_params.pop(name, None)
