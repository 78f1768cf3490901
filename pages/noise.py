"""What do wrong labels do to a model, and can it be undone?"""

import bqr_ui as ui
from bqr_ui.panels import noise_labels, noise_races, noise_scores, noise_theory, noise_untwist
from bqr_ui.runs import show_in_sidebar

VIEWS = {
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

view = ui.choice("View", "lab", {slug: label for slug, (label, _) in VIEWS.items()}, label_visibility="collapsed")
_, show = VIEWS[view]
show(dataset, recipe)
