"""Each model's figures, with the one click that puts it to use."""

import streamlit as st

import bqr_ui as ui
from bqr_core.records import MODELS
from bqr_core.studies.compare import sentences
from bqr_core.studies.compare.comparison import Comparison


def show(result: Comparison) -> None:
    in_use = ui.recipe.model_in_use()
    st.table(sentences.figures_table(result).map(ui.sentence), border="horizontal", hide_index=True)
    st.markdown(ui.sentence(sentences.recommendation(result)))
    with st.container(horizontal=True, vertical_alignment="center"):
        for name, words in MODELS.items():
            st.button(
                f"Using {words}" if name == in_use else f"Use {words}",
                key=f"use {name}",
                icon=":material/check:" if name == in_use else None,
                type="primary" if name == result.recommended != in_use else "secondary",
                disabled=name == in_use,
                on_click=ui.recipe.use_model,
                args=(name,),
            )
    with st.container():  # always there, so that the charts below keep their place
        if caution := sentences.caution(result, in_use):
            st.warning(ui.sentence(caution), icon=":material/warning:")
