"""What the bands were told and assume, and why they miss when they do."""

import streamlit as st

import bqr_ui as ui
from bqr_core.data.dataset import Dataset
from bqr_core.studies.bands.check import TOLD, Check
from bqr_core.studies.bands.latent import Bands
from bqr_core.studies.sweep import NEARLY_CERTAIN


def no_number(dataset: Dataset) -> None:
    st.info(
        f"Calibrated bands need a target that is a number with three or more values, and {ui.literal(dataset.target)} "
        "is not one. The pooled bands are shown instead.",
        icon=":material/info:",
    )


def doubts(check: Check, usual: str) -> None:
    """``usual`` is the kind that the link leaves out."""
    if check.why_it_misses:
        why, offer = st.columns([5, 2], vertical_alignment="center")
        why.warning(check.why_it_misses, icon=":material/warning:")
        if check.labels_alone:
            chosen = {"bands": None if usual == "calibrated" else "calibrated"}
            offer.button("Show calibrated bands", type="primary", on_click=ui.link.write, kwargs=chosen)
    if check.caveat:
        st.caption(check.caveat)


def caption(bands: Bands, kind: str) -> str:
    check = bands.check
    small_print = {
        "The other columns stay at a typical row; the held-out rows drawn differ in those too.": bands.others_held,
        "To see each against its own band, choose all held-out rows.": bands.others_held and check,
        "The true latent is unknown here, so its height has no units and only the crossings of zero can be checked. "
        "Ticks along the top and bottom are held-out rows.": not check,
        f"Where the model is over {NEARLY_CERTAIN:.0%} sure, nearly all labels agree and say little: the height there "
        "is a guess.": bands.guessed,
        "Rows that share a value of the target are spread evenly around it.": check and check.truth.step,
    }
    told = check.told if check else TOLD[kind]
    return f"{told}\n\n{' '.join(sentence for sentence, applies in small_print.items() if applies)}"
