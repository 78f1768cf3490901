"""Which model answers, and opening a saved one."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

import bqr_ui as ui
from bqr_core.scoring.answers import policy_of
from bqr_core.scoring.sentences import leak_warning, model_in_brief, policy_in_brief


def show_saved(active: ui.models.ActiveModel) -> str:
    ui.models.model_box()
    saved = ui.models.saved_model()
    if saved:
        labels = {ui.models.TRAINED: "The model trained here", ui.models.UPLOAD: ui.literal(saved.name)}
        ui.choice("Answers here and on What if come from", "model", labels, widget="radio")
    if active.run:
        st.caption(
            "A model file comes from the Decide page, from `bqr fit --out` or from `save_model`. No data is needed."
        )
        return "Open a saved model to try cases on it and to score files with it."
    with st.container(horizontal=True):
        ui.page_link("what_if", "Try a case", what_if=None)
        ui.page_link("score", "Score a file", score=None)
    return model_in_brief(active.model)


def show_policy(active: ui.models.ActiveModel, notice: DeltaGenerator) -> None:
    """What bears on every answer goes in ``notice``, above them, and the policy below."""
    policy = ui.sentence(policy_in_brief(active.model))
    with notice.container():
        if not active.run:
            st.caption(f"The saved model {ui.literal(active.name)} answers here, under its own policy.")
            for warning in leak_warning(active.model.leaks):
                st.warning(ui.sentence(warning), icon=":material/warning:")
        if policy_of(active.model).standing == "uncertified":
            st.info(policy, icon=":material/info:")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(policy, width="stretch")
        if active.run:
            ui.page_link("decide", "Change the policy")
