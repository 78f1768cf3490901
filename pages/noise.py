"""What do wrong labels do to a model, and can it be undone?"""

import bqr_ui as ui
from bqr_ui.panels.noise import labels, races, scores, theory, untwist
from bqr_ui.runs import show_in_sidebar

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
show_in_sidebar(dataset, recipe)

view = ui.choice("View", "lab", {slug: label for slug, (label, _) in VIEWS.items()}, label_visibility="collapsed")
_, show = VIEWS[view]
show(dataset, recipe)
