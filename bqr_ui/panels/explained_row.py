"""One row's waterfall: a row of the explained sample by its rank, or any row by name."""

import streamlit as st

import bqr_ui as ui
from bqr_core.errors import InputError
from bqr_core.figures.explain import waterfall_chart
from bqr_core.stats.policies.policy import Policy
from bqr_core.studies.explain import MOST_ROWS, Explanation, explain_row, waterfall
from bqr_core.studies.training import Run
from bqr_core.studies.what_if.cases import cases_of_run
from bqr_core.studies.what_if.edits import chance_beside_answer
from bqr_core.words import quoted
from bqr_ui.panels import telling_words
from bqr_ui.panels.what_if.case import row_box
from bqr_ui.panels.what_if.choices import CaseSettings

NAMED = "named"


def show(run: Run, sample: Explanation) -> None:
    active = ui.models.trained_model(run, Policy())
    choices, cases = CaseSettings(active), ui.cached(cases_of_run, run)
    wanted, position, problem = (choices.get("explained_id") or "").strip(), None, ""
    try:
        position = cases.find(wanted) if wanted else None
    except InputError as error:
        problem = ui.sentence(error)
    if (rank := ui.link.number("explained", 1, MOST_ROWS, 1)) > len(sample.row_names):
        ui.link.write(explained=None)  # the link was made for a larger table
        rank = 1

    def pick(slug: str) -> None:
        choices.write(explained_id=None)
        ui.link.write(explained=None if slug == "1" else slug)

    left, right = st.columns([3, 2], gap="xsmall")
    with left:
        ranks = ({} if position is None else {NAMED: "The row I name"}) | _ranks(sample)
        ui.select("Row, likeliest first", "explained", ranks, str(rank) if position is None else NAMED, pick)
    with right:
        hint = f"Any row, such as {cases.example}"
        row_box("explain.row", wanted, lambda text: choices.write(explained_id=text or None), placeholder=hint)
    if problem:
        st.error(problem)
    if position is not None:
        sample, rank = ui.await_result("Explaining the row", explain_row, run, position), 1
    steps = waterfall(sample, rank - 1)
    ui.chart(waterfall_chart(steps), "waterfall")
    st.markdown(ui.sentence(steps.verdict))
    seen = "" if position is None or position in cases.fresh else " This is a training row, which flatters the model."
    why = "the score is a mean, and the chance follows the median"
    even = f"near {steps.even_score:.2f} rather than at zero: {why}" if sample.of_heads else "at zero"
    st.caption(f"A chance of 50% lies {even}.{seen}")
    telling_words.show_case(active.model, sample.cells.iloc[[rank - 1]])


def _ranks(sample: Explanation) -> dict[str, str]:
    yes = quoted(sample.class_names[1])
    rows = enumerate(zip(sample.row_names, sample.probability, strict=True), 1)
    return {str(rank): f"{name}: {chance_beside_answer(chance)} chance of {yes}" for rank, (name, chance) in rows}
