"""The trained model that the link describes. Every page asks for it here, so that all share one job."""

import streamlit as st

from bqr_core.data.dataset import Dataset
from bqr_core.data.samples import load_sample
from bqr_core.jobs.calls import KeyedCall
from bqr_core.records import Recipe
from bqr_core.studies.train.evaluation import Evaluation, evaluate
from bqr_core.studies.training import Run, train
from bqr_core.words import counted
from bqr_ui.data import current_dataset
from bqr_ui.hosting.room import ROOM
from bqr_ui.recipe import DEFAULT, current_recipe, differences
from bqr_ui.text import literal
from bqr_ui.waiting import await_result, cached


def current_run() -> Run:
    dataset = current_dataset()
    recipe = current_recipe()
    show_in_sidebar(dataset, recipe)
    return await_result("Training", train, dataset, recipe)


def evaluation_of(run: Run) -> Evaluation:
    return await_result("Scoring the held-out rows", evaluate, run)


def show_in_sidebar(dataset: Dataset, recipe: Recipe) -> None:
    """Which data and settings the page speaks of. They are chosen on other pages."""
    changed = [f"{label}: {value}" for label, _, value in differences(DEFAULT, recipe)]
    name_in_sidebar(dataset.name, counted(len(dataset), "row"), *changed)


def name_in_sidebar(name: str, *details: str) -> None:
    if (area := st.session_state.get("runs.sidebar")) is not None:
        area.caption("  \n".join([f"**In use:** {literal(name)}", *details]))


def reserve_sidebar() -> None:
    st.session_state["runs.sidebar"] = st.sidebar.empty()


def home_dataset() -> Dataset:
    return cached(load_sample, "d1")


def prepare_home() -> None:
    """Start on the home page's model while the first browser is still loading."""
    call = KeyedCall(train, home_dataset(), DEFAULT)
    ROOM.scheduler.submit(call.key, call.work, owner="server")
