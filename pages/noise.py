"""What do wrong labels do to a model, and can it be undone?"""

import streamlit as st

import bqr_ui as ui
from bqr_ui.panels import noise_labels, noise_races, noise_scores, noise_theory, noise_untwist
from bqr_ui.runs import show_in_sidebar

TABS = {
    "untwist": ("Untwist", noise_untwist.show),
    "theory": ("Why it works", noise_theory.show),
    "labels": ("Check my labels", noise_labels.show),
    "scores": ("Corrected scores", noise_scores.show),
    "losses": ("BQR or cross-entropy", noise_races.show_losses),
    "boosting": ("Boosting race", noise_races.show_boosting),
}

ui.start_page(
    "Can wrong labels be undone?",
    terms=("twist", "alpha", "tilt", "kl", "log_loss", "held_out", "blunting", "out_of_fold", "pilboost"),
)
dataset = ui.current_dataset()
recipe = ui.current_recipe(dataset)
show_in_sidebar(dataset, recipe)

slugs = {label: slug for slug, (label, _) in TABS.items()}


def remember_tab() -> None:
    slug = slugs[st.session_state["lab"]]
    ui.link.write(lab=None if slug == "untwist" else slug)


label, show = TABS[ui.link.slug("lab", TABS, "untwist")]
st.session_state["lab"] = label
with dict(zip(slugs, st.tabs(list(slugs), key="lab", on_change=remember_tab), strict=True))[label]:
    show(dataset, recipe)
