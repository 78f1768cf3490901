"""What do wrong labels do to a model, and can it be undone?"""

from dataclasses import replace

import bqr_ui as ui
from bqr_ui.panels.noise import labels, races, scores, theory, untwist

VIEWS = {
    "untwist": ("Untwist", untwist.show),
    "theory": ("Why it works", theory.show),
    "labels": ("Check my labels", labels.show),
    "scores": ("Corrected scores", scores.show),
    "losses": ("BQR or cross-entropy", races.show_losses),
    "boosting": ("Boosting race", races.show_boosting),
}

ui.start_page(
    "Can wrong labels be undone?",
    terms=("twist", "alpha", "tilt", "kl", "log_loss", "held_out", "blunting", "out_of_fold", "pilboost"),
)
dataset = ui.current_dataset()
recipe = ui.current_recipe()
ui.runs.show_in_sidebar(dataset, recipe)
ui.runs.note_if_not_bqr()
ui.encoders.require_to_train(dataset, recipe)

view = ui.choice("View", "lab", {slug: label for slug, (label, _) in VIEWS.items()}, label_visibility="collapsed")
_, show = VIEWS[view]
show(dataset, replace(recipe, alpha=1.0))  # each view sets α for itself, so all recipes share their fits
