"""What the pages share. Internal.

Pages and panels reach all of it through ``import bqr_ui as ui``: the common helpers by their own names, and the rest
through their module, as in ``ui.policy.current_decision``.
"""

from bqr_ui import data, downloads, encoders, link, models, notices, player, policy, recipe, runs, snippets
from bqr_ui.analysis import current_analysis
from bqr_ui.components import chart, mount, run_script
from bqr_ui.controls import choice, number, slider, toggle
from bqr_ui.data import current_dataset
from bqr_ui.downloads import download
from bqr_ui.frame import start_page, verdict
from bqr_ui.glossary import ASSETS, term
from bqr_ui.hosting import classes
from bqr_ui.hosting.room import ROOM
from bqr_ui.hosting.visitors import visitor, visitor_id
from bqr_ui.last_settings import carry_on
from bqr_ui.navigation import go_to, page_link
from bqr_ui.recipe import current_recipe
from bqr_ui.runs import current_run
from bqr_ui.snippets import offer_python
from bqr_ui.text import bullets, literal, sentence
from bqr_ui.uploads import file_box
from bqr_ui.waiting import await_result, cached, follow
from bqr_ui.widgets import select, showing

__all__ = [
    "ASSETS",
    "ROOM",
    "await_result",
    "bullets",
    "cached",
    "carry_on",
    "chart",
    "choice",
    "classes",
    "current_analysis",
    "current_dataset",
    "current_recipe",
    "current_run",
    "data",
    "download",
    "downloads",
    "encoders",
    "file_box",
    "follow",
    "go_to",
    "link",
    "literal",
    "models",
    "mount",
    "notices",
    "number",
    "offer_python",
    "page_link",
    "player",
    "policy",
    "recipe",
    "run_script",
    "runs",
    "select",
    "sentence",
    "showing",
    "slider",
    "snippets",
    "start_page",
    "term",
    "toggle",
    "verdict",
    "visitor",
    "visitor_id",
]  # fmt: skip
