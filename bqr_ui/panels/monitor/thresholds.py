"""New thresholds for the model that is checked, from the same cases."""

from dataclasses import replace
from typing import Any

import streamlit as st

import bqr_ui as ui
from bqr_core.errors import InputError
from bqr_core.figures.groups import answers_bar
from bqr_core.models.file.storage import model_bytes
from bqr_core.models.model import Model
from bqr_core.scoring.answers import policy_of
from bqr_core.stats.policies.policy import Goal
from bqr_core.studies.again.thresholds import NewThresholds, new_thresholds
from bqr_core.words import percent
from bqr_core.work import Work, blocking
from bqr_ui.panels.monitor.files import Files

_HELP = "The model stays as it is. Only the point at which it hands a case to a person moves, to suit these cases."


def show(active: ui.models.ActiveModel, files: Files) -> None:
    goal = policy_of(active.model).goal
    if goal.kind == "none" or not st.toggle("Set new thresholds, without retraining", help=_HELP):
        return
    with st.container(border=True):
        try:
            result = _await(active.model, files, goal)
            if looser := result.decision.looser_caps:
                _show_answer(result)
                if not st.toggle(f"Use the cap that passes: {' and '.join(map(percent, looser.values()))}"):
                    return
                changes: dict[str, Any] = looser
                result = _await(active.model, files, replace(goal, **changes), "Trying the looser cap")
        except InputError as error:
            st.info(ui.sentence(error), icon=":material/info:")
            return
        _show_answer(result)
        if result.decision.policy.standing != "uncertified":
            ui.chart(answers_bar(result.decision.outcomes.answers, result.model.class_names), "new_answers")
            for warning in result.warnings:
                st.warning(ui.sentence(warning), icon=":material/warning:")
            st.caption("  \n".join(map(ui.sentence, result.notes)))
            label = "Download the model with these thresholds"
            ui.download(label, lambda: model_bytes(result.model), active.name, "new_thresholds.bqr")


def _show_answer(result: NewThresholds) -> None:
    st.markdown(f"**{ui.sentence(result.verdict)}** {ui.sentence(result.promise)}")


def _await(model: Model, files: Files, goal: Goal, label: str = "Setting thresholds") -> NewThresholds:
    return ui.await_result(label, _thresholds, model, files, goal)


def _thresholds(model: Model, files: Files, goal: Goal) -> Work[NewThresholds]:
    return (yield from blocking(new_thresholds, (yield from files.read(model)), goal))
