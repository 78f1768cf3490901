"""What the pages share. Internal."""

from bqr_ui import link
from bqr_ui.components import chart
from bqr_ui.controls import choice, number, slider, toggle
from bqr_ui.data import current_dataset
from bqr_ui.frame import start_page
from bqr_ui.glossary import term
from bqr_ui.hosting.visitors import visitor
from bqr_ui.navigation import go_to, page_link
from bqr_ui.recipe import current_recipe
from bqr_ui.runs import current_run
from bqr_ui.text import literal, sentence
from bqr_ui.waiting import await_result, cached, follow

__all__ = [
    "await_result",
    "cached",
    "chart",
    "choice",
    "current_dataset",
    "current_recipe",
    "current_run",
    "follow",
    "go_to",
    "link",
    "literal",
    "number",
    "page_link",
    "sentence",
    "slider",
    "start_page",
    "term",
    "toggle",
    "visitor",
]
