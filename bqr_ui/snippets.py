"""“Show the Python”, at the foot of each page whose numbers the public names can give."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from bqr_core.data.twists import Twist
from bqr_core.records import Recipe
from bqr_core.report.snippets import pages, rows
from bqr_core.report.snippets.source import script
from bqr_core.work import blocking
from bqr_ui.data import current_dataset
from bqr_ui.models import current_model
from bqr_ui.panels.column_picker import all_rows
from bqr_ui.policy import current_decision
from bqr_ui.recipe import current_recipe
from bqr_ui.runs import current_run
from bqr_ui.waiting import await_result

CASE = "what_if.case"  # where the page leaves the row that it shows


def show(page: str) -> None:
    """Call it once the page is drawn. Nothing is worked out until a visitor unfolds it."""
    if page not in _WRITERS or _beyond_public_names(page):
        return
    panel = st.expander("Show the Python", key="python", icon=":material/code:", on_change="rerun")
    if not panel.open:
        return
    with panel:
        st.code(script(*_WRITERS[page]()))
        st.caption(
            "It follows your data and settings; run it in the folder that holds any file it names. "
            "On another processor, or a GPU, training can end at a slightly different model."
        )


def _beyond_public_names(page: str) -> bool:
    match page:
        case "bands":
            return _control("bands") == "cuts"
        case "noise":
            return _control("lab") != "untwist" or _control("twist") not in ("symmetric", "by_class")
        case "what_if":
            return _control("what_if") != "answer"
    return False


def _control(name: str) -> Any:
    """The value of a control that the page has just drawn."""
    return st.session_state[name]


def _divided(recipe: Recipe) -> str:
    dataset = current_dataset()
    key = ("snippet", dataset.fingerprint, recipe.seed)
    return await_result(key, lambda: blocking(rows.divided_rows, dataset, recipe), "Writing the Python")


def _trained(ending: str) -> list[str]:
    recipe = current_recipe()
    return [_divided(recipe), rows.fitted_model(recipe), ending]


def _bands() -> list[str]:
    run, picked = current_run(), _control("column.picker")
    column = None if picked == all_rows(run.dataset) else picked
    return _trained(pages.bands(run, column=column, pooled=_control("bands") == "pooled"))


def _noise() -> list[str]:
    twist = Twist(_control("twist"), _control("noise") / 100, _control("no_noise") / 100)
    recipe = replace(current_recipe(), alpha=1.0)
    ending = pages.untwisting(current_dataset(), round(_control("tilt"), 2))
    return [_divided(recipe), pages.flipped_labels(twist, recipe.seed), rows.fitted_model(recipe, "noisy"), ending]


def _what_if() -> list[str]:
    in_use, ending = current_model(), pages.one_case(_control(CASE))
    return _trained(ending) if in_use.run else [pages.saved_model(in_use.name), ending]


_WRITERS: dict[str, Callable[[], list[str]]] = {
    "data": lambda: [rows.labelled_rows(current_dataset()), pages.class_counts()],
    "train": lambda: _trained(pages.scores()),
    "bands": _bands,
    "confidence": lambda: _trained(pages.retention(_control("delta"))),
    "noise": _noise,
    "explain": lambda: _trained(pages.importance(current_run())),
    "what_if": _what_if,
    "decide": lambda: _trained(pages.policy_outcomes(current_decision(current_run()))),
}
