"""The policy by any column of the user's table, and the segments where the model fails."""

from collections.abc import Sequence

import streamlit as st

import bqr_ui as ui
from bqr_core.data.pictures.cells import without_pictures
from bqr_core.figures.groups import group_answers, group_mistakes, weak_spot_errors
from bqr_core.studies.decide.decision import Decision
from bqr_core.studies.groups import sentences, weak_spots
from bqr_core.studies.groups.breakdown import breakdown, telling_column
from bqr_core.studies.groups.proxies import Proxies, in_use_note, protected_looking
from bqr_core.studies.training import Run
from bqr_ui.panels.column_picker import pick_column


def show_verdicts(run: Run, decision: Decision) -> None:
    """Whoever protects a column wants its answer without unfolding anything."""
    for column in run.dataset.choice.roles.protect:
        result = ui.cached(breakdown, run, decision, column)
        box, icon = (st.warning, "warning") if result.gaps or result.model_gaps else (st.info, "groups")
        box(ui.sentence(sentences.verdict(result)), icon=f":material/{icon}:")
    if run.dataset.choice.roles.protect and (caveats := sentences.caveats(run)):
        st.caption(ui.sentence(" ".join(caveats)))


def show_breakdown(run: Run, decision: Decision, proxies: Sequence[Proxies]) -> str | None:
    """Returns the column that is shown."""
    dataset, protected = run.dataset, run.dataset.choice.roles.protect
    if (first := telling_column(dataset)) is None:
        st.markdown("Texts and pictures make no groups. Add a column that does, such as where each came from.")
        return None
    columns = list(dict.fromkeys((*protected, *without_pictures(dataset.table))))
    column = pick_column("Break down by", dataset, columns, first)
    result = ui.cached(breakdown, run, decision, column)
    stand_ins = [found.account for found in proxies if found.protected == column]
    with st.container():
        if column not in protected:
            st.markdown(ui.sentence(sentences.verdict(result)))
        if result.decides:
            left, right = st.columns(2)
            with left:
                ui.chart(group_answers(result), "breakdown")
            with right:
                ui.chart(group_mistakes(result), "group_mistakes")
    st.markdown(ui.bullets((*sentences.details(result), *stand_ins, *sentences.caveats(run))))
    with st.expander("Counts, gaps and 95% intervals", type="compact"):
        st.dataframe(sentences.counts_table(result), hide_index=True, height="content")
        if len(gaps := sentences.gaps_table(result)):
            st.dataframe(gaps, hide_index=True)
        st.caption(sentences.METHOD)
    if names := protected_looking(dataset):
        st.caption(ui.sentence(in_use_note(names)))
        ui.page_link("data", "Protect a column on the Data page")
    return column


def show_weak_spots(run: Run, decision: Decision, found: weak_spots.WeakSpots) -> None:
    st.markdown(ui.sentence(found.verdict))
    if found.spots:
        left, right = st.columns([3, 2], gap="medium")
        left.markdown("\n".join(f"1. {ui.sentence(line)}" for line in found.lines(decision)))
        with right:
            ui.chart(weak_spot_errors(found), "weak_spots")
    st.caption(ui.sentence(" ".join((weak_spots.METHOD, *sentences.caveats(run)))))
