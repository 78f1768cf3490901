"""How good the finished model is, and how it compares with a pinned one."""

import pandas as pd
import streamlit as st

import bqr_ui as ui
from bqr_core.stats.intervals import Estimate, Rate
from bqr_core.studies.train.evaluation import Evaluation
from bqr_core.studies.train.playback import Pinned, caveats, data_differences, pin
from bqr_core.studies.training import Run

_PINNED = "train.pinned"


def pinned_run() -> Pinned | None:
    return ui.visitor().get(_PINNED)


def show_figures(run: Run, evaluation: Evaluation) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        for (label, term), (value, interval) in zip(_FIGURES.items(), _figures(evaluation), strict=True):
            st.metric(label, value, f"95%: {interval}", "off", delta_arrow="off", help=ui.term(term), width="content")
        st.button(
            "Pin this run",
            icon=":material/keep:",
            help="Keep its curves on the charts. Then change a setting, and compare.",
            on_click=lambda: ui.visitor().keep(_PINNED, pin(run, evaluation)),
        )
    for warning in evaluation.warnings:
        st.warning(ui.sentence(warning), icon=":material/warning:")


def show_comparison(old: Pinned, new: Pinned) -> None:
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader("Against the pinned run", anchor=False)
            st.button("Unpin", icon=":material/keep_off:", on_click=ui.visitor().drop, args=(_PINNED,))
        rows = [(label, ui.sentence(was), ui.sentence(now)) for label, was, now in data_differences(old, new)]
        rows += ui.recipe.differences(old.recipe, new.recipe)
        if not rows:
            st.markdown("This run is the pinned one. Change a setting, and the two are compared here.")
            return
        st.markdown(f"They differ in: **{', '.join(row[0] for row in rows)}**.")
        for label, *pair in zip(_FIGURES, _figures(old.evaluation), _figures(new.evaluation), strict=True):
            before, after = (f"{value} ({interval})" for value, interval in pair)
            rows.append((label, before, after))
        st.table(pd.DataFrame(rows, columns=["What", "Pinned", "This run"]), hide_index=True, border="horizontal")
        st.caption(" ".join(["In brackets: 95% intervals.", *caveats(old, new)]))


_FIGURES = {"Held-out accuracy": "held_out", "Held-out AUC": "auc", "Held-out log-loss": "log_loss"}


def _figures(evaluation: Evaluation) -> list[tuple[str, str]]:
    return [_spelt(evaluation.accuracy, ".1%"), _spelt(evaluation.auc, ".3f"), _spelt(evaluation.log_loss, ".3f")]


def _spelt(figure: Rate | Estimate, form: str) -> tuple[str, str]:
    low, high = figure.interval
    return f"{figure.value:{form}}", f"{low:{form}} to {high:{form}}"
