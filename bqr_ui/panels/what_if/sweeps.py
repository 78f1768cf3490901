"""The case as one column moves, or two."""

import streamlit as st

import bqr_ui as ui
from bqr_core.figures.bands.latent import sweep_chart
from bqr_core.figures.what_if.decision_map import decision_regions
from bqr_core.models.model import Model
from bqr_core.stats.heads import Prediction
from bqr_core.studies.sweep import sweep
from bqr_core.studies.what_if.decision_map import decision_map
from bqr_core.studies.what_if.edits import WhatIf, movable_columns
from bqr_ui.panels.what_if.choices import CaseSettings

_POOLED = (
    "Pooled bands, which assume that the latent score is equally noisy for every row. They cross zero where the "
    "heads under “One case” do, but their width can differ greatly."
)
_HELD = "The other columns stay as in this case, so some combinations may never occur in real rows."


def show_sweep(model: Model, result: WhatIf, choices: CaseSettings) -> str:
    columns = movable_columns(model)
    column = choices.column("Along", "column", columns, _first(result, columns))
    swept = sweep(model, result.row, column)
    ui.chart(sweep_chart(swept), "sweep")
    st.caption(f"{_POOLED} {_HELD}" if isinstance(swept.prediction, Prediction) else _HELD)
    return swept.verdict


def show_map(model: Model, result: WhatIf, choices: CaseSettings) -> str:
    columns, (left, right) = movable_columns(model), st.columns(2)
    with left:
        across = choices.column("Across", "column", columns, _first(result, columns))
    with right:
        others = [name for name in columns if name != across]
        up = choices.column("Up", "second_column", others, _first(result, others))
    regions = decision_map(model, result.row, across, up)
    ui.chart(decision_regions(regions), "map")
    st.caption(_HELD)
    return regions.verdict


def _first(result: WhatIf, columns: list[str]) -> str:
    return next(name for name in result.by_importance if name in columns)
