"""A saved model's choices, made again on a table of the visitor's."""

from dataclasses import dataclass, replace

import streamlit as st

import bqr_ui as ui
from bqr_core.data.dataset import Choice, Dataset
from bqr_core.errors import InputError
from bqr_core.models.model import Model
from bqr_core.records import Recipe
from bqr_core.stats.policies.policy import CAPPED_CLASS, Goal
from bqr_core.studies.again.same_choices import same_choices
from bqr_core.words import listed, quoted
from bqr_ui.panels.data import drafts

_PENDING = "data.same_choices"


@dataclass(frozen=True, eq=False)
class Request:
    """It waits with the visitor until there is a table that the choices fit."""

    saved: ui.models.ActiveModel
    upload: ui.data.Upload | None = None
    make_do: bool = False


def offer_retraining(saved: ui.models.ActiveModel, upload: ui.data.Upload | None = None) -> None:
    """A button for other pages. It leads to Data, with this model's choices made on this file or on the next."""
    hint = "Opens this file on Data, with the model's target, columns, split, settings and goal. Add older rows there."
    if st.button("Train again with the same choices", help=hint, icon=":material/replay:"):
        ui.visitor().keep(_PENDING, Request(saved, upload))
        ui.go_to("data", model=None)


def ask(request: Request) -> None:
    ui.notices.dismiss()
    try:
        ui.visitor().keep(_PENDING, request)
    except InputError as error:
        ui.notices.notify(ui.sentence(error))


def pending() -> Request | None:
    return ui.visitor().get(_PENDING)


def cancel() -> None:
    ui.visitor().drop(_PENDING)


def carry_out(draft: drafts.Draft) -> None:
    """Adopt the table under the model's choices and start the page again, or say what that still takes."""
    if not (request := pending()):
        return
    name = quoted(request.saved.name)
    if request.upload is None:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(ui.sentence(f"Now upload a table, and it gets the choices of {name}."), icon=":material/upload:")
            st.button("Cancel", on_click=cancel)
        return
    model, upload = request.saved.model, request.upload
    try:
        choice, notes = ui.await_result("Making the same choices", _choices, model, upload, request.make_do)
        dataset = ui.data.dataset_for(choice, upload)
        ui.data.use(dataset, upload)
    except InputError as problem:
        _show_problem(request, upload, draft, problem)
        return
    unmet = [*_write_recipe(model.analysis.recipe), *_write_goal(model.analysis.goal, dataset)]
    if unmet:
        notes += (f"The app does not offer that model's {listed(unmet)}, so the default is used. The command does.",)
    ui.notices.dismiss()
    for note in (f"The target, columns, split, settings and goal are those of {name}.", *notes):
        ui.notices.notify(ui.sentence(note))
    drafts.discard()
    cancel()  # last, since the box that empties itself may interrupt this run, and the next must then start again
    st.rerun()


def _choices(model: Model, upload: ui.data.Upload, make_do: bool) -> tuple[Choice, tuple[str, ...]]:
    repeated = same_choices(model, upload.files, model.analysis.choice, make_do=make_do)
    return repeated.choice, repeated.notes


def _show_problem(request: Request, upload: ui.data.Upload, draft: drafts.Draft, problem: InputError) -> None:
    def afresh() -> None:
        cancel()
        draft.propose(upload.first_choice, upload)

    text = f"The choices of {quoted(request.saved.name)} cannot be made on {quoted(upload.title)}. {problem}"
    st.error(ui.sentence(text), icon=":material/error:")
    with st.container(horizontal=True):
        if not request.make_do and _can_make_do(request.saved.model, upload):
            st.button("Keep the choices that still fit", on_click=ask, args=(replace(request, make_do=True),))
        st.button("Choose afresh for this table", on_click=afresh)
        st.button("Cancel", on_click=cancel)


def _can_make_do(model: Model, upload: ui.data.Upload) -> bool:
    try:
        ui.data.dataset_for(ui.await_result("Trying fewer choices", _choices, model, upload, True)[0], upload)
    except InputError:
        return False
    return True


def _write_recipe(recipe: Recipe) -> list[str]:
    """Put it in the link, and name the settings that a link cannot hold. A model file names no device."""
    unmet = []
    for field, setting in ui.recipe.SETTINGS.items():
        if field == "device":
            continue
        value = getattr(recipe, field)
        if isinstance(setting, ui.recipe.ChoiceSetting):
            spelt = setting.slug_of(value) or None
        else:
            spelt = value if setting.low <= value <= setting.high else None
        unmet += [setting.label] * (spelt is None)
        ui.link.write(**{setting.name: None if value == getattr(ui.recipe.DEFAULT, field) else spelt})
    ui.recipe.use_model(recipe.model)
    return unmet


def _write_goal(goal: Goal, dataset: Dataset) -> list[str]:
    ui.link.write(**dict.fromkeys(ui.policy.PARAMETERS))
    if goal.kind == "none":
        return []
    numbers = vars(goal) | {"capacity": 1.0 if goal.capacity is None else goal.capacity}
    for slug, (_, settings) in ui.policy.goals_for(dataset).items():
        own = {setting.name: numbers[setting.name] for setting in settings}
        same_kind = own.keys() & CAPPED_CLASS.keys() == goal.caps.keys() and (slug == "costs") == (goal.kind == "costs")
        if same_kind and all(one.low <= own[one.name] <= one.high for one in settings):
            ui.link.write(goal=slug, in_each_group=goal.in_each_group or None, **own)
            return ["Goal"] * (goal.costs_vary and "miss_share" not in own)
    return ["Goal"]
