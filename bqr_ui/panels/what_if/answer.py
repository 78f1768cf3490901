"""The model's answer to the case, before and after its edits."""

import streamlit as st

import bqr_ui as ui
from bqr_core.figures.what_if.distribution import distribution_curve
from bqr_core.figures.what_if.edits import probability_strip
from bqr_core.stats.heads import Prediction
from bqr_core.studies.what_if.distribution import row_distribution
from bqr_core.studies.what_if.edits import WhatIf, chance_beside_answer


def show(result: WhatIf) -> None:
    answers, prediction = result.answers, result.answers.prediction
    ui.chart(probability_strip(result), "probability")
    sides = {"Before": 0, "Now": 1} if result.changed else {"This case": 1}
    for column, (title, side) in zip(st.columns(len(sides), border=True), sides.items(), strict=True):
        probability = chance_beside_answer(prediction.probability[side], "{:.1%}".format)
        column.markdown(
            f"**{title}: {ui.literal(result.answer_names[side])}**  \n"
            f'Chance of "{ui.literal(result.class_names[1])}": {probability} · '
            f"confidence δ {prediction.confidence[side]:.3f}\n"
            + "".join(f"\n1. {ui.sentence(reason)}" for reason in answers.reasons[side] if reason)
        )
        if despite := result.despite_reasons(side):
            column.caption(ui.sentence(despite))
    if result.changed:
        st.caption(ui.sentence(f"Changed: {result.changes}."))
    st.caption("Reasons compare the case with an average training row, strongest first.")
    if isinstance(prediction, Prediction):
        _show_quantiles(result, prediction)
    else:
        st.caption("This model gives only a probability, so there are no quantiles to show.")


def _show_quantiles(result: WhatIf, prediction: Prediction) -> None:
    (chart, table), distribution = st.columns([3, 2]), row_distribution(prediction, result.class_names, row=1)
    with chart:
        ui.chart(distribution_curve(distribution), "distribution")
    quantiles = result.quantiles if result.changed else result.quantiles[["Level", "Now"]]
    names = {"Before": "Quantile before", "Now": "Quantile now"}
    table.dataframe(quantiles.round(3).rename(columns=names), hide_index=True, row_height=30)
    st.caption(
        "The quantiles are the model's heads for this case as it now stands. The likelier class is on the median's "
        f"side of zero, which need not be the mean's. The smoothed mean is {distribution.mean:.2f}, and the sd "
        f"{distribution.sd:.2f}, which misses the tails beyond the outer heads."
    )
