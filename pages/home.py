"""What is this? Three lines, and a model learning with no click."""

import streamlit as st

import bqr_ui as ui

ui.start_page("Yes, no, or ask a person?", terms=("latent", "quantile", "pooled", "loss", "epoch"))
st.markdown(
    "A yes/no model should say **how sure it is**, and when to hand a case to a person.  \n"
    "Binary Quantile Regression sees only yes and no, yet learns a **range for the hidden score** behind them.  \n"
    "Watch it learn: where the band is clear of zero the model is sure, and where it spans zero it is not."
)
with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="invitations"):
    ui.page_link("playground", "**Paint your own points**")
    ui.page_link("data", "**Use your own table**")
    ui.page_link("train", "**Train one yourself**")
    # D1 is easy: under the usual cap, no case would be handed over.
    strict = {} if ui.data.kept_upload() or ui.link.get("data") not in (None, "d1") else {"max_error": 0.03}
    ui.page_link("decide", "**See what to hand over**", **strict)
    ui.page_link("lessons", "**Take a five-minute lesson**")

with st.container():
    player, status = st.container(), st.container()
    with player:
        ui.player.watch_training(ui.runs.home_dataset(), ui.recipe.DEFAULT, status, hurry=True)
st.caption(
    f"Learning from generated rows ({ui.literal(ui.runs.home_dataset().name)}), so the true turning points are known."
)
