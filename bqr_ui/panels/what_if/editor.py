"""A control for each of a case's values, in the user's own units. Clearing one makes it missing."""

import datetime as dt
from collections.abc import Callable
from typing import Any

import streamlit as st

import bqr_ui as ui
from bqr_core.data.cell_text import short
from bqr_core.data.codes import Code
from bqr_core.models.model import Model
from bqr_core.studies.what_if.edits import Plain, WhatIf, as_shown, plain
from bqr_core.words import counted
from bqr_ui.panels.pictures import galleries
from bqr_ui.panels.what_if.choices import CaseSettings

MOST_CONTROLS, MOST_OPTIONS = 24, 2000
_SCROLL_FROM, _HEIGHT = 5, 380
_ONE_LINE, _EDITABLE = 200, 20_000  # characters
_ANY_DATE: dict[str, Any] = {"min_value": dt.datetime.min, "max_value": dt.datetime.max, "format": "YYYY-MM-DD"}


def show(model: Model, result: WhatIf, choices: CaseSettings) -> None:
    names = result.by_importance
    shown = list(dict.fromkeys([*names[:MOST_CONTROLS], *result.changed]))
    with st.container(height=_HEIGHT if len(names) >= _SCROLL_FROM else "content", border=True, gap="xsmall"):
        if len(names) > len(shown):
            others = [name for name in names if name not in shown]
            if extra := st.selectbox(counted(len(others), "more column"), others, index=None, placeholder="Find one"):
                shown.insert(0, extra)
        for name in shown:
            label = ui.literal(name) + (" :violet-badge[changed]" if name in result.changed else "")
            control(
                label, model.needs[name], f"edit.{name}", result.rows[name].iloc[1],
                lambda value, name=name: choices.edit({name: value}),  # type: ignore[misc]
            )  # fmt: skip
    if result.changed:
        st.button("Undo the changes", icon=":material/undo:", on_click=choices.undo)


def control(label: str, code: Code, key: str, cell: Any, on_change: Callable[[Plain], object]) -> None:
    """The widget that suits a column, showing one typed cell as nearly as it can.

    A widget that was given more than it can hold would report the loss as a change, so each gets ``as_shown``.
    """
    value: Any = as_shown(cell)

    def options(widget: str, shown: object) -> dict[str, Any]:
        bound = ui.showing(f"what_if.{key}.{widget}", shown, lambda entered: on_change(plain(entered)))
        return bound | {"help": ui.sentence(code.seen_in_training) or None}

    if code.entry == "choice":
        levels = list(dict.fromkeys([*code.choices[:MOST_OPTIONS], *filter(None, [value])]))
        st.selectbox(
            label, levels, None, short, placeholder="missing", accept_new_options=True, **options("choice", value)
        )
    elif code.entry == "picture":
        galleries.show_one(value, code.column.name)
    elif code.entry == "text":
        text = value or ""
        box = st.text_area if "\n" in text or len(text) > _ONE_LINE else st.text_input
        box(label, placeholder="Type a text", **options("text", text if len(text) <= _EDITABLE else short(text)))
        if len(text) > _EDITABLE:
            st.caption("Only its start is shown, and an edit replaces all of it.")
    elif code.entry == "number":
        unit = f" ({ui.literal(code.column.unit)})" if code.column.unit else ""
        step = code.usual_step
        st.number_input(
            label + unit, value=None, step=step, format="%g", placeholder="missing", **options("number", value)
        )
    else:
        moment = value and dt.datetime.fromisoformat(value)
        if code.entry == "date and time" or (moment and moment.time() != dt.time()):
            st.datetime_input(label, value=None, step=1, **_ANY_DATE, **options("moment", moment))
        else:
            st.date_input(label, value=None, **_ANY_DATE, **options("date", moment and moment.date()))
