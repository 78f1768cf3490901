"""The confidence page's tables, and its sections below the retention curves."""

import pandas as pd
import streamlit as st

import bqr_ui as ui
from bqr_core.figures.confidence.retention import calibration, precision_recall_curves, roc_curves
from bqr_core.figures.confidence.trust import rival_curves, trust_against_confidence
from bqr_core.studies.confidence.retention import Confidence, Separation, separation
from bqr_core.studies.confidence.trust import compare_rivals
from bqr_core.studies.training import Run
from bqr_core.words import out_of


def show_counts(result: Confidence) -> None:
    _table(
        [
            {
                f"At δ ≥ {result.min_confidence:g}, by true class": ui.literal(group.name),
                "Answered": out_of(group.kept),
                "Wrong": out_of(group.wrong),
                "95% interval": "{:.1%} to {:.1%}".format(*group.wrong.interval) if group.wrong.total else "",
            }
            for group in (result.chosen, *result.chosen_by_class)
        ]
    )


def show_calibration(result: Confidence) -> None:
    left, right = st.columns([3, 2])
    with left:
        ui.chart(calibration(result), "calibration")
    right.markdown(result.calibration_verdict)
    right.caption(
        "A row with confidence δ should be wrong with probability 0.5 − δ. Expected is the bin's mean of that."
    )
    with right:
        _table(
            [
                {
                    "Bin": group.name,
                    "Wrong": out_of(group.wrong),
                    "Expected": f"{group.expected_error:.1%}" if group.wrong.total else "",
                }
                for group in result.bins
            ]
        )


def show_roc(run: Run, min_confidence: float) -> None:
    kinds = {"above": "δ at least some value", "bins": "Each δ bin"}
    cumulative = ui.choice("One curve for", "roc", kinds, label_visibility="collapsed") == "above"
    groups = separation(run.held_out, min_confidence=min_confidence, cumulative=cumulative)
    if any(group.curve for group in groups):
        left, right = st.columns(2)
        with left:
            ui.chart(roc_curves(groups, run.dataset.class_names), "roc")
        with right:
            ui.chart(precision_recall_curves(groups, run.dataset.class_names), "precision")
    else:
        st.info("No range of δ holds rows of both classes, so none has a curve.", icon=":material/info:")
    _table([_separation_row(group, run.dataset.class_names[1]) for group in groups])
    st.caption("The slider's range is drawn bold. AUC can fall as δ rises, since each curve is about other rows.")


def show_rivals(run: Run) -> None:
    result = ui.await_result("Comparing", compare_rivals, run)
    st.markdown(result.verdict)
    left, right = st.columns(2)
    with left:
        ui.chart(rival_curves(result), "rivals")
    with right:
        ui.chart(trust_against_confidence(result), "trust")
    _table(
        [
            {
                "Rows ranked by": ranking.label,
                "AURC (lower is better)": f"{ranking.aurc:.4f}",
                "AUGRC (lower is better)": f"{ranking.augrc:.4f}",
                "AUGRC less δ's, 95% interval": "{:+.4f} to {:+.4f}".format(*ranking.gap) if place else "",
            }
            for place, ranking in enumerate(result.rankings)
        ]
    )
    st.caption(
        f"The Trust Score ranks this model's answers, by their distances to {result.neighbours:,} training rows. The "
        "cross-entropy network has the same layers and training rows, and ranks its own answers by its probability."
    )


def _separation_row(group: Separation, yes: str) -> dict[str, str]:
    rows, curve = group.rows, group.curve
    no_curve = "no curve: one class only" if rows.kept.count else "no rows"
    return {
        "Rows with": f"**{rows.name}**" if group.chosen else rows.name,
        "Held-out rows": f"{rows.kept.count:,}",
        f"Really {ui.literal(yes)}": f"{rows.positives:,}",
        "AUC": f"{curve.auc:.3f}" if curve else no_curve,
        "Average precision": f"{curve.average_precision:.3f}" if curve else "",
    }


def _table(rows: list[dict[str, str]]) -> None:
    st.table(pd.DataFrame(rows), border="horizontal", hide_index=True)
