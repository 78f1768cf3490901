"""The trained model that the link describes. Every page asks for it here, so that all share one job."""

from contextlib import suppress
from dataclasses import replace

import streamlit as st

from bqr_core.data.dataset import Dataset
from bqr_core.data.samples import load_sample
from bqr_core.errors import InputError
from bqr_core.jobs.calls import KeyedCall
from bqr_core.records import MODELS, Recipe
from bqr_core.studies.compare.field import Field, field_of
from bqr_core.studies.train.evaluation import Evaluation, evaluate
from bqr_core.studies.training import Run, mixed, train
from bqr_core.words import counted
from bqr_ui.data import current_dataset
from bqr_ui.encoders import require_to_train
from bqr_ui.hosting.room import ROOM
from bqr_ui.hosting.visitors import visitor
from bqr_ui.recipe import DEFAULT, current_recipe, differences, model_in_use, use_model
from bqr_ui.text import literal
from bqr_ui.waiting import await_result, cached

_COMPARED = "runs.compared"


def current_run() -> Run:
    """Of the model in use."""
    return _run_of(model_in_use(), *_chosen())


def network_run() -> Run:
    """Of BQR, for a page that only BQR can fill."""
    chosen = _chosen()
    note_if_not_bqr()
    return _run_of("bqr", *chosen)


def note_if_not_bqr() -> None:
    if (model := model_in_use()) != "bqr":
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(
                f"This page needs a network with quantiles, so it shows BQR. Elsewhere you are using {MODELS[model]}.",
                icon=":material/info:",
            )
            st.button("Use BQR everywhere", on_click=use_model, args=("bqr",))


def current_field() -> Field:
    """Every model, side by side. From now on the visitor's reports of these runs hold the comparison."""
    dataset, recipe = _chosen()
    with suppress(InputError):  # a visitor with no room left gets the shorter report
        visitor().keep(_COMPARED, (dataset.key, recipe))
    return _field_of(dataset, recipe)


def compared_field(run: Run) -> Field | None:
    """The run's field, if that is what the visitor last compared."""
    recipe = replace(run.recipe, model="bqr")
    return _field_of(run.dataset, recipe) if visitor().get(_COMPARED) == (run.dataset.key, recipe) else None


def _chosen() -> tuple[Dataset, Recipe]:
    dataset, recipe = current_dataset(), current_recipe()
    show_in_sidebar(dataset, recipe)
    require_to_train(dataset, recipe)
    return dataset, recipe


def _run_of(model: str, dataset: Dataset, recipe: Recipe) -> Run:
    if model == "mix":
        return await_result("Mixing", mixed, _run_of("bqr", dataset, recipe), _run_of("trees", dataset, recipe))
    label = "Training" if model == "bqr" else f"Fitting {MODELS[model]}"
    return await_result(label, train, dataset, replace(recipe, model=model))


def _field_of(dataset: Dataset, recipe: Recipe) -> Field:
    network, logistic, trees = (_run_of(model, dataset, recipe) for model in ("bqr", "logistic", "trees"))
    return await_result("Checking every model", field_of, network, logistic, trees)


def evaluation_of(run: Run) -> Evaluation:
    return await_result("Scoring the held-out rows", evaluate, run)


def show_in_sidebar(dataset: Dataset, recipe: Recipe) -> None:
    """Which data and settings the page speaks of. They are chosen on other pages."""
    changed = [f"{label}: {value}" for label, _, value in differences(DEFAULT, recipe)]
    model = [f"Model: {MODELS[name]}"] if (name := model_in_use()) != DEFAULT.model else []
    name_in_sidebar(dataset.name, counted(len(dataset), "row"), *model, *changed)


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
