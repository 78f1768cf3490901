"""The model that is checked, and the one that it is set against."""

import streamlit as st

import bqr_ui as ui
from bqr_core.models.file.storage import MOST_MEGABYTES, parse_model
from bqr_core.models.model import Model
from bqr_core.stats.policies.policy import Goal
from bqr_core.studies.decide.decision import decide
from bqr_core.studies.monitor.handover import model_to_save
from bqr_core.studies.training import Run

TRAINED_HERE = "Trained here"
_OTHER = "monitor.other"


def checked() -> ui.models.ActiveModel:
    active = ui.models.current_model()
    return _as_saved(active.run) if active.run else active


def show_choice() -> None:
    if (saved := ui.models.saved_model()) and ui.data.kept_upload():
        labels = {ui.models.TRAINED: "The model trained here", ui.models.UPLOAD: ui.literal(saved.name)}
        ui.choice("Check", "model", labels, widget="radio", horizontal=True, label_visibility="collapsed")


def other_than(active: ui.models.ActiveModel) -> ui.models.ActiveModel | None:
    """One that was opened for the purpose, or else whichever of the saved and the trained model is not checked."""
    if opened := ui.visitor().get(_OTHER):
        return opened
    if active.run:
        return ui.models.saved_model()
    return _as_saved(ui.current_run()) if ui.data.kept_upload() else None


def show_other_box() -> None:
    def take(upload: ui.data.Upload) -> None:
        ui.visitor().keep(_OTHER, ui.models.ActiveModel(parse_model(upload.content), upload.digest, upload.name))

    ui.file_box("A model to compare with", "monitor.other", take, max_upload_size=MOST_MEGABYTES, help="A .bqr file.")
    if opened := ui.visitor().get(_OTHER):
        st.button(f"Put {ui.literal(opened.name)} away", on_click=ui.visitor().drop, args=(_OTHER,), type="tertiary")


def _as_saved(run: Run) -> ui.models.ActiveModel:
    goal = ui.policy.current_goal(run.dataset)
    return ui.models.ActiveModel(
        ui.await_result("Noting its rows", _model, run, goal), (run.key, goal, "saved"), TRAINED_HERE, run
    )


def _model(run: Run, goal: Goal) -> Model:
    return model_to_save(run, decide(run, goal))
