"""Columns with another part to play: the current score, protected ones, the amount and the weight."""

from dataclasses import replace
from functools import partial

import streamlit as st

import bqr_ui as ui
from bqr_core.data.dataset import Dataset, Source
from bqr_core.data.roles import Roles
from bqr_core.studies.groups.proxies import find_proxies, in_use_note, protected_looking
from bqr_ui.panels.data.drafts import Draft

_SCORE_HELP = "The probability, points or grade that you use today. Compare tests the model against it; it is no input."
_PROTECT_HELP = "The model never learns from these. Decide compares their groups with each other."
_AMOUNT_HELP = "What is at stake in each case, such as a loan's size. Decide can then count in money."
_WEIGHT_HELP = "How many cases each row stands for, in a survey or a sampled table. It is no input."


def show(draft: Draft, source: Source) -> None:
    roles = draft.choice.roles
    kinds = {column.name: column.kind for column in source.columns if column.name != draft.choice.target}
    kinds = {name: kind for name, kind in kinds.items() if kind != "picture"}

    def assign(role: str, names: str | tuple[str, ...]) -> None:
        value = names if role == "protect" else names or None
        draft.change(roles=replace(roles, **{role: value}))  # type: ignore[arg-type]

    def pick(label: str, role: str, hint: str, *suited: str) -> None:
        chosen = getattr(roles, role) or ""
        labels = {"": "None"} | {name: name for name, kind in kinds.items() if kind in suited or name == chosen}
        ui.select(label, f"data.{role}", labels, chosen, partial(assign, role), help=hint)

    # Open from the start if a link or an earlier upload brings roles, and never shut under the visitor's hand.
    opened = st.session_state["data.roles_open"] = st.session_state.get("data.roles_open") or roles != Roles()
    with st.expander("Current score, groups, amount, weight", expanded=opened):
        pick("Current score", "current_score", _SCORE_HELP, "numeric", "categorical")
        st.multiselect(
            "Protected columns",
            [name for name, kind in kinds.items() if kind not in ("identifier", "text") or name in roles.protect],
            placeholder="None",
            help=_PROTECT_HELP,
            **ui.showing("data.protect", list(roles.protect), lambda names: assign("protect", tuple(names))),
        )
        pick("Amount at stake", "amount", _AMOUNT_HELP, "numeric")
        pick("Weight of a row", "weight", _WEIGHT_HELP, "numeric")


def show_findings(draft: Draft, dataset: Dataset) -> None:
    """What stands in for a protected column, and which inputs look protected themselves, each with its remedy."""
    roles = draft.choice.roles
    for found in ui.await_result("Looking for stand-ins", find_proxies, dataset) if roles.protect else ():
        if names := tuple(str(one.column) for one in found.stand_ins):
            with st.container(border=True, horizontal=True, vertical_alignment="center"):
                st.markdown(f":orange[:material/warning:] {ui.sentence(found.account)}", width="stretch")
                label, drop = f"Leave the stand-in{'s' * (len(names) > 1)} out", (*draft.choice.drop, *names)
                st.button(label, f"data.stand_ins.{found.protected}", on_click=partial(draft.change, drop=drop))
        else:
            st.caption(ui.sentence(found.account))
    if names := protected_looking(dataset):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(ui.sentence(in_use_note(names)), width="stretch")
            protecting = partial(draft.change, roles=replace(roles, protect=(*roles.protect, *names)))
            st.button("Protect them" if len(names) > 1 else "Protect it", on_click=protecting)
