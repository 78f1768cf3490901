"""Settings in the page's address. Whatever is read from there is checked, since anyone can write a link."""

import difflib
import re
import time
from collections.abc import Collection
from typing import TypeVar

import streamlit as st

from bqr_ui.notices import notify
from bqr_ui.text import literal

Number = TypeVar("Number", int, float)

PARAMETERS = frozenset({
    "alpha", "bands", "capacity", "case", "case_id", "case_rank", "cell_noise", "chance", "column", "crossing", "cuts",
    "data", "data_seed", "delta", "device", "drop", "edits", "epochs", "explained", "explained_id",
    "false_alarm_cost", "gamma", "goal",
    "grades", "grid", "lab", "layers", "lesson", "levels", "locked", "max_error", "max_false_alarms", "max_missed",
    "members", "miss_cost", "model", "more_columns", "no_noise", "noise", "penalty", "planted", "positive",
    "race_accuracy", "race_epochs", "race_rows", "rate", "review_cost", "roc", "rows", "second_column", "seed", "shift",
    "shift_column", "shift_value", "split_by", "target", "threshold", "tilt", "training", "trust", "twist", "what_if",
    "amount", "current_score", "monitor", "protect", "score", "use", "weight",
    "false_alarm_share", "in_each_group", "max_missed_amount", "miss_share",
    "text", "pictures", "drawing", "noise_shape", "noise_size",
    "join", "lured", "month", "present", "seen", "stated",
})  # fmt: skip
OF_ONE_TABLE = ("race_accuracy",)  # these mean nothing on another

_ECHO_SECONDS = 2.0
_RESTORED = "_restored"  # web/history.js adds it to an address that Back or Forward has brought up
_TRACKING = re.compile(r"utm_.*|.*clid")  # what mail and social sites add to any link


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
    if st.query_params.pop(_RESTORED, None):
        st.session_state["link.recent"], st.session_state["link.table"] = {}, None
    recent, st.session_state["link.recent"] = st.session_state.get("link.recent", {}), {}
    for name, (old, new, when) in recent.items():
        if time.monotonic() - when < _ECHO_SECONDS:
            if get(name) == old:
                st.query_params.from_dict(current(**{name: new}))
            st.session_state["link.recent"][name] = (old, new, when)


def forget_changes(names: Collection[str]) -> None:
    """From here on, these settings are whatever the address says."""
    for name in names:
        st.session_state.get("link.recent", {}).pop(name, None)


def follow_table(fingerprint: str) -> None:
    """When the table changes, put the last one's own settings aside, and bring back any that this one had."""
    last, st.session_state["link.table"] = st.session_state.get("link.table"), fingerprint
    aside, unset = st.session_state.setdefault("link.by_table", {}), dict.fromkeys(OF_ONE_TABLE)
    now, own = {name: get(name) for name in OF_ONE_TABLE}, aside.get(fingerprint, unset)
    if last not in (None, fingerprint) and aside.get(last) == now != own:
        write(**own)
        st.rerun()  # the menu's links are already drawn
    aside[fingerprint] = now


def drop_unknown() -> None:
    """A mistyped name would otherwise leave its setting at the default, with no word."""
    for name in sorted(current().keys() - PARAMETERS):
        if not _TRACKING.fullmatch(name):
            nearest = difflib.get_close_matches(name[:40].lower(), PARAMETERS, n=1)
            hint = f" Did you mean {nearest[0]}?" if nearest else ""
            notify(f"The link has no setting called {literal(name[:40])}, so that part is ignored.{hint}")
        del st.query_params[name]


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
    if text.lower() in slugs:
        st.query_params[name] = text.lower()
        return text.lower()
    reject(name, "one of " + ", ".join(map(literal, slugs)))
    return default


def reject(name: str, expected: str) -> None:
    """Take a setting out of the link, and say why. ``expected`` is Markdown."""
    shown = literal(f"{name}={(get(name) or '')[:40]}")
    notify(f"The link asked for {shown}, but that must be {expected}. The default is used instead.")
    st.query_params.pop(name, None)
