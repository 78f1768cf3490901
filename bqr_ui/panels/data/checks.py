"""What could flatter a model on this data, each with its remedy a click away."""

import streamlit as st

import bqr_ui as ui
from bqr_core.data.dataset import Dataset
from bqr_core.data.split import split_rows
from bqr_core.records import Recipe
from bqr_core.studies.data.audit import Audit, audit
from bqr_core.words import listed
from bqr_ui.panels.data.drafts import Draft

MOST_LEAKS = 8


def current_audit(dataset: Dataset, recipe: Recipe) -> Audit:
    """Of the very split that training will make."""
    return ui.await_result("Looking for leaks", _audit, dataset, recipe.seed)


def _audit(dataset: Dataset, seed: int) -> Audit:
    return audit(dataset, split_rows(dataset, seed=seed, by=dataset.choice.split_by))


def show_remedies(draft: Draft, checks: Audit) -> None:
    if checks.leaks:
        names = tuple(leak.column for leak in checks.leaks)
        several = len(names) > 1
        with st.container(border=True, gap="xsmall"):
            heading = (
                f":orange[:material/warning: **Possible leak{'s' * several}**] in {ui.sentence(listed(names))}. "
                "A column that is only known after the outcome makes a model look better than it is. "
                "A strong one can be fair."
            )
            st.markdown(heading)
            with st.container(horizontal=True, vertical_alignment="center"):
                st.button(
                    "Leave them out" if several else "Leave it out",
                    type="primary",
                    on_click=lambda: draft.change(drop=(*draft.choice.drop, *names)),
                )
                evidence = [f"- {ui.sentence(leak.evidence)}" for leak in checks.leaks[:MOST_LEAKS]]
                st.popover("Why", type="tertiary").markdown("\n".join(evidence))
    if suggestion := checks.suggestion:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(f":orange[:material/call_split:] {ui.sentence(suggestion.reason)}", width="stretch")
            st.button("Split this way", on_click=lambda: draft.change(split_by=suggestion.column))


def show_warnings(checks: Audit) -> None:
    for warning in checks.split_warnings:
        st.warning(ui.sentence(warning), icon=":material/warning:")
